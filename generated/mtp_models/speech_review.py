# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from mtp_models._base import Document, DocumentWithNulls, is_absent

from .result import FindingRows


class Dispute(Document):
    """
    A stretch of a draft that some system has otherwise.
    """

    start: int
    """
    The code points of the draft before it.
    """
    end: int
    """
    Those up to its end. It equals `start` where the draft has no word.
    """
    others: list[str]
    """
    What the other systems have there. It may be empty text.
    """


class ReviewedMeeting(Document):
    """
    One meeting, cut into clips.
    """

    id: str
    """
    The recording's id.
    """
    audio: str | None
    """
    Its sound file, from the review's folder; or null.
    """
    cuts_s: list[int | float]
    """
    Where each clip starts, and then the end.
    """
    versions: list[list[str]]
    """
    For each system, unnamed: its words in each clip. They place another system's words, and narrow the intervals.
    """


class SpeechItem(Document):
    """
    One clip.
    """

    id: str
    """
    The meeting, `#` and the clip's number in it, from 1.
    """
    meeting: str
    """
    The meeting's id.
    """
    start_s: int | float
    """
    Where the clip starts in the meeting.
    """
    end_s: int | float
    """
    Where it ends.
    """
    draft: str
    """
    Words to start from, made of all the systems' words.
    """
    disputed: Annotated[list[Dispute] | None, Field(exclude_if=is_absent)] = None
    """
    Where the systems differ.
    """
    answer: str | None
    """
    The words that were said; empty for silence, and null until someone gives them. A word belongs to the clip that holds its middle.
    """


class SpeechReview(DocumentWithNulls):
    """
    A random sample of clips for a person to transcribe, as `mtp review` writes it. A tool may fill in each `answer`, and `reviewer`.
    """

    kind: Literal["mtp.speech_review.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    seed: int
    """
    With the meetings' ids, cuts and versions, it decides the order of all the clips. The items are the first of them.
    """
    reviewer: str | None = None
    """
    The name that the reviewer gave, or null.
    """
    items: list[SpeechItem]
    """
    The sampled clips, in the drawn order.
    """
    findings: Annotated[FindingRows | None, Field(exclude_if=is_absent)] = None
    """
    What was noticed when it was drawn.
    """
    meetings: list[ReviewedMeeting]
    """
    All the audio that the sample stands for.
    """
