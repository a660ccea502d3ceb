"""From words to amounts. A number with its sign, currency or percent sign becomes one word, such as `-$2500`."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter

from mtp_core.metrics.english_style.numbers import FIRST_WORDS, NUMBER_WORDS, Number, NumberReader, plus, times
from mtp_core.metrics.english_style.scanning import scan
from mtp_core.metrics.english_style.streams import Rewriter, Stream, Word, positions_of, texts_of
from mtp_core.metrics.english_style.vocabulary import MONTHS

_SIGNS = ("minus", "negative")
_CODES = {"usd": "$", "eur": "€", "gbp": "£", "inr": "₹"}
_CURRENCIES = _CODES | {
    name: symbol
    for symbol, singular in {"$": "dollar", "€": "euro", "£": "pound", "₹": "rupee"}.items()
    for name in (symbol, singular, f"{singular}s")
}
_SUFFIXES = {"percent": "%", "cent": "¢", "cents": "¢"}
_HUNDREDTHS = {"$": ("cent", "cents"), "€": ("cent", "cents"), "£": ("p", "penny", "pence")}
_SCALE_LETTERS = {"k": 10**3, "m": 10**6, "mm": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
_FRACTION_READINGS = {
    "1/2": ("0.5", "half", "a half", "1 half"),
    "1/3": ("a 3rd", "1 3rd"),
    "2/3": ("2 thirds",),
    "1/4": ("0.25", "a quarter", "1 quarter", "1 4th"),
    "3/4": ("0.75", "3 quarters", "3 fourths"),
}
_FIRST_WORDS = FIRST_WORDS | {*_SIGNS, *_CODES}
_NOTABLE = _FIRST_WORDS | {"oh", "o"}
_IN_AMOUNTS = NUMBER_WORDS.union(_SIGNS, _CURRENCIES, _SUFFIXES, _SCALE_LETTERS, *_HUNDREDTHS.values())
_LONGEST_PHRASE = 12
_AMOUNT = re.compile(r"(?P<sign>-?)(?P<currency>[^\w.-]?)(?P<quantity>[0-9]+(?:\.[0-9]+)?)(?P<suffix>[%¢]?)")

_NAMES = {
    "μg": "micrograms",
    "mcg": "micrograms",
    "mg": "milligrams",
    "kg": "kilograms",
    "oz": "ounces",
    "nm": "nanometers",
    "μm": "micrometers",
    "mm": "millimeters",
    "cm": "centimeters",
    "km": "kilometers",
    "ft": "feet",
    "mi": "miles",
    "ml": "milliliters",
    "mL": "milliliters",
    "ML": "megaliters",
    "μs": "microseconds",
    "ms": "milliseconds",
    "min": "minutes",
    "mins": "minutes",
    "hr": "hours",
    "hrs": "hours",
    "sec": "seconds",
    "secs": "seconds",
    "mph": "miles per hour",
    "kph": "kilometers per hour",
    "km/h": "kilometers per hour",
    "m/s": "meters per second",
    "Hz": "hertz",
    "kHz": "kilohertz",
    "MHz": "megahertz",
    "GHz": "gigahertz",
    "dB": "decibels",
    "mW": "milliwatts",
    "kW": "kilowatts",
    "MW": "megawatts",
    "GW": "gigawatts",
    "kWh": "kilowatt hours",
    "MWh": "megawatt hours",
    "mWh": "milliwatt hours",
    "mV": "millivolts",
    "kV": "kilovolts",
    "MV": "megavolts",
    "mA": "milliamps",
}


def english_words(text: str) -> Stream:
    """The normalised words of a text. A line break is a space, so an amount may span lines."""
    scanned = scan(text)
    words, rewriter = scanned.words, Rewriter(scanned)
    texts = texts_of(words)
    notable = {own for own in set(texts) if own in _NOTABLE or not own[0].isalpha()}
    notable.update(texts[position] for position in positions_of({"/"}, map(attrgetter("mark"), words)))
    for start in positions_of(notable, texts):
        if start < rewriter.position:
            continue
        word = words[start]
        if (word.text in _FIRST_WORDS or not word.text[0].isalpha()) and (amount := _amount_at(words, start)):
            word, length = amount
            rewriter.keep_until(start)
            rewriter.replace(length, (_related_to_earlier_words(word, rewriter.words),))
            _spell_out_units(words, rewriter)
        elif word.text in ("oh", "o") or word.mark == "/":
            rewriter.keep_until(start)
            rewriter.replace(1, (_as_plain_word(word),))
    return rewriter.finished()


def _as_plain_word(word: Word) -> Word:
    if word.text in ("oh", "o"):
        word = word._replace(digits="0")
    if word.mark == "/":
        word = word.also_read_as(f"per {word.text}")
    return word


def _spell_out_units(words: list[Word], rewriter: Rewriter) -> None:
    """Of the word after an amount, and after `degrees` of the next too."""
    start = rewriter.position
    if start == len(words) or words[start].mark not in ("", "-"):
        return
    for word in words[start : start + 2]:
        unit = spell_out_unit(word)
        if unit == [word] and word.text != "degrees":
            break
        rewriter.replace(1, list(map(_as_plain_word, unit)))
        if unit[0].text != "degrees":
            break


def _amount_at(words: list[Word], start: int) -> tuple[Word, int] | None:
    """The amount that begins here, and its length. Only `point` depends on the word before it."""
    if words[start].text != "point":
        for end in range(start + 1, start + _LONGEST_PHRASE):
            if end == len(words) or (words[end].text not in _IN_AMOUNTS and words[end].text[0].isalpha()):
                return _read_phrase(*words[start:end])
    return _read_amount(words, start)


@lru_cache(maxsize=2_000)
def _read_phrase(*words: Word) -> tuple[Word, int] | None:
    """People repeat their amounts, and say `a` and `one` all the time."""
    return _read_amount(words, 0)


def _read_amount(words: Sequence[Word], start: int) -> tuple[Word, int] | None:
    sign, currency, position = _read_prefixes(words, start)
    if position == len(words) or (position > start and words[position].mark not in ("", "-", "(")):
        return None
    reader = NumberReader(words, position)
    number = reader.year()
    # `twenty thirty percent` is a rough range, and no year.
    if number is None or reader.text_at(number.end) in _CURRENCIES | _SUFFIXES:
        number = reader.number()
    if number is None:
        return None
    suffix = ""
    if number.is_quantity:
        number, currency, suffix = _read_units(words, reader, number, currency)
    first, text = words[start], sign + currency + number.text + suffix
    readings = [*number.readings, *_readings(number.text, currency, suffix)]
    has_pound_sign = position > start and words[position - 1].text == "£"
    if currency == "£" and words[number.end - 1].text in ("pound", "pounds") and not has_pound_sign:
        readings.append(f"{number.text} lb")
    readings = [sign + reading for reading in readings]
    if first.text == "a":
        readings.append(f"a {text}")
    written = first.written if number.end == start + 1 else ""
    digits = number.text if text == number.text and number.is_digit_group else ""
    return Word(text, written, first.mark, tuple(readings), digits), number.end - start


def _read_prefixes(words: Sequence[Word], start: int) -> tuple[str, str, int]:
    """The sign and the currency before a number, in either order, and the position after them."""
    sign, currency, position = "", "", start
    for word in words[start : start + 2]:
        if position > start and word.mark:
            break
        if word.text in _SIGNS and not sign:
            sign = "-"
        elif (word.text in _CODES or unicodedata.category(word.text[0]) == "Sc") and not currency:
            currency = _CODES.get(word.text, word.text)
        else:
            break
        position += 1
    return sign, currency, position


def _read_units(words: Sequence[Word], reader: NumberReader, number: Number, currency: str) -> tuple[Number, str, str]:
    """The number with the scale letter and the cents that follow it, its currency, and its suffix."""
    following = reader.text_at(number.end)
    if following in _SCALE_LETTERS:
        scaled = Number(times(number.text, _SCALE_LETTERS[following]), number.end + 1)
        is_money = currency or reader.text_at(scaled.end) in _CURRENCIES
        if is_money or words[number.end].written in ("M", "bn"):
            number, following = scaled, reader.text_at(scaled.end)
        elif following == "k" or words[number.end].written == "B":
            return Number(number.text, scaled.end, (scaled.text,)), "", following
        elif following in ("m", "b"):
            # With no currency, `5 m` may be metres or minutes, and `5b` a room.
            return Number(number.text, scaled.end), "", following
    if following in _SUFFIXES and not currency:
        return Number(number.text, number.end + 1), "", _SUFFIXES[following]
    if following in ("penny", "pence") and not currency:
        return Number(times(number.text, "0.01"), number.end + 1), "£", ""
    if following in _CURRENCIES and currency in ("", _CURRENCIES[following]):
        # In `5 $10 bills`, the symbol belongs to the next number.
        is_prefix = following in (*_CODES, *_CODES.values()) and reader.text_at(number.end + 1)[:1].isdigit()
        if not is_prefix:
            currency, number = _CURRENCIES[following], Number(number.text, number.end + 1)
    if currency in _HUNDREDTHS and "." not in number.text:
        number = _with_cents(words, reader, number, currency)
    if currency:
        number = replace(number, readings=())
    return number, currency, ""


def _with_cents(words: Sequence[Word], reader: NumberReader, whole: Number, currency: str) -> Number:
    position = whole.end
    if reader.text_at(position) == "and":
        position += 1
    if not reader.text_at(position):
        return whole
    cents = NumberReader(words, position).number()
    if cents is None or len(cents.text) > 2 or not cents.text.isdigit():
        return whole
    if reader.text_at(cents.end) not in _HUNDREDTHS[currency]:
        return whole
    return Number(plus(whole.text, times(cents.text, "0.01")), cents.end + 1)


def _readings(number: str, currency: str, suffix: str) -> list[str]:
    """The other things that a number may be read as."""
    if currency == "¥":
        return [f"{number} yen", f"{number} yuan"]
    if currency in _HUNDREDTHS and (price := re.fullmatch(r"([0-9]+)\.([0-9]{1,2})", number)):
        cents = int(price[2].ljust(2, "0"))
        if price[1] != "0":
            return [f"{currency}{price[1]} {cents}"]
        if currency == "£":
            return [f"{cents} p"]
        return [f"{cents}¢"]
    if suffix == "m":
        return [f"{number} meters"]
    if currency or suffix:
        return []
    if time := re.fullmatch(r"([0-9]{1,2}):([0-9]{2})", number):
        hour, minutes = int(time[1]), int(time[2])
        if minutes == 0:
            return [f"{hour}", f"{hour} oclock", f"{hour}:00"]
        if minutes < 10:
            return [f"{hour} oh {minutes}", f"{hour} o {minutes}", f"{hour}:{time[2]}"]
        return [f"{hour} {minutes}", f"{hour}:{minutes}"]
    if number in _FRACTION_READINGS:
        return list(_FRACTION_READINGS[number])
    if re.fullmatch(r"[0-9]+/[0-9]+", number):
        return [number.replace("/", between) for between in (" ", " over ", " out of ")]
    if re.fullmatch(r"[0-9.]+s", number):
        return [f"{number[:-1]} seconds"]
    return []


def _related_to_earlier_words(amount: Word, earlier: list[Word]) -> Word:
    """With the readings of dates and ranges. The start of a range, among the earlier words, gains readings too."""
    if amount.mark.endswith("#"):
        amount = amount.also_read_as(f"number {amount.text}")
    if not earlier:
        return amount
    if earlier[-1].text in MONTHS and re.fullmatch(r"[0-9]{1,2}(st|nd|rd|th)", amount.text):
        amount = amount.also_read_as(amount.text[:-2])
    if amount.mark in ("-", "–") and (low := _AMOUNT.fullmatch(earlier[-1].text)) and not amount.digits:
        if amount.text.replace(".", "").isdigit():
            amount = amount._replace(text=low["currency"] + amount.text)
        amount, lower = amount.also_read_as(f"to {amount.text}"), -1
    elif earlier[-1].text in ("to", "and", "or") and len(earlier) > 1:
        lower = -2
    else:
        return amount
    earlier[lower] = earlier[lower].also_read_as(*_as_start_of_range(earlier[lower].text, amount.text))
    return amount


def _as_start_of_range(start: str, end: str) -> Iterator[str]:
    """A range may give its unit and scale once: `five to ten million dollars` is `$5 million to $10 million`."""
    low, high = _AMOUNT.fullmatch(start), _AMOUNT.fullmatch(end)
    if not low or not high or low["suffix"] or low["currency"] not in ("", high["currency"]):
        return
    yield low["sign"] + high["currency"] + low["quantity"] + high["suffix"]
    for scale in 10**3, 10**6, 10**9, 10**12:
        if float(low["quantity"]) < float(high["quantity"]) / scale < 1000:
            yield low["sign"] + high["currency"] + times(low["quantity"], scale) + high["suffix"]


for _letter, _prefix in {"k": "kilo", "K": "kilo", "M": "mega", "G": "giga", "T": "tera"}.items():
    _NAMES[f"{_letter}B"] = f"{_prefix}bytes"
    _NAMES[f"{_letter}Bps"] = f"{_prefix}bytes per second"
    _NAMES[f"{_letter}bps"] = f"{_prefix}bits per second"
    if _letter.isupper():
        _NAMES[f"{_letter}b"] = f"{_prefix}bits"

_AMBIGUOUS = {
    "bp": ("basis points", "basis point"),
    "bps": ("basis points", "bits per second"),
    "c": ("celsius", "degrees celsius"),
    "f": ("fahrenheit", "degrees fahrenheit"),
    "g": ("grams", "gram"),
    "h": ("hours",),
    "l": ("liters", "liter"),
    "s": ("seconds",),
    "v": ("volts", "volt"),
    "w": ("watts", "watt"),
    "x": ("times",),
}
_SINGULARS = {name[:-1]: name for name in _NAMES.values() if name.endswith("s") and " " not in name}
_SINGULARS |= {"foot": "feet", "inch": "inches", "degree": "degrees", "meter": "meters", "lbs": "lb"}
# `second` is an ordinal too.
del _SINGULARS["second"]
_NAMES_IN_ANY_CASE = {
    folded: tuple(name for short, name in _NAMES.items() if short.casefold() == folded)
    for folded in map(str.casefold, _NAMES)
}


def spell_out_unit(word: Word) -> list[Word]:
    """The words for the unit that follows a number. Any other word comes back as it is."""
    if word.written in _NAMES:
        # Case tells megabytes from megabits, and a transcript in one case does not.
        return [Word(text, word.written, word.mark) for text in _NAMES[word.written].split()]
    if word.text in _SINGULARS:
        word = word._replace(text=_SINGULARS[word.text])
    return [word.also_read_as(*_NAMES_IN_ANY_CASE.get(word.text, ()), *_AMBIGUOUS.get(word.text, ()))]
