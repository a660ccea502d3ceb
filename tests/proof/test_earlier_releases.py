"""`verify` on a document of an earlier release, while this one writes more than that release did."""

import shutil
import tarfile
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.proof import pages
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


def test_the_record_has_the_rules_of_its_release():
    for folder in (file.parent for file in RELEASED.glob("*/files.tar.xz")):
        release = releases.earlier_release_of({"mtp_version": folder.name})
        assert set(release.rules.split()) == {*load(folder / "rules.json"), *load(folder / "notices.json")}


def warning(rule):
    return {"severity": "warning", "rule": rule, "pointer": "/metrics", "line": 1, "column": 1, "message": "Beware."}


def test_a_later_warning_is_listed_and_fails_nothing(monkeypatch, run):
    today = {"/warnings/-": warning("later-rule"), "/verified": False, "/gates/0/passed": False, "/later": 0.25}
    write_more(monkeypatch, "report", today | {"/not_verified_reasons": ["the manifest has 1 warning"]})
    result = mtp.verify(FILES["report"])
    assert (result["changes"], result["verified"], result["made_by"]) == ([], True, "0.1.0")
    listed = {(row["what"], row["name"]) for row in result["additions"]}
    assert {("finding", "/metrics"), ("value", "/verified"), ("value", "/gates/0"), ("value", "/later")} <= listed
    assert mtp.validate(result).findings == []
    said = run("verify", FILES["report"]).out
    for words in "by the document's own word", "later-rule: Beware.", "would not be `verified`":
        assert words in said


def test_a_warning_that_the_release_knew_cannot_be_left_out(monkeypatch):
    write_more(monkeypatch, "report", {"/warnings/-": warning("evidence-incomplete")})
    assert {"/warnings", "/verified", "/gates/0/passed"} <= set(changed("report", {}))


@pytest.mark.parametrize(("rule", "problems"), [("later-rule", []), ("missing-hypothesis", ["/findings"])])
def test_a_result_may_lack_only_the_findings_of_later_rules(monkeypatch, rule, problems):
    finding = {"system": "acme", "severity": "error", "rule": rule, "path": None, "line": None, "message": "Beware."}
    write_more(monkeypatch, "score", {"/findings/-": finding, "/passed": False})
    result = mtp.verify(FILES["score"])
    assert [row["name"] for row in result["changes"]] == problems
    assert any(row["message"] == f"{rule}: Beware." for row in result["additions"]) == (not problems)


@pytest.mark.parametrize(
    ("name", "pointer", "value"),
    [
        ("report", "/metrics/wer", 0.008),
        ("report", "/score", 0.99),
        ("report", "/numbers/4/recomputed", 0.008),
        ("report", "/numbers/0/status", "recomputed"),
        ("report", "/gates/1/message", "the score 0.99 meets the minimum of 0.5"),
        ("report", "/gates/1/passed", False),
        ("score", "/systems/0/metrics/wer/rate", 0.008),
        ("score", "/gates/0/message", "wer is 0.008; the gate allows at most 0.5"),
        ("notes", "/omission_rate", 0.008),
    ],
)
def test_an_edited_number_does_not_hold_and_may_be_a_correction(run, name, pointer, value):
    assert pointer in changed(name, {pointer: value})
    outcome = run("verify", FILES[name])
    assert (outcome.code, "an earlier release made this" in outcome.out, "upgrading.md" in outcome.out) == (1, 1, 1)


@pytest.mark.parametrize(
    ("shown", "edited_to"),
    [
        ("<dd>0.083<", "<dd>0.008<"),
        ("<dd>0.083<", "<dd>0.043<"),
        ('"agrees">0.083<', '"agrees">0<'),
        ("Score 0.88", "Score 0.93"),
        ("Not publishable", "Publishable"),
        ("</footer>", " 99.9 % accurate</footer>"),
    ],
)
def test_the_figures_of_an_earlier_page_are_checked(shown, edited_to):
    page = Path(FILES["report"]).with_suffix(".html")
    text = page.read_text(encoding="utf-8")
    page.write_text(text.replace(shown, edited_to, 1), encoding="utf-8")
    result = mtp.verify(FILES["report"])
    assert (result["page"], [row["name"] for row in result["changes"]]) == ("figures", [page.name])


def test_an_earlier_page_holds_as_it_is_and_when_it_is_drawn_again(run):
    assert "the page's figures match" in run("verify", FILES["report"]).out
    run("html", FILES["report"])
    assert "the page matches" in run("verify", FILES["report"]).out


def test_a_rate_for_anonymous_labels_holds_if_it_is_the_manifests(monkeypatch):
    index = [row["name"] for row in load(FILES["report"])["numbers"]].index("speaker_attributed_wer")
    today = {f"/numbers/{index}/status": "declared", f"/numbers/{index}/recomputed": None}
    stays_declared = warning("not-recomputed") | {"pointer": "/metrics/speaker_attributed_wer"}
    write_more(monkeypatch, "report", today | {"/warnings/-": stays_declared})
    assert changed("report", {}) == []
    assert f"/numbers/{index}/recomputed" in changed("report", {f"/numbers/{index}/recomputed": 0.008})


def test_the_page_is_handed_the_warnings_of_today(monkeypatch):
    handed = []
    monkeypatch.setattr(pages, "render_page", lambda results, options, rename: handed.extend(options))
    mtp.render_html(FILES["report"])
    assert (handed[0].problems, [text.partition(":")[0] for text in handed[0].later_warnings]) == (
        [],
        ["audio-too-short"],
    )
