"""`result_history`: each metric over a series of results."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from mtp_core.base.errors import UsageError
from mtp_core.base.version import __version__
from mtp_core.base.wording import check_choice
from mtp_core.results.gates import is_worse, name_of
from mtp_core.results.measurements import are_alike
from mtp_core.results.outcome import Outcome, read_outcome, side_by_side
from mtp_core.results.ranges import ends_of
from mtp_core.validation.documents import DocumentSource
from mtp_models.dicts.result import MeasurementRow
from mtp_models.dicts.result_history import HistoryPoint, HistorySeries, ResultHistory, SystemVerdict


def result_history(
    results: Sequence[DocumentSource] | Mapping[str, DocumentSource], *, metrics: Collection[str] | None = None
) -> ResultHistory:
    """Each metric of each system over a series of results. `render_html` draws it.

    Args:
        results: Results or reports of one command, the oldest first: paths, output folders or JSON. In a mapping,
            each has its label. Otherwise the labels come from the paths.
        metrics: Only these metrics; `wer@babble:5` names one in a condition. By default, all that are pooled.
    """
    if isinstance(results, str | os.PathLike) or not results:
        raise UsageError("give a list of results, with at least one")
    if isinstance(results, Mapping):
        labels, sources = list(map(str, results)), list(results.values())
    else:
        labels, sources = _labels(results), list(results)
    outcomes = side_by_side([read_outcome(source, "put in a history") for source in sources])
    values: dict[tuple[str, str], dict[int, MeasurementRow]] = {}
    for index, outcome in enumerate(outcomes):
        for row in outcome.measurements:
            if ends_of(row):
                values.setdefault((row["system"], name_of(row)), {})[index] = row
    if isinstance(metrics, str):
        metrics = [metrics]
    for metric in metrics or ():
        check_choice("metric", metric, dict.fromkeys(name for _, name in values) or ["(none)"])
    metrics = metrics or {name for _, name in values if "@" not in name}
    chosen = [by_result for (_, name), by_result in values.items() if name in metrics]
    return {
        "kind": "mtp.result_history.v1",
        "mtp_version": __version__,
        "command": outcomes[0].command,
        "results": [
            {"label": label, "passed": outcome.passed, "gates": len(outcome.checks), "systems": _verdicts(outcome)}
            for label, outcome in zip(labels, outcomes, strict=True)
        ],
        "series": [_series(by_result, len(outcomes)) for by_result in chosen],
    }


def _verdicts(outcome: Outcome) -> dict[str, SystemVerdict]:
    """One system's failure is not another's."""
    systems, checks = outcome.systems, outcome.checks
    verdicts: dict[str, SystemVerdict] = {}
    for system in systems:
        gates = [gate for gate in checks if gate["system"] in (system, "") or len(systems) == 1]
        verdicts[system] = {"passed": all(gate["passed"] for gate in gates), "gates": len(gates)}
    return verdicts


def _is_worse(row: MeasurementRow, previous: MeasurementRow) -> bool:
    if row["caveat"] or previous["caveat"] or not are_alike(row, previous):
        return False
    return is_worse(ends_of(row) or (), ends_of(previous) or (), higher_is_better=row["higher_is_better"])


def _series(by_result: Mapping[int, MeasurementRow], length: int) -> HistorySeries:
    points: list[HistoryPoint] = [
        {"value": None, "caveat": None, "is_break": False, "is_worse": False} for _ in range(length)
    ]
    previous = next(iter(by_result.values()))
    for index, row in by_result.items():
        points[index] = {
            "value": row["value"],
            "caveat": row["caveat"],
            "is_break": not are_alike(row, previous),
            "is_worse": _is_worse(row, previous),
        }
        if row["range"]:
            points[index]["range"] = row["range"]
        if "sample" in row:
            points[index]["sample"] = row["sample"]
        if row["reason"]:
            points[index]["reason"] = row["reason"]
        previous = row
    return {
        "system": previous["system"],
        "metric": name_of(previous),
        "higher_is_better": previous["higher_is_better"],
        "points": points,
    }


def _labels(sources: Sequence[DocumentSource]) -> list[str]:
    """The steps of the paths that differ, such as `v1` for `runs/v1/result.json`; else the numbers from 1."""
    paths = [Path(os.path.abspath(source)) for source in sources if isinstance(source, str | os.PathLike)]
    if len(paths) == len(sources):
        names = [path.name.removesuffix(".json") for path in paths]
        folders = [path.parent.name for path in paths]
        for labels in names, folders, list(map(str, sources)):
            if len(set(labels)) == len(sources):
                return labels
    return [str(number) for number in range(1, len(sources) + 1)]
