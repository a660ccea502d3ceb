import pytest

import mtp_core as mtp
from elizaos_meeting_transcription_proof import artifact_scoring

BUDGET = "Mina will send the budget by Monday."
SEGMENTS = [
    {"id": "s1", "text": BUDGET},
    {"id": "s2", "text": "We agreed to delay the launch."},
    {"id": "s3", "text": "Who pays for the venue?"},
]
REFERENCE = {
    "summary_claims": [{"text": "We agreed to delay the launch"}],
    "action_items": [{"text": "send the budget", "owner": "Mina", "due": "Monday"}],
    "decisions": [{"text": "delay the launch"}],
    "open_questions": [{"text": "Who pays for the venue?"}],
}
GENERATED = {
    "summary_claims": [
        {"text": "We agreed to delay the launch", "source_span_ids": ["s2"]},
        {"text": "The venue is free", "source_span_ids": ["s9"]},
    ],
    "action_items": [
        {"text": "Send the budget.", "owner": "mina", "due": "Monday", "source_span_ids": ["s1"]},
        {"text": "book a band", "owner": "Omar", "source_span_ids": ["s3"]},
    ],
    "decisions": [{"text": "delay the launch", "source_span_ids": ["s2"]}],
}


def ends(result, metric):
    row = next(row for row in result["measurements"] if row["metric"] == metric)
    return row["range"] or [row["value"]] * 2


def scored(generated, transcript=SEGMENTS, **options):
    result = mtp.score_notes(generated, transcript, **options)
    assert mtp.validate(result).findings == []
    return result


def verdict(said, claim):
    return scored({"summary_claims": [{"text": claim}]}, said.encode())["items"][0]["verdict"]


@pytest.mark.parametrize(
    ("said", "claim"),
    [
        (BUDGET, "The budget comes from Mina by Monday"),
        (BUDGET, "By Monday, the budget is sent by Mina."),
        ("We won't ship on Friday.", "The team will not be shipping on Friday."),
        ("We can’t ship on Friday.", "We cannot ship on Friday"),
        ("No, we ship on Friday.", "We ship on Friday"),
        ("We will not ship on Friday, but we will ship on Monday.", "We will ship on Monday."),
        ("It costs twenty-five thousand dollars.", "It costs $25,000."),
        ("Revenue was 1.5 million euros.", "Revenue was €1,500,000"),
        ("The margin is minus five percent.", "The margin is -5%."),
        ("We need two servers.", "We need 2 servers."),
        ("We need one server.", "We need 1 server."),
        ("The launch is on the twelfth of March.", "The launch is on March 12."),
        ("The review starts at 3 pm.", "The review starts at 3:00pm."),
        ("Mina Park: I'll send the budget.\nOmar: Good.", "Mina will send the budget."),
        ("Omar: Can you send the budget?\nMina: Sure.", "Mina will send the budget."),
        ("预算已经批准", "预算已经批准"),
        ("Мы утвердили бюджет проекта.", "Бюджет проекта утвердили"),
        ("बजट मंज़ूर हो गया।", "बजट मंज़ूर हो गया"),
        ("It costs two and a half million dollars.", "It costs $2.5M."),
        ("We ship in the third quarter of twenty twenty-six.", "We ship in Q3 2026."),
        ("Don't forget to send the invoice.", "Send the invoice."),
        ("Zoë owns the café.", "Zoe owns the cafe."),
    ],
)
def test_supported(said, claim):
    assert verdict(said, claim) == "supported"


@pytest.mark.parametrize(
    ("said", "claim"),
    [
        ("We will not ship on Friday.", "ship on Friday"),
        ("We won't ship on Friday.", "We will ship on Friday."),
        ("We ship on Friday.", "We never ship on Friday."),
        ("We will not ship on Friday, but we will ship on Monday.", "We will ship on Friday."),
        ("Yes.", "Yesterday the board fired the CFO"),
        (BUDGET, "Mina will send the budget by Monday and resign."),
        (BUDGET, "Mina will send the budget by Friday."),
        (BUDGET, "Omar will send the budget by Monday."),
        (BUDGET, "Mina will cancel the budget by Monday."),
        ("The margin is -5%.", "The margin is +5%"),
        ("The margin is 5.5%.", "The margin is 55%"),
        ("We need fifteen new servers for the test lab.", "We need 50 new servers for the test lab."),
        ("We need three new servers for the test lab.", "We need one new server for the test lab."),
        ("The budget is 5 and the headcount is 10.", "The budget is 10."),
        ("The review of the annual budget starts at 3 pm.", "The review of the annual budget starts at 3 am."),
        ("The launch is on May 5.", "The launch is on March 5."),
        ("Mina: I'll send the budget.\nOmar: Good.", "Omar will send the budget."),
        ("The board approved the large annual travel budget.", "The board rejected the large annual travel budget."),
        ("A: Do we ship on Friday?\nB: No.", "We ship on Friday."),
        ("We might ship on Friday.", "We will ship on Friday."),
        ("We launch the new billing page next Friday.", "We launch the new billing page last Friday."),
        ("Sales are 40 and returns are 3.", "Sales are 3 and returns are 40."),
        ("Latency is <200 ms.", "Latency is >200 ms."),
        ("We chose option B.", "We chose option A."),
        ("We will rewrite it in C++.", "We will rewrite it in C#."),
        ("Neither Priya nor Tom approved the budget.", "Tom approved the budget."),
        ("We failed to renew the contract.", "We renewed the contract."),
        ("We will use Stripe instead of Adyen.", "We will use Adyen."),
        ("预算已经批准", "预算被否决"),
        ("预算已经批准", "预算没有批准"),
        ("我们周五发布产品", "我们周一发布产品"),
        ("Мы не утвердили бюджет.", "Мы утвердили бюджет."),
        ("Wir liefern am Freitag nicht.", "Wir liefern am Freitag."),
    ],
)
def test_unsupported(said, claim):
    assert verdict(said, claim) == "unsupported"


@pytest.mark.parametrize(
    ("change", "wanted", "f1"),
    [
        ({}, "supported", 1),
        ({"due": "by Monday", "text": "Sending the budget"}, "supported", 1),
        ({"due": "2026-03-09T00:00:00Z"}, "supported", 1),
        ({"owner": "Omar"}, "wrong_owner", 0),
        ({"owner": None}, "wrong_owner", 0),
        ({"due": "Friday"}, "wrong_date", 0),
        ({"due": "next week"}, "wrong_date", None),
        ({"source_span_ids": ["s3"]}, "bad_citation", 1),
        ({"source_span_ids": ["S1!"]}, "bad_citation", 1),
    ],
)
def test_a_tasks_owner_date_and_citation(change, wanted, f1):
    task = REFERENCE["action_items"][0] | {"source_span_ids": ["s1"]} | change
    result = scored({"action_items": [task]}, reference=REFERENCE)
    assert (result["items"][0]["verdict"], result["action_item_owner_date"], result["action_item_extraction"]) == (
        wanted,
        f1,
        1,
    )
    assert (result["items"][0]["evidence"], result["items"][0]["grounded"]) == (["s1"], wanted != "bad_citation")


def test_owner_and_date_are_checked_against_the_transcript_alone():
    tasks = [{"text": "send the budget", "owner": "omar"}, {"text": "send the budget", "due": "Friday"}]
    result = scored({"action_items": tasks, "memory_entities": [{"name": "Mina", "fact": "lives in Oslo"}]})
    assert [item["verdict"] for item in result["items"]] == ["wrong_owner", "wrong_date", "unsupported"]
    assert (ends(result, "hallucination_rate")[1], result["omission_rate"]) == (1, None)


@pytest.mark.parametrize(
    ("ours", "theirs", "f1"),
    [
        (["The launch is delayed"], ["delay the launch"], 1),
        (["Do not delay the launch"], ["delay the launch"], 0),
        (["Cut the marketing budget"], ["Approve the marketing budget"], 0),
        (["Hire a senior backend engineer"], ["Hire a senior frontend engineer"], 0),
        (["Use Stripe instead of Adyen"], ["Use Adyen instead of Stripe"], 0),
        (["Move it from Monday to Friday"], ["Move it from Friday to Monday"], 0),
        (["Hire 2 engineers"], ["Hire three engineers"], 0),
        (["预算被否决"], ["预算已经批准"], 0),
        (["delay the launch", "We delay the launch"], ["delay the launch"], 0.666667),
    ],
)
def test_rows_match_one_to_one_by_what_they_say(ours, theirs, f1):
    assert ends(scored({"decisions": ours}, reference={"decisions": theirs}), "decision_extraction")[0] == f1


def test_nothing_to_count_is_null_and_not_perfect():
    result = scored({}, reference={"decisions": REFERENCE["decisions"]})
    assert {name: result[name] for name in result["metrics"] if result[name] is not None} == {
        "decision_extraction": 0,
        "omission_rate": 1,
    }
    assert all(score["reason"] for score in result["metrics"].values() if score["rate"] is None)


@pytest.mark.parametrize(
    "notes",
    [{"items": []}, [{"text": "a"}], {"decisions": "a"}, {"decisions": [{}]}, {"decisions": [], "decision": []}],
)
def test_an_unknown_shape_is_refused(notes):
    with pytest.raises(mtp.DataError):
        mtp.score_notes(notes, SEGMENTS)


def test_the_worked_example():
    result = scored(GENERATED, reference=REFERENCE)
    assert [result[name] for name in result["metrics"]] == [
        None,
        0.666667,
        1,
        0,
        None,
        None,
        0.25,
        None,
        None,
        0.666667,
    ]
    assert [ends(result, name) for name in result["ranges"]] == [[0.5, 1], [0, 0.4], [0.6, 0.8], [0.6, 1]]
    original = artifact_scoring.score_generated_artifacts(
        transcript_segments=SEGMENTS, generated_artifacts=GENERATED, reference_artifacts=REFERENCE
    )
    assert [original[id_] for id_ in artifact_scoring.GENERATED_ARTIFACT_SCORE_IDS] == [
        0.5,
        0.666667,
        1,
        0,
        1,
        0.4,
        0.25,
        0.8,
    ]
    assert original["details"] == {
        "action_items": {"precision": 0.5, "recall": 1, "f1": 0.666667},
        "decisions": {"precision": 1, "recall": 1, "f1": 1},
        "open_questions": {"precision": 0, "recall": 0, "f1": 0},
        "memory_entities": {"precision": 1, "recall": 1, "f1": 1},
        "unsupported_generated_items": 2,
        "generated_items": 5,
        "reference_items": 4,
        "grounded_items": 4,
    }


def test_the_originals_values_for_empty_sections():
    def original(generated, reference):
        return artifact_scoring.score_generated_artifacts(
            transcript_segments=[], generated_artifacts=generated, reference_artifacts=reference
        )

    assert list(original({"decisions": "x"}, {"decisions": [3]}).values())[:8] == [1, 1, 1, 1, 1, 0, 0, 1]
    assert original({"decisions": [{"text": "a"}]}, {})["details"]["decisions"] == {
        "precision": 0,
        "recall": 1,
        "f1": 0,
    }
    assert original(*({"actionItems": [{"text": text}]} for text in ("swim", "run")))["action_item_owner_date"] == 0


def test_a_claim_that_says_next_to_nothing_is_not_supported():
    spans = [{"id": "s", "text": "We met the supplier, and the team discussed the price."}]
    result = mtp.score_notes({"summary_claims": ["They met.", "The team discussed things."]}, spans)
    assert (ends(result, "summary_factuality")[0], result["summary_factuality"]) == (0, None)
