"""Shared words are no ground for a sure verdict."""

import json
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.notes.checkers.lexical import LexicalChecker
from mtp_core.notes.matching import Matching


def item_of(said, notes, **options):
    return mtp.score_notes(notes, said.encode(), **options)["items"][0]


@pytest.mark.parametrize(
    ("said", "claim", "why"),
    [
        (
            "Mina: Billing is annual.\nOmar: We have 340 tickets. Most are about passwords.",
            "Most tickets are about billing.",
            "order",
        ),
        (
            "Mina: So churn fell from 4 percent to 2 percent in total.",
            "Churn fell from 2 percent to 4 percent.",
            "order",
        ),
        (
            "Mina: Our churn fell to 2 percent from 4 percent.",
            "Churn fell from 2 percent to 4 percent.",
            "`from`, `to`",
        ),
        ("Mina: Our churn fell from 4 percent to 2 percent.", "Churn is 4 percent.", "`2`"),
        (
            "Tom: I'll hire two contractors.\nMina: We only have budget for one.",
            "Tom will hire two contractors.",
            "`one`",
        ),
        (
            "Mina: We launch on April 14.\nOmar: Lunch is here.\nMina: We launch on April 21.",
            "We launch on April 14.",
            "`21`",
        ),
        ("Mina: We launch on Friday.\nOmar: Scratch that.", "We launch on Friday.", "take it back"),
        (
            "Mina: We will hire a designer.\nOmar: We will not hire a designer.",
            "We will hire a designer.",
            "take it back",
        ),
    ],
    ids=range(8),
)
def test_matching_words_alone_are_unclear(said, claim, why):
    item = item_of(said, {"summary_claims": [claim]})
    assert (item["verdict"], item["certainty"]) == ("supported", "unclear")
    assert why in item["reason"]


@pytest.mark.parametrize(
    "claim", ["We launch on April 21.", "The beta has 1,200 testers.", "Omar will send the budget."]
)
def test_what_was_said_and_stands_is_sure(claim):
    said = (
        "Mina: We launch on April 14. The beta has 1,200 testers now.\n"
        "Omar: The support backlog is 340 tickets. I will send the budget.\nMina: We launch on April 21."
    )
    item = item_of(said, {"summary_claims": [claim]})
    assert (item["verdict"], item["certainty"]) == ("supported", "sure")


@pytest.mark.parametrize(
    ("owner", "in_reference", "certainty"),
    [("Omar", None, "unclear"), ("Omar", "Mina", "sure"), ("Lena", "Mina", "sure"), ("Lena", "Lena", "unclear")],
)
def test_the_reference_settles_or_raises_a_doubt_of_the_owner(owner, in_reference, certainty):
    said = "Lena: Hello.\nTom: Hello.\nMina: I will send the budget.\nMina: Good.\nOmar: Leave it with me."
    notes, reference = (
        {"action_items": [{"text": "send the budget", "owner": name}]} for name in (owner, in_reference)
    )
    item = item_of(said, notes, reference=reference)
    assert (item["verdict"], item["certainty"]) == ("wrong_owner", certainty)


@pytest.mark.parametrize(
    ("said", "certainty"),
    [
        ("Omar: The weather is lovely.\nMina: I will send the budget.", "sure"),
        ("Mina: I will send the budget.\nOmar: Okay, thanks.", "sure"),
        ("Omar: I can do the next one.\nMina: I will send the budget.", "unclear"),
        ("Mina: I will send the budget.\nOmar: The file is open on my laptop anyway.", "unclear"),
        ("Mina: I will send the budget. Or could you?\nOmar: Okay.", "unclear"),
    ],
    ids=range(5),
)
def test_only_an_offer_or_a_reply_puts_the_owner_in_doubt(said, certainty):
    item = item_of(said, {"action_items": [{"text": "send the budget", "owner": "Omar"}]})
    assert (item["verdict"], item["certainty"]) == ("wrong_owner", certainty)


@pytest.mark.parametrize(("wanted", "verdict"), [({"owner": "Mina"}, "wrong_date"), ({"due": "Friday"}, "wrong_owner")])
def test_a_reference_that_lacks_a_detail_does_not_surely_contradict_it(wanted, verdict):
    task = {"text": "send the budget", "owner": "Mina", "due": "Friday"}
    reference = {"action_items": [{"text": "send the budget", **wanted}]}
    item = item_of("Mina: I will send the budget by Friday.", {"action_items": [task]}, reference=reference)
    assert (item["verdict"], item["certainty"]) == (verdict, "unclear")


def test_a_row_that_is_said_but_has_no_pair_gives_its_score_a_range():
    class Covering(LexicalChecker):
        def match_rows(self, meetings):
            return [Matching(covered=frozenset(rows.reference), is_by_meaning=True) for rows in meetings]

    notes, reference = ({"action_items": [text]} for text in ("release a fix", "patch the crash"))
    result = mtp.score_notes(notes, b"Mina: I will release a fix.", reference=reference, checker=Covering())
    assert result["ranges"]["action_item_extraction"] == {"low": 0, "high": 1, "unclear_rows": 1, "suspected_rows": 1}


def test_reasons_speak_of_what_the_notes_say():
    said = "Mina: I compared monthly and annual plans. I recommend annual billing rather than monthly,"
    said += " at 96 dollars a year."
    choice, price = (
        item_of(said, {"summary_claims": [claim]})["reason"]
        for claim in ("Mina recommended monthly billing rather than annual.", "Annual billing is $96 per year.")
    )
    assert "something else over `annual`" in choice
    assert "`per`" not in price


@pytest.mark.parametrize("cited", [[], ["span-0"]])
def test_the_page_explains_the_grounding_of_notes_without_citations(run, cited):
    row = {"text": "We launch on Friday.", "source_span_ids": cited}
    Path("result.json").write_text(json.dumps(mtp.score_notes({"decisions": [row]}, b"Mina: We launch on Friday.")))
    assert run("html", "result.json", "-o", "page.html").code == 0
    assert ("cites no passage" in Path("page.html").read_text(encoding="utf-8")) == (not cited)
