"""Warnings for transcripts that cannot be speech as they were read, and ids that only seem to differ."""

import json
import unicodedata

import pytest

import mtp_core as mtp
from tests.support import SHARED, needs_shared
from tests.transcripts.samples import read

GUARDS = {"speech-rate", "repeated-text", "label-in-speech", "time-scale", "time-unit", "repeated-captions"}
LINES = ["the kiln needs a new door", "I can order one today", "ask about hinges too", "they cost very little"]


def segments(texts, seconds=2):
    return [
        {"session_id": "m", "speaker": "a", "start_time": n * seconds, "end_time": (n + 1) * seconds, "words": text}
        for n, text in enumerate(texts)
    ]


def guards(result):
    return [finding.rule for finding in result.findings if finding.rule in GUARDS]


@pytest.mark.parametrize(
    ("rows", "rule"),
    [
        (segments(LINES, 2000), "speech-rate"),
        (segments(LINES, 0.002), "speech-rate"),
        (segments(LINES * 2000, 200), "speech-rate"),
        (segments([line for line in LINES * 500 for _ in range(2)]), "repeated-text"),
        (segments([" ".join(LINES[n : n + 2]) for n in range(4)], 4), "repeated-text"),
        (segments(["the kiln needs", "the kiln needs a new", LINES[0]]), "repeated-text"),
        *(
            (segments([label.format(n % 2) + line for n, line in enumerate(LINES)]), "label-in-speech")
            for label in (
                "(Ann) ",
                "Speaker {} ",
                "Guest {}: ",
                "**Bo** ",
                "Ann - ",
                "00:0{} ",
                "<spk:{}> ",
            )
        ),
    ],
)
def test_what_cannot_be_speech_gets_a_warning(rows, rule):
    assert guards(read(rows)) == [rule]


@pytest.mark.parametrize(
    "rows",
    [
        segments(LINES),
        segments(["Yes."], 0.01),
        segments(["Yes.", "Yes.", "Yes.", "Yes."]),
        segments(["[Music]", "[Music]", "[Music]", LINES[0]]),
        segments([f"I think that {line}" for line in LINES]),
        segments(["仓库明天开门钥匙在抽屉里" * 30], 300),
    ],
)
def test_odd_but_possible_speech_gets_none(rows):
    assert guards(read(rows)) == []


def test_one_side_that_runs_far_longer_than_the_other():
    turns, long_turns = segments([""] * 4), segments([""] * 4, 2000)
    assert guards(mtp.score(turns, long_turns)) == guards(mtp.score(long_turns, turns)) == ["time-scale"]
    assert guards(mtp.score(segments([""] * 400), turns[:1])) == []


def test_the_warnings_reach_the_user(run, tmp_path):
    (tmp_path / "ref.json").write_text(json.dumps(segments(LINES)))
    (tmp_path / "hyp.json").write_text(json.dumps(segments(LINES, 2000)))
    assert "hyp.json: warning: the times give 0.14 words a minute" in run("import", "hyp.json").err
    outcome = run("score", "ref.json", "hyp.json")
    assert outcome.code == 1
    assert "words a minute" in outcome.err
    assert "many times as long" in outcome.err


@needs_shared
def test_real_corpora_get_none():
    data = SHARED / "data"
    patterns = ["**/*.stm", "**/*.ctm", "**/*.vtt", "**/*.seglst.json", "transcripts/*/*.txt", "notes/transcript.txt"]
    files = [file for pattern in patterns for file in data.glob(pattern)]
    assert len(files) > 10
    assert [file for file in files if guards(mtp.read_transcript(file))] == []


def test_accents_in_ids_pair_however_they_are_encoded(tmp_path):
    composed, decomposed = (unicodedata.normalize(form, "réunion") for form in ("NFC", "NFD"))
    for folder, name in ("ref", composed), ("hyp", decomposed):
        (tmp_path / folder).mkdir()
        for stem in name, "other":
            (tmp_path / folder / f"{stem}.vtt").write_text("WEBVTT\n\n00:00.000 --> 00:02.000\nAnn: hi\n")
    uem = f"{decomposed} 1 0 1\nother 1 0 1\n".encode()
    scores = mtp.score(tmp_path / "ref", tmp_path / "hyp", uem=uem)
    assert (scores["wer"].errors, scores["der"].total, set(scores.recordings)) == (0, 2, {composed, "other"})

    (tmp_path / "all.stm").write_text(f"{decomposed} 1 a 0 2 hi\nother 1 a 0 2 bye\n", encoding="utf-8")
    pairs = f"meeting,system,reference,hypothesis\n{composed},s,all.stm,hyp/other.vtt\n"
    (tmp_path / "pairs.csv").write_text(pairs, encoding="utf-8")
    assert mtp.score_pairs(tmp_path / "pairs.csv")[0]["wer"].errors == 0
