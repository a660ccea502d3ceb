"""The first screen of a proof's page: how good the product is, in a buyer's words."""

from collections.abc import Iterator
from typing import NamedTuple, cast

from mtp_core.base.wording import counted
from mtp_core.results.claims import CLAIMED_METRICS, CLAIMS, ENOUGH_CASES, ClaimMeasure
from mtp_core.results.conditions import CLEAN, worst_condition
from mtp_core.results.metrics import get_metric
from mtp_core.results.ranges import ends_of_span
from mtp_core.validation.lanes import SCOPED_LANE
from mtp_core.views import wording
from mtp_core.views.html.view import Context
from mtp_models.dicts.proof_report import ProofReport, ReportNumber


class _Reading(NamedTuple):
    meaning: str
    """Follows the value."""
    good: float
    fair: float
    """The worst values that are still good, and still fair."""


_READINGS = {
    "wer": _Reading("of words are wrong, missed or added", 0.15, 0.3),
    "der": _Reading("of speech time is missed, added or given to the wrong speaker", 0.15, 0.3),
    "speaker_attributed_wer": _Reading("of words are wrong, or under the wrong name", 0.2, 0.35),
    "voice_profile_false_accept_rate": _Reading("of impostors are accepted", 0.05, 0.15),
    "voice_profile_false_reject_rate": _Reading("of known speakers are rejected", 0.15, 0.3),
    "hallucination_rate": _Reading("of the notes are in neither the transcript nor any true notes", 0.1, 0.25),
    "omission_rate": _Reading("of the true notes are left out", 0.2, 0.4),
    "active_speaker_f1": _Reading("is the F1 score for seeing who speaks", 0.85, 0.7),
    "audio_video_association_accuracy": _Reading("of speech is tied to the right face", 0.85, 0.7),
    "failure_rate": _Reading("of requests fail", 0.01, 0.05),
    "unanswered_rate": _Reading("of replies never came", 0.01, 0.05),
    "dropout_rate": _Reading("of the audio is dropped", 0.01, 0.05),
    "qa_pass_rate": _Reading("of the privacy checks pass", 1, 1),
    "packet_loss_rate": _Reading("of packets are lost in the worst call", 0.01, 0.05),
    "outbound_packet_loss_rate": _Reading("of sent packets are lost in the worst call", 0.01, 0.05),
    "concealed_audio_ratio": _Reading("of the worst call's audio is filled in for gaps", 0.02, 0.1),
    "rebuffer_ratio": _Reading("of the worst call's video is frozen", 0.01, 0.05),
    "outage_ratio": _Reading("of the worst call is cut off", 0.01, 0.05),
    "dropped_call_count": _Reading("call or more died, and did not come back", 0, 0),
    # ITU-T G.114: up to 150 ms one way goes unnoticed, and over 400 ms is unacceptable.
    "one_way_latency_ms": _Reading("is the worst call's delay, one way", 150, 400),
    "round_trip_time_ms": _Reading("is the worst call's round trip", 300, 800),
}
_CONDITIONS = {
    "noise": "noise {} dB below the speech",
    "music": "music {} dB below the speech",
    "babble": "background voices {} dB below the speech",
    "overlap": "a second talker {} dB below the first",
    "room": "a room that echoes for {} s",
    "opus": "Opus coding at {} kbit/s",
    "loss": "{} % of packets lost",
    "clipping": "{} % of samples clipped",
    "delay": "a network delay of {} ms each way",
    "jitter": "up to {} ms of jitter",
    "rate": "a network of {} kbit/s",
    "stall": "a network that stalls for {} s",
}
# What is unclear may be poor, so no fair claim may stand for it.
_GRADES = ("Good", "Fair", "Unclear", "Poor")


class Tile(NamedTuple):
    claim: str
    metric: str
    number: ReportNumber
    meaning: str
    grade: str | None
    """None where no value is good for every use, as for a latency."""

    @property
    def is_thin(self) -> bool:
        """Whether it rests on too few cases to be shown in green. The privacy checks are no sample."""
        return self.metric != "qa_pass_rate" and (self.number.get("total") or 0) < ENOUGH_CASES


def bare_number(name: str, *, declared: float | None = None, recomputed: float | None = None) -> ReportNumber:
    """For a metric that has no row in the report's `numbers`."""
    return {
        "section": "metrics",
        "row": None,
        "name": name,
        "status": "declared" if recomputed is None else "recomputed",
        "declared": declared,
        "recomputed": recomputed,
        "signature": None,
        "files": [],
        "reason": None,
    }


def headline(report: ProofReport, metrics: dict[str, ReportNumber]) -> Context:
    """`metrics` has the report's number for each of the product's metrics."""
    measured = {name: number for name, number in metrics.items() if number["status"] != "declared" or "range" in number}
    if (share := report.get("measured_quality", {}).get("consent_retention_quality")) is not None:
        measured.setdefault("qa_pass_rate", bare_number("qa_pass_rate", recomputed=share))
    claims = [claim for id_, claim in CLAIMS.items() if id_ in report.get("claims", CLAIMS)]
    tiles = [tile for claim in claims if (tile := _tile_of(claim, measured))]
    grades = [tile.grade for tile in tiles if tile.grade]
    grade = max(grades, key=_GRADES.index, default=None)
    return {
        "tiles": tiles,
        "grade": grade,
        "weakest": [tile.claim for tile in tiles if tile.grade == grade],
        "ungraded": [tile.claim for tile in tiles if not tile.grade],
        "data": _amount_of_speech(report, measured),
        "conditions": _conditions(report),
        "only_claimed": list(_only_claimed(report, metrics)),
        "not_claimed": [CLAIMS[claim].label for claim in report.get("not_claimed", ())],
        "scales": [(tile.metric, _READINGS[tile.metric]) for tile in tiles if tile.grade],
    }


def _tile_of(claim: ClaimMeasure, measured: dict[str, ReportNumber]) -> Tile | None:
    """Of the claim's worst metric."""
    names = [name for name in claim.metrics if name in measured and _ends(measured[name])]
    tiles = [
        Tile(claim.label, name, measured[name], _READINGS[name].meaning, _grade(name, measured[name]))
        for name in names
        if name in _READINGS
    ]
    worst = max(tiles, key=lambda tile: _GRADES.index(str(tile.grade)), default=None)
    if worst and worst.grade != "Good":
        return worst
    if worst and "omission_rate" in claim.metrics and "omission_rate" not in names:
        # Notes that say next to nothing have nothing unsupported in them.
        return worst._replace(grade="Unclear", meaning=f"{worst.meaning}; what they leave out was not measured")
    # Few failures do not make a slow product good, so the latency itself is shown, with no grade.
    if worst and claim is not CLAIMS["latency"]:
        return worst
    if names:
        return Tile(claim.label, names[0], measured[names[0]], f"is the {wording.in_sentence(names[0])}", None)
    return None


def _ends(number: ReportNumber) -> list[float]:
    if "range" in number:
        return ends_of_span(number["range"])
    return [cast(float, number["recomputed"])] if type(number["recomputed"]) in (int, float) else []


def _grade(name: str, number: ReportNumber) -> str:
    """A grade must hold for both ends of a range. An estimate has that of its interval's bad end."""
    if "sample" in number and (interval := number.get("interval")):
        return max((_grade_of_value(name, value) for value in interval), key=_GRADES.index)
    grade, *others = {_grade_of_value(name, value) for value in _ends(number)}
    return "Unclear" if others else grade


def _grade_of_value(name: str, value: float) -> str:
    reading, sign = _READINGS[name], 1
    if get_metric(name).higher_is_better:
        sign = -1
    if sign * value <= sign * reading.good:
        return "Good"
    if sign * value <= sign * reading.fair:
        return "Fair"
    return "Poor"


def _amount_of_speech(report: ProofReport, measured: dict[str, ReportNumber]) -> str | None:
    corpus = report.get("corpus")
    if not corpus:
        return None
    parts = [counted(corpus["recordings"], "recording")]
    if corpus["sources"] < corpus["recordings"]:
        parts[0] = f"{corpus['recordings']:,} versions of {counted(corpus['sources'], 'recording')}"
    parts += [
        ("estimated from " if "sample" in measured[name] else "") + wording.amount(measured[name])
        for name in ("wer", "der")
        if name in measured and measured[name].get("total")
    ]
    if corpus["is_synthetic"]:
        parts.append("synthetic speech")
    return "; ".join(parts)


def _conditions(report: ProofReport) -> Context | None:
    """The worst condition, by the first speech metric that has one, or else by latency; beside the clean one."""
    tie: Context | None = None
    for name in "wer", "der", "speaker_attributed_wer", "final_transcript_latency_ms":
        if tie and get_metric(name).unit != "ms":
            continue
        rates = {
            str(number["row"]): cast(float, number["recomputed"])
            for number in report.get("numbers", ())
            if (number["section"], number["name"]) == ("stressors", name) and type(number["recomputed"]) in (int, float)
        }
        if len(rates) > 1 and len(set(rates.values())) == 1:
            tie = tie or {"is_tie": True, "count": len(rates)}
        elif (worst := worst_condition(rates, get_metric(name))) and (not tie or len(rates) == tie["count"]):
            return {
                "metric": name,
                "worst": worst,
                "in_words": _condition_in_words(worst),
                "rate": rates[worst],
                "clean": rates.get(CLEAN),
                "count": len(rates),
            }
    return tie


def _condition_in_words(condition: str) -> str | None:
    """For the conditions of `mtp stress`, such as `room:0.7+babble:10`."""
    steps = [step.partition(":") for step in condition.split("+")]
    if all(kind in _CONDITIONS and level for kind, _, level in steps):
        return ", with ".join(_CONDITIONS[kind].format(level) for kind, _, level in steps)
    return None


def _only_claimed(report: ProofReport, metrics: dict[str, ReportNumber]) -> Iterator[str]:
    if report["lane"] == SCOPED_LANE:
        if report.get("recomputation") != "done":
            yield "every number, since recomputation was turned off"
        elif count := sum(number["status"] == "declared" for number in metrics.values()):
            yield f"{counted(count, 'number')} that the checker can neither confirm nor rule out"
        for name in dict.fromkeys(row["row"] for row in report.get("numbers", ()) if row["section"] == "results"):
            yield f"the numbers of {name}"
        return
    declared = {name for name, number in metrics.items() if number["status"] == "declared"} & CLAIMED_METRICS
    for claim in CLAIMS.values():
        if count := len(declared.intersection(claim.metrics)):
            yield f"{counted(count, 'number')} on {claim.label.lower()}"
    numbers = report.get("numbers", ())
    tied = {number["row"] for number in numbers if number["section"] == "stressors"}
    if untied := [stressor.replace("_", " ") for stressor in report["stressors"] if stressor not in tied]:
        yield f"that it was tested with {', '.join(untied)}"
    if count := sum(number["section"] == "parity_matrix" and number["status"] == "declared" for number in numbers):
        yield f"{counted(count, 'number')} of the deployment routes"
    yield "its scenarios, platforms and ways of capture"
