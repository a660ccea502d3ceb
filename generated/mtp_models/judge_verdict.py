# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from mtp_models._base import Document, is_absent


class VerdictFault(Document):
    """
    One fault.
    """

    comment: str
    """
    What is wrong, in one sentence.
    """
    quote: str
    """
    The short passage that shows it, copied word for word from one block.
    """


class JudgeVerdict(Document):
    """
    What a judge must reply. Providers are sent this without the bounds, which some of them refuse.
    """

    comment: str
    """
    The evidence for the score.
    """
    example: str
    """
    A passage copied word for word, or an empty string.
    """
    score: int
    """
    From 0 to 100; higher is better.
    """
    faults: Annotated[list[VerdictFault] | None, Field(exclude_if=is_absent)] = None
    """
    Every fault found, the gravest first. Empty if there is none.
    """
