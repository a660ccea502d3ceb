"""Markdown and plain text as lines with their layout."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token

from mtp_core.base.findings import refusal
from mtp_core.notes.lines import BULLET_MARKS, Line, Run, ends_sentence, with_text
from mtp_core.notes.rows import LeftOut

_DEEPEST = 60
_LONGEST_BLOCK = 100_000
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w -]++:.*+\n|[ \t]++\S.*+\n|- .*+\n)++---$", re.MULTILINE)
_PASTED_BULLET = re.compile(rf"^([ \t]*+)(?:[{BULLET_MARKS}][ \t]++|[•●▪\uf0b7])", re.MULTILINE)
_PASTED_INNER_BULLET = re.compile(r"^[ \t]*+[o§](?:\t| {2})[ \t]*+", re.MULTILINE)
_LINK_TARGET = re.compile(r"^\[[^\[\]\n]++\]: <?(?:https?|data|mailto):\S++$", re.MULTILINE)
_COMMENT = re.compile(r"<!--(?:(?!<!--|-->).)*+-->", re.DOTALL)
_LEFTOVER_MARKUP = re.compile(
    r"\*\*|!\[\]\[[\w-]*+\]| ?\{#[^{}\s]*+\}"
    r"|</?(?:[abiup]|em|strong|span|div|details|summary|small|su[bp]|footer|blockquote|h[1-6]|[ou]l|li)"
    r"(?: \w+=[^<>]*+)?>"
)
_HTML_BREAK = re.compile(r"<br ?/?>")
_RULE = re.compile(r"[-=*_|:\s─━—]{3,}|(?:```|~~~)\S*")


class _Parser(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False, "maxNesting": _DEEPEST})
        self.enable("table")
        # In notes, an indented line is no code, and `[Mina]: call` defines no link.
        self.disable(["code", "reference"])
        # Text is parsed block by block, once its length is known to be safe.
        self.core.ruler.disable("inline")

    def validateLink(self, url: str) -> bool:
        """No link is followed, so any may be dropped from the text."""
        return True


_BLOCKS = _Parser()
_FENCED_BLOCKS = _Parser().disable("fence")


class Markdown(NamedTuple):
    lines: list[Line]
    fenced_json: list[tuple[int, str]]
    """Each JSON object, with the line number of its fence."""
    margins: list[LeftOut]
    """Front matter, comments and the like."""


def read_markdown(text: str, path: str) -> Markdown:
    text = text.replace("\xa0", " ")
    margins = []
    for unseen in (_FRONT_MATTER, _COMMENT):
        number, position = 1, 0
        for match in unseen.finditer(text):
            number, position = number + text.count("\n", position, match.start()), match.start()
            content = match[0].removeprefix("<!--").removesuffix("-->").split("\n")
            margins += [LeftOut(number + step, line.strip(), "margin") for step, line in enumerate(content)]
        text = unseen.sub(lambda match: "\n" * match[0].count("\n"), text)
    text = _PASTED_INNER_BULLET.sub("    - ", _PASTED_BULLET.sub(r"\1- ", _LINK_TARGET.sub("", text)))
    reader = _Reader(text.split("\n"), path)
    reader.read(_BLOCKS.parse(text), 0)
    margins = [margin for margin in (*margins, *reader.margins) if any(map(str.isalnum, margin.text))]
    return Markdown(_with_loose_tables(reader.lines), reader.fenced_json, margins)


class _Reader:
    def __init__(self, source: list[str], path: str) -> None:
        self.lines: list[Line] = []
        self.fenced_json: list[tuple[int, str]] = []
        self.margins: list[LeftOut] = []
        self._source, self._path = source, path

    def read(self, tokens: list[Token], offset: int) -> None:
        depth, index = 0, offset
        item: Token | None = None  # The list item whose first line is yet to come.
        rows: list[tuple[int, list[str]]] = []
        for position, token in enumerate(tokens):
            if token.map:
                index = offset + token.map[0]
            if token.level >= _DEEPEST - 2:
                raise refusal(self._path, "input-limit", "lists or quotations are nested too deeply", index + 1)
            if token.type == "list_item_open":
                depth, item = depth + 1, token
            elif token.type == "list_item_close":
                depth, item = depth - 1, None
            elif token.type == "fence":
                if " " in token.info.strip():  # One word names a language.
                    self.margins.append(LeftOut(index + 1, token.info.strip(), "margin"))
                self._fence(token.content, index + 1)
            elif token.type == "tr_open":
                rows.append((index, []))
            elif token.type == "table_close":
                self._table(rows)
                rows = []
            elif token.type == "inline" and rows:
                rows[-1][1].append(token.content)
            elif token.type == "inline":
                first = Line(number=index + 1, is_indented=depth > 0 or self._source[index][:1].isspace())
                if item:
                    first, item = replace(first, depth=depth, is_numbered=bool(item.info)), None
                self._block(tokens[position - 1], token.content, first)

    def _fence(self, content: str, index: int) -> None:
        """Chat models put a fence around JSON, and around Markdown too."""
        if re.match(r'\s*\{\s*"', content):
            self.fenced_json.append((index, content))
        else:
            self.read(_FENCED_BLOCKS.parse(content), index)

    def _block(self, opening: Token, content: str, first: Line) -> None:
        is_hashed = opening.markup.startswith("#")
        lines = list(self._inline(content, replace(first, level=int(is_hashed))))
        if opening.type == "heading_open" and lines:
            # Dashes right below a sentence or a task are meant as a rule, and make no heading of it.
            is_short = len(lines) == 1 and len(content.split()) < 9
            if is_hashed or (is_short and not ends_sentence(content) and ": " not in content):
                lines[-1] = replace(lines[-1], level=int(opening.tag[1]))
        self.lines += [line for line in lines if (line.text or line.level) and not _RULE.fullmatch(line.text)]

    def _table(self, rows: list[tuple[int, list[str]]]) -> None:
        """Markdown takes the text right below a table for more rows."""
        table = [row for row in rows if "|" in self._source[row[0]]]
        cells = tuple(tuple(self._cell(cell, index) for cell in self._whole_row(index, row)) for index, row in table)
        numbers = tuple(index + 1 for index, _ in table)
        self.lines.append(Line(number=rows[0][0] + 1, table=cells, row_numbers=numbers))
        for index, row in rows:
            if "|" not in self._source[index]:
                self.lines += self._inline(row[0], Line(number=index + 1))

    def _whole_row(self, index: int, row: list[str]) -> list[str]:
        """Markdown drops the cells that the head has no column for."""
        written = escapedSplit(self._source[index].lstrip("> \t").removeprefix("|"))
        return [*row, *filter(None, map(str.strip, written[len(row) :]))]

    def _cell(self, content: str, index: int) -> str:
        return " ".join(line.text for line in self._inline(content, Line(number=index + 1)))

    def _inline(self, content: str, line: Line) -> Iterator[Line]:
        """A Line for each line of one block's text. `line` has the layout of the first."""
        if max(map(len, content.split("\n"))) > _LONGEST_BLOCK:
            message = f"a line is longer than {_LONGEST_BLOCK:,} characters; split it"
            raise refusal(self._path, "input-limit", message, line.number)
        runs: list[Run] = []
        opened = {"strong": 0, "a": 0}
        for token in _BLOCKS.inline.parse(content, _BLOCKS, {}, []):
            for unseen in token.attrs.get("title", ""), token.content if token.type == "image" else "":
                self.margins += [LeftOut(line.number, str(unseen), "margin")] if unseen else []
            if token.type in ("softbreak", "hardbreak"):
                yield with_text(line, _without_leftovers(runs))
                source = self._source[min(line.number, len(self._source) - 1)]
                line, runs = Line(number=line.number + 1, after="wrap", is_indented=source[:1].isspace()), []
                if token.type == "hardbreak":
                    line = replace(line, after="break")
            elif token.tag in opened:
                opened[token.tag] += token.nesting
            elif token.type != "image" and token.content:
                runs.append(Run(token.content, opened["strong"] > 0, opened["a"] > 0))
        yield with_text(line, _without_leftovers(runs))


def _without_leftovers(runs: list[Run]) -> list[Run]:
    """Exports hold HTML tags, anchors, and bold marks that Markdown does not accept, as in `**Owner: **Mina`."""
    if len(runs) == 1 and re.fullmatch(r"(?:\*\*|<b>|<strong>)[^*<]++(?:\*\*|</b>|</strong>):?", runs[0].text):
        runs = [runs[0]._replace(is_bold=True)]
    return [run._replace(text=_HTML_BREAK.sub(" ", _LEFTOVER_MARKUP.sub("", run.text))) for run in runs]


def _with_loose_tables(lines: list[Line]) -> list[Line]:
    """Finds the tables that Markdown does not: those with no rule below their head, and those pasted with tabs."""
    found: list[Line] = []
    start = 0
    while start < len(lines):
        end = start + 1
        if head := _loose_cells(lines[start]):
            while end < len(lines) and lines[end].after != "gap" and _loose_cells(lines[end]):
                end += 1
        if head and end > start + 1:
            rows = lines[start:end]
            numbers = tuple(row.number for row in rows)
            found.append(Line(number=numbers[0], table=tuple(map(_loose_cells, rows)), row_numbers=numbers))
        else:
            found.append(lines[start])
        start = end
    return found


def _loose_cells(line: Line) -> tuple[str, ...]:
    if line.depth or line.level:
        return ()
    if line.text.startswith("|"):
        return tuple(cell.strip() for cell in line.text[1:].removesuffix("|").split("|"))
    if "\t" in line.text and ":\t" not in line.text:
        return tuple(cell.strip() for cell in line.text.split("\t"))
    return ()
