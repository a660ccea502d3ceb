"""The columns of a table, as its contract states them, and how a typed cell is got from what someone wrote."""

from dataclasses import dataclass
from functools import cache

import polars as pl

from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import listing
from mtp_core.validation.contracts import get_contract

_DTYPES: dict[str, pl.DataType] = {
    "number": pl.Float64(),
    "integer": pl.Int64(),
    "string": pl.String(),
    "boolean": pl.Boolean(),
}
_NO_VALUE = ["", "na", "n/a", "nan", "null", "none", "-"]
_FLAGS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(("false", "no", "n", "0"), False)


@dataclass(frozen=True)
class Column:
    name: str
    schema: JsonObject
    is_required: bool

    @property
    def dtype(self) -> pl.DataType:
        return pl.Enum(self.schema["enum"]) if "enum" in self.schema else _DTYPES[self.schema["type"]]

    @property
    def plain_dtype(self) -> pl.DataType:
        """What a tidy file can be parsed as: a listed value is in lower case or in upper case."""
        listed = self.schema.get("enum", [])
        return pl.Enum(list(dict.fromkeys([*listed, *map(str.upper, listed)]))) if listed else self.dtype

    def from_plain(self, cell: pl.Expr) -> pl.Expr:
        if isinstance(plain := self.plain_dtype, pl.Enum):
            return pl.lit(plain.categories.str.to_lowercase().cast(self.dtype)).gather(cell.to_physical())
        return cell

    def untidiness(self, cell: pl.Expr) -> list[pl.Expr]:
        """Of a plainly parsed cell. Seeing that text needs trimming is much cheaper than trimming it."""
        # Empty text, and text that starts with white space, sort before `!`.
        return [cell < "!", cell.str.ends_with(" ")] if self.dtype == pl.String else []

    @property
    def expectation(self) -> str:
        if "enum" in self.schema:
            return listing(self.schema["enum"], "or")
        bounds = "".join(
            f", at {word} {self.schema[key]}"
            for word, key in (("least", "minimum"), ("most", "maximum"))
            if key in self.schema
        )
        kinds = {
            "number": "a number with no unit or mark for thousands",
            "integer": "a whole number",
            "boolean": "true or false",
        }
        return kinds.get(self.schema["type"], "some text") + bounds

    def is_blank(self, cell: pl.Expr) -> pl.Expr:
        """Of a cell as text."""
        return (
            cell.str.strip_chars()
            .str.to_lowercase()
            .is_in([""] if self.dtype == pl.String else _NO_VALUE)
            .fill_null(True)
        )

    def parsed(self, cell: pl.Expr, *, comma_is_decimal: bool) -> pl.Expr:
        """From a cell as text; null if it cannot be read."""
        text = cell.str.strip_chars()
        if "enum" in self.schema:
            return text.str.to_lowercase().str.replace_all("[ -]", "_").cast(self.dtype, strict=False)
        if self.dtype == pl.String:
            return pl.when(text != "").then(text)
        if self.dtype == pl.Boolean:
            return text.str.to_lowercase().replace_strict(_FLAGS, default=None, return_dtype=pl.Boolean)
        # `1,234` and `1.234` could each be a thousand; the delimiter and the other cells settle that, or it is refused.
        in_thousands = r"^[-+]?[1-9]\d{0,2}" + (r"\.\d{3}$" if comma_is_decimal else r",\d{3}$")
        is_ambiguous = text.str.contains(in_thousands)
        if comma_is_decimal:
            shows_decimal_points = (text.str.contains(".", literal=True) & ~is_ambiguous).any()
            is_ambiguous &= text.str.contains(",").any() | ~shows_decimal_points
        number = (
            pl.when(~is_ambiguous).then(text.str.replace("−", "-").str.replace(",", ".")).cast(pl.Float64, strict=False)
        )
        if self.dtype == pl.Float64:
            return number.fill_nan(None)
        hexadecimal = text.str.extract("^0[xX]([0-9a-fA-F]+)$").str.to_integer(base=16, strict=False)
        return pl.coalesce(pl.when(number == number.round()).then(number).cast(pl.Int64, strict=False), hexadecimal)

    def faults(self, value: pl.Expr) -> list[pl.Expr]:
        """Of a typed cell."""
        faults = [value.is_null()] if self.is_required else []
        if self.dtype == pl.Float64:
            faults.append(value.is_nan() if self.schema.get("x-may-be-infinite") else ~value.is_between(-1e15, 1e15))
        faults += [value < self.schema["minimum"]] if "minimum" in self.schema else []
        faults += [value > self.schema["maximum"]] if "maximum" in self.schema else []
        return faults


@cache
def columns_of(row: str) -> dict[str, Column]:
    definition = get_contract("measure_tables").definition(row)
    return {name: Column(name, own, name in definition["required"]) for name, own in definition["properties"].items()}


def every_column() -> set[str]:
    return {
        name
        for table in get_contract("measure_tables").root["properties"].values()
        for name in table["items"]["properties"]
    }
