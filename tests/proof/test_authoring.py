import codecs
import json
import os
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.base.json_values import pointer_to
from mtp_core.validation.routes import follow
from tests.support import DELETE, REPORT_NAME, change, edited, load, located

# Dies without any clean-up, just before the Nth step that changes a file; and writes only half of what it is given.
KILLED = """
import os, signal, sys
from mtp_cli.app import main
steps = iter(range(int(sys.argv[1]), -99, -1))
def step(*_):
    if next(steps) == 0:
        os.kill(os.getpid(), signal.SIGKILL)
def fsync(descriptor):
    if next(steps) == 0:
        os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
        os.kill(os.getpid(), signal.SIGKILL)
os.fsync = fsync
sys.addaudithook(lambda event, own: event in ("os.rename", "os.remove") and step())
main(sys.argv[2:])
"""


def nulls(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [pointer_to(path)] if value is None else [own for step, item in items for own in nulls(item, (*path, step))]


def test_the_scaffold_fails_at_its_placeholders_and_nowhere_else(run):
    assert run("init", "mine").code == 0
    manifest, result = load("mine/manifest.json"), mtp.validate("mine/manifest.json")
    assert load(Path("mine", manifest["$schema"])) == mtp.load_schema("proof_manifest")
    assert len(result.errors) > 200
    assert {finding.pointer for finding in result.findings} <= set(nulls(manifest))
    assert run("fill", "mine/manifest.json").code == 1
    assert load("mine/manifest.json") == manifest


@pytest.mark.parametrize("flags", [[], ["--example"]])
def test_init_overwrites_nothing(run, flags):
    Path("manifest.json").write_text("mine")
    assert (run("init", ".", *flags).code, os.listdir()) == (2, ["manifest.json"])


def test_fill_writes_numbers_and_rows_back(example):
    whole = load(example)
    gone = ["/generated_artifact_scores/7", "/qa_review_checklist/4", "/adversarial_cases", "/metrics/der"]
    blank = ["/dataset_sources/0/checksum", "/parity_matrix/0/metrics/wer", "/baseline_comparisons/0/computed_metrics"]
    change(example, dict.fromkeys(gone, DELETE) | dict.fromkeys(blank) | {"/metrics/wer": 0})
    result = mtp.fill_manifest(example)
    filled = load(example)
    assert mtp.validate(result).findings == []
    assert {"pointer": "/metrics/wer", "was": 0, "now": whole["metrics"]["wer"]} in result["changes"]
    for section in "metrics", "dataset_sources", "parity_matrix", "baseline_comparisons":
        assert filled[section] == whole[section]
    assert [row["id"] for _, row in follow(filled, ("generated_artifact_scores", "*"))][-1] == "source_grounding"
    # A new QA row awaits a person, and a new score row has the default threshold.
    assert [own["rule"] for own in result["findings"]] == ["score-failed", "qa-all-pass"]


@pytest.mark.parametrize("options", [{"indent": "\t"}, {"indent": 4}, {"separators": (",", ":")}])
def test_fill_keeps_every_other_byte(example, options):
    def saved(manifest):
        text = json.dumps({"x": ["é", "ODD"]} | manifest, **options).replace("\n", "\r\n")
        return codecs.BOM_UTF8 + text.replace('"ODD"', "1.50, 1e999, 12345678901234567890.1").encode()

    whole = load(example)
    example.write_bytes(wrong := saved(edited(whole, {"/metrics/wer": 0, "/metrics/source_grounding": DELETE})))
    assert (len(mtp.fill_manifest(example, dry_run=True)["changes"]), example.read_bytes()) == (2, wrong)
    assert mtp.fill_manifest(example)["valid"]
    assert example.read_bytes().replace(b', "source_grounding": ', b',"source_grounding":') == saved(whole)


def test_fill_admits_a_regression_and_leaves_the_status_to_its_author(example):
    Path("bundle/exact.stm").write_bytes(Path("bundle/meeting/reference.stm").read_bytes())
    mtp.fill_manifest(change(example, {"/recompute/routes/offline_mode/baseline/hypothesis": "exact.stm"}))
    assert located(mtp.validate(example)) == [("parity-pass-regression", "/parity_matrix/6/baseline/regression")]


def test_the_results_that_rows_cite_can_be_verified(example):
    assert [mtp.verify(f"bundle/recomputed/{name}.json")["changes"] for name in ("notes", "offline_mode")] == [[], []]


@pytest.mark.parametrize("content", ["{", "[]", "{}"])
def test_fill_leaves_what_it_cannot_use(run, content):
    Path("m.json").write_text(content)
    assert (run("fill", "m.json").code, Path("m.json").read_text()) == (1, content)


def kills(*arguments):
    """Runs the command once for each moment at which it can die, and last to its end."""
    for moment in count():
        code = subprocess.run(
            [sys.executable, "-c", KILLED, str(moment), *map(str, arguments)], capture_output=True
        ).returncode
        yield
        if code != -signal.SIGKILL:
            assert (code, moment >= 3) == (0, True)
            return


def test_a_kill_leaves_a_whole_report_or_none(run, bundle):
    report, page = Path("out", REPORT_NAME), Path("out", REPORT_NAME).with_suffix(".html")
    mtp.write_report(bundle, "out")
    for _ in kills("report", bundle, "-o", "out"):
        assert not report.exists() or mtp.validate(report).valid
        assert not page.exists() or (report.exists() and page.read_text().endswith("</html>"))


def test_a_kill_leaves_the_old_manifest_or_the_new(example):
    change(example, {"/recompute": {"voice": load(example)["recompute"]["voice"]}})
    new = example.read_bytes()
    old = change(example, {"/metrics/voice_profile_false_accept_rate": 0.5}).read_bytes()
    seen = set()
    for _ in kills("fill", example):
        seen.add(example.read_bytes())
        example.write_bytes(old)
    assert seen == {old, new}


def test_fill_replaces_no_file_that_is_not_its_own(example, run):
    Path("bundle/recomputed/notes.json").write_text("mine")
    assert (run("fill", example).code, Path("bundle/recomputed/notes.json").read_text()) == (2, "mine")
