"""The mock and the real lane: from each source of `recompute` to the places in the manifest that it stands behind."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from mtp_core.adversarial.checking import check_scenarios
from mtp_core.base.errors import DataError
from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.proof.recompute.checksums import checksum_like
from mtp_core.proof.recompute.citations import stale_citations
from mtp_core.proof.recompute.evidence import EvidenceReader, headline_metrics, speech_metrics
from mtp_core.proof.recompute.measurements import notes_values, why_not_reviewed
from mtp_core.proof.recompute.places import ADVERSARIAL_ROWS, QA_ROWS, ROWS_OF, SCORE_ROWS, SECTION
from mtp_core.proof.recompute.product import ProductMeasurer
from mtp_core.proof.recompute.quality import measured_qualities
from mtp_core.proof.recompute.routes_and_baselines import RunComparer
from mtp_core.proof.recompute.values import Value, Values, shown, signature, why_it_stays_declared
from mtp_core.results.gates import at_least, at_most
from mtp_core.results.metrics import computed_as, get_metric
from mtp_core.results.reviews import kind_of_review
from mtp_core.transcripts.synthetic import SYNTHETIC_MESSAGE
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.results import Fault
from mtp_core.validation.routes import meets
from mtp_core.validation.rules.subject import Subject


def recompute(subject: Subject, evidence: EvidenceReader) -> None:
    _Sections(subject, evidence).run()


class _Sections:
    def __init__(self, subject: Subject, evidence: EvidenceReader) -> None:
        self._subject = subject
        self._sources = subject.document[SECTION]
        self._evidence = evidence
        self._found = self._evidence.found
        self._measurer = ProductMeasurer(self._evidence)
        self._reviewed: Values = {}

    def run(self) -> None:
        evidence, measurer = self._evidence, self._measurer
        by_source = measurer.measure(self._sources, speech_metrics(headline_metrics(evidence)))
        self._found.quality = measured_qualities(self._found.product)
        self._check_manual_rows()
        self._place_metrics(self._found.product)
        self._place_score_rows(self._found.product)
        self._place_qa_verdicts()
        if "adversarial" in self._sources:
            evidence.attempt((SECTION, "adversarial"), partial(_recompute_adversarial_cases, self._subject, evidence))
        comparer = RunComparer(evidence, measurer, by_source)
        self._for_each_row("datasets", self._dataset)
        self._for_each_row("routes", comparer.route, condition="IsActive")
        self._for_each_row("baselines", comparer.baseline, condition="WasRun")
        if self._subject.base_dir:  # Without a folder nothing was recomputed, so no cited result can be stale.
            stale = stale_citations(self._subject.document, self._found, self._subject.folder)
            evidence.attempt((SECTION,), lambda: self._found.faults.extend(list(stale)))

    def _place_qa_verdicts(self) -> None:
        for path, row in self._subject.each(f"/{QA_ROWS}/*"):
            if verdict := self._found.qa_verdicts.get(row.get("flow")):
                self._found.values[*path, "machine_verdict"] = verdict

    def _check_manual_rows(self) -> None:
        """Any other file than a review is the reviewer's own notes, and is only hashed."""
        for path, row in self._subject.each(f"/{SCORE_ROWS}/*"):
            place = (*path, "proof", "manual_review")
            name = self._evidence.declared(*place)
            if row.get("judge_mode") != "manual" or "id" not in row or not isinstance(name, str):
                continue
            file = BundleFile(self._subject.folder, name)
            if file.unreadable or not kind_of_review(file.path):
                continue
            if score := self._evidence.attempt(place, partial(self._reviewed_score, row["id"], place)):
                self._reviewed[row["id"]] = score
                self._place_score_row(path, row, score)

    def _reviewed_score(self, id_: str, review: JsonPath) -> Value:
        if not self._evidence.settings(SECTION, "notes"):
            raise DataError("a review backs a row only if `recompute` names the `notes` that it is about")
        values, _ = notes_values(self._evidence, (SECTION, "notes", "generated"), self._measurer.checker, review)
        if reason := why_not_reviewed(id_, values):
            raise DataError(reason)
        return values[id_]

    def _place_metrics(self, product: Values) -> None:
        judge_modes = self._judged_scores()
        for name in headline_metrics(self._evidence):
            path = ("metrics", name)
            if name in judge_modes and name in self._reviewed:
                self._found.values[path] = self._reviewed[name]
                self._warn_if_only_declared(path, self._reviewed[name])
            elif name in judge_modes:
                self._found.values[path] = Value(reason=f"its score row has the `judge_mode` `{judge_modes[name]}`")
            elif value := product.get(name) or product.get(computed_as(name)):
                self._found.values[path] = value
                self._warn_if_only_declared(path, value)

    def _warn_if_only_declared(self, path: JsonPath, value: Value) -> None:
        if reason := why_it_stays_declared(self._evidence.declared(*path), value):
            self._found.faults.append(Fault("not-recomputed", path, f"stays declared: {reason}"))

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
                self._place_score_row(path, row, score)

    def _place_score_row(self, path: JsonPath, row: JsonObject, score: Value) -> None:
        self._found.values[*path, "observed_score"] = score
        if not (score.ends and "threshold" in row):
            return
        verdict = self._found.values[*path, "passed"] = _meets_threshold(score, row)
        if verdict.value is None:
            self._warn_if_only_declared((*path, "passed"), verdict)
            if score.range:
                # A number on either side of the threshold would decide what the checker could not.
                self._found.values[*path, "observed_score"] = replace(score, value=None, reason=verdict.reason)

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
    verdict = limit.verdict_on(score.likely_ends)
    reason = f"the score is {shown(score)}, and the threshold {row['threshold']:g}"
    if verdict is None:
        reason += ", so it is undecided"
    return replace(score, value=verdict, reason=reason, basis=None, range=None, sample=None)


def _recompute_adversarial_cases(subject: Subject, evidence: EvidenceReader) -> None:
    found = evidence.found
    cases = evidence.path(SECTION, "adversarial", "cases", may_be_folder=True)
    outputs = evidence.path(SECTION, "adversarial", "outputs", may_be_folder=True)
    result = evidence.once(check_scenarios, cases, outputs)
    found.rows[ADVERSARIAL_ROWS] = result["adversarial_cases"]
    by_class = {row["class"]: row for row in result["adversarial_cases"]}
    for class_, checked in by_class.items():
        if checked.get("synthetic_speech"):
            evidence.remark(f"{class_}: {SYNTHETIC_MESSAGE}")
    first_failure: dict[str, str] = {}
    for check in result["checks"]:
        if not check["passed"]:
            first_failure.setdefault(check["class"], f"`{check['invariant']}` is broken: {check['message']}")
    for path, declared in subject.each(f"/{ADVERSARIAL_ROWS}/*"):
        if row := by_class.get(declared.get("class")):
            failure = first_failure.get(row["class"])
            value = Value(signature=signature(row["class"], seed=row["seed"]), files=evidence.names(cases, outputs))
            found.values[*path, "seed"] = replace(value, value=row["seed"])
            found.values[*path, "passed"] = replace(value, value=row["passed"], reason=failure)
            if failure:
                found.faults.append(Fault("adversarial-failed", path, failure))
