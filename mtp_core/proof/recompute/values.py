"""A recomputed value, and when a declared one agrees with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.base.version import signature_of
from mtp_core.base.wording import listing, quote
from mtp_core.results.gates import is_worse
from mtp_core.results.metrics import get_metric
from mtp_core.results.ranges import ends_of_span, range_text, why_no_value
from mtp_core.validation.results import Fault
from mtp_models.dicts.measurement import MetricBasis
from mtp_models.dicts.notes_result import ScoreRange
from mtp_models.dicts.proof_report import Caveat, ScoredCorpus
from mtp_models.dicts.result import MeasurementRow, RowSample

if TYPE_CHECKING:
    from mtp_core.scoring.corpus import Corpus, CorpusScorer
    from mtp_core.scoring.scores import Scores

RATIO_TOLERANCE = 0.005
RELATIVE_TOLERANCE = 0.01
REGRESSION_TOLERANCE = 0.01

_DIGITS = 6
_ROUNDING = 1e-9


@dataclass(frozen=True, kw_only=True)
class Value:
    """What the evidence gives for one place in the manifest. Where `value` is None, `reason` says why."""

    value: Any = None
    signature: str | None = None
    files: tuple[str, ...] = ()
    reason: str | None = None
    is_ratio: bool = True
    is_strict: bool = False
    """Whether the manifest may not declare it unless the evidence gives it."""
    basis: MetricBasis | None = None
    range: ScoreRange | None = None
    sample: RowSample | None = None
    """Of an estimate from a review. Its interval is in `basis`."""
    is_recorded: bool = False
    """Whether it is taken from what `mtp run` recorded, and cannot be computed again."""
    why_it_may_differ: str | None = None
    """From an honest value that was computed on another machine."""

    @property
    def ends(self) -> list[float]:
        """The lowest and the highest that a number can be. Empty if the evidence gives neither a value nor a range."""
        if self.range:
            return ends_of_span(self.range)
        return [] if self.value is None else [self.value] * 2

    @property
    def likely_ends(self) -> list[float]:
        """Those that must meet a limit. For an estimate, they are the ends of its interval."""
        return (self.basis["interval"] if self.sample and self.basis else None) or self.ends


Values = dict[str, Value]
"""By the name of a metric."""
Memo = dict[str, Any]
"""What was computed, by the call that computed it."""


class ScoredTranscript(NamedTuple):
    values: Values
    by_stressor: dict[str, Values]
    scorer: "CorpusScorer"
    corpus: "Corpus"
    scores: "Scores"


@dataclass
class Recomputed:
    values: dict[JsonPath, Value] = field(default_factory=dict)
    """By their place in the manifest."""
    report_only: dict[JsonPath, Value] = field(default_factory=dict)
    """Those that have no place in the manifest, by the report's section, row and name."""
    product: Values = field(default_factory=dict)
    """All that was measured of the product, declared or not."""
    quality: Values = field(default_factory=dict)
    qa_verdicts: Values = field(default_factory=dict)
    """By flow."""
    speech: dict[str, ScoredTranscript] = field(default_factory=dict)
    """By system, with the product first."""
    audio: dict[str, Path] = field(default_factory=dict)
    """By recording."""
    listed_files: set[str] = field(default_factory=set)
    """The files that a pairs file names."""
    corpus: ScoredCorpus | None = None
    reference_digests: dict[str, str] = field(default_factory=dict)
    """By source."""
    stated: dict[str, list[MeasurementRow]] = field(default_factory=dict)
    """By name, the numbers of each result that the manifest cites, and that nothing recomputes."""
    caveats: list[Caveat] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    rows: dict[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    """By section, the whole rows that the evidence gives."""
    results: dict[str, JsonObject] = field(default_factory=dict)
    """The results that rows can cite: that of `notes`, and each route's comparison by the route's id."""


def measured(
    name: str,
    number: float | None,
    signature: str,
    files: tuple[str, ...],
    reason: str | None,
    basis: MetricBasis | None,
) -> Value:
    is_ratio = get_metric(name).unit == "ratio"
    if number is None:
        return Value(reason=reason, is_ratio=is_ratio)
    return Value(value=round(number, _DIGITS), signature=signature, files=files, is_ratio=is_ratio, basis=basis)


def complement(found: Value) -> Value:
    """One less the value, and never below 0."""

    def flipped(number: float) -> float:
        return max(round(1 - number, _DIGITS), 0.0)

    basis = found.basis
    if basis and (interval := basis["interval"]):
        basis = basis.copy()
        basis["interval"] = [flipped(edge) for edge in reversed(interval)]
    span = found.range
    if span:
        span = span | {"low": flipped(span["high"]), "high": flipped(span["low"])}
    if found.value is None and span:
        return replace(found, basis=basis, range=span, reason=why_no_value(ends_of_span(span)))
    return replace(found, value=flipped(found.value), basis=basis, range=span)


def signature(method: str, **settings: object) -> str:
    return signature_of(method, *(f"{key}:{value}" for key, value in settings.items()))


def is_regression(name: str, current: Value, earlier: Value, tolerance: float) -> bool:
    """`tolerance` is a difference for a ratio, and a share of the earlier value for any other quantity."""
    metric = get_metric(name)
    if metric.unit != "ratio":
        tolerance *= earlier.value
    return is_worse(current.ends, earlier.ends, tolerance, higher_is_better=metric.higher_is_better)


def shown(found: Value) -> str:
    return range_text(found.likely_ends) if found.range or found.sample else f"{found.value:g}"


def why_it_stays_declared(declared: Any, found: Value) -> str | None:
    """For a number that the evidence neither gives nor rules out."""
    if declared is None or (found.value is not None and _agrees(declared, found)):
        return None
    if not found.range:
        return found.reason if found.value is None else None
    if not _is_in_range(declared, found):
        return None
    return found.reason or f"the unclear rows allow {range_text(found.ends)}, and the others give {found.value:g}"


def _is_in_range(declared: Any, found: Value) -> bool:
    if not found.range or type(declared) not in (int, float):
        return False
    allowed = RATIO_TOLERANCE + _ROUNDING
    return bool(found.range["low"] - allowed <= declared <= found.range["high"] + allowed)


def mismatch(declared: Any, found: Value) -> str | None:
    """Why the declared value is not the recomputed one, if it is not."""
    if not found.ends:
        if found.is_strict:
            return f"is declared as {quote(declared)}, but cannot be recomputed: {found.reason}"
        return None
    if _agrees(declared, found) or _is_in_range(declared, found):
        return None
    source = "the evidence"
    if found.files:
        source = listing(found.files)
    recomputed = range_text(found.ends) if found.value is None else quote(found.value)
    message = f"is declared as {quote(declared)}, but is {recomputed} when recomputed from {source}"
    if found.reason and found.value is not None:
        message += f" ({found.reason})"
    if found.why_it_may_differ:
        message += f"; {found.why_it_may_differ}"
    return message


def _agrees(declared: Any, found: Value) -> bool:
    if type(found.value) is float and type(declared) in (int, float):
        allowed = RATIO_TOLERANCE if found.is_ratio else RELATIVE_TOLERANCE * abs(found.value)
        return bool(abs(declared - found.value) <= allowed + _ROUNDING)
    # In Python, True equals 1.
    return declared == found.value and isinstance(declared, bool) == isinstance(found.value, bool)


def computed_metrics(values: dict[JsonPath, Value], row: JsonPath) -> dict[str, JsonObject]:
    """A baseline row's member of that name."""
    table: dict[str, JsonObject] = {}
    for path, value in values.items():
        if path[:3] == (*row, "computed_metrics"):
            name, side = path[3:]
            metric = table.setdefault(str(name), {})
            metric[str(side)] = value.value
            if value.value is None and not metric.get("reason"):
                metric["reason"] = value.reason
    return table
