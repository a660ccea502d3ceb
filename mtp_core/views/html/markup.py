"""Text as HTML: users' text, mtp's own sentences, a model's Markdown, and the cells of a table."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from mtp_core.base.wording import printable
from mtp_core.results.ranges import range_text
from mtp_core.views.tables import Badge, Cell, Change, Figure, Label, Table, p_value_text
from mtp_core.views.winners import SIGNIFICANCE_LEVEL
from mtp_core.views.wording import MISSING, capitalised, is_percentage, number, quantity, signed


def visible(value: object) -> object:
    """Users' text, before it is escaped, with its control characters spelled out so that none can reorder the page."""
    if value is None:
        return ""
    if isinstance(value, str) and not isinstance(value, Markup) and not value.isprintable():
        return "\n".join(map(printable, re.split(r"\r?\n", value.replace("\t", " "))))
    return value


def prose(message: object) -> Markup:
    """One of mtp's sentences, with what it puts in backticks set as code."""
    sentence = str(visible(message))
    if re.match(r"[a-z]+ ", sentence):
        sentence = capitalised(sentence)
    pieces = re.split(r"`([^`]*)`", sentence)
    pieces[1::2] = [Markup("<code>{}</code>").format(code) for code in pieces[1::2]]
    return Markup("").join(pieces)


def markdown(text: object) -> Markup:
    """It gets emphasis, code, lists and tables, but no link, image or HTML of its own."""
    parser = _parser()
    tokens = parser.parse(str(visible(text)))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h4"  # Below the page's own headings.
        _keep_stars_in_words(token.children or [])
    return Markup(parser.renderer.render(tokens, parser.options, {}))


@cache
def _parser() -> MarkdownIt:
    rules = ["emphasis", "backticks", "escape", "newline", "list", "heading", "fence", "blockquote", "table"]
    return MarkdownIt("zero", {"breaks": True}).enable(rules)


def _keep_stars_in_words(tokens: Sequence[Token]) -> None:
    """Markdown reads `2*3*4` as emphasis, which would show as 234."""
    is_literal = []
    for index, token in enumerate(tokens):
        if token.type == "em_open":
            is_literal.append(index > 0 and tokens[index - 1].content[-1:].isalnum())
            keeps_star = is_literal[-1]
        else:
            keeps_star = token.type == "em_close" and is_literal.pop()
        if keeps_star:
            token.type, token.content = "text", token.markup


class PageCell(NamedTuple):
    """Rounder than on a terminal, with the small print below."""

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
            small_print = "; ".join(filter(None, (_interval(cell), cell.range_note, cell.note)))
            return PageCell(cell.mark + quantity(cell.value, cell.metric), small_print, cell.tone or "")
        case Figure() if cell.range:
            small_print = "; ".join(filter(None, (cell.range_note, cell.note)))
            return PageCell(cell.mark + range_text(cell.range).replace(" %", "\u00a0%"), small_print, cell.tone or "")
        case Change(versus, mark) if versus:
            points, p_value = mark + signed(100 * versus["difference"]), versus["p_value"]
            if p_value is None:
                return PageCell(points, " to ".join(signed(100 * end) for end in versus["interval"] or ()))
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
