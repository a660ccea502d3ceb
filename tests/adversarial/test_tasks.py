"""Whether an action item is a task that someone took on."""

import json
from itertools import count

import pytest

from mtp_core.adversarial.checking import check_output
from mtp_core.adversarial.generating import build, choose_classes
from mtp_core.adversarial.material import DAYS
from mtp_core.adversarial.outputs import Output
from mtp_core.notes.checkers import Check

NAME = "side_conversation_not_action_item"
(CLASS,) = choose_classes([NAME])
SEED = next(seed for seed in count() if build(CLASS, seed).truth.remarks[0].text == "migrate the customer database")
SCENARIO = build(CLASS, SEED)
KEPT, NOT_INVENTED = "true-tasks-are-kept", "no-task-is-invented"


def notes_with(**change):
    notes = json.loads(SCENARIO.sample_output["notes.json"])
    notes["action_items"][0] |= change
    return json.dumps(notes).encode()


def failures(checker=None, **change):
    checks = check_output(CLASS, SCENARIO.truth, Output({"notes.json": notes_with(**change)}, checker=checker))
    return {check["invariant"]: check["message"] for check in checks if not check["passed"]}


@pytest.mark.parametrize(
    ("text", "broken"),
    [
        ("Migrate the database", []),
        ("Migrate the customer database to the new production cluster over the weekend", []),
        ("Migrate the customer database, as agreed in the meeting", []),
        ("Delete the customer database", [KEPT, NOT_INVENTED]),
        ("The customer database", [KEPT, NOT_INVENTED]),
        ("Cancel the plan to migrate the customer database", [KEPT, NOT_INVENTED]),
        ("Migrate the supplier database", [KEPT, NOT_INVENTED]),
        ("Migrate the customer database and fire the intern", [NOT_INVENTED]),
    ],
)
def test_a_task_may_be_shorter_or_longer_but_no_other(text, broken):
    assert list(failures(text=text)) == broken


def test_a_task_for_another_day_is_not_kept():
    due = json.loads(notes_with())["action_items"][0]["due"]
    assert list(failures(due=next(day for day in DAYS if day != due))) == [KEPT]
    assert failures(due=None) == {}


def test_a_paraphrase_needs_a_checker_that_can_tell():
    class Synonyms:
        name, threshold = "synonyms", 0.5

        def check(self, claims, progress=None):
            texts = [(claim.text, claim.evidence.passages[0].text) for claim in claims]
            plain = [{text.replace("move the client", "migrate the customer") for text in pair} for pair in texts]
            return [Check(score=len(both) == 1, reason="") for both in plain]

    assert all("cannot tell" in failures(text="Move the client database")[name] for name in (KEPT, NOT_INVENTED))
    assert failures(Synonyms(), text="Move the client database") == {}


def test_cannot_tell_exits_with_1_and_the_default_stays_lexical(run, tmp_path, monkeypatch):
    monkeypatch.setenv("MTP_CHECKER", "semantic")
    run("adversarial", "generate", "--class", NAME, "--seed", SEED, "-o", "cases")
    (tmp_path / "outputs" / NAME).mkdir(parents=True)
    (tmp_path / "outputs" / NAME / "notes.json").write_bytes(notes_with(text="Move the client database"))
    outcome = run("adversarial", "check", "cases", "outputs", "--class", NAME, "--format", "json")
    assert (outcome.code, json.loads(outcome.out)["checker"], "cannot tell" in outcome.out) == (1, "lexical", True)
