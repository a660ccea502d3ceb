import json
import re
from pathlib import Path

import pytest

import mtp_core as mtp
from tests.judging.provider import Fail, Say, prompt_of, verdict
from tests.support import save

SAID = [{"id": "a", "speaker": "Mina", "text": "Rent is 4000."}, {"id": "b", "speaker": "Omar", "text": "I'll do it."}]
CLAIMS = ["Rent is 4000.", "Rent is 5000.", "Lunch is free."]
ANSWERS = {
    "Rent is 5000.": {"lines": [1], "contradicted": True, "score": 5},
    "Lunch is free.": {"lines": [99], "contradicted": True, "score": 5},
}
COMMAND = [
    "notes",
    "notes.json",
    "--transcript",
    "said.json",
    "--checker",
    "judge",
    "--engine",
    "openai",
    "--model",
    "m",
]


def rows_of(block, prompt):
    return [json.loads(line) for line in re.search(rf"<{block}-\w+>\n(.*?)\n</", prompt, re.DOTALL)[1].splitlines()]


def listed(prompt):
    good = {"comment": "Because.", "lines": [1], "contradicted": False, "score": 95}
    return [good | ANSWERS.get(row["claim"], {}) | {"n": row["n"]} for row in rows_of("claims", prompt)]


def answer(provider, claims=listed, matches=()):
    def act(body):
        provider.bodies.append(body)
        prompt = prompt_of(body)[1]
        if "<claims-" in prompt:
            return Say(f"```json\n{json.dumps({'answers': claims(prompt)})}\n```")
        if "<reference-" in prompt:
            return Say(json.dumps({"answers": matches}))
        return verdict(70)

    provider.act = act


def scored(notes, **options):
    judge = mtp.Judge(engine="openai", model="m", prices={"input": 1, "output": 2})
    result = mtp.score_notes(notes, SAID, checker=judge, **options)
    assert mtp.validate(result).findings == []
    return result


def rules(result):
    return [finding["rule"] for finding in result["findings"]]


def test_a_meetings_claims_take_a_few_requests(provider):
    answer(provider)
    result = scored({"summary_claims": CLAIMS + [f"Point {number}." for number in range(49)]})
    assert (len(provider.bodies), rules(result)) == (2, [])
    assert [(item["verdict"], item["certainty"], item["evidence"]) for item in result["items"][:3]] == [
        ("supported", "sure", ["a"]),
        ("unsupported", "sure", ["a"]),
        ("unsupported", "unclear", []),
    ]
    usage = result["usage"]
    assert result["cost"] == pytest.approx((usage["input_tokens"] + 2 * usage["output_tokens"]) / 1e6)
    assert usage["input_tokens"] > 0


@pytest.mark.parametrize(
    ("spoil", "scores"),
    [
        (lambda answers: answers[:2], [0.95, 0.05, 0.7]),
        (lambda answers: [*answers, answers[0] | {"score": 0}], [0.7, 0.05, 0.05]),
        (lambda answers: [answers[0] | {"score": 950}, *answers[1:]], [0.7, 0.05, 0.05]),
        (lambda answers: [row | {"n": row["n"] - 1} for row in answers], [0.7, 0.7, 0.7]),
        (lambda _: None, [0.7, 0.7, 0.7]),
    ],
)
def test_a_claim_without_one_valid_answer_is_asked_alone(provider, spoil, scores):
    answer(provider, lambda prompt: spoil(listed(prompt)))
    result = scored({"summary_claims": CLAIMS})
    assert ([item["score"] for item in result["items"]], rules(result)) == (scores, ["judge-fallback"])


def test_a_list_with_no_reply_is_unscored(provider):
    provider.act = lambda _: Fail(400, "too long", code="context_length_exceeded")
    result = scored({"summary_claims": CLAIMS})
    assert (result["notes_factuality"], result["passed"], result["ranges"]) == (None, False, {})


def test_rows_match_by_meaning_one_to_one(provider):
    said = ["yes", "yes", "partly"]
    answer(provider, matches=[{"n": n, "same_as": 1, "said": word} for n, word in enumerate(said, 1)])
    tasks = [{"text": text, "owner": "Everyone"} for text in ("A task", "B task", "C task")]
    notes = {"action_items": [{"text": "Do the work", "owner": "All team members"}]}
    result = scored(notes, reference={"action_items": tasks})
    assert [(item["verdict"], item["certainty"], item["reference"]) for item in result["items"]] == [
        ("supported", "sure", "A task"),
        ("omitted", "unclear", None),
    ]
    assert result["action_item_owner_date"] == 0.5


def test_unreadable_matches_fall_back_to_words_with_a_warning(provider):
    answer(provider)
    result = scored({"decisions": CLAIMS}, reference={"decisions": CLAIMS[:1]})
    assert (result["decision_extraction"], rules(result)) == (0.5, ["judge-fallback"])


def test_a_dry_run_counts_what_a_run_then_sends(provider, run):
    answer(provider, matches=[{"n": 1, "same_as": None, "said": "no"}])
    save(Path("said.json"), SAID)
    save(Path("notes.json"), {"summary_claims": CLAIMS})
    save(Path("true.json"), {"summary_claims": CLAIMS[:1]})
    command = [*COMMAND, "--reference", "true.json", "--journal", "kept", "--price", "input=1", "--price", "output=2"]
    plan = json.loads(run(*command, "--dry-run", "--format", "json").out)
    assert (mtp.validate(plan).findings, provider.bodies, Path("kept").exists()) == ([], [], False)
    assert plan["estimated_cost"] > 0
    assert "Tokens: " in run(*command).out
    assert plan["requests"] == len(provider.bodies) == 2
    again = json.loads(run(*command, "--dry-run", "--format", "json").out)
    assert (again["requests"], again["already_answered"]) == (0, 2)
    assert run(*COMMAND[:4], "--dry-run").code == 2
