"""CSV as spreadsheets save it, and CSV that a spreadsheet cannot mistake for formulas."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

_DELIMITERS = (",", ";", "\t", "|")
_MOST_TITLE_LINES = 10
# Text that already starts with the guard gets another, so that reading can always take one off.
_FORMULA = re.compile(r"'*[=+\-@\t\r＝＋－＠]")


@dataclass(frozen=True, kw_only=True)
class CsvTable:
    columns: list[str]
    """The known name of each column, or else its heading."""
    delimiter: str
    header_line: int
    body: str

    def rows(
        self, report: Callable[[int, str], None], *, is_quoted: bool = True
    ) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row that is not empty, with its line. `report` is given the line and the fault of a broken one."""
        csv.field_size_limit(max(csv.field_size_limit(), len(self.body)))
        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL
        if not is_quoted:
            quoting = csv.QUOTE_NONE
        reader = csv.reader(
            io.StringIO(self.body), delimiter=self.delimiter, quoting=quoting, skipinitialspace=True, strict=True
        )
        for name in {name for name in self.columns if name and self.columns.count(name) > 1}:
            report(self.header_line, f"two columns are both `{name}`; keep one")
        while True:
            line = self.header_line + reader.line_num + 1
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error:
                report(line, "a quoted cell is not closed properly; inside quotes, write a quote twice")
                continue
            if any(cell.strip() for cell in cells[len(self.columns) :]):
                report(line, f"the row has more cells than the header; quote a cell that holds `{self.delimiter}`")
            elif any(map(str.strip, cells)) and [outline(cell) for cell in cells] != self.columns:
                cells += [""] * (len(self.columns) - len(cells))
                yield line, dict(zip(self.columns, map(_unguarded, cells), strict=False))


def find_table(text: str, known: Mapping[str, Sequence[str]], *, required: Collection[str]) -> CsvTable | None:
    """The table whose header row has the required columns. `known` gives each column's spellings, without spaces."""
    names: dict[str, str] = {}
    for name, spellings in known.items():
        names |= dict.fromkeys(spellings, name)
    offset = 0
    for number in range(1, _MOST_TITLE_LINES + 2):
        end = text.find("\n", offset) + 1 or len(text)
        line, offset = text[offset:end][:10_000].replace("\r", ""), end
        present = sum(delimiter in line for delimiter in _DELIMITERS)
        # The delimiters that the line lacks all give the same single cell, so one of them is tried.
        for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True)[: present + 1]:
            headings = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            columns = [names.get(outline(heading), heading.strip()) for heading in headings]
            if _is_header(columns, known, required):
                return CsvTable(
                    columns=columns,
                    delimiter=delimiter,
                    header_line=number,
                    body=re.sub(r'(?<=") +(?=\n|\Z)', "", text[end:]),
                )
        if end == len(text):
            break
    return None


def _is_header(columns: list[str], known: Collection[str], required: Collection[str]) -> bool:
    if not all(name in columns for name in required):
        return False
    # One known word among three cells or more is likelier to be a title or a sentence.
    known_count = sum(name in known for name in columns)
    return known_count >= 2 or (known_count == 1 and len(columns) <= 2)


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A string that a spreadsheet would run gets a leading apostrophe. Give numbers as numbers."""
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    for row in (header, *rows):
        writer.writerow(map(_guarded, row))
    return stream.getvalue()


def _guarded(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell):
        return f"'{cell}"
    return cell


def _unguarded(cell: str) -> str:
    if cell.startswith("'") and _FORMULA.match(cell):
        return cell[1:]
    return cell


def outline(heading: str) -> str:
    """A heading without its case, spaces and marks."""
    return re.sub(r"[\W_]", "", heading.casefold())
