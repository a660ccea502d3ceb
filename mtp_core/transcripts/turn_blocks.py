"""Text layouts in which a header line gives a start and perhaps a name, and speech follows until the next header."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mtp_core.base.wording import counted, quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.times import HOUR, SECOND, Damage

LONGEST_PREAMBLE = 12

_OUT_OF_ORDER = 60 * SECOND


class Turn(NamedTuple):
    line: int
    speaker: str | None
    start: int
    lines: list[str]


def opens_early(head: list[str], header: re.Pattern[str]) -> bool:
    return any(map(header.fullmatch, head[: LONGEST_PREAMBLE + 1]))


def read_turns(
    draft: Draft,
    lines: Iterable[tuple[int, str]],
    read_header: Callable[[int, str], Turn | None],
    *,
    clock_wraps: bool = False,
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
    return list(_checked(draft, turns, clock_wraps=clock_wraps))


def _checked(draft: Draft, turns: list[Turn], *, clock_wraps: bool) -> Iterator[Turn]:
    """A time of day wraps at midnight, or at one o'clock on a twelve-hour clock."""
    elapsed = stamp = turns[0].start if turns else 0
    for turn in turns:
        step = turn.start - stamp
        if clock_wraps and step < -11 * HOUR:
            step %= 12 * HOUR if stamp < 13 * HOUR else 24 * HOUR
        elif clock_wraps and step > 23 * HOUR:
            step -= 24 * HOUR
        if step < -_OUT_OF_ORDER:
            draft.warn(
                turn.line, "out-of-order", "this turn starts well before the one above, and is sorted by its time"
            )
        if not any(turn.lines):
            draft.warn(turn.line, "cut-short", f"{quote(draft.source.lines[turn.line - 1])} has no speech below it")
        elapsed, stamp = elapsed + step, turn.start
        yield turn._replace(start=elapsed)
