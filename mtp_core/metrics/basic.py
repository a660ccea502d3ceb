"""The `basic` normaliser: case and punctuation do not count, in any language, unless they change a number."""

import re
import unicodedata

from mtp_core.metrics.characters import standard_characters

_PAUSE = re.compile(r"[–—―]|\.\.+|--+")
_DASH_IN_NUMBER = re.compile(r"[−‒]|–(?<=[\d%].)(?=\d)|–(?<![^\s(\[=:\"“$€£¥].)(?=[$€£¥₹]?\.?\d)")
"""A minus sign, or an en dash that is a sign or joins a range."""
_SPACE_BEFORE_PERCENT = re.compile(r"(\d)(\s+)([%‰٪])")
_DIGITS = re.compile(r"(\d+(?:(?:[-.,:/'’·٫٬]|%-|e-)\d+)*[%‰٪]?)")
_BEFORE_DIGITS = re.compile(r"(?<![A-Za-zÀ-ɏͰ-ԯ%)\]])-?[$€£¥₹]?-?\.?\Z")
_THOUSANDS = re.compile(
    r"""(?<![\d.,])(?!0)\d{1,3}(?:
        (?:,\d\d)*(?:,\d{3})+(?!,?\d)    # 1,234,567, and India's 12,34,567
      | (?:['’٬]\d{3})+(?!\d)
      | (?:\.\d{3}){2,}(?!\.?\d)         # One point may be a decimal point, unless a decimal comma follows.
      | \.\d{3}(?=,\d)
    )""",
    re.VERBOSE,
)
_MARKS_IN_NUMBERS = str.maketrans(",·٫’٪", "...'%")
_TURKISH_IN_CAPITALS = re.compile(r"\b(?=\w*[İĞŞ])\w*I\w*")
_DOTLESS_INITIAL = re.compile(r"ı(?<!\w.)")


class _WithoutPunctuation(dict[int, int | None]):
    """A table for `str.translate` that drops punctuation. It fills itself as it meets characters."""

    def __missing__(self, code: int) -> int | None:
        is_punctuation = unicodedata.category(chr(code)).startswith("P")
        self[code] = None if is_punctuation else code
        return self[code]


_WITHOUT_PUNCTUATION = _WithoutPunctuation()


def basic(text: str) -> str:
    """Fold case and drop punctuation. Combining marks stay, because Hindi and Thai spell vowels with them."""
    text = _fold_case(standard_characters(text))
    if not text.isascii():
        text = _DASH_IN_NUMBER.sub("-", text)
    text = _PAUSE.sub(" ", text)
    if any(sign in text for sign in "%‰٪"):
        text = _SPACE_BEFORE_PERCENT.sub(r"\1\3\2", text)
    # The split gives words and numbers in turn, with words first and last.
    parts = _DIGITS.split(text)
    for index in range(0, len(parts) - 1, 2):
        parts[index] = _words_before_number(parts[index], follows_number=index > 0)
        parts[index + 1] = _number(parts[index + 1])
    parts[-1] = parts[-1].translate(_WITHOUT_PUNCTUATION)
    return "".join(parts)


def without_punctuation(text: str) -> str:
    """Fold case and drop all punctuation, in numbers too. It serves to search text, not to count errors."""
    return _PAUSE.sub(" ", unicodedata.normalize("NFKC", text)).casefold().translate(_WITHOUT_PUNCTUATION)


def _fold_case(text: str) -> str:
    """Turkish pairs İ with i, and I with a dotless i. Other languages pair I with i."""
    if text.isascii():
        return text.lower()
    if any(letter in text for letter in "İĞŞ"):
        text = _TURKISH_IN_CAPITALS.sub(lambda word: word[0].replace("I", "ı"), text)
    # Nothing tells which small letter the I of `Irmak` stands for, so both count as one at the start of a word.
    return _DOTLESS_INITIAL.sub("i", text.casefold().replace("i\u0307", "i"))


def _words_before_number(words: str, *, follows_number: bool) -> str:
    """Drop the punctuation, but not the number's sign or its leading decimal point."""
    if not words.endswith(("-", ".", *"$€£¥₹")):
        return words.translate(_WITHOUT_PUNCTUATION)
    lead = _BEFORE_DIGITS.search(words, max(len(words) - 3, 0))
    if lead is None or (follows_number and lead.start() == 0):
        return words.translate(_WITHOUT_PUNCTUATION)
    kept = lead[0].replace(".", "0.")
    if "-" in kept:
        kept = "-" + kept.replace("-", "")
    return words[: lead.start()].translate(_WITHOUT_PUNCTUATION) + kept


def _number(written: str) -> str:
    if written.isdigit():
        return written
    return _THOUSANDS.sub(lambda grouped: re.sub(r"\D", "", grouped[0]), written).translate(_MARKS_IN_NUMBERS)
