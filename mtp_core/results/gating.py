"""The gate engine: limits and a baseline, applied to the measurements of any kind of result."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, TypeVar, cast

from mtp_core.base.errors import UsageError
from mtp_core.base.findings import Finding
from mtp_core.base.json_values import JsonObject
from mtp_core.base.options import option
from mtp_core.base.version import without_version
from mtp_core.base.wording import check_choice, quote
from mtp_core.results import gate_targets
from mtp_core.results.conditions import find_tag
from mtp_core.results.gates import Limit, at_least, at_most, conclude, gate_on, name_of, no_worse_than
from mtp_core.results.kinds import ResultKind
from mtp_core.results.measurements import ALL, has_same_data, measurement
from mtp_core.results.metrics import Metric, computed_as, find_metric, get_metric
from mtp_core.results.ranges import ends_of
from mtp_core.results.reviews import FROM_REVIEW
from mtp_core.validation.documents import DocumentSource
from mtp_models.dicts.result import MeasurementRow, ScoreGate
from mtp_models.dicts.score_result import SharedMeetings

if TYPE_CHECKING:
    from mtp_core.results.saved import Saved

_IMPLAUSIBLE_RATE = 5

Result = TypeVar("Result", bound=Mapping[str, Any])


class GateOptions(TypedDict, total=False):
    """What every function that measures takes. Limits are by metric, and in the metric's unit."""

    at_most: Mapping[str, float] | None
    at_least: Mapping[str, float] | None
    baseline: DocumentSource | None
    tolerance: float | None


class Pair(NamedTuple):
    now: MeasurementRow
    earlier: MeasurementRow
    """It has a value, or a range."""

    @property
    def has_one_review(self) -> bool:
        """This fails a gate and not the command, since a review is drawn from the result."""
        return bool(self.now["signature"]) and sum(FROM_REVIEW in row["signature"] for row in self) == 1

    def gate(self, margin: float, *, obstacle: str | None = None, on_shared_meetings: bool = False) -> ScoreGate:
        limit = no_worse_than(ends_of(self.earlier) or 0, margin, higher_is_better=self.earlier["higher_is_better"])
        if self.earlier["caveat"]:
            obstacle = f"the baseline's {name_of(self.earlier)} is not exact, so it passes no gate"
        elif self.has_one_review:
            whose = "the baseline's" if FROM_REVIEW in self.earlier["signature"] else "this run's"
            obstacle = f"only {whose} {name_of(self.earlier)} comes from a review, so the two cannot be compared"
        return gate_on(self.now, limit, obstacle=obstacle, on_shared_meetings=on_shared_meetings)


@dataclass(frozen=True, kw_only=True)
class Gating:
    """What a caller asked for, checked before any work is done."""

    kind: ResultKind
    limits: Sequence[tuple[str, Limit]]
    metrics: Mapping[str, Metric] | None
    baseline: "Saved | None"
    tolerance: float | None
    gate_systems: gate_targets.SystemNames
    shared_meetings: bool

    def apply(
        self, result: Result, checks: Iterable[ScoreGate] = (), *, more_rows: Sequence[MeasurementRow] = ()
    ) -> Result:
        """Give a result its measurements, its gates and its verdict.

        `checks` are the evaluator's own gates, and `more_rows` the measurements that its details do not hold.
        """
        rows = [*self.kind.measures.rows(result), *more_rows]
        systems = self.gated(dict.fromkeys(row["system"] for row in rows))
        gates = [*checks, *self.limit_gates(rows, systems)]
        pairs, shared = self.pair_with_baseline(result, rows, systems)
        for pair, margin in zip(pairs, self._margins([pair.earlier for pair in pairs]), strict=True):
            _check_alike(pair, has_meetings=self.kind.measures.meetings is not None)
            gates.append(pair.gate(margin, on_shared_meetings=shared is not None))
        self.note_choices(result, systems, shared)
        conclude(self.kind.measures, result, gates, rows)
        return result

    def check_scopes(self, scopes: Collection[str]) -> None:
        """For an evaluator that knows its conditions before it starts on a long job."""
        for name, _ in self.limits:
            if "@" in name:
                find_tag(name.partition("@")[2], sorted(set(scopes)))

    def gated(self, systems: Collection[str]) -> list[str]:
        return gate_targets.gated_systems(systems, self.gate_systems)

    def limit_gates(self, rows: Sequence[MeasurementRow], systems: Sequence[str]) -> list[ScoreGate]:
        scopes = sorted({row["scope"] for row in rows} - {ALL})
        by_place = {(row["system"], computed_as(row["metric"]), row["scope"]): row for row in reversed(rows)}
        gates = []
        for system in systems:
            for name, limit in self.limits:
                metric, has_condition, condition = name.partition("@")
                if self.metrics is None:
                    check_choice("metric", metric, dict.fromkeys(row["metric"] for row in rows))
                scope = find_tag(condition, scopes) if has_condition else ALL
                row = by_place.get((system, computed_as(metric), scope))
                absent = measurement(system, metric, None, scope=scope, higher_is_better=not limit.is_ceiling)
                gates.append(gate_on(row or absent, limit, name=name))
        return gates

    def pair_with_baseline(
        self, result: Mapping[str, Any], rows: Sequence[MeasurementRow], systems: Sequence[str]
    ) -> tuple[list[Pair], SharedMeetings | None]:
        """Each value of the baseline beside today's; and the meetings that they are of, if those are not all."""
        if self.baseline is None or not systems:
            return [], None
        measures, earlier_measures = self.kind.measures, self.baseline.kind.measures
        shared = self.share_meetings(measures.meetings(result) if measures.meetings else {})
        if shared:
            rows = list(measures.rows_on_meetings(result, shared["compared"]))
            earlier_rows = list(earlier_measures.rows_on_meetings(self.baseline.value, shared["compared"]))
        else:
            earlier_rows = self.baseline.measurements
        now, earlier = _by_system(rows), _by_system(earlier_rows)
        pairs = [pair for name in systems for pair in _pairs(now[name], gate_targets.baseline_of(name, earlier))]
        from mtp_core.results.migration import with_unclear_rows_of  # Only a baseline needs it.

        return [Pair(row, with_unclear_rows_of(row, before, self.baseline.value)) for row, before in pairs], shared

    def share_meetings(self, now: Mapping[str, str | None]) -> SharedMeetings | None:
        """None unless that was asked for, and the baseline has other meetings."""
        if not (self.shared_meetings and self.baseline and self.baseline.kind.measures.meetings):
            return None
        earlier = self.baseline.kind.measures.meetings(self.baseline.value)
        if now.keys() == earlier.keys():
            return None
        shared = gate_targets.share_meetings(now, earlier)
        for meeting in shared["compared"]:
            digest, earlier_digest = now[meeting], earlier[meeting]
            if not digest or not earlier_digest:
                raise UsageError(
                    "the baseline does not record each meeting's reference; make it again with this release"
                )
            # A digest is longer if a metric read the words too.
            if not (digest.startswith(earlier_digest) or earlier_digest.startswith(digest)):
                raise UsageError(f"the reference of {quote(meeting)} has changed since the baseline was scored")
        return shared

    def note_choices(self, result: Mapping[str, Any], gated: Sequence[str], shared: SharedMeetings | None) -> None:
        """Say in the result which systems and meetings the gates are on, and which of the baseline's they miss."""
        members = cast(JsonObject, result)
        notices: list[Finding] = []
        if self.kind.systems == "list" and self.gate_systems:
            members["gate_systems"] = list(gated)
        if self.baseline:
            notices += self._unused_of_baseline(result, gated, _by_system(self.baseline.measurements))
        if shared:
            members["shared_meetings"] = shared
            notices.append(gate_targets.shared_meetings_notice(shared))
        whose = {"system": gated[0]} if self.kind.systems == "list" else {}
        members["findings"] = [*result.get("findings", ()), *(whose | notice.to_dict() for notice in notices)]

    def _unused_of_baseline(
        self, result: Mapping[str, Any], gated: Sequence[str], earlier: Mapping[str, list[MeasurementRow]]
    ) -> Iterator[Finding]:
        """The baseline's systems and metrics on which there is no gate."""
        has_systems = self.kind.systems == "list"
        if has_systems:
            yield from gate_targets.missing_systems_notices([system["name"] for system in result["systems"]], earlier)
        if not earlier:
            return
        for system in gated:
            if inexact := _inexact_metrics(gate_targets.baseline_of(system, earlier)):
                message = f"no gate on {', '.join(inexact)}, which the baseline only estimates"
                yield Finding(rule="not-compared", message=message, system=system if has_systems else None)

    def _margins(self, earlier: Sequence[MeasurementRow]) -> list[float]:
        """For rates and scores alone, the tolerance is a difference. Beside another unit it is a share of each.

        Otherwise the 20 % that a latency needs would let a word error rate go from 5 % to 25 %.
        """
        tolerance = self.tolerance or 0
        if all(get_metric(row["metric"]).unit in ("ratio", "points") for row in earlier):
            return [tolerance] * len(earlier)
        return [tolerance * abs(row["value"] or 0) for row in earlier]


def prepare_gates(
    kind: ResultKind,
    *,
    metrics: Mapping[str, Metric] | None = None,
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
    baseline: DocumentSource | None = None,
    tolerance: float | None = None,
    gate_systems: gate_targets.SystemNames = None,
    shared_meetings: bool = False,
) -> Gating:
    """Refuse a gate that makes no sense. `metrics` are those that the command knows; by default, those it measures."""
    limits = _limits(at_most or {}, at_least or {})
    for name, limit in limits:
        metric_id = name.partition("@")[0]
        if metrics is not None:
            check_choice("metric", metric_id, metrics)
        _check_limit(name, limit, metrics[metric_id] if metrics else get_metric(metric_id))
    if tolerance is not None and not 0 <= tolerance <= kind.widest_tolerance:
        raise UsageError(f"the tolerance is from 0 to {kind.widest_tolerance:g}, so {tolerance:g} cannot be meant")
    if baseline is None and tolerance:
        raise UsageError("a tolerance needs a baseline")
    if baseline is None and shared_meetings:
        raise UsageError(f"{option('shared_meetings')} needs a baseline")
    earlier = None
    if baseline is not None:
        from mtp_core.results.saved import read_baseline  # Only a baseline needs the validator.

        earlier = read_baseline(baseline, kind)
    return Gating(
        kind=kind,
        limits=limits,
        metrics=metrics,
        baseline=earlier,
        tolerance=tolerance,
        gate_systems=gate_systems,
        shared_meetings=shared_meetings,
    )


def _limits(ceilings: Mapping[str, float], floors: Mapping[str, float]) -> list[tuple[str, Limit]]:
    limits = [(name, at_most(value)) for name, value in ceilings.items()]
    return limits + [(name, at_least(value)) for name, value in floors.items()]


def _check_limit(name: str, limit: Limit, metric: Metric) -> None:
    """Refuse a limit that no product could break, such as a loss of 5 where 5 % is meant."""
    if limit.is_ceiling == metric.higher_is_better:
        bound, better = ("maximum", "higher") if limit.is_ceiling else ("minimum", "lower")
        raise UsageError(f"a {bound} on {quote(name)} gates the wrong way, since {better} is better")
    value = limit.value
    if not isinstance(value, int | float) or not math.isfinite(value) or (value < 0 and metric.unit != "%"):
        raise UsageError(f"the limit of {name} must be a number from 0 up, not {value!r}")
    if metric.unit == "ratio" and (value >= _IMPLAUSIBLE_RATE or (value > 1 and not metric.may_exceed_one)):
        raise UsageError(f"the limit of {name} is a fraction, such as 0.15 for 15%, so {value:g} cannot be meant")
    if metric.unit == "points" and not (value == 0 or 1 <= value <= 100):
        raise UsageError(f"{name} runs from 0 to 100, so {value:g} is no useful limit")


def _by_system(rows: Iterable[MeasurementRow]) -> dict[str, list[MeasurementRow]]:
    by_system: dict[str, list[MeasurementRow]] = {}
    for row in rows:
        by_system.setdefault(row["system"], []).append(row)
    return by_system


def _pairs(rows: Sequence[MeasurementRow], earlier_rows: Sequence[MeasurementRow]) -> Iterator[Pair]:
    """Each scope is compared, since a pooled gain can hide a loss."""
    now = {(row["metric"], row["scope"]): row for row in rows}
    comparable = [row for row in earlier_rows if (row["metric"], ALL) in now and _is_gated_by_baseline(row)]
    if not comparable:
        raise UsageError("the baseline has a value for none of the metrics of this run")
    # An estimate would fail its gate whatever this run scores. It does only if there is nothing else to go by.
    for earlier in [row for row in comparable if not row["caveat"]] or comparable:
        metric, scope = earlier["metric"], earlier["scope"]
        absent = measurement(
            rows[0]["system"],
            metric,
            None,
            scope=scope,
            reason=now[metric, ALL]["reason"] or f"no recording has the tag {quote(scope)}",
            higher_is_better=earlier["higher_is_better"],
        )
        yield Pair(now.get((metric, scope), absent), earlier)


def _inexact_metrics(rows: Iterable[MeasurementRow]) -> list[str]:
    return list(dict.fromkeys(row["metric"] for row in rows if row["caveat"] and _is_gated_by_baseline(row)))


def _is_gated_by_baseline(row: MeasurementRow) -> bool:
    metric = find_metric(row["metric"])
    is_measured = ends_of(row) is not None and row["caveat"] not in ("declared", "mock")
    return is_measured and not (metric and metric.depends_on_machine)


def _check_alike(pair: Pair, *, has_meetings: bool) -> None:
    now, earlier = pair
    if now["data"] and not has_same_data(now, earlier):
        message = "the baseline was scored on another reference, or on an earlier version of this one"
        raise UsageError(f"{message}; {gate_targets.offer_shared_meetings()}" if has_meetings else message)
    if pair.has_one_review:
        return
    if now["signature"] and without_version(now["signature"]) != without_version(earlier["signature"]):
        before = quote(earlier["signature"])
        raise UsageError(f"the baseline has the signature {before}, and this run {quote(now['signature'])}")
