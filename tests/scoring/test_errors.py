"""Keywords, classes of words, overlap, and invented and dropped speech."""

import random

import pytest
from rapidfuzz.distance import Levenshtein

import mtp_core as mtp
from mtp_core.metrics.words import CORRECT, DELETION, INSERTION, operations_of, with_most_matches
from tests.support import SHARED, needs_shared

SENTENCE = "we agreed to move the launch to spring after the audit"


def stm(*segments):
    return "".join(f"m 1 {speaker} {start} {end} {text}\n" for speaker, start, end, text in segments).encode()


def counts(metric, reference, hypothesis, **options):
    score = mtp.score(reference, hypothesis, metrics=[metric], **options)[metric]
    return score.errors, score.total


def stretches(reference, hypothesis):
    found = mtp.score(reference, hypothesis, metrics=["wer"], explain=True).explanation["stretches"]
    return [(row["kind"], row["start_s"], row["end_s"], row["words"]) for row in found]


def test_keywords_give_precision_recall_and_f1():
    reference = b"Ann Lee met Monro today. Then Monro, and later Ann Lee, left for Oslo."
    hypothesis = b"Ann Lee met Monroe today. Then Monro and later Ann Leigh left Monro Oslo."
    scores = mtp.score(reference, hypothesis, keywords=["Monro", "ann  lee", "MONRO", "Zed"])
    assert [scores[f"keyword_{name}"].rate for name in ("recall", "precision", "f1")] == pytest.approx(
        [2 / 4, 2 / 3, 4 / 7]
    )
    assert scores.keywords == [
        {"keyword": "Monro", "said": 2, "hits": 1, "false_alarms": 1, "heard_as": [{"text": "Monroe", "count": 1}]},
        {
            "keyword": "ann lee",
            "said": 2,
            "hits": 1,
            "false_alarms": 0,
            "heard_as": [{"text": "Ann Leigh", "count": 1}],
        },
        {"keyword": "Zed", "said": 0, "hits": 0, "false_alarms": 0, "heard_as": []},
    ]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "keyword", "options", "wanted"),
    [
        ("see Ann Lee now", "see Ann the Lee now", "Ann Lee", {}, (1, 1)),
        ("so ask Ann", "so Ann please", "Ann", {}, (0, 1)),  # Two substitutions would cost the same.
        ("Ann is in the big room", "is in the big room Ann", "Ann", {}, (1, 1)),
        ("the annual plan", "the annual plan", "Ann", {}, (0, 0)),
        ("our COVID-19 plan", "our covid nineteen plan", "COVID-19", {"normalize": "english"}, (0, 1)),
        ("我找张三和李四", "我找张山和李四", "张三", {"unit": "char"}, (1, 1)),
    ],
)
def test_a_keyword_is_a_hit_when_all_its_words_align(reference, hypothesis, keyword, options, wanted):
    assert counts("keyword_recall", reference.encode(), hypothesis.encode(), keywords=[keyword], **options) == wanted


def test_a_tie_is_broken_without_adding_an_error():
    draw = random.Random(3)
    for _ in range(300):
        said, heard = (draw.choices("abcde", k=draw.randrange(9)) for _ in range(2))
        first = operations_of(said, heard)
        closest = with_most_matches(first, said, heard)
        assert (closest != CORRECT).sum() == Levenshtein.distance(said, heard)
        assert (closest == CORRECT).sum() >= (first == CORRECT).sum()
        matched = [
            [word for word, step in zip(side, closest[closest != absent], strict=True) if step == CORRECT]
            for side, absent in ((said, INSERTION), (heard, DELETION))
        ]
        assert matched[0] == matched[1]


def test_the_new_metrics_are_computed_only_when_asked_for():
    sides = stm(("Ann", 0, 4, SENTENCE)), stm(("Ann", 0, 4, SENTENCE))
    plain = mtp.score(*sides)
    assert len([*plain.metrics, *plain.left_out]) == 11
    assert plain.alignment is plain.keywords is None
    assert list(mtp.score(*sides, metrics=["wer"], explain=True)) == ["wer"]
    assert len(set(mtp.score(*sides, explain=True)) - set(plain)) == 8
    with pytest.raises(mtp.UsageError, match="needs a list of keywords"):
        mtp.score(*sides, metrics=["keyword_f1"])


def test_a_list_of_keywords_is_checked():
    for keywords in [], [" "], [3], 3:
        with pytest.raises(mtp.UsageError, match="at least one name"):
            mtp.score(b"a b", b"a b", keywords=keywords)
    with pytest.raises(mtp.InvalidInput, match="has no keywords"):
        mtp.score(b"a b", b"a b", keywords=b"\r\n")
    assert "empty-keyword" in [notice.rule for notice in mtp.score(b"a b", b"a b", keywords=["a", "..."]).findings]


@pytest.mark.parametrize(
    ("metric", "reference", "hypothesis", "normalize", "wanted"),
    [
        ("number_error_rate", "pay $15 by May 3", "pay $50 by May 3", "basic", (1, 2)),
        ("number_error_rate", "in 2020 we grew", "in two thousand twenty we grew", "basic", (1, 1)),
        ("number_error_rate", "in 2020 we grew", "in two thousand twenty we grew", "english", (0, 1)),
        ("number_error_rate", "twenty-five went to work", "twenty-five went two work", "basic", (1, 1)),
        ("number_error_rate", "Oh, we have six", "we have six", "whisper_english", (0, 1)),
        ("negation_error_rate", "we can’t go, not now", "we can go not now", "basic", (1, 2)),
        ("negation_error_rate", "we don't go", "we do not go", "basic", (0, 1)),
        ("negation_error_rate", "we don't go", "we do go", "english", (1, 1)),
        ("negation_error_rate", "it is now done", "it is not done", "basic", (1, 0)),
    ],
)
def test_numbers_and_negations(metric, reference, hypothesis, normalize, wanted):
    assert counts(metric, reference.encode(), hypothesis.encode(), normalize=normalize) == wanted


def test_a_word_said_during_anothers_turn_may_stand_on_either_side_of_it():
    hypothesis = stm(("B", 0, 1, "no"), ("A", 1, 5, SENTENCE))
    assert counts("negation_error_rate", stm(("Ann", 0, 5, SENTENCE), ("Bo", 1, 2, "no")), hypothesis) == (0, 1)
    assert counts("negation_error_rate", stm(("Ann", 0, 5, SENTENCE), ("Bo", 6, 7, "no")), hypothesis) == (2, 1)


def test_names_are_those_of_the_references_speakers():
    reference = b"Will Ahern: Thanks, doctor. I will ask Priya.\nDr. Priya Rao: Ask Will Ahern.\nDoctor: Fine.\n"
    hypothesis = b"thanks I ask Pria ask Will Ahern fine"
    assert counts("name_error_rate", reference, hypothesis) == (1, 3)


def test_overlap_splits_the_errors_of_wer_and_needs_no_times_of_the_hypothesis():
    reference = stm(("Ann", 0, 4, "aa bb cc dd"), ("Bo", 3, 5, "ee ff"))
    assert counts("wer_in_overlap", reference, b"aa xx cc yy ee zz ff") == (2, 2)
    assert counts("wer_outside_overlap", reference, b"aa xx cc yy ee zz ff") == (1, 4)


def test_words_in_silence_are_invented_unless_they_were_said():
    reference = stm(("Ann", 0, 4, SENTENCE), ("Ann", 60, 62, "any questions"))
    hypothesis = stm(("A", 0, 4, SENTENCE), ("A", 30, 32, "thanks for watching"), ("A", 60, 62, "any questions"))
    assert counts("invented_word_rate", reference, hypothesis) == (3, 13)
    assert stretches(reference, hypothesis) == [("invented", 30, 32, 3)]
    assert stretches(reference, stm(("A", 20, 24, SENTENCE), ("A", 80, 82, "any questions"))) == []
    assert counts("invented_word_rate", reference, SENTENCE.encode()) == (None, None)


def test_a_loop_is_a_repetition_that_was_not_said():
    reference = stm(("Ann", 0, 4, SENTENCE), ("Ann", 4, 9, "no no no no no no"))
    hypothesis = stm(("A", 0, 4, SENTENCE), ("A", 4, 6, "no " * 6), ("A", 6, 9, "see you soon " * 6))
    assert counts("looped_word_rate", reference, hypothesis) == (18, 17)
    assert stretches(reference, hypothesis) == [("loop", 6, 9, 18)]


def test_a_stretch_is_dropped_unless_it_only_moved():
    first, second = ("Ann", 0, 5, SENTENCE), ("Bo", 1, 6, "could everyone please mute their phones")
    assert stretches(stm(first, second), stm(first)) == [("dropped", 1, 6, 6)]
    assert counts("dropped_word_rate", stm(first, second), stm(first)) == (6, 17)
    assert stretches(stm(first, second), stm(("Bo", 0, 6, second[3]), ("Ann", 1, 5, SENTENCE))) == []
    assert stretches(SENTENCE.encode(), f"{SENTENCE} {second[3]}".encode()) == [("added", None, None, 6)]


GREETING = ("P", 0, 5, "Good morning to you all.")
REQUEST = ("P", 20, 26, "Please send the release notes to the whole team on Friday.")


@pytest.mark.parametrize("start", [10, 40])
@pytest.mark.parametrize(("rest", "lost"), [("Please send on Friday.", 7), ("Please send", 9), ("on Friday.", 9)])
def test_an_invented_stretch_does_not_hide_a_dropped_one(start, rest, lost):
    reference = stm(GREETING, REQUEST)
    hypothesis = stm(GREETING, ("P", start, start + 3, "Thanks for watching my channel."), ("P", 20, 26, rest))
    scores = mtp.score(reference, hypothesis, keywords=["release notes"], explain=True)
    assert (scores["dropped_word_rate"].errors, scores["invented_word_rate"].errors) == (lost, 5)
    assert {row["kind"]: row["words"] for row in scores.explanation["stretches"]} == {"dropped": lost, "invented": 5}
    assert scores.keywords[0]["heard_as"] == [{"text": None, "count": 1}]
    assert scores["wer"].errors == mtp.score(reference, hypothesis)["wer"].errors < lost + 5


def test_a_stretch_too_long_to_align_again_is_still_dropped(monkeypatch):
    monkeypatch.setattr("mtp_core.scoring.alignment._MOST_REALIGNED_CELLS", 1)
    hypothesis = stm(GREETING, ("P", 10, 13, "Thanks for watching my channel."))
    assert counts("dropped_word_rate", stm(GREETING, REQUEST), hypothesis) == (11, 16)


@pytest.mark.parametrize("shift", [0, 100, None])
def test_misheard_words_are_not_dropped_on_any_clock(shift):
    heard = "Please send a real ease note two a hole tea on Friday."
    hypothesis = f"{GREETING[3]} {heard}".encode()
    if shift is not None:
        hypothesis = stm(("P", shift, shift + 5, GREETING[3]), ("P", shift + 20, shift + 26, heard))
    scores = mtp.score(stm(GREETING, REQUEST), hypothesis, keywords=["release notes"], explain=True)
    assert scores["dropped_word_rate"].errors == 0
    assert scores.keywords[0]["heard_as"][0]["text"]


def test_errors_appear_as_they_were_written():
    scores = mtp.score(b"Oh, we won't pay. Oh well.", b"we pay well", normalize="whisper_english", explain=True)
    assert scores.explanation["as_written"]["words"] == [
        {"reference": "Oh", "hypothesis": None, "count": 2},
        {"reference": "won't", "hypothesis": None, "count": 1},
    ]


def test_speakers_are_pooled_by_name_but_not_by_number():
    reference = b"a 1 Ann 0 1 x y\na 1 spk1 1 2 z\nb 1 Ann 0 1 x y\nb 1 spk1 1 2 z\n"
    rows = mtp.score(reference, reference.replace(b"x", b"q", 1), explain=True).explanation["pooled_speakers"]
    assert [(row["speaker"], row["recording"], row["rate"]) for row in rows] == [
        ("Ann", None, 0.25),
        ("spk1", "a", 0),
        ("spk1", "b", 0),
    ]


def test_what_the_second_system_fixed_and_broke():
    heard = {"old": b"ask Monroe for for the new plan", "new": b"ask Monro for the knew plant"}
    systems = [mtp.score(b"ask Monro for the new plans", text, name=name, explain=True) for name, text in heard.items()]
    first, second = (system["explanation"] for system in mtp.compare(systems)["systems"])
    assert "against_first" not in first
    changes = second["against_first"]
    assert [changes[key] for key in ("fixed", "broken", "wrong_in_both", "more_insertions")] == [1, 1, 1, -1]
    assert changes["most_broken"] == [{"reference": "new", "hypothesis": "knew", "count": 1}]


def test_precision_does_not_differ_significantly_for_one_false_alarm():
    def recordings(*texts):
        return "".join(f"m{index} 1 Ann 0 9 {text}\n" for index, text in enumerate(texts)).encode()

    reference = recordings(*["Zed and " * 9] * 8)
    sparse = recordings("Zed and " * 9 + "Zed", *["Zed and"] * 7)
    systems = [
        mtp.score(reference, side, name=name, metrics=["keyword_precision", "keyword_recall"], keywords=["Zed"])
        for name, side in {"sparse": sparse, "whole": reference}.items()
    ]
    metrics = mtp.compare(systems)["systems"][1]["metrics"]
    assert metrics["keyword_recall"]["against_first"]["p_value"] < 0.05
    assert metrics["keyword_precision"]["against_first"]["p_value"] > 0.05


@needs_shared
def test_a_low_wer_hides_wrong_names_in_a_real_call():
    folder = SHARED / "data/transcripts/earnings21-raw"
    names = ["ZAGG", "Chris Ahern", "Brendon Frey", "mophie", "InvisibleShield"]
    scores = mtp.score(folder / "ref.txt", folder / "hyp-amazon.txt", normalize="whisper_english", keywords=names)
    assert scores["wer"].rate == pytest.approx(0.14, abs=0.005)
    assert scores["keyword_recall"].rate < 0.2 < scores["keyword_recall"].total
