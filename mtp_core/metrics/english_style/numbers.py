"""Reading one number from running words, whether it is spelled out or in digits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import MAX_EMAX, MAX_PREC, Context, Decimal

from mtp_core.metrics.english_style.streams import Word

_UP_TO_NINETEEN = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen""".split()
_SMALL = {name: value for value, name in enumerate(_UP_TO_NINETEEN)}
_TENS = dict(zip("twenty thirty forty fifty sixty seventy eighty ninety".split(), range(20, 100, 10), strict=True))
_DIGITS = {name: str(_SMALL[name]) for name in _UP_TO_NINETEEN[:10]} | dict.fromkeys(("oh", "o", "nought"), "0")
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_MULTIPLIERS = {"hundred": 100} | _SCALES
_CARDINALS = _SMALL | _TENS | _MULTIPLIERS
_ORDINALS = (
    {"first": 1, "second": 2, "third": 3, "fifth": 5, "eighth": 8, "ninth": 9, "twelfth": 12}
    | {f"{name}th": value for name, value in (_SMALL | _MULTIPLIERS).items() if value not in (0, 1, 2, 3, 5, 8, 9, 12)}
    | {f"{name[:-1]}ieth": value for name, value in _TENS.items()}
)
_DECADES = {f"{name[:-1]}ies": value for name, value in _TENS.items()}
_CENTURIES = ("eighteen", "nineteen", "twenty")
_FRACTIONS = {"1/2": "0.5", "1/4": "0.25", "3/4": "0.75"}
_SPOKEN_FRACTIONS = {
    ("a", "half"): "0.5",
    ("1", "half"): "0.5",
    ("one", "half"): "0.5",
    ("a", "quarter"): "0.25",
    ("three", "quarters"): "0.75",
}
_ONE_OF = {*_MULTIPLIERS, "dollar", "euro", "pound", "cent", "percent"}
"""Before these, `a` means one."""
_BEFORE_THE_NOUN_POINT = frozenset("a any basis data every main my some that the this what which your".split())
_IN_DIGITS = re.compile(r"[0-9]*\.?[0-9]+")
_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX)

FIRST_WORDS = frozenset({*_CARDINALS, *_ORDINALS, *_DECADES, "a", "half", "point", "oh", "nought"})
"""The words that can begin a spelled-out number."""
NUMBER_WORDS = frozenset({*FIRST_WORDS, *_DIGITS, *_ONE_OF, "and", "of", "quarter", "quarters"})
"""The words that can be part of one."""


@dataclass(frozen=True, slots=True)
class Number:
    text: str
    """In digits."""
    end: int
    """The position after its last word."""
    readings: tuple[str, ...] = ()
    is_digit_group: bool = False
    """Whether it is spelled out, and could be part of a longer number that is read in groups."""

    @property
    def is_quantity(self) -> bool:
        """Unlike a time, a date, an ordinal or a version."""
        return bool(_IN_DIGITS.fullmatch(self.text))


def is_number_word(text: str) -> bool:
    return text in _CARDINALS or text[-1].isdigit()


def times(quantity: str, factor: int | str) -> str:
    return _plain(_EXACT.multiply(Decimal(quantity), Decimal(factor)))


def plus(quantity: str, other: str) -> str:
    return _plain(_EXACT.add(Decimal(quantity), Decimal(other)))


def _plain(value: Decimal) -> str:
    return f"{value.normalize(_EXACT):f}"


def _ordinal(value: int) -> str:
    if value % 100 in (11, 12, 13):
        return f"{value}th"
    return str(value) + {1: "st", 2: "nd", 3: "rd"}.get(value % 10, "th")


class NumberReader:
    """Reads the number that begins at `start`. Punctuation ends a number, so `twenty, five` is two numbers."""

    def __init__(self, words: Sequence[Word], start: int) -> None:
        self._words = words
        self._start = start

    def text_at(self, position: int) -> str:
        """The word there, or nothing if punctuation parts it from the word before."""
        if position >= len(self._words):
            return ""
        word = self._words[position]
        if position == self._start or not word.mark:
            return word.text
        if word.mark == "-" and not word.text[-1].isdigit():
            return word.text
        if word.mark == "," and self._words[position - 1].text in _SCALES and word.text in _CARDINALS:
            return word.text
        return ""

    def year(self) -> Number | None:
        """`nineteen eighty four`, `twenty oh five` or `nineteen nineties`."""
        if self.text_at(self._start) not in _CENTURIES:
            return None
        century, second = _CARDINALS[self.text_at(self._start)], self.text_at(self._start + 1)
        if second in _DECADES:
            return Number(f"{century}{_DECADES[second]}s", self._start + 2)
        if second in ("oh", "o") and (digit := _DIGITS.get(self.text_at(self._start + 2))):
            return Number(f"{century}0{digit}", self._start + 3, is_digit_group=True)
        rest = self._below_hundred(self._start + 1)
        if rest is None or len(rest.text) != 2 or self.text_at(rest.end) in (*_MULTIPLIERS, "point"):
            return None
        return Number(f"{century}{rest.text}", rest.end, (f"{century} {rest.text}",), is_digit_group=True)

    def number(self) -> Number | None:
        first = self.text_at(self._start)
        if first in _ORDINALS:
            return Number(_ordinal(_ORDINALS[first]), self._start + 1)
        if first in _DECADES:
            return Number(f"{_DECADES[first]}s", self._start + 1)
        if first[:1] in tuple(".0123456789") and not _IN_DIGITS.fullmatch(first.replace(",", "")):
            return Number(first.replace(",", ""), self._start + 1)
        number = self._sum_of_scales()
        if number is None or first not in FIRST_WORDS:
            return number
        return self._as_ordinal(number) or number

    def _sum_of_scales(self) -> Number | None:
        """Groups with falling scales: `two million`, `three hundred thousand`, `and five`."""
        group = self._first_group()
        if group is None or not group.is_quantity or self.text_at(group.end) not in _SCALES:
            return group
        total = Number("0", self._start)
        while group is not None:
            scale = _SCALES.get(self.text_at(group.end))
            if scale is None:
                return Number(plus(total.text, group.text), group.end)
            total = Number(plus(total.text, times(group.text, scale)), group.end + 1)
            if self.text_at(total.end) in _SCALES and _SCALES[self.text_at(total.end)] > scale:
                return Number(times(total.text, _SCALES[self.text_at(total.end)]), total.end + 1)
            if fraction := self._and_a_fraction(total.end):
                return Number(plus(total.text, times(fraction.text, scale)), fraction.end)
            group = self._later_group(total.end, scale)
        return self._with_decimals(total)

    def _first_group(self) -> Number | None:
        start = self._start
        first, second = self.text_at(start), self.text_at(start + 1)
        if first == "half" and second == "a" and self.text_at(start + 2) in _ONE_OF:
            return self._with_hundreds(Number("0.5", start + 2))
        is_quarter = (first, second, self.text_at(start + 2), self.text_at(start + 3)) == ("a", "quarter", "of", "a")
        if is_quarter and self.text_at(start + 4) in _ONE_OF:
            return self._with_hundreds(Number("0.25", start + 4))
        if first == "a" and second in _ONE_OF:
            return self._with_decimals(self._with_hundreds(Number("1", start + 1)))
        if first in _MULTIPLIERS:
            return self._with_decimals(self._with_hundreds(Number("1", start)))
        if first in ("oh", "nought", "point"):
            return self._below_one()
        return self._group(start)

    def _below_one(self) -> Number | None:
        """`point five` or `nought point five`, but not `at this point five people left`."""
        start = self._start
        zero = Number("0", start + 1)
        if self.text_at(start) == "point":
            if start and self._words[start - 1].text in _BEFORE_THE_NOUN_POINT:
                return None
            zero = Number("0", start)
        number = self._with_decimals(zero)
        if number.end == zero.end:
            return None
        return number

    def _later_group(self, position: int, last_scale: int) -> Number | None:
        if self.text_at(position) == "and":
            position += 1
        group = self._group(position)
        if group is None or not group.is_quantity:
            return None
        scale = _SCALES.get(self.text_at(group.end), 1)
        if scale == 1 and self.text_at(position) not in _CARDINALS:
            return None
        if not 0 < Decimal(times(group.text, scale)) < last_scale:
            return None
        return group

    def _group(self, position: int) -> Number | None:
        digits = self.text_at(position).replace(",", "")
        if _IN_DIGITS.fullmatch(digits):
            if "." in digits:
                digits = times(digits, 1)
            number: Number | None = Number(digits, position + 1)
        else:
            number = self._below_hundred(position)
        if number is None:
            return None
        return self._with_decimals(self._with_hundreds(number))

    def _below_hundred(self, position: int) -> Number | None:
        first = self.text_at(position)
        if first in _SMALL:
            return Number(str(_SMALL[first]), position + 1, is_digit_group=True)
        if first not in _TENS:
            return None
        ones = _SMALL.get(self.text_at(position + 1), 0)
        if 0 < ones < 10:
            return Number(str(_TENS[first] + ones), position + 2, is_digit_group=True)
        return Number(str(_TENS[first]), position + 1, is_digit_group=True)

    def _with_hundreds(self, number: Number) -> Number:
        if self.text_at(number.end) != "hundred":
            return number
        hundreds = Number(times(number.text, 100), number.end + 1, is_digit_group=number.is_digit_group)
        position = hundreds.end
        if self.text_at(position) == "and":
            position += 1
        rest = self._below_hundred(position)
        # In `one hundred and two hundred`, the two begins another number.
        if rest is None or rest.text == "0" or self.text_at(rest.end) == "hundred":
            return hundreds
        return Number(plus(hundreds.text, rest.text), rest.end)

    def _with_decimals(self, number: Number) -> Number:
        if "." in number.text:
            return number
        if fraction := self._and_a_fraction(number.end):
            return Number(plus(number.text, fraction.text), fraction.end)
        while self.text_at(number.end) == "point" and (decimals := self._decimals(number.end + 1)):
            number = Number(f"{number.text}.{decimals.text}", decimals.end)
        if number.text.count(".") == 1:
            return replace(number, text=times(number.text, 1))
        return number

    def _decimals(self, position: int) -> Number | None:
        end = position
        while self.text_at(end) in _DIGITS:
            end += 1
        if end > position:
            return Number("".join(_DIGITS[word.text] for word in self._words[position:end]), end)
        if re.fullmatch("[0-9]+", self.text_at(position)):
            return Number(self.text_at(position), position + 1)
        return self._below_hundred(position)

    def _and_a_fraction(self, position: int) -> Number | None:
        if self.text_at(position) in _FRACTIONS:
            return Number(_FRACTIONS[self.text_at(position)], position + 1)
        fraction = _SPOKEN_FRACTIONS.get((self.text_at(position + 1), self.text_at(position + 2)))
        if self.text_at(position) == "and" and fraction:
            return Number(fraction, position + 3)
        return None

    def _as_ordinal(self, number: Number) -> Number | None:
        """`twenty first`, or `one hundred and first`. The words may be two numbers, as in `a thirty second pause`."""
        last_word, position = self._words[number.end - 1].text, number.end
        if last_word in _TENS:
            limit = 10
        elif last_word == "hundred":
            limit = 100
        else:
            return None
        between = ""
        if last_word == "hundred" and self.text_at(position) == "and":
            between, position = "and ", position + 1
        rest = _ORDINALS.get(self.text_at(position), limit)
        if rest >= limit or not number.text.isdigit():
            return None
        ordinal = _ordinal(int(number.text) + rest)
        return Number(ordinal, position + 1, (f"{number.text} {between}{_ordinal(rest)}",))
