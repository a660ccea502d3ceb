"""Checking the notes, measuring the tables and replaying the logs that a manifest names."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from mtp_core.base.errors import DataError
from mtp_core.base.files import file_digest, files_of
from mtp_core.base.json_values import JsonPath
from mtp_core.base.wording import counted, quote
from mtp_core.events.qa import replay_log, review
from mtp_core.measuring.audio_visual import measure_av
from mtp_core.measuring.latency import measure_latency
from mtp_core.measuring.network.qoe import measure_qoe
from mtp_core.measuring.voice import measure_voice
from mtp_core.metrics.intervals import basis_of, f1_basis, share_basis
from mtp_core.notes.api import score_notes
from mtp_core.notes.checkers import Checker
from mtp_core.notes.checkers.choice import why_it_may_differ
from mtp_core.notes.tally import F1_METRICS
from mtp_core.proof.recompute.caveats import note_reviewer
from mtp_core.proof.recompute.evidence import EvidenceReader
from mtp_core.proof.recompute.places import QA_ROWS, SECTION
from mtp_core.proof.recompute.values import Value, Values, measured, signature
from mtp_core.results.metrics import get_metric
from mtp_core.results.reviews import FROM_REVIEW
from mtp_models.dicts.measurement import Measurement, MetricBasis
from mtp_models.dicts.notes_result import NotesResult, ScoreRange
from mtp_models.dicts.result import MeasurementRow, RowSample

# Allow up to 5 % unpaired events; more could hide the p95 latency.
_PAIRS_PER_UNPAIRED_EVENT = 19


def notes_values(
    evidence: EvidenceReader, generated: JsonPath, checker: Checker, review: JsonPath | None = None
) -> tuple[Values, NotesResult]:
    """The metrics of the notes that are named at `generated`, and the whole result.

    `review` is the place of a review that counts in place of the source's own, unless it is one of them.
    """
    place = (SECTION, "notes")
    notes = evidence.path(*generated, may_be_folder=True)
    transcript = evidence.path(*place, "transcript", may_be_folder=True)
    reference = None
    if "reference" in evidence.settings(*place):
        reference = evidence.path(*place, "reference", may_be_folder=True)
    settings = evidence.settings(*place)
    reviews = [evidence.path(*place, "reviews", index) for index in range(len(settings.get("reviews", ())))]
    if review and evidence.path(*review) not in reviews:
        reviews = [evidence.path(*review)]
    result = evidence.once(
        score_notes,
        notes,
        transcript,
        reference=reference,
        review=reviews or None,
        checker=checker,
        headings=settings.get("headings"),
        date=settings.get("date"),
        encoding=evidence.encoding_of("notes"),
    )
    for finding in result["findings"]:
        if finding["severity"] == "error":
            raise DataError(finding["message"])
    evidence.pass_on(result["findings"], generated)
    originals = files_of(transcript)
    if reference:
        originals += files_of(reference)
    evidence.warn_if_copied(originals, files_of(notes), generated)
    files = evidence.names(notes, transcript, reference)
    for reviewer in result["review"]["reviewers"] if "review" in result else ():
        note_reviewer(evidence, reviewer)
    values = {}
    for row in result["measurements"]:
        if estimate := result.get("estimates", {}).get(row["metric"]):
            values[row["metric"]] = _reviewed_value(row, estimate["sample"], files + evidence.names(*reviews))
            continue
        name, span = row["metric"], result["ranges"].get(row["metric"])
        value = measured(name, row["value"], row["signature"], files, row["reason"], _notes_basis(row))
        if span:
            # A count that leaves out the unclear rows gives no interval of its own.
            basis = value.basis if row["interval"] else basis_of(row["total"] or 0, "row", "unclear rows leave a range")
            value = replace(value, range=span, signature=row["signature"], files=files, basis=basis)
        values[name] = replace(value, why_it_may_differ=why_it_may_differ(checker.name))
    return values, result


def _reviewed_value(row: MeasurementRow, sample: RowSample, files: tuple[str, ...]) -> Value:
    interval, total = row["interval"], sample["total"]
    note = f"from a random sample of {counted(total, 'row')}" if interval else "every row was checked"
    basis = basis_of(sample["answered"], "row", note, interval)
    value = measured(row["metric"], row["value"], row["signature"], files, row["reason"], basis)
    if row["value"] is None and interval:
        # With no number at all, a claim would be graded on its other metrics.
        span: ScoreRange = {"low": interval[0], "high": interval[1], "unclear_rows": total - sample["answered"]}
        return replace(value, range=span, signature=row["signature"], files=files, basis=basis_of(total, "row", note))
    return replace(value, sample=sample if interval else None)


def why_not_reviewed(name: str, values: Values) -> str | None:
    if FROM_REVIEW in (values.get(name, Value()).signature or ""):
        return None
    return f"the review does not give `{name}`: it needs enough answers on the rows of these notes that count for it"


def _notes_basis(row: MeasurementRow) -> MetricBasis | None:
    errors, total = row["errors"] or 0, row["total"]
    if not total:
        return None
    if row["interval"]:
        return basis_of(total, "row", "by resampling the meetings", row["interval"])
    if row["metric"] in F1_METRICS:
        # A match counts in both sets of notes.
        return f1_basis((total - errors) / 2, errors, "row")
    if row["higher_is_better"]:
        return share_basis(total - errors, total, "row")
    return share_basis(errors, total, "row")


def latency_values(evidence: EvidenceReader, events: JsonPath) -> Values:
    table = evidence.path(*events)
    settings = evidence.settings(SECTION, "latency") or {}
    result = evidence.once(
        measure_latency, table, columns=settings.get("columns"), encoding=evidence.encoding_of("latency")
    )
    pairs = max(count for name, count in result["counts"].items() if name.endswith(("_pairs", "_requests")))
    harmless = []
    if _PAIRS_PER_UNPAIRED_EVENT * result["counts"]["unpaired_events"] <= pairs:
        harmless.append("unpaired")
    return _values_of(evidence, result, events, [table], harmless)


def audio_visual_values(evidence: EvidenceReader) -> Values:
    place = (SECTION, "audio_visual")
    settings = evidence.settings(*place)
    truth = [evidence.path(*place, "truth", index) for index in range(len(settings["truth"]))]
    predictions = [evidence.path(*place, "predictions", index) for index in range(len(settings["predictions"]))]
    options = {key: settings[key] for key in ("threshold", "columns") if key in settings}
    result = evidence.once(measure_av, truth, predictions, encoding=evidence.encoding_of("audio_visual"), **options)
    evidence.found.reference_digests["audio_visual"] = "-".join(sorted(file_digest(file)[:16] for file in truth))
    return _values_of(evidence, result, (*place, "predictions", 0), [*truth, *predictions])


def voice_values(evidence: EvidenceReader) -> Values:
    place = (SECTION, "voice")
    settings = evidence.settings(*place)
    trials = evidence.path(*place, "trials")
    result = evidence.once(
        measure_voice,
        trials,
        threshold=settings["threshold"],
        columns=settings.get("columns"),
        encoding=evidence.encoding_of("voice"),
    )
    return _values_of(evidence, result, (*place, "trials"), [trials])


def network_values(evidence: EvidenceReader) -> Values:
    """Each metric of the worst call, since a mean of calls would hide the one that was unusable."""
    place = (SECTION, "network")
    settings = evidence.settings(*place)
    calls = evidence.path(*place, "calls", may_be_folder=True)
    options = {key: settings[key] for key in ("columns", "units", "flow", "scenario") if key in settings}
    result = evidence.once(measure_qoe, calls, encoding=evidence.encoding_of("network"), **options)
    evidence.pass_on(result["findings"], (*place, "calls"))
    for run in result["runs"]:
        if run["source"] == "webrtc" and all(value is None for value in run["metrics"].values()):
            message = f"{quote(run['capture_id'])} has no number, and may be the worst call"
            evidence.add_finding("evidence-incomplete", (*place, "calls"), message)
    values = {}
    for name, (worst, count) in worst_of_calls(result["measurements"]).items():
        method = signature(name, of="worst_call", flow=options.get("flow", "default"))
        basis = basis_of(count, "call", "it is the worst of the calls")
        values[name] = measured(name, worst, method, evidence.names(calls), None, basis)
    return values


def worst_of_calls(rows: Iterable[MeasurementRow]) -> dict[str, tuple[float, int]]:
    """For each metric, its worst value and the number of calls that have one."""
    by_metric: dict[str, list[float]] = {}
    for row in rows:
        if row["value"] is not None:
            by_metric.setdefault(row["metric"], []).append(row["value"])
    worst = {}
    for name, numbers in by_metric.items():
        choose = min if get_metric(name).higher_is_better else max
        worst[name] = choose(numbers), len(numbers)
    return worst


def _values_of(
    evidence: EvidenceReader,
    measurement: Measurement,
    place: JsonPath,
    files: list[Path],
    harmless: Collection[str] = (),
) -> Values:
    evidence.pass_on(measurement["findings"], place, harmless)
    settings = {}
    if measurement["threshold"] is not None:
        settings["threshold"] = f"{measurement['threshold']:g}"
    names = evidence.names(*files)
    values = {}
    for row in measurement["measurements"]:
        name, basis = row["metric"], measurement["bases"].get(row["metric"])
        values[name] = measured(name, row["value"], signature(name, **settings), names, row["reason"], basis)
    return values


def qa_values(evidence: EvidenceReader) -> Values:
    """The share of flows that pass. Each flow's verdict is kept in `found.qa_verdicts`."""
    logs = []
    for index in range(len(evidence.settings(SECTION, "logs"))):
        file = evidence.path(SECTION, "logs", index)
        log = replay_log(file, evidence.names(file)[0])
        logs.append(log)
        # A breach of a flow becomes that flow's verdict. Any other fault would pass unseen.
        in_verdicts = {(breach.rule, f"/{breach.position}") for breach in log.replay.breaches if breach.flows}
        others = [error for error in log.result.errors if (error.rule, error.pointer) not in in_verdicts]
        if others:
            message = others[0].describe(log.name)
            if len(others) > 1:
                message += f"; `mtp validate` lists {len(others) - 1:,} more"
            evidence.refuse((SECTION, "logs", index), message)
    result = review(logs, surface="unspecified")
    evidence.found.rows[QA_ROWS] = result["qa_review_checklist"]
    verdicts = evidence.found.qa_verdicts
    for row in result["qa_review_checklist"]:
        verdicts[row["flow"]] = Value(
            value=row["machine_verdict"],
            signature=signature("replay", flow=row["flow"]),
            files=tuple(row["reviewed_artifacts"]),
            reason=result["reasons"][row["flow"]],
        )
    name, passed = "qa_pass_rate", sum(verdict.value == "pass" for verdict in verdicts.values())
    basis = basis_of(len(verdicts), "flow", "every flow was checked, so this is no sample")
    files = tuple(log.name for log in logs)
    return {name: measured(name, passed / len(verdicts), signature(name), files, None, basis)}
