"""Finding the cells in a file: CSV as people save it, JSON Lines or Parquet."""

import codecs
import csv
import io
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from mtp_core.base.notices import Notice, refusal
from mtp_core.base.tables import find_table, outline
from mtp_core.base.wording import check_choice, listing, quote
from mtp_core.measuring.columns import Column, every_column
from mtp_core.transcripts.texts import read_json_lines, read_text

LINE = "line"

_HEAD = 65_536
_SET_ASIDE = " (set aside)"


@dataclass(frozen=True, kw_only=True)
class Layout:
    headings: list[str]
    """The contract's name for each column that has one."""
    text: pl.LazyFrame
    """Every cell as text, with its line."""
    typed: pl.LazyFrame | None = None
    """The same as the contract types it, which is much faster, but fails on anything odd."""
    comma_is_decimal: bool = False
    findings: list[Notice] = field(default_factory=list)
    unmet_renames: list[str] = field(default_factory=list)
    """The columns that were given a heading which this file lacks."""


def find_layout(
    path: str, columns: Mapping[str, Column], renames: Mapping[str, str], *, order: list[str] | None
) -> Layout:
    """`order` gives the columns of a file that has no header."""
    for name in renames:
        check_choice("column", name, every_column())
    renames = {name: heading for name, heading in renames.items() if name in columns}
    spellings = _spellings(columns, renames)
    with open(path, "rb") as file:
        head = file.read(_HEAD)
    if not head.strip():
        raise refusal(path, "damaged", "the file is empty")
    if head.startswith(b"PAR1") or head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
        cells = _parquet(path) if head.startswith(b"PAR1") else _json_lines(path)
        known = {spelling: name for name, own in spellings.items() for spelling in own}
        names = [known.get(outline(heading), heading) for heading in cells.collect_schema().names()[1:]]
        unmet = [name for name in renames if name not in names]
        names = _distinct(names, unmet, path, 1)
        cells = cells.rename(dict(zip(cells.collect_schema().names(), [LINE, *names], strict=True)))
        return Layout(headings=names, text=cells, unmet_renames=unmet)
    source: str | bytes = path
    findings: list[Notice] = []
    if not _is_plain(head):
        text, _, findings = read_text(path)
        head = (source := text.encode())[:_HEAD]
    start = head.decode("utf-8-sig", "ignore").replace("\r\n", "\n")
    if table := find_table(start, spellings, required=()):
        names, delimiter, skipped = table.columns, table.delimiter, table.header_line
    elif order and (found := _headerless(start, order)):
        names, delimiter, skipped = found
    else:
        wanted = [name for name, own in columns.items() if own.is_required] or list(columns)
        raise refusal(path, "columns", f"no row names the columns, such as {listing(wanted)}; `--column` renames them")
    unmet = [name for name in renames if name not in names]
    # One more column catches a row that is longer than the header.
    names = _distinct([*names, "cells past the header"], unmet, path, skipped)

    def scan(schema: Mapping[str, pl.DataType]) -> pl.LazyFrame:
        return pl.scan_csv(
            source,
            has_header=False,
            separator=delimiter,
            skip_lines=skipped,
            schema=dict(schema),
            glob=False,
            encoding="utf8-lossy",
            truncate_ragged_lines=True,
            missing_columns="insert",
            raise_if_empty=False,
        ).with_row_index(LINE, skipped + 1)

    typed = {name: columns[name].plain_dtype if name in columns else pl.String() for name in names}
    frames = [scan(dict.fromkeys(names, pl.String())), scan(typed)]
    if source == path and _ends_in_a_cut_row(path, delimiter, len(names) - 1):
        findings.append(Notice(rule="cut-short", path=path, message="the last row is cut off, and is left out"))
        frames = [frame.filter(pl.col(LINE) < pl.col(LINE).max()) for frame in frames]
    return Layout(
        headings=names,
        text=frames[0],
        typed=None if delimiter == ";" else frames[1],
        comma_is_decimal=delimiter == ";",
        findings=findings,
        unmet_renames=unmet,
    )


def _spellings(columns: Mapping[str, Column], renames: Mapping[str, str]) -> dict[str, list[str]]:
    """A heading that the user gives wins over a column of the usual name, which is set aside."""
    given = {name: [outline(heading)] for name, heading in renames.items()}
    return given | {
        name + _SET_ASIDE * (name in given): [
            spelling
            for spelling in map(outline, [name, *own.schema.get("x-aliases", ())])
            if [spelling] not in given.values()
        ]
        for name, own in columns.items()
    }


def _is_plain(head: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return False
    return b"\0" not in head and b"\r" not in head[:-1].replace(b"\r\n", b"")[:-1] and not head.startswith(b"PK\3\4")


def _headerless(text: str, names: list[str]) -> tuple[list[str], str, int] | None:
    for number, line in enumerate(text.replace("\r", "").split("\n")[:10]):
        for delimiter in ";\t,|":
            cells = next(csv.reader(io.StringIO(line), delimiter=delimiter), [])
            if len(cells) >= len(names) - 1 and any(map(str.isdigit, cells[1])):
                return names[: len(cells)], delimiter, number
    return None


def _distinct(names: list[str], unmet_renames: list[str], path: str, line: int) -> list[str]:
    names = [usual if (usual := name.removesuffix(_SET_ASIDE)) in unmet_renames else name for name in names]
    names = [f"{name} " if name == LINE else name or f"column {index}" for index, name in enumerate(names, 1)]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise refusal(path, "columns", f"two columns are both {quote(twice)}; keep one", line)
    return names


def _ends_in_a_cut_row(path: str, delimiter: str, width: int) -> bool:
    with open(path, "rb") as file:
        file.seek(max(os.path.getsize(path) - 4_096, 0))
        last = file.read().rpartition(b"\n")[2]
    return bool(last.strip(b" \r\x1a")) and last.count(delimiter.encode()) < width - 1


def _parquet(path: str) -> pl.LazyFrame:
    frame = pl.scan_parquet(path, glob=False)
    plain = [name for name, dtype in frame.collect_schema().items() if not dtype.is_nested()]
    return frame.select(pl.col(plain).cast(pl.String)).with_row_index("\0", 1)


def _json_lines(path: str) -> pl.LazyFrame:
    rows = read_json_lines(path, "damaged", lambda line, row: (line, row))
    names = dict.fromkeys(key for _, row in rows for key in row)

    def text(value: object) -> str | None:
        return value if value is None or isinstance(value, str) else json.dumps(value)

    cells = [pl.Series(name, [text(row.get(name)) for _, row in rows], pl.String) for name in names]
    return pl.LazyFrame([pl.Series("\0", [line for line, _ in rows], pl.UInt32), *cells])
