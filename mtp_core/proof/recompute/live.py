"""The latencies, rates and bytes of a live run, computed again from its logs."""

from collections.abc import Mapping
from pathlib import Path

from mtp_core.base.errors import DataError
from mtp_core.base.files import file_digest
from mtp_core.base.json_values import JsonPath
from mtp_core.base.wording import quote
from mtp_core.measuring.live.api import check_log, logs_of
from mtp_core.measuring.live.item import measure_item
from mtp_core.measuring.live.measurements import Items, Pooled, live_findings, pool
from mtp_core.proof.recompute.evidence import EvidenceReader
from mtp_core.proof.recompute.places import SECTION
from mtp_core.proof.recompute.runs import system_of_run
from mtp_core.proof.recompute.values import Value, Values, measured, signature
from mtp_core.results.conditions import condition_tags, value_of
from mtp_core.results.kinds import RUN_PAIRS_NAME
from mtp_core.results.metrics import get_metric
from mtp_core.scoring.corpus import Corpus
from mtp_core.scoring.pairing import describe_recordings
from mtp_core.scoring.pairs_file import PairRow, read_pairs
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.transcript import as_reference
from mtp_models.dicts.run_attempt import RunAttempt
from mtp_models.dicts.score_result import LiveItem

LIVE_RUN = (SECTION, "latency", "run")

_BY_CONDITION = (
    *("final_transcript_latency_ms", "p95_final_transcript_latency_ms", "end_of_turn_latency_ms"),
    *("p95_end_to_end_latency_ms", "missed_turn_rate", "dropout_rate", "lost_word_rate"),
)


class LiveRun:
    """One system of the run that the manifest names at `source`; by default, the system that it names there."""

    def __init__(self, evidence: EvidenceReader, source: JsonPath, name: str | None = None) -> None:
        self._evidence, self._source = evidence, source
        system = system_of_run(evidence, source, name)
        result = evidence.path(*source, "result")
        logs = logs_of(system["attempts"], result.parent)
        if not logs:
            raise DataError(f"{quote(system['name'])} was not run with `--live`, so its run has no latency")
        pairs = result.with_name(RUN_PAIRS_NAME)
        if evidence.settings(*source, "pairs"):
            pairs = evidence.path(*source, "pairs")
        evidence.admit(pairs, source)
        encoding = evidence.encoding_of("speech")
        rows = read_pairs(pairs, encoding, within=evidence.folder)
        self._rows = {row.meeting: row for row in rows if row.system == system["name"]}
        self._files = evidence.names(result, pairs)
        if others := sorted(self._rows.keys() ^ logs.keys()):
            raise DataError(f"only one of the run and its pairs file has {describe_recordings(others)}")
        self._items: dict[str, LiveItem] = {}
        for item, log in logs.items():
            for file in log, *self._rows[item].files:
                evidence.admit(file, source)
            self._items[item] = evidence.once(_measure, log, system["attempts"][item], self._rows[item], encoding)
        if others := [item for item in logs if self._items[item] != system.get("live", {}).get(item)]:
            message = f"the logs of {describe_recordings(others)} do not give what the run recorded"
            evidence.add_finding("run-mismatch", source, message)
        for finding in live_findings(self._items):
            evidence.caveat("failures", f"{quote(system['name'])}: {finding.message}")

    def values(self) -> Values:
        return self._values_of(self._items)

    def by_condition(self) -> dict[str, Values]:
        tags = condition_tags(sorted({tag for row in self._rows.values() for tag in row.tags}))
        by_condition = {}
        for tag in tags:
            values = self._values_of({id_: item for id_, item in self._items.items() if tag in self._rows[id_].tags})
            by_condition[value_of(tag)] = {name: values[name] for name in _BY_CONDITION}
        return by_condition

    def check_references(self, corpus: Corpus) -> None:
        """Latency must rest on the references that the transcripts are scored against."""
        scored = {pair.recording: pair.reference.path for pair in corpus.pairs}
        others = [
            item
            for item, row in self._rows.items()
            if (path := scored.get(item)) and row.reference and file_digest(path) != file_digest(row.reference)
        ]
        if others:
            message = f"the reference of {describe_recordings(others)} is not that of `speech`"
            self._evidence.add_finding("run-mismatch", self._source, message)

    def _values_of(self, items: Items) -> Values:
        return {name: self._value(name, pooled) for name, pooled in pool(items).items()}

    def _value(self, name: str, pooled: Pooled) -> Value:
        if pooled.value is not None and (pooled.caveat or pooled.value < 0):
            return Value(
                reason=f"it is {pooled.value:g} ms, since the product answered before the speaker had finished"
            )
        return measured(name, pooled.value, signature(name, of="live"), self._files, pooled.reason, pooled.basis)


def _measure(log: Path, attempt: RunAttempt, row: PairRow, encoding: str | None) -> LiveItem:
    if row.reference is None:
        raise DataError(f"the pairs file names no reference for {quote(row.meeting)}")
    if fault := check_log(log, attempt, row.hypothesis):
        raise DataError(f"{log}: {fault}")
    return measure_item(log, as_reference(read_transcript(row.reference, encoding=encoding)))


def caveat_on_missing(evidence: EvidenceReader, values: Mapping[str, Value]) -> None:
    """A claim on latency holds with any of its numbers, so the reader is told of the main ones that it lacks."""
    for name in "final_transcript_latency_ms", "end_of_turn_latency_ms":
        if values[name].value is None:
            message = f"there is no mean {get_metric(name).label.lower()}: {values[name].reason}"
            if (median := values[f"p50_{name}"].value) is not None:
                message += f"; its median is {median:,.0f} ms"
            evidence.caveat("scope", message)
