"""One system's scores."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import Notice
from mtp_core.metrics.counts import Counts
from mtp_core.scoring.settings import METRICS

_FRAME = pl.Schema(
    {"recording": pl.String(), "metric": pl.String()}
    | dict.fromkeys(("rate", "errors", "total"), pl.Float64())
    | dict.fromkeys(("is_estimate", "is_upper_bound"), pl.Boolean())
)


@dataclass(frozen=True, kw_only=True)
class Score:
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

    def to_dict(self) -> JsonObject:
        pairs = (
            None
            if self.mapping is None
            else [{"reference": ours, "hypothesis": theirs} for ours, theirs in self.mapping]
        )
        return vars(self) | {"mapping": pairs}


@dataclass(frozen=True, kw_only=True)
class Scores:
    """One system's scores. `scores["wer"]` is the pooled Score."""

    name: str
    reference_digest: str
    metrics: dict[str, Score]
    left_out: dict[str, Score] = field(default_factory=dict)
    """When no metric was named: those that were not computed, each with its reason."""
    recordings: dict[str, dict[str, Score]] = field(repr=False)
    tags: dict[str, dict[str, Score]] = field(default_factory=dict, repr=False)
    inputs: dict[str, JsonObject] = field(default_factory=dict, repr=False)
    findings: list[Notice]
    explanation: JsonObject | None = field(default=None, repr=False)
    cross_check: list[JsonObject] | None = field(default=None, repr=False)
    recipe: JsonObject | None = field(default=None, repr=False, compare=False)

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


def score_of(name: str, counts: Counts, signature: str, *, is_estimate: bool) -> Score:
    wrong = counts.errors / counts.total if counts.total else None
    return Score(
        rate=1 - wrong if wrong is not None and METRICS[name].is_accuracy else wrong,
        errors=counts.errors,
        total=counts.total,
        higher_is_better=METRICS[name].is_accuracy,
        signature=signature,
        parts=counts.parts,
        mapping=counts.mapping,
        is_estimate=is_estimate,
        is_upper_bound=counts.is_upper_bound,
        reason=None
        if counts.total
        else "no words are aligned"
        if name == "wder"
        else "the reference has nothing to score",
    )
