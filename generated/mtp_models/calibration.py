# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from mtp_models._base import Document, is_absent

from .common import Count
from .result import FindingRow


class Intervals(Document):
    """
    The ends of each interval; null with its figure, or for one source.
    """

    roc_auc: list[int | float] | None
    """
    Of `roc_auc`.
    """
    balanced_accuracy: list[int | float] | None
    """
    Of `balanced_accuracy`.
    """
    suggested_threshold: list[int | float] | None
    """
    Of `suggested_threshold`.
    """
    held_out_balanced_accuracy: list[int | float] | None
    """
    Of `held_out_balanced_accuracy`.
    """
    spearman: list[int | float] | None
    """
    Of `spearman`.
    """
    mean_absolute_error: list[int | float] | None
    """
    Of `mean_absolute_error`.
    """
    rater_spearman: list[int | float] | None
    """
    Of `rater_spearman`.
    """
    rater_alpha: list[int | float] | None
    """
    Of `rater_alpha`.
    """


class CalibrationRow(Document):
    """
    One labelled text.
    """

    id: str
    """
    Its id.
    """
    score: float | None
    """
    From 0 to 1; higher is more faithful.
    """
    label: int | float
    """
    The mean of its ratings; yes is 1.
    """
    reason: str
    """
    The checker's reason.
    """


class Calibration(Document):
    """
    What `mtp calibrate --format json` prints.
    """

    kind: Literal["mtp.calibration.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    labels: str
    """
    The file of labels; of several, the first.
    """
    checker: str
    """
    What was measured.
    """
    threshold: int | float
    """
    The lowest score that counted as faithful.
    """
    label_kind: Literal["binary", "graded"]
    """
    Yes or no, or grades.
    """
    sources: Count
    """
    The distinct sources, which the bootstrap resamples.
    """
    roc_auc: float | None
    """
    The chance that a faithful row outscores an unfaithful one.
    """
    balanced_accuracy: float | None
    """
    At `threshold`, which was not fitted to these rows by this run.
    """
    suggested_threshold: float | None
    """
    The threshold with the best balanced accuracy on these rows.
    """
    held_out_balanced_accuracy: float | None
    """
    When each source is judged with the threshold that is best on the others.
    """
    spearman: float | None
    """
    The rank correlation with the mean grade.
    """
    mean_absolute_error: float | None
    """
    In grades, with the scores stretched over the scale.
    """
    rater_spearman: float | None
    """
    The rank correlation of each grade with the mean of the other raters'.
    """
    rater_alpha: float | None
    """
    Krippendorff's alpha among the raters.
    """
    intervals: Intervals
    """
    The 95 % interval of each figure.
    """
    missing: dict[str, str]
    """
    Why each null figure is null.
    """
    rows: list[CalibrationRow]
    """
    Each row, in order.
    """
    findings: Annotated[list[FindingRow] | None, Field(exclude_if=is_absent)] = None
    """
    Warnings about the judge.
    """
