"""A proof's page is green only if nothing is wrong, and vouches only for what was confirmed."""

import re
import shutil
from pathlib import Path

import pytest

import mtp_core as mtp
from tests.support import REPORT_NAME, change, save

REPORT = Path("out", REPORT_NAME)


@pytest.fixture
def good(run):
    """The manifest of a product with a WER of 0.5 % on 1,200 words."""
    for number in range(6):
        words = [f"w{number}x{index}" for index in range(200)]
        for folder, said in ("refs", words), ("hyps", words[1:]):
            Path("bundle", folder).mkdir(parents=True, exist_ok=True)
            Path("bundle", folder, f"m{number}.stm").write_text(f"m{number} 1 Ann 0 100 {' '.join(said)}\n")
    recompute = {"speech": {"reference": "refs", "hypothesis": "hyps"}}
    return save(Path("bundle/manifest.json"), {"product": "Acme", "claims": ["transcription"], "recompute": recompute})


def tones(page):
    return re.findall(r'class="card tile(?: headline)? ?(\w*)"', page)


@pytest.mark.parametrize(
    ("limit", "expected", "words"),
    [(0.01, ["good", "good"], "Good: transcription"), (0.001, ["bad", ""], "1 gate failed")],
)
def test_a_failed_gate_opens_in_red(good, limit, expected, words):
    mtp.write_report(good, "out", at_most={"wer": limit})
    page = REPORT.with_suffix(".html").read_text(encoding="utf-8")
    assert (tones(page), f"<strong>{words}</strong>" in page) == (expected, True)


@pytest.mark.parametrize(
    "tamper",
    [
        lambda: change(REPORT, {"/measured_score": 1}),
        lambda: Path("bundle/hyps/m0.stm").write_text("m0 1 Ann 0 100 other words\n"),
        lambda: shutil.rmtree("bundle"),
    ],
)
def test_a_report_that_does_not_hold_is_not_said_to_be_measured(good, tamper, tmp_path):
    mtp.write_report(good, "out")
    tamper()
    page = mtp.render_html("out")
    assert tones(page) == ["bad", ""]
    assert not re.search(f"was measured|Measured score|Transcription: good|{tmp_path.name}", page)


def test_nor_are_its_rows_said_to_be_recomputed(example):
    vouching = r'badge plain">(Recomputed|Matches)|class="agrees"|· recomputed|Declared as'
    assert re.search(vouching, mtp.render_html("out"))
    assert not re.search(vouching, mtp.render_html(change(REPORT, {"/score": 1})))
