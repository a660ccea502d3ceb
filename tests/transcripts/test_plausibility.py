"""The guard finds misreadings, and leaves a bad recogniser to be scored."""

from pathlib import Path

import pytest

import mtp_core as mtp
from tests.transcripts.samples import read

LINES = ["the kiln needs a new door", "I can order one today", "ask about hinges too", "they cost very little"]
LOOP = "thank you for watching "


def rules(texts, seconds=2, speakers="a"):
    rows = [
        {"speaker": speakers[n % len(speakers)], "start": n * seconds + 0.0, "end": (n + 1) * seconds, "text": text}
        for n, text in enumerate(texts)
    ]
    return [finding.rule for finding in read(rows).findings]


@pytest.mark.parametrize(
    ("texts", "seconds"),
    [
        ([LOOP] * 4, 2),
        (LINES + [LOOP] * 2000, 2),
        ([LOOP] * 200, 0.02),
        ([LOOP * 100], 2),
        ([LOOP * (50 + n) for n in range(20)], 2),
        ([(LOOP * 9)[6 * n : 6 * n + 69].partition(" ")[2].rpartition(" ")[0] for n in range(20)], 4),
        ([line for line in LINES for _ in range(8)], 2),
        (["you"] * 120, 30),
        (["hello"], 1800),
        (["Subtitles By the community"] * 9, 2),
        (["仓库明天开门钥匙在抽屉里" * (2 + n) for n in range(6)], 5),
    ],
)
def test_a_loop_is_no_misreading(texts, seconds):
    assert rules(texts, seconds) == []


@pytest.mark.parametrize(
    "opening", ["[Music] ", "[NOISE] ", "<unk> ", "{vocalsound} ", "(%hesitation) ", "*laughs* ", ">> ", "Hey Siri "]
)
def test_a_sound_or_a_wake_word_is_no_label(opening):
    assert rules([opening + line for line in LINES]) == []


def test_people_may_repeat_each_other():
    assert rules([line for line in LINES for _ in "ab"], speakers="ab") == []


@pytest.mark.parametrize("labels", [("Ann Lee ", "Bo Chan "), ("[ann]: ", "[bo]: "), ("[speaker_a] ", "[speaker_b] ")])
def test_names_among_the_words(labels):
    assert rules([labels[n % 2] + line for n, line in enumerate(LINES)]) == ["label-in-speech"]


@pytest.mark.parametrize("seconds", [0.002, 0.03, 200, 2000])
def test_another_unit_shows_beside_a_loop(seconds):
    assert rules(LINES + [LOOP] * 40, seconds) == ["speech-rate"]


TURNS = [(name, f"{line}.") for line in LINES for name in ("Ann Lee", "Bo")]


@pytest.mark.parametrize(("layout", "between"), [("{}:{}", "\n"), ("{}: {}", " "), ("<p><b>{}:</b> {}</p>", "\n")])
def test_a_dialogue_whose_labels_are_not_read_gets_no_rate(run, layout, between):
    Path("ref.txt").write_text("\n".join(f"{name}: {text}" for name, text in TURNS))
    Path("hyp.txt").write_text(between.join(layout.format(*turn) for turn in TURNS))
    outcome = run("score", "ref.txt", "hyp.txt", "--max", "wer=190%")
    assert (outcome.code, "hyp.txt" in outcome.err) == (1, True)


def test_one_phrase_before_a_colon_is_speech():
    assert rules([" ".join(f"{line}. Next point: more" for line in LINES)], seconds=20) == []


def wer_of(text, name="hyp.txt"):
    """Against a reference that has the same turns."""
    Path("ref.stm").write_text("".join(f"m 1 {who[0]} {n} {n + 1} {said}\n" for n, (who, said) in enumerate(TURNS)))
    Path(name).write_text(text)
    scores = mtp.score("ref.stm", name)
    return scores["wer"].rate, scores["cpwer"].rate


@pytest.mark.parametrize(
    "layout",
    [
        "00;00;0{n};00 - 00;00;0{n};29\n{who}\n{said}\n\n",
        "{who} ({n}.0s - {n}.9s): {said}\n",
        "{who} ({n}.00 - {n}.90): {said}\n",
    ],
)
def test_stamps_in_frames_and_in_seconds_are_read(run, layout):
    assert wer_of("".join(layout.format(n=n, who=who, said=said) for n, (who, said) in enumerate(TURNS))) == (0, 0)


def test_names_as_headings_are_read_below_a_title(run):
    assert wer_of("# Weekly\n\n" + "".join(f"### {who}\n\n{said}\n\n" for who, said in TURNS), "hyp.md") == (0, 0)


@pytest.mark.parametrize(
    "layout", ["{n}.00 {n}.90 {who} {said}\n", "{n}.0 - {n}.9: {said}\n", "<|{n}.00|> {said}<|{n}.90|>"]
)
def test_stamps_in_an_unknown_layout_are_not_scored_as_words(run, layout):
    with pytest.raises(mtp.DataError, match="time stamps"):
        wer_of("".join(layout.format(n=n, who=who, said=said) for n, (who, said) in enumerate(TURNS)))


@pytest.mark.parametrize(
    ("prefixes", "speakers"),
    [
        ({4: "Plan A", 6: "Plan B"}, 0),
        ({4: "Also", 6: "Also"}, 0),
        ({5: "Monday"}, 0),
        ({4: "ANN", 6: "BO"}, 2),
        ({0: "Ann", 6: "Bo"}, 2),
    ],
)
def test_a_colon_halfway_through_captions_names_nobody(prefixes, speakers):
    texts = [f"{prefixes[n]}: {said}" if n in prefixes else said for n, (_, said) in enumerate(TURNS)]
    cues = "".join(f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n},900\n{text}\n\n" for n, text in enumerate(texts))
    assert mtp.read_transcript(cues.encode()).frame["speaker"].drop_nulls().n_unique() == speakers
