# Written by `make generate` from contracts/. Do not edit.


from typing import Literal

from typing_extensions import TypedDict

from .common import Count


class JudgePlan(TypedDict):
    """
    What `mtp judge --dry-run` prints.
    """

    kind: Literal["mtp.judge_plan.v1"]
    """
    Names this format.
    """
    cases: Count
    """
    The texts to judge.
    """
    requests: Count
    """
    The requests to make, if none is retried.
    """
    already_answered: Count
    """
    Those that are not made, as the journal has their reply or their batch.
    """
    estimated_input_tokens: Count
    """
    At four bytes a token.
    """
    estimated_output_tokens: Count
    """
    At 200 a reply. Reasoning models use more.
    """
    largest_prompt_tokens: Count
    """
    The model's context must hold this and a reply.
    """
    estimated_cost: float | None
    """
    With no saving from a cache; null without prices.
    """
    not_applicable: dict[str, str]
    """
    The metrics that some text lacks a reference for, and which.
    """
