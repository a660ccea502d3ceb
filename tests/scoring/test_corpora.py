from unittest.mock import patch

import pytest
from distributed import Client

import mtp_core as mtp
from mtp_core.metrics import words
from mtp_core.metrics.counts import Counts
from mtp_core.scoring.scorers import SCORERS
from tests.scoring.meetings import seglst


def corpus(*wrong_words):
    """A recording of ten words for each count, with that many of them wrong."""
    rows = [("A", 0, 10, " ".join(["no"] * wrong + ["yes"] * (10 - wrong))) for wrong in wrong_words]
    return [segment for n, row in enumerate(rows) for segment in seglst(row, recording=f"m{n}")]


def rules(scores):
    return [finding.rule for finding in scores.findings]


def test_a_missing_recording_is_all_missed_and_an_extra_one_is_refused():
    scores = mtp.score(corpus(0, 0), corpus(0))
    assert (scores["wer"].rate, scores["der"].rate, rules(scores)) == (0.5, 0.5, ["missing-hypothesis"])
    with pytest.raises(mtp.DataError, match="`m1`"):
        mtp.score(corpus(0), corpus(0, 0))
    assert mtp.score(corpus(0), corpus(0, 0), uem=b"m0 1 0 10\nm1 1 0 4\n")["der"].parts["false_alarm"] == 4
    assert mtp.score(corpus(0, 0), [])["wer"].rate == 1


def test_an_empty_reference_has_counts_and_no_rate():
    score = mtp.score([], corpus(0))["wer"]
    assert (score.rate, score.errors, score.total, bool(score.reason)) == (None, 10, 0, True)


def test_folders_pair_by_id_even_with_one_file_each(tmp_path):
    for side in "ab":
        (tmp_path / side).mkdir()
        (tmp_path / side / f"{side}.txt").write_text("hello")
    assert mtp.score(tmp_path / "a/a.txt", tmp_path / "b/b.txt")["wer"].rate == 0
    with pytest.raises(mtp.DataError, match="score_pairs"):
        mtp.score(tmp_path / "a", tmp_path / "b")


def test_what_the_inputs_cannot_bear_is_null_with_a_reason():
    untimed = mtp.read_transcript(b"yes yes", name="prose.txt")
    scores = mtp.score(corpus(0), untimed)
    assert list(scores) == ["wer", "cer"]
    assert (scores["der"].rate, scores["der"].reason) == (None, "prose.txt has speech without times")
    assert rules(mtp.score(corpus(0), untimed, metrics=["der"])) == ["not-computed"]
    assert mtp.score(corpus(0), b"SPEAKER m 1 0 9 <NA> <NA> a <NA> <NA>", metrics=["wer"])["wer"].rate is None


def test_guessed_times_are_estimates_and_pass_no_gate():
    scores = mtp.score(corpus(0), b"Ann  0:00\nyes\n")
    assert (scores["der"].is_estimate, scores["wer"].is_estimate) == (True, False)
    assert [gate["passed"] for gate in mtp.compare(scores, at_most={"der": 1, "wer": 1, "orcwer": 1})["gates"]] == [
        False,
        True,
        False,
    ]
    by_clock = [
        {"participant": "p", "text": "yes", "startTime": "2026-01-01T10:00:00Z", "endTime": "2026-01-01T10:00:09Z"}
    ]
    assert [mtp.score(corpus(0), by_clock, offset_s=offset)["der"].is_estimate for offset in (None, 0)] == [True, False]


def test_intervals_and_the_paired_test():
    reference, runs = corpus(*[0] * 8), {"a": (1, 2, 3, 4) * 2, "worse": (2, 3, 4, 5) * 2, "alike": (2, 1, 4, 3) * 2}
    systems = [mtp.score(reference, corpus(*wrong), metrics=["wer"], name=name) for name, wrong in runs.items()]
    result = mtp.compare(systems)
    first, worse, alike = (system["metrics"]["wer"] for system in result["systems"])
    # The mean of eight draws from these rates has a standard error of 0.0395.
    assert first["interval"] == pytest.approx([0.25 - 0.077, 0.25 + 0.077], abs=0.01)
    assert worse["against_first"] == {"difference": pytest.approx(0.1), "interval": [0.1, 0.1], "p_value": 2 / 2**8}
    assert alike["against_first"]["p_value"] == 1
    assert result == mtp.compare(systems)
    assert mtp.validate(result).findings == []


def test_scores_of_other_settings_are_not_compared():
    systems = [mtp.score(corpus(0), corpus(1), normalize=name, name=name) for name in ("none", "basic")]
    with pytest.raises(mtp.UsageError, match="normalize:none"):
        mtp.compare(systems)


def test_the_cross_check_explains_known_differences_and_fails_on_others():
    reference, hypothesis = seglst(("A", 0, 10), ("A", 5, 10), ("B", 10, 14)), seglst(("x", 4, 14), ("y", 0, 1))
    checks = mtp.score(reference, hypothesis, cross_check=True).cross_check
    assert [check["status"] for check in checks] == ["agrees", "agrees", "explained", "explained"]
    with patch.object(words, "word_errors", return_value=Counts(errors=0, total=3)):
        assert not mtp.compare(mtp.score(reference, hypothesis, cross_check=True))["passed"]


def test_the_explanation_adds_up_to_the_wer():
    reference, hypothesis = (
        seglst(("A", 0, 1, "the cat sat"), ("B", 1, 2, "the cat")),
        seglst(("x", 0, 2, "the hat sat the hat too")),
    )
    scores = mtp.score(reference, hypothesis, explain=True)
    rows = scores.explanation["speakers"]
    assert sum(row[kind] for row in rows for kind in scores["wer"].parts) == scores["wer"].errors == 3
    assert [row["words"] for row in rows] == [3, 2]
    assert {"reference": "cat", "hypothesis": "hat"}.items() <= scores.explanation["confusions"][0].items()


def test_a_dask_cluster_gives_identical_counts():
    sides = corpus(0, 0, 0, 0), corpus(1, 5, 3)
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as client:
        spread = mtp.score(*sides, metrics=SCORERS, keywords=["cat"], executor=client.get_executor())
    assert spread == mtp.score(*sides, metrics=SCORERS, keywords=["cat"])
    assert spread.frame.height == 4 * len(SCORERS)
