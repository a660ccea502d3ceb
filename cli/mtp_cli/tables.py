"""Tables and progress bars. Every cell is shown as text, never as markup."""

import io
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from mtp_core.base.wording import printable

MISSING = "–"

_UNLIMITED = 10_000


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    notes: Sequence[str] = field(default_factory=list)


def number_text(value: float | None) -> str:
    return MISSING if value is None else f"{value:.6g}"


def interval_text(ends: list[float] | None, scale: float = 1, digits: int = 2) -> str:
    return f" ({scale * ends[0]:.{digits}f} to {scale * ends[1]:.{digits}f})" if ends else ""


def difference_text(versus: dict[str, Any] | None, scale: float = 1, digits: int = 2) -> str:
    if not versus:
        return MISSING
    p_value = versus["p_value"]
    significance = "" if p_value is None else ", p < 0.001" if p_value < 0.001 else f", p = {p_value:.3f}"
    return f"{scale * versus['difference']:+.{digits}f}{interval_text(versus['interval'], scale, digits)}{significance}"


def gate_table(gates: list[dict[str, Any]]) -> list[Table]:
    rows = [["passed" if gate["passed"] else "FAILED", gate["system"], gate["message"]] for gate in gates]
    return [Table(["Gate", "System", "Why"], rows)] if rows else []


def as_text(tables: Sequence[Table]) -> str:
    from rich import box, console, table, text

    screen = console.Console(file=(page := io.StringIO()), width=_UNLIMITED, color_system=None, legacy_windows=False)
    blocks = []
    for own in tables:
        grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for heading in own.header:
            grid.add_column(text.Text(printable(heading)))
        for row in own.rows:
            grid.add_row(*(text.Text(printable(cell)) for cell in row))
        start = page.tell()
        screen.print(grid)
        drawn = [line.rstrip() for line in page.getvalue()[start:].splitlines()] if own.rows else []
        blocks.append("\n".join([*map(printable, filter(None, [own.title])), *drawn, *map(printable, own.notes)]))
    return "\n\n".join(blocks) + "\n"


def as_markdown(tables: Sequence[Table]) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(_escaped, cells))} |"

    blocks = []
    for own in tables:
        blocks += [f"**{_escaped(own.title)}**"] if own.title else []
        blocks += (
            ["\n".join([line(own.header), "|" + " --- |" * len(own.header), *map(line, own.rows)])] if own.rows else []
        )
        blocks += ["\n".join(f"- {_escaped(note)}" for note in own.notes)] if own.notes else []
    return "\n\n".join(blocks) + "\n"


@contextmanager
def progress_bar(what: str) -> Iterator[Callable[[int, int], None] | None]:
    """A callback that takes how many are done and of how many; None where no one is watching."""
    if not sys.stderr.isatty():
        yield None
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


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*\[\]|<>&~$#@]|(?<!\w)_|_(?!\w)", r"\\\g<0>", printable(text))
