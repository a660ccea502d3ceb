"""What a system used, over all the items that it transcribed."""

import math
from collections.abc import Collection

from mtp_models.dicts.run_attempt import RunAttempt
from mtp_models.dicts.score_result import Resources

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
