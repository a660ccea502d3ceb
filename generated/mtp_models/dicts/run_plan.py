# Written by `make generate` from contracts/. Do not edit.


from typing import Literal

from typing_extensions import TypedDict

from .common import Count, NonNegative


class PlannedSystem(TypedDict):
    """
    What one system would get, if nothing is tried again.
    """

    name: str
    """
    The system's name.
    """
    host: str | None
    """
    Where `mtp` would send the audio; null for a command or a function.
    """
    items: Count
    """
    With a copy of each for every network condition.
    """
    audio_minutes: NonNegative
    """
    The length of those items.
    """
    most_silence_minutes: NonNegative
    """
    The most silence that would follow them in a live run. A vendor bills it too.
    """


class RunPlan(TypedDict):
    """
    What `mtp run --dry-run` prints: how much audio a fresh run would send, and where.
    """

    kind: Literal["mtp.run_plan.v1"]
    """
    Names this format.
    """
    live: bool
    """
    Whether the audio would be played at the pace of speech.
    """
    systems: list[PlannedSystem]
    """
    Each system that would run.
    """
