# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document, is_absent

from .common import Sha256
from .judge_result import Usage

ReplyStop = TypeAliasType("ReplyStop", Literal["complete", "cut", "refused", "other"])
"""
How a reply ended. Only a complete reply can be a verdict.
"""


class JournalReply(Document):
    """
    A reply, sound or not.
    """

    text: str
    """
    As it came.
    """
    stop: ReplyStop
    """
    How it ended.
    """
    detail: str
    """
    The provider's word for that.
    """
    model: str | None
    """
    The model that the server named.
    """
    usage: Usage | None
    """
    Its tokens.
    """
    created_at: str
    """
    When it came.
    """
    seconds: float | None
    """
    How long it took.
    """
    is_batched: bool
    """
    Whether it came from a batch.
    """
    fallbacks: Annotated[list[str] | None, Field(exclude_if=is_absent)] = None
    """
    The optional parts that its request went without.
    """


class JudgeJournal(Document):
    """
    One line of `journal.jsonl`, from which a run resumes.
    """

    kind: Literal["mtp.judge_journal.v1"]
    """
    Names this format.
    """
    event: Literal["reply", "batch", "batch_ended"]
    """
    What happened.
    """
    key: Annotated[Sha256 | None, Field(exclude_if=is_absent)] = None
    """
    A digest of the endpoint, model, parameters, schema, prompt and repeat.
    """
    reply: Annotated[JournalReply | None, Field(exclude_if=is_absent)] = None
    """
    The reply to that request.
    """
    served_model: Annotated[dict[str, str] | None, Field(exclude_if=is_absent)] = None
    """
    What the server's `/models` said of the model that was loaded, such as its `id` and `size`.
    """
    batch_id: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    The provider's id of a batch.
    """
    keys: Annotated[list[Sha256] | None, Field(exclude_if=is_absent)] = None
    """
    The requests in it.
    """
    fallbacks: Annotated[list[str] | None, Field(exclude_if=is_absent)] = None
    """
    The optional parts that they went without.
    """
