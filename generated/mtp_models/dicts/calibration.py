# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired

from typing_extensions import TypedDict

from .common import Count
from .result import FindingRow


class Intervals(TypedDict):
    """
    The ends of each interval; null with its figure, or for one source.
    """

    roc_auc: list[float] | None
    """
    Of `roc_auc`.
    """
    balanced_accuracy: list[float] | None
    """
    Of `balanced_accuracy`.
    """
    suggested_threshold: list[float] | None
    """
    Of `suggested_threshold`.
    """
    held_out_balanced_accuracy: list[float] | None
    """
    Of `held_out_balanced_accuracy`.
    """
    spearman: list[float] | None
    """
    Of `spearman`.
    """
    mean_absolute_error: list[float] | None
    """
    Of `mean_absolute_error`.
    """
    rater_spearman: list[float] | None
    """
    Of `rater_spearman`.
    """
    rater_alpha: list[float] | None
    """
    Of `rater_alpha`.
    """


class CalibrationRow(TypedDict):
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
    label: float
    """
    The mean of its ratings; yes is 1.
    """
    reason: str
    """
    The checker's reason.
    """


class Calibration(TypedDict):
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
    threshold: float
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
    findings: NotRequired[list[FindingRow]]
    """
    Warnings about the judge.
    """
