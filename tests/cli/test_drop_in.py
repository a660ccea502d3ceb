import subprocess
import sys

import pytest

import elizaos_meeting_transcription_proof as original
from elizaos_meeting_transcription_proof import dataset_adapters, network_qoe_adapters
from tests.support import DELETE, REPORT_NAME, edited, load


def test_the_command_prints_one_line_and_defaults_to_the_mock(tmp_path):
    command = [sys.executable, "-m", "elizaos_meeting_transcription_proof", "--output", "a/b"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, f"a/b/{REPORT_NAME}\n", "")
    assert load(tmp_path / "a/b" / REPORT_NAME)["lane"] == "mocked_plumbing"


def test_the_lane_is_never_inferred_and_any_failure_exits_with_1(bundle, tmp_path, capsys):
    output = ["--output", str(tmp_path)]
    assert original.main([*output, "--manifest", str(bundle), "--lane", "real_product"]) == 0
    assert original.main([*output, "--manifest", str(bundle)]) == 1
    assert "provider-mock" in capsys.readouterr().err
    assert original.main([*output, "--manifest", "missing.json"]) == 1
    assert not (tmp_path / REPORT_NAME).exists()


def test_validate_manifest_gives_the_content_or_a_value_error(bundle):
    content = original.validate_manifest(load(bundle), lane="real_product", manifest_path=bundle)
    assert len(content) == 19
    assert content.items() <= original.build_report(lane="real_product", manifest_path=bundle).items()
    with pytest.raises(ValueError, match="/surfaces"):
        original.validate_manifest(load(bundle) | {"surfaces": []}, lane="real_product", manifest_path=bundle)


CONTRACTS = pytest.mark.parametrize(
    ("build", "validate"),
    [
        (original.build_adapter_contract, original.validate_adapter_contract),
        (original.build_qoe_adapter_contract, original.validate_qoe_adapter_contract),
    ],
)


@CONTRACTS
def test_a_built_contract_is_valid_and_fresh(build, validate):
    build()["adapters"].clear()
    assert validate(build()) == []
    assert validate("a string") == ["contract: must be an object, not the string `a string`"]


@CONTRACTS
def test_every_error_names_its_field(build, validate):
    changes = {
        "/adapters/0/required_hashes": [{}],
        "/adapters/0/row_selection/row_count": True,
        "/adapters/0/source_url": DELETE,
        "/raw_data_committed": 0,
    }
    assert [error.split(": ")[0] for error in validate(edited(build(), changes))] == [
        "adapters[0].required_hashes",
        "adapters[0].row_selection.row_count",
        "adapters[0].source_url",
        "raw_data_committed",
    ]
    assert "already the id" in validate(edited(build(), {"/adapters/-": build()["adapters"][0]}))[0]


def test_constants():
    assert dataset_adapters.ADAPTER_SCHEMA == "elizaos.meeting_dataset_adapter.v1"
    assert dataset_adapters.MEETING_ARTIFACT_SCHEMA == "elizaos.meeting_artifact.v1"
    assert (len(dataset_adapters.REQUIRED_ADAPTER_FIELDS), len(dataset_adapters.REQUIRED_SCORE_METRICS)) == (10, 5)
    assert [adapter["row_selection"]["row_count"] for adapter in dataset_adapters.ADAPTERS] == [10, 5, 3]
    assert network_qoe_adapters.VC_QOE_ADAPTER_SCHEMA == "elizaos.vc_network_qoe.v1"
    assert len(network_qoe_adapters.REQUIRED_QOE_METRICS) == 7
    assert network_qoe_adapters.QOE_ADAPTERS[0].keys() > network_qoe_adapters.REQUIRED_QOE_ADAPTER_FIELDS
