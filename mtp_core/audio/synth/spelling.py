"""Writing out digits, symbols and abbreviations, so that the voice and the reference get the same words.

Left alone, espeak-ng reads `$4,500` as "dollar four thousand five hundred" and `II` as "roman two".
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from mtp_core.base.wording import quote
from mtp_core.transcripts.times import Damage

if TYPE_CHECKING:
    import inflect

_SOUND_TAG = re.compile(
    r"\[+[^\[\]]*\]+|<[^<>\s]+>|\{\w+\}|\((?:laugh|cough|sigh|pause|interrupt|inaudible)[^()]*\)", re.I
)
"""What describes sound and is not said, such as `[laughs]` or `<unk>`."""

_PUNCTUATION = " .,;:!?'\"()-—¿¡«»"
_PLAIN_MARKS = str.maketrans(
    {"’": "'", "‘": "'", "“": '"', "”": '"', "„": '"', "–": "—", "‐": "-", "…": "...", "_": " "}
)
_SYMBOLS = {"%": "percent", "&": "and", "+": "plus", "@": "at", "=": "equals", "/": "slash", "°": "degrees"}
_CURRENCIES = {"$": ("dollar", "cents"), "€": ("euro", "cents"), "£": ("pound", "pence")}
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
_ABBREVIATIONS = {
    "Dr": "Doctor",
    "Mr": "Mister",
    "Mrs": "Missus",
    "Prof": "Professor",
    "Ltd": "Limited",
    "approx": "approximately",
    "dept": "department",
    "e.g": "for example",
    "i.e": "that is",
    "etc": "et cetera",
    "vs": "versus",
    "II": "two",
    "III": "three",
}
_ABBREVIATION = "|".join(map(re.escape, _ABBREVIATIONS))
_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)*"
_MOST_DIGITS = 12


def spoken_form(text: str, *, is_english: bool) -> str:
    """The text as words and punctuation alone. Raises Damage for what cannot be written out."""
    text = " ".join(unicodedata.normalize("NFC", text).translate(_PLAIN_MARKS).split())
    text = "".join(char for char in text if unicodedata.category(char) != "Cf")
    if is_english:
        for pattern, write_out in _ENGLISH:
            text = re.sub(pattern, write_out, text, flags=re.ASCII)
    for word in text.split():
        for char in word:
            if not _is_speakable(char, is_english=is_english):
                raise Damage(f"the voice cannot say {quote(char)} in {quote(word)}; write it as it is spoken")
    return re.sub(r" (?=[.,;:!?](?: |$))", "", " ".join(text.split()))


def without_tags(text: str) -> tuple[str, list[str]]:
    """The text without its tags for sounds, and those tags."""
    return _SOUND_TAG.sub(" ", text), _SOUND_TAG.findall(text)


def without_unspeakable(text: str, *, is_english: bool) -> tuple[str, list[str]]:
    """The text without the words that `spoken_form` refuses, and those words."""
    kept, refused = [], []
    for word in text.split():
        try:
            spoken_form(word, is_english=is_english)
            kept.append(word)
        except Damage:
            refused.append(word)
    return " ".join(kept), refused


def _is_speakable(char: str, *, is_english: bool) -> bool:
    if char in _PUNCTUATION:
        return True
    if is_english:
        return char.isalpha() and unicodedata.name(char, "").startswith("LATIN")
    return unicodedata.category(char)[0] in "LM"


@cache
def _engine() -> "inflect.engine":
    import inflect

    return inflect.engine()


def _number(digits: str) -> str:
    whole, *fractions = digits.replace(",", "").split(".")
    if whole.startswith("0") or len(whole) > _MOST_DIGITS:
        words = _digit_by_digit(whole)
    else:
        words = str(_engine().number_to_words(whole, andword="")).replace(",", "")
    return " point ".join([words, *map(_digit_by_digit, fractions)])


def _digit_by_digit(digits: str) -> str:
    return " ".join(str(_engine().number_to_words(digit)) for digit in digits)


def _money(match: re.Match[str]) -> str:
    (unit, small_unit), amount, scale = _CURRENCIES[match[1]], match[2], match[3] or match[4]
    if scale:
        return f" {_number(amount)} {_SCALES.get(scale.lower(), scale)} {unit}s "
    whole, _, fraction = amount.partition(".")
    if fraction and len(fraction) != 2:
        return f" {_number(amount)} {unit}s "
    if whole != "1":
        unit += "s"
    if fraction.strip("0"):
        return f" {_number(whole)} {unit} and {_number(fraction.lstrip('0'))} {small_unit} "
    return f" {_number(whole)} {unit} "


def _in_two_parts(first: str, last: str, round_word: str) -> str:
    """As in "nine thirty", "nine oh five" and "nineteen hundred"."""
    ending = _number(last).replace("zero", "oh")
    if last == "00":
        ending = round_word
    return f" {_number(str(int(first)))} {ending} "


def _ordinal(match: re.Match[str]) -> str:
    return f" {_engine().ordinal(_number(match[1]))} "


def _plural(match: re.Match[str]) -> str:
    """As in "the nineties"."""
    words = spoken_form(match[1], is_english=True)
    return f" {re.sub('y$', 'ie', words)}s "


# In this order: each pattern sees what the earlier patterns left.
_ENGLISH: tuple[tuple[str, Callable[[re.Match[str]], str]], ...] = (
    # The full stop of an abbreviation stays only at the end of the turn.
    (rf"(?<![^ (\"])({_ABBREVIATION})(?:\.(?!$)|(?=[ .,;:!?)']|$))", lambda match: _ABBREVIATIONS[match[1]]),
    (r"(?<![^ (\"])[IVX]{2,}(?=[ .,;:!?)]|$)", lambda match: " ".join(match[0])),
    (r"\b([ap])\.m\.", lambda match: f"{match[1].upper()}M"),
    (r"(?<=[A-Za-z]{2})\.(?=[a-z]{2})", lambda match: " dot "),
    (r"(?<![^ (])[-−](?=[$€£]?\.?\d)", lambda match: "minus "),
    (r"(?<![^ ($€£])\.(?=\d)", lambda match: "0."),
    (r"(?<![\d-])(\d{1,2})[-—](\d{1,3})(?![\d-])", lambda match: f"{match[1]} to {match[2]}"),
    (r"(?<=\d)[-:](?=\d+[-:]\d)|(?<=\d)-", lambda match: " "),
    (r"#(?=\d)", lambda match: " number "),
    (rf"([$€£]) ?({_NUMBER})(?:([kKmMbB]|bn)\b| (thousand|million|billion)\b)?", _money),
    (r"\b(\d{1,2}):(\d\d)(?!\d)", lambda match: _in_two_parts(match[1], match[2], "o'clock")),
    (rf"({_NUMBER})(?:st|nd|rd|th)\b", _ordinal),
    (r"\b((?:19|20)?[1-9]0)s\b", _plural),
    (r"(?<![\d.,])(19|20(?!0))(\d\d)(?![.,]?\d)", lambda match: _in_two_parts(match[1], match[2], "hundred")),
    (rf"-?({_NUMBER})", lambda match: f" {_number(match[1])} "),
    (f"[{''.join(_SYMBOLS)}]", lambda match: f" {_SYMBOLS[match[0]]} "),
)
