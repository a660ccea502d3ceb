"""With a bundle, a result leads to no file outside it, since the result may be a stranger's upload."""

import json
from pathlib import Path

import pytest

import mtp_core as mtp
from tests.support import REPORT_NAME, load
from tests.validation.test_uploads import files_touched

OTHERS = "0" * 64


@pytest.fixture
def other(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for tenant, words in ("mine", "my own plan"), ("other", "the secret plan"):
        Path(tenant, "calls").mkdir(parents=True)
        Path(tenant, "calls/m.stm").write_text(f"m 1 ann 0 1 {words}\n")
    return tmp_path / "other"


def uploaded(result):
    return json.loads(json.dumps(result))


def assert_stays_in(upload, other):
    with files_touched(other) as touched:
        verification, page = mtp.verify(upload, bundle="mine"), mtp.render_html(upload, bundle="mine")
    assert (touched, verification["passed"], "secret" in page) == ([], False, False)
    assert "the bundle, so it is not read" in verification["changes"][0]["message"]


@pytest.mark.parametrize(
    "name", ["{other}/calls/m.stm", "other/calls/m.stm", "mine/calls/../../other/calls/m.stm", "{other}/absent", "a\0"]
)
def test_a_digest_of_a_file_outside(other, name):
    upload = uploaded(mtp.compare(mtp.score("mine/calls", "mine/calls")))
    assert mtp.verify(upload, bundle="mine")["passed"]
    upload["systems"][0]["recipe"]["files"][name.format(other=other)] = OTHERS
    assert_stays_in(upload, other)


@pytest.mark.parametrize("path", ["..", "calls/../.."])
def test_an_input_above_the_bundle(other, path):
    upload = uploaded(mtp.compare(mtp.score("mine/calls", "mine/calls")))
    recipe = upload["systems"][0]["recipe"]
    recipe["hypothesis"]["path"], recipe["files"] = path, {}
    assert_stays_in(upload, other)


@pytest.mark.parametrize("link", ["calls/m.stm", "calls/more.stm"])
def test_a_link_out_of_the_bundle(other, link):
    upload = uploaded(mtp.compare(mtp.score("mine/calls", "mine/calls")))
    Path("mine", link).unlink(missing_ok=True)
    Path("mine", link).symlink_to(other / "calls/m.stm")
    assert_stays_in(upload, other)


@pytest.mark.parametrize("lists_its_files", [True, False])
def test_a_pairs_file_that_names_a_file_outside(other, run, lists_its_files):
    Path("mine/pairs.csv").write_text("meeting,system,reference,hypothesis\nm,a,calls/m.stm,../other/calls/m.stm\n")
    assert run("score", "--pairs", "mine/pairs.csv", "-o", "score.json").code == 0
    upload = load(Path("score.json"))
    assert mtp.verify(upload, bundle=".")["passed"]
    if not lists_its_files:
        upload["systems"][0]["recipe"]["files"] = {}
    assert_stays_in(upload, other)


def test_a_manifest_that_links_out_of_the_bundle(example):
    Path("mine").mkdir()
    Path("mine/manifest.json").symlink_to(Path(example).absolute())
    assert_stays_in(load(Path("out", REPORT_NAME)), Path("bundle").absolute())
