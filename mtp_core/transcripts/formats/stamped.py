"""Text, Markdown or Word whose turns have a stamp: the exports of Otter, Teams, Zoom, Fathom, Krisp and their like.

All are read by one grammar, in `turn_headers`. A format's name only says which tool's layout the file has.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from weakref import WeakKeyDictionary

from mtp_core.base.wording import counted, quote
from mtp_core.transcripts import markup
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.markup import RULE, Line
from mtp_core.transcripts.recognition import decimal_time
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import HOUR, SECOND, Damage, read_clock
from mtp_core.transcripts.turn_headers import STAMP, Header, find_headers, is_name, is_precise, seconds_at, split_label

_LONGEST_PREAMBLE = 12
_SAMPLE_SIZE = 200
_MOST_STAMPS_IN_A_TURN = 4
_MOST_WORDS_IN_A_CHAPTER = 6
_OUT_OF_ORDER = 60 * SECOND
# Elsewhere, a stamp with no name goes on with the same speaker.
_ALWAYS_NAMED = ("otter", "teams-turns", "teams-ranges", "zoom-captions", "zoom-log")

_LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL)\b|^(?:debug|info|warn|error)")
_CHAT = re.compile(r"\d\d:\d\d:\d\d(?:\t[^\t]+:\t|\s+From\s.+\s[Tt]o\s.+:|\t\s?From\s.+:)")
# Teams says who started and stopped the transcription, in the user's language.
_NOTICE = re.compile(r"\**(.{1,80}?)\**\s(?:[a-zà-ÿ]+ ){1,3}[Tt]ran?s[ck]ri(?:p[tc]i|ç|zi)\w+(?: [a-z]+)?")
_PRONOUNS = ("I", "We", "You", "He", "She", "They", "It", "Someone", "Who")
_BROKEN_STAMP = re.compile(r"([^:]{0,80}?)[\[(@]?\d+:(?:[\d:]*$|\d*:[\d:.]*(?: ?-+>| )|[\w:]*[\])])")
_IN_WORDS = re.compile(r"\d+\s?[^\d\s]+(?:(?: [^\d\s]+)? ?\d+\s?[^\d\s]+){0,2}")
_FRAMES = re.compile(r"(?<=\d[:;]\d\d[:;]\d\d)[:;]\d\d")


class _Page:
    """The lines of a file's transcript, the headers among them, and the format that these show, if any."""

    def __init__(self, source: Source, size: int | None = None) -> None:
        self.head: list[Line] = []
        lines = markup.plain_lines(source, size)
        heading = markup.transcript_heading(lines)
        if heading is not None and (lines[heading][1][0] in "#*" or len(find_headers(lines[:heading])) < 2):
            self.head, lines = lines[:heading], lines[heading + 1 :]
        self.lines, self.headers = lines, find_headers(lines)
        named = [header for header in self.headers if header.name]
        self.tool = _tool(self.head + lines[: named[0].first if named else _LONGEST_PREAMBLE])
        self.format: str | None = None
        if _is_chat(source):
            self.format = "zoom-log"
            return
        if named and self._opens_early(named[0]) and (self.tool or self._is_dialogue(named[:_SAMPLE_SIZE])):
            self.format = _format(named[0], self.tool)
            return
        nameless = find_headers(lines, with_names=False) if named else self.headers
        if nameless and self._opens_early(nameless[0]) and self._is_monologue(nameless[:_SAMPLE_SIZE], source):
            self.headers, self.format = nameless, _format(nameless[0], self.tool)
        elif self.tool and not self.headers and len(lines) <= _LONGEST_PREAMBLE // 2 and source.is_docx:
            self.format = self.tool  # Nobody spoke.

    def _opens_early(self, header: Header) -> bool:
        """Whether only a title, or a head that a rule sets apart, stands above. A list in notes cites times too."""
        above = self.lines[header.first - 1][1] if header.first else ""
        is_note = markup.NOTES_HEADING.match(above) and self.lines[header.first][1].startswith(("- ", "* "))
        return not is_note and (header.first <= _LONGEST_PREAMBLE or above == RULE)

    def _others(self, headers: list[Header]) -> dict[int, str]:
        """The lines among and just below these headers, by index."""
        taken = {index for header in headers for index in (header.first, header.last)}
        end = min(headers[-1].last + _LONGEST_PREAMBLE, headers[0].first + 2 * _SAMPLE_SIZE, len(self.lines))
        return {index: self.lines[index][1] for index in range(headers[0].first, end) if index not in taken}

    def _is_dialogue(self, headers: list[Header]) -> bool:
        """An agenda, a list of chapters and a log have times too, but no speech, or titles that never recur."""
        headers = [header for header in headers if header.first < headers[0].first + _SAMPLE_SIZE]
        first, others, names = headers[0], self._others(headers), {header.name for header in headers}
        nameless = sum(not header.name and header.first in others for header in self.headers[:_SAMPLE_SIZE])
        speech = {index for index, line in others.items() if not re.search(r"\d:\d\d[\])]$", line)}
        labels = sum(map(_is_label, others.values()))
        # In `Name: speech` text, a line may happen to look like a header, and so may each chapter's heading.
        is_speech_below = len(headers) > 1 and not first.speech and (first.style[0] != "#" or len(names) < len(headers))
        if (
            2 * sum(bool(header.speech) or header.last + 1 in speech for header in headers) < len(headers)
            or 2 * sum(bool(_LOG_LEVEL.search(name)) for name in names) >= len(names)
            or (nameless > _MOST_STAMPS_IN_A_TURN * len(headers) and first.style[0] != "N")
            or (labels >= len(headers) and not is_speech_below)
        ):
            return False
        is_marked = is_precise(first.stamp) or bool(re.search(r"N:$|N  |N\*|[\[(]S|\|", first.style))
        is_from_start = seconds_at(first.stamp) < 60
        if "\n" in first.style and nameless >= len(names) == len(headers):
            return self.lines[first.first][1].rstrip("*").endswith(":")  # Or else they are titles above a monologue.
        if len(headers) == 1:
            is_label = first.style.endswith(("N:", "  S")) or first.stamp.string.endswith(":") or first.name[0] == "["
            is_alone = is_marked and not first.first and not nameless and (is_label or not others)
            return is_name(first.name) and (is_alone or (is_from_start and (is_marked or "-" in first.style)))
        if 4 * len(names) <= 3 * len(headers) and (len(names) > 1 or not first.speech):
            return is_marked or is_from_start or all(map(is_name, names)) or 2 * len(names) <= len(headers)
        if (
            "\n" in first.style
            and len(names) > 2
            and any(name == name.upper() and name[-1].isalpha() for name in names)
        ):
            return False  # In capitals, or in a script that has none, any short line looks like a name.
        is_labelled = first.style.endswith("N:") and all(len(name.split()) < 3 for name in names)
        return (is_marked or is_from_start) and (is_labelled or all(map(is_name, names)))

    def _is_monologue(self, headers: list[Header], source: Source) -> bool:
        """Whether stamps with no names open speech, and not the titles of an agenda or the lines of a log."""
        first, others = headers[0], self._others(headers)
        if not first.stamp["open"] and not first.speech and not first.stamp["end"]:
            return not first.first or len(headers) > 2
        if _format(first, None) == "zoom-log":
            return first.first < 3 and len(headers) >= len(others)
        texts = [*filter(None, (header.speech for header in headers)), *others.values()]
        chapters = sum(markup.is_title(text) and len(text.split()) <= _MOST_WORDS_IN_A_CHAPTER for text in texts)
        return (
            source.suffix in ("", ".txt", ".md", ".markdown", ".docx")
            and seconds_at(first.stamp) < (3600 if is_precise(first.stamp) else 60)
            and (len(headers) > 1 or not first.first)
            and 2 * chapters < len(texts)
            and sum(map(_is_label, texts)) < len(headers)
        )


def _tool(head: list[Line]) -> str | None:
    """The format of a tool that signs the head of its export."""
    for _, line in head:
        if line.lstrip("[*").startswith("VIEW RECORDING"):
            return "fathom"
        if _is_notice(line, set()):
            return "teams-turns"
    return None


def _format(first: Header, tool: str | None) -> str:
    style, stamp = first.style, first.stamp
    if stamp["end"]:
        if style[0] == "S" and "-->" in stamp["dash"] and (first.last > first.first or not first.name):
            return "teams-ranges" if first.name and not first.speech else "srt"
        return "stamped-text"
    if style == "N S" and first.name[0] + first.name[-1] == "[]" and is_precise(stamp):
        return "zoom-captions"
    # Named turns that begin in hour 0 count from the start of the recording, and not by the clock.
    is_log = style == "S" or (style == "S N:" and not stamp["start"].startswith("00:"))
    if is_log and re.match(r"\d\d:\d\d:\d\d\s", stamp.string):
        return "zoom-log"
    if style in ("S - N", "S – N"):
        return tool or "fathom"
    return tool or ("otter" if style in ("N  S", "S") and not first.speech else "stamped-text")


_PAGES: WeakKeyDictionary[Source, _Page | None] = WeakKeyDictionary()
"""The start of each file, which all the formats here ask about."""


def _detect(name: str, source: Source) -> bool:
    if source not in _PAGES:
        head = "\n".join(source.head)
        is_srt = "-->" in head and re.search(r"^\d+\n[\d:.,-]+ *-->", head, re.MULTILINE)
        may_be_stamped = source.is_docx or re.search(r"[:\[]\d", head)
        _PAGES[source] = _Page(source, _SAMPLE_SIZE * 2) if may_be_stamped and not is_srt else None
    page = _PAGES[source]
    return page is not None and page.format == name


detect = partial(_detect, "stamped-text")
detect_fathom = partial(_detect, "fathom")
detect_otter = partial(_detect, "otter")
detect_teams_ranges = partial(_detect, "teams-ranges")
detect_teams_turns = partial(_detect, "teams-turns")
detect_zoom_captions = partial(_detect, "zoom-captions")
detect_zoom_log = partial(_detect, "zoom-log")


def _is_chat(source: Source) -> bool:
    head = source.head[:_LONGEST_PREAMBLE]
    return bool(head) and 2 * sum(bool(_CHAT.match(line)) for line in head) >= len(head)


def _is_label(line: str) -> bool:
    return bool(":" in line and (label := split_label(line)) and is_name(label[0]) and "  " not in label[0])


def _is_notice(line: str, names: set[str]) -> bool:
    """Whoever starts or stops the transcription need not speak."""
    notice = "ri" in line[-24:] and _NOTICE.fullmatch(line)
    return bool(notice and (notice[1] in names or (is_name(notice[1]) and notice[1] not in _PRONOUNS)))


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
    if _is_chat(draft.source):
        raise draft.refusal(1, "not-speech", "this is a Zoom chat, which is not speech")
    draft.has_clock_times = True
    read(draft)


def read(draft: Draft) -> None:
    page = _PAGES.get(draft.source)
    if not page or len(draft.source.lines) > _SAMPLE_SIZE * 2:
        page = _Page(draft.source)
    if not page.headers:
        if page.lines and not page.format:
            raise draft.refusal(1, "unknown-format", "no line has a stamp, as in `[00:01:02] Name:` or `Name  1:02`")
        return
    draft.has_clock_times |= bool(page.headers[0].stamp["half"] or page.headers[0].stamp["date"])
    turns = list(_turns(draft, page))
    _count_on(draft, turns)
    _drop_stray_lines(turns)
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


def _turns(draft: Draft, page: _Page) -> Iterator[_Turn]:
    names = {header.name for header in page.headers}
    start, lines = _without_head_and_foot(draft, page, names)
    turn, has_labels = _Turn(0, "", []), False
    for header in [*(header for header in page.headers if header.first < len(lines)), None]:
        for number, line in lines[start : header.first if header else None]:
            if (line[0] in "#-" and markup.is_heading(line)) or (page.tool and turn.texts and _is_notice(line, names)):
                continue
            if line[0] == "*" and turn.texts and markup.is_heading(line):
                markup.warn_of_skipped(draft, [(number, line)], "title", "a heading")
                continue
            label = split_label(line) if ":" in line or "：" in line else None
            # Where speech stands below its header, a line such as `Question: why` is that speech.
            if label and (label[0] in names or (has_labels and is_name(label[0]))):
                yield (turn := _Turn(number, label[0], [label[1]], turn.start))
            elif (":" in line or line[0] == "[") and _is_broken(line, names, page.headers[0]):
                model = quote(lines[page.headers[0].first][1])
                draft.damage(number, f"{quote(line)} does not open with a whole header, as {model} does")
                turn = _Turn(number, turn.name, [], turn.start)
            else:
                turn.texts.append(line)
        if header:
            name = header.name or ("" if page.format in _ALWAYS_NAMED else turn.name)
            turn = _Turn(lines[header.first][0], name, [header.speech] if header.speech else [], turn.start)
            turn.is_named = bool(header.name)
            start, has_labels = header.last + 1, bool(name and header.speech)
            try:
                turn.start, turn.end = _times(header.stamp)
                yield turn
            except Damage as damage:
                draft.damage(turn.line, str(damage))


def _without_head_and_foot(draft: Draft, page: _Page, names: set[str]) -> tuple[int, list[Line]]:
    """The index of the first speech, and the lines up to the last."""
    lines, start, last = page.lines, page.headers[0].first, page.headers[-1]
    while start and (label := split_label(lines[start - 1][1])) and label[0] in names and lines[start - 1][1][0] != "-":
        start -= 1
    if start > _LONGEST_PREAMBLE and not page.format:
        draft.damage(lines[0][0], f"{counted(start, 'line')} from {quote(lines[0][1])} on belong to no turn")
    elif not page.tool:
        markup.warn_of_skipped(draft, page.head if len(page.head) > 1 else [], "title", "headings and notes")
        markup.warn_of_skipped(draft, lines[:start], "title", "a title")
    if not draft.has_clock_times and any(line[0] == "#" or line == RULE for _, line in lines[start:]):
        # A summary below the transcript may cite its turns, so the latest turn is the last.
        last = max(page.headers, key=lambda header: seconds_at(header.stamp))
    return start, markup.without_foot(draft, lines, last.last + (not last.speech))


def _is_broken(line: str, names: set[str], model: Header) -> bool:
    """Whether the line opens as the headers do, and then has a stamp that is cut short or mistyped."""
    if line[0] == "[" and "]" not in line:
        return model.stamp.string.startswith("[") and len(line.split()) <= 3
    if not (broken := _BROKEN_STAMP.match(line)) or (STAMP.search(line) and "->" not in line):
        return False
    name = broken[1].strip(" \t*_#-–|")
    return not name or name in names or (is_name(name) and broken[1].endswith(("  ", "\t", "] ")))


def _times(stamp: re.Match[str]) -> tuple[int, int | None]:
    start, end, half, date = stamp.group("start", "end", "half", "date")
    if not (end or half or date) and start[-3] == ":" and len(start) <= len("00:00:00"):
        return read_clock(start), None
    if len(start) > len("0:00:00.00") and _FRAMES.search(start):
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
    is_bracketed = stamp["open"] and stamp[0][-1] in "])"
    return " " if is_bracketed and start - SECOND < seconds_at(stamp) * SECOND <= end else stamp[0]
