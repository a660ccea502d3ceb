# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired

from typing_extensions import TypedDict

from .common import Count
from .judge_result import Usage
from .result import FindingRow


class FlagCounts(TypedDict):
    """
    How many rows the checker flagged, by giving a verdict other than `supported`.
    """

    rows: Count
    """
    The rows that were checked.
    """
    flagged: Count
    """
    Those that were flagged.
    """
    surely_flagged: Count
    """
    Those that were flagged with the certainty `sure`.
    """
    unclear: Count
    """
    Those with the certainty `unclear`, whether flagged or not.
    """
    unscored: Count
    """
    Those that got no answer.
    """
    rate: float | None
    """
    `flagged` over `rows`.
    """
    interval: list[float] | None
    """
    Wilson's 95 % interval of `rate`.
    """
    sure_rate: float | None
    """
    `surely_flagged` over `rows`.
    """
    sure_interval: list[float] | None
    """
    Wilson's 95 % interval of `sure_rate`.
    """
    reason: str | None
    """
    Why the rates are null.
    """


class CheckedRow(TypedDict):
    """
    A row with its verdict, as in a `notes_result`.
    """

    section: str
    """
    Its section.
    """
    text: str
    """
    Its wording.
    """
    owner: str | None
    """
    Who has the task.
    """
    due: str | None
    """
    When the task is due.
    """
    verdict: str
    """
    The checker's verdict.
    """
    certainty: str
    """
    `sure` or `unclear`.
    """
    reason: str
    """
    The checker's reason.
    """


class PlantedError(TypedDict):
    """
    One error, with its verdict.
    """

    kind: Literal["number", "owner", "date", "negation", "swapped_terms", "invented_task", "dropped_decision"]
    """
    What was changed.
    """
    original: int | None
    """
    The index of the unchanged row in `trusted_rows`; null for an invented task.
    """
    planted: CheckedRow
    """
    The false row. A dropped decision is `omitted` if it was caught, and otherwise `supported`.
    """


class PlantedCalibration(TypedDict):
    """
    What `mtp calibrate --plant --format json` prints.
    """

    kind: Literal["mtp.planted_calibration.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    notes: str
    """
    The file of trusted notes.
    """
    checker: str
    """
    What was measured.
    """
    threshold: float
    """
    The lowest score of a supported claim.
    """
    seed: int
    """
    The seed that chose the errors.
    """
    per_kind: Count
    """
    The most errors of each kind.
    """
    caught: FlagCounts
    """
    How all planted errors fared.
    """
    caught_by_kind: dict[str, FlagCounts]
    """
    The same for each kind of error.
    """
    false_alarms: FlagCounts
    """
    How the unchanged rows fared.
    """
    errors: list[PlantedError]
    """
    Each planted error.
    """
    trusted_rows: list[CheckedRow]
    """
    Each unchanged row.
    """
    usage: NotRequired[Usage | None]
    """
    With a judge: the tokens of every reply.
    """
    cost: NotRequired[float | None]
    """
    With a judge: their price; null without prices or counts.
    """
    findings: list[FindingRow]
    """
    Warnings about the notes, the transcript and the judge.
    """
