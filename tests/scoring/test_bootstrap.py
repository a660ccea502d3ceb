"""The two ways to draw resamples, and the ends of an interval."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mtp_core as mtp
from mtp_core.metrics.bootstrap import interval
from tests.support import DELETE, change

INTERVAL_OF_0_1_0 = [0.258138174, 0.293362042]


@pytest.fixture
def large_corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, ending in ("said", "end"), ("heard", "and"):
        lines = [f"m{n} 1 Ann 0 9 {'word ' * (n % 17)}{f'{ending} ' * (n % 5 + 1)}" for n in range(300)]
        Path(f"{name}.stm").write_text("\n".join(lines))
    return mtp.score("said.stm", "heard.stm", metrics=["wer"])


def interval_of(result):
    return result["systems"][0]["metrics"]["wer"]["interval"]


def test_indexes_give_nearly_the_same_interval(large_corpus):
    ends = interval_of(mtp.compare(large_corpus))
    assert ends != INTERVAL_OF_0_1_0
    assert ends == pytest.approx(INTERVAL_OF_0_1_0, abs=0.001)


def test_verify_draws_as_the_result_says(large_corpus):
    Path("result.json").write_text(json.dumps(mtp.compare(large_corpus)))
    assert mtp.verify("result.json")["passed"]
    change("result.json", {"/bootstrap/draws": DELETE})
    assert not mtp.verify("result.json")["passed"]


@given(st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=200))
def test_the_ends_are_numpys_quantiles(samples):
    expected = [round(edge, 9) for edge in np.quantile(samples, [0.025, 0.975]).tolist()]
    assert interval(np.array(samples)) == expected
