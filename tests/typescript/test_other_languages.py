"""What `mtp schema` prints, in Ajv and json2ts as they come."""

import json
import os
import subprocess
from pathlib import Path

import jsonschema_rs
import pytest

import mtp_core as mtp
from mtp_fixtures import FOLDER
from tests.support import REPORT_NAME, edited, load, mock_manifest, save
from tests.validation.mutations import main_documents, mutants

MODULES = Path(os.environ.get("MTP_TEST_NODE_MODULES", ""))

pytestmark = pytest.mark.skipif(
    not MODULES.name, reason="Ajv and json2ts are not installed: run the tests through .ci/npm-tools"
)


@pytest.fixture(scope="module")
def valid_documents(pristine_example):
    real = load(pristine_example / "bundle/manifest.json")
    documents = {name: [] for name in mtp.list_contracts()}
    for contract, document in main_documents().items():
        documents[contract].append(document)
    documents["proof_manifest"].append(real)
    documents["proof_manifest.real_product"].append(real)
    documents["proof_manifest.mocked_plumbing"].append(mock_manifest())
    documents["proof_report"].append(load(pristine_example / "out" / REPORT_NAME))
    documents["dataset_adapter"].append(load(FOLDER / "dataset_adapter.json"))
    documents["vc_network_qoe"].append(mtp.measure_qoe(FOLDER / "measure"))
    documents["score_result"].append(mtp.compare(mtp.score(FOLDER / "meeting/ref.stm", FOLDER / "meeting/zoom.vtt")))
    return documents


@pytest.fixture(scope="module")
def cases(valid_documents):
    return {
        contract: [*documents, *(mutant for document in documents for mutant in mutants(document, 25))]
        for contract, documents in valid_documents.items()
    }


@pytest.fixture(scope="module")
def judged(cases, tmp_path_factory):
    folder = tmp_path_factory.mktemp("typescript")
    for contract in cases:
        save(folder / f"{contract}.schema.json", mtp.load_schema(contract))
    (folder / "cases.json").write_text(json.dumps(cases))
    command = ["node", Path(__file__).with_name("judge.cjs"), folder]
    done = subprocess.run(command, env=os.environ | {"NODE_PATH": str(MODULES)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder, json.loads(done.stdout)


def test_ajv_compiles_every_schema_without_a_warning(judged):
    _, answer = judged
    assert answer["logged"] == []
    assert list(answer["verdicts"]["Ajv"]) == list(mtp.list_contracts())


@pytest.mark.parametrize("ajv", ["Ajv", "Ajv2020"])
def test_ajv_gives_the_verdicts_of_the_contracts(judged, cases, ajv):
    _, answer = judged
    for contract, documents in cases.items():
        validator = jsonschema_rs.Draft202012Validator(mtp.load_schema(contract, annotated=True))
        expected = list(map(validator.is_valid, documents))
        assert answer["verdicts"][ajv][contract] == expected, contract
        assert not documents or (expected[0] and not all(expected))


def test_the_types_accept_valid_documents_and_reject_mistakes(judged, valid_documents):
    folder, _ = judged
    main = main_documents()
    mistakes = {
        "meeting_artifact": [{"/transcriptSpans/0/startMs": "0"}, {"/meeting/platform": "skype"}],
        "proof_manifest": [{"/metrics/transcript_quality": "high"}, {"/scenarios/0/id": 1}, {"/surfaces": {}}],
        "vc_network_qoe": [{"/adapters/0/id": 1}],
    }
    for contract, documents in valid_documents.items():
        title = mtp.load_schema(contract)["title"]
        lines = [f'import type {{ {title} }} from "./{contract}";']
        lines += [f"export const valid{n}: {title} = {json.dumps(document)};" for n, document in enumerate(documents)]
        for n, changes in enumerate(mistakes.get(contract, ())):
            wrong = json.dumps(edited(main[contract], changes))
            lines += ["// @ts-expect-error", f"export const wrong{n}: {title} = {wrong};"]
        (folder / f"use_{contract}.ts").write_text("\n".join(lines))
    command = [MODULES / ".bin/tsc", "--strict", "--noEmit", *folder.glob("use_*.ts")]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[:3000]
