"""The invisible characters that set the direction of writing. They are not speech, and no part of a name."""

import re

_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def without_direction_marks(text: str) -> str:
    if text.isascii():
        return text
    return _MARKS.sub("", text)
