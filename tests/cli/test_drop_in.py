import os
import re
import subprocess
import sys

import pytest

import elizaos_meeting_transcription_proof as original
from elizaos_meeting_transcription_proof import artifact_scoring, cli, dataset_adapters, network_qoe_adapters
from tests.support import DELETE, REPORT_NAME, ROOT, SHARED, edited, load, needs_shared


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


@needs_shared
def test_the_constants_of_cli_are_the_originals():
    wanted = load(SHARED / "conformance/manifest/original-constants.json")
    exported = {name: getattr(cli, name) for name in cli.__all__ if name.isupper()}
    assert exported == {name: set(values) for name, values in wanted.items()}
    assert {type(values) for values in exported.values()} == {set}


def test_the_constants_describe_the_mock_manifest():
    manifest = load(cli.MOCK_MANIFEST)
    assert {route["id"] for route in manifest["parity_matrix"]} == cli.REQUIRED_PARITY_LANES
    assert manifest["scenarios"][0].keys() >= cli.REQUIRED_SCENARIO_FIELDS
    assert {"age", "sexual orientation"} < cli.FORBIDDEN_SPEAKER_NAME_POLICY_TERMS
    assert {"wer", "dropout_rate"} < cli.PARITY_RATIO_METRICS
    assert "battery_percent_delta" in cli.PARITY_NUMERIC_METRICS - cli.PARITY_NON_NEGATIVE_METRICS


MEMORY = {"entity_id": "person-1", "name": "Mina", "fact": "Mina leads the launch"}
ACTION = {"text": "send the budget", "owner": "Mina", "due": "Monday"}


@pytest.mark.parametrize(
    ("section", "row", "change", "omission_rate"),
    [
        ("memory_entities", MEMORY, {}, 0),
        ("memory_entities", MEMORY, {"entity_id": "Person_1"}, 0),
        ("memory_entities", MEMORY, {"entity_id": "person-2"}, 0.5),
        ("memory_entities", MEMORY, {"name": "Omar"}, 0.5),
        ("action_items", ACTION, {"owner": "Omar"}, 0.5),
        ("action_items", ACTION, {"due": "Friday"}, 0.5),
        ("open_questions", ACTION, {"owner": "Omar"}, 0),
    ],
)
def test_a_row_with_a_wrong_detail_is_an_omission(section, row, change, omission_rate):
    decisions = {"decisions": [{"text": "delay the launch"}]}
    scores = artifact_scoring.score_generated_artifacts(
        transcript_segments=[{"id": "s1", "text": "Mina leads the launch, and will send the budget by Monday."}],
        generated_artifacts=decisions | {section: [row | change]},
        reference_artifacts=decisions | {section: [row]},
    )
    assert scores["omission_rate"] == omission_rate


def test_the_migration_steps_stop_the_originals_folder_from_shadowing_mtp(tmp_path):
    package = tmp_path / "elizaos_meeting_transcription_proof"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "__main__.py").write_text("import argparse\nargparse.ArgumentParser('stand-in').parse_args()")
    (package / "manifest.json").write_bytes(cli.MOCK_MANIFEST.read_bytes())
    delete, check = re.findall(r"```bash\n *(.*)", (ROOT / "docs/elizaos.md").read_text(encoding="utf-8"))

    def run(command, **variables):
        path = {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
        return subprocess.run(command, shell=True, cwd=tmp_path, env=os.environ | path | variables, capture_output=True)

    assert b"stand-in" in run(check).stderr
    assert run(check, PYTHONSAFEPATH="1").stdout.startswith(b"mtp ")
    assert run(f"{delete} && {check}").stdout.startswith(b"mtp ")
    assert run(f"python -m {package.name} --manifest {package.name}/manifest.json --output out").returncode == 0
    assert "verified" in load(tmp_path / "out" / REPORT_NAME)
