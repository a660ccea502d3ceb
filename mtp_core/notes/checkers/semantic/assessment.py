"""What is found about one sentence."""

from typing import NamedTuple


class Assessment(NamedTuple):
    support: float
    """In log-odds. From 0, the sentence is supported."""
    reason: str
    places: list[int]
    """The lines to show, best first."""
    is_contradicted: bool = False
    is_doubtful: bool = False


def contradiction(support: float, reason: str, places: list[int]) -> Assessment:
    """It is doubtful too, in case a low threshold lets it pass."""
    return Assessment(support, reason, places, is_contradicted=True, is_doubtful=True)
