"""The rows that compare two runs: parity routes and baselines."""

from dataclasses import replace

from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.base.wording import quote
from mtp_core.proof.recompute.checksums import checksum_like
from mtp_core.proof.recompute.evidence import Evidence, Unusable
from mtp_core.proof.recompute.measurements import NAME_ACCURACY, Measurer, Values
from mtp_core.proof.recompute.places import SECTION
from mtp_core.proof.recompute.values import REGRESSION_TOLERANCE, Value, is_regression, signed
from mtp_core.scoring.comparison import compare
from mtp_core.scoring.scores import Scores
from mtp_core.validation.findings import Fault

_ROUTE_SPEECH = {"wer": "wer", "cer": "cer", "der": "der", "jer": "jer", "cp_wer": "cpwer", "wder": "wder"}
_ROUTE_EVENTS = (
    *("ttfa_ms", "final_transcript_latency_ms", "first_note_latency_ms"),
    *("failure_rate", "dropout_rate", "retry_count"),
)
_BASELINE_SPEECH = {name: name for name in (*_ROUTE_SPEECH.values(), NAME_ACCURACY)}
_BASELINE_NOTES = {"action_item_f1": "action_item_extraction", "decision_f1": "decision_extraction"}
# One metric of each source, which is there unless the source failed.
_NEEDED = {"notes": "notes_factuality", "latency": "final_transcript_latency_ms"}
_NO_REFERENCE = Value(reason="neither this source nor `speech` names a `reference`")


class Comparer:
    def __init__(self, evidence: Evidence, measurer: Measurer, product: Values) -> None:
        """`product` has what the sources `notes` and `latency` gave."""
        self._evidence, self._measurer, self._product = evidence, measurer, product

    def route(self, row: JsonPath, id_: str) -> None:
        place, found = (SECTION, "routes", id_), self._evidence.found
        now, scores = self._run(place, place)
        found.values |= {(*row, "metrics", name): value for name, value in now.items()}
        if "baseline" not in self._evidence.settings(*place):
            return
        before, earlier_scores = self._run((*place, "baseline"), place)
        found.values[path := (*row, "baseline", "regression")] = regression = self._regression(now, before)
        if regression.value is None:
            found.faults.append(Fault("not-recomputed", path, f"stays declared: {regression.reason}"))
        if scores and earlier_scores:
            both = [replace(earlier_scores, name="baseline"), replace(scores, name=id_)]
            found.results[id_] = self._evidence.portable(compare(both))

    def baseline(self, row: JsonPath, id_: str) -> None:
        evidence, place = self._evidence, (SECTION, "baselines", id_)
        source, wanted = evidence.settings(*place), [name for name in evidence.settings(*row, "metrics") if name]
        if any(evidence.settings(SECTION, own) and name not in self._product for own, name in _NEEDED.items()):
            raise Unusable
        ours = _of_notes_and_events(self._product)
        theirs: Values = {}
        if (reference := self._reference(place)) and set(wanted) & _BASELINE_SPEECH.keys():
            own = self._settings_of_product((*row, "eliza_artifact"), is_usual=reference[1] == "speech")
            ours |= self._measurer.speech(_BASELINE_SPEECH, reference, (*row, "eliza_artifact"), own).values
            theirs |= self._measurer.speech(_BASELINE_SPEECH, reference, (*row, "baseline_artifact"), source).values
        if "notes" in source and evidence.settings(SECTION, "notes"):
            theirs |= _of_notes_and_events(self._measurer.notes((*place, "notes"))[0])
        if "events" in source:
            theirs |= _of_notes_and_events(self._measurer.latency((*place, "events")))
        declared = evidence.declared(*row, "computed_metrics") or {}
        for name in dict.fromkeys([*wanted, *declared]):
            lack = _NO_REFERENCE if name in _BASELINE_SPEECH and not reference else _lack(name)
            now, before = ours.get(name, lack), theirs.get(name, lack)
            three = {"product": now, "baseline": before, "regression": self._regression({name: now}, {name: before})}
            evidence.found.values |= {
                (*row, "computed_metrics", name, side): replace(value, is_strict=True) for side, value in three.items()
            }

    def _settings_of_product(self, artifact: JsonPath, *, is_usual: bool) -> JsonObject:
        """An offset and a speaker map fit one transcript only: that of `speech`, or a copy of it."""
        evidence, headline = self._evidence, (SECTION, "speech", "hypothesis")
        if not (speech := evidence.settings(*headline[:2])):
            return {}
        if len({checksum_like(None, evidence.path(*own, may_be_folder=True)) for own in (artifact, headline)}) == 1:
            return dict(speech)
        if is_usual:
            name = quote(evidence.declared(*artifact))
            evidence.note(f"{name} is not the transcript of `speech`, so its row's numbers may differ from `metrics`")
        return {}

    def _run(self, place: JsonPath, route: JsonPath) -> tuple[Values, Scores | None]:
        source, scores = self._evidence.settings(*place), None
        values: Values = {}
        if "hypothesis" in source and (reference := self._reference(route)):
            values, scores = self._measurer.speech(_ROUTE_SPEECH, reference, (*place, "hypothesis"), source)
        elif "hypothesis" in source:
            self._evidence.refuse((*route, "reference"), str(_NO_REFERENCE.reason))
        if "events" in source:
            timed = self._measurer.latency((*place, "events"))
            values |= {name: timed[name] for name in _ROUTE_EVENTS}
        return values, scores

    def _reference(self, source: JsonPath) -> JsonPath | None:
        places = [(*source, "reference"), (SECTION, "speech", "reference")]
        return next((place for place in places if self._evidence.settings(*place)), None)

    def _regression(self, now: Values, before: Values) -> Value:
        """On every metric that the earlier run has. One that this run lacks may be the one that got worse."""
        compared = [name for name, value in before.items() if value.value is not None]
        lacking = [name for name in compared if now.get(name, Value()).value is None]
        if not compared:
            return Value(reason=next((own.reason for own in before.values()), "the baseline names no evidence"))
        tolerance = self._tolerance
        worse = [
            name for name in compared if name not in lacking and is_regression(name, now[name], before[name], tolerance)
        ]
        if lacking and not worse:
            return Value(reason=now.get(lacking[0], Value()).reason or f"only the baseline has `{lacking[0]}`")
        return Value(
            value=bool(worse),
            signature=signed("regression", on=",".join(compared), tolerance=f"{tolerance:g}"),
            files=tuple(dict.fromkeys(file for side in (now, before) for own in side.values() for file in own.files)),
            reason=", ".join(f"{name} went from {before[name].value:g} to {now[name].value:g}" for name in worse)
            or None,
        )

    @property
    def _tolerance(self) -> float:
        given = self._evidence.settings(SECTION, "regression_tolerance")
        return REGRESSION_TOLERANCE if given is None else float(given)


def _of_notes_and_events(values: Values) -> Values:
    names = _BASELINE_NOTES | {"latency_ms": "final_transcript_latency_ms"}
    found = {name: values[own] for name, own in names.items() if own in values}
    if supported := values.get("notes_factuality"):
        rate = None if supported.value is None else round(1 - supported.value, 6)
        signature = supported.signature and supported.signature.replace("notes_factuality", "unsupported_claim_rate")
        found["unsupported_claim_rate"] = replace(supported, value=rate, signature=signature)
    return found


def _lack(name: str) -> Value:
    if name == "latency_ms":
        return Value(reason="it needs the `events` of both systems")
    if name in (*_BASELINE_NOTES, "unsupported_claim_rate"):
        return Value(reason="it needs the `notes` of both systems")
    if name == "privacy_capture_mode":
        return Value(reason="it is no number; see the row's `capture_mode` and `privacy_mode`")
    return Value(reason="it is not among the row's `metrics`")
