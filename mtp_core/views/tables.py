"""A table, and how it is written for a terminal, as Markdown and as CSV. A cell is always text, never markup."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Literal, NamedTuple, TypeAlias

from mtp_core.base.tables import csv_text
from mtp_core.base.wording import printable
from mtp_core.results.ranges import range_text
from mtp_core.views.wording import MISSING, is_percentage
from mtp_models.dicts.score_result import Difference

_GAP = "   "
_TERMINAL_WIDTH = 140


class Figure(NamedTuple):
    """A metric's value. A rate is written as a percentage."""

    value: float | None
    metric: str
    mark: str = ""
    """Stands before the value, such as `~` for an estimate."""
    interval: Sequence[float] | None = None
    note: str = ""
    tone: Literal["best", "worse", None] = None
    range: Sequence[float] | None = None

    @property
    def range_note(self) -> str:
        """With no value, the range itself is shown in its place."""
        if not self.range:
            return ""
        return "cannot tell" if self.value is None else f"{range_text(self.range)} with the unclear rows"


class Change(NamedTuple):
    """A paired difference of rates, in percentage points."""

    versus: Difference | None
    mark: str = ""


class Badge(NamedTuple):
    text: str
    tone: Literal["good", "bad", "warn", "plain"]


class Label(NamedTuple):
    """A name, of which a page can show more than a terminal."""

    text: str
    on_page: str = ""
    """In place of `text`, such as a metric's title for its id."""
    small_print: str = ""
    anchor: str = ""


Cell: TypeAlias = str | int | float | Figure | Change | Badge | Label | None


@dataclass(frozen=True)
class Table:
    header: Sequence[str | Label] = ()
    rows: Sequence[Sequence[Cell]] = ()
    title: str = ""
    notes: Sequence[str] = ()
    system_columns: int = 0
    """How many of the last columns are one system each. If a terminal is too narrow, they become rows."""
    folded_columns: int = 0
    """How many of the last columns are sentences. On a terminal they stand below each other."""
    preformatted: str = ""


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    in_detail: bool = False
    """Give each recording of a score, or each claim of notes, a row."""
    metrics: Sequence[str] = ()
    """Show only these."""


def verdict(passed: bool) -> Badge:
    return Badge("passed", "good") if passed else Badge("FAILED", "bad")


def number_text(value: float | None) -> str:
    if value is None:
        return MISSING
    return f"{value:.6g}"


def percentage_text(rate: float) -> str:
    """Only zero is written as zero."""
    points = 100 * rate
    return f"{points:.2g} %" if 0 < abs(points) < 0.005 else f"{points:.2f} %"


def interval_text(ends: Sequence[float] | None, scale: float = 1, digits: int = 2) -> str:
    if not ends:
        return ""
    return f" ({scale * ends[0]:.{digits}f} to {scale * ends[1]:.{digits}f})"


def p_value_text(p_value: float) -> str:
    if p_value < 0.001:
        return "p < 0.001"
    return f"p = {p_value:.3f}"


def difference_text(versus: Difference | None, scale: float = 1, digits: int = 2) -> str:
    if not versus:
        return MISSING
    text = f"{scale * versus['difference']:+.{digits}f}{interval_text(versus['interval'], scale, digits)}"
    if versus["p_value"] is None:
        return text
    return f"{text}, {p_value_text(versus['p_value'])}"


def cell_text(cell: Cell) -> str:
    match cell:
        case str():
            return cell
        case Figure():
            return _figure_text(cell)
        case Change(versus, mark) if versus:
            return mark + difference_text(versus, 100)
        case Badge() | Label():
            return cell.text
        case int():
            return f"{cell:,}"
        case float():
            return f"{cell:,.2f}"
    return MISSING


def _figure_text(figure: Figure) -> str:
    if figure.value is None:
        if not figure.range:
            return MISSING
        text = range_text(figure.range)
    elif is_percentage(figure.metric):
        text = percentage_text(figure.value) + interval_text(figure.interval, 100)
    else:
        text = number_text(figure.value)
        if figure.interval:
            text += f" ({' to '.join(map(number_text, figure.interval))})"
    return ", ".join(filter(None, (figure.mark + text, figure.range_note, figure.note)))


def as_csv(table: Table) -> str:
    """For a table of plain values."""
    return csv_text(list(map(cell_text, table.header)), table.rows)


def as_text(tables: Sequence[Table]) -> str:
    blocks = []
    for table in tables:
        lines = []
        if table.title:
            lines.append(table.title)
        if table.rows:
            lines += _grid_lines(table)
        lines += [*table.notes, *_preformatted_lines(table)]
        blocks.append("\n".join(map(printable, lines)))
    return "\n\n".join(blocks) + "\n"


def _preformatted_lines(table: Table) -> list[str]:
    """`splitlines` would also break at a control character in the users' text."""
    return table.preformatted.split("\n") if table.preformatted else []


def _grid_lines(table: Table) -> list[str]:
    from rich.cells import cell_len

    if table.folded_columns:
        table = _folded(table)
    rows = [[printable(cell_text(cell)) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip_longest(*rows, fillvalue="")]
    gaps = len(_GAP) * (len(widths) - 1)
    if sum(widths) + gaps > _TERMINAL_WIDTH and table.system_columns > 1:
        return _grid_lines(_with_systems_as_rows(table))

    def line(cells: list[str]) -> str:
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=False))
        return _GAP.join(padded).rstrip()

    header, *body = map(line, rows)
    return [header, "─" * (sum(widths) + gaps), *body]


def _with_systems_as_rows(table: Table) -> Table:
    first = len(table.header) - table.system_columns
    systems = table.header[first:]
    rows = [[*row[:first], *pair] for row in table.rows for pair in zip(systems, row[first:], strict=True)]
    return replace(table, header=[*table.header[:first], "System", ""], rows=rows, system_columns=0)


def _folded(table: Table) -> Table:
    first = len(table.header) - table.folded_columns
    rows: list[list[Cell]] = []
    for row in table.rows:
        rows.append([*row[: first + 1]])
        rows += [[*[""] * first, f"  {cell_text(cell)}"] for cell in row[first + 1 :] if cell]
    header = [*table.header[:first], ", ".join(map(cell_text, table.header[first:])).capitalize()]
    return replace(table, header=header, rows=rows, folded_columns=0)


def as_markdown(tables: Sequence[Table]) -> str:
    def line(cells: Sequence[Cell]) -> str:
        return f"| {' | '.join(_escaped(cell_text(cell)) for cell in cells)} |"

    blocks = []
    for table in tables:
        if table.title:
            blocks.append(f"**{_escaped(table.title)}**")
        if table.rows:
            rule = "|" + " --- |" * len(table.header)
            blocks.append("\n".join([line(table.header), rule, *map(line, table.rows)]))
        if table.notes:
            blocks.append("\n".join(f"- {_escaped(note)}" for note in table.notes))
        if table.preformatted:
            blocks.append("\n".join(f"    {printable(text)}".rstrip() for text in _preformatted_lines(table)))
    return "\n\n".join(blocks) + "\n"


def without_empty_columns(table: Table) -> Table:
    kept = [index for index in range(len(table.header)) if any(row[index] not in ("", None) for row in table.rows)]
    rows = [[row[index] for index in kept] for row in table.rows]
    return replace(table, header=[table.header[index] for index in kept], rows=rows)


def _escaped(text: str) -> str:
    text = re.sub(r"[\\`*\[\]|<>&~$#@]|(?<!\w)_|_(?!\w)|:(?=//)|(?<=www)\.", r"\\\g<0>", printable(text))
    # GitHub finds mentions and issue numbers after the Markdown is read, so a backslash does not stop them.
    return re.sub(r"(?<![^\W_])\\@(?=\w)|\\#(?=\d)", lambda mark: f"{mark[0]}\N{WORD JOINER}", text)
