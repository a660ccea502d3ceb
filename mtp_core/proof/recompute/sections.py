"""From each source of `recompute` to the places in the manifest that it stands behind."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.notes.checkers.choice import checker_at_hand
from mtp_core.proof.recompute.checksums import checksum_like
from mtp_core.proof.recompute.citations import NOTES, stale_citations
from mtp_core.proof.recompute.comparisons import RunComparer
from mtp_core.proof.recompute.declared import computed_as, headline_metrics, speech_metrics
from mtp_core.proof.recompute.evidence import EvidenceReader
from mtp_core.proof.recompute.measurements import audio_visual_values, latency_values, notes_values, voice_values
from mtp_core.proof.recompute.places import ROWS_OF, SCORE_ROWS, SECTION
from mtp_core.proof.recompute.speech import TranscriptScorer
from mtp_core.proof.recompute.values import Recomputed, Value, Values, signature
from mtp_core.proof.recompute.verdicts import recompute_adversarial_verdicts, recompute_qa_verdicts
from mtp_core.results.gates import at_least, at_most
from mtp_core.results.metrics import get_metric
from mtp_core.validation.findings import Fault
from mtp_core.validation.routes import meets
from mtp_core.validation.rules.subject import Subject

_VERDICT_SOURCES = {"logs": recompute_qa_verdicts, "adversarial": recompute_adversarial_verdicts}


def recompute(subject: Subject) -> Recomputed:
    return _Sections(subject).run()


class _Sections:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._sources = subject.document[SECTION]
        self._evidence = EvidenceReader(subject)
        self._found = self._evidence.found
        self._transcripts = TranscriptScorer(self._evidence)
        notes = self._sources.get("notes", {})
        # A model that is not on this machine is no fault of the evidence, so this may raise.
        self._checker = checker_at_hand(notes.get("checker", "lexical"), notes.get("threshold"))

    def run(self) -> Recomputed:
        evidence = self._evidence
        by_source = self._measure_product()
        product: Values = {}
        for values in by_source.values():
            product |= values
        self._place_metrics(product)
        self._place_score_rows(product)
        for source, recompute_verdicts in _VERDICT_SOURCES.items():
            if source in self._sources:
                evidence.attempt((SECTION, source), partial(recompute_verdicts, self._subject, evidence))
        comparer = RunComparer(evidence, self._transcripts, self._checker, by_source)
        self._for_each_row("datasets", self._dataset)
        self._for_each_row("routes", comparer.route, condition="IsActive")
        self._for_each_row("baselines", comparer.baseline, condition="WasRun")
        stale = stale_citations(self._subject.document, self._found, self._subject.folder)
        evidence.attempt((SECTION,), lambda: self._found.faults.extend(list(stale)))
        return self._found

    def _measure_product(self) -> dict[str, Values]:
        """The values of each source that is named and can be used."""
        measures: dict[str, Callable[[], Values]] = {
            "speech": self._speech,
            "notes": self._notes,
            "latency": partial(latency_values, self._evidence, (SECTION, "latency", "events")),
            "audio_visual": partial(audio_visual_values, self._evidence),
            "voice": partial(voice_values, self._evidence),
        }
        by_source = {}
        for source, measure in measures.items():
            if source in self._sources and (values := self._evidence.attempt((SECTION, source), measure)):
                by_source[source] = values
        return by_source

    def _speech(self) -> Values:
        place = (SECTION, "speech")
        names = speech_metrics(headline_metrics(self._evidence))
        source = self._evidence.settings(*place)
        return self._transcripts.score(names, (*place, "reference"), (*place, "hypothesis"), source).values

    def _notes(self) -> Values:
        values, result = notes_values(self._evidence, (SECTION, "notes", "generated"), self._checker)
        self._found.results[NOTES] = self._evidence.portable(result)
        return values

    def _place_metrics(self, product: Values) -> None:
        judge_modes = self._judged_scores()
        for name in headline_metrics(self._evidence):
            path = ("metrics", name)
            if name in judge_modes:
                self._found.values[path] = Value(reason=f"its score row has the `judge_mode` `{judge_modes[name]}`")
            elif value := product.get(name) or product.get(computed_as(name)):
                self._found.values[path] = value
                if value.value is None and self._evidence.declared(*path) is not None:
                    self._found.faults.append(Fault("not-recomputed", path, f"stays declared: {value.reason}"))

    def _judged_scores(self) -> dict[str, str]:
        """The `judge_mode` of each score that only a model or a person gave. The checker cannot repeat those."""
        rows = [row for _, row in self._subject.each(f"/{SCORE_ROWS}/*")]
        repeatable = {row.get("id") for row in rows if row.get("judge_mode") == "deterministic"}
        judged = [row for row in rows if row.get("judge_mode") in ("manual", "live_model")]
        return {row.get("id"): row["judge_mode"] for row in judged if row.get("id") not in repeatable}

    def _place_score_rows(self, product: Values) -> None:
        for path, row in self._subject.each(f"/{SCORE_ROWS}/*"):
            score = product.get(row.get("id", ""))
            if score and row.get("judge_mode") == "deterministic":
                self._found.values[*path, "observed_score"] = score
                if score.value is not None and "threshold" in row:
                    self._found.values[*path, "passed"] = _meets_threshold(score, row)

    def _for_each_row(self, source: str, compute: Callable[[JsonPath, str], None], condition: str = "") -> None:
        """Call `compute` for each row that the source names. `condition` is a definition that the row must meet."""
        for path, row in self._subject.each(f"/{ROWS_OF[source]}/*"):
            if condition and not meets(row, self._subject.contract.definition(condition)):
                continue
            if row.get("id") in self._sources.get(source, ()):
                self._evidence.attempt((SECTION, source, row["id"]), partial(compute, path, row["id"]))

    def _dataset(self, row: JsonPath, id_: str) -> None:
        data = self._evidence.path(SECTION, "datasets", id_, may_be_folder=True)
        checksum, algorithm = checksum_like(self._evidence.declared(*row, "checksum"), data)
        self._found.values[*row, "checksum"] = Value(
            value=checksum, signature=signature(algorithm), files=self._evidence.names(data)
        )


def _meets_threshold(score: Value, row: JsonObject) -> Value:
    if row.get("higher_is_better", get_metric(row["id"]).higher_is_better):
        limit = at_least(row["threshold"])
    else:
        limit = at_most(row["threshold"])
    reason = f"the score is {score.value:g}, and the threshold {row['threshold']:g}"
    return replace(score, value=limit.allows(score.value), reason=reason)
