"""What counts as the same word."""

import unicodedata
from collections.abc import Callable
from functools import cache


class _WithoutPunctuation(dict[int, int | None]):
    def __missing__(self, code: int) -> int | None:
        kept = self[code] = None if unicodedata.category(chr(code)).startswith("P") else code
        return kept


_WITHOUT_PUNCTUATION = _WithoutPunctuation()


def basic(text: str) -> str:
    """Safe in every script: combining marks stay, as Hindi and Thai spell vowels with them."""
    return unicodedata.normalize("NFKC", text).casefold().translate(_WITHOUT_PUNCTUATION)


def whisper_english(text: str) -> str:
    return _whisper()(text)


@cache
def _whisper() -> Callable[[str], str]:
    from whisper_normalizer.english import EnglishTextNormalizer

    normalizer: Callable[[str], str] = EnglishTextNormalizer()
    return normalizer


NORMALIZERS: dict[str, Callable[[str], str]] = {"basic": basic, "none": str, "whisper_english": whisper_english}
READS_ACROSS_WORDS = {"whisper_english"}
"""These join and drop words by their neighbours, so they must see running text."""
