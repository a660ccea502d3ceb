"""The systems of a test set side by side."""

import math
import statistics

from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import counted, quote


def compare_systems(cases: list[JsonObject]) -> list[JsonObject]:
    """A system has a score only if it has one in every meeting, so that all are measured on the same ones."""
    meetings = list(dict.fromkeys(case["meeting"] for case in cases))
    systems, first = [], None
    for name in dict.fromkeys(case["system"] for case in cases):
        own = {case["meeting"]: case for case in cases if case["system"] == name}
        lacking = [meeting for meeting in meetings if own.get(meeting, {}).get("overall_score") is None]
        scores = [] if lacking else [own[meeting]["overall_score"] for meeting in meetings]
        reason = None
        if lacking:
            why = own[lacking[0]]["reason"] if lacking[0] in own else "it has no output"
            reason = f"no score in {counted(len(lacking), 'meeting')}; in {quote(lacking[0])}, {why}"
        systems.append(
            {
                "name": name,
                "overall_score": statistics.fmean(scores) if scores else None,
                "reason": reason,
                **(_mean_against(scores, first) if scores else {"interval": None, "against_first": None}),
                "metrics": {
                    metric: _metric([case["metrics"][metric] for case in own.values()], len(own) == len(meetings))
                    for metric in cases[0]["metrics"]
                },
            }
        )
        first = (scores or None) if len(systems) == 1 else first
    return systems


def _mean_against(scores: list[float], first: list[float] | None) -> JsonObject:
    """The interval of the mean, and its paired difference from the first system's."""
    import numpy as np

    from mtp_core.metrics.bootstrap import spreads

    counts = np.array([(score, 1) for score in scores], float)
    if not first:
        return {"interval": spreads([(counts, None)], seed=0)[0].interval, "against_first": None}
    (spread,) = spreads([(counts, np.array([(score, 1) for score in first], float))], seed=0)
    difference = (math.fsum(scores) - math.fsum(first)) / len(scores)
    return {
        "interval": spread.interval,
        "against_first": {"difference": difference, "interval": spread.difference_interval, "p_value": spread.p_value},
    }


def _metric(summaries: list[JsonObject], has_every_meeting: bool) -> JsonObject:
    applicable = [own for own in summaries if own["status"] != "not_applicable"]
    is_whole = has_every_meeting and all(own["status"] == "scored" for own in applicable)
    return {
        "status": "not_applicable" if not applicable else "scored" if is_whole else "unscored",
        "score": statistics.fmean(own["score"] for own in applicable) if applicable and is_whole else None,
        "meetings": len(applicable),
        "unstable": any(own["unstable"] for own in applicable),
    }
