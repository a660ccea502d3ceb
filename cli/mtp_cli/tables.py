"""Tables and progress bars. Every cell is shown as text, never as markup."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from typing import Any

from mtp_cli.console import note
from mtp_core.base.progress import Progress
from mtp_core.base.wording import printable

MISSING = "–"

_GAP = "   "


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    notes: Sequence[str] = field(default_factory=list)


def number_text(value: float | None) -> str:
    if value is None:
        return MISSING
    return f"{value:.6g}"


def interval_text(ends: list[float] | None, scale: float = 1, digits: int = 2) -> str:
    if not ends:
        return ""
    return f" ({scale * ends[0]:.{digits}f} to {scale * ends[1]:.{digits}f})"


def difference_text(versus: Mapping[str, Any] | None, scale: float = 1, digits: int = 2) -> str:
    if not versus:
        return MISSING
    text = f"{scale * versus['difference']:+.{digits}f}{interval_text(versus['interval'], scale, digits)}"
    if versus["p_value"] is None:
        return text
    if versus["p_value"] < 0.001:
        return f"{text}, p < 0.001"
    return f"{text}, p = {versus['p_value']:.3f}"


def gate_table(gates: Sequence[Mapping[str, Any]]) -> list[Table]:
    if not gates:
        return []
    rows = [["passed" if gate["passed"] else "FAILED", gate["system"], gate["message"]] for gate in gates]
    return [Table(["Gate", "System", "Why"], rows)]


def as_text(tables: Sequence[Table]) -> str:
    blocks = []
    for table in tables:
        lines = []
        if table.title:
            lines.append(printable(table.title))
        if table.rows:
            lines += _grid_lines(table)
        lines += map(printable, table.notes)
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"


def _grid_lines(table: Table) -> list[str]:
    from rich.cells import cell_len

    rows = [list(map(printable, row)) for row in (table.header, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip_longest(*rows, fillvalue="")]

    def line(cells: list[str]) -> str:
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=False))
        return _GAP.join(padded).rstrip()

    header, *body = map(line, rows)
    rule = "─" * (sum(widths) + len(_GAP) * (len(widths) - 1))
    return [header, rule, *body]


def as_markdown(tables: Sequence[Table]) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(_escaped, cells))} |"

    blocks = []
    for table in tables:
        if table.title:
            blocks.append(f"**{_escaped(table.title)}**")
        if table.rows:
            rule = "|" + " --- |" * len(table.header)
            blocks.append("\n".join([line(table.header), rule, *map(line, table.rows)]))
        if table.notes:
            blocks.append("\n".join(f"- {_escaped(note)}" for note in table.notes))
    return "\n\n".join(blocks) + "\n"


@contextmanager
def progress_bar(what: str, *, also_in_logs: bool = False) -> Iterator[Progress | None]:
    """A bar on a terminal. Elsewhere there is none, or with `also_in_logs` a line for each step."""
    if not sys.stderr.isatty():
        yield partial(_log_progress, what) if also_in_logs else None
        return
    from rich import console, progress

    columns = (
        progress.TextColumn(what),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(what, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _log_progress(what: str, done: int, total: int) -> None:
    note(f"{what}: {done:,} of {total:,} done")


def _escaped(text: str) -> str:
    text = re.sub(r"[\\`*\[\]|<>&~$#@]|(?<!\w)_|_(?!\w)|:(?=//)|(?<=www)\.", r"\\\g<0>", printable(text))
    # GitHub finds mentions and issue numbers after the Markdown is read, so a backslash does not stop them.
    return re.sub(r"(?<![^\W_])\\@(?=\w)|\\#(?=\d)", lambda mark: f"{mark[0]}\N{WORD JOINER}", text)
