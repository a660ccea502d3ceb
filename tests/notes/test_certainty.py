import json
from datetime import date
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.notes.dates import days_meant
from tests.support import load, save

SAID = [
    {"speaker": "Mina", "start": 65, "end": 69, "text": "Hello. The new office lease costs 4000 euros a month."},
    {"speaker": "Omar", "start": 70, "end": 75, "text": "I will send the budget tomorrow."},
    {"speaker": "Mina", "start": 76, "end": 80, "text": "We will not hire a designer."},
    {"speaker": "Omar", "start": 81, "end": 90, "text": "The small grey remote control will use kinetic charging."},
]
TRUE = "The office lease costs 4000 euros."
WRONG = "The office lease costs 5000 euros."
PARAPHRASE = "Rent for our premises is steep."
LOOSE = "The small grey remote control will use solar charging."
TUESDAY = date(2026, 12, 15)


def scored(notes, **options):
    result = mtp.score_notes(notes, SAID, **options)
    assert mtp.validate(result).findings == []
    return result


@pytest.mark.parametrize(
    ("claim", "verdict", "certainty"),
    [
        (TRUE, "supported", "sure"),
        (WRONG, "unsupported", "sure"),
        ("We will hire a designer.", "unsupported", "sure"),
        ("Mina will send the budget.", "unsupported", "sure"),
        (PARAPHRASE, "unsupported", "unclear"),
        ("The office party costs 20 euros for each guest.", "unsupported", "unclear"),
        (LOOSE, "supported", "unclear"),
    ],
)
def test_only_a_contradiction_is_surely_unsupported(claim, verdict, certainty):
    (item,) = scored({"summary_claims": [claim]})["items"]
    assert (item["verdict"], item["certainty"]) == (verdict, certainty)


def test_unclear_rows_make_a_range_in_place_of_the_rate():
    result = scored({"summary_claims": [TRUE, WRONG, PARAPHRASE, LOOSE]})
    assert result["hallucination_rate"] is None
    assert result["ranges"]["hallucination_rate"] == {"low": 0.25, "high": 0.75, "unclear_rows": 2, "suspected_rows": 1}
    assert scored({"summary_claims": [TRUE, WRONG]})["ranges"] == {}


def test_a_row_that_is_left_over_may_be_a_paraphrase_of_an_omitted_one():
    reference = {"decisions": ["Hire no designer"], "open_questions": ["Who pays?"]}
    result = scored({"decisions": ["The team stays as it is"]}, reference=reference)
    assert [item["certainty"] for item in result["items"] if item["verdict"] == "omitted"] == ["unclear", "sure"]
    assert result["ranges"]["omission_rate"] == {"low": 0.5, "high": 1, "unclear_rows": 1, "suspected_rows": 1}
    assert result["ranges"]["decision_extraction"] == {"low": 0, "high": 1, "unclear_rows": 1, "suspected_rows": 1}


def test_excerpts_have_speaker_and_time_and_bear_on_the_row():
    wrong, unrelated = scored({"summary_claims": [WRONG, "A designer repainted the canteen walls green."]})["items"]
    sentence = "The new office lease costs 4000 euros a month."
    assert wrong["excerpts"] == [{"id": "span-0", "speaker": "Mina", "start_s": 65, "text": sentence}]
    assert (unrelated["evidence"], unrelated["excerpts"]) == (["span-2"], [])


def test_pasted_lines_are_reported():
    copied = scored({"summary_claims": ["The new office lease costs 4000 euros a month.", "No designer comes."]})[
        "copied"
    ]
    assert copied == {"rate": 0.75, "copied_words": 9, "words": 12}
    assert scored({})["copied"]["rate"] is None


def test_a_reference_without_a_section_leaves_out_only_its_meeting(tmp_path):
    notes = {"decisions": ["Hire no designer"]}
    reference = {"a": notes, "b": {"summary_claims": [TRUE]}, "c": {"decisions": ["Hire no designer", "Move out"]}}
    for meeting in reference:
        for folder, content in ("notes", notes), ("said", SAID), ("true", reference[meeting]):
            (tmp_path / folder).mkdir(exist_ok=True)
            save(tmp_path / folder / f"{meeting}.json", content)
    result = mtp.score_notes(tmp_path / "notes", tmp_path / "said", reference=tmp_path / "true")
    assert (result["decision_extraction"], result["meetings"]["b"]["decision_extraction"]) == (0.8, None)
    assert result["meeting_counts"]["b"]["decision_extraction"]["total"] == 0
    assert "partial-reference" in [finding["rule"] for finding in result["findings"]]
    assert scored(notes, reference=reference["b"])["decision_extraction"] is None


@pytest.mark.parametrize(
    ("due", "days"),
    [
        ("by tomorrow", ["2026-12-16"]),
        ("the day after tomorrow", ["2026-12-17"]),
        ("Friday", ["2026-12-18"]),
        ("next Friday", ["2026-12-18", "2026-12-25"]),
        ("Monday next week", ["2026-12-21"]),
        ("in two weeks", ["2026-12-29"]),
        ("in a week", ["2026-12-22"]),
        ("January 5th", ["2027-01-05"]),
        ("2026-12-18T09:00:00Z", ["2026-12-18"]),
        ("in 3 working days", []),
        ("February 30", []),
        ("soon", []),
    ],
)
def test_the_days_that_a_due_date_means(due, days):
    assert sorted(day.isoformat() for day in days_meant(due, TUESDAY)) == days


@pytest.mark.parametrize(
    ("due", "held_on", "verdict", "f1"),
    [
        ("2026-12-16", TUESDAY, "supported", 1),
        ("2026-12-23", TUESDAY, "wrong_date", 0),
        ("2026-12-16", None, "wrong_date", None),
    ],
)
def test_relative_dates_resolve_from_the_day_of_the_meeting(due, held_on, verdict, f1):
    task = {"text": "send the budget", "owner": "Omar"}
    reference = {"action_items": [task | {"due": "tomorrow"}]}
    result = scored({"action_items": [task | {"due": due}]}, reference=reference, date=held_on)
    assert (result["items"][0]["verdict"], result["action_item_owner_date"]) == (verdict, f1)
    assert held_on or result["items"][0]["certainty"] == "unclear"


def test_the_date_is_kept_for_verify(run):
    save(Path("said.json"), SAID)
    save(Path("notes.json"), {"action_items": [{"text": "send the budget", "due": "2026-12-16"}]})
    command = ["notes", "notes.json", "--transcript", "said.json", "--date"]
    assert run(*command, "2026-12-15", "-o", "result.json").code == 0
    assert (load("result.json")["notes_factuality"], run("verify", "result.json").code) == (1, 0)
    assert run(*command, "Tuesday").code == 2


def test_the_table_and_the_page_say_cannot_tell(run):
    save(Path("said.json"), SAID)
    save(Path("notes.json"), {"summary_claims": [PARAPHRASE, TRUE, LOOSE, "The **office** lease costs 5000 euros."]})
    table = run("notes", "notes.json", "--transcript", "said.json", "--format", "markdown").out
    assert (table.count("| cannot tell |"), "25 % to 75 %, 2 rows unclear" in table) == (2, True)
    Path("result.json").write_text(json.dumps(mtp.score_notes("notes.json", "said.json")))
    assert run("html", "result.json", "-o", "page.html").code == 0
    page = Path("page.html").read_text(encoding="utf-8")
    in_order = [WRONG, "Mina at 1:05", "Cannot tell", "25\u00a0% to 75\u00a0%", "Not computed"]
    assert sorted(in_order, key=page.index) == in_order
    assert "<h3>Omission rate" not in page
