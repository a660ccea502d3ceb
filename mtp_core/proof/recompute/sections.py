"""From each source of `recompute` to the places in the manifest that it stands behind."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from mtp_core.adversarial.verdicts import check_scenarios
from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.events.qa import replay_log, review
from mtp_core.notes.checkers.choice import checker_at_hand
from mtp_core.proof.recompute.checksums import checksum_like
from mtp_core.proof.recompute.citations import NOTES, stale_citations
from mtp_core.proof.recompute.comparisons import Comparer
from mtp_core.proof.recompute.evidence import Evidence
from mtp_core.proof.recompute.measurements import Measurer, Values
from mtp_core.proof.recompute.places import ROWS_OF, SECTION
from mtp_core.proof.recompute.values import Recomputed, Value, signed
from mtp_core.results.metrics import get_metric
from mtp_core.validation.findings import Fault
from mtp_core.validation.routes import meets
from mtp_core.validation.rules.subject import Subject

SCORE_ROWS, QA_ROWS, ADVERSARIAL_ROWS = "generated_artifact_scores", "qa_review_checklist", "adversarial_cases"

_SPEECH = {
    **{name: name for name in ("wer", "cer", "der", "jer")},
    "speaker_attributed_wer": "sa_wer",
    "overlap_aware_wer": "tcorcwer",
}


def recompute(subject: Subject) -> Recomputed:
    return _Sections(subject).run()


class _Sections:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._sources = subject, subject.document[SECTION]
        self._evidence = Evidence(subject)
        self._found = self._evidence.found
        notes = self._sources.get("notes", {})
        # A model that is not on this machine is no fault of the evidence, so this may raise.
        self._measurer = Measurer(
            self._evidence, checker_at_hand(notes.get("checker", "lexical"), notes.get("threshold"))
        )

    def run(self) -> Recomputed:
        measurer = self._measurer
        product: Values = {}
        metrics: dict[str, Callable[[], Values]] = {
            "speech": self._speech,
            "notes": self._notes,
            "latency": partial(measurer.latency, (SECTION, "latency", "events")),
            "audio_visual": measurer.audio_visual,
            "voice": measurer.voice,
        }
        for source, measure in metrics.items():
            product |= (self._evidence.attempt((SECTION, source), measure) or {}) if source in self._sources else {}
        self._metrics(product)
        for source, check in ("logs", self._logs), ("adversarial", self._adversarial):
            if source in self._sources:
                self._evidence.attempt((SECTION, source), check)
        comparer = Comparer(self._evidence, measurer, product)
        for source, condition, compute in (
            ("datasets", None, self._dataset),
            ("routes", "IsActive", comparer.route),
            ("baselines", "WasRun", comparer.baseline),
        ):
            for path, row in self._rows(ROWS_OF[source]):
                is_run = condition is None or meets(row, self._subject.contract.definition(condition))
                if is_run and row.get("id") in self._sources.get(source, ()):
                    self._evidence.attempt((SECTION, source, row["id"]), partial(compute, path, row["id"]))
        stale = stale_citations(self._subject.document, self._found, self._subject.folder)
        self._found.faults += self._evidence.attempt((SECTION,), partial(list, stale)) or []
        return self._found

    def _rows(self, section: str) -> Iterator[tuple[JsonPath, JsonObject]]:
        return self._subject.each(f"/{section}/*")

    def _speech(self) -> Values:
        place = (SECTION, "speech")
        own = self._evidence.settings(*place)
        return self._measurer.speech(_SPEECH, (*place, "reference"), (*place, "hypothesis"), own).values

    def _notes(self) -> Values:
        values, result = self._measurer.notes((SECTION, "notes", "generated"))
        self._found.results[NOTES] = self._evidence.portable(result)
        return values

    def _metrics(self, product: Values) -> None:
        """A score that a model or a person gave is another measurement, which the checker cannot repeat."""
        rows = list(self._rows(SCORE_ROWS))
        repeatable = {row.get("id") for _, row in rows if row.get("judge_mode") == "deterministic"}
        judged = {
            row.get("id"): row["judge_mode"] for _, row in rows if row.get("judge_mode") in ("manual", "live_model")
        }
        for name in self._subject.contract.vocabulary("DetailedMetric"):
            if name in judged.keys() - repeatable:
                self._found.values["metrics", name] = Value(
                    reason=f"its score row has the `judge_mode` `{judged[name]}`"
                )
            elif value := product.get(name):
                self._found.values["metrics", name] = value
                if value.value is None and name in self._subject.document.get("metrics", ()):
                    self._found.faults.append(
                        Fault("not-recomputed", ("metrics", name), f"stays declared: {value.reason}")
                    )
        for path, row in rows:
            if row.get("judge_mode") == "deterministic" and (value := product.get(row.get("id", ""))):
                self._found.values[*path, "observed_score"] = value
                if value.value is not None and "threshold" in row:
                    rises = row.get("higher_is_better", get_metric(row["id"]).higher_is_better)
                    passed = value.value >= row["threshold"] if rises else value.value <= row["threshold"]
                    reason = f"the score is {value.value:g}, and the threshold {row['threshold']:g}"
                    self._found.values[*path, "passed"] = replace(value, value=passed, reason=reason)

    def _logs(self) -> None:
        evidence, logs = self._evidence, []
        for index in range(len(evidence.settings(SECTION, "logs"))):
            file = evidence.path(SECTION, "logs", index)
            logs.append(log := replay_log(file, evidence.names(file)[0]))
            # A breach of a flow is that flow's verdict. Any other fault would pass unseen.
            of_flows = {(breach.rule, f"/{breach.position}") for breach in log.replay.breaches if breach.flows}
            if others := [error for error in log.result.errors if (error.rule, error.pointer) not in of_flows]:
                more = f"; `mtp validate` lists {len(others) - 1:,} more" if others[1:] else ""
                evidence.refuse((SECTION, "logs", index), others[0].describe(log.name) + more)
        result = review(logs, surface="unspecified")
        self._found.rows[QA_ROWS] = result[QA_ROWS]
        by_flow = {row["flow"]: row for row in result[QA_ROWS]}
        for path, row in self._rows(QA_ROWS):
            if own := by_flow.get(row.get("flow")):
                self._found.values[*path, "machine_verdict"] = Value(
                    value=own["machine_verdict"],
                    signature=signed("replay", flow=own["flow"]),
                    files=tuple(own["reviewed_artifacts"]),
                    reason=result["reasons"][own["flow"]],
                )

    def _adversarial(self) -> None:
        folders = [
            self._evidence.path(SECTION, "adversarial", side, may_be_folder=True) for side in ("cases", "outputs")
        ]
        result = check_scenarios(*folders)
        self._found.rows[ADVERSARIAL_ROWS] = result[ADVERSARIAL_ROWS]
        by_class = {row["class"]: row for row in result[ADVERSARIAL_ROWS]}
        broken = {own["class"]: own for own in reversed(result["checks"]) if not own["passed"]}
        for path, row in self._rows(ADVERSARIAL_ROWS):
            if own := by_class.get(row.get("class")):
                first = broken.get(own["class"])
                reason = first and f"`{first['invariant']}` is broken: {first['message']}"
                value = Value(signature=signed(own["class"], seed=own["seed"]), files=self._evidence.names(*folders))
                self._found.values[*path, "seed"] = replace(value, value=own["seed"])
                self._found.values[*path, "passed"] = replace(value, value=own["passed"], reason=reason)
                self._found.faults += [Fault("adversarial-failed", path, reason)] if reason else []

    def _dataset(self, row: JsonPath, id_: str) -> None:
        data = self._evidence.path(SECTION, "datasets", id_, may_be_folder=True)
        checksum, algorithm = checksum_like(self._evidence.declared(*row, "checksum"), data)
        self._found.values[*row, "checksum"] = Value(
            value=checksum, signature=signed(algorithm), files=self._evidence.names(data)
        )
