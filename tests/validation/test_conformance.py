import json
import shutil

import jsonpatch
import jsonschema
import pytest

import mtp_core as mtp
from tests.support import SHARED, load, needs_shared, shared_cases

CASES = SHARED / "conformance"


def patched(case, base):
    if "replace_text" in case:
        return base.read_text(encoding="utf-8").replace(*case["replace_text"], 1)
    return json.dumps(jsonpatch.apply_patch(load(base), case["patch"]), indent=1)


def check(case, path, **options):
    result = mtp.validate(path, **options)
    assert result.findings == mtp.validate(path, engine="jsonschema", **options).findings
    assert result.valid == case["valid"]
    if rule := case["rule"] or case.get("warning"):
        (finding,) = result.warnings if case["valid"] else result.errors
        assert finding.rule == rule
        assert f"{finding.pointer}/".startswith(case["pointer"] + "/")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(CASES / "manifest", tmp_path_factory.mktemp("cases") / "copy", copy_function=shutil.copyfile)


@pytest.mark.parametrize("case", shared_cases("manifest/cases.json", "manifest/differences.json"))
def test_manifest_case_gives_its_one_finding(case, folder):
    path = folder / case["base"]
    path.write_text(patched(case, CASES / "manifest" / case["base"]), encoding="utf-8")
    check(case, path, lane=case["lane"])
    if case["valid"]:
        report = mtp.build_report(path, lane=case["lane"])
        assert (report["score"], report["publishable"]) == (case["score"], case["publishable"])
        assert mtp.validate(report, contract="proof_report").errors == []
        assert mtp.load_manifest(path).to_document() == json.loads(path.read_bytes())


@pytest.mark.parametrize("case", shared_cases("artifact/cases.json"))
def test_artifact_case_gives_its_one_finding(case):
    check(case, patched(case, CASES / "artifact/valid.json").encode(), contract="meeting_artifact")


@needs_shared
def test_a_stock_validator_misses_only_what_a_schema_cannot_say():
    lanes = ("mocked_plumbing", "real_product")
    validators = {lane: jsonschema.Draft202012Validator(mtp.load_schema(f"proof_manifest.{lane}")) for lane in lanes}
    wrong = [
        case["rule"]
        for case in load(CASES / "manifest/cases.json")
        if validators[case["lane"]].is_valid(json.loads(patched(case, CASES / "manifest" / case["base"])))
        != case["valid"]
    ]
    assert wrong == [
        "evidence-file-exists",
        "adapter-modes-declared",
        "score-passed-consistent",
        "parity-artifacts-same",
        "parity-id-unique",
    ]


@needs_shared
@pytest.mark.parametrize(("name", "sample"), [("mock", "valid-mock.json"), ("real", "valid-real/manifest.json")])
def test_report_keeps_every_key_of_the_original(name, sample):
    folder = (CASES / "manifest").resolve()
    expected = json.loads((folder / f"expected-report-{name}.json").read_text().replace("<ROOT>", str(folder)))
    report = mtp.build_report(folder / sample, strict=True) | {"generated_at_unix": 0}
    # Compared as text, so that 280 is not taken for 280.0.
    assert json.dumps({key: report[key] for key in expected}, sort_keys=True) == json.dumps(expected, sort_keys=True)
