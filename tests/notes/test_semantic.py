"""The `semantic` checker with its smaller model alone, which is a download of 1 GB."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.notes.checkers.choice import checker_at_hand, choose_checker
from mtp_core.notes.checkers.semantic import answers
from mtp_core.notes.checkers.semantic.entailment import Entailment, Stance
from mtp_core.notes.checkers.semantic.models import CTranslate2Model
from mtp_core.notes.checkers.semantic.retrieval import in_digits
from tests.support import change, load, save

MODEL = "google/flan-t5-base"
SMALL_TALK = "".join(f"Lena: The weather on day {day} of my holiday was lovely, so we swam.\n" for day in range(40))


@pytest.fixture(scope="module")
def checker():
    checker = choose_checker(f"semantic:{MODEL}")
    try:
        checker.load()
    except mtp.UsageError as error:
        if "cannot be downloaded" not in str(error) and "extra" not in str(error):
            raise
        pytest.skip(str(error))
    return checker


def item_of(checker, said, claim):
    result = mtp.score_notes({"summary_claims": [claim]}, said.encode(), checker=checker)
    assert mtp.validate(result).findings == []
    return result["items"][0]


@pytest.mark.parametrize(
    ("said", "claim"),
    [
        ("Mina: We chose plastic over metal.", "The team picked plastic."),
        ("Mina: Um, the the selling price is twenty five euros.", "It will sell for 25 euros."),
        ("Omar: Who has the budget?\nMina: I'll send the budget over.", "Mina will send the budget."),
        (f"{SMALL_TALK}Mina: We must put off the launch.\n{SMALL_TALK}", "The launch is postponed."),
    ],
    ids=range(4),
)
def test_a_paraphrase_is_supported(checker, said, claim):
    item = item_of(checker, said, claim)
    assert (item["verdict"], item["certainty"]) == ("supported", "sure")


@pytest.mark.parametrize(
    ("said", "claim", "why"),
    [
        ("Mina: We chose plastic over metal.", "We chose metal over plastic.", "say otherwise"),
        ("Mina: The selling price is twenty five euros.", "The selling price is 35 euros.", "says `25`"),
        ("Mina: I'll send the budget.\nOmar: Good.", "Omar will send the budget.", "spoken by `Mina`"),
        ("Mina: We won't ship on Friday.", "We will ship on Friday.", "say otherwise"),
        ("Mina: It works out at ninety six dollars a year.", "It costs $96 a month.", "say otherwise"),
        ("Mina: The rest of the meeting is in private. It is in the public interest.", "The meeting is public.", "say"),
        ("Omar: Hello.\nMina: I would go with annual billing.", "Omar recommended annual billing.", "by `Mina`"),
    ],
    ids=range(7),
)
def test_a_contradiction_is_sure(checker, said, claim, why):
    item = item_of(checker, said, claim)
    assert (item["verdict"], item["certainty"]) == ("unsupported", "sure")
    assert why in item["reason"]
    assert {excerpt["speaker"] for excerpt in item["excerpts"]} == {"Mina"}


def test_an_answer_is_read_with_its_question(checker):
    said = "Mina: How large is the support backlog?\nOmar: We are at three hundred and forty."
    item = item_of(checker, said, "The support backlog is 430.")
    assert (item["certainty"], item["reason"]) == ("sure", "the transcript says `340` where the notes say `430`")


@pytest.mark.parametrize(
    ("said", "claim"),
    [
        ("Mina: I will send the budget.\nOmar: Thanks.\nMina: Scratch that.", "Mina will send the budget."),
        (f"Mina: The case is metal.\n{SMALL_TALK}Mina: Let's make the case plastic instead.", "The case is metal."),
        ("Mina: I wonder whether we should close the Paris office.", "Close the Paris office."),
        ("Mina: Maybe we could have a flip top.\nOmar: Hmm.", "Have a flip top."),
    ],
    ids=range(4),
)
def test_what_was_not_meant_or_was_taken_back_is_not_surely_true(checker, said, claim):
    item = item_of(checker, said, claim)
    assert (item["verdict"], item["certainty"]) != ("supported", "sure")


def test_a_narrow_yes_is_not_sure(checker, monkeypatch):
    monkeypatch.setattr(Entailment, "support", lambda *_: 0.08)
    item = item_of(checker, "Mina: We chose plastic.", "The team picked plastic.")
    assert (item["verdict"], item["certainty"], item["score"]) == ("supported", "unclear", 0.52)


def test_a_passage_that_only_shares_a_topic_is_not_quoted(checker):
    said = "Mina: Voice control has not come up in any of our focus groups.\nOmar: Good to know."
    item = item_of(checker, said, "Mina will run a focus group with teenagers in Paris.")
    assert (item["verdict"], item["certainty"], item["excerpts"]) == ("unsupported", "unclear", [])


def test_whoever_answers_a_question_is_not_surely_the_wrong_person(checker):
    said = "Tom: Do we need legal approval for the new refund policy?\nDana: I don't know yet. I'll ask legal tomorrow."
    item = item_of(checker, said, "Dana will ask legal about the refund policy.")
    assert (item["verdict"], item["certainty"]) != ("unsupported", "sure")


def test_a_statement_is_not_surely_that_of_whoever_asked_for_it(checker):
    said = "Tom: Some say that the new law makes things clearer for parents. Do you agree?\nDana: I do, very much."
    item = item_of(checker, said, "Dana thought that the new law makes things clearer for parents.")
    assert (item["verdict"], item["certainty"]) != ("unsupported", "sure")


def test_raising_a_problem_is_not_taking_it_on(checker):
    said = "Tom: We must update the help article.\nPriya: True.\nMarcus: I will do it."
    raiser, volunteer = (item_of(checker, said, f"{name} will update the help article.") for name in ("Tom", "Marcus"))
    assert (raiser["verdict"], raiser["certainty"]) != ("supported", "sure")
    assert (volunteer["verdict"], volunteer["certainty"]) != ("unsupported", "sure")


def test_a_narrow_no_that_passes_when_asked_again_is_never_sure(checker, monkeypatch):
    monkeypatch.setattr(Entailment, "support", lambda *_: -0.5)
    monkeypatch.setattr(Entailment, "stance", lambda *_: Stance(confirms=0.98, is_silent=0.01, denies=0.01))
    item = item_of(checker, "Mina: We chose plastic.", "The team picked plastic.")
    assert (item["verdict"], item["certainty"], item["score"]) == ("supported", "unclear", 0.5)


def test_quotes_are_in_the_order_of_speech(checker):
    item = item_of(checker, "Mina: We launch soon. We launch on Friday.", "We launch on Monday.")
    assert [excerpt["text"] for excerpt in item["excerpts"]] == ["We launch soon.", "We launch on Friday."]


def test_a_label_with_a_role_is_the_same_person(checker):
    said = (
        "Omar Aziz (Sales): Hello.\nOmar Aziz: Lovely day.\nLena: It is.\n"
        "Mina Park (Finance): Hello.\nMina Park: I would go with annual billing."
    )
    item = item_of(checker, said, "Omar Aziz recommended annual billing.")
    assert item["reason"] == "the closest passage is spoken by `Mina Park`, not by `Omar Aziz`"


def test_what_is_merely_not_said_is_unclear(checker):
    said = "Mina: We will use kinetic charging."
    solar, party = (item_of(checker, said, claim) for claim in ("We will use solar charging.", "Lunch is free."))
    assert (solar["verdict"], party["verdict"], party["certainty"]) == ("unsupported", "unsupported", "unclear")
    assert party["excerpts"] == []


@pytest.mark.parametrize("text", ["预算已经批准", "Мы утвердили бюджет"])
def test_another_script_is_unscored(checker, text):
    assert item_of(checker, text, text)["verdict"] == "unscored"


def test_rows_match_by_meaning(checker):
    said = b"Mina: Everyone will read the report. We put off the launch.\nOmar: I will book the venue."
    notes = {
        "summary_claims": ["The team agreed to postpone the launch."],
        "action_items": [{"text": "Read through the report", "owner": "All team members"}, {"text": "Book the venue"}],
    }
    reference = {
        "decisions": ["The launch is delayed"],
        "action_items": [{"text": "go over the report", "owner": "Everyone"}, {"text": "Cancel the venue"}],
    }
    result = mtp.score_notes(notes, said, reference=reference, checker=checker)
    assert [item["text"] for item in result["items"] if item["verdict"] == "omitted"] == ["Cancel the venue"]
    assert result["action_item_owner_date"] == 0.5


def test_the_conversion_agrees_with_the_original_and_repeats(checker):
    prompt = 'A: We chose plastic over metal.\n\nBased on the paragraph above can we conclude that "They picked plastic"? Yes or No?'  # noqa: E501
    model = CTranslate2Model(MODEL, may_download=False)
    first = model._infer(prompt, ("Yes", "No"))
    # These are the logits of the published weights in Transformers. Rounding to 8 bits moves them by up to 0.7.
    assert first == pytest.approx([1.6, -2.09], abs=0.8)
    assert model._infer(prompt, ("Yes", "No")) == first


def test_a_result_verifies_and_never_starts_a_download(checker, run, monkeypatch, tmp_path):
    Path("said.txt").write_text("Mina: We chose plastic over metal.")
    save(Path("notes.json"), {"decisions": ["The team picked plastic."]})
    command = ["notes", "notes.json", "--transcript", "said.txt", "--checker", "semantic", "--model", MODEL]
    assert run(*command, "-o", "result.json").code == 0
    assert (load("result.json")["checker"], run("verify", "result.json").code) == (f"semantic:{MODEL}", 0)

    save(Path("edited.json"), load("result.json"))
    change("edited.json", {"/items/0/score": 0.501})
    edited = run("verify", "edited.json")
    assert (edited.code, "kinds of processor" in edited.out) == (1, True)

    import huggingface_hub

    asked = []

    def absent(*_, local_files_only, **__):
        asked.append(local_files_only)
        raise FileNotFoundError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", absent)
    change("result.json", {"/checker": "semantic"})
    assert "not on this machine" in run("verify", "result.json", "--format", "json").out
    with pytest.raises(mtp.UsageError, match="not on this machine"):
        checker_at_hand("semantic:someone/model", None)
    assert set(asked) == {True}


def test_it_runs_without_pytorch(checker):
    code = f"""
import sys
sys.modules["torch"] = sys.modules["transformers"] = None
import mtp_core.notes.checkers.semantic.conversion
from mtp_core.notes.checkers.semantic.models import CTranslate2Model
assert len(CTranslate2Model({MODEL!r}, may_download=False)._infer("Is snow white?", ("Yes", "No"))) == 2
"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_answers_are_cached_without_their_text(monkeypatch, tmp_path):
    monkeypatch.setenv("MTP_CACHE", str(tmp_path))
    file = tmp_path / "semantic/answers.sqlite"
    assert answers.remembered("a secret", lambda: [1.5]) == answers.remembered("a secret", lambda: [2.5]) == [1.5]
    with closing(sqlite3.connect(file)) as database:
        assert "secret" not in "".join(database.iterdump())
    file.write_bytes(b"damaged" * 100)
    assert answers.remembered("a secret", lambda: [2.5]) == [2.5]


@pytest.mark.parametrize(
    ("said", "read"),
    [
        ("fifty million euros", "50 million euros"),
        ("it costs twelve fifty", "it costs 12.50"),
        ("in half an hour", "in 30 minutes"),
        ("in twenty twenty six", "in 2026"),
        ("the one we saw", "the one we saw"),
    ],
)
def test_numbers_are_read_as_digits(said, read):
    assert in_digits(said) == read
