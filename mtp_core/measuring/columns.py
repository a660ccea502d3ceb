"""The columns of a table, as its contract states them, and how their cells are parsed and checked."""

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
_EXPECTATIONS = {
    "number": "a number with no unit or mark for thousands",
    "integer": "a whole number",
    "string": "some text",
    "boolean": "true or false",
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
        if "enum" in self.schema:
            return pl.Enum(self.schema["enum"])
        return _DTYPES[self.schema["type"]]

    @property
    def csv_dtype(self) -> pl.DataType:
        """The type that the CSV parser is given. It accepts an enum's values in lower case or in upper case."""
        if "enum" not in self.schema:
            return self.dtype
        values = self.schema["enum"]
        return pl.Enum(list(dict.fromkeys([*values, *map(str.upper, values)])))

    @property
    def expectation(self) -> str:
        """What a cell must be, for an error message."""
        if "enum" in self.schema:
            return listing(self.schema["enum"], "or")
        text = _EXPECTATIONS[self.schema["type"]]
        if "minimum" in self.schema:
            text += f", at least {self.schema['minimum']}"
        if "maximum" in self.schema:
            text += f", at most {self.schema['maximum']}"
        return text

    def from_typed(self, cell: pl.Expr) -> pl.Expr:
        """The value of a cell that was parsed as `csv_dtype`."""
        csv_dtype = self.csv_dtype
        if isinstance(csv_dtype, pl.Enum):
            return pl.lit(csv_dtype.categories.str.to_lowercase().cast(self.dtype)).gather(cell.to_physical())
        return cell

    def from_text(self, cell: pl.Expr, *, comma_is_decimal: bool) -> pl.Expr:
        """The value of a cell that is text; null if it cannot be parsed."""
        text = cell.str.strip_chars()
        if "enum" in self.schema:
            return text.str.to_lowercase().str.replace_all("[ -]", "_").cast(self.dtype, strict=False)
        if self.dtype == pl.String:
            return pl.when(text != "").then(text)
        if self.dtype == pl.Boolean:
            return text.str.to_lowercase().replace_strict(_FLAGS, default=None, return_dtype=pl.Boolean)
        is_clear = ~_may_be_thousands(text, comma_is_decimal=comma_is_decimal)
        number = pl.when(is_clear).then(text.str.replace("−", "-").str.replace(",", ".")).cast(pl.Float64, strict=False)
        if self.dtype == pl.Float64:
            return number.fill_nan(None)
        hexadecimal = text.str.extract("^0[xX]([0-9a-fA-F]+)$").str.to_integer(base=16, strict=False)
        return pl.coalesce(pl.when(number == number.round()).then(number).cast(pl.Int64, strict=False), hexadecimal)

    def is_blank(self, cell: pl.Expr) -> pl.Expr:
        """Whether a text cell holds no value. Outside columns of strings, `n/a` and the like count as blank."""
        blanks = [""] if self.dtype == pl.String else _NO_VALUE
        return cell.str.strip_chars().str.to_lowercase().is_in(blanks).fill_null(True)

    def padding_checks(self, cell: pl.Expr) -> list[pl.Expr]:
        """Conditions under which a typed cell needs trimming. Testing for that is much cheaper than trimming."""
        if self.dtype != pl.String:
            return []
        # Empty text, and text that starts with white space, sort before `!`.
        return [cell < "!", cell.str.ends_with(" ")]

    def faults(self, value: pl.Expr) -> list[pl.Expr]:
        """Conditions under which a value breaks the contract."""
        faults = []
        if self.is_required:
            faults.append(value.is_null())
        if self.dtype == pl.Float64:
            if self.schema.get("x-may-be-infinite"):
                faults.append(value.is_nan())
            else:
                faults.append(~value.is_between(-1e15, 1e15))
        if "minimum" in self.schema:
            faults.append(value < self.schema["minimum"])
        if "maximum" in self.schema:
            faults.append(value > self.schema["maximum"])
        return faults


def _may_be_thousands(text: pl.Expr, *, comma_is_decimal: bool) -> pl.Expr:
    """`1,234` and `1.234` could each be over a thousand. The delimiter and the column's other cells may settle it."""
    if not comma_is_decimal:
        return text.str.contains(r"^[-+]?[1-9]\d{0,2},\d{3}$")
    looks_grouped = text.str.contains(r"^[-+]?[1-9]\d{0,2}\.\d{3}$")
    has_decimal_points = (text.str.contains(".", literal=True) & ~looks_grouped).any()
    return looks_grouped & (text.str.contains(",").any() | ~has_decimal_points)


@cache
def columns_of(row_type: str) -> dict[str, Column]:
    """The columns of a definition in the `measure_tables` contract, such as `PacketRow`."""
    definition = get_contract("measure_tables").definition(row_type)
    return {
        name: Column(name, schema, name in definition["required"]) for name, schema in definition["properties"].items()
    }


def all_column_names() -> set[str]:
    names: set[str] = set()
    for table in get_contract("measure_tables").root["properties"].values():
        names.update(table["items"]["properties"])
    return names
