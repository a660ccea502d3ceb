"""One way to write each character, before a normaliser looks at words."""

import re
import unicodedata

_INVISIBLE = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
"""The soft hyphen, the zero-width space, the word joiner, the byte-order mark and the marks of writing direction."""
_FRACTION_AFTER_DIGIT = re.compile(r"([¼-¾⅐-⅞])(?<=\d.)")
_EXPONENT = re.compile(r"([⁻⁰¹²³⁴-⁹])(?<=\d.)")
_REST_OF_NUMBER = re.compile(r"\n(?<=\d\n)[.,]\d+(?:\n[.,]\d+)*")

_INDIC = re.compile("[\u0900-\u0dff]")
_INDIC_JOINER = re.compile("[\u200c\u200d](?<=[\u0900-\u0dff].)[\u200c\u200d]*")
_INDIC_LETTERS = {
    # Before Unicode gave these letters their own code points, they were a consonant, a virama and a joiner.
    "\u0d23\u0d4d\u200d": "\u0d7a",  # Malayalam's chillus
    "\u0d28\u0d4d\u200d": "\u0d7b",
    "\u0d30\u0d4d\u200d": "\u0d7c",
    "\u0d31\u0d4d\u200d": "\u0d7c",
    "\u0d32\u0d4d\u200d": "\u0d7d",
    "\u0d33\u0d4d\u200d": "\u0d7e",
    "\u0d15\u0d4d\u200d": "\u0d7f",
    "\u0d2e\u0d4d\u200d": "\u0d54",
    "\u0d2f\u0d4d\u200d": "\u0d55",
    "\u0d34\u0d4d\u200d": "\u0d56",
    "\u09a4\u09cd\u200d": "\u09ce",  # Bengali's khanda ta
    "\u0930\u094d\u200d": "\u0931\u094d",  # Marathi's eyelash ra
    # Two spellings of one letter, which NFKC leaves apart.
    "\u0d7b\u0d4d\u0d31": "\u0d28\u0d4d\u0d31",  # Malayalam's nta, dot reph and au
    "\u0d7b\u0d31": "\u0d28\u0d4d\u0d31",
    "\u0d4e": "\u0d7c",
    "\u0d46\u0d57": "\u0d57",
    "\u0d4c": "\u0d57",
    "\u0bb8\u0bcd\u0bb0\u0bc0": "\u0bb6\u0bcd\u0bb0\u0bc0",  # Tamil's shri
    "\u0905\u093e": "\u0906",  # Vowels that are typed as `a` and a sign
    "\u0905\u0945": "\u0972",
    "\u0905\u0949": "\u0911",
    "\u0905\u094b": "\u0913",
    "\u0905\u094c": "\u0914",
    "\u090f\u0947": "\u0910",
    "\u0985\u09be": "\u0986",
}
"""In the order in which they are replaced."""


def standard_characters(text: str) -> str:
    """NFKC without invisible marks. The number of lines stays the same."""
    text = _REST_OF_NUMBER.sub(_move_to_line_above, text)
    if text.isascii():
        return text
    text = _INVISIBLE.sub("", text)
    if _INDIC.search(text):
        text = _standard_indic(text)
    # NFKC alone would turn 1½ into 11/2, and 10² into 102.
    text = _FRACTION_AFTER_DIGIT.sub(r" \1", text)
    text = _EXPONENT.sub(r"^\1", text)
    return unicodedata.normalize("NFKC", text).replace("\u2044", "/").replace("\u2010", "-")


def _standard_indic(text: str) -> str:
    """Any other joiner only picks a glyph. In Persian and in emoji it does more, so there it stays."""
    for old, new in _INDIC_LETTERS.items():
        text = text.replace(old, new)
    return _INDIC_JOINER.sub("", text)


def _move_to_line_above(rest: re.Match[str]) -> str:
    """Whisper times `2` and `.5` as two words, and each timed word is a line."""
    return rest[0].replace("\n", "") + "\n" * rest[0].count("\n")
