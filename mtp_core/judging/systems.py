"""The systems of a test set side by side."""

import statistics

from mtp_core.validation.findings import JsonObject
from mtp_core.wording import counted, quote


def compare_systems(cases: list[JsonObject]) -> list[JsonObject]:
    """A system has a score only if it has one in every meeting, so that all are measured on the same ones."""
    from mtp_core.metrics.means import mean_against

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
                **(mean_against(scores, first) if scores else {"interval": None, "against_first": None}),
                "metrics": {
                    metric: _metric([case["metrics"][metric] for case in own.values()], len(own) == len(meetings))
                    for metric in cases[0]["metrics"]
                },
            }
        )
        first = (scores or None) if len(systems) == 1 else first
    return systems


def _metric(summaries: list[JsonObject], has_every_meeting: bool) -> JsonObject:
    applicable = [own for own in summaries if own["status"] != "not_applicable"]
    is_whole = has_every_meeting and all(own["status"] == "scored" for own in applicable)
    return {
        "status": "not_applicable" if not applicable else "scored" if is_whole else "unscored",
        "score": statistics.fmean(own["score"] for own in applicable) if applicable and is_whole else None,
        "meetings": len(applicable),
        "unstable": any(own["unstable"] for own in applicable),
    }
