"""`mtp compare`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

import mtp_core
from mtp_cli.console import FAILED, echo
from mtp_cli.options import Quote, keep_results
from mtp_core.base.files import json_text
from mtp_core.base.wording import counted
from mtp_core.results.replacing import save_output
from mtp_core.views.tables import Table, as_markdown, number_text
from mtp_core.views.wording import MISSING
from mtp_models.dicts.result_changes import ChangedGate, ChangedMetric, ResultChanges

_MOST_ROWS = 10
_LONGEST_CELL = 240


def run(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="An earlier result or report, or its output folder.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="A later one, of the same command.")],
    output_format: Annotated[Literal["markdown", "json"], typer.Option("--format", help="What to print.")] = "markdown",
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Also save it here.")] = None,
    quote: Quote = False,
) -> None:
    """Write a comment for a pull request: the verdict, what newly fails, and what was fixed. Fails if NEW does."""
    keep_results(output, [old, new])
    changes = mtp_core.compare_results(old, new, quote=quote)
    if output_format == "json":
        content = json_text(changes)
    else:
        verdict = Table([], [], _verdict(changes), changes["resumed"])
        content = as_markdown([verdict, *_gate_tables(changes), _metric_table(changes)])
    if output:
        save_output(output, content)
    echo(content)
    if not changes["passed"]:
        raise typer.Exit(FAILED)


def _verdict(changes: ResultChanges) -> str:
    tallies = {
        "newly failing": changes["newly_failing"],
        "fixed": changes["fixed"],
        "loosened": changes["loosened"],
        "still failing": changes["still_failing"],
        "no longer checked": changes["no_longer_checked"],
    }
    details = [f"{len(gates):,} {words}" for words, gates in tallies.items() if gates]
    word = "Passed" if changes["passed"] else "Failed"
    return f"{word}: mtp {changes['command']}, {', '.join([counted(changes['gates'], 'gate'), *details])}"


def _gate_tables(changes: ResultChanges) -> Iterator[Table]:
    sections = {
        "Newly failing": changes["newly_failing"],
        "Fixed": changes["fixed"],
        "Loosened": changes["loosened"],
        "Still failing": changes["still_failing"],
        "No longer checked": changes["no_longer_checked"],
    }
    for title, gates in sections.items():
        if gates:
            yield _short_table(title, ["System", "Gate", "Why", "Worst"], list(map(_gate_row, gates)))


def _gate_row(gate: ChangedGate) -> list[str]:
    why = gate["new_message"] or f"before: {gate['old_message']}"
    if None not in (gate["old_limit"], gate["new_limit"]) and gate["old_limit"] != gate["new_limit"]:
        why += f" (the limit was {number_text(gate['old_limit'])})"
    return [gate["system"], gate["name"], why, next(iter(gate["worst_rows"]), "")]


def _metric_table(changes: ResultChanges) -> Table:
    changed = [metric for metric in changes["metrics"] if metric["old"] != metric["new"]]
    if not changed:
        return Table([], [], notes=["No metric changed."])
    rows = []
    for metric in sorted(changed, key=_importance):
        name = metric["metric"]
        if metric["caveat"]:
            name += f" ({metric['caveat']})"
        rows.append([metric["system"], name, number_text(metric["old"]), number_text(metric["new"]), _change(metric)])
    return _short_table("Metrics that changed", ["System", "Metric", "Before", "Now", "Change"], rows)


def _is_better(metric: ChangedMetric) -> bool:
    return metric["difference"] is not None and (metric["difference"] > 0) == metric["higher_is_better"]


def _importance(metric: ChangedMetric) -> tuple[bool, float]:
    """Losses before gains, and the largest share first."""
    size = max(abs(metric["old"] or 0), abs(metric["new"] or 0)) or 1
    return _is_better(metric), -abs(metric["difference"] or 0) / size


def _change(metric: ChangedMetric) -> str:
    if metric["old"] is None or metric["new"] is None:
        return MISSING
    if metric["difference"] is None:
        return f"not comparable: {metric['reason']}"
    if not metric["difference"]:
        return "0"
    return f"{metric['difference']:+.6g}, {'better' if _is_better(metric) else 'worse'}"


def _short_table(title: str, header: list[str], rows: list[list[str]]) -> Table:
    """The first rows, without the columns that are empty in them."""
    shown = rows[:_MOST_ROWS]
    columns = [column for column in range(len(header)) if any(row[column] for row in shown)]
    notes = []
    if len(rows) > len(shown):
        notes.append(f"and {len(rows) - len(shown):,} more")
    cells = [[_shortened(row[column]) for column in columns] for row in shown]
    return Table([header[column] for column in columns], cells, title, notes)


def _shortened(cell: str) -> str:
    if len(cell) > _LONGEST_CELL:
        return cell[:_LONGEST_CELL] + "…"
    return cell
