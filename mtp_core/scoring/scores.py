"""One system's scores."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import polars as pl

from mtp_core.base.findings import Finding
from mtp_models.dicts.score_result import (
    Explanation,
    KeywordScore,
    MetricScore,
    PeerCheck,
    RecordingInputs,
    ScoreRecipe,
    SpeakerPair,
)

_FRAME = pl.Schema(
    {"recording": pl.String(), "metric": pl.String()}
    | dict.fromkeys(("rate", "errors", "total"), pl.Float64())
    | dict.fromkeys(("is_estimate", "is_upper_bound"), pl.Boolean())
)


class _Deferring:
    """A dataclass whose members without a plain default can be worked out when they are first read."""

    @classmethod
    def deferring(cls, whole: Callable[[], Self], **known: object) -> Self:
        instance = object.__new__(cls)
        vars(instance).update(known, _whole=whole)
        return instance

    if not TYPE_CHECKING:  # A type checker would take any name for a member.

        def __getattr__(self, name):
            if name not in self.__dataclass_fields__:
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            return getattr(self._whole(), name)


@dataclass(frozen=True, kw_only=True)
class Score(_Deferring):
    """One metric, of a recording or pooled. Where `rate` is None, `reason` says why."""

    rate: float | None = None
    errors: float | None = None
    total: float | None = None
    """Words, characters, seconds or speakers."""
    higher_is_better: bool = False
    """If so, the rate is the share that is right."""
    signature: str
    parts: dict[str, float] = field(default_factory=dict)
    """The errors by kind, for WER and DER."""
    mapping: list[tuple[str | None, str | None]] | None = None
    """A recording's pairs of reference and hypothesis speaker. None stands for unlabelled speech."""
    is_estimate: bool = False
    is_upper_bound: bool = False
    reason: str | None = None

    def to_dict(self) -> MetricScore:
        mapping: list[SpeakerPair] | None = None
        if self.mapping is not None:
            mapping = [{"reference": reference, "hypothesis": hypothesis} for reference, hypothesis in self.mapping]
        return {
            "rate": self.rate,
            "errors": self.errors,
            "total": self.total,
            "higher_is_better": self.higher_is_better,
            "signature": self.signature,
            "parts": self.parts,
            "mapping": mapping,
            "is_estimate": self.is_estimate,
            "is_upper_bound": self.is_upper_bound,
            "reason": self.reason,
        }


@dataclass(frozen=True, kw_only=True)
class Scores(_Deferring):
    """One system's scores. `scores["wer"]` is the pooled Score."""

    name: str
    reference_digest: str
    reference_digests: dict[str, str] = field(default_factory=dict, repr=False)
    """By recording."""
    metrics: dict[str, Score]
    left_out: dict[str, Score] = field(default_factory=dict)
    """When no metric was named: those that were not computed, each with its reason."""
    recordings: dict[str, dict[str, Score]] = field(repr=False)
    tags: dict[str, dict[str, Score]] = field(default_factory=dict, repr=False)
    inputs: dict[str, RecordingInputs] = field(default_factory=dict, repr=False)
    findings: list[Finding]
    explanation: Explanation | None = field(default=None, repr=False)
    cross_check: list[PeerCheck] | None = field(default=None, repr=False)
    recipe: ScoreRecipe | None = field(default=None, repr=False, compare=False)
    keywords: list[KeywordScore] | None = field(default=None, repr=False)
    """With `keywords`: each keyword's counts, the most missed first."""
    alignment: pl.DataFrame | None = field(default=None, repr=False, compare=False)
    """With `alignment` or `explain`: a row for each aligned word."""
    _like_baseline: "Callable[[Mapping[str, Any]], Scores] | None" = field(default=None, repr=False, compare=False)
    """Scores again, with the settings of a baseline in place of those that the caller left open."""

    def __getitem__(self, metric: str) -> Score:
        return self.left_out.get(metric) or self.metrics[metric]

    def __iter__(self) -> Iterator[str]:
        return iter(self.metrics)

    @property
    def frame(self) -> pl.DataFrame:
        """A row for each recording and metric."""
        rows = [
            (recording, name, score.rate, score.errors, score.total, score.is_estimate, score.is_upper_bound)
            for recording, scores in self.recordings.items()
            for name, score in scores.items()
        ]
        return pl.DataFrame(rows, schema=_FRAME, orient="row")
