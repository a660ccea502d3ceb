"""From words to amounts. A number with its sign, currency or percent sign becomes one word, such as `-$2500`."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from mtp_core.metrics.english_style.numbers import FIRST_WORDS, Number, NumberReader, plus, times
from mtp_core.metrics.english_style.scanning import scan
from mtp_core.metrics.english_style.vocabulary import MONTHS, Word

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


def english_words(text: str) -> list[Word]:
    """The normalised words of a text. A line break is a space, so an amount may span lines."""
    scanned = scan(text)
    words: list[Word] = []
    position = 0
    while position < len(scanned):
        word = scanned[position]
        if word.text not in _NOTABLE and word.text[0].isalpha() and word.mark != "/":
            words.append(word)
            position += 1
            continue
        if word.text == "oh" or word.text == "o":
            word.digits = "0"
        amount = None
        if word.text in _FIRST_WORDS or not word.text[0].isalpha():
            amount = _read_amount(scanned, position)
        if amount is None:
            if word.mark == "/":
                word.readings += (f"per {word.text}",)
            words.append(word)
            position += 1
            continue
        word, position = amount
        _relate_to_earlier_words(word, words)
        words.append(word)
        if position < len(scanned) and scanned[position].mark in ("", "-"):
            scanned[position : position + 1] = spell_out_unit(scanned[position])
            if scanned[position].text == "degrees" and position + 1 < len(scanned):
                scanned[position + 1 : position + 2] = spell_out_unit(scanned[position + 1])
    return words


def _read_amount(words: list[Word], start: int) -> tuple[Word, int] | None:
    """The amount that begins here, and the position after it."""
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
    first = words[start]
    amount = Word(sign + currency + number.text + suffix, first.line, mark=first.mark)
    if number.end == start + 1:
        amount.written = first.written
    if amount.text == number.text and number.is_digit_group:
        amount.digits = number.text
    readings = [*number.readings, *_readings(number.text, currency, suffix)]
    if currency == "£" and words[number.end - 1].text in ("pound", "pounds") and words[position - 1].text != "£":
        readings.append(f"{number.text} lb")
    amount.readings = tuple(sign + reading for reading in readings)
    if first.text == "a":
        amount.readings += (f"a {amount.text}",)
    return amount, number.end


def _read_prefixes(words: list[Word], start: int) -> tuple[str, str, int]:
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


def _read_units(words: list[Word], reader: NumberReader, number: Number, currency: str) -> tuple[Number, str, str]:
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


def _with_cents(words: list[Word], reader: NumberReader, whole: Number, currency: str) -> Number:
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


def _relate_to_earlier_words(amount: Word, earlier: list[Word]) -> None:
    """Add the readings that depend on the words before an amount: those of dates and ranges."""
    if amount.mark.endswith("#"):
        amount.readings += (f"number {amount.text}",)
    if not earlier:
        return
    if earlier[-1].text in MONTHS and re.fullmatch(r"[0-9]{1,2}(st|nd|rd|th)", amount.text):
        amount.readings += (amount.text[:-2],)
    lower = earlier[-1]
    if amount.mark in ("-", "–") and (low := _AMOUNT.fullmatch(lower.text)) and not amount.digits:
        if amount.text.replace(".", "").isdigit():
            amount.text = low["currency"] + amount.text
        amount.readings += (f"to {amount.text}",)
    elif lower.text in ("to", "and", "or") and len(earlier) > 1:
        lower = earlier[-2]
    else:
        return
    lower.readings += tuple(_as_start_of_range(lower.text, amount.text))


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
        return [Word(text, word.line, word.written, word.mark) for text in _NAMES[word.written].split()]
    word.text = _SINGULARS.get(word.text, word.text)
    word.readings += _NAMES_IN_ANY_CASE.get(word.text, ()) + _AMBIGUOUS.get(word.text, ())
    return [word]
