"""`verify` on a report's page and sentences, and `html` on a report that does not hold."""

import re
import shutil
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.proof import pages
from tests.support import REPORT_NAME, change

REPORT = Path("out", REPORT_NAME)
PAGE = REPORT.with_suffix(".html")


@pytest.fixture(autouse=True)
def _reported(bundle, run):
    mtp.write_report(bundle, "out", min_score=0.99, require_verified=True)


def changed():
    return [row["name"] for row in mtp.verify("out")["changes"]]


def edit_page(pattern, replacement):
    text, count = re.subn(pattern, replacement, PAGE.read_text(encoding="utf-8"), count=1)
    assert count == 1
    PAGE.write_text(text, encoding="utf-8")


def test_a_changed_figure_on_the_page_is_named(run):
    assert "the page matches" in run("verify", "out").out
    edit_page(r">[0-9]+\.[0-9]+\s%<", ">0.00812<")
    outcome = run("verify", "out")
    assert (outcome.code, f"{PAGE.name}: shows `0.00812`" in outcome.out) == (1, True)


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [("Not verified", "Verified"), ("</style>", ".bad{display:none}</style>"), ("(?s).+", "")],
)
def test_any_other_change_to_the_page_is_found(pattern, replacement):
    edit_page(pattern, replacement)
    assert changed() == [PAGE.name]


def test_a_page_may_be_absent_or_have_other_line_ends_or_be_drawn_again(run):
    PAGE.write_bytes(PAGE.read_bytes().replace(b"\n", b"\r\n"))
    assert changed() == []
    PAGE.unlink()
    assert (changed(), mtp.verify("out")["page"]) == ([], "absent")
    run("html", REPORT)
    assert (changed(), mtp.verify("out")["page"]) == ([], "drawn_again")


@pytest.mark.parametrize(
    ("pointer", "value", "named"),
    [
        ("/gates/1/reason", "the score 0.995 meets the minimum", "/gates/1/reason"),
        ("/gates/1/minimum", 0.98, "/gates/1/minimum"),
        ("/gates/1/worst_rows/0/name", "transcript_quality: 0.999", "/gates/1/worst_rows/0/name"),
        ("/gates/0/passed", True, "/gates/0/passed"),
        ("/gates/-", {"name": "max", "metric": "wr", "limit": 1, "passed": True, "message": "fine"}, "/gates/2/passed"),
        ("/generated_at_unix", 0, PAGE.name),
    ],
)
def test_an_edited_gate_does_not_hold(pointer, value, named):
    change(REPORT, {pointer: value})
    assert changed()[0] == named


@pytest.mark.parametrize("pointer", ["/gates/1/message", "/not_measured_reasons/measured_score", "/numbers/0/reason"])
def test_a_reworded_report_holds_and_its_page_has_the_true_words(pointer):
    change(REPORT, {pointer: "it is flawless"})
    assert (changed(), mtp.render_html(REPORT)) == ([], PAGE.read_text(encoding="utf-8"))


def problems(*results, **options):
    return pages.checked_page(results, **{"rename": None, "bundle": None, "recordings": 5} | options).problems


def test_html_hands_each_report_its_own_problems(run):
    edited = change(shutil.copy(REPORT, "out/edited.json"), {"/verified": True})
    assert problems(REPORT, edited) == [[], ["`/verified` is saved as true, but is false when made again"]]
    assert ">Verified<" not in mtp.render_html(edited)
    assert (run("html", REPORT).err, "does not pass `mtp verify`" in run("html", edited).err) == ("", True)


def test_html_says_that_the_bundle_is_gone_and_names_no_folder(bundle, tmp_path):
    bundle.rename("other.json")
    ((problem,),) = problems(REPORT)
    assert (problem.startswith("`manifest.json` is missing"), str(tmp_path) in problem) == (True, False)
    assert problems(REPORT, bundle="other.json") == [[]]


def test_html_says_why_a_report_could_not_be_checked(monkeypatch):
    def lacks_the_model(*_):
        raise mtp.UsageError("the model is not on this machine")

    monkeypatch.setattr(pages, "recheck_report", lacks_the_model)
    assert problems(REPORT) == [["it could not be checked: the model is not on this machine"]]
