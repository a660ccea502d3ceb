"""What the page of a proof report shows."""

from datetime import UTC, datetime

from mtp_core.base.json_values import JsonObject
from mtp_core.results.saved import Saved, digests_in
from mtp_core.validation.contracts import MANIFEST, get_contract

_GROUPS = {
    "Speech and speakers": "VoiceMetrics",
    "Latency": "LatencyMetrics",
    "Picture and sound": "AudioVisualMetrics",
    "Notes": "NotesMetrics",
}
_MEASURED_WITH = {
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
_LAST_MOMENT = 2**37


def proof_view(saved: Saved) -> JsonObject:
    report, contract = saved.value, get_contract(MANIFEST)
    # A report from before recomputation has no `numbers`, and all of its own are declared.
    numbers = {
        ("metrics", None, name): {"declared": own, "status": "declared"} for name, own in report["metrics"].items()
    }
    numbers |= {(own["section"], own["row"], own["name"]): own for own in report.get("numbers", ())}
    metrics = {name: own for (section, _, name), own in numbers.items() if section == "metrics"}
    detailed = contract.vocabulary("DetailedMetric")
    homes = {name: group for group in _GROUPS.values() for name in contract.vocabulary(group)}
    qualities = contract.definition("QualityMetrics")["properties"]
    reasons = report.get("not_verified_reasons", ["this report holds no recomputed number"])
    return {
        "made": datetime.fromtimestamp(min(report["generated_at_unix"], _LAST_MOMENT), UTC).strftime(
            "%Y-%m-%d %H:%M UTC"
        ),
        "numbers": numbers,
        "metrics": metrics,
        "recomputed": sum(metrics.get(name, {}).get("status") == "recomputed" for name in detailed),
        "detailed": len(detailed),
        "not_verified": reasons,
        "qualities": {name: own["x-shown-with"] for name, own in qualities.items()},
        "groups": {
            heading: [name for name in detailed if _MEASURED_WITH.get(name, homes[name]) == group]
            for heading, group in _GROUPS.items()
        },
        "evidence_types": contract.vocabulary("EvidenceType"),
        "route_tables": _ROUTE_TABLES,
        "digests": sorted(digests_in(report), key=lambda own: own["path"]),
        "regressions": [
            (row["system"], worse)
            for row in report["baseline_comparisons"]
            if row["comparison_type"] == "internal_baseline"
            and (worse := [name for name, own in _compared(row).items() if own.get("regression") is True])
        ],
        "compared": [(row, _compared(row)) for row in report["baseline_comparisons"]],
    }


def _compared(row: JsonObject) -> dict[str, JsonObject]:
    computed = row.get("computed_metrics")
    known = computed if isinstance(computed, dict) else {}
    order = get_contract(MANIFEST).vocabulary("BaselineMetric")
    return {name: known[name] for name in order if isinstance(known.get(name), dict)}
