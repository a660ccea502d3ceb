"""Reading a table as a typed frame, or raising an error that names the row and the cause.

A CSV file is first parsed straight into the contract's types, which is fast. If that fails or finds a fault, the
file is read again as text, which accepts what people type and can quote a wrong cell.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import xor

import polars as pl

from mtp_core.base.files import PathLike
from mtp_core.base.findings import Finding, InvalidInput, refusal
from mtp_core.base.forking import refuse_after_fork
from mtp_core.base.json_values import JsonObject
from mtp_core.base.options import option
from mtp_core.base.wording import quote
from mtp_core.measuring.columns import Column, columns_of
from mtp_core.measuring.layouts import EXTRA_CELLS, LINE, Layout, find_layout, line_of_stray_quote
from mtp_core.transcripts.text_files import read_text

# The names of working columns.
_FAULT = "is wrong"
_WRITTEN = "is written"

_MOST_REPORTED = 20
_POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)


@dataclass(frozen=True)
class LoadedTable:
    frame: pl.DataFrame
    """With the column `line`. A column that the file lacks is null."""
    path: str
    headings: list[str]
    findings: list[Finding]

    def refuse(self, rows: pl.DataFrame, message: Callable[[JsonObject], str]) -> None:
        """Raise InvalidInput for the first few of these rows. Do nothing if there are none."""
        errors = [
            Finding(severity="error", rule="damaged", path=self.path, line=row[LINE], message=message(row))
            for row in rows.sort(LINE).head(_MOST_REPORTED).to_dicts()
        ]
        if errors:
            raise InvalidInput(errors)


def read_table(
    path: PathLike,
    row_type: str,
    renames: Mapping[str, str] | None = None,
    *,
    encoding: str | None = None,
    keep: Sequence[pl.Expr] = (),
    may_lack_header: bool = False,
    is_only_table: bool = False,
    needs_whole_rows: bool = False,
) -> LoadedTable:
    """Read and check a table.

    Args:
        path: A CSV, JSON Lines or Parquet file.
        row_type: A definition in the `measure_tables` contract.
        renames: For a column's usual name, its heading in the file.
        encoding: The encoding of a file that is not Unicode.
        keep: If given, only these columns are held in memory.
        may_lack_header: A file with no header has its columns in the contract's order.
        is_only_table: The file must have every heading in `renames`, as there is no other table they could be for.
        needs_whole_rows: An empty cell has a meaning, so a row that was cut short must not pass for one that has some.
    """
    refuse_after_fork()
    path, columns, renames = os.fspath(path), columns_of(row_type), renames or {}
    try:
        headerless_order = list(columns) if may_lack_header else None
        layout = find_layout(path, columns, renames, headerless_order=headerless_order, encoding=encoding)
        rename_warnings = _check_renames(path, layout, renames, is_only_table=is_only_table)
        _check_required(path, layout, columns)
        frame = _parse(layout, columns, keep)
        table = LoadedTable(frame.drop(_FAULT), path, layout.headings, layout.findings + rename_warnings)
        if frame[_FAULT].any():
            _refuse_lines(table, layout, columns, frame.filter(_FAULT)[LINE].head(_MOST_REPORTED))
        if needs_whole_rows:
            _refuse_cut_rows(table, layout)
    except _POLARS_ERRORS as error:
        if "invalid utf" in str(error).lower() and not path.lower().endswith(".parquet"):
            read_text(path, encoding)  # Unlike polars, this names the line and the fix.
        if not path.lower().endswith(".parquet") and (line := line_of_stray_quote(path)):
            raise refusal(path, "damaged", "a quotation mark here does not enclose a whole cell", line) from None
        first_line = str(error).partition("\n")[0]
        raise refusal(path, "damaged", f"the table cannot be read: {first_line[:200]}") from None
    if frame.is_empty():
        raise refusal(path, "damaged", "the table has no rows")
    return table


def _check_renames(path: str, layout: Layout, renames: Mapping[str, str], *, is_only_table: bool) -> list[Finding]:
    warnings = []
    for name in layout.unmet_renames:
        message = f"no column is headed {quote(renames[name])}"
        if is_only_table:
            raise refusal(path, "columns", message)
        if name in layout.headings:
            warnings.append(Finding(rule="columns", path=path, message=f"{message}, so `{name}` is read"))
    return warnings


def _check_required(path: str, layout: Layout, columns: Mapping[str, Column]) -> None:
    for name, column in columns.items():
        if column.is_required and name not in layout.headings:
            raise refusal(
                path,
                "columns",
                f"the column `{name}` is missing; {option('columns', {name: 'HEADING'}, flag='--column')} names it",
            )


def _parse(layout: Layout, columns: Mapping[str, Column], keep: Sequence[pl.Expr]) -> pl.DataFrame:
    if layout.typed is not None:
        with suppress(*_POLARS_ERRORS):
            frame = _collect(layout, layout.typed, columns, keep, is_text=False)
            if not frame[_FAULT].any():
                return frame
    return _collect(layout, layout.text, columns, keep, is_text=True)


def _collect(
    layout: Layout, cells: pl.LazyFrame, columns: Mapping[str, Column], keep: Sequence[pl.Expr], *, is_text: bool
) -> pl.DataFrame:
    """The values of each row that is not empty, and whether the row has a fault."""
    present = [column for column in columns.values() if column.name in layout.headings]
    values, faults = {}, []
    for column in present:
        values[column.name], column_faults = _value_and_faults(layout, column, is_text=is_text)
        faults += column_faults
    if EXTRA_CELLS in layout.headings:
        faults.append(~_is_empty(EXTRA_CELLS, is_text=is_text))
    absent = {name: pl.lit(None, column.dtype) for name, column in columns.items() if name not in values}
    flags = {_FAULT: pl.any_horizontal(False, *faults).fill_null(False)}
    # In a typed reading, an empty row is a fault in a required column, so the file is read again as text.
    if is_text or not any(column.is_required for column in present):
        flags[_WRITTEN] = ~pl.all_horizontal(_is_empty(name, is_text=is_text) for name in values)
    rows = cells.select(LINE, **flags, **values, **absent)
    if keep:
        rows = rows.select(LINE, *flags, *keep)
    frame = rows.collect(engine="streaming")
    if _WRITTEN in flags:
        return frame.filter(_WRITTEN).drop(_WRITTEN)
    return frame


def _is_empty(name: str, *, is_text: bool) -> pl.Expr:
    if is_text:
        return pl.col(name).str.strip_chars(" \t\r\x1a").fill_null("") == ""
    return pl.col(name).is_null()


def _value_and_faults(layout: Layout, column: Column, *, is_text: bool) -> tuple[pl.Expr, list[pl.Expr]]:
    cell = pl.col(column.name)
    if not is_text:
        value = column.from_typed(cell)
        return value, column.faults(value) + column.padding_checks(cell)
    value = column.from_text(cell, comma_is_decimal=layout.comma_is_decimal)
    is_unparsable = value.is_null() & ~column.is_blank(cell)
    return value, [*column.faults(value), is_unparsable]


def _refuse_lines(table: LoadedTable, layout: Layout, columns: Mapping[str, Column], lines: pl.Series) -> None:
    """Raise an error that quotes the first wrong cell of each line."""
    present = [column for column in columns.values() if column.name in layout.headings]
    flags = {}
    for column in present:
        _, faults = _value_and_faults(layout, column, is_text=True)
        flags[f"{column.name} {_FAULT}"] = pl.any_horizontal(faults)

    def message(row: JsonObject) -> str:
        for column in present:
            if row[f"{column.name} {_FAULT}"]:
                return f"`{column.name}` must be {column.expectation}, not {quote(row[column.name] or '')}"
        return "the row has more cells than the header"

    table.refuse(layout.text.with_columns(**flags).filter(pl.col(LINE).is_in(lines.to_list())).collect(), message)


def _refuse_cut_rows(table: LoadedTable, layout: Layout) -> None:
    """A row is cut if it is shorter than the header and than most rows. Some programs leave a column out of all."""
    read = [name for name in layout.headings if name in table.frame.columns]
    if layout.widths is None or not any(table.frame[name].has_nulls() for name in read):
        return
    rows = layout.widths.collect().join(table.frame.select(LINE), on=LINE)
    usual = pl.col("width").quantile(0.5, "higher").clip(upper_bound=layout.headings.index(EXTRA_CELLS))
    table.refuse(
        rows.with_columns(usual=usual.cast(pl.Int64)).filter(pl.col("width") < pl.col("usual")),
        lambda row: f"the row is cut off after {row['width']} of {row['usual']} cells; complete it, or delete it",
    )


def fingerprint(*parts: pl.Expr) -> pl.Expr:
    """A 64-bit hash of several columns. The odds of a false match are far below one in a billion."""
    return reduce(xor, (part.hash(seed) for seed, part in enumerate(parts)))


def nearest_integer(value: pl.Expr) -> pl.Expr:
    """Far faster than `round`, but may be off by one below zero. Null if the value is out of range."""
    return (value + 0.5).cast(pl.Int64, strict=False)
