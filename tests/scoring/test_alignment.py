"""The alignment frame: words as they were written, each with its own time."""

import json
import random

import pytest

from mtp_core.scoring.planning import plan
from mtp_core.scoring.recording import Recording


def aligned(reference, hypothesis, **options):
    scoring = plan(**options)
    (pair,) = scoring.corpus_of_transcripts(reference, hypothesis).pairs
    return Recording(pair, scoring.scorer.settings).alignment.frame


def seglst(*segments):
    rows = [
        {"session_id": "m", "speaker": speaker, "start_time": start, "end_time": end, "words": words}
        for speaker, start, end, words in segments
    ]
    return json.dumps(rows).encode()


def ctm(folder, *words):
    path = folder / "words.ctm"
    path.write_text("".join(f"m 1 {start} {length} {word}\n" for word, start, length in words))
    return path


def test_each_row_has_both_words_as_written_and_as_normalised():
    frame = aligned(b"Oh, we don't owe twenty five dollars.", b"we do not owe $26", normalize="whisper_english")
    assert frame.select("operation", "reference", "hypothesis", "reference_normalized").rows() == [
        ("deletion", "Oh,", None, "0"),
        ("correct", "we", "we", "we"),
        ("correct", "don't", "do", "do"),
        ("correct", "don't", "not", "not"),
        ("correct", "owe", "owe", "owe"),
        ("substitution", "twenty five dollars.", "$26", "$25"),
    ]
    assert frame["reference_position"].to_list() == [0, 1, 2, 2, 3, 4]
    assert frame["start_s"].null_count() == frame["timing"].null_count() == 6


def test_a_word_takes_the_other_sides_time_and_a_lost_word_lies_between_its_neighbours(tmp_path):
    words = ctm(tmp_path, ("aa", 1, 1), ("bb", 70, 1), ("dd", 73, 1), ("ee", 74, 1), ("ff", 80, 1))
    frame = aligned(seglst(("Ann", 0, 75, "aa bb cc dd ee")), words)
    assert frame.select("operation", "reference_speaker", "start_s", "end_s", "timing").rows() == [
        ("correct", "Ann", 1, 2, "hypothesis"),
        ("correct", "Ann", 70, 71, "hypothesis"),
        ("deletion", "Ann", 71, 73, "interpolated"),
        ("correct", "Ann", 73, 74, "hypothesis"),
        ("correct", "Ann", 74, 75, "hypothesis"),
        ("insertion", "Ann", 80, 81, "hypothesis"),
    ]
    assert aligned(words, seglst(("A", 0, 90, "aa bb dd ee ff")))["timing"].to_list() == ["reference"] * 5


def test_a_word_that_is_far_away_lends_no_time(tmp_path):
    frame = aligned(seglst(("Ann", 0, 4, "aa bb")), ctm(tmp_path, ("aa", 0, 1), ("xx", 500, 1)))
    assert frame.select("start_s", "end_s", "timing").row(1) == (1, 4, "interpolated")


@pytest.mark.parametrize("unit", ["word", "char"])
@pytest.mark.parametrize("normalize", ["basic", "english", "none", "whisper_english"])
def test_the_rows_are_the_errors_that_wer_counts(normalize, unit):
    words = ["Oh,", "twenty", "five", "%", "$5", "million", "don't", "um", "[noise]", "-", "e-mail", "A.", "not", "ﬁ"]
    draw = random.Random(1)
    for _ in range(10):
        sides = [
            seglst(*((draw.choice("AB"), at, at + 1, " ".join(draw.choices(words, k=3))) for at in range(4)))
            for _ in range(2)
        ]
        scoring = plan(metrics=["wer"], normalize=normalize, unit=unit)
        wer = scoring.scorer.score(scoring.corpus_of_transcripts(*sides))["wer"]
        frame = aligned(*sides, normalize=normalize, unit=unit)
        assert {kind: (frame["operation"] == kind[:-1]).sum() for kind in wer.parts} == wer.parts
        assert frame["reference"].count() == wer.total
        assert (frame["start_s"] <= frame["end_s"]).all()
