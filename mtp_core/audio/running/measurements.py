"""What a run measures beside its scores: the time and the memory that each system used, and its live numbers."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from mtp_core.measuring.live.measurements import LIVE_METRICS, live_rows, worst_items
from mtp_core.results import metrics
from mtp_core.results.measurements import measurement
from mtp_core.scoring.measurements import SCORES
from mtp_models.dicts.result import MeasurementRow, ScoreGate, WorstRow
from mtp_models.dicts.run_attempt import RunAttempt
from mtp_models.dicts.score_result import Resources, ScoreResult

_SIDE_BY_SIDE = "items ran side by side (`--jobs` or an executor), so they may have slowed each other down"


def total_resources(attempts: Collection[RunAttempt], why_unmeasured: str | None) -> Resources:
    """Failures are left out, since a quick crash would pass for speed."""
    finished = [attempt for attempt in attempts if not attempt["failure"]]
    wall = [seconds for attempt in finished if (seconds := attempt["wall_seconds"]) is not None]
    cpu = [seconds for attempt in finished if (seconds := attempt["cpu_seconds"]) is not None]
    memory = [size for attempt in finished if (size := attempt["peak_memory_mb"]) is not None]
    audio_seconds = math.fsum(attempt["audio_seconds"] for attempt in finished)
    resources: Resources = {
        "real_time_factor": None,
        "cpu_seconds": None,
        "peak_memory_mb": None,
        "audio_seconds": round(audio_seconds, 3),
        "reason": why_unmeasured,
        "timing_caveat": None,
    }
    if not finished:
        resources["reason"] = "the system transcribed no item"
    if wall:
        resources["real_time_factor"] = round(math.fsum(wall) / audio_seconds, 6)
        if not all(attempt["ran_alone"] for attempt in finished):
            resources["timing_caveat"] = _SIDE_BY_SIDE
    if cpu:
        resources["cpu_seconds"] = round(math.fsum(cpu), 3)
    if memory:
        resources["peak_memory_mb"] = round(max(memory), 1)
    return resources


def _rows(result: ScoreResult) -> Iterator[MeasurementRow]:
    audio = result["run"]["audio_digest"][:16]
    for row in SCORES.rows(result):
        yield row | {"data": f"{row['data']} {audio}"} if row["data"] else row
    for system in result["systems"]:
        used: dict[str, Any] = dict(system.get("resources", {}))
        timing = "side_by_side" if used.get("timing_caveat") else "alone"
        for metric in metrics.metrics_of(metrics.RUN):
            signature = f"{metric}|timing:{timing}"
            yield measurement(
                system["name"], metric, used.get(metric), reason=used.get("reason"), signature=signature, data=audio
            )
        yield from live_rows(system, f"{system['reference_digest']} {audio}")


def _rows_on_meetings(result: ScoreResult, meetings: Sequence[str]) -> Iterator[MeasurementRow]:
    yield from SCORES.rows_on_meetings(result, meetings)
    for system in result["systems"]:
        yield from live_rows(system, "", only=set(meetings))


def _worst_rows(result: ScoreResult, gate: ScoreGate) -> Iterator[WorstRow]:
    yield from SCORES.worst_rows(result, gate)
    for system in result["systems"]:
        if system["name"] == gate["system"] and gate["metric"].partition("@")[0] in LIVE_METRICS:
            yield from worst_items(system, gate)


RUN = replace(SCORES, rows=_rows, rows_on_meetings=_rows_on_meetings, worst_rows=_worst_rows)
