import hashlib
import os
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_fixtures import MOCK_MANIFEST
from tests.support import REPORT_NAME, edited, load, save


def test_a_real_report(bundle):
    report = mtp.build_report(bundle)
    assert (report["lane"], report["score"], report["publishable"]) == ("real_product", 0.75, True)
    assert report["not_publishable_reasons"] == []
    assert report["manifest_sha256"] == hashlib.sha256(bundle.read_bytes()).hexdigest()
    digest = hashlib.sha256(b"\0audio.bin").hexdigest()
    assert report["evidence_digests"]["audio"] == {
        "path": "audio.bin",
        "size_bytes": 10,
        "sha256": digest,
        "reason": None,
    }
    result = mtp.validate(report)
    assert (result.contract, result.findings) == ("proof_report", [])


def test_evidence_outside_the_bundle_has_no_digest_and_says_why(bundle, tmp_path_factory):
    secret = tmp_path_factory.mktemp("elsewhere") / "secret"
    secret.write_text("private")
    (bundle.parent / "audio.bin").unlink()
    (bundle.parent / "audio.bin").symlink_to(secret)
    report = mtp.build_report(bundle)
    assert report["evidence_digests"]["audio"]["sha256"] is None
    assert "leaves" in report["evidence_digests"]["audio"]["reason"]
    assert [warning["rule"] for warning in report["warnings"]] == ["evidence-outside-bundle"]


def test_each_route_that_blocks_publishing_is_named(bundle):
    changes = {
        "/parity_matrix/6/status": "skip",
        "/parity_matrix/6/skip_reason": "no lab",
        "/parity_matrix/7/status": "fail",
    }
    report = mtp.build_report(save(bundle, edited(load(bundle), changes)), require_publishable=True)
    assert report["not_publishable_reasons"] == [
        "the route `degraded_network_mode` failed",
        "the route `offline_mode` was skipped: `no lab`",
    ]
    assert [gate["passed"] for gate in report["gates"]] == [False]
    assert "metrics" not in next(route for route in report["parity_matrix"] if route["status"] == "skip")


@pytest.mark.parametrize(("minimum", "passed"), [(0.75, True), (0.76, False)])
def test_the_score_gate(bundle, minimum, passed):
    assert [gate["passed"] for gate in mtp.build_report(bundle, min_score=minimum)["gates"]] == [passed]


def test_a_mock_cannot_pass_the_score_gate():
    assert [gate["passed"] for gate in mtp.build_report(MOCK_MANIFEST, min_score=0.5)["gates"]] == [False]


@pytest.mark.parametrize("damage", [lambda path: path.write_text("{"), lambda path: path.unlink()])
def test_a_failed_run_leaves_no_old_success(bundle, tmp_path, damage):
    mtp.write_report(bundle, tmp_path / "out")
    assert load(tmp_path / "out" / REPORT_NAME)["publishable"]
    damage(bundle)
    with pytest.raises((mtp.InvalidDocument, FileNotFoundError)):
        mtp.write_report(bundle, tmp_path / "out")
    assert list((tmp_path / "out").iterdir()) == []


def test_an_interrupted_write_leaves_nothing(bundle, tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        mtp.write_report(bundle, tmp_path / "out")
    assert list((tmp_path / "out").iterdir()) == []


def test_the_input_is_never_removed(bundle):
    target = bundle.rename(bundle.with_name(REPORT_NAME))
    with pytest.raises(mtp.UsageError):
        mtp.write_report(target, target.parent)
    assert target.exists()


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("real", "mock", 2),
        ("scoped", "mock", 2),
        ("example", "mock", 2),
        ("real", "example", 2),
        ("real", "scoped", 2),
        ("scoped", "real", 2),
        ("mock", "mock", 0),
        ("mock", "real", 0),
        ("scoped", "scoped", 0),
    ],
)
def test_a_report_replaces_only_one_of_its_kind(bundle, run, old, new, code):
    Path("events.csv").write_text("id,event,time_ms\n1,speech_end,0\n1,final_transcript,300\n")
    scoped = {"product": "Acme", "claims": ["latency"], "recompute": {"latency": {"events": "events.csv"}}}
    manifests = {
        "mock": [],
        "real": [bundle],
        "example": [save(Path("example.json"), load(bundle) | {"example": True})],
        "scoped": [save(Path("scoped.json"), scoped)],
    }
    assert run("report", *manifests[old], "-o", "out").code == 0
    before = Path("out", REPORT_NAME).read_bytes()
    assert run("report", *manifests[new], "-o", "out").code == code
    assert code == 0 or Path("out", REPORT_NAME).read_bytes() == before


@pytest.mark.parametrize("content", ["my notes", MOCK_MANIFEST.read_text()], ids=["text", "a manifest"])
def test_another_file_with_the_reports_name_stays(bundle, run, content):
    Path(REPORT_NAME).write_text(content)
    assert (run("report", bundle, "-o", ".").code, Path(REPORT_NAME).read_text()) == (2, content)
