import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.validation.contracts import get_contract
from mtp_fixtures import FOLDER, MOCK_MANIFEST
from tests.support import DELETE, REPORT_NAME, change, edited, load, located, mock_manifest

DETAILED = get_contract("proof_manifest").vocabulary("DetailedMetric")
ROUTE, BASELINE = "/parity_matrix/0", "/baseline_comparisons/0"
OF_ROUTE = "/recompute/routes/local_asr_local_llm_local_tts"
OF_BASELINE = "/recompute/baselines/eliza_current_baseline"


def findings(example, changes, only=None, **options):
    """`only` keeps one source, which is quicker."""
    manifest = edited(load(example), changes)
    manifest["recompute"] = {key: own for key, own in manifest["recompute"].items() if key in (only or [key])}
    return located(mtp.validate(manifest, base_dir=example.parent, **options))


def number(report, name, row=None):
    return next(own for own in report["numbers"] if (own["name"], own["row"]) == (name, row))


def test_the_example_is_verified_and_never_publishable(example):
    report = load(Path("out", REPORT_NAME))
    assert (report["verified"], report["publishable"], report["warnings"], report["remarks"]) == (True, False, [], [])
    statuses = {own["name"]: own["status"] for own in report["numbers"] if own["section"] == "metrics"}
    assert [name for name, status in statuses.items() if status == "recomputed"] == DETAILED
    assert all(own["signature"] and own["files"] for own in report["numbers"] if own["status"] == "recomputed")
    assert "checker:lexical" in number(report, "omission_rate")["signature"]
    assert number(report, "transcript_quality")["shown_with"] == ["wer", "cer", "overlap_aware_wer"]
    assert mtp.validate(report).findings == []
    assert mtp.load_manifest(example).to_document() == load(example)
    assert mtp.build_report(change(example, {"/example": DELETE}))["publishable"]


def test_the_numbers_are_those_worked_by_hand_in_the_manual():
    section = {
        "latency": {"events": "events.csv"},
        "voice": {"trials": "trials.csv", "threshold": 0.7},
        "audio_visual": {
            side: [f"faces_{own}.csv", f"frames_{own}.csv"]
            for side, own in [("truth", "truth"), ("predictions", "predicted")]
        },
    }
    by_hand = {
        "end_of_turn_latency_ms": 300,
        "barge_in_latency_ms": 150,
        "p95_end_to_end_latency_ms": 800,
        "voice_profile_false_accept_rate": 1 / 4,
        "voice_profile_false_reject_rate": 2 / 4,
        "active_speaker_map": 2.5 / 3,
        "active_speaker_f1": 4 / 6,
        "active_speaker_accuracy": 4 / 6,
        "face_count_accuracy": 4 / 5,
        "audio_video_association_accuracy": 2 / 3,
        "off_screen_speaker_detection_accuracy": 3 / 4,
        "visual_acoustic_disagreement_rate": 2 / 4,
        "room_feed_heuristic_precision": 1 / 2,
        "room_feed_heuristic_recall": 1,
    }
    manifest = mock_manifest() | {"recompute": section}
    assert len(mtp.validate(manifest, base_dir=FOLDER / "measure").errors) == len(by_hand) - 1
    manifest["metrics"] |= by_hand
    assert mtp.validate(manifest, base_dir=FOLDER / "measure").errors == []


@pytest.mark.parametrize("name", DETAILED)
def test_falsifying_any_one_of_the_thirty_is_caught(example, name):
    true = load(example)["metrics"][name]
    false = true * 1.011 if name.endswith("_ms") else true + (0.0051 if true < 0.5 else -0.0051)
    sources = ["speech", "notes", "latency", "audio_visual", "voice"]
    assert ("metric-mismatch", f"/metrics/{name}") in findings(example, {f"/metrics/{name}": false}, sources)


def test_the_tolerances_are_inclusive_and_the_message_has_both_values(example, run):
    metrics = load(example)["metrics"]
    near = {
        "/metrics/wer": metrics["wer"] + 0.005,
        "/metrics/barge_in_latency_ms": metrics["barge_in_latency_ms"] * 0.99,
    }
    assert findings(example, near, ["speech", "latency"]) == []
    outcome = run("validate", change(example, {"/metrics/wer": 0}))
    assert (outcome.code, f"is declared as 0, but is {metrics['wer']} when recomputed" in outcome.out) == (1, True)
    assert (run("report", example, "-o", "out").code, list(Path("out").iterdir())) == (1, [])


@pytest.mark.parametrize(
    ("pointer", "value"),
    [
        *((f"{ROUTE}/metrics/{name}", 0.9) for name in ("cp_wer", "wder", "ttfa_ms", "dropout_rate", "retry_count")),
        (f"{BASELINE}/computed_metrics/speaker_name_accuracy/baseline", 0.1),
        (f"{BASELINE}/computed_metrics/latency_ms/regression", True),
        (f"{BASELINE}/computed_metrics/privacy_capture_mode/product", 1),
        ("/dataset_sources/0/checksum", "sha256:" + "0" * 64),
        ("/adversarial_cases/3/seed", 5),
    ],
)
def test_falsifying_a_row_is_caught(example, pointer, value):
    assert findings(example, {pointer: value}) == [("metric-mismatch", pointer)]


def test_the_tolerance_does_not_carry_a_score_over_its_threshold(example):
    row, nudged = "/generated_artifact_scores/0", 0.837
    changes = {f"{row}/observed_score": nudged, f"{row}/threshold": nudged, "/metrics/summary_factuality": nudged}
    assert findings(example, changes, ["notes"]) == [("metric-mismatch", f"{row}/passed")]


@pytest.mark.parametrize(
    ("tolerance", "found"), [(DELETE, [("metric-mismatch", f"{ROUTE}/baseline/regression")]), (1, [])]
)
def test_a_hidden_regression_is_caught(example, tolerance, found):
    Path("bundle/exact.stm").write_bytes(Path("bundle/meeting/reference.stm").read_bytes())
    changes = {f"{OF_ROUTE}/baseline/hypothesis": "exact.stm", f"{ROUTE}/baseline/comparison_report": "exact.stm"}
    changes |= {} if tolerance is DELETE else {"/recompute/regression_tolerance": tolerance}
    assert findings(example, changes, ["speech", "routes", "regression_tolerance"]) == found


def test_a_regression_cannot_be_ruled_out_on_a_metric_that_the_route_lacks(example):
    found = findings(example, {f"{OF_ROUTE}/events": DELETE}, ["speech", "routes"])
    assert found == [("not-recomputed", f"{ROUTE}/baseline/regression")]


def test_a_baseline_gets_its_numbers(example):
    """Ann has 6 s, and Bo 4 s. The baseline gives 1 s of Ann's to Bo, and calls her by two other names."""
    Path("bundle/r.stm").write_text("m 1 Ann 0 6 a b c\nm 1 Bo 6 10 d\n")
    Path("bundle/b.stm").write_text("m 1 A1 0 3 a\nm 1 A2 3 5 b c\nm 1 Bo 5 10 x\n")
    sources = {
        "reference": "r.stm",
        "speaker_map": {"A1": "Ann", "A2": "Ann"},
        "notes": "baselines/previous_release.md",
    }
    changes = {f"{BASELINE}/eliza_artifact": "b.stm", f"{BASELINE}/baseline_artifact": "b.stm", OF_BASELINE: sources}
    report = mtp.build_report(change(example, changes | {f"{BASELINE}/computed_metrics": DELETE}))
    computed = report["baseline_comparisons"][0]["computed_metrics"]
    assert computed["speaker_name_accuracy"] == {"product": 0.4, "baseline": 0.9, "regression": True}
    assert computed["wer"] == {"product": 0.25, "baseline": 0.25, "regression": False}
    assert computed["unsupported_claim_rate"] == {"product": 0.071429, "baseline": 0.333333, "regression": False}
    assert (computed["latency_ms"]["baseline"], "events" in computed["latency_ms"]["reason"]) == (None, True)


def test_a_breach_in_a_log_contradicts_the_machine_verdict(example):
    with Path("bundle/logs/capture.jsonl").open("a") as log:
        log.write(json.dumps({"event": "audio_received", "meeting": "launch"}))
    assert findings(example, {}, ["logs"]) == [("metric-mismatch", "/qa_review_checklist/1/machine_verdict")]


def test_a_broken_invariant_is_never_silent(example):
    Path("bundle/adversarial/outputs/overlapping_similar_voices/transcript.vtt").unlink()
    found = findings(example, {"/adversarial_cases/0/passed": DELETE}, ["adversarial"])
    assert found == [("adversarial-failed", "/adversarial_cases/0")]


def test_checksums_of_folders_and_of_other_algorithms(example):
    files = sorted(Path("bundle/logs").iterdir())
    listing = "".join(f"{hashlib.md5(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files)
    checksum = hashlib.md5(listing.encode()).hexdigest().upper()
    changes = {"/recompute/datasets/launch_review": "logs/", "/dataset_sources/0/checksum": checksum}
    assert findings(example, changes, ["datasets"]) == []


@pytest.mark.parametrize("name", ["../secret.stm", "link.stm", "folder", "{cwd}/secret.stm", "none.stm", "a\0"])
def test_nothing_outside_the_bundle_is_read(example, name):
    Path("secret.stm").write_text("launch 1 Ann 0 1 secret\n")
    Path("bundle/folder").mkdir()
    for link in "bundle/link.stm", "bundle/folder/launch.stm":
        Path(link).symlink_to(Path("secret.stm").absolute())
    pointer = "/recompute/speech/hypothesis"
    assert findings(example, {pointer: name.format(cwd=Path.cwd())}, ["speech"]) == [("recompute-evidence", pointer)]


def test_a_manifest_is_not_part_of_its_own_checksum(example):
    pointer = "/recompute/datasets/launch_review"
    assert findings(example, {pointer: "."}, ["datasets"]) == [("recompute-evidence", pointer)]


def test_damaged_evidence_is_an_error_with_its_place(example):
    Path("bundle/measurements/trials.csv").write_text("label,score\ngenuine,high\n")
    (error,) = mtp.validate(example).findings
    assert (error.rule, error.message.startswith("measurements/trials.csv:2:")) == ("recompute-evidence", True)


@pytest.mark.parametrize(
    ("pointer", "value", "rule"),
    [
        ("/recompute/speech/colar_total_s", 1, "recompute-unknown"),
        ("/recompute/routes/offline", {}, "recompute-unknown"),
        ("/recompute/speech/normalize", "Basic", "recompute-shape"),
        ("/example", "true", "recompute-shape"),
        ("/recompute/voice/threshold", DELETE, "recompute-shape"),
        (f"{BASELINE}/computed_metrics/wer/product", "low", "recompute-shape"),
    ],
)
def test_one_slip_gives_one_finding(example, pointer, value, rule):
    assert findings(example, {pointer: value}) == [(rule, pointer)]


def test_guessed_times_leave_a_number_declared_and_the_report_unverified(example):
    Path("bundle/otter.txt").write_text("Mina  0:00\nThanks for joining.\n\nOmar  0:06\nThe tests fail.\n")
    mtp.fill_manifest(change(example, {"/recompute/speech/hypothesis": "otter.txt"}))
    report = mtp.build_report(example)
    assert (report["verified"], number(report, "wer")["status"], number(report, "der")["status"]) == (
        False,
        "recomputed",
        "declared",
    )
    assert {own["pointer"] for own in report["warnings"]} == {
        f"/metrics/{n}" for n in ("der", "jer", "overlap_aware_wer", "transcript_quality", "speaker_identity_quality")
    }


@pytest.mark.parametrize(
    "changes",
    [
        {"/recompute/voice": DELETE},
        {"/provider_mode": "mock"},
        {"/provider_mode": "fake"},
        {
            "/generated_artifact_scores/0/judge_mode": "manual",
            "/generated_artifact_scores/0/proof/manual_review": "evidence/consent.json",
        },
    ],
)
def test_what_keeps_a_report_from_verified(example, changes):
    report = mtp.build_report(change(example, changes), require_verified=True)
    assert (report["verified"], len(report["not_verified_reasons"]), report["gates"][0]["passed"]) == (False, 1, False)


def test_skipping_says_so_and_verifies_nothing(example, run):
    change(example, {"/metrics/wer": 0})
    assert "recomputation skipped" in run("validate", example, "--no-recompute").out
    assert "recomputation skipped" in run("report", example, "-o", "out", "--no-recompute").err
    report = load(Path("out", REPORT_NAME))
    assert (report["verified"], {own["status"] for own in report["numbers"]}) == (False, {"declared"})
    assert [own["name"] for own in mtp.verify("out")["changes"]] == ["/metrics/wer"]


def test_a_manifest_without_the_section_is_as_it_was(bundle):
    report = mtp.build_report(change(bundle, {f"{BASELINE}/computed_metrics": 5, "/example": "see the wiki"}))
    assert (report["publishable"], report["score"], report["verified"], report["warnings"]) == (True, 0.75, False, [])
    code = f"import sys, mtp_core; mtp_core.validate({str(MOCK_MANIFEST)!r}); sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def filled(example, changes):
    mtp.fill_manifest(change(example, changes))
    return located(mtp.validate(example))


def test_a_meeting_that_a_baseline_lacks_cannot_hide_a_regression(example):
    Path("bundle/two.stm").write_text("a 1 Ann 0 1 yes\nb 1 Ann 0 1 no\n")
    Path("bundle/worse.stm").write_text("a 1 Ann 0 1 yes\nb 1 Ann 0 1 now\n")
    Path("bundle/one.stm").write_text("a 1 Ann 0 1 yes\n")
    route = {"reference": "two.stm", "hypothesis": "worse.stm", "baseline": {"hypothesis": "one.stm"}}
    assert filled(example, {OF_ROUTE: route}) == [("evidence-incomplete", f"{OF_ROUTE}/baseline/hypothesis")]


def test_latencies_of_the_answered_turns_alone_are_not_verified(example):
    events = Path("bundle/measurements/events.csv")
    events.write_text("".join(own for own in events.open() if not own.startswith(("1,audio_start", "2,audio_start"))))
    assert filled(example, {}) == [
        ("not-recomputed", "/metrics/p95_end_to_end_latency_ms"),
        ("evidence-incomplete", "/recompute/latency/events"),
    ]


def test_a_reference_is_not_its_own_hypothesis(example):
    pointer = "/recompute/speech/hypothesis"
    assert filled(example, {pointer: "meeting/reference.stm"}) == [("evidence-incomplete", pointer)]


def test_a_baseline_may_be_a_folder_and_a_copy_of_the_product_keeps_its_offset(example):
    for folder, source in ("theirs", "baselines/previous_release.vtt"), ("ours", "meeting/product.vtt"):
        Path("bundle", folder).mkdir()
        Path("bundle", folder, "launch.vtt").write_bytes(Path("bundle", source).read_bytes())
    changes = {f"{BASELINE}/eliza_artifact": "ours/launch.vtt", f"{BASELINE}/baseline_artifact": "theirs/"}
    assert filled(example, changes | {"/recompute/speech/offset_s": 1, "/metrics/diarization_quality": 0.5}) == []
    manifest = load(example)
    assert manifest["baseline_comparisons"][0]["computed_metrics"]["der"]["product"] == manifest["metrics"]["der"]


def test_a_cited_result_must_have_the_recomputed_numbers(example):
    change("bundle/recomputed/notes.json", {"/omission_rate": 0})
    assert findings(example, {}, ["notes"]) == [
        ("cited-result-stale", "/generated_artifact_scores/0/proof/score_report")
    ]


def test_a_declared_failure_is_not_lost(example):
    report = mtp.build_report(change(example, {"/recompute/adversarial": DELETE, "/adversarial_cases/0/passed": False}))
    assert (report["verified"], number(report, "passed", "overlapping_similar_voices")["declared"]) == (False, False)


def test_a_baseline_row_on_another_transcript_of_the_product_is_remarked_on(example):
    assert filled(example, {f"{BASELINE}/eliza_artifact": "routes/offline_mode.vtt"}) == []
    assert "`routes/offline_mode.vtt` is not the transcript of `speech`" in mtp.build_report(example)["remarks"][0]
