"""A table as a typed frame, or an error that names the row and the cause."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import xor

import polars as pl

from mtp_core.base.files import PathLike
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import InvalidInput, Notice, refusal
from mtp_core.base.wording import quote
from mtp_core.measuring.columns import Column, columns_of
from mtp_core.measuring.layouts import LINE, Layout, find_layout

_FAULT = "is wrong"
_WRITTEN = "is written"
_EXTRA = "cells past the header"
_MOST_REPORTED = 20


@dataclass(frozen=True)
class Loaded:
    frame: pl.DataFrame
    """With the column `line`. A column that the file lacks is null."""
    path: str
    headings: list[str]
    findings: list[Notice]

    def refuse(self, rows: pl.DataFrame, message: Callable[[JsonObject], str]) -> None:
        """Raise for the first of these rows, if there are any."""
        if faults := [(row[LINE], message(row)) for row in rows.sort(LINE).head(_MOST_REPORTED).to_dicts()]:
            raise InvalidInput(
                [
                    Notice(severity="error", rule="damaged", path=self.path, line=line, message=text)
                    for line, text in faults
                ]
            )


def read_table(
    path: PathLike,
    row: str,
    renames: Mapping[str, str] | None = None,
    *,
    keep: Sequence[pl.Expr] = (),
    may_lack_header: bool = False,
    is_only_table: bool = False,
) -> Loaded:
    """`row` names a definition of the `measure_tables` contract. With `keep`, only those columns are held in memory.

    Among several tables, `renames` may be meant for another one. The only table must have their headings.
    """
    name, columns = os.fspath(path), columns_of(row)
    try:
        layout = find_layout(name, columns, renames or {}, order=list(columns) if may_lack_header else None)
        for unmet in layout.unmet_renames:
            message = f"no column is headed {quote((renames or {})[unmet])}"
            if is_only_table:
                raise refusal(name, "columns", message)
            if unmet in layout.headings:
                layout.findings.append(Notice(rule="columns", path=name, message=f"{message}, so `{unmet}` is read"))
        for column in columns.values():
            if column.is_required and column.name not in layout.headings:
                raise refusal(
                    name, "columns", f"the column `{column.name}` is missing; `--column {column.name}=HEADING` names it"
                )
        frame = None
        if layout.typed is not None:
            with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException):
                frame = _collect(layout, layout.typed, columns, keep, is_text=False)
        if frame is None or frame[_FAULT].any():
            frame = _collect(layout, layout.text, columns, keep, is_text=True)
        loaded = Loaded(frame.drop(_FAULT), name, layout.headings, layout.findings)
        if frame[_FAULT].any():
            _report(loaded, layout, columns, frame.filter(_FAULT)[LINE].head(_MOST_REPORTED))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise refusal(name, "damaged", f"the table cannot be read: {str(error).partition(chr(10))[0][:200]}") from None
    if frame.is_empty():
        raise refusal(name, "damaged", "the table has no rows")
    return loaded


def _collect(
    layout: Layout, cells: pl.LazyFrame, columns: Mapping[str, Column], keep: Sequence[pl.Expr], *, is_text: bool
) -> pl.DataFrame:
    present = [column for column in columns.values() if column.name in layout.headings]
    values = {column.name: _value(layout, column, is_text=is_text) for column in present}
    faults = [fault for column in present for fault in _faults(column, values[column.name], is_text=is_text)]
    if _EXTRA in layout.headings:
        faults.append(~_is_empty(_EXTRA, is_text=is_text))
    absent = {name: pl.lit(None, column.dtype) for name, column in columns.items() if name not in values}
    marks = {_FAULT: pl.any_horizontal(False, *faults).fill_null(False)}
    # In a plain reading, an empty row shows as a fault in a required column, and leads to the careful one.
    if is_text or not any(column.is_required for column in present):
        marks[_WRITTEN] = ~pl.all_horizontal(_is_empty(name, is_text=is_text) for name in values)
    typed = cells.select(LINE, **marks, **values, **absent)
    frame = (typed.select(LINE, *marks, *keep) if keep else typed).collect(engine="streaming")
    return frame.filter(_WRITTEN).drop(_WRITTEN) if _WRITTEN in marks else frame


def _is_empty(name: str, *, is_text: bool) -> pl.Expr:
    return pl.col(name).str.strip_chars(" \t\r\x1a").fill_null("") == "" if is_text else pl.col(name).is_null()


def _value(layout: Layout, column: Column, *, is_text: bool) -> pl.Expr:
    cell = pl.col(column.name)
    return column.parsed(cell, comma_is_decimal=layout.comma_is_decimal) if is_text else column.from_plain(cell)


def _faults(column: Column, value: pl.Expr, *, is_text: bool) -> list[pl.Expr]:
    cell = pl.col(column.name)
    return column.faults(value) + ([value.is_null() & ~column.is_blank(cell)] if is_text else column.untidiness(cell))


def _report(loaded: Loaded, layout: Layout, columns: Mapping[str, Column], lines: pl.Series) -> None:
    present = [column for column in columns.values() if column.name in layout.headings]
    marks = {
        f"{own.name} {_FAULT}": pl.any_horizontal(_faults(own, _value(layout, own, is_text=True), is_text=True))
        for own in present
    }

    def message(row: JsonObject) -> str:
        for column in present:
            if row[f"{column.name} {_FAULT}"]:
                return f"`{column.name}` must be {column.expectation}, not {quote(row[column.name] or '')}"
        return "the row has more cells than the header"

    loaded.refuse(layout.text.with_columns(**marks).filter(pl.col(LINE).is_in(lines.to_list())).collect(), message)


def fingerprint(*parts: pl.Expr) -> pl.Expr:
    """Eight bytes that stand for several columns. The odds of a false match are far below one in a billion."""
    return reduce(xor, (part.hash(seed) for seed, part in enumerate(parts)))


def whole(value: pl.Expr) -> pl.Expr:
    """The nearest integer, to within one below zero; null if it is out of range. `round` takes far longer."""
    return (value + 0.5).cast(pl.Int64, strict=False)
