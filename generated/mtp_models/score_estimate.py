# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Literal

from mtp_models._base import Document

from .result import Ends, FindingRows, GateRows, MeasurementRows, RowSample
from .score_result import Difference, ScoreRecipe


class EstimatedSystem(Document):
    """
    One system's estimate.
    """

    name: str
    """
    The system's name.
    """
    wer: float | None
    """
    The word error rate, or null.
    """
    interval: Ends
    """
    Its 95 % interval; null if it is exact.
    """
    reason: str | None
    """
    Why there is no rate, or null.
    """
    versus_first: Difference | None
    """
    Its rate less that of the first system.
    """
    recipe: ScoreRecipe | None
    """
    Its inputs and options. `reference` is the review.
    """


class ScoreEstimate(Document):
    """
    What `mtp score` gives for a review: each system's WER on all the audio, estimated from the clips.
    """

    kind: Literal["mtp.score_estimate.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    passed: bool
    """
    Whether every system has a rate, and every gate passes.
    """
    reviewer: str | None
    """
    The name that the reviewer gave, or null.
    """
    seed: int
    """
    The seed of the sample.
    """
    sample: RowSample
    """
    The clips whose answers count.
    """
    more_to_halve: int
    """
    How many more clips would halve the intervals.
    """
    signature: str
    """
    The method and its settings.
    """
    review_digest: str
    """
    Of the clips, and of the answers that count.
    """
    systems: list[EstimatedSystem]
    """
    The first is the one that the others are compared with.
    """
    measurements: MeasurementRows
    """
    Every number, as rows.
    """
    gates: GateRows
    """
    Every limit and check, with its verdict.
    """
    findings: FindingRows
    """
    Errors and warnings.
    """
