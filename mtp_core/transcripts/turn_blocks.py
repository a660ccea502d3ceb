"""Text layouts in which a header line gives a start and perhaps a name, and speech follows until the next header."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.times import Damage
from mtp_core.wording import counted, quote

LONGEST_PREAMBLE = 12


class Turn(NamedTuple):
    speaker: str | None
    start: int
    lines: list[str]


def opens_early(head: list[str], header: re.Pattern[str]) -> bool:
    return any(map(header.fullmatch, head[: LONGEST_PREAMBLE + 1]))


def read_turns(
    draft: Draft, lines: Iterable[tuple[int, str]], read_header: Callable[[int, str], Turn | None]
) -> list[Turn]:
    """`read_header` is given each numbered line. It returns None for speech, and raises Damage for a broken header."""
    turns: list[Turn] = []
    preamble: list[tuple[int, str]] = []
    speech: list[str] | None = None
    for number, line in lines:
        try:
            turn = read_header(number, line) if line else None
        except Damage as damage:
            draft.damage(number, str(damage))
            speech = []
            continue
        if turn:
            turns.append(turn)
            speech = turn.lines
        elif line and speech is None:
            preamble.append((number, line))
        elif line and speech is not None:
            speech.append(line)
    if preamble:
        (number, first), count = preamble[0], counted(len(preamble), "line")
        if speech is None or len(preamble) > LONGEST_PREAMBLE:
            draft.damage(number, f"{count} from {quote(first)} on belong to no turn")
        else:
            draft.warn(number, "title", f"took {count} before the first turn for a title: {quote(first)}")
    return turns
