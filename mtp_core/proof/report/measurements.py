"""The measurements in a report: a recomputed number where there is one. A number that is only declared says so."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeGuard, cast

from mtp_core.base.errors import UsageError
from mtp_core.results.checked import located
from mtp_core.results.measurements import ALL, Measures, are_alike, has_same_data, measurement
from mtp_core.results.metrics import computed_as, find_metric
from mtp_core.results.ranges import with_range
from mtp_core.validation.lanes import MOCK_LANE, SCOPED_LANE
from mtp_models.dicts.proof_report import ProofReport, ReportNumber
from mtp_models.dicts.result import MeasurementRow, ScoreGate, WorstRow
from mtp_models.dicts.result import RowCaveat as Caveat

if TYPE_CHECKING:
    from mtp_core.proof.recompute.values import Recomputed, Value

_SECTIONS_WITH_SCOPES = ("stressors", "parity_matrix")


def _rows(report: ProofReport) -> Iterator[MeasurementRow]:
    system, lane = report["provider_mode"], report["lane"]
    declared: Caveat = "mock" if lane == MOCK_LANE else "declared"
    data = _data_of(report)
    if lane != SCOPED_LANE:
        yield measurement(system, "score", report["score"], caveat=declared, data=lane)
    if "measured_score" in report:
        reason = report.get("not_measured_reasons", {}).get("measured_score")
        yield measurement(system, "measured_score", report["measured_score"], reason=reason, data=data)

    numbers = {}
    for number in report.get("numbers", ()):
        if number["section"] == "metrics":
            numbers[number["name"], ALL] = number
        elif number["section"] in _SECTIONS_WITH_SCOPES:
            numbers[number["name"].removeprefix("metrics/"), str(number["row"])] = number
    metrics: dict[str, Any] = dict(report["metrics"])
    qualities: dict[str, Any] = dict(report.get("measured_quality", {}))
    for metric, scope in dict.fromkeys([*((metric, ALL) for metric in metrics), *numbers]):
        if not find_metric(metric):
            continue
        if (metric, scope) in numbers and _is_measured(numbers[metric, scope]):
            yield _recomputed_row(system, metric, scope, numbers[metric, scope], data)
            continue
        if scope == ALL and (quality := qualities.get(metric)) is not None:
            yield measurement(system, metric, quality, data=data)
            continue
        value = numbers[metric, scope]["declared"] if (metric, scope) in numbers else metrics[metric]
        if _is_number(value):
            yield measurement(system, metric, value, scope=scope, caveat=declared, data=lane)
        else:
            reason = numbers[metric, scope].get("reason") if (metric, scope) in numbers else None
            yield measurement(system, metric, None, scope=scope, reason=reason or "it was not recomputed")
    for number in report.get("numbers", ()):
        if number["section"] == "results" and _is_number(stated := number["declared"]):
            scope, better = f"result={number['row']}", number.get("higher_is_better", True)
            yield measurement(system, number["name"], stated, scope=scope, higher_is_better=better, caveat="declared")


def unlisted_rows(report: ProofReport, found: "Recomputed") -> list[MeasurementRow]:
    """What the evidence gives beyond the manifest's own metrics. It can be gated too."""
    listed = {computed_as(row["metric"]) for row in _rows(report) if row["scope"] == ALL}
    system, data = report["provider_mode"], _data_of(report)
    return [
        _unlisted_row(system, metric, value, data)
        for metric, value in sorted(found.product.items())
        if value.ends and find_metric(metric) and computed_as(metric) not in listed
    ]


def _unlisted_row(system: str, metric: str, value: "Value", data: str) -> MeasurementRow:
    row = measurement(system, metric, value.value, data=data, signature=value.signature or "")
    if value.sample:
        row |= {"interval": value.likely_ends, "sample": value.sample}
    return with_range(row, value.range)


def _data_of(report: ProofReport) -> str:
    """Numbers that rest on another reference, or on other claims, say nothing of a change in the product."""
    corpus = [f"{name}:{count}" for name, count in sorted(report.get("corpus", {}).items())]
    digests = [digest for _, digest in sorted(report.get("reference_digests", {}).items())]
    # What a report does not record is left off the end, and is then not compared.
    parts = [report["lane"], *report.get("claims", ())], corpus, digests
    return " ".join(",".join(part) for part in parts if part)


def check_same_references(report: ProofReport, baseline: ProofReport) -> None:
    """The words that were counted tell two references apart too, where a report has no digest of them."""
    recomputed = {(row["metric"], row["scope"]): row for row in _rows(baseline) if row["signature"]}
    for now in _rows(report):
        earlier = recomputed.get((now["metric"], now["scope"]))
        if not (earlier and now["signature"]):
            continue
        has_other_words = now["metric"] == "wer" and earlier["total"] not in (None, now["total"])
        if not has_same_data(now, earlier) or (has_other_words and are_alike(now, earlier)):
            raise UsageError("the baseline rests on other references or other claims, so it cannot be compared")


def _recomputed_row(system: str, metric: str, scope: str, number: ReportNumber, data: str) -> MeasurementRow:
    row = measurement(
        system,
        metric,
        cast(float | None, number["recomputed"]),
        scope=scope,
        interval=number.get("interval"),
        total=number.get("total"),
        signature=number["signature"] or "",
        data=data,
    )
    if "sample" in number:
        row["sample"] = number["sample"]
    return with_range(row, number.get("range"))


def _is_measured(number: ReportNumber) -> bool:
    return "range" in number or _is_number(number["recomputed"])


def _is_number(value: object) -> TypeGuard[float]:
    return type(value) in (int, float)


def _worst_rows(report: ProofReport, gate: ScoreGate) -> list[WorstRow]:
    if gate["metric"] == "require_verified":
        return [{"name": reason} for reason in report.get("not_verified_reasons", ())]
    if gate["metric"] == "require_publishable":
        return [{"name": reason} for reason in report.get("not_publishable_reasons", ())]
    rows: list[tuple[Any, str]]
    if gate["metric"] == "min_score":
        rows = [(value, f"{name}, declared") for name, value in report["metrics"].items() if name.endswith("_quality")]
        rows += [(value, f"{name}, measured") for name, value in report.get("measured_quality", {}).items()]
    else:
        rows = [
            (number["recomputed"], f"{gate['metric']} in {number['row']}")
            for number in report.get("numbers", ())
            if number["row"] and number["name"].removeprefix("metrics/") == gate["metric"]
        ]
    known = sorted((row for row in rows if _is_number(row[0])), reverse=not gate["higher_is_better"])
    return [{"name": f"{name}: {value:.6g}"} for value, name in known]


REPORT = Measures[ProofReport](
    rows=_rows,
    findings=lambda report: (located(warning, report["manifest_path"]) for warning in report.get("warnings", ())),
    worst_rows=_worst_rows,
)
