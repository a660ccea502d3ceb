import os

import pytest

import mtp_core as mtp
from tests.support import DELETE, edited, load, located, mock_manifest, save


@pytest.mark.parametrize(
    ("pointer", "value", "rule", "where", "words"),
    [
        ("/surfaces/1", "gogle_meet", "surfaces-required", "/surfaces/1", "did you mean `google_meet`?"),
        ("/surfaces", [], "surfaces-required", "/surfaces", "`zoom`, `google_meet`"),
        ("/capture_modes/0", DELETE, "capture-modes-required", "/capture_modes", "lacks `bot`"),
        ("/scenarios/10", DELETE, "scenario-ids-covered", "/scenarios", "`speech_over_music`"),
        ("/baseline_comparisons/0", DELETE, "baseline-ids-covered", "/baseline_comparisons", "`internal_baseline`"),
        ("/scenarios/1/id", "zoombot", "scenario-ids-covered", "/scenarios/1/id", "did you mean `zoom_bot`?"),
        ("/scenarios/1/id", 7, "scenario-shape", "/scenarios/1/id", "must be a string, not 7"),
        ("/scenarios", [], "scenario-shape", "/scenarios", "is empty"),
        ("/baseline_comparisons/0/id", "eliza_curent_baseline", "baseline-ids-covered", None, "did you mean"),
        ("/parity_matrix/0/status", "passed", "parity-status-known", None, "did you mean `pass`?"),
        ("/parity_matrix/0/status", " ", "parity-shape", None, "blank"),
        ("/parity_matrix/3/id", "satellite", "parity-id-known", None, "`offline_mode`"),
        ("/parity_matrix/0/scenario_ids/1", "zoom_bott", "parity-scenarios-known", None, "`zoom_bot`"),
        ("/speaker_name_provenance/0/confidence", -1, "name-confidence-range", None, "from 0 to 1"),
        ("/speaker_name_provenance/0/confidence_policy", "AGE-based", "name-policy-sensitive", None, "sensitive"),
        ("/generated_artifact_scores/0/judge_mode", [], "score-shape", None, "not a list"),
        ("/generated_artifact_scores/0/passed", False, "score-passed-consistent", None, "must be true"),
        ("/metrics/jer", 19, "metrics-ratio-range", None, "write 0.19"),
        ("/metrics/wer", 10**400, "number-finite", None, "finite"),
        ("/metrics/unknown", float("nan"), "number-finite", None, "finite"),
        ("/capture_paths/0/surface", "\x1f\x85", "capture-shape", None, "blank"),
        ("/provider_mode", DELETE, "provider-mock", None, "missing"),
        ("/provider_mode", "fixture", "provider-mock", None, "must be `mock`"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_one_mistake_gives_one_finding_that_says_how_to_mend_it(pointer, value, rule, where, words):
    result = mtp.validate(edited(mock_manifest(), {pointer: value}))
    assert located(result) == [(rule, where or pointer)]
    assert words in result.findings[0].message


def test_a_misspelt_member_is_named():
    manifest = edited(mock_manifest(), {"/scenarios/0/surface": DELETE, "/scenarios/0/surfce": "zoom"})
    (finding,) = mtp.validate(manifest).findings
    assert "`surfce`" in finding.message


def test_every_fault_is_listed_in_file_order_with_its_place(tmp_path):
    changes = {"/qa_review_checklist/0/verdict": "maybe", "/metrics/jer": 2, "/adapters/1/capture_modes/-": "dial_in"}
    path = save(tmp_path / "m.json", edited(mock_manifest(), changes))
    lines = path.read_text().splitlines()
    shown = [lines[f.line - 1][f.column - 1 :].rstrip(",") for f in mtp.validate(path).findings]
    assert shown == ["2", '"dial_in"', '"maybe"']


def test_a_skipped_route_may_hold_anything_in_the_active_members():
    manifest = edited(mock_manifest(), {"/parity_matrix/1/metrics": 5, "/parity_matrix/1/evidence_platforms": [None]})
    assert mtp.validate(manifest).findings == []
    assert mtp.load_manifest(manifest).to_document() == manifest


def test_strict_turns_a_warning_into_an_error():
    manifest = edited(mock_manifest(), {"/scenarios/0/surface": "zooom"})
    assert mtp.validate(manifest).valid
    assert [finding.severity for finding in mtp.validate(manifest, strict=True).findings] == ["error"]


@pytest.mark.parametrize(
    ("name", "content", "rule"),
    [
        ("a.wav", b"RIFF\0\0\0\0WAVEfmt ", None),
        ("a.WAV", b"\0\1\2\3", "evidence-wrong-type"),
        ("a.ogg", "plain wörds".encode() * 2000, "evidence-wrong-type"),
        ("a.ogg", b"", "evidence-empty"),
        ("../outside.ogg", b"text that is never read", "evidence-outside-bundle"),
        ("video.bin", None, "evidence-reused"),
        ("manifest.json", None, "evidence-reused"),
        ("mock", None, "evidence-file-exists"),
        ("a\0b", None, "evidence-file-exists"),
        ("x" * 5000, None, "evidence-file-exists"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_audio_evidence(bundle, name, content, rule):
    if content is not None:
        (bundle.parent / name).write_bytes(content)
    save(bundle, edited(load(bundle), {"/evidence/audio": name}))
    assert [finding.rule for finding in mtp.validate(bundle).findings] == ([rule] if rule else [])


@pytest.mark.parametrize(("name", "text"), [("m.json", "{"), ("m.json", "[NaN]"), ("m.jsonl", "{}\n\nnot json\n")])
def test_json_evidence_must_parse(bundle, name, text):
    (bundle.parent / name).write_text(text)
    save(bundle, edited(load(bundle), {"/evidence/metrics": name}))
    assert located(mtp.validate(bundle)) == [("evidence-wrong-type", "/evidence/metrics")]


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to(path)], ids=["pipe", "link loop"])
def test_evidence_that_is_no_regular_file_is_never_opened(bundle, make):
    (bundle.parent / "audio.bin").unlink()
    make(bundle.parent / "audio.bin")
    assert located(mtp.validate(bundle)) == [("evidence-file-exists", "/evidence/audio")]


def test_parsed_json_finds_its_evidence_from_base_dir(bundle):
    assert mtp.validate(load(bundle), base_dir=bundle.parent).findings == []
    assert not mtp.validate(load(bundle))


@pytest.mark.parametrize(
    "options",
    [{"lane": "real"}, {"engine": "x"}, {"contract": "../x"}, {"contract": "meeting_artifact", "lane": "real_product"}],
)
def test_misuse_is_an_exception_not_a_finding(options):
    with pytest.raises(mtp.UsageError):
        mtp.validate({}, **options)
