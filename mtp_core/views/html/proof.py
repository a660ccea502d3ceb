"""What the page of a proof report shows."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime
from typing import Any, cast

from mtp_core.results.claims import CLAIMED_METRICS, CLAIMS, QUALITIES, RESOURCE_METRICS
from mtp_core.results.conditions import CLEAN
from mtp_core.results.saved import Saved, digests_in
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_core.validation.lanes import REAL_LANE, SCOPED_LANE, declared_score
from mtp_core.views.html.proof_headline import bare_number, headline
from mtp_core.views.html.view import Context, PageOptions, View
from mtp_models.dicts.common import Finding
from mtp_models.dicts.proof_report import ProofReport, ReportNumber

_HEADINGS = {
    "VoiceMetrics": "Speech and speakers",
    "LatencyMetrics": "Latency",
    "AudioVisualMetrics": "Picture and sound",
    "NotesMetrics": "Notes",
}
# The contract files these under `VoiceMetrics`. The page shows them with the metrics that share their evidence.
_SHOWN_UNDER = {
    "active_speaker_accuracy": "AudioVisualMetrics",
    "notes_factuality": "NotesMetrics",
    "action_item_extraction": "NotesMetrics",
}
_ROUTE_TABLES = {
    "Error rates": ("wer", "cer", "der", "jer", "cp_wer", "wder"),
    "Speed and reliability": (
        *("ttfa_ms", "final_transcript_latency_ms", "first_note_latency_ms"),
        *("failure_rate", "dropout_rate", "retry_count"),
    ),
    "Resources": ("cpu_percent", "memory_mb", "cloud_cost_usd", "network_bytes", "battery_percent_delta"),
}
# `datetime` cannot hold every time that the contract allows.
_LATEST_TIME = 2**37

_Place = tuple[str, str | None, str]
"""A section, a row and a name."""


def _prepare(saved: Saved, options: PageOptions) -> Context:
    report, contract = cast(ProofReport, saved.value), get_contract(MANIFEST)
    numbers = _numbers_by_place(report)
    top = headline(report, _metrics_among(numbers))
    if options.problems:
        numbers = {place: _as_only_stated(number) for place, number in numbers.items()}
    metrics = _metrics_among(numbers)
    groups = _claim_groups(metrics) if report["lane"] == SCOPED_LANE else _metric_groups(report)
    shown = []
    for names in groups.values():
        shown += names
    statuses = Counter(metrics[name]["status"] for name in shown if name in metrics)
    qualities = contract.definition("QualityMetrics")["properties"]
    made = datetime.fromtimestamp(min(report["generated_at_unix"], _LATEST_TIME), UTC)
    return {
        "made": made.strftime("%Y-%m-%d %H:%M UTC"),
        "numbers": numbers,
        "metrics": metrics,
        "headline": top,
        "declared_score": declared_score(report["metrics"]) if report["lane"] == REAL_LANE else None,
        "problems": options.problems,
        "recomputed": statuses["recomputed"],
        "recorded": statuses["recorded"],
        "detailed": len(shown),
        "not_verified": report.get("not_verified_reasons", ["this report holds no recomputed number"]),
        "warnings": [{"rule": row["rule"], "text": _warning_text(row, report)} for row in report.get("warnings", ())],
        "stressors": _rows_of(numbers, "stressors"),
        "stressor_metrics": [name for name in shown if any(key[::2] == ("stressors", name) for key in numbers)],
        "baselines": _rows_of(numbers, "baselines"),
        "qualities": {name: quality["x-shown-with"] for name, quality in qualities.items()},
        "groups": groups,
        "evidence_types": contract.vocabulary("EvidenceType"),
        "route_tables": _route_tables(report),
        "digests": sorted(digests_in(report), key=lambda digest: digest["path"]),
        "regressions": _regressions(report),
        "compared": [(row, _compared_metrics(row)) for row in report["baseline_comparisons"]],
    }


def _numbers_by_place(report: ProofReport) -> dict[_Place, ReportNumber]:
    """A report without `numbers` has only declared metrics."""
    numbers: dict[_Place, ReportNumber] = {}
    for name, value in report["metrics"].items():
        numbers["metrics", None, name] = bare_number(name, declared=cast(float | None, value))
    for number in report.get("numbers", ()):
        numbers[number["section"], number["row"], number["name"]] = number
    return numbers


def _metrics_among(numbers: dict[_Place, ReportNumber]) -> dict[str, ReportNumber]:
    return {name: number for (section, _, name), number in numbers.items() if section == "metrics"}


def _as_only_stated(number: ReportNumber) -> ReportNumber:
    """In a report that does not hold, the word `recomputed` is a claim like any other."""
    number = number.copy()
    number.pop("range", None)
    if number["status"] == "declared":
        return number
    stated = number["recomputed"] if number["declared"] is None else number["declared"]
    return number | {"status": "declared", "declared": stated}


def _rows_of(numbers: Iterable[_Place], section: str) -> list[str | None]:
    """With the clean condition first."""
    rows = dict.fromkeys(row for of_section, row, _ in numbers if of_section == section)
    return sorted(rows, key=lambda row: row != CLEAN)


def _warning_text(warning: Finding, report: ProofReport) -> str:
    message = warning["message"]
    subject = report.get("warning_subjects", {}).get(warning["pointer"])
    if subject and message.startswith(("is ", "stays ")):
        return f"{subject} {message}"
    if subject:
        return f"{subject}: {message}"
    if warning["pointer"].startswith("/recompute/"):  # These name their files and settings.
        return message
    return f"`{warning['pointer']}` {message}"


def _claim_groups(metrics: Collection[str]) -> dict[str, list[str]]:
    """The scoped lane's metrics, by heading. The qualities repeat them, and are left out."""
    groups = {claim.label: claim.metrics for claim in CLAIMS.values()}
    groups["Speed and resources, as the run recorded them"] = RESOURCE_METRICS
    listed = {*CLAIMED_METRICS, *RESOURCE_METRICS, *QUALITIES}
    groups["Other metrics"] = tuple(name for name in metrics if name not in listed)
    shown = {heading: [name for name in names if name in metrics] for heading, names in groups.items()}
    return {heading: names for heading, names in shown.items() if names}


def _metric_groups(report: ProofReport) -> dict[str, list[str]]:
    """By heading: the required metrics, and the optional ones that the report has."""
    contract = get_contract(MANIFEST)
    required = contract.vocabulary("DetailedMetric")
    groups: dict[str, list[str]] = {heading: [] for heading in _HEADINGS.values()}
    for group in _HEADINGS:
        for name in contract.vocabulary(group):
            if name in required or name in report["metrics"]:
                groups[_HEADINGS[_SHOWN_UNDER.get(name, group)]].append(name)
    return groups


def _route_tables(report: ProofReport) -> dict[str, tuple[str, ...]]:
    """By heading: the metrics of a table. Optional metrics get a table at the end."""
    definition = get_contract(MANIFEST).definition("RouteMetrics")
    routes = [route for route in report["parity_matrix"] if route["status"] != "skip"]
    optional = [name for name in definition["properties"] if name not in definition["required"]]
    declared = tuple(name for name in optional if any(name in route["metrics"] for route in routes))
    return {heading: names for heading, names in (_ROUTE_TABLES | {"Other metrics": declared}).items() if names}


def _regressions(report: ProofReport) -> list[tuple[str, list[str]]]:
    """Each internal baseline that beats the product, with the metrics on which it does."""
    regressions = []
    for row in report["baseline_comparisons"]:
        worse = [name for name, metric in _compared_metrics(row).items() if metric.get("regression") is True]
        if worse and row["comparison_type"] == "internal_baseline":
            regressions.append((row["system"], worse))
    return regressions


def _compared_metrics(row: Mapping[str, Any]) -> dict[str, dict[str, object]]:
    computed = row.get("computed_metrics")
    if not isinstance(computed, dict):
        return {}
    order = get_contract(MANIFEST).vocabulary("BaselineMetric")
    return {name: computed[name] for name in order if isinstance(computed.get(name), dict)}


VIEW = View(title="Proof report", template="proof.html", prepare=_prepare)
