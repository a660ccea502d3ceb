"""A system and its baseline, each pooled again over only the meetings that both have."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import quote
from mtp_core.results.choices import share_meetings
from mtp_core.results.metrics import get_metric
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.scores import Score, Scores
from mtp_models.dicts.score_result import SharedMeetings

_ByMeeting = Mapping[str, Mapping[str, Score]]


def digest_of_reference(pair: Pair, *, with_words: bool) -> str:
    """A digest of the turns and the scored time, and after it one of the words, if any metric read them."""
    speech = pair.reference.speech
    turns = hashlib.sha256(ascii(list(speech.labels)).encode())
    for array in speech.speaker, speech.start, speech.end, pair.regions, pair.unscored:
        turns.update(b"|")
        if array is not None:
            turns.update(array.astype("<i8").tobytes())
    if not (with_words and speech.texts):
        return turns.hexdigest()[:16]
    words = "\n".join([*speech.texts, ascii(speech.choices)]).encode(errors="surrogatepass")
    return f"{turns.hexdigest()[:16]}-{hashlib.sha256(words).hexdigest()[:16]}"


def meetings_of(system: Mapping[str, Any]) -> list[str]:
    """Of a system in a saved result of `score` or `notes`."""
    return list(system.get("recordings") or system.get("meetings", ()))


def meetings_shared_with(system: Scores, earlier: Mapping[str, Any]) -> SharedMeetings | None:
    """None if the two have the same meetings, so that they can be compared as they are."""
    if system.recordings.keys() == set(meetings_of(earlier)):
        return None
    shared = share_meetings(system.recordings, meetings_of(earlier))
    for meeting in shared["compared"]:
        now, before = system.reference_digests.get(meeting), earlier.get("reference_digests", {}).get(meeting)
        if not now or not before:
            raise UsageError("the baseline does not record each meeting's reference; make it again with this release")
        if not (now.startswith(before) or before.startswith(now)):
            raise UsageError(f"the reference of {quote(meeting)} has changed since the baseline was scored")
    return shared


def on_meetings(system: Scores, meetings: Sequence[str]) -> Scores:
    tags = {}
    for tag in system.tags:
        if tagged := [meeting for meeting in meetings if tag in system.inputs[meeting]["tags"]]:
            tags[tag] = _pooled(system.metrics, system.recordings, tagged)
    return replace(system, metrics=_pooled(system.metrics, system.recordings, meetings), tags=tags)


def saved_on_meetings(system: Mapping[str, Any], meetings: Sequence[str]) -> JsonObject:
    """As `on_meetings`, for a system in a saved result of `score` or `notes`."""
    whole = {metric_id: _score_of(score) for metric_id, score in system["metrics"].items()}
    by_meeting = {meeting: _saved_scores(system, meeting) for meeting in meetings}

    def pooled(chosen: Sequence[str]) -> JsonObject:
        return {metric_id: score.to_dict() for metric_id, score in _pooled(whole, by_meeting, chosen).items()}

    tags = {}
    for tag in system.get("tags", {}):
        if tagged := [meeting for meeting in meetings if tag in system["inputs"].get(meeting, {}).get("tags", ())]:
            tags[tag] = pooled(tagged)
    return {**system, "metrics": pooled(meetings), "tags": tags}


def _saved_scores(system: Mapping[str, Any], meeting: str) -> dict[str, Score]:
    if "recordings" in system:
        return {metric_id: _score_of(score) for metric_id, score in system["recordings"].get(meeting, {}).items()}
    rates = system["meetings"].get(meeting, {})
    return {
        metric_id: Score(signature="", rate=rates.get(metric_id), errors=counts["errors"], total=counts["total"])
        for metric_id, counts in system.get("meeting_counts", {}).get(meeting, {}).items()
    }


def _score_of(saved: Mapping[str, Any]) -> Score:
    members = ("rate", "errors", "total", "signature", "is_estimate", "is_upper_bound", "reason")
    return Score(**{member: saved[member] for member in members})


def _pooled(whole: Mapping[str, Score], by_meeting: _ByMeeting, meetings: Sequence[str]) -> dict[str, Score]:
    pooled = {}
    for metric_id, score in whole.items():
        absent = Score(signature=score.signature, reason="a meeting has no counts")
        parts = [by_meeting[meeting].get(metric_id, absent) for meeting in meetings]
        # Where meetings differ in language, the chosen ones may all have one normaliser.
        signature, *others = {part.signature or score.signature for part in parts}
        pooled[metric_id] = _pooled_score(metric_id, score.signature if others else signature, parts)
    return pooled


def _pooled_score(metric_id: str, signature: str, parts: list[Score]) -> Score:
    for part in parts:
        # A meeting with nothing to count has no rate either, but its counts add up.
        if part.rate is None and part.total != 0:
            return Score(signature=signature, reason=part.reason or "a meeting is unscored")
    errors = math.fsum(part.errors or 0 for part in parts)
    total = math.fsum(part.total or 0 for part in parts)
    if not total:
        return Score(signature=signature, reason="the shared meetings have nothing to count")
    higher_is_better = get_metric(metric_id).higher_is_better
    rate = errors / total
    if higher_is_better:
        rate = 1 - rate
    return Score(
        rate=rate,
        errors=errors,
        total=total,
        higher_is_better=higher_is_better,
        signature=signature,
        is_estimate=any(part.is_estimate for part in parts),
        is_upper_bound=any(part.is_upper_bound for part in parts),
    )
