# Written by `make generate` from contracts/. Do not edit.


from typing import TypedDict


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
