"""Otter's text export and Teams' Word export: `Name  M:SS`, then speech."""

import re
from bisect import bisect_right

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.labels import looks_like_name
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import SECOND, Damage, read_clock
from mtp_core.transcripts.turn_blocks import LONGEST_PREAMBLE, Turn, opens_early, read_turns

_TIME = r"\d{1,3}:\d\d(?::\d\d)?"
_NAME = r"(?!.*: )(\S(?:.{0,118}\S)?)"
_NAMED = re.compile(rf"{_NAME}(?:\s{{2,}}|\t)({_TIME})")
_BARE = re.compile(_TIME)
_BROKEN = re.compile(rf"{_NAME}(?:\s{{2,}}\d+(?::[\d:]*(?:\s.*)?)?|\s\d+:[\d:]*)")
_NOTICE = re.compile(r"(.*\S)\s+(started|stopped) transcription")
_FOOTER = re.compile(r"Transcribed by (?:https?://)?otter\.ai/?")
_TIME_IN_WORDS = re.compile(r"\d+ ?[^\d\s]+(?:(?: [^\d\s]+)? ?\d+ ?[^\d\s]+){0,2}")
_LONGEST_TIME_IN_WORDS = 60


def detect(source: Source) -> bool:
    head = source.head
    if opens_early(head, _NAMED):
        return True
    return opens_early(head, _BARE) and (
        bool(_BARE.fullmatch(head[0])) or sum(map(bool, map(_BARE.fullmatch, head))) > 2
    )


def detect_teams(source: Source) -> bool:
    has_notice = any(map(_NOTICE.fullmatch, source.head[:LONGEST_PREAMBLE]))
    return has_notice and (detect(source) or (source.is_docx and len(source.head) <= LONGEST_PREAMBLE // 2))


def read(draft: Draft) -> None:
    lines = draft.source.lines
    headers = _named_headers(lines)
    names = {match[1] for match in headers.values()}

    def header(number: int, line: str) -> Turn | None:
        above = lines[number - 2] if number > 1 else ""
        if match := headers.get(number - 1):
            return Turn(number, match[1], read_clock(match[2]), [])
        if number - 2 in headers or _BARE.fullmatch(above) or _NAMED.fullmatch(line):
            return None
        if _BARE.fullmatch(line) and not (names and above):
            return Turn(number, None, read_clock(line), [])
        if (match := _BROKEN.fullmatch(line)) and (match[1] in names or (not above and looks_like_name(match[1]))):
            raise Damage(f"{quote(line)} is not a whole header; write the name, two spaces, and a time like `1:05`")
        return None

    turns = read_turns(draft, _without_notices(lines, names), header)
    if 2 * sum(map(_opens_with_its_time, turns)) > len(turns):
        for turn in filter(_opens_with_its_time, turns):
            del turn.lines[0]
    for turn in turns:
        draft.add(turn.speaker, turn.start, None, " ".join(turn.lines))


def _opens_with_its_time(turn: Turn) -> bool:
    """YouTube's panel repeats each stamp for screen readers, in the user's language: `1 minute, 6 seconds`."""
    if turn.speaker or not turn.lines or len(turn.lines[0]) > _LONGEST_TIME_IN_WORDS:
        return False
    line = " ".join(turn.lines[0].split())
    minutes, seconds = divmod(turn.start // SECOND, 60)
    fields = [field for field in (*divmod(minutes, 60), seconds) if field]
    numbers = [number for number in map(int, re.findall(r"\d+", line)) if number]
    return numbers == fields and bool(_TIME_IN_WORDS.fullmatch(line))


def _named_headers(lines: list[str]) -> dict[int, re.Match[str]]:
    """The headers that name a speaker, by line index.

    Speech can end in two spaces and a time too. So a line inside a paragraph is a header only if its name is known,
    or if its time lies between those of the headers around it.
    """
    candidates = {index: match for index, line in enumerate(lines) if (match := _NAMED.fullmatch(line))}
    sure = [index for index in candidates if not index or not lines[index - 1]]
    names = {candidates[index][1] for index in sure}
    headers: dict[int, re.Match[str]] = {}
    latest = 0
    for index, match in candidates.items():
        place = bisect_right(sure, index)
        following = sure[place : place + 1]
        fits = latest <= _seconds(match) and all(_seconds(match) <= _seconds(candidates[other]) for other in following)
        is_first_speech = index - 1 in headers and match[1] not in names
        if not index or not lines[index - 1] or match[1] in names or (fits and not is_first_speech):
            headers[index], latest = match, _seconds(match)
    return headers


def _seconds(header: re.Match[str]) -> int:
    seconds = 0
    for field in header[2].split(":"):
        seconds = seconds * 60 + int(field)
    return seconds


def _is_header(line: str) -> bool:
    return bool(_NAMED.fullmatch(line) or _BARE.fullmatch(line))


def _without_notices(lines: list[str], names: set[str]) -> list[tuple[int, str]]:
    """The numbered lines, without Teams' `started transcription` notices and Otter's footer."""
    kept: list[tuple[int, str]] = []
    has_begun = False
    for number, line in enumerate(lines, 1):
        notice = line.endswith("transcription") and _NOTICE.fullmatch(line)
        if notice and not has_begun:
            kept.clear()  # The title and the date.
        elif notice and not _is_header(lines[number - 2]) and (notice[1] in names or _could_be_person(notice[1])):
            continue
        elif not _FOOTER.fullmatch(line):
            kept.append((number, line))
            has_begun = has_begun or _is_header(line)
    return kept


def _could_be_person(text: str) -> bool:
    """Whoever starts or stops the transcription need not speak."""
    return looks_like_name(text) and text not in ("I", "We", "You", "He", "She", "They", "It", "Someone", "Who")
