"""What counts as the same word."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from mtp_core.base.errors import DataError

_PAUSE = re.compile(r"[–—―]|\.\.+|--+")
_ASIDE = re.compile(r"[<\[][^>\]]*[>\]]|\([^)]+\)")


class _WithoutPunctuation(dict[int, int | None]):
    """A table for `str.translate` that drops punctuation. It fills itself as it meets characters."""

    def __missing__(self, code: int) -> int | None:
        is_punctuation = unicodedata.category(chr(code)).startswith("P")
        self[code] = None if is_punctuation else code
        return self[code]


_WITHOUT_PUNCTUATION = _WithoutPunctuation()


def basic(text: str) -> str:
    """Fold case and drop punctuation. Combining marks stay, because Hindi and Thai spell vowels with them."""
    return _PAUSE.sub(" ", unicodedata.normalize("NFKC", text)).casefold().translate(_WITHOUT_PUNCTUATION)


def whisper_english(text: str) -> str:
    """Whisper's English normaliser, for a text with one segment on each line.

    Whisper drops whatever is in brackets. A bracket that is left open must not swallow the following segments.
    """
    closed = " ".join(re.sub(r"[<\[(]", " ", _ASIDE.sub("", segment)) for segment in text.split("\n"))
    try:
        return _whisper()(closed)
    except (AssertionError, ValueError):
        raise DataError("Whisper's normaliser fails on a number in this text; use `--normalize basic`") from None


@cache
def _whisper() -> Callable[[str], str]:
    from whisper_normalizer.english import EnglishTextNormalizer

    normalizer: Callable[[str], str] = EnglishTextNormalizer()
    return normalizer


NORMALIZERS: dict[str, Callable[[str], str]] = {"basic": basic, "none": str, "whisper_english": whisper_english}
READS_ACROSS_WORDS = {"whisper_english"}
"""These join and drop words by their neighbours, so they must see running text."""
