"""The settings that bear on a score."""

import math
from dataclasses import dataclass

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import check_choice
from mtp_core.metrics.normalizers import NORMALIZERS
from mtp_core.scoring.errors.keyword_list import Keyword
from mtp_core.transcripts.times import LATEST, SECOND

UNITS = ("word", "char")


@dataclass(frozen=True, kw_only=True)
class ScoreSettings:
    """Times are in microseconds."""

    normalize: str
    unit: str
    collar_total: int
    skip_overlap: bool
    word_collar: int
    region: str
    """`all`, or a digest of the UEM."""
    max_pause: int | None = None
    """The longest pause between timed words that is speech. With None, spans are scored as they are written."""
    optional_words: bool = False
    explain: bool = False
    cross_check: bool = False
    keywords: tuple[Keyword, ...] = ()
    keeps_alignment: bool = False

    def __post_init__(self) -> None:
        check_choice("normaliser", self.normalize, NORMALIZERS)
        check_choice("unit", self.unit, UNITS)

    @property
    def token_separator(self) -> str:
        return " " if self.unit == "word" else ""


def microseconds(what: str, seconds: float, *, may_be_negative: bool = False) -> int:
    is_a_time = math.isfinite(seconds) and abs(seconds) * SECOND <= LATEST
    if may_be_negative and not is_a_time:
        raise UsageError(f"{what} must be a number of seconds, not {seconds}")
    if not may_be_negative and not (is_a_time and seconds >= 0):
        raise UsageError(f"{what} must be a number of seconds, 0 or more, not {seconds}")
    return round(seconds * SECOND)


def seconds_or_none(time: int | None) -> float | None:
    if time is None:
        return None
    return time / SECOND
