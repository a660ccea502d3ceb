# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document, DocumentWithNulls, is_absent

from .notes_result import Quote
from .result import FindingRows

RowAnswer = TypeAliasType("RowAnswer", Literal["supported", "unsupported", "present", "omitted"] | None)
"""
`supported` or `unsupported` by the transcript, with its owner and date. For a row of the reference: `present` in the notes, or `omitted`. Null until someone gives it.
"""


class SampledRow(Document):
    """
    One row to check.
    """

    id: str
    """
    A digest of the row and its transcript; for a row of the reference, of the system's notes too.
    """
    meeting: str
    """
    The meeting's id.
    """
    system: str
    """
    The first system that has the row, or whose notes must have it. Hide it from the reviewer.
    """
    section: str
    """
    Its section.
    """
    text: str
    """
    Its wording.
    """
    owner: str | None
    """
    A task's owner, or the name of a memory.
    """
    due: str | None
    """
    A task's date.
    """
    notes: int | None
    """
    For a row of the reference: the place, in its meeting's `notes`, of the notes that must say it. Null for a generated row.
    """
    likely: list[int]
    """
    The places, in its meeting's `passages`, that may bear on it, best first.
    """
    answer: RowAnswer
    """
    The person's verdict.
    """


class DrawableRow(DocumentWithNulls):
    """
    A row of a system's notes, or a row of the reference for one system.
    """

    id: str
    """
    A digest of the row and its transcript; for a row of the reference, of the system's notes too.
    """
    meeting: str
    """
    The meeting's id.
    """
    system: str
    """
    The first system that has the row, or whose notes must have it. Hide it from the reviewer.
    """
    section: str
    """
    Its section.
    """
    text: str
    """
    Its wording.
    """
    owner: str | None
    """
    A task's owner, or the name of a memory.
    """
    due: str | None
    """
    A task's date.
    """
    notes: int | None
    """
    For a row of the reference: the place, in its meeting's `notes`, of the notes that must say it. Null for a generated row.
    """
    answer: RowAnswer | None = None
    """
    Taken over from an earlier review, if the row is no item.
    """
    likely: list[int]
    """
    The places, in its meeting's `passages`, that may bear on it, best first.
    """


class NotedRow(Document):
    """
    A row of a system's notes.
    """

    section: str
    """
    Its section.
    """
    text: str
    """
    Its wording.
    """
    owner: str | None
    """
    A task's owner, or the name of a memory.
    """
    due: str | None
    """
    A task's date.
    """


class NotedMeeting(Document):
    """
    One meeting.
    """

    id: str
    """
    Its id.
    """
    passages: list[Quote]
    """
    The whole transcript.
    """
    notes: list[list[NotedRow]]
    """
    If there is a reference: each system's rows, unnamed.
    """


class NotesReview(DocumentWithNulls):
    """
    A random sample of the rows of notes for a person to check, as `mtp review` writes it. A tool may fill in each item's `answer`, and `reviewer`.
    """

    kind: Literal["mtp.notes_review.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    seed: int
    """
    Orders all the rows by the SHA-256 of `SEED:ID`. The items are the first of them.
    """
    reviewer: str | None = None
    """
    The name that the reviewer gave, or null.
    """
    items: list[SampledRow]
    """
    The sampled rows, in the drawn order.
    """
    findings: Annotated[FindingRows | None, Field(exclude_if=is_absent)] = None
    """
    What was noticed when it was drawn.
    """
    rows: list[DrawableRow]
    """
    All the rows that the sample stands for.
    """
    meetings: list[NotedMeeting]
    """
    What the rows are checked against.
    """
