"""Text, Markdown or Word whose turns have a stamp: the exports of Otter, Teams, Zoom, Fathom, Krisp and their like.

All are read by one grammar, in `turn_headers`. A format's name only says which tool's layout the file has.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from mtp_core.base.wording import counted, quote
from mtp_core.transcripts import markup
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.markup import RULE, Line
from mtp_core.transcripts.recognition import decimal_time
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.stamped_page import (
    BROKEN_STAMP,
    LONGEST_PREAMBLE,
    Page,
    is_chat,
    is_notice,
    page_of,
    start_of,
)
from mtp_core.transcripts.times import HOUR, SECOND, Damage, read_clock
from mtp_core.transcripts.turn_headers import STAMP, Header, is_name, seconds_at, split_label

_OUT_OF_ORDER = 60 * SECOND
# Elsewhere, a stamp with no name goes on with the same speaker.
_ALWAYS_NAMED = ("otter", "teams-turns", "teams-ranges", "zoom-captions", "zoom-log")

_IN_WORDS = re.compile(r"\d+\s?[^\d\s]+(?:(?: [^\d\s]+)? ?\d+\s?[^\d\s]+){0,2}")
_FRAMES = re.compile(r"(?<=\d[:;]\d\d[:;]\d\d)[:;]\d\d")


def _detect(name: str, source: Source) -> bool:
    page = start_of(source)
    return page is not None and page.format == name


detect = partial(_detect, "stamped-text")
detect_fathom = partial(_detect, "fathom")
detect_otter = partial(_detect, "otter")
detect_teams_ranges = partial(_detect, "teams-ranges")
detect_teams_turns = partial(_detect, "teams-turns")
detect_zoom_captions = partial(_detect, "zoom-captions")
detect_zoom_log = partial(_detect, "zoom-log")


@dataclass(slots=True)
class _Turn:
    line: int
    name: str
    texts: list[str]
    start: int = 0
    end: int | None = None
    is_named: bool = True
    """Whether its own header names the speaker."""


def read_by_the_clock(draft: Draft) -> None:
    if is_chat(draft.source):
        raise draft.refusal(1, "not-speech", "this is a Zoom chat, which is not speech")
    draft.has_clock_times = True
    read(draft)


def read(draft: Draft) -> None:
    page = page_of(draft.source)
    if not page.headers:
        if page.lines and not page.format:
            raise draft.refusal(1, "unknown-format", "no line has a stamp, as in `[00:01:02] Name:` or `Name  1:02`")
        return
    draft.has_clock_times |= bool(page.headers[0].stamp["half"] or page.headers[0].stamp["date"])
    turns = list(_turns(draft, page))
    _count_on(draft, turns)
    _drop_stray_lines(turns)
    if len(turns) >= 2 * len(page.headers):
        message = "the turns of a block all start at its stamp, so metrics that use times, such as DER, mean little"
        draft.warn(1, "shared-stamp", message)
    turns = _without_chapters(draft, turns)
    speakers = {name: re.sub(r"^\[(.*)\]$|^[(<]([^()<>]*)[)>]$", r"\1\2", name) for name in {t.name for t in turns}}
    for turn, following in pairwise([*turns, _Turn(0, "", [], 24 * HOUR)]):
        text = " ".join(turn.texts)
        if ":" in text:
            text = STAMP.sub(partial(_unless_stamp, turn.start, following.start), text)
        if not text:
            draft.warn(turn.line, "cut-short", f"{quote(draft.source.lines[turn.line - 1])} has no speech below it")
        try:
            draft.add(speakers[turn.name].strip(), turn.start, turn.end, text)
        except Damage as damage:
            draft.damage(turn.line, str(damage))


def _turns(draft: Draft, page: Page) -> Iterator[_Turn]:
    names = {header.name for header in page.headers}
    start, lines = _without_head_and_foot(draft, page, names)
    turn, has_labels = _Turn(0, "", []), True
    for header in [*page.headers[: bisect_left(page.headers, len(lines), key=lambda header: header.first)], None]:
        for number, line in lines[start : header.first if header else None]:
            if (line[0] in "#-" and markup.is_heading(line)) or (page.tool and turn.texts and is_notice(line, names)):
                continue
            if line[0] == "*" and turn.texts and markup.is_heading(line):
                markup.warn_of_skipped(draft, [(number, line)], "title", "a heading")
                continue
            label = split_label(line) if ":" in line or "：" in line else None
            # Where speech stands below its header, a line such as `Question: why` is that speech.
            if label and has_labels and (label[0] in names or is_name(label[0])):
                yield (turn := _Turn(number, label[0], [label[1]], turn.start))
            elif (":" in line or line[0] == "[") and _is_broken(draft, number, line, names, page.headers[0]):
                model = quote(lines[page.headers[0].first][1])
                draft.damage(number, f"{quote(line)} does not open with a whole header, as {model} does")
                turn = _Turn(number, turn.name, [], turn.start)
            else:
                turn.texts.append(line)
        if header:
            name = header.name or ("" if page.format in _ALWAYS_NAMED else turn.name)
            texts = [header.speech] if header.speech else []
            turn = _Turn(lines[header.first][0], name, texts, turn.start, None, bool(header.name))
            start, has_labels = header.last + 1, bool(name and header.speech)
            try:
                turn.start, turn.end = _times(header.stamp)
                yield turn
            except Damage as damage:
                draft.damage(turn.line, str(damage))


def _without_head_and_foot(draft: Draft, page: Page, names: set[str]) -> tuple[int, list[Line]]:
    """The index of the first speech, and the lines up to the last."""
    lines, start, last = page.lines, page.headers[0].first, page.headers[-1]
    while start and (label := split_label(lines[start - 1][1])) and label[0] in names and lines[start - 1][1][0] != "-":
        start -= 1
    is_head = any(line == RULE or markup.level(line) or markup.NOTES_TITLE.fullmatch(line) for _, line in lines[:start])
    if start > LONGEST_PREAMBLE and not is_head:
        draft.damage(lines[0][0], f"{counted(start, 'line')} from {quote(lines[0][1])} on belong to no turn")
    elif not page.tool:
        markup.warn_of_skipped(draft, page.head if len(page.head) > 1 else [], "title", "headings and notes")
        markup.warn_of_skipped(draft, lines[:start], "title", "a title")
    if not draft.has_clock_times and any(line[0] == "#" or line == RULE for _, line in lines[start:]):
        # A summary below the transcript may cite its turns, so the latest turn is the last.
        last = max(page.headers, key=lambda header: seconds_at(header.stamp))
    return start, markup.without_foot(draft, lines, last.last + (not last.speech))


def _is_broken(draft: Draft, number: int, line: str, names: set[str], model: Header) -> bool:
    """Whether the line opens as the headers do, and then has a stamp that is cut short or mistyped."""
    if line[0] == "[" and "]" not in line:
        return model.stamp.string.startswith("[") and len(line.split()) <= 3
    if not (broken := BROKEN_STAMP.match(line)) or (STAMP.search(line) and "->" not in line):
        return False
    name = broken[1].strip(" \t*_#-–|")
    if not name and line[0].isdecimal() and line.count(":") == 1:
        return not draft.source.lines[number - 2]  # `3:1` may be a score.
    return not name or name in names or (is_name(name) and broken[1].endswith(("  ", "\t", "] ")))


def _times(stamp: re.Match[str]) -> tuple[int, int | None]:
    start, end, half, date = stamp.group("start", "end", "half", "date")
    if not (end or half or date) and start[-3] == ":" and len(start) <= len("00:00:00"):
        return read_clock(start), None
    if start[-3] in ":;" and _FRAMES.search(start):
        # The file does not say how many frames make a second, so these times are only rough.
        start, end = _FRAMES.sub("", start), None
    if half or date:
        time = decimal_time(start if start.count(":") > 1 else f"{start}:00")
        return (time % (12 * HOUR) + 12 * HOUR * (half.upper() == "PM") if half else time), None
    if end and "-->" in stamp["dash"] and ":" in start:
        return read_clock(start), read_clock(end)
    if end:
        return decimal_time(start.rstrip("s")), decimal_time(end.rstrip("s"))
    return decimal_time(start.rstrip("s")), None


def _count_on(draft: Draft, turns: list[_Turn]) -> None:
    """Warn of misplaced turns, and make times of day count on where the clock starts again."""
    elapsed = stamp = turns[0].start if turns else 0
    for turn in turns:
        step = turn.start - stamp
        if draft.has_clock_times:
            step = _unwrapped(step, stamp)
        if step < -_OUT_OF_ORDER:
            message = "this turn starts well before the one above, and is sorted by its time"
            draft.warn(turn.line, "out-of-order", message)
        elapsed, stamp = elapsed + step, turn.start
        if turn.end is not None:
            turn.end += elapsed - turn.start
        turn.start = elapsed


def _unwrapped(step: int, previous_stamp: int) -> int:
    """The true time between two stamps. A clock wraps at midnight, or at one o'clock if it has twelve hours."""
    if step > 23 * HOUR:
        return step - 24 * HOUR
    if step >= -11 * HOUR:
        return step
    if previous_stamp < 13 * HOUR:
        return step % (12 * HOUR)
    return step % (24 * HOUR)


def _drop_stray_lines(turns: list[_Turn]) -> None:
    """What a copied page shows beside the headers: the next speaker's initials, or the stamp again in words."""
    tall = [(turn, following) for turn, following in pairwise(turns) if len(turn.texts) > 1]
    avatars = [turn for turn, following in tall if _are_initials(turn.texts[-1], following.name)]
    if len(avatars) > 1 and 4 * len(avatars) > len(tall):
        for turn in avatars:
            del turn.texts[-1]
    in_words = [turn for turn in turns if not turn.name and turn.texts and _says_start(turn.texts[0], turn.start)]
    if 2 * len(in_words) > len(turns):
        for turn in in_words:
            del turn.texts[0]


def _without_chapters(draft: Draft, turns: list[_Turn]) -> list[_Turn]:
    """Word's headings have no mark here. Where all speech ends in punctuation, a stamped title above a name is one."""
    chapters = {
        turn.line: turn.texts[0]
        for turn, following in pairwise(turns)
        if following.is_named and not turn.is_named and len(turn.texts) == 1 and markup.is_title(turn.texts[0])
    }
    if not chapters or any(turn.texts[-1][-1:].isalnum() for turn in turns if turn.texts and turn.line not in chapters):
        return turns
    markup.warn_of_skipped(draft, list(chapters.items()), "title", "the headings of chapters")
    return [turn for turn in turns if turn.line not in chapters]


def _are_initials(line: str, name: str) -> bool:
    return len(line) <= 3 and line.isupper() and set(line) <= {word[0].upper() for word in name.split()}


def _says_start(line: str, start: int) -> bool:
    """YouTube's panel repeats each stamp for screen readers, in the user's language: `1 minute, 6 seconds`."""
    if not line[0].isdecimal() or len(line) > 60 or not _IN_WORDS.fullmatch(line):
        return False
    minutes, seconds = divmod(start // SECOND, 60)
    numbers = map(int, re.findall(r"\d+", line))
    return list(filter(None, numbers)) == list(filter(None, (*divmod(minutes, 60), seconds)))


def _unless_stamp(start: int, end: int, stamp: re.Match[str]) -> str:
    """Some tools stamp a long turn every so often. A time in brackets that lies outside the turn was said."""
    is_bracketed = stamp["open"] and stamp[0][-1] in "])）】"
    return " " if is_bracketed and start - SECOND < seconds_at(stamp) * SECOND <= end else stamp[0]
