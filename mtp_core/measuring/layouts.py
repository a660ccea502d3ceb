"""Finding the cells in a file: CSV as people save it, JSON Lines or Parquet."""

import codecs
import csv
import io
import json
import mmap
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from mtp_core.base.decoding import ZIP
from mtp_core.base.findings import Finding, refusal
from mtp_core.base.json_values import JsonObject
from mtp_core.base.options import option
from mtp_core.base.tables import find_table, outline
from mtp_core.base.wording import check_choice, listing, quote
from mtp_core.measuring.columns import Column, all_column_names
from mtp_core.transcripts.text_files import read_json_lines, read_text

LINE = "line"
EXTRA_CELLS = "cells past the header"
"""One more column than the header has. It catches a row that is too long."""

_HEAD_BYTES = 65_536
_QUOTED_CELL = re.compile(rb'(?<![^,;\t|])"(?:[^"]|"")*+"(?![^,;\t|\r\n])')
_PARQUET_MAGIC = b"PAR1"
_SET_ASIDE = " (set aside)"


@dataclass(frozen=True, kw_only=True)
class Layout:
    headings: list[str]
    """The contract's name for each column that has one."""
    text: pl.LazyFrame
    """Every cell as text, with its line."""
    typed: pl.LazyFrame | None = None
    """The same cells in the contract's types. This is much faster, but fails on any unusual cell."""
    widths: pl.LazyFrame | None = None
    """For CSV, the `width` of each line in cells. Only that tells a cell that is missing from one that is empty."""
    comma_is_decimal: bool = False
    findings: list[Finding] = field(default_factory=list)
    unmet_renames: list[str] = field(default_factory=list)
    """The columns that were given a heading which this file lacks."""


def find_layout(
    path: str,
    columns: Mapping[str, Column],
    renames: Mapping[str, str],
    *,
    headerless_order: list[str] | None,
    encoding: str | None = None,
) -> Layout:
    """Match a file's headings to `columns`. `headerless_order` gives the columns of a file that has no header."""
    for name in renames:
        check_choice("column", name, all_column_names())
    renames = {name: heading for name, heading in renames.items() if name in columns}
    with open(path, "rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head.strip():
        raise refusal(path, "damaged", "the file is empty")
    if head.startswith(_PARQUET_MAGIC):
        return _named_layout(path, _parquet(path), columns, renames)
    if head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
        return _named_layout(path, _json_lines(path, encoding), columns, renames)
    return _csv_layout(path, head, columns, renames, headerless_order, encoding)


def _named_layout(path: str, cells: pl.LazyFrame, columns: Mapping[str, Column], renames: Mapping[str, str]) -> Layout:
    """For a format that names its columns. The first column of `cells` is the line."""
    name_by_spelling: dict[str, str] = {}
    for name, spellings in _spellings(columns, renames).items():
        name_by_spelling |= dict.fromkeys(spellings, name)
    headings = cells.collect_schema().names()
    names = [name_by_spelling.get(outline(heading), heading) for heading in headings[1:]]
    unmet = [name for name in renames if name not in names]
    names = _unique_names(names, unmet, path, 1)
    cells = cells.rename(dict(zip(headings, [LINE, *names], strict=True)))
    return Layout(headings=names, text=cells, unmet_renames=unmet)


def _csv_layout(
    path: str,
    head: bytes,
    columns: Mapping[str, Column],
    renames: Mapping[str, str],
    headerless_order: list[str] | None,
    encoding: str | None,
) -> Layout:
    source: str | bytes = path
    findings: list[Finding] = []
    if encoding or not _is_plain_utf8(head):
        source = read_text(path, encoding).text.encode()
        head = source[:_HEAD_BYTES]
    start = head.decode("utf-8-sig", "ignore").replace("\r\n", "\n")
    if table := find_table(start, _spellings(columns, renames), required=()):
        names, delimiter, skipped = table.columns, table.delimiter, table.header_line
    elif headerless_order and (found := _find_headerless(start, headerless_order)):
        names, delimiter, skipped = found
    else:
        wanted = [name for name, column in columns.items() if column.is_required] or list(columns)
        raise refusal(
            path,
            "columns",
            f"no row names the columns, such as {listing(wanted)}; {option('columns', flag='--column')} renames them",
        )
    unmet = [name for name in renames if name not in names]
    names = _unique_names([*names, EXTRA_CELLS], unmet, path, skipped)
    is_cut_off = _ends_in_a_cut_row(source, delimiter, len(names) - 1)
    if is_cut_off:
        findings.append(Finding(rule="cut-short", path=path, message="the last row is cut off, and is left out"))

    def scan(schema: Mapping[str, pl.DataType]) -> pl.LazyFrame:
        rows = pl.scan_csv(
            source,
            has_header=False,
            separator=delimiter,
            skip_lines=skipped,
            schema=dict(schema),
            glob=False,
            truncate_ragged_lines=True,
            missing_columns="insert",
            raise_if_empty=False,
        ).with_row_index(LINE, skipped + 1)
        if is_cut_off:
            return rows.filter(pl.col(LINE) < pl.col(LINE).max())
        return rows

    text_schema = dict.fromkeys(names, pl.String())
    typed_schema = text_schema | {name: columns[name].csv_dtype for name in names if name in columns}
    comma_is_decimal = delimiter == ";"
    lines = pl.scan_csv(
        source,
        has_header=False,
        separator="\0",
        quote_char=None,
        skip_lines=skipped,
        schema={"text": pl.String},
        glob=False,
        truncate_ragged_lines=True,
        raise_if_empty=False,
    ).with_row_index(LINE, skipped + 1)
    return Layout(
        headings=names,
        text=scan(text_schema),
        typed=None if comma_is_decimal or _has_lone_quote(source, delimiter) else scan(typed_schema),
        widths=lines.select(LINE, width=pl.col("text").str.count_matches(delimiter, literal=True) + 1),
        comma_is_decimal=comma_is_decimal,
        findings=findings,
        unmet_renames=unmet,
    )


def _has_lone_quote(source: str | bytes, delimiter: str) -> bool:
    """Whether a cell is only a quotation mark. polars panics on that in a column of numbers."""
    edge = re.escape(delimiter).encode()
    lone_quote = re.compile(rb'"(?<![^\n %b]")(?![^\r\n %b])' % (edge, edge))
    if isinstance(source, bytes):
        return bool(lone_quote.search(source))
    with open(source, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(b'"') >= 0 and bool(lone_quote.search(content))


def line_of_stray_quote(path: str) -> int | None:
    """The first line with a quotation mark that encloses no cell. polars does not say where it lost its way."""
    with open(path, "rb") as file:
        return next((number for number, line in enumerate(file, 1) if b'"' in _QUOTED_CELL.sub(b"", line)), None)


def _spellings(columns: Mapping[str, Column], renames: Mapping[str, str]) -> dict[str, list[str]]:
    """The headings that each column may have. The user's heading wins, and a column of the usual name is set aside."""
    spellings = {name: [outline(heading)] for name, heading in renames.items()}
    taken = {outline(heading) for heading in renames.values()}
    for name, column in columns.items():
        usual = map(outline, [name, *column.schema.get("x-aliases", ())])
        free = [spelling for spelling in usual if spelling not in taken]
        if name in renames:
            spellings[name + _SET_ASIDE] = free
        else:
            spellings[name] = free
    return spellings


def _is_plain_utf8(head: bytes) -> bool:
    """Whether polars can read the file as it is, without decoding it first."""
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return False
    # The head may end in the middle of a CRLF, so its last bytes are not looked at.
    has_lone_carriage_return = b"\r" in head[:-1].replace(b"\r\n", b"")[:-1]
    return not (b"\0" in head or has_lone_carriage_return or head.startswith(ZIP))


def _find_headerless(text: str, names: list[str]) -> tuple[list[str], str, int] | None:
    """The columns, the delimiter and the number of lines to skip. A data row has a number in its second cell."""
    for number, line in enumerate(text.replace("\r", "").split("\n")[:10]):
        for delimiter in ";\t,|":
            cells = next(csv.reader(io.StringIO(line), delimiter=delimiter), [])
            if len(cells) >= len(names) - 1 and any(map(str.isdigit, cells[1])):
                return names[: len(cells)], delimiter, number
    return None


def _unique_names(names: list[str], unmet_renames: list[str], path: str, line: int) -> list[str]:
    """A name for each column of the frame. Two columns of one name are refused."""
    unique = []
    for number, name in enumerate(names, 1):
        usual = name.removesuffix(_SET_ASIDE)
        if usual in unmet_renames:
            # The user's heading is not in the file, so the usual column is read after all.
            unique.append(usual)
        elif name == LINE:
            unique.append(f"{name} ")
        else:
            unique.append(name or f"column {number}")
    for name in unique:
        if unique.count(name) > 1:
            raise refusal(path, "columns", f"two columns are both {quote(name)}; keep one", line)
    return unique


def _ends_in_a_cut_row(source: str | bytes, delimiter: str, width: int) -> bool:
    with io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 4_096, 0))
        last = file.read().rpartition(b"\n")[2]
    return bool(last.strip(b" \r\x1a")) and last.count(delimiter.encode()) < width - 1


def _parquet(path: str) -> pl.LazyFrame:
    frame = pl.scan_parquet(path, glob=False)
    flat = [name for name, dtype in frame.collect_schema().items() if not dtype.is_nested()]
    return frame.select(pl.col(flat).cast(pl.String)).with_row_index("\0", 1)


def _json_lines(path: str, encoding: str | None) -> pl.LazyFrame:
    rows = read_json_lines(path, "damaged", lambda line, row: (line, row), encoding)
    names: JsonObject = {}
    for _, row in rows:
        names.update(row)
    cells = [pl.Series(name, [_as_text(row.get(name)) for _, row in rows], pl.String) for name in names]
    return pl.LazyFrame([pl.Series("\0", [line for line, _ in rows], pl.UInt32), *cells])


def _as_text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value)
