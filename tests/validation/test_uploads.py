"""Input from memory: it leads to no file, and its findings have a limit."""

import io
import json
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_fixtures import FOLDER
from tests.support import DELETE, REPORT_NAME, SAMPLES, edited, load, located, mock_manifest, save

ARTIFACT = load(SAMPLES / "artifact.json")
SPAN = ARTIFACT["transcriptSpans"][0]
EVENT = b'{"event": "capture_started"}\n'

_watchers = []
sys.addaudithook(lambda event, arguments: [watch(event, arguments) for watch in _watchers])


@contextmanager
def files_touched(folder):
    touched = []

    def watch(event, arguments):
        if event in ("open", "os.scandir", "os.listdir") and isinstance(arguments[0], str | Path):
            path = Path(arguments[0]).absolute()
            if path.is_relative_to(folder) and path != folder:
                touched.append(path.name)

    _watchers.append(watch)
    try:
        yield touched
    finally:
        _watchers.clear()


@pytest.mark.parametrize("as_upload", [bytes, io.BytesIO, json.loads])
def test_a_manifest_from_memory_is_not_valid_without_its_folder(example, monkeypatch, as_upload):
    monkeypatch.chdir("bundle")
    data = Path("manifest.json").read_bytes()
    with files_touched(Path.cwd()) as touched:
        result = mtp.validate(as_upload(data))
    assert (touched, located(result), result.recomputation) == ([], [("files-not-read", "")], "skipped")
    with files_touched(Path.cwd()) as touched:
        result = mtp.validate(as_upload(data), base_dir=".")
    assert (bool(touched), result.findings, result.recomputation) == (True, [], "done")


def test_a_manifest_that_needs_no_file_needs_no_folder():
    assert mtp.validate(mock_manifest()).findings == []
    assert mtp.validate(mock_manifest() | {"recompute": {}}).findings == []


@pytest.mark.parametrize("more", [{"recompute": {"logs": ["a.jsonl"]}}, {"results": {"ours": "a.json"}}])
def test_a_scoped_manifest_from_memory_proves_nothing(more):
    manifest = {"product": "p", "claims": ["privacy"] if "recompute" in more else [], "recompute": {}} | more
    assert located(mtp.validate(manifest)) == [("files-not-read", "")]


def test_the_loader_and_the_command_take_a_folder(example, run, monkeypatch):
    assert mtp.load_manifest(load(example), base_dir="bundle", recompute=False).to_document() == load(example)
    monkeypatch.chdir("bundle")
    assert run("validate", "-", "--no-recompute", stdin=Path("manifest.json").read_bytes()).code == 0


def test_no_function_follows_the_paths_in_an_upload(example):
    Path("ref.stm").write_text("m 1 ann 0 1 the secret plan\n")
    score = mtp.compare(mtp.score("ref.stm", "ref.stm"))
    notes = mtp.score_notes(Path("bundle/meeting/true_notes.md"), "ref.stm", checker="lexical")
    uploads = [json.dumps(each).encode() for each in (load(example), load(Path("out", REPORT_NAME)), score, notes)]
    uploads.append(b'{"audio_filepath": "ref.stm", "transcript": "ref.stm", "text": "Hello."}')
    functions = [mtp.validate, mtp.load_manifest, mtp.load_artifact, mtp.verify, mtp.render_html, mtp.read_transcript]
    functions += [mtp.measurement_frame, lambda upload: mtp.compare_results(upload, upload)]
    functions += [lambda upload: mtp.result_history([upload]), lambda upload: mtp.review_logs([upload])]
    with files_touched(Path.cwd()) as touched:
        for function in functions:
            for upload in uploads:
                for source in upload, json.loads(upload):
                    with suppress(mtp.MtpError):
                        function(source)
    assert touched == []


def test_a_result_leads_to_its_files_if_it_was_made_here_or_has_a_bundle(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ref.stm").write_text("m 1 ann 0 1 the secret plan\n")
    own = mtp.compare(mtp.score("ref.stm", "ref.stm"))
    upload = json.loads(json.dumps(own))
    assert "secret" not in mtp.render_html(upload)
    with pytest.raises(mtp.UsageError, match="bundle"):
        mtp.verify(upload)
    assert "secret" in mtp.render_html(own)
    assert "secret" in mtp.render_html(upload, bundle=".")
    assert mtp.verify(own)["passed"]
    assert mtp.verify(upload, bundle=".")["passed"]


def with_member(text):
    return json.dumps(ARTIFACT)[:-1].encode() + b', "mine": ' + text + b"}"


FLOODS = {
    "empty rows": json.dumps(ARTIFACT | {"transcriptSpans": [{}] * 40_000}).encode(),
    "references": json.dumps(edited(ARTIFACT, {"/notes/0/transcriptSpanIds": list(map(str, range(9000)))})).encode(),
    "NaN": with_member(b"[" + b"NaN," * 9000 + b"0]"),
    "lines": EVENT + b"x\n" * 60_000,
    "digits as a key": json.dumps(
        {"product": "p", "claims": [], "recompute": {}, "metrics": {f"{n:05}": "" for n in range(9000)}}
    ).encode(),
}


@pytest.mark.parametrize("upload", FLOODS.values(), ids=FLOODS)
def test_a_flood_is_cut_and_says_so(upload):
    result = mtp.validate(upload)
    assert (result.valid, result.truncated, len(result.errors)) == (False, True, 1001)
    assert result.findings[-1].rule == "too-many-findings"
    assert mtp.validate({"valid": False, "files": [result.to_dict()]}).findings == []


def test_the_limit_is_exact_and_can_be_lifted():
    upload = ARTIFACT | {"platformParticipants": [*ARTIFACT["platformParticipants"], *[1] * 1200]}
    sizes = {limit: len(mtp.validate(upload, max_findings=limit).findings) for limit in (1, 1199, 1200, None)}
    assert sizes == {1: 2, 1199: 1200, 1200: 1200, None: 1200}
    assert [mtp.validate(upload, max_findings=limit).truncated for limit in (1199, 1200)] == [True, False]
    with pytest.raises(mtp.UsageError, match="at least 1"):
        mtp.validate(upload, max_findings=0)


def with_warnings(count):
    spans = [SPAN | {"id": f"more-{n}", "confidence": 95, "words": []} for n in range(count)]
    return ARTIFACT | {"transcriptSpans": ARTIFACT["transcriptSpans"] + spans}


@pytest.mark.parametrize(("member", "value", "rule"), [("text", 1, "type"), ("speakerId", "nobody", "reference")])
def test_warnings_never_hide_an_error(member, value, rule):
    result = mtp.validate(edited(with_warnings(1500), {f"/transcriptSpans/-1/{member}": value}))
    assert (result.valid, [error.rule for error in result.errors]) == (False, [rule, "too-many-findings"])


def test_many_warnings_alone_leave_a_document_valid():
    artifact = with_warnings(1500)
    result = mtp.validate(artifact)
    assert (result.valid, result.truncated, len(result.warnings)) == (True, True, 1001)
    assert mtp.load_artifact(artifact).to_document() == artifact
    assert not mtp.validate(artifact, strict=True)


def test_a_long_key_is_not_sent_back_a_thousand_times():
    result = mtp.validate(with_member(b'{"' + b"k" * 60_000 + b'": [' + b"NaN," * 2000 + b"0]}"))
    assert result.truncated
    assert len(json.dumps(result.to_dict())) < 1_200_000


def test_the_command_does_not_give_the_limit_as_the_count(run):
    Path("flood.json").write_text(json.dumps(ARTIFACT | {"notes": [1] * 30}))
    assert run("validate", "flood.json", "--max-findings", 5).out.endswith(": more than 5 findings\n")
    assert run("validate", "flood.json", "--max-findings", 0).out.endswith(": 30 errors\n")


def test_a_lenient_reading_skips_every_bad_row():
    artifact = ARTIFACT | {"transcriptSpans": [*[SPAN | {"id": f"s{n}", "endMs": -1} for n in range(1100)], SPAN]}
    assert len(mtp.read_transcript(artifact, lenient=True).frame) == 1


def test_a_log_with_breaches_past_the_limit_still_fails():
    result = mtp.review_logs([EVENT * 1500 + (FOLDER / "logs/capture.jsonl").read_bytes()])
    assert not result["passed"]
    assert "fail" in [row["machine_verdict"] for row in result["qa_review_checklist"]]


@pytest.mark.parametrize("name", ["speakerID", "speaker_id", "SpeakerId", "speakreId", "speakerIds", "confidnce"])
def test_a_member_that_is_nearly_a_known_one_is_a_warning(name):
    artifact = edited(ARTIFACT, {f"/transcriptSpans/1/{name}": "ann"})
    result = mtp.validate(artifact)
    assert (result.valid, located(result)) == (True, [("misspelt-member", f"/transcriptSpans/1/{name}")])
    assert not mtp.validate(artifact, strict=True)
    with pytest.raises(mtp.InvalidDocument, match="did you mean"):
        mtp.load_artifact(artifact, strict=True)


def test_a_member_of_ones_own_is_no_warning():
    own = {f"/transcriptSpans/0/{name}": 1 for name in ("next", "language", "_id", "x-speakerId", "channel")}
    assert mtp.validate(edited(ARTIFACT, own)).findings == []
    assert mtp.validate(edited(mock_manifest(), {"/metrics/p99_end_to_end_latency_ms": 1})).findings == []


def test_a_misspelt_required_member_is_one_finding():
    artifact = edited(ARTIFACT, {"/artifactId": DELETE, "/artifactID": "a"})
    assert located(mtp.validate(artifact)) == [("required", "/artifactId")]


def test_a_misspelt_member_keeps_a_report_verified_unless_it_is_strict(example):
    save(example, load(example) | {"Surfaces": []})
    assert mtp.build_report(example)["verified"]
    with pytest.raises(mtp.InvalidDocument, match="misspelt-member"):
        mtp.build_report(example, strict=True, recompute=False)
