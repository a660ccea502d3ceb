"""Another clock, partial exports, hedging, misread files and speakers' names: from a score to its proof."""

import hashlib
import random
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import mtp_core as mtp
from mtp_core.audio.files import write_audio
from mtp_core.scoring import applicability, pairing
from mtp_core.scoring.errors import keywords
from tests.scoring.meetings import seglst
from tests.support import load, save

WORDS = "the kiln needs new door hinges ferry ticket budget winter launch plan market window paint roof train".split()
MANIFEST = Path("proof/manifest.json")


def meeting(turns=24):
    draw = random.Random(1)
    return [(("Ann", "Bo")[n % 2], 30 + 5 * n, 34 + 5 * n, " ".join(draw.choices(WORDS, k=8))) for n in range(turns)]


def moved(turns, clock):
    return [(speaker, clock(start), clock(end), text) for speaker, start, end, text in turns]


def stm(turns):
    return "".join(f"m 1 {speaker} {start} {end} {text}\n" for speaker, start, end, text in turns)


def score(heard, said=None, **options):
    return mtp.score(seglst(*said or meeting()), seglst(*heard), **options)


@pytest.mark.parametrize(
    ("change", "found"),
    [
        (lambda turns: turns, []),
        (lambda turns: moved(turns, lambda time: time + 20), ["clock-shift"]),
        (lambda turns: moved(turns, lambda time: time * 1.02), ["unsteady-clock"]),
        (lambda turns: turns[40:], ["partial-hypothesis"]),
        (lambda turns: turns[:-40], ["partial-hypothesis"]),
    ],
)
def test_only_a_long_meeting_that_is_level_at_both_ends_is_spared_the_search(change, found):
    said = meeting(turns=600)
    assert [finding.rule for finding in score(change(said), said, metrics=["wer", "der"]).findings] == found


def rules(scores):
    return [finding.rule for finding in scores.findings]


def write(heard):
    Path("ref.stm").write_text(stm(meeting()))
    Path("hyp.stm").write_text(stm(heard))
    return "ref.stm", "hyp.stm"


def proved(run, result="result.json", *flags):
    assert run("verify", result).code == 0
    run("init", "proof", "--from", result, *flags)
    return mtp.build_report(MANIFEST)


def proof_warnings():
    return [finding.rule for finding in mtp.validate(MANIFEST).warnings]


LATE = moved(meeting(), lambda time: time - 20)


@pytest.mark.parametrize("shift", [-20, 2, 3600.5])
@pytest.mark.parametrize("metrics", [None, ["der"]])
def test_a_constant_shift_is_applied_and_recorded(shift, metrics):
    scores = score(moved(meeting(), lambda time: time + shift), metrics=metrics)
    assert (scores["der"].rate, scores.inputs["m"]["offset_s"], rules(scores)) == (0, -shift, ["clock-shift"])


def test_a_shift_is_found_in_timed_words_and_without_spaces():
    words = [
        (speaker, start + n / 2, start + (n + 1) / 2, word.title() + ",")
        for speaker, start, _, text in LATE
        for n, word in enumerate(text.split())
    ]
    assert score(words)["der"].rate == 0
    han = str.maketrans({chr(ord("a") + n): chr(0x4E00 + n) for n in range(26)} | {" ": None})
    said, heard = ([(*turn[:3], turn[3].translate(han)[:14]) for turn in side] for side in (meeting(), LATE))
    assert score(heard, said)["der"].rate == 0


@pytest.mark.parametrize(
    ("heard", "warnings"),
    [
        (moved(meeting(), lambda time: time + 1.9), []),
        (moved(meeting(), lambda time: time * 1.03), ["unsteady-clock"]),
        (moved(meeting(), lambda time: 20 + time * 1.01), ["unsteady-clock"]),
        (moved(meeting(), lambda time: time + (20 if time < 130 else 50)), ["unsteady-clock"]),
        ([("Ann", 5, 125, " ".join(turn[3] for turn in meeting()))], []),
    ],
)
def test_other_clocks_are_left_alone(heard, warnings):
    scores = score(heard)
    assert (scores.inputs["m"]["offset_s"], rules(scores)) == (None, warnings)


def test_few_words_and_leading_silence_show_no_clock():
    assert score(LATE[:2], meeting(2)).inputs["m"]["offset_s"] is None
    said = [(speaker, 2 * start, 2 * start + 4, text) for speaker, start, _, text in meeting()]
    assert score([(who, start - 6, end, text) for who, start, end, text in said], said).inputs["m"]["offset_s"] is None


def test_the_shift_is_shown_proved_and_can_be_turned_off(run):
    files = write(LATE)
    assert "hyp: times moved by +20 s" in run("score", *files, "-o", "result.json").out
    assert "moved by +20 s" in mtp.render_html("result.json")
    report = proved(run)
    assert (report["metrics"]["der"], report["verified"]) == (0, True)
    assert any("moved by +20 s" in caveat["message"] for caveat in report["caveats"])

    Path("pairs.csv").write_text("meeting,system,reference,hypothesis\nm,a,ref.stm,hyp.stm\n")
    for inputs in files, (*files, "ref.stm"), ("--pairs", "pairs.csv"):
        assert run("score", *inputs, "--offset", "0", "-o", "kept.json").code == run("verify", "kept.json").code == 0
        assert load(Path("kept.json"))["systems"][0]["metrics"]["der"]["rate"] > 0.3


def test_a_result_that_was_not_shifted_is_verified_and_proved_as_it_was_made(run):
    result = save(Path("result.json"), mtp.compare(mtp.score(*write(LATE), find_offsets=False)))
    assert "find_offsets" not in load(result)["systems"][0]["recipe"]["options"]
    assert proved(run)["metrics"]["der"] > 0.3


def test_a_run_moves_collected_outputs_but_never_a_system_that_it_fed(run):
    audio = Path("suite/m.wav")
    write_audio(audio, np.random.default_rng(0).uniform(-0.1, 0.1, 150 * 8000).astype("f"), 8000)
    item = {"id": "m", "source": "m", "condition": "clean", "audio": audio.name, "reference": "m.stm"}
    save(Path("suite/suite.json"), {"items": [item | {"sha256": hashlib.sha256(audio.read_bytes()).hexdigest()}]})
    Path("suite/m.stm").write_text(stm(meeting()))
    Path("bot").mkdir()
    Path("bot/m.stm").write_text(stm(LATE))
    Path("system.py").write_text(f"print({stm(LATE)!r})")
    command = f"fed={shlex.quote(sys.executable)} -S {shlex.quote(str(Path('system.py').resolve()))} {{audio}}"
    assert run("run", "suite", "--system", command, "--outputs", "bot=bot", "-o", "run").code == 0
    fed, bot = (system["metrics"]["der"]["rate"] for system in load(Path("run/result.json"))["systems"])
    assert fed > 0.3
    assert bot == 0
    assert run("verify", "run", "--rerun", command).code == 0
    assert [scores["der"].rate for scores in mtp.score_pairs("run/pairs.csv")] == [fed, bot]

    def proved_rates(report):
        (other,) = (row for row in report["numbers"] if (row["section"], row["name"]) == ("baselines", "der"))
        return report["metrics"]["der"], other["recomputed"], report["verified"]

    assert proved_rates(proved(run, "run", "--system", "fed")) == (round(fed, 6), 0, True)
    pairs = Path("proof/speech/pairs.csv")
    assert "none" in pairs.read_text()
    pairs.write_text(pairs.read_text().replace("none", ""))
    assert proved_rates(mtp.build_report(MANIFEST)) == (round(fed, 6), 0, True)


@pytest.mark.parametrize(
    ("heard", "part"),
    [(meeting()[:12], "0:30 to 1:29"), (LATE[6:], "1:00 to 2:29"), (meeting()[6:18], "1:00 to 1:59")],
)
def test_the_part_that_an_export_covers_stands_beside_the_rate(run, heard, part):
    files = write(heard)
    table = run("score", *files, "-o", "result.json").out
    rate = f"{100 * (1 - len(heard) / 24):.2f} %"
    assert f"{rate}, covers only {part}" in next(line for line in table.splitlines() if line.startswith("WER"))
    for text in run("score", *files, "--per-recording", "--format", "csv").out, mtp.render_html("result.json"):
        assert f"covers only {part}" in text
    assert run("score", *files, "--max", "wder=0.1").code == 1


def test_a_part_is_named_without_times_and_without_words():
    said, heard = ("\n".join(turn[3] for turn in turns).encode() for turns in (meeting(), meeting()[:12]))
    part = mtp.score(said, heard).inputs["transcript"]["covered"]
    assert (part["start_share"], round(part["end_share"], 1), part["end_s"]) == (0, 0.5, None)
    turns = [(*turn[:3], "") for turn in meeting()]
    assert score(turns[:12], turns).inputs["m"]["covered"]["end_s"] == 89
    assert "covered" not in score(meeting()[:-1]).inputs["m"]


def test_a_hypothesis_gets_one_guess(run):
    Path("ref.stm").write_text("m 1 Ann 0 3 the kiln needs a door\n")
    Path("hyp.stm").write_text("m 1 Ann 0 3 the { hall / kiln } needs { @ / a } door\n")
    assert mtp.score("ref.stm", "hyp.stm")["cpwer"].errors == 2
    assert mtp.score("ref.stm", b"the (hall) (kiln) needs a door", optional_words=True)["wer"].errors == 1
    run("score", "ref.stm", "hyp.stm", "--hypothesis-alternatives", "-o", "result.json")
    wer = load(Path("result.json"))["systems"][0]["metrics"]["wer"]
    assert wer["errors"] == 0
    assert "hypothesis_alternatives:yes" in wer["signature"]
    assert not proved(run)["verified"]
    assert "lenient-setting" in proof_warnings()


@pytest.mark.parametrize(
    ("heard", "spoiled", "sound"),
    [
        (moved(meeting(), lambda time: time * 1000), "der", "wer"),
        (moved(meeting(), lambda time: time * 10), "tcpwer", "cpwer"),
        ([(*turn[:3], f"Speaker {n % 2}: {turn[3]}") for n, turn in enumerate(meeting())], "wer", "der"),
        ([turn for turn in meeting() for _ in range(2)], "cer", "der"),
    ],
)
def test_a_misreading_leaves_no_number_unless_lenient(run, heard, spoiled, sound):
    files = write(heard)
    outcome = run("score", *files, "-o", "strict.json")
    metrics = load(Path("strict.json"))["systems"][0]["metrics"]
    assert (outcome.code, metrics[spoiled]["rate"], metrics[sound]["rate"]) == (1, None, 0)
    assert "`--lenient`" in outcome.err
    assert run("score", *files, "--lenient", "-o", "result.json").code == 0
    assert mtp.score(*files, lenient=True)[spoiled].rate > 0
    assert not proved(run)["verified"]
    assert "lenient-setting" in proof_warnings()

    manifest = load(MANIFEST)
    del manifest["recompute"]["speech"]["lenient"]
    assert not mtp.validate(save(MANIFEST, manifest)).valid


def test_a_loop_and_a_whole_window_are_scored():
    assert score([(*turn[:3], "thank you for watching") for turn in meeting()])["wer"].rate == 1
    assert score([("Ann", 0, 30, "yes")], [("Ann", 1, 1.25, "yes")])["der"].rate > 1


def test_untimed_words_where_the_reference_ignores_time_are_left_out():
    said = "m 1 a 0 2 we need a new door\nm 1 a 2 9 IGNORE_TIME_SEGMENT_IN_SCORING\nm 1 a 9 12 ask about the hinges\n"
    heard = b"So we need a new door. Buy now and ask us about it!\nAsk about the fringes."
    wer = mtp.score(said.encode(), heard)["wer"]
    assert (wer.errors, wer.total) == (2, 9)


def test_names_match_whatever_their_case_and_a_slip_is_named():
    said, heard = [("Ann Lee", 0, 2, "hi all"), ("Bo", 2, 4, "hello")], [("s0", 0, 2, "hi all"), ("BO", 2, 4, "hello")]
    scores = score(heard, said, speaker_map={"S0": "ANN  LEE"})
    assert (scores["sa_wer"].errors, scores.findings) == (0, [])
    (finding,) = score(heard, said, speaker_map={"s0": "Anne Lee"}).findings
    assert finding.rule == "unknown-name"
    assert "`Ann Lee`" in finding.message


def test_from_names_the_format_of_the_hypotheses_only(run):
    Path("ref.stm").write_text("m 1 Ann 0 3 the kiln needs a door\n")
    Path("hyp.out").write_text("the kiln needs a roof\n")
    assert "ignores names" in run("score", "ref.stm", "ref.stm").out
    assert run("score", "ref.stm", "hyp.out", "--from", "text", "-o", "result.json").code == 0
    assert proved(run)["metrics"]["wer"] == 0.2


def test_limits(monkeypatch):
    monkeypatch.setattr(applicability, "MOST_SPEAKER_PAIRS", 3)
    scores = score(meeting(), metrics=["wer", "der", "orcwer"])
    assert [scores[name].rate for name in scores] == [0, None, None]
    monkeypatch.setattr(keywords, "MOST_KEYWORDS", 1)
    with pytest.raises(mtp.InvalidInput, match="2 keywords, and the limit is 1"):
        score(meeting(), keywords=["kiln", "door"])
    monkeypatch.setattr(pairing, "MOST_RECORDINGS", 1)
    with pytest.raises(mtp.InvalidInput, match="2 recordings, and the limit is 1"):
        mtp.score({"a": b"hi", "b": b"ho"}, {"a": b"hi"})
