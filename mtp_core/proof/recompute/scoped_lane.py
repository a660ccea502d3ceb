"""The scoped lane: measuring what is claimed, and nothing else."""

from dataclasses import replace
from functools import partial
from typing import cast

from mtp_core.base.errors import DataError
from mtp_core.base.json_values import JsonPath
from mtp_core.base.wording import listing, quote, suggestion
from mtp_core.proof.recompute.evidence import EvidenceReader, speech_metrics
from mtp_core.proof.recompute.live import LIVE_RUN, LiveRun
from mtp_core.proof.recompute.measurements import latency_values, notes_values
from mtp_core.proof.recompute.places import QA_ROWS, SECTION, SPEECH
from mtp_core.proof.recompute.product import ProductMeasurer
from mtp_core.proof.recompute.quality import measured_qualities
from mtp_core.proof.recompute.reused_evidence import SYSTEMS
from mtp_core.proof.recompute.runs import RUN, check_against_run, resource_values, system_of_run
from mtp_core.proof.recompute.values import Value, Values, why_it_stays_declared
from mtp_core.results.claims import CLAIMS, RESOURCE_METRICS
from mtp_core.results.measurements import ALL
from mtp_core.results.metrics import METRICS
from mtp_core.validation.rules.subject import Subject
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.proof_manifest import Claim
from mtp_models.dicts.result import Result

_SA_WER = "speaker_attributed_wer"
_ALWAYS_READ = ("run", "baselines", "stressors")


def recompute_claims(subject: Subject, evidence: EvidenceReader) -> None:
    _Claims(subject, evidence).run()


class _Claims:
    def __init__(self, subject: Subject, evidence: EvidenceReader) -> None:
        self._evidence = evidence
        self._found = self._evidence.found
        self._measurer = ProductMeasurer(self._evidence)
        self._named = subject.document[SECTION]
        self._claims: dict[JsonPath, Claim] = dict(subject.each("/claims/*"))
        self._declared = list(subject.document.get("metrics", ()))
        self._declared += [str(path[1]) for path in subject.refused if len(path) == 2 and path[0] == "metrics"]
        self._metrics = [
            name for id_, claim in CLAIMS.items() if id_ in self._claims.values() for name in claim.metrics
        ]
        # Sorted, so that the check after `fill` asks for the very scores that `fill` has computed.
        wanted = dict.fromkeys([*self._metrics, *sorted(self._declared)])
        self._speech_metrics = speech_metrics(name for name in wanted if name in METRICS)

    def run(self) -> None:
        sources = self._claimed_sources()
        by_source = self._measurer.measure(sources, self._speech_metrics)
        self._leave_names_to_voice_profiles(by_source)
        self._check_claims(sources, by_source)
        self._place_metrics(is_whole=sources == by_source.keys())
        self._place_privacy_verdicts()
        for name in self._named.get("baselines", ()):
            self._evidence.attempt((SECTION, "baselines", name), partial(self._baseline, name, by_source))
        for name in self._evidence.declared("results") or ():
            self._evidence.attempt(("results", name), partial(self._state_result, name))
        self._check_other_evidence()
        if "speech" in by_source and not self._found.audio:
            self._evidence.caveat("audio", "the bundle has no audio, so nobody can run the product on it again")

    def _claimed_sources(self) -> set[str]:
        wanted = {source for claim in self._claims.values() for source in CLAIMS[claim].sources}
        # A refused claim may be the one that needs a source.
        if self._claims and None not in self._evidence.declared("claims"):
            for source in self._named:
                if source not in (*wanted, *_ALWAYS_READ) and self._evidence.is_known_source(source):
                    message = f"no claim needs {quote(source)}, so it has no effect; add the claim, or remove it"
                    self._evidence.add_finding("recompute-unknown", (SECTION, source), message)
        return {source for source in (*wanted, "run") if source in self._named}

    def _leave_names_to_voice_profiles(self, by_source: dict[str, Values]) -> None:
        """A product may prove its voice profiles, though its transcripts have no names."""
        names = self._found.product.get(_SA_WER)
        if names and names.value is None and "voice" in by_source and _SA_WER not in self._declared:
            self._evidence.caveat("scope", f"speaker identity rests on voice profiles alone: {names.reason}")
            del self._found.product[_SA_WER]

    def _check_claims(self, sources: set[str], by_source: dict[str, Values]) -> None:
        product = self._found.product
        qualities = measured_qualities(product)
        for path, id_ in self._claims.items():
            claim = CLAIMS[id_]
            named = sources.intersection(claim.sources)
            if not named or not named <= by_source.keys():
                continue  # A finding says why.
            values = [product[name] for name in claim.metrics if name in product]
            if claim.quality:
                self._found.quality[claim.quality] = qualities[claim.quality]
                unknown = [value for value in values if value.value is None]
                is_measured = qualities[claim.quality].value is not None and not (id_ == "speaker_identity" and unknown)
            else:
                unknown = values
                is_measured = any(value.ends for value in values)
            if not is_measured:
                reason = next((value.reason for value in unknown), "the evidence gives none of its metrics")
                self._evidence.add_finding("claim-unmeasured", path, f"{quote(id_)} cannot be measured: {reason}")

    def _place_metrics(self, *, is_whole: bool) -> None:
        known = self._found.product | self._found.quality
        for name in *self._found.quality, *self._metrics, *RESOURCE_METRICS:
            if name in known:
                self._found.values["metrics", name] = known[name]
        for name in self._declared:
            if name in known:
                self._found.values["metrics", name] = replace(known[name], is_strict=True)
                declared = self._evidence.declared("metrics", name)
                if known[name].range and (reason := why_it_stays_declared(declared, known[name])):
                    self._evidence.add_finding("not-recomputed", ("metrics", name), f"stays declared: {reason}")
            elif is_whole:
                advice = suggestion(name, known, otherwise="remove it, or add its claim")
                self._found.values["metrics", name] = Value(reason=f"no claim measures it; {advice}", is_strict=True)

    def _place_privacy_verdicts(self) -> None:
        for flow, verdict in self._found.qa_verdicts.items():
            self._found.report_only[QA_ROWS, flow, "machine_verdict"] = verdict
            if verdict.value == "fail":
                self._evidence.add_finding(
                    "privacy-breach", (SECTION, "logs"), f"{quote(flow)} fails: {verdict.reason}"
                )
        if untested := [flow for flow, verdict in self._found.qa_verdicts.items() if verdict.value == "needs_human"]:
            self._evidence.caveat("scope", f"the logs do not settle {listing(untested)}, which counts as not passed")

    def _baseline(self, name: str, product: dict[str, Values]) -> None:
        evidence, place = self._evidence, (SECTION, "baselines", name)
        source = evidence.settings(*place)
        values: Values = {}
        if "speech" in product and ("system" in source or "hypothesis" in source):
            values |= self._baseline_speech(name, place, has_run="run" in product)
        if "notes" in product and "notes" in source:
            values |= notes_values(evidence, (*place, "notes"), self._measurer.checker)[0]
        if "latency" in product and "events" in source:
            values |= latency_values(evidence, (*place, "events"))
        elif "latency" in product and "system" in source and evidence.settings(*LIVE_RUN):
            values |= LiveRun(evidence, LIVE_RUN, source["system"]).values()
        self._measurer.reuse.baseline_files(SYSTEMS, quote(name), place)
        for metric, value in values.items():
            if ("metrics", metric) in self._found.values:
                self._found.report_only["baselines", name, metric] = value
        if not values and not self._found.faults:
            message = "it names no evidence for any claim; give its `hypothesis`, `system`, `notes` or `events`"
            evidence.add_finding("recompute-unknown", place, message)

    def _baseline_speech(self, name: str, place: JsonPath, *, has_run: bool) -> Values:
        evidence, transcripts = self._evidence, self._measurer.transcripts
        source = evidence.settings(*place)
        if self._measurer.reviewed:
            if "hypothesis" not in source:
                raise DataError("with a `review`, a baseline needs a `hypothesis`")
            values = self._measurer.reviewed.values(self._speech_metrics, (*place, "hypothesis"), place)
            if has_run and "system" in source:
                system = system_of_run(evidence, RUN, source["system"])
                self._measurer.reviewed.check_against_run(system, (*place, "hypothesis"), place)
                values |= resource_values(evidence, RUN, system)
            return values
        if "pairs" in evidence.settings(*SPEECH):
            scored = transcripts.score_system(self._speech_metrics, place)
        elif "hypothesis" in source and "reference" not in source:
            scored = transcripts.score(self._speech_metrics, (*SPEECH, "reference"), (*place, "hypothesis"), source)
        else:
            evidence.refuse(
                place, "without `pairs`, a baseline needs a `hypothesis`, and shares the product's reference"
            )
            return {}
        self._found.speech.setdefault(name, scored)
        name_in_run = source.get("system", name) if has_run else None
        self._measurer.reuse.transcripts(SYSTEMS, quote(name), place, scored.corpus.pairs, name_in_run)
        if not has_run:
            return scored.values
        system = system_of_run(evidence, RUN, name_in_run)
        check_against_run(evidence, system, scored.corpus)
        return scored.values | resource_values(evidence, RUN, system)

    def _state_result(self, name: str) -> None:
        result = cast(Result, valid_value(self._evidence.path("results", name), "result"))
        rows = [row for row in result["measurements"] if row["scope"] == ALL and row["value"] is not None]
        if len({row["system"] for row in rows}) != 1:
            raise DataError("it must have the numbers of one system; `mtp init --from` picks out the product's")
        self._found.stated[name] = list({row["metric"]: row for row in rows}.values())
        self._evidence.caveat("scope", f"the numbers of {quote(name)} are its maker's word, and were not recomputed")

    def _check_other_evidence(self) -> None:
        for name in self._evidence.declared("evidence") or ():
            place = ("evidence", name)
            self._evidence.attempt(place, partial(self._evidence.path, *place, may_be_folder=True))
