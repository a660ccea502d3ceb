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
        if not line:
            continue
        try:
            turn = read_header(number, line)
        except Damage as damage:
            draft.damage(number, str(damage))
            speech = []
            continue
        if turn:
            turns.append(turn)
            speech = turn.lines
        elif speech is None:
            preamble.append((number, line))
        else:
            speech.append(line)
    if preamble:
        number, first = preamble[0]
        count = counted(len(preamble), "line")
        if speech is None or len(preamble) > LONGEST_PREAMBLE:
            draft.damage(number, f"{count} from {quote(first)} on belong to no turn")
        else:
            draft.warn(number, "title", f"took {count} before the first turn for a title: {quote(first)}")
    return list(_checked(draft, turns, clock_wraps=clock_wraps))


def _checked(draft: Draft, turns: list[Turn], *, clock_wraps: bool) -> Iterator[Turn]:
    """Warn of empty and misplaced turns. With `clock_wraps`, make the starts count on where the clock starts again."""
    if not turns:
        return
    elapsed = stamp = turns[0].start
    for turn in turns:
        step = turn.start - stamp
        if clock_wraps:
            step = _unwrapped(step, stamp)
        if step < -_OUT_OF_ORDER:
            draft.warn(
                turn.line, "out-of-order", "this turn starts well before the one above, and is sorted by its time"
            )
        if not any(turn.lines):
            draft.warn(turn.line, "cut-short", f"{quote(draft.source.lines[turn.line - 1])} has no speech below it")
        elapsed, stamp = elapsed + step, turn.start
        yield turn._replace(start=elapsed)


def _unwrapped(step: int, previous_stamp: int) -> int:
    """The true time between two stamps. A clock wraps at midnight, or at one o'clock if it has twelve hours."""
    if step > 23 * HOUR:
        return step - 24 * HOUR
    if step >= -11 * HOUR:
        return step
    if previous_stamp < 13 * HOUR:
        return step % (12 * HOUR)
    return step % (24 * HOUR)
