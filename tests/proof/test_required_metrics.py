"""The real lane requires 30 metrics, for good. Any other is optional."""

from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.results.metrics import get_metric
from mtp_core.validation.contracts import MANIFEST, get_contract
from tests.support import DELETE, change, load, located

REQUIRED = """
wer cer speaker_attributed_wer der jer overlap_aware_wer active_speaker_accuracy voice_profile_false_accept_rate
voice_profile_false_reject_rate notes_factuality action_item_extraction end_of_turn_latency_ms barge_in_latency_ms
p95_end_to_end_latency_ms face_count_accuracy active_speaker_f1 active_speaker_map audio_video_association_accuracy
off_screen_speaker_detection_accuracy room_feed_heuristic_precision room_feed_heuristic_recall
visual_acoustic_disagreement_rate summary_factuality action_item_owner_date decision_extraction
open_question_extraction memory_entity_correctness hallucination_rate omission_rate source_grounding
""".split()


def test_the_required_metrics_never_change():
    contract = get_contract(MANIFEST)
    assert (contract.vocabulary("DetailedMetric"), len(REQUIRED)) == (REQUIRED, 30)
    assert contract.vocabulary("AudioVisualMetric") + contract.vocabulary("ScoreId") == REQUIRED[14:]


def test_every_metric_of_a_manifest_is_in_the_table():
    names = get_contract(MANIFEST).vocabulary("MetricName")
    assert [get_metric(name).id for name in names] == names


@pytest.fixture
def optional_cpwer(monkeypatch):
    """Adds `cpwer` to the manifest's speech metrics, as a later contract might."""
    contract_class = type(get_contract(MANIFEST))
    vocabulary = contract_class.vocabulary

    def with_cpwer(contract, name):
        if name in ("VoiceMetrics", "MeasuredMetric", "MetricName"):
            return [*vocabulary(contract, name), "cpwer"]
        return vocabulary(contract, name)

    monkeypatch.setattr(contract_class, "vocabulary", with_cpwer)


def test_an_optional_metric_is_left_out_unless_it_is_declared(example, optional_cpwer):
    assert mtp.fill_manifest(example)["changes"] == []
    assert mtp.verify("out")["verified"]
    assert "cpwer" not in load(mtp.init_bundle("new"))["metrics"]


def test_a_declared_optional_metric_is_recomputed(example, optional_cpwer):
    change(example, {"/metrics/cpwer": 0.9})
    assert located(mtp.validate(example)) == [("metric-mismatch", "/metrics/cpwer")]
    mtp.fill_manifest(example)
    scores = mtp.score(Path("bundle/meeting/reference.stm"), Path("bundle/meeting/product.vtt"), normalize="basic")
    assert load(example)["metrics"]["cpwer"] == round(scores["cpwer"].rate, 6)


def test_a_required_metric_is_filled_in_though_it_is_not_declared(example):
    change(example, {"/metrics/wer": DELETE})
    assert [value["pointer"] for value in mtp.fill_manifest(example)["changes"]] == ["/metrics/wer"]
