"""How a page writes the cells of a table: rounder than a terminal, with the small print below."""

from typing import NamedTuple

from mtp_core.views.tables import Badge, Cell, Change, Figure, Label, Table, p_value_text
from mtp_core.views.winners import SIGNIFICANCE_LEVEL
from mtp_core.views.wording import MISSING, is_percentage, number, quantity, signed


class PageCell(NamedTuple):
    text: str
    small_print: str = ""
    style: str = ""
    badge: str = ""
    anchor: str = ""


def number_columns(table: Table) -> set[int]:
    """They are set flush right, and sort by value."""
    return {
        column
        for row in table.rows
        for column, cell in enumerate(row)
        if cell is None or isinstance(cell, int | float | Figure | Change)
    }


def page_cell(cell: Cell) -> PageCell:
    match cell:
        case str():
            return PageCell(cell)
        case Figure(value=float() | int()):
            small_print = "; ".join(filter(None, (_interval(cell), cell.note)))
            return PageCell(cell.mark + quantity(cell.value, cell.metric), small_print, cell.tone or "")
        case Change(versus, mark) if versus:
            points, p_value = mark + signed(100 * versus["difference"]), versus["p_value"]
            if p_value is None:
                return PageCell(points)
            return PageCell(
                points, p_value_text(p_value), "strong" if p_value < SIGNIFICANCE_LEVEL and not mark else ""
            )
        case Badge(text, tone):
            return PageCell(text.capitalize(), badge=tone)
        case Label():
            return PageCell(cell.on_page or cell.text, cell.small_print, anchor=cell.anchor)
        case int():
            return PageCell(number(cell, 0))
        case float():
            return PageCell(number(cell))
    return PageCell(MISSING)


def _interval(figure: Figure) -> str:
    ends = " to ".join(quantity(end, figure.metric) for end in figure.interval or ())
    return ends.replace("\u00a0% to", " to") if is_percentage(figure.metric) else ends
