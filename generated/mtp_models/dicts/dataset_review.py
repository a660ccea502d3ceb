# Written by `make generate` from contracts/. Do not edit.


from typing import Literal

from typing_extensions import TypedDict

from .common import Sha256, Text


class DatasetReview(TypedDict):
    """
    A person's review of the scenarios that `mtp dataset score` listed.
    """

    reviewer: Text
    """
    Who read them.
    """
    run_sha256: Sha256
    """
    As that run printed it.
    """
    verdicts: dict[str, Literal["agree", "disagree"]]
    """
    For each scenario: whether its scores are fair to its output.
    """
