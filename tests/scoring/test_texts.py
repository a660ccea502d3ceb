"""`score_texts` gives what `score` gives for the same words."""

import dataclasses
import pickle

import jiwer
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtp_core as mtp
from mtp_core.metrics.english_style import amounts, scanning

SAID = ["The kiln costs $25, doesn't it?", "", "Wir sind heute nicht in der Stadt, aber morgen"]
HEARD = ["the kiln costs twenty five dollars does it", "so", "wir sind heute in der stadt aber morgen"]
PIECES = "2 .5 % - – a b it's is twenty five Um ß İ I 明天 好 ， \0 \n ́ (x) die und the".split(" ")
TEXTS = st.lists(st.sampled_from([*PIECES, " ", " "]), max_size=8).map("".join)


def test_the_counts_are_jiwers():
    theirs = jiwer.process_words(SAID, HEARD)
    scores = mtp.score_texts(SAID, HEARD, normalize="none")
    assert list(scores) == ["wer"]
    assert scores["wer"].rate == theirs.wer
    assert scores["wer"].parts == {kind: getattr(theirs, kind) for kind in ("substitutions", "deletions", "insertions")}


def test_each_language_gets_its_normaliser():
    scores = mtp.score_texts(pl.Series(SAID), tuple(HEARD))
    assert scores.frame.select("recording", "errors", "total").rows() == [("0", 1, 7), ("1", 1, 0), ("2", 1, 9)]
    assert (scores["wer"].errors, scores["wer"].total) == (3, 16)
    assert "normalize:basic+english" in scores["wer"].signature


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=3),
    st.sampled_from([None, "none", "basic", "english"]),
    st.sampled_from([None, "char", "mixed"]),
)
def test_the_quick_rates_are_those_of_the_details(pairs, normalize, unit):
    options = {"normalize": normalize, "unit": unit, "metrics": ["cer", "wer"]}
    quick = mtp.score_texts(*zip(*pairs, strict=True), **options)
    whole = mtp.score_texts(*zip(*pairs, strict=True), **options, cross_check=False)
    assert quick == whole


@pytest.mark.parametrize("text", ["ref.stm", "WEBVTT", "Ann: yes", '{"text": "no"}', "1 00:00:01,000 --> 00:00:02,000"])
def test_a_string_is_always_text(text):
    assert mtp.score_texts(text, "", normalize="none")["wer"].errors == len(text.split())


def test_the_scores_serve_like_any_other():
    said = list(SAID)
    scores = mtp.score_texts(said, HEARD, name="acme", normalize="basic")
    said.clear()
    assert pickle.loads(pickle.dumps(scores)) == scores
    assert dataclasses.replace(scores, name="other").recordings == scores.recordings
    baseline = mtp.compare([scores], at_most={"wer": 0.1})
    assert (baseline["passed"], mtp.validate(baseline).findings) == (False, [])
    assert mtp.compare([mtp.score_texts(SAID, HEARD, name="acme")], baseline=baseline)["passed"]
    assert not mtp.compare([mtp.score_texts(SAID, ["", "", ""], name="acme")], baseline=baseline)["passed"]
    with pytest.raises(mtp.UsageError, match="another reference"):
        mtp.compare([mtp.score_texts(HEARD, HEARD, name="acme")], baseline=baseline)


def test_other_options_and_metrics():
    scores = mtp.score_texts("we use k8s", "we use kubernetes", equivalences=[["k8s", "kubernetes"]], alignment=True)
    assert (scores["wer"].errors, set(scores.alignment["operation"])) == (0, {"correct"})
    assert "without times" in mtp.score_texts("a", "a", metrics=["der"])["der"].reason


@pytest.mark.parametrize(
    ("said", "heard", "message"),
    [
        (["a", "b"], ["a"], "2 references, and 1 to score"),
        (["a", "b"], pl.Series(["a", None]), r"hypotheses\[1\] is NoneType"),
        ([["a"]], ["a"], r"references\[0\] is list"),
        ([], [], "no references"),
        (b"a", "a", "are a bytes"),
        ({"monday": "a"}, "a", "are a dict"),
    ],
)
def test_what_is_no_text_is_refused(said, heard, message):
    with pytest.raises(mtp.MtpError, match=message):
        mtp.score_texts(said, heard)


def test_a_long_run_of_respelled_words():
    joined, apart = "abc " * 2_000, "a b c " * 2_000
    assert mtp.score_texts([joined, apart], [apart, joined], normalize="english")["wer"].errors == 0


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*sorted(amounts._IN_AMOUNTS), *["a", "and", "five", "5", "kiln"] * 10]), min_size=1))
def test_an_amount_ends_before_any_other_word(texts):
    words = scanning.scan(" ".join(texts)).words
    for start in range(len(words)):
        assert amounts._amount_at(words, start) == amounts._read_amount(words, start)
