"""STM's alternations: `{ um / uh / @ }` is any one of these, and `@` is nothing."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import prod

from mtp_core.transcripts.nist_marks import Choice, Phrase
from mtp_core.transcripts.times import Damage

NOTHING = "@"

# Braces with no slash, as in `{laugh}`, hold no alternation and stay as they are written.
_PIECE = re.compile(r"(?:\{[^{}/]*\}|[^{}/])+|[{}/]")
_MOST_ALTERNATIVES = 1_000
_DEEPEST_NESTING = 20


def may_alternate(text: str) -> bool:
    return "{" in text and "/" in text


def read_alternations(text: str) -> list[Choice]:
    """The parts of a segment's text, or none if it has no alternation."""
    pieces = iter(_PIECE.findall(text))
    parts: list[list[str]] = [[""]]
    for piece in pieces:
        if piece == "{":
            parts += [_alternatives(pieces, depth=1), [""]]
        else:
            parts[-1][0] += piece
    if len(parts) == 1:
        return []
    return [[_phrases(text) for text in part] for part in parts if "".join(part).strip() or len(part) > 1]


def alternations_text(choices: Iterable[Choice]) -> str:
    parts = []
    for choice in choices:
        texts = [" ".join(phrase.text for phrase in alternative) or NOTHING for alternative in choice]
        if len(texts) == 1:
            parts.append(texts[0])
        else:
            parts.append(f"{{ {' / '.join(texts)} }}")
    return " ".join(parts)


def _alternatives(pieces: Iterator[str], depth: int) -> list[str]:
    """Read on to the closing brace. An alternation inside an alternative multiplies it."""
    if depth > _DEEPEST_NESTING:
        raise Damage("the alternations are nested too deeply")
    alternatives: list[str] = []
    parts: list[list[str]] = []
    for piece in pieces:
        if piece == "{":
            parts.append(_alternatives(pieces, depth + 1))
        elif piece in "/}":
            if len(alternatives) + prod(map(len, parts)) > _MOST_ALTERNATIVES:
                raise Damage(f"an alternation has more than {_MOST_ALTERNATIVES:,} alternatives")
            if parts:
                alternatives += map(" ".join, product(*parts))
            if piece == "}":
                return alternatives or [""]
            parts = []
        elif piece.strip():
            parts.append([" ".join(word for word in piece.split() if word != NOTHING)])
    raise Damage("an alternation lacks its `}`; write it like `{ um / uh }`")


def _phrases(text: str) -> Sequence[Phrase]:
    if words := text.split():
        return [Phrase(" ".join(words))]
    return []
