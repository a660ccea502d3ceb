"""The abbreviations of units. They are read only after a number."""

from mtp_core.metrics.english_style.word import Word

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
