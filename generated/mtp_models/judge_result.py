# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Literal

from mtp_models._base import Document, DocumentWithNulls

from .common import Count, Sha256


class QuotedFault(Document):
    """
    One fault, with its quote looked up in the texts.
    """

    comment: str
    """
    What is wrong.
    """
    quote: str
    """
    The passage that the judge quoted.
    """
    quote_found: bool | None
    """
    Whether the texts really hold it; null if it is empty.
    """
    quote_source: str | None
    """
    The first text that holds it: `judged_text`, or a reference's name.
    """


class Usage(Document):
    """
    Tokens; null if a server did not count them.
    """

    input_tokens: Count
    """
    All input, cached or not.
    """
    output_tokens: Count
    """
    All output, reasoning included.
    """
    cached_input_tokens: Count
    """
    The input that was read from the provider's cache.
    """
    cache_write_tokens: Count
    """
    The input that was written to it.
    """


class JudgeResult(DocumentWithNulls):
    """
    One repeat of one metric.
    """

    kind: Literal["mtp.judge_result.v1"]
    """
    Names this format.
    """
    metric_name: str
    """
    The rubric's file name, less its suffix.
    """
    repeat: Count
    """
    Which repeat, from 0.
    """
    status: Literal["scored", "unscored"]
    """
    Whether there is a score.
    """
    reason: str | None
    """
    Why there is none.
    """
    score: float | None
    """
    Higher is better.
    """
    comment: str | None
    """
    The judge's evidence.
    """
    example: str | None
    """
    The passage that the judge quoted.
    """
    example_found: bool | None
    """
    Whether the texts really hold it; null if there is none.
    """
    example_source: str | None
    """
    The first text that holds it: `judged_text`, or a reference's name.
    """
    faults: list[QuotedFault] | None = None
    """
    Every fault that the judge found; null if the reply had no valid list.
    """
    model_used: str | None
    """
    The model that the server named.
    """
    usage: Usage | None
    """
    The tokens of all attempts.
    """
    attempts: Count
    """
    The replies that were paid for, in this run or earlier ones.
    """
    created_at: str | None
    """
    When the last reply came.
    """
    seconds: float | None
    """
    How long it took, waits included; null in a batch.
    """
    prompt_sha256: Sha256
    """
    Of the system prompt, the fenced texts and the rubric, joined by NUL.
    """
    raw_reply: str | None
    """
    The last reply as it came.
    """
