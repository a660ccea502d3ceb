"""The tables that any result has, and the few lines that `measure`, `qa`, `adversarial` and `dataset` add."""

from collections.abc import Sequence
from dataclasses import replace

from mtp_core.base.wording import counted
from mtp_core.results.gates import name_of, sentence, title_of
from mtp_core.results.measurements import PRODUCT
from mtp_core.results.ranges import ends_of_span
from mtp_core.views.tables import Badge, Cell, Figure, Label, Table, TableOptions, verdict, without_empty_columns
from mtp_core.views.wording import bare_title
from mtp_models.dicts.adversarial_result import AdversarialResult
from mtp_models.dicts.dataset_score import DatasetScore
from mtp_models.dicts.measurement import Measurement
from mtp_models.dicts.result import MeasurementRow, Result, RowSample, ScoreGate

_MOST_UNPAIRED = 20


def general_tables(result: Result, _: TableOptions) -> list[Table]:
    return [measurement_table(result["measurements"])]


def measurement_table(measurements: Sequence[MeasurementRow]) -> Table:
    rows: list[list[Cell]] = []
    for row in measurements:
        system = "" if row["system"] == PRODUCT else row["system"]
        total = None if row["total"] is None else round(row["total"])
        name = metric_label(name_of(row), higher_is_better=row["higher_is_better"])
        rows.append([system, name, figure_of(row, row["metric"]), total, row["reason"] or ""])
    return without_empty_columns(Table(["System", "Metric", "Value", "Out of", "Why there is none"], rows))


def metric_label(name: str, *, higher_is_better: bool) -> Label:
    """`name` may have a condition, as `wer@babble:5` has."""
    metric, _, condition = name.partition("@")
    on_page = " in ".join(filter(None, (bare_title(metric), condition)))
    return Label(name, on_page, f"{'higher' if higher_is_better else 'lower'} is better")


def estimate_text(sample: RowSample | None) -> str:
    return f"estimated from {counted(sample['answered'], sample['unit'])}" if sample else ""


def figure_of(row: MeasurementRow, metric: str) -> Figure:
    """`metric` gives the unit."""
    note = estimate_text(row.get("sample")) or row["caveat"] or ""
    return Figure(row["value"], metric, interval=row["interval"], note=note, range=row["range"])


def gate_table(gates: Sequence[ScoreGate]) -> Table:
    rows: list[list[Cell]] = [[gate["system"], title_of(gate), _verdict_of(gate), sentence(gate)] for gate in gates]
    return without_empty_columns(Table(["System", "Gate", "Verdict", "Why"], rows))


def _verdict_of(gate: ScoreGate) -> Badge:
    return Badge("UNDECIDED", "bad") if gate.get("undecided") else verdict(gate["passed"])


def measure_tables(result: Measurement, _: TableOptions) -> list[Table]:
    unpaired = result.get("unpaired", [])[:_MOST_UNPAIRED]
    notes = [f"Line {event['line']}: {event['event']} has no {event['lacks']}" for event in unpaired]
    if any(row["interval"] for row in result["measurements"]):
        notes.append("Brackets hold 95 % intervals.")
    return [replace(measurement_table(result["measurements"]), notes=notes)]


def check_tables(result: Result, _: TableOptions) -> list[Table]:
    """For a result whose details are its checks."""
    return [gate_table(result["gates"]), measurement_table(result["measurements"])]


def adversarial_tables(result: AdversarialResult, _: TableOptions) -> list[Table]:
    checks = result["checks"]
    notes = [f"{sum(check['passed'] for check in checks)} of {counted(len(checks), 'invariant')} hold"]
    if synthetic := [row["class"] for row in result["adversarial_cases"] if row.get("synthetic_speech")]:
        notes.append(f"The speech is synthetic in {', '.join(synthetic)}")
    return [replace(gate_table(result["gates"]), notes=notes)]


def dataset_tables(result: DatasetScore, _: TableOptions) -> list[Table]:
    rows: list[list[Cell]] = []
    for name, metric in result["metrics"].items():
        ends = ends_of_span(metric["range"]) if "range" in metric else None
        value, baseline = Figure(metric["value"], name, range=ends), Figure(metric["baseline"], name)
        total = None if metric["total"] is None else round(metric["total"])
        rows.append([name, value, total, baseline, metric["reason"] or metric["basis"] or ""])
    to_review = {"successes": result["successes"], "failures": result["failures"]}
    notes = [f"To review, {kind}: {', '.join(ids)}" for kind, ids in to_review.items() if ids]
    notes.append(f"run_sha256: {result['run_sha256']}")
    return [Table(["Metric", "Value", "Out of", "Baseline", "Against, or why not"], rows, notes=notes)]
