import json
import re
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

import mtp_core as mtp
from mtp_core.notes.evidence import evidence_of
from mtp_core.notes.planted_calibration import calibrate_planted
from mtp_core.notes.planting import KINDS, plant
from mtp_core.notes.reading import read_notes
from mtp_fixtures import FOLDER
from mtp_models.dicts.planted_calibration import PlantedError
from tests.judging.provider import Say, prompt_of, verdict

NOTES, TRANSCRIPT = FOLDER / "example/true_notes.md", FOLDER / "example/reference.stm"
SAID = b"Mina: Hello.\nOmar: Hello.\nMina: Shall we ask a lawyer?\nOmar: No.\n"


def planted(kind, notes, seed=0):
    errors = plant(read_notes(notes.encode()).rows, evidence_of(SAID), 20, seed)
    return [error for error in errors if error.kind == kind]


@pytest.mark.parametrize(
    ("kind", "true", "false"),
    [
        ("negation", "The tests are failing.", "The tests are not failing."),
        ("negation", "We won't ship.", "We will ship."),
        ("negation", "The beta isn't ready.", "The beta is ready."),
        ("negation", "Mina proposed a discount.", "Mina did not propose a discount."),
        ("owner", "Mina proposed a discount.", "Omar proposed a discount."),
        ("swapped_terms", "We chose plastic over metal.", "We chose metal over plastic."),
        ("swapped_terms", "It moves from Monday to Friday.", "It moves from Friday to Monday."),
        ("swapped_terms", "It costs 12 euros and sells for 25.", "It costs 25 euros and sells for 12."),
        ("swapped_terms", "Mina thanked Omar.", "Omar thanked Mina."),
    ],
)
def test_a_change(kind, true, false):
    assert [error.changed.text for error in planted(kind, true)] == [false]


@pytest.mark.parametrize(
    ("kind", "notes"),
    [
        ("number", "It costs more than 50 euros."),
        ("number", "The Q3 launch is on March 12."),
        ("negation", "They asked whether it is ready."),
        ("date", "We will not ship on Friday."),
        ("owner", "# Tasks\n- Everyone: read the plan\n- Sarah: book a room"),
        ("owner", "# Tasks\n- Mina: read the plan\n- Omar: read the plan"),
        ("swapped_terms", "Mina and Omar met between 3 and 4."),
        ("dropped_decision", "The launch moves to spring.\n# Decisions\n- Move the launch to spring"),
    ],
)
def test_no_change_that_could_leave_the_notes_true(kind, notes):
    assert planted(kind, notes) == []


@pytest.mark.parametrize("seed", range(10))
def test_numbers_and_dates_always_differ(seed):
    notes = "It costs 4,000 euros.\n# Tasks\n- Pay (due: Monday)\n- Call (due: 2026-03-02)"
    (number,), (weekday, day) = planted("number", notes, seed), planted("date", notes, seed)
    assert number.changed.text[9] != "4"
    assert number.changed.text[10:] == ",000 euros."
    assert weekday.changed.due in ("Tuesday", "Wednesday", "Thursday", "Friday")
    assert day.changed.due > "2026-03-02"


def test_no_task_is_invented_on_what_was_said():
    tasks = [error.changed.text for error in planted("invented_task", "Mina likes the venue.")]
    assert len(tasks) == 11
    assert all("venue" in task and "lawyer" not in task for task in tasks)


class Always:
    name, threshold = "always", 0.5

    def __init__(self, **check):
        self.answer, self.batches = mtp.Check(reason="", **check), []

    def check(self, claims, progress=None):
        self.batches.append([claim.text for claim in claims])
        return [self.answer] * len(claims)


@pytest.mark.parametrize(
    ("check", "rate", "sure_rate"),
    [
        ({"score": 1}, 0, 0),
        ({"score": 0}, 1, 0),
        ({"score": 0, "is_contradicted": True}, 1, 1),
        ({"score": None}, None, None),
    ],
)
def test_a_checker_that_always_answers_alike_catches_as_many_as_it_falsely_flags(check, rate, sure_rate):
    result = calibrate_planted(NOTES, TRANSCRIPT, checker=Always(**check))
    assert mtp.validate(result).findings == []
    for counts in result["false_alarms"], result["caught_by_kind"]["number"], result["caught_by_kind"]["invented_task"]:
        assert (counts["rate"], counts["sure_rate"]) == (rate, sure_rate)


def test_a_checker_never_sees_two_versions_of_a_row_at_once():
    checker = Always(score=1)
    calibrate_planted(NOTES, TRANSCRIPT, checker=checker)
    versions = [sum(text.startswith("The beta has") for text in batch) for batch in checker.batches]
    assert (max(versions), sum(versions)) == (1, 3)


def test_the_seed_chooses_the_errors_whatever_the_checker():
    def errors(**options):
        result = calibrate_planted(NOTES, TRANSCRIPT, per_kind=2, **options)
        assert max(counts["rows"] for counts in result["caught_by_kind"].values()) == 2
        return [(error["planted"]["text"], error["planted"]["owner"]) for error in result["errors"]]

    assert errors(seed=1) == errors(seed=1, checker=Always(score=1)) != errors(seed=2)


def test_a_judge_that_knows_the_truth(provider):
    def act(body):
        provider.bodies.append(body)
        if alone := re.search(r"<judged_text-\w+>\n(.*?)\n</", prompt_of(body)[1], re.DOTALL):
            return verdict(95 * (alone[1] == "Rent is 4000."))
        listed = re.search(r"<claims-\w+>\n(.*?)\n</", prompt_of(body)[1], re.DOTALL)[1]
        answers = []
        for row in map(json.loads, listed.splitlines()):
            is_true = row["claim"] == "Rent is 4000."
            answer = {"n": row["n"], "comment": "So.", "lines": [1]}
            answers.append(answer | {"contradicted": not is_true, "score": 95 * is_true})
        return Say(json.dumps({"answers": answers}))

    provider.act = act
    judge = mtp.Judge(engine="openai", model="m", prices={"input": 1, "output": 2})
    result = calibrate_planted(b"Rent is 4000.", b"Mina: Rent is 4000.\nOmar: Fine.\n", checker=judge)
    assert mtp.validate(result).findings == []
    assert (result["caught"]["rows"], result["caught"]["rate"], result["false_alarms"]["rate"]) == (12, 1, 0)
    assert (len(provider.bodies), result["cost"] > 0) == (3, True)


def test_the_contract_names_every_kind():
    assert get_args(get_type_hints(PlantedError)["kind"]) == KINDS


def test_the_command(run):
    arguments = ["calibrate", "--plant", NOTES, "--transcript", TRANSCRIPT]
    result = json.loads(run(*arguments, "--format", "json").out)
    kinds = result["caught_by_kind"]
    assert (kinds["number"]["sure_rate"], kinds["dropped_decision"]["rate"]) == (1, 1)
    assert (kinds["swapped_terms"]["rate"], kinds["swapped_terms"]["rows"]) == (None, 0)
    assert "false alarms" in run(*arguments).out
    Path("empty.md").write_text("# Notes\n")
    assert "no rows" in run("calibrate", "--plant", "empty.md", "--transcript", TRANSCRIPT).err
    for wrong in arguments[:1], arguments[:3], [*arguments, "labels.jsonl"], ["calibrate", "a.jsonl", *arguments[3:]]:
        assert run(*wrong).code == 2
