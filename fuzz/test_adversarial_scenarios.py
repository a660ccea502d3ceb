"""Hypothesis throws the dice of the builders that `mtp adversarial generate` uses."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtp_core as mtp
from mtp_core.adversarial.classes import CLASSES
from mtp_core.adversarial.generating import case_of
from mtp_core.strategies import capture_logs, mangled_bytes, speaker_logs
from tests.adversarial.breaking import BREAKERS, broken_by, failed

EVERY_CLASS = pytest.mark.parametrize("id_", CLASSES)
dice = st.randoms(use_true_random=False) | st.randoms(use_true_random=True)
fewer = settings(max_examples=settings().max_examples // 3)


@EVERY_CLASS
@fewer
@given(dice)
def test_the_sample_output_keeps_each_invariant_and_each_breaker_breaks_its_own(id_, dice):
    scenario = CLASSES[id_].build(dice)
    assert mtp.validate(case_of(CLASSES[id_], scenario, 0)).findings == []
    assert failed(id_, scenario, scenario.sample_output) == []
    for invariant, breaker in BREAKERS[id_]:
        assert invariant in broken_by(id_, scenario, breaker)


@EVERY_CLASS
@fewer
@given(dice, st.data())
def test_mangled_output_gets_a_verdict(id_, dice, data):
    scenario = CLASSES[id_].build(dice)
    name = data.draw(st.sampled_from(sorted(scenario.sample_output)))
    files = scenario.sample_output | {name: data.draw(mangled_bytes(scenario.sample_output[name].encode()))}
    assert set(failed(id_, scenario, files)) <= {invariant.id for invariant in CLASSES[id_].invariants}


@fewer
@given(dice)
def test_the_artifacts_called_malformed_are_those_that_break_the_contract(dice):
    scenario = CLASSES["malformed_artifact_shape"].build(dice)
    found = {
        name: not mtp.validate(text.encode(), contract="meeting_artifact") for name, text in scenario.inputs.items()
    }
    assert found == scenario.truth.is_malformed


@given(capture_logs() | speaker_logs(), st.sampled_from([None, "capture_log", "speaker_log"]), st.data())
def test_a_mangled_log_gives_located_findings(log, contract, data):
    content = data.draw(mangled_bytes("\n".join(map(json.dumps, log)).encode()))
    result = mtp.validate(content, contract=contract)
    assert all(finding.line and finding.column for finding in result.findings)
    assert result == mtp.validate(content, contract=contract, engine="jsonschema")
