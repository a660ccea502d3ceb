"""Scripts that put no spaces between words. Each of their characters counts as a word."""

import re
from collections.abc import Iterable

_CHARACTERS = (
    "\u0e00-\u0fff"  # Thai, Lao and Tibetan
    "\u1000-\u109f\u1780-\u17ff"  # Myanmar and Khmer
    "\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\uff66-\uff9f\u3100-\u312f"  # Kana and Bopomofo
    "\u2e80-\u2fdf\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"  # Han
)
UNSPACED = re.compile(f"[{_CHARACTERS}]")
_WORD = re.compile(rf"[{_CHARACTERS}]|[^\s{_CHARACTERS}]+")
_SPACE_BESIDE = re.compile(f" (?:(?=[{_CHARACTERS}])|(?<=[{_CHARACTERS}] ))")
_WIDE_MARK = re.compile(r"[。、！？；（）「」『』《》【】・]|[，：](?:(?<!\d.)|(?!\d))")


def has_unspaced_script(text: str) -> bool:
    return not text.isascii() and bool(UNSPACED.search(text))


def mixed_words(text: str) -> list[str]:
    """`明天review这个` has five."""
    if text.isascii():
        return text.split()
    return _WORD.findall(text)


def mixed_text(words: Iterable[str]) -> str:
    """The words, with spaces only where their script has them."""
    return _SPACE_BESIDE.sub("", " ".join(words))


def with_spaced_marks(text: str) -> str:
    """A full-width mark has its space built in. Deleting it would join two English words."""
    return _WIDE_MARK.sub(r"\g<0> ", text)
