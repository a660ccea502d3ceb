"""Text or Markdown whose turns open with a time and a name, such as `[00:01:02] Name:` or `Name (01:02):`."""

import re
from collections import Counter
from typing import NamedTuple

from mtp_core.base.wording import counted, quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.labels import is_speaker, looks_like_name
from mtp_core.transcripts.recognition import decimal_time
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import HOUR, Damage
from mtp_core.transcripts.turn_blocks import LONGEST_PREAMBLE, Turn, read_turns

_TIME = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,6})?"
_TIMES = rf"(?P<start>{_TIME})(?: ?(?P<half>[AP]M))?(?: ?(?:[-–—]|--?>) ?(?P<end>{_TIME}))?"
_STAMP = rf"[\[(]{_TIMES}[\])](?:\(https?://[^\s)]*\))?"
_BARE_OR_BRACKETED = rf"[\[(]?{_TIMES}[\])]?(?:\(https?://[^\s)]*\))?(?![\d:])"
# Markdown's marks: those that open a list item, a quotation or a heading, and those of emphasis and code.
_OPENING = r"(?:[-*+>] +|#{1,6} +)?[*_`]{0,3}"
_MARKS = r"[*_`]{0,3}"
_GAP = rf"{_MARKS}\s{{0,8}}(?:[-–—|] +)?{_MARKS}"
_NAME = r"(?P<name>[^\s:：?!*`](?:[^:：?!*`]{0,62}?[^\s:：?!*`])??)"
_COLON = rf"(?P<colon>{_MARKS}\s?(?::(?:[*_`]{{1,3}}(?=\s|$)|\*\*|(?=\s|$))|：{_MARKS}))"
_SPEECH = r"\s*(?P<speech>.*)"

_LAYOUTS = (
    re.compile(rf"{_OPENING}{_BARE_OR_BRACKETED}{_GAP}{_NAME}{_COLON}{_SPEECH}"),
    re.compile(rf"{_OPENING}{_NAME}{_GAP}{_STAMP}(?:{_COLON}|{_MARKS}$){_SPEECH}"),
    re.compile(rf"{_OPENING}{_NAME}{_COLON}\s*{_MARKS}{_STAMP}{_MARKS}{_SPEECH}"),
    re.compile(rf"{_OPENING}{_STAMP}{_GAP}{_NAME}{_MARKS}(?P<speech>)"),
    re.compile(rf"{_OPENING}(?<=\*\*){_NAME}\*\*{_GAP}{_BARE_OR_BRACKETED}{_MARKS}:?{_SPEECH}"),
    # Columns, as in Rev's plain text.
    re.compile(rf"{_NAME}(?: {{2,8}}|\t)(?=\d\d:\d\d:){_TIMES}(?: {{2}}|\t){_SPEECH}"),
)
_NAMELESS = re.compile(rf"{_OPENING}{_STAMP}{_MARKS}:?{_SPEECH}")
_LONE_STAMP = re.compile(rf"{_OPENING}{_STAMP}{_MARKS}")
_OPENS_WITH_TIME = re.compile(rf"{_OPENING}{_BARE_OR_BRACKETED}")
_UNSTAMPED = re.compile(rf"{_OPENING}{_NAME}{_COLON}{_SPEECH}")
_BROKEN_STAMP = re.compile(rf"{_OPENING}(?P<name>[^:\[(]{{0,64}}?){_GAP}[\[(]\d+:[\w:]*(?:$|[\])])")
_HEADING = re.compile(r"#{1,6} +\S.*")
_TRANSCRIPT_HEADING = re.compile(r"(?:#{1,6} +)?\W{0,4}(?:(?:full|meeting) )?transcript\W{0,4}", re.IGNORECASE)
_NOTES_HEADING = re.compile(r"#.*\b(?:action|summary|notes|agenda|highlights|chapters|decisions)", re.IGNORECASE)
_RULE = re.compile(r"[-*_=]{3,}|&nbsp;|>")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL)\b|^(?:debug|info|warn|error)")
_SAMPLE_SIZE = 200
_BELOW_HEADINGS = 7
_MOST_STAMPS_IN_A_TURN = 4

Lines = list[tuple[int, str]]


class _Headers(NamedTuple):
    by_line: dict[int, re.Match[str]]
    names: set[str]


def detect(source: Source) -> bool:
    if not any(re.search(_TIME, line) for line in source.head):
        return False
    lines = _transcript_lines(source)[:_SAMPLE_SIZE]
    headers = _headers(lines).by_line
    first = next((index for index, (number, _) in enumerate(lines) if number in headers), None)
    if first is None or first > LONGEST_PREAMBLE:
        return False
    if 2 * sum(bool(_LOG_LEVEL.search(match["name"])) for match in headers.values()) >= len(headers):
        return False
    if first and _NOTES_HEADING.match(lines[first - 1][1]) and lines[first][1].startswith(("- ", "* ")):
        return False
    others = [line for number, line in lines[first:] if number not in headers]
    nameless = sum(bool(_OPENS_WITH_TIME.match(line)) for line in others)
    if nameless > _MOST_STAMPS_IN_A_TURN * len(headers):
        return False
    # In `Name: speech` text, a line may happen to look like a header.
    is_speech_below = len(headers) > 1 and all(_has_colon(match) and not match["speech"] for match in headers.values())
    if not is_speech_below and sum(map(_is_label, others)) >= len(headers):
        return False
    if len(headers) > 1:
        return _is_dialogue(list(headers.values()), others)
    (header,) = headers.values()
    is_plain_label = _has_colon(header) and looks_like_name(header["name"])
    return not first and is_plain_label and (not others or not header["speech"] or header.string.startswith("["))


def _has_colon(header: re.Match[str]) -> bool:
    return bool(header.groupdict().get("colon"))


def _is_label(line: str) -> bool:
    match = _UNSTAMPED.fullmatch(line)
    return bool(match and looks_like_name(match["name"]))


def _is_dialogue(headers: list[re.Match[str]], others: list[str]) -> bool:
    """An agenda or a list of chapters has times too, but no speech below them, or titles that never recur."""
    if 2 * (sum(bool(header["speech"]) for header in headers) + len(others)) < len(headers):
        return False
    names = {header["name"] for header in headers if not (_has_colon(header) and len(header["name"].split()) < 3)}
    return 4 * len(names) <= 3 * len(headers) or all(map(looks_like_name, names))


def read(draft: Draft) -> None:
    lines = _transcript_lines(draft.source)
    headers = _headers(lines)
    if lines and not headers.by_line:
        raise draft.refusal(1, "unknown-format", "no line opens like `[00:01:02] Name:` or `Name (01:02):`")
    _warn_of_head(draft, lines)
    reader = _HeaderReader(headers)
    draft.has_clock_times = any(match["half"] for match in headers.by_line.values())
    spoken = _without_other_sections(draft, lines, headers)
    for turn in read_turns(draft, spoken, reader.read, clock_wraps=draft.has_clock_times):
        end = None
        if turn.line in reader.durations:
            end = turn.start + reader.durations[turn.line]
        with draft.at(turn.line):
            draft.add(turn.speaker, turn.start, end, " ".join(turn.lines))


def _warn_of_head(draft: Draft, lines: Lines) -> None:
    above = []
    if lines:
        above = [line for line in draft.source.lines[: lines[0][0] - 1] if line and not _RULE.fullmatch(line)]
    if len(above) > 1:
        draft.warn(1, "title", f"took {counted(len(above), 'line')} for headings and notes: {quote(above[0])}")


def _transcript_lines(source: Source) -> Lines:
    """The numbered lines that hold text, from the heading `Transcript` on if there is one above the turns."""
    lines = [(number, line) for number, line in enumerate(source.lines, 1) if line and not _RULE.fullmatch(line)]
    if source.suffix in (".md", ".markdown") or any("\\[" in line or "**" in line for line in source.head):
        lines = [(number, _ESCAPE.sub(r"\1", line)) for number, line in lines]
    lines = _with_lone_stamps_joined([(number, line.removeprefix("> ")) for number, line in lines])
    titles = [index for index, (_, line) in enumerate(lines[:_SAMPLE_SIZE]) if _TRANSCRIPT_HEADING.fullmatch(line)]
    # The page's own title may be `Meeting transcript` too, so the deepest such heading counts.
    if headings := [index for index in titles if lines[index][1].startswith(("#", "**"))]:
        return lines[max(headings, key=lambda index: _depth(lines[index][1])) + 1 :]
    if titles and not _headers(lines[: titles[0]]).by_line:
        return lines[titles[0] + 1 :]
    return lines


def _with_lone_stamps_joined(lines: Lines) -> Lines:
    """A stamp may stand on a line of its own, above `Name: speech`."""
    joined: Lines = []
    for number, line in lines:
        if joined and _LONE_STAMP.fullmatch(joined[-1][1]) and _is_label(line):
            joined[-1] = (joined[-1][0], f"{joined[-1][1]} {line}")
        else:
            joined.append((number, line))
    return joined


def _depth(heading: str) -> int:
    """A bold line ranks below every heading."""
    return len(heading) - len(heading.lstrip("#")) or _BELOW_HEADINGS


def _headers(lines: Lines) -> _Headers:
    """The lines that open a turn. A file keeps to one layout, so a line in another layout is speech."""
    layout = max(_LAYOUTS, key=lambda layout: len(_headers_in(layout, lines[:_SAMPLE_SIZE])))
    by_line = _headers_in(layout, lines)
    return _Headers(by_line, {match["name"] for match in by_line.values()})


def _headers_in(layout: re.Pattern[str], lines: Lines) -> dict[int, re.Match[str]]:
    matches = {number: match for number, line in lines if (match := layout.fullmatch(line))}
    counts = Counter(match["name"] for match in matches.values())
    # Where every stamp has a label, a short label is a name even in lower case.
    is_always_named = not any(_NAMELESS.fullmatch(line) for number, line in lines if number not in matches)
    with_colon = [number for number, match in matches.items() if _has_colon(match)]
    headers = {}
    for number, match in matches.items():
        name, has_colon = match["name"], _has_colon(match)
        # Such as `Weekly call (10:30)`.
        is_title = 2 * len(with_colon) > len(matches) and number < with_colon[0] and counts[name] == 1
        if is_title or (not has_colon and name.endswith((".", ","))):
            continue
        if is_speaker(name, counts[name]) or (is_always_named and has_colon and len(name.split()) <= 3):
            headers[number] = match
    return headers


def _without_other_sections(draft: Draft, lines: Lines, headers: _Headers) -> Lines:
    """A Markdown heading is no speech. Nor is a section after the latest turn, such as a summary that cites turns."""
    first, last = min(headers.by_line, default=0), max(headers.by_line, default=0)
    if not draft.has_clock_times:
        last = max(headers.by_line, key=lambda number: _clock_fields(headers.by_line[number]), default=0)
    kept = []
    for index, (number, line) in enumerate(lines):
        if number < first or number in headers.by_line or not _HEADING.fullmatch(line) or _NAMELESS.fullmatch(line):
            kept.append((number, line))
        elif number > last:
            message = f"took {counted(len(lines) - index, 'line')} from the heading {quote(line)} on for notes"
            draft.warn(number, "loose-text", message)
            break
    return kept


def _clock_fields(header: re.Match[str]) -> tuple[int, list[int]]:
    """Sorts as the time does, and cannot fail on a damaged time."""
    return header["start"].count(":"), [int(field) for field in re.findall(r"\d+", header["start"])]


class _HeaderReader:
    """A stamp with no name goes on with the same speaker, and a name with no stamp keeps the last time."""

    def __init__(self, headers: _Headers) -> None:
        self.durations: dict[int, int] = {}
        """By line, for the turns that state an end."""
        self._headers = headers
        self._last: Turn | None = None

    def read(self, number: int, line: str) -> Turn | None:
        if turn := self._turn(number, line):
            self._last = turn
        return turn

    def _turn(self, number: int, line: str) -> Turn | None:
        if match := self._headers.by_line.get(number):
            return self._stamped(number, _unbracketed(match["name"]), match)
        if not self._last:
            return None
        if match := _NAMELESS.fullmatch(line):
            return self._stamped(number, self._last.speaker, match)
        # Where speech stands below its header, a line such as `Question: why` is that speech.
        match = _UNSTAMPED.fullmatch(line)
        if match and (match["name"] in self._headers.names or (self._last.lines[0] and _is_label(line))):
            return Turn(number, _unbracketed(match["name"]), self._last.start, [match["speech"]])
        if (match := _BROKEN_STAMP.match(line)) and (not match["name"] or match["name"] in self._headers.names):
            raise Damage(f"{quote(line)} does not open with a whole header, like the turns above")
        return None

    def _stamped(self, number: int, speaker: str | None, match: re.Match[str]) -> Turn:
        start = decimal_time(match["start"])
        if match["end"]:
            self.durations[number] = decimal_time(match["end"]) - start
        if match["half"]:
            start = _time_of_day(match["start"], match["half"])
        return Turn(number, speaker, start, [match["speech"]])


def _unbracketed(name: str) -> str:
    """WhisperX's labels are written `[SPEAKER_00]`."""
    return re.sub(r"^\[([^\[\]]+)\]$", r"\1", name)


def _time_of_day(clock: str, half: str) -> int:
    if clock.count(":") == 1:
        clock += ":00"
    time = decimal_time(clock) % (12 * HOUR)
    if half == "PM":
        return time + 12 * HOUR
    return time
