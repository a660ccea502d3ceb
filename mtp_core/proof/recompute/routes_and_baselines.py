"""The rows that compare two runs: parity routes and baselines."""

from dataclasses import replace

from mtp_core.base.errors import DataError
from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.base.wording import quote
from mtp_core.proof.recompute.checksums import checksum_like
from mtp_core.proof.recompute.estimates import ReviewedSpeech
from mtp_core.proof.recompute.evidence import EvidenceReader, Unusable, route_metrics, speech_metrics
from mtp_core.proof.recompute.live import LiveRun
from mtp_core.proof.recompute.measurements import latency_values, notes_values, why_not_reviewed
from mtp_core.proof.recompute.places import SECTION
from mtp_core.proof.recompute.product import ProductMeasurer
from mtp_core.proof.recompute.reused_evidence import EARLIER_RELEASES, ROUTES, SYSTEMS
from mtp_core.proof.recompute.runs import has_recorded, resource_values, system_of_run
from mtp_core.proof.recompute.speech import NAME_ACCURACY
from mtp_core.proof.recompute.values import (
    REGRESSION_TOLERANCE,
    ScoredTranscript,
    Value,
    Values,
    complement,
    is_regression,
    shown,
    signature,
)
from mtp_core.results.metrics import METRICS, computed_as
from mtp_core.results.reviews import kind_of_review
from mtp_core.scoring.comparison import compare
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_core.validation.results import Fault
from mtp_models.dicts.score_result import SystemScores

_BASELINE_METRICS = [name for name in get_contract(MANIFEST).vocabulary("BaselineMetric") if name in METRICS]
_BASELINE_SPEECH = [*speech_metrics(_BASELINE_METRICS), NAME_ACCURACY]
_BASELINE_NOTES_AND_EVENTS = [name for name in _BASELINE_METRICS if name not in _BASELINE_SPEECH]
_NO_REFERENCE = "neither this source nor `speech` names a `reference`"


class RunComparer:
    def __init__(self, evidence: EvidenceReader, measurer: ProductMeasurer, product: dict[str, Values]) -> None:
        """`product` has the values of each source of `recompute` that could be used."""
        self._evidence = evidence
        self._transcripts = measurer.transcripts
        self._checker = measurer.checker
        self._reuse = measurer.reuse
        self._product = product

    def route(self, row: JsonPath, id_: str) -> None:
        place, found = (SECTION, "routes", id_), self._evidence.found
        names = route_metrics(self._evidence, row)
        current, scored = self._route_run(names, place, place)
        for name, value in current.items():
            found.values[*row, "metrics", name] = value
        system = None
        if "run" in self._evidence.settings(*place):
            run = (*place, "run")
            system = system_of_run(self._evidence, run)
            resources = resource_values(self._evidence, run, system)
            for name in "cpu_percent", "memory_mb":
                found.values[*row, "metrics", name] = resources[name]
        self._check_reuse_in_route(place, quote(id_), scored, system)
        if "baseline" not in self._evidence.settings(*place):
            return
        earlier, earlier_scored = self._route_run(names, (*place, "baseline"), place)
        regression, path = self._regression(current, earlier), (*row, "baseline", "regression")
        found.values[path] = regression
        if regression.value is None:
            found.faults.append(Fault("not-recomputed", path, f"stays declared: {regression.reason}"))
        if scored and earlier_scored:
            both = [replace(earlier_scored.scores, name="baseline"), replace(scored.scores, name=id_)]
            found.results[id_] = self._evidence.portable(compare(both))

    def _check_reuse_in_route(
        self, place: JsonPath, owner: str, scored: ScoredTranscript | None, system: SystemScores | None
    ) -> None:
        source, record = self._evidence.settings(*place), None
        if system:
            record = repr(system["attempts"])
            self._reuse.claim((ROUTES, record), owner, (*place, "run"), "run")
        if scored:
            if not (system and has_recorded(system, scored.corpus)):
                record = None
            self._reuse.transcripts(ROUTES, owner, (*place, "hypothesis"), scored.corpus.pairs, record)
        if "events" in source:
            self._reuse.files(ROUTES, owner, (*place, "events"), "events")
        for member in "hypothesis", "events":
            if member in source and member in source.get("baseline", ()):
                self._reuse.earlier_release((*place, "baseline", member), (*place, member))

    def _route_run(self, names: list[str], place: JsonPath, route: JsonPath) -> tuple[Values, ScoredTranscript | None]:
        source = self._evidence.settings(*place)
        values: Values = {}
        scored = None
        if "hypothesis" in source:
            if reference := self._reference_for(route):
                hypothesis = (*place, "hypothesis")
                scored = self._transcripts.score(speech_metrics(names), reference, hypothesis, source)
                values = dict(scored.values)
            else:
                self._evidence.refuse((*route, "reference"), _NO_REFERENCE)
        timings: Values = {}
        if "run" in source and "live" in system_of_run(self._evidence, (*place, "run")):
            timings = LiveRun(self._evidence, (*place, "run")).values()
        if "events" in source:
            timings |= latency_values(self._evidence, (*place, "events"))
        # In the order of the table, which stored signatures of regressions have.
        for name in METRICS:
            if name in names and computed_as(name) in timings:
                values[name] = timings[computed_as(name)]
        return values, scored

    def baseline(self, row: JsonPath, id_: str) -> None:
        evidence, place = self._evidence, (SECTION, "baselines", id_)
        source = evidence.settings(*place)
        wanted = [name for name in evidence.settings(*row, "metrics") if name]
        product, other = self._product_notes_and_events(), {}
        reference = self._reference_for(place)
        is_earlier_release = evidence.declared(*row, "comparison_type") == "internal_baseline"
        group = EARLIER_RELEASES if is_earlier_release else SYSTEMS
        if reference and any(name in _BASELINE_SPEECH for name in wanted):
            artifact = (*row, "eliza_artifact")
            settings = self._product_settings(artifact, reference)
            product |= self._transcripts.score(_BASELINE_SPEECH, reference, artifact, settings).values
            theirs = (*row, "baseline_artifact")
            scored = self._transcripts.score(_BASELINE_SPEECH, reference, theirs, source)
            other = dict(scored.values)
            if is_earlier_release:
                self._reuse.earlier_release(theirs, artifact)
            self._reuse.transcripts(group, quote(id_), theirs, scored.corpus.pairs)
        if "notes" in source and evidence.settings(SECTION, "notes"):
            notes, _ = notes_values(evidence, (*place, "notes"), self._checker)
            other |= _under_baseline_names(notes)
        if "events" in source:
            other |= _under_baseline_names(latency_values(evidence, (*place, "events")))
        self._reuse.baseline_files(group, quote(id_), place)
        if "review" in source:
            ours, other_reviewed = self._reviewed(row, place)
            # A reference gives exact rates of speech, and a review better ones of notes than a checker.
            is_exact = reference is not None and "wer" in ours
            product |= {} if is_exact else ours
            other |= {} if is_exact else other_reviewed

        declared = evidence.declared(*row, "computed_metrics") or {}
        for name in dict.fromkeys([*wanted, *declared]):
            missing = Value(reason=_why_not_compared(name, has_reference=reference is not None))
            sides = {"product": product.get(name, missing), "baseline": other.get(name, missing)}
            sides["regression"] = self._regression({name: sides["product"]}, {name: sides["baseline"]})
            for side, value in sides.items():
                evidence.found.values[*row, "computed_metrics", name, side] = replace(value, is_strict=True)

    def _reviewed(self, row: JsonPath, place: JsonPath) -> list[Values]:
        """What the row's review gives for the product and for the other system. It also decides the row's status."""
        evidence, review = self._evidence, (*place, "review")
        if kind_of_review(evidence.path(*review)) == "notes_review":
            if not (evidence.settings(SECTION, "notes") and evidence.settings(*place, "notes")):
                raise DataError("a review of notes needs the `notes` of both systems")
            places = (SECTION, "notes", "generated"), (*place, "notes")
            notes = [notes_values(evidence, generated, self._checker, review)[0] for generated in places]
            reasons = [why_not_reviewed("hallucination_rate", values) for values in notes]
            sides = list(map(_under_baseline_names, notes))
        else:
            speech = ReviewedSpeech(evidence, review)
            artifacts = ((*row, "eliza_artifact"), row), ((*row, "baseline_artifact"), place)
            reasons = [speech.why_not_covered(*artifact) for artifact in artifacts]
            sides = [speech.values(["wer"], *artifact) for artifact in artifacts]
        reason = next(filter(None, reasons), None)
        evidence.found.values[*row, "manual_review_status"] = Value(
            value="not_applicable" if reason else "reviewed",
            signature=signature("review"),
            files=evidence.names(evidence.path(*review)),
            reason=reason,
        )
        return sides

    def _product_notes_and_events(self) -> Values:
        values: Values = {}
        for source in "notes", "latency":
            if self._evidence.settings(SECTION, source) and source not in self._product:
                raise Unusable
            values |= _under_baseline_names(self._product.get(source, {}))
        return values

    def _product_settings(self, artifact: JsonPath, reference: JsonPath) -> JsonObject:
        """An offset and a speaker map fit one transcript only: that of `speech`, or a copy of it."""
        evidence = self._evidence
        speech = evidence.settings(SECTION, "speech")
        if not speech or "pairs" in speech:
            return {}
        transcript = evidence.path(*artifact, may_be_folder=True)
        headline = evidence.path(SECTION, "speech", "hypothesis", may_be_folder=True)
        if checksum_like(None, transcript) == checksum_like(None, headline):
            return dict(speech)
        if reference == (SECTION, "speech", "reference"):
            name = quote(evidence.declared(*artifact))
            evidence.remark(f"{name} is not the transcript of `speech`, so its row's numbers may differ from `metrics`")
        return {}

    def _reference_for(self, source: JsonPath) -> JsonPath | None:
        for place in (*source, "reference"), (SECTION, "speech", "reference"):
            if self._evidence.settings(*place):
                return place
        return None

    def _regression(self, current: Values, earlier: Values) -> Value:
        """Judged on every metric that the earlier run has. A metric that this run lacks could have got worse."""
        compared = [name for name, value in earlier.items() if value.ends]
        if not compared:
            return Value(reason=next((value.reason for value in earlier.values()), "the baseline names no evidence"))
        tolerance = self._evidence.settings(SECTION, "regression_tolerance")
        if tolerance is None:
            tolerance = REGRESSION_TOLERANCE
        losses, gaps = [], []
        for name in compared:
            now, before = current.get(name, Value()), earlier[name]
            if not now.ends:
                gaps.append(now.reason or f"only the baseline has `{name}`")
            elif is_regression(name, now, before, tolerance):
                losses.append(f"{name} went from {shown(before)} to {shown(now)}")
        if gaps and not losses:
            return Value(reason=gaps[0])
        files: list[str] = []
        for value in *current.values(), *earlier.values():
            files += value.files
        return Value(
            value=bool(losses),
            signature=signature("regression", on=",".join(compared), tolerance=f"{tolerance:g}"),
            files=tuple(dict.fromkeys(files)),
            reason=", ".join(losses) or None,
        )


def _under_baseline_names(values: Values) -> Values:
    renamed = {name: values[computed_as(name)] for name in _BASELINE_NOTES_AND_EVENTS if computed_as(name) in values}
    if "notes_factuality" in values:
        renamed["unsupported_claim_rate"] = _unsupported_claim_rate(values["notes_factuality"])
    return renamed


def _unsupported_claim_rate(factuality: Value) -> Value:
    if not factuality.ends:
        return factuality
    method = str(factuality.signature).replace("notes_factuality", "unsupported_claim_rate")
    return replace(complement(factuality), signature=method)


def _why_not_compared(name: str, *, has_reference: bool) -> str:
    if name in _BASELINE_SPEECH and not has_reference:
        return _NO_REFERENCE
    if name in _BASELINE_NOTES_AND_EVENTS:
        source = "events" if METRICS[name].unit == "ms" else "notes"
        return f"it needs the `{source}` of both systems"
    if name == "privacy_capture_mode":
        return "it is no number; see the row's `capture_mode` and `privacy_mode`"
    return "it is not among the row's `metrics`"
