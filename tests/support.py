"""What the tests and the fuzzers share."""

import copy
import json
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_fixtures import MOCK_MANIFEST

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = ROOT / "tests/samples"
SHARED = ROOT.parent / "shared"
REPORT_NAME = "meeting-transcription-proof-report.json"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared, with the cases and corpora, is absent")


class _Delete:
    def __repr__(self):
        # An address in a test's id would differ between the workers that share the tests.
        return "DELETE"


DELETE = _Delete()


def load(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def save(path, document):
    path.write_text(json.dumps(document, indent=1), encoding="utf-8")
    return path


def shared_cases(*names):
    """The cases of the shared files as parameters, or one skipped parameter."""
    if not SHARED.is_dir():
        return [pytest.param(None, marks=needs_shared)]
    cases = [case for name in names for case in load(SHARED / "conformance" / name)]
    return [pytest.param(case, id=case.get("name") or case["file"]) for case in cases]


def located(result):
    return [(finding.rule, finding.pointer) for finding in result.findings]


def edited(document, changes):
    """A copy with the value at each pointer replaced, appended (`-`) or deleted."""
    document = copy.deepcopy(document)
    for pointer, value in changes.items():
        *steps, last = pointer.split("/")[1:]
        parent = document
        for step in steps:
            parent = parent[int(step) if isinstance(parent, list) else step]
        if last == "-":
            parent.append(value)
        elif value is DELETE:
            del parent[int(last) if isinstance(parent, list) else last]
        else:
            parent[int(last) if isinstance(parent, list) else last] = value
    return document


def mock_manifest():
    return load(MOCK_MANIFEST)


def real_manifest(folder):
    """The mock made publishable, with its files written into the folder."""
    manifest = mock_manifest() | {"provider_mode": "live"}
    kinds = mtp.load_schema("proof_manifest")["$defs"]["EvidenceType"]["enum"]
    manifest["evidence"] = {kind: f"{kind}.bin" for kind in kinds}
    for name in [*manifest["evidence"].values(), *(f"mock/{n}.json" for n in ("ours", "theirs", "notes", "parity"))]:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(b"\0" + name.encode())
    manifest["metrics"]["diarization_quality"] = 0.75
    for row in manifest["dataset_sources"]:
        row["checksum"] = "sha256:" + "ab" * 32
    for row in manifest["qa_review_checklist"]:
        row.update(verdict="pass", machine_verdict="pass")
    routes = manifest["parity_matrix"]
    manifest["parity_matrix"] = [copy.deepcopy(routes[0]) | {"id": route["id"]} for route in routes]
    return manifest


def change(path, changes):
    """Edit a JSON file in place."""
    return save(Path(path), edited(load(path), changes))
