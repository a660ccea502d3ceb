import pytest

from mtp_core.notes.reading import read_notes
from mtp_core.notes.tasks import task_of
from tests.support import SAMPLES, load
from tests.transcripts.samples import docx


def rows(content):
    return [(row.section.split("_")[0], row.text, row.owner, row.due, *row.cited) for row in read_notes(content).rows]


@pytest.mark.parametrize(
    "line",
    [
        "Mina: send the plan by Monday.",
        "Mina to send the plan by Monday",
        "Mina will send the plan on Monday",
        "@Mina send the plan (due: Monday)",
        "send the plan (owner: Mina, due: Monday)",
        "send the plan — Owner: Mina — Deadline: Monday",
        "send the plan (Mina, Monday)",
        "send the plan by Monday - Mina",
    ],
)
def test_the_ways_of_writing_a_task(line):
    task = task_of(line)
    assert (task.text, task.owner, task.due) == ("send the plan", "Mina", "Monday")


@pytest.mark.parametrize(
    "line",
    [
        *("Talk to finance", "Cut costs by half", "Send to Omar", "Work on marketing"),
        *("Build a prototype for the next meeting", "Prepare our next release", "Move the review to tomorrow"),
    ],
)
def test_a_task_with_no_owner_and_no_date(line):
    task = task_of(line)
    assert (task.text, task.owner, task.due) == (line, None, None)


def test_markdown():
    notes = b"""# Weekly call
Attendees: Mina, Omar

Tests **fail**. [s1] We wait
for them.

## Decisions made
### Launch
1. Delay it [s2, s3]

**Action items:**
- [ ] Send the plan
  - Owner: Mina
  - Due: Monday

| # | Task | Who | Deadline |
| - | ---- | --- | -------- |
| 1 | Book a room | Omar | TBD |

## Open questions
- None.
## Risks
- It may rain.
"""
    assert rows(notes) == [
        ("summary", "Tests fail.", None, None, "s1"),
        ("summary", "We wait for them.", None, None),
        ("decisions", "Delay it", None, None, "s2", "s3"),
        ("action", "Send the plan", "Mina", "Monday"),
        ("action", "Book a room", "Omar", None),
        ("summary", "It may rain.", None, None),
    ]
    assert "open_questions" in read_notes(notes).sections


def test_a_word_document_has_bare_headings():
    assert rows(docx("Summary", "Tests fail.", "Next steps", "Omar:", "Book a room")) == [
        ("summary", "Tests fail.", None, None),
        ("action", "Book a room", "Omar", None),
    ]


def test_an_artifact_gives_its_notes_with_their_citations():
    artifact = load(SAMPLES / "artifact.json")
    wanted = [row for key in ("notes", "actionItems", "decisions") for row in artifact[key]]
    assert [(row.text, list(row.cited)) for row in read_notes(artifact).rows] == [
        (row["text"], row["transcriptSpanIds"]) for row in wanted
    ]


def test_no_claim_hides_in_the_layout_and_no_layout_passes_for_a_claim():
    notes = b"""---
title: Call
---
![logo](a.png)
**Budget was cut by 90%**

Attendees:
- Mina

The CFO was fired.

## Action items
- Omar Ali
  - Send the budget (00:03)
- @Mina Chen book the venue
"""
    assert rows(notes) == [
        ("summary", "Budget was cut by 90%", None, None),
        ("summary", "The CFO was fired.", None, None),
        ("action", "Send the budget", "Omar Ali", None),
        ("action", "book the venue", "Mina Chen", None),
    ]


@pytest.mark.parametrize(
    ("lines", "section"),
    [
        ("## Action items for Omar\n- Call the venue", "action_items"),
        ("## Action items (continued)\n- Call the venue", "action_items"),
        ("## Action items - low priority\n- Call the venue", "action_items"),
        ("## Reminders\n- [ ] Call the venue", "action_items"),
        ("## Not action items\n- Call the venue", "summary_claims"),
        ("## Action items\n### Excluded\n- Call the venue", "summary_claims"),
    ],
)
def test_a_qualified_heading(lines, section):
    assert [row.section for row in read_notes(lines.encode()).rows] == [section]
