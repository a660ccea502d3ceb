"""What counts as the same word."""

import re
from collections.abc import Callable
from functools import cache

from mtp_core.base.errors import DataError
from mtp_core.base.options import option
from mtp_core.metrics.basic import basic

__all__ = ["NORMALIZERS", "READS_ACROSS_WORDS", "basic", "english", "whisper_english"]

# Whisper's two patterns. Across segments they match only a short aside with no other bracket in it.
_IN_BRACKETS = re.compile(r"[<\[](?:[^>\]\n]*|[^<>\[\]]{1,200})[>\]]")
_IN_PARENTHESES = re.compile(r"\((?:[^)\n]+|[^()]{1,200})\)")
_NOT_OPENAIS = (r"\bcause\b", r"\bdunno\b", r"\bkinda\b", r"\bsorta\b")
"""The rules that the `whisper-normalizer` package adds to OpenAI's."""


def english(text: str) -> str:
    """One side alone. Scoring also gives the hypothesis the reference's spelling of compounds and the like."""
    from mtp_core.metrics.english_style.amounts import english_words

    return " ".join(word.text for word in english_words(text).words)


def whisper_english(text: str) -> str:
    """OpenAI's English normaliser, for a text with one segment or timed word on each line.

    Whisper drops whatever is in brackets. A bracket that is left open must not swallow the following segments.
    """
    text = _IN_PARENTHESES.sub("", _IN_BRACKETS.sub("", text.lower()))
    # To Whisper, a brace is punctuation that opens nothing.
    text = re.sub(r"[<\[(]", "{", text).replace("\n", " ")
    try:
        return _whisper()(text)
    except (AssertionError, ValueError):
        raise DataError(
            f"Whisper's normaliser fails on a number in this text; use {option('normalize', 'english')}"
        ) from None


@cache
def _whisper() -> Callable[[str], str]:
    from whisper_normalizer.english import EnglishTextNormalizer

    normalizer = EnglishTextNormalizer()
    for pattern in _NOT_OPENAIS:
        normalizer.replacers.pop(pattern, None)
    normalize: Callable[[str], str] = normalizer
    return normalize


NORMALIZERS: dict[str, Callable[[str], str]] = {
    "basic": basic,
    "english": english,
    "none": str,
    "whisper_english": whisper_english,
}
READS_ACROSS_WORDS = {"english", "whisper_english"}
"""These join and drop words by their neighbours, so they must see running text."""
