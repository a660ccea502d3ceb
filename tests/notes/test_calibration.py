import json
from importlib.util import find_spec

import numpy as np
import pytest
from scipy.stats import mannwhitneyu, spearmanr

import mtp_core as mtp
from mtp_core.notes import agreement
from tests.judging.provider import Say, verdict
from tests.support import SHARED, needs_shared


class Given:
    """A checker whose claims state their own scores."""

    name, threshold = "given", 0.5

    def check(self, claims, progress=None):
        return [mtp.Check(score=float(claim.text), reason="") for claim in claims]


def calibrated(tmp_path, rows, **options):
    lines = [{"source": f"meeting {number % 3}", **row} for number, row in enumerate(rows)]
    (tmp_path / "labels.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    result = mtp.calibrate(tmp_path / "labels.jsonl", **options)
    assert mtp.validate(result).findings == []
    return result


def test_yes_and_no(tmp_path):
    yes, no = [0.9, 0.8, 0.7, 0.4], [0.6, 0.4, 0.1]
    rows = [
        {"claim": str(score), "faithful": score_is} for score_is, own in ((True, yes), (False, no)) for score in own
    ]
    result = calibrated(tmp_path, rows, checker=Given())
    assert result["roc_auc"] == pytest.approx(mannwhitneyu(yes, no).statistic / 12)
    assert (result["balanced_accuracy"], result["suggested_threshold"]) == (pytest.approx((3 / 4 + 2 / 3) / 2), 0.7)
    assert result["intervals"]["roc_auc"][0] < result["roc_auc"] <= result["intervals"]["roc_auc"][1]
    assert calibrated(tmp_path, rows[:4], checker=Given())["roc_auc"] is None


def test_grades_from_several_raters(tmp_path):
    scores, ratings = [0, 0.25, 1, 0.5], [[1, 1], [3, 4], [5, 5], [2, 3]]
    rows = [{"text": str(score), "consistency": own} for score, own in zip(scores, ratings, strict=True)]
    result = calibrated(tmp_path, rows, checker=Given(), label="consistency")
    assert result["spearman"] == pytest.approx(spearmanr(scores, np.mean(ratings, axis=1)).statistic)
    assert (result["mean_absolute_error"], result["roc_auc"]) == (0.5, None)
    # The squared differences are 0.5 within rows, and 36 / 7 among all ratings.
    assert result["rater_alpha"] == pytest.approx(1 - 0.5 / (36 / 7))
    assert result["rater_spearman"] > 0.8


def test_a_held_out_threshold_cannot_see_its_own_rows():
    scores, labels = np.array([0.1, 0.2, 0.8, 0.9]), np.array([False, True, False, True])
    assert agreement.held_out_verdicts(scores, labels, np.array([0, 0, 1, 1])).tolist() == [False, False, True, True]


def test_a_row_without_a_label_has_its_line(tmp_path):
    with pytest.raises(mtp.DataError, match=r"labels\.jsonl:2: the label"):
        calibrated(tmp_path, [{"claim": "a", "faithful": True}, {"claim": "a"}])


@pytest.mark.parametrize("metric", [None, "hallucination"])
def test_a_judge_is_measured_only_if_it_scored_every_row(tmp_path, provider, metric):
    rows = [{"claim": "true story", "faithful": True}, {"claim": "tall story", "faithful": False}]
    options = {"checker": mtp.Judge(engine="openai", model="m"), "metric": metric}
    provider.play = lambda prompt: verdict(95 if "true story" in prompt else 5)
    assert calibrated(tmp_path, rows, **options)["roc_auc"] == 1
    provider.play = lambda prompt: verdict(95) if "true story" in prompt else Say("No.", "refused")
    assert calibrated(tmp_path, rows, **options)["missing"]["roc_auc"] == "1 row got no score"


@needs_shared
def test_lexical_on_peoples_labels():
    result = mtp.calibrate(SHARED / "data/faithfulness/meeting_sentences.jsonl")
    assert (len(result["rows"]), result["roc_auc"] >= 0.68) == (277, True)


@pytest.mark.skipif(not find_spec("transformers"), reason="needs the `model` extra")
def test_the_model_checker_finds_its_evidence_in_a_long_meeting():
    filler = [
        {"id": f"f{n}", "speaker": "Omar", "text": f"Item {n} on the list of chairs is fine."} for n in range(300)
    ]
    transcript = [*filler[:200], {"id": "key", "speaker": "Mina", "text": "We will not ship on Friday."}, *filler[200:]]
    claims = ["Mina said they will not ship on Friday.", "Mina said they will ship on Friday.", "预算已经批准"]
    items = mtp.score_notes({"summary_claims": claims}, transcript, checker="model")["items"]
    assert [item["verdict"] for item in items] == ["supported", "unsupported", "unscored"]
    assert "key" in items[0]["evidence"]
