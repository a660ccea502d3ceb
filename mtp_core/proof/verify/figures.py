"""The figures in a text whose wording cannot be compared, because another release wrote it."""

import re
from collections.abc import Collection

# A decimal that is no part of a version, a file's name or a word.
_FIGURE = re.compile(r"(?<![\w.,])\d{1,3}(?:,?\d{3})*\.\d+(?:e[-+]\d{1,3})?(?![\w]|\.\d)")


def figures_in(text: str) -> list[str]:
    return _FIGURE.findall(text)


def is_rounded_from(figure: str, values: Collection[float]) -> bool:
    """Whether one of the values, without its sign, gives the figure when it is rounded to that many digits."""
    digits, _, exponent = figure.partition("e")
    decimals = len(digits.partition(".")[2]) - int(exponent or 0)
    shown = float(figure.replace(",", ""))
    return any(round(abs(value), decimals) == shown for value in values)


def stray_figure(text: str, values: Collection[float]) -> str | None:
    """The first figure of the text that none of the values gives."""
    return next((figure for figure in dict.fromkeys(figures_in(text)) if not is_rounded_from(figure, values)), None)
