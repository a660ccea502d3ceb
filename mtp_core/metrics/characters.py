"""One way to write each character, before a normaliser looks at words."""

import re
import unicodedata

_INVISIBLE = re.compile("[\u00ad\u061c\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
"""The soft hyphen, the word joiner, the byte-order mark and the marks of writing direction."""
_FRACTION_AFTER_DIGIT = re.compile(r"([¼-¾⅐-⅞])(?<=\d.)")
_EXPONENT = re.compile(r"([⁻⁰¹²³⁴-⁹])(?<=\d.)")
_REST_OF_NUMBER = re.compile(r"\n(?<=\d\n)[.,]\d+(?:\n[.,]\d+)*")


def standard_characters(text: str) -> str:
    """NFKC without invisible marks. The number of lines stays the same."""
    text = _REST_OF_NUMBER.sub(_move_to_line_above, text)
    if text.isascii():
        return text
    text = _INVISIBLE.sub("", text)
    # NFKC alone would turn 1½ into 11/2, and 10² into 102.
    text = _FRACTION_AFTER_DIGIT.sub(r" \1", text)
    text = _EXPONENT.sub(r"^\1", text)
    return unicodedata.normalize("NFKC", text).replace("\u2044", "/").replace("\u2010", "-")


def _move_to_line_above(rest: re.Match[str]) -> str:
    """Whisper times `2` and `.5` as two words, and each timed word is a line."""
    return rest[0].replace("\n", "") + "\n" * rest[0].count("\n")
