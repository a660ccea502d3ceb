"""`verify` on a document of an earlier release, while this one writes more than that release did."""

import shutil
import tarfile
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.proof.verify import notes, reports, scores
from mtp_core.results import releases
from tests.support import DELETE, REPORT_NAME, ROOT, edited, load, save

RELEASED = ROOT / "tests/released"
FILES = {
    "report": f"out/report/{REPORT_NAME}",
    "score": "out/score/result.json",
    "notes": "out/notes/result.json",
    "notes_comparison": "out/notes_comparison/result.json",
}
MAKERS = {
    "report": (reports, "build_report", ""),
    "score": (scores, "compare", ""),
    "notes": (notes, "compare_notes", "/systems/0"),
    "notes_comparison": (notes, "compare_notes", ""),
}
LATER_NUMBER = {"section": "metrics", "row": None, "name": "later", "status": "recomputed"}
LATER_MEMBERS = {
    "report": ["/later", "/metrics/later", "/numbers/4/interval", "/parity_matrix/0/metrics/later"],
    "score": ["/later", "/systems/0/later", "/systems/0/left_out/later", "/systems/0/recordings/launch/wer/interval"],
    "notes": ["/later", "/items/0/later", "/details/decisions/later", "/metrics/omission_rate/parts/later"],
    "notes_comparison": ["/later", "/systems/1/items/0/later"],
}


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first_release")
    with tarfile.open(RELEASED / "0.1.0/files.tar.xz") as tar:
        tar.extractall(folder, filter="data")
    return folder


@pytest.fixture(autouse=True)
def _in_a_copy(first_release, tmp_path, monkeypatch):
    shutil.copytree(first_release, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def write_more(monkeypatch, name, additions):
    """Has this release write what a later one might."""
    module, function, prefix = MAKERS[name]
    make = getattr(module, function)
    additions = {prefix + pointer: value for pointer, value in additions.items()}
    monkeypatch.setattr(module, function, lambda *args, **options: edited(make(*args, **options), additions))


def changed(name, edits):
    file = Path(FILES[name])
    return sorted(change["name"] for change in mtp.verify(save(file, edited(load(file), edits)))["changes"])


def as_this_release(name):
    if name == "notes_comparison":
        return {f"/systems/{index}/mtp_version": mtp.__version__ for index in (0, 1)}
    return {"/mtp_version": mtp.__version__}


@pytest.mark.parametrize("name", FILES)
def test_only_an_earlier_release_may_lack_later_members(monkeypatch, name):
    write_more(monkeypatch, name, dict.fromkeys(LATER_MEMBERS[name], 0.5))
    assert changed(name, {}) == []
    assert set(LATER_MEMBERS[name]) <= set(changed(name, as_this_release(name)))


def test_only_an_earlier_report_may_lack_later_numbers(monkeypatch):
    write_more(monkeypatch, "report", {"/numbers/-": LATER_NUMBER, "/numbers/0/shown_with/-": "later"})
    assert changed("report", {}) == []
    assert "/numbers" in changed("report", as_this_release("report"))


@pytest.mark.parametrize(
    ("name", "pointer", "reported"),
    [
        ("report", "/example", "/example"),
        ("report", "/metrics/wer", "/metrics/wer"),
        ("report", "/numbers/0/shown_with", "/numbers/0/shown_with"),
        ("report", "/numbers/4", "/numbers"),
        ("score", "/systems/0/metrics/wer/interval", "/systems/0/metrics/wer/interval"),
        ("score", "/systems/0/metrics/wer/parts/deletions", "/systems/0/metrics/wer/parts/deletions"),
        ("score", "/systems/0/metrics/der", "/systems/0/metrics/der"),
        ("score", "/systems/0/recordings/launch", "/systems/0/recordings/launch"),
        ("notes", "/items/0/quotes", "/items/0/quotes"),
        ("notes_comparison", "/systems/1/metrics/omission_rate", "/systems/1/metrics/omission_rate"),
    ],
)
def test_what_the_earlier_release_wrote_must_still_be_there(name, pointer, reported):
    assert changed(name, {pointer: DELETE}) == [reported]


def test_a_later_member_that_is_there_is_compared(monkeypatch):
    write_more(monkeypatch, "score", {"/systems/0/metrics/wer/later": 0.5})
    assert changed("score", {"/systems/0/metrics/wer/later": 0.1}) == ["/systems/0/metrics/wer/later"]


def test_every_release_has_a_record_of_what_it_wrote():
    recorded = {file.stem for file in Path(releases.__file__).with_name("released").glob("*.json")}
    assert recorded == {file.parent.name for file in RELEASED.glob("*/files.tar.xz")}
