"""A Word document as lines with their layout."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from mammoth import documents

from mtp_core.notes.headings import Headings
from mtp_core.notes.lines import Line, Run, with_text

# Word stores the English names of its own styles, whatever language it shows.
_HEADING_STYLE = re.compile(r"(?i)heading ?([1-9])|title")
_LIST_STYLE = re.compile(r"(?i)list ?(?:bullet|number|paragraph) ?([1-9])?")


def word_lines(document: Any, headings: Headings) -> list[Line] | None:
    """The lines of mammoth's tree. Word's are numbered by paragraph. None if the layout cannot be made out."""
    try:
        return list(_Reader(headings).lines(document))
    except (ValueError, TypeError, RecursionError):
        return None


class _Reader:
    def __init__(self, headings: Headings) -> None:
        self._headings = headings
        self._number = 0
        self._is_after_text = False

    def lines(self, parent: Any) -> Iterator[Line]:
        for element in getattr(parent, "children", ()):
            if isinstance(element, documents.Paragraph):
                yield from self._paragraph(element)
            elif isinstance(element, documents.Table):
                yield from self._table(element)
            else:
                yield from self.lines(element)

    def _paragraph(self, paragraph: Any) -> Iterator[Line]:
        self._number = getattr(paragraph, "line_number", self._number + 1)
        line = Line(number=self._number)
        style = paragraph.style_name or paragraph.style_id or ""
        # `List Bullet 2` is a list of its own, so only its name shows its depth.
        style_depth = 0
        if item := _LIST_STYLE.fullmatch(style):
            style_depth = int(item[1] or 1)
        if heading := _HEADING_STYLE.fullmatch(style):
            line = replace(line, level=min(int(heading[1] or 1), 6))
        elif numbering := paragraph.numbering:
            depth = max(int(numbering.level_index) + 1, style_depth)
            line = replace(line, depth=depth, is_numbered=numbering.is_ordered)
        elif style_depth:
            line = replace(line, depth=style_depth)
        elif self._is_after_text:
            line = replace(line, after="break")
        runs: list[Run] = []
        for run in [*_runs(paragraph, Run("")), None]:
            if run is not None:
                runs.append(run)
                continue
            line = with_text(line, runs)
            self._is_after_text = bool(line.text)
            if line.text:
                yield line
            line, runs = Line(number=self._number, after="break"), []

    def _table(self, table: Any) -> Iterator[Line]:
        number = self._number + 1
        rows = [self._cells(row) for row in table.children if isinstance(row, documents.TableRow)]
        self._is_after_text = False
        cells: list[tuple[str, ...]] = []
        for row, texts in zip(rows, _grid(rows), strict=True):
            content = [line for _, lines in row for line in lines]
            if len(rows) > 1 and not self._is_layout(row, is_first=not cells):
                cells.append(texts)
                continue
            if cells:
                yield Line(number=number, table=tuple(cells))
                cells = []
            yield from content
        if cells:
            yield Line(number=number, table=tuple(cells))

    def _cells(self, row: Any) -> list[tuple[Any, list[Line]]]:
        cells = []
        for cell in row.children:
            if isinstance(cell, documents.TableCell):
                self._is_after_text = False
                cells.append((cell, list(self.lines(cell))))
        return cells

    def _is_layout(self, row: list[tuple[Any, list[Line]]], *, is_first: bool) -> bool:
        """Whether the row only arranges text on the page, as templates for minutes do."""
        content = [line for _, lines in row for line in lines]
        if any(line.table for line in content) or (len(row) == 1 and (is_first or row[0][0].colspan > 1)):
            return True
        if len(row) != 2 or not row[0][1] or not row[1][1]:
            return False
        label, beside = row[0][1][0], row[1][1][0]
        is_head = is_first and len(content) == 2 and len(beside.text.split()) < 4 and not beside.depth
        return self._headings.opens_section(label.text) and not is_head


def _grid(rows: list[list[tuple[Any, list[Line]]]]) -> Iterator[tuple[str, ...]]:
    """Each row's texts by column. A cell that spans several rows, such as one owner's, is repeated in each."""
    spanning: dict[int, tuple[str, int]] = {}  # By column: the text, and the index of the first row without it.
    for index, row in enumerate(rows):
        texts: list[str] = []
        for cell, lines in [*row, (None, [])]:
            while len(texts) in spanning and spanning[len(texts)][1] > index:
                texts.append(spanning[len(texts)][0])
            if cell is not None:
                # Word has at most 63 columns.
                for text in [" ".join(line.text for line in lines)] + [""] * (min(cell.colspan, 63) - 1):
                    spanning[len(texts)] = text, index + cell.rowspan
                    texts.append(text)
        yield tuple(texts)


def _runs(element: Any, style: Run) -> Iterator[Run | None]:
    """None stands for a line break."""
    if isinstance(element, documents.Text):
        yield style._replace(text=element.value.replace("\n", " "))
    elif isinstance(element, documents.Tab):
        yield style._replace(text="\t")
    elif isinstance(element, documents.Checkbox):
        yield Run({True: "☑ ", False: "☐ "}[bool(element.checked)])
    elif isinstance(element, documents.Break):
        yield None
    elif isinstance(element, documents.Run):
        style = style._replace(is_bold=element.is_bold or element.style_name == "Strong")
    elif isinstance(element, documents.Hyperlink):
        style = style._replace(is_link=True)
    for child in getattr(element, "children", ()):
        yield from _runs(child, style)
