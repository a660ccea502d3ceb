# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Literal

from mtp_models._base import Document

from .common import Sha256, Text


class DatasetReview(Document):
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
