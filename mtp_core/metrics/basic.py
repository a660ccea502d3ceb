"""The `basic` normaliser: case and punctuation do not count, in any language, unless they change a number."""

import re
import unicodedata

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
