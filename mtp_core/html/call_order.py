"""Which calls are worst. The limits here only order a page; they pass or fail nothing."""

from typing import NamedTuple

from mtp_core.base.json_values import JsonObject

# For each metric: its ideal value, and one that is plainly poor.
_IDEAL_AND_POOR = {
    "dropped_call_count": (0, 0.02),
    "outage_ratio": (0, 0.02),
    "rebuffer_ratio": (0, 0.02),
    "edge_freeze_ratio": (0, 0.02),
    "pause_ratio": (0, 0.02),
    "concealed_audio_ratio": (0, 0.02),
    "packet_loss_rate": (0, 0.02),
    "outbound_packet_loss_rate": (0, 0.02),
    "one_way_latency_ms": (0, 400),
    "p95_one_way_latency_ms": (0, 400),
    "round_trip_time_ms": (0, 800),
    "jitter_ms": (0, 50),
    "ssim": (1, 0.8),
    "psnr_db": (50, 25),
    "vif": (1, 0.3),
    "vif_scale_0": (1, 0.3),
    "vmaf": (100, 50),
}


class RankedCall(NamedTuple):
    run: JsonObject
    has_failed_gate: bool
    severity: float
    """0 if every metric is ideal, and 1 if the weakest is plainly poor."""
    weakest_metric: str | None


def worst_first(result: JsonObject) -> list[RankedCall]:
    failed = {gate["system"] for gate in result.get("gates", ()) if not gate["passed"]}
    calls = []
    for run in result["runs"]:
        severity, weakest = 0.0, None
        for name, (ideal, poor) in _IDEAL_AND_POOR.items():
            value = run["metrics"].get(name)
            if value is not None and (distance := (value - ideal) / (poor - ideal)) > severity:
                severity, weakest = distance, name
        calls.append(RankedCall(run, run["hashes"]["row_id"] in failed, severity, weakest))
    return sorted(calls, key=lambda call: (not call.has_failed_gate, -call.severity))
