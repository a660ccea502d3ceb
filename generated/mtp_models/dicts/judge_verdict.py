# Written by `make generate` from contracts/. Do not edit.


from typing import NotRequired

from typing_extensions import TypedDict


class VerdictFault(TypedDict):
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


class JudgeVerdict(TypedDict):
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
    faults: NotRequired[list[VerdictFault]]
    """
    Every fault found, the gravest first. Empty if there is none.
    """
