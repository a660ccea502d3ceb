"""The captions that Zoom's client saves. They are stamped with the time of day."""

import re
from collections.abc import Callable

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.formats import stamped
from mtp_core.transcripts.labels import split_if_mostly_labelled
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import HOUR, Damage, read_clock
from mtp_core.transcripts.turn_blocks import Turn, opens_early, read_turns

_HEADER = re.compile(r"\[(.*)\]\s*(\d{1,2}:\d\d:\d\d)(?:\s?([AP]M))?")
_BROKEN_HEADER = re.compile(r"\[.*\]\s*\d+:.*|\[[^\]]*")
_LOG_LINE = re.compile(r"(\d{1,2}:\d\d:\d\d)(?:\s+(.*))?")
_LOG_SPEECH = re.compile(r"\d\d:\d\d:\d\d\s+\S.*")
_CHAT = re.compile(r"\d\d:\d\d:\d\d(?:\t[^\t]+:\t|\s+From\s.+\s[Tt]o\s.+:|\t\s?From\s.+:)")


def detect_captions(source: Source) -> bool:
    return opens_early(source.head, _HEADER)


def detect_log(source: Source) -> bool:
    has_stamp = [bool(_LOG_SPEECH.fullmatch(line)) for line in source.head]
    if not any(has_stamp[:3]) or 2 * sum(has_stamp) < len(has_stamp):
        return False
    # Named turns that begin in hour 0 count from the start of the recording, and not by the clock.
    begins_at_zero = source.head[has_stamp.index(True)].startswith("00:")
    return _is_chat(source) or not (begins_at_zero and stamped.detect(source))


def _is_chat(source: Source) -> bool:
    head = source.head
    return bool(head) and 2 * sum(bool(_CHAT.match(line)) for line in head) >= len(head)


def read_captions(draft: Draft) -> None:
    lines = draft.source.lines

    def header(number: int, line: str) -> Turn | None:
        if match := _HEADER.fullmatch(line):
            time = read_clock(match[2])
            if match[3]:
                time %= 12 * HOUR
            if match[3] == "PM":
                time += 12 * HOUR
            return Turn(number, match[1].strip(), time, [])
        if _BROKEN_HEADER.fullmatch(line) and (number == 1 or not lines[number - 2]):
            raise Damage(f"{quote(line)} is not a whole header; write it like `[Name] 14:02:55`")
        return None

    _add_turns(draft, header)


def read_log(draft: Draft) -> None:
    if _is_chat(draft.source):
        raise draft.refusal(1, "not-speech", "this is a Zoom chat, which is not speech")

    def header(number: int, line: str) -> Turn | None:
        if match := _LOG_LINE.fullmatch(line):
            return Turn(number, None, read_clock(match[1]), [match[2] or ""])
        if re.match(r"\d+:\d*:\d|\d\d:\d?\d?:?$", line):
            raise Damage(f"{quote(line)} does not start with a whole time; write it like `14:02:55`")
        return None

    _add_turns(draft, header)


def _add_turns(draft: Draft, header: Callable[[int, str], Turn | None]) -> None:
    draft.has_clock_times = True
    turns = read_turns(draft, enumerate(draft.source.lines, 1), header, clock_wraps=True)
    parts = [(turn.speaker, " ".join(turn.lines).strip()) for turn in turns]
    if not any(speaker for speaker, _ in parts):
        parts = split_if_mostly_labelled([text for _, text in parts]) or parts
    for turn, (speaker, text) in zip(turns, parts, strict=True):
        draft.add(speaker, turn.start, None, text)
