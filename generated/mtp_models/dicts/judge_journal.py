# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from .common import Sha256
from .judge_result import Usage

ReplyStop: TypeAlias = Literal["complete", "cut", "refused", "other"]
"""
How a reply ended. Only a complete reply can be a verdict.
"""


class JournalReply(TypedDict):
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
    fallbacks: NotRequired[list[str]]
    """
    The optional parts that its request went without.
    """


class JudgeJournal(TypedDict):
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
    key: NotRequired[Sha256]
    """
    A digest of the endpoint, model, parameters, schema, prompt and repeat.
    """
    reply: NotRequired[JournalReply]
    """
    The reply to that request.
    """
    served_model: NotRequired[dict[str, str]]
    """
    What the server's `/models` said of the model that was loaded, such as its `id` and `size`.
    """
    batch_id: NotRequired[str]
    """
    The provider's id of a batch.
    """
    keys: NotRequired[list[Sha256]]
    """
    The requests in it.
    """
    fallbacks: NotRequired[list[str]]
    """
    The optional parts that they went without.
    """
