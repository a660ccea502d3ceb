"""The settings that bear on a score."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import check_choice
from mtp_core.metrics.normalizers import NORMALIZERS
from mtp_core.metrics.tokens import Equivalences, Tokenizer
from mtp_core.scoring.errors.keywords import Keyword, KeywordList, normalized_keywords
from mtp_core.scoring.pair import Pair
from mtp_core.transcripts.times import LATEST, SECOND
from mtp_models.dicts.score_result import TokenUnit

AUTO = "auto"


@dataclass(frozen=True, kw_only=True)
class ScoreSettings:
    """Times are in microseconds."""

    normalize: str
    unit: str
    """Either may be `auto`, which `of` settles for each recording."""
    collar_total: int
    skip_overlap: bool
    word_collar: int
    region: str
    """`all`, or a digest of the UEM."""
    max_pause: int | None = None
    """The longest pause between timed words that is speech. With None, spans are scored as they are written."""
    equivalences: Equivalences = ()
    optional_words: bool = False
    hypothesis_alternatives: bool = False
    finds_offsets: bool = False
    explain: bool = False
    cross_check: bool = False
    keyword_list: KeywordList | None = None
    keeps_alignment: bool = False

    def __post_init__(self) -> None:
        check_choice("normaliser", self.normalize, [AUTO, *NORMALIZERS])
        if self.unit != AUTO:
            check_choice("unit", self.unit, get_args(TokenUnit))

    def of(self, pair: Pair) -> "ScoreSettings":
        """With the normaliser and the unit that suit the recording's reference, in place of `auto`."""
        return self.of_language(pair.is_english, pair.has_unspaced_script)

    def of_language(self, is_english: bool, has_unspaced_script: bool) -> "ScoreSettings":
        return self._by_language[is_english, has_unspaced_script]

    @cached_property
    def _by_language(self) -> dict[tuple[bool, bool], "ScoreSettings"]:
        settled = {}
        for is_english in False, True:
            for is_unspaced in False, True:
                normalize, unit = self.normalize, self.unit
                if normalize == AUTO:
                    normalize = "english" if is_english and unit != "char" else "basic"
                if unit == AUTO:
                    unit = "mixed" if is_unspaced else "word"
                settled[is_english, is_unspaced] = replace(self, normalize=normalize, unit=unit)
        return settled

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """While the language is open, that of any language."""
        normalize, unit = self.normalize.replace(AUTO, "basic"), self.unit.replace(AUTO, "mixed")
        return Tokenizer(normalize, unit, self.equivalences)

    @cached_property
    def keywords(self) -> tuple[Keyword, ...]:
        if self.keyword_list is None:
            return ()
        return normalized_keywords(self.keyword_list, self.tokenizer)

    @property
    def token_separator(self) -> str:
        return "" if self.unit == "char" else " "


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
