"""Otter's text export and Teams' Word export: `Name  M:SS`, then speech."""

import re

from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.labels import looks_like_name
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import Damage, read_clock
from mtp_core.transcripts.turn_blocks import LONGEST_PREAMBLE, Turn, opens_early, read_turns
from mtp_core.wording import quote

_TIME = r"\d{1,3}:\d\d(?::\d\d)?"
_NAME = r"(\S(?:.{0,118}\S)?)"
_NAMED = re.compile(rf"{_NAME}(?:\s{{2,}}|\t)({_TIME})")
_BARE = re.compile(_TIME)
_BROKEN = re.compile(rf"{_NAME}(?:\s{{2,}}|\t)\d+(?::[\d:]*)?|{_NAME}\s\d+:[\d:]*")
_NOTICE = re.compile(r"(.*\S)\s+(started|stopped) transcription")
_FOOTER = re.compile(r"Transcribed by (?:https?://)?otter\.ai/?")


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
    names = {match[1] for line in lines if (match := _NAMED.fullmatch(line))}

    def header(number: int, line: str) -> Turn | None:
        above = lines[number - 2] if number > 1 else ""
        if match := _NAMED.fullmatch(line):
            return Turn(match[1], read_clock(match[2]), [])
        if _is_header(above):
            return None
        if _BARE.fullmatch(line) and not (names and above):
            return Turn(None, read_clock(line), [])
        if (match := _BROKEN.fullmatch(line)) and (match[1] or match[2]) in names:
            raise Damage(f"{quote(line)} is not a whole header; write the name, two spaces, and a time like `1:05`")
        return None

    for turn in read_turns(draft, _without_notices(lines, names), header):
        draft.add(turn.speaker, turn.start, None, " ".join(turn.lines))


def _is_header(line: str) -> bool:
    return bool(_NAMED.fullmatch(line) or _BARE.fullmatch(line))


def _without_notices(lines: list[str], names: set[str]) -> list[tuple[int, str]]:
    last = max((number for number, line in enumerate(lines, 1) if line), default=0)
    kept: list[tuple[int, str]] = []
    has_begun = False
    for number, line in enumerate(lines, 1):
        notice = _NOTICE.fullmatch(line) if line.endswith("transcription") else None
        if notice and not has_begun:
            kept.clear()  # The title and the date.
        elif notice and not _is_header(lines[number - 2]) and (notice[1] in names or _could_be_person(notice[1])):
            continue
        elif not (number == last and _FOOTER.fullmatch(line)):
            kept.append((number, line))
            has_begun = has_begun or _is_header(line)
    return kept


def _could_be_person(text: str) -> bool:
    """Whoever starts or stops the transcription need not speak."""
    return looks_like_name(text) and text not in ("I", "We", "You", "He", "She", "They", "It", "Someone", "Who")
