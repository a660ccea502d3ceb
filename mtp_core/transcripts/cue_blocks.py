"""The block structure that WebVTT, SRT and SBV share: ids, timing lines, speech, and what lies between."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from mtp_core.base.wording import counted, quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.speaker_labels import looks_like_name, split_prefix
from mtp_core.transcripts.times import CLOCK, Damage, read_clock

ARROW_TIMING = re.compile(rf"({CLOCK})\s*-->\s*({CLOCK})(?:\s+(.*))?")
COMMA_TIMING = re.compile(r"(\d+:\d+:\d+\.\d+)\s*,\s*(\d+:\d+:\d+\.\d+)()")
WEBEX_ID = re.compile(r'\d+\s+"(.*)"(?:\s+\(([^()]*)\))?')

_PRECISE_TIME = r"-?\d+:\d+(?::\d|[.,]\d)[\d:.,]*"
_BROKEN_TIMING = re.compile(rf"{_PRECISE_TIME}\s*(?:[-–—]+\s*(?:>|&gt;)|→)|\d+:\d+:\d+\.\d+,\S*$")
_TIMING_REMAINS = re.compile(rf".*(?:-->\s*{_PRECISE_TIME}|\d:\S*\s*-->\s*\S*$)|\d+:\d+(?::\d*)?[.,:][\d:.,\s>-]*$")
_NUMBERS_ONLY = re.compile(r"[\d:.,\s>-]+")
_COMMENT = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)|(?:Kind|Language):|X-TIMESTAMP-MAP=")
_FIELD = re.compile(r"[A-Za-z][\w-]*(?: [\w-]+)?[:=]")
_LONGEST_TITLE = 5


class Cue(NamedTuple):
    line: int
    start: int
    end: int
    body: list[str]


@dataclass(frozen=True, kw_only=True)
class Syntax:
    timing: re.Pattern[str]
    example: str
    has_numbers: bool = False
    """Whether a bare number above a timing line is an id."""
    is_webvtt: bool = False


class _Block(NamedTuple):
    line: int
    lines: list[str]


def read_cues(draft: Draft, syntax: Syntax) -> list[Cue]:
    lines = draft.source.lines
    # A mark is the index of a timing line. Testing the first character spares most lines the patterns.
    marks = [i for i, line in enumerate(lines) if line and line[0] in "0123456789-" and _opens_cue(lines, i, syntax)]
    edges = [*marks, len(lines)]
    _check_opening(draft, _blocks(lines, 0, edges[0], syntax), syntax, has_cues=bool(marks))
    cues = []
    for mark, next_mark in pairwise(edges):
        body = _body(draft, mark, next_mark, syntax)
        try:
            match = syntax.timing.fullmatch(lines[mark])
            if not match:
                raise Damage(_unreadable(lines[mark], syntax))
            start, end = read_clock(match[1]), read_clock(match[2])
            if end < start:
                raise Damage(f"the cue ends at {match[2]}, before it starts at {match[1]}")
            cues.append(Cue(mark + 1, start, end, _text_after_timing(match[3]) + body))
        except Damage as damage:
            draft.damage(mark + 1, str(damage))
    if syntax.is_webvtt:
        _warn_of_speech_taken_for_ids(draft, marks)
    if cues and not cues[-1].body:
        draft.warn(cues[-1].line, "cut-short", "the last cue has no speech; the file may be cut short")
    return cues


def _warn_of_speech_taken_for_ids(draft: Draft, marks: list[int]) -> None:
    """An id can be any text, so a stray blank line can make speech into one."""
    lines = draft.source.lines
    marks_with_ids = [mark for mark in marks if mark > 1 and lines[mark - 1] and not lines[mark - 2]]
    if sum(" " in lines[mark - 1] for mark in marks_with_ids) >= max(len(marks), 2):
        return  # Every id has spaces, so that is how this file writes them.
    for mark in marks_with_ids:
        if lines[mark - 1].count(" ") > 1 and _is_id(lines, mark - 1) and not WEBEX_ID.fullmatch(lines[mark - 1]):
            draft.warn(mark, "loose-text", f"took {quote(lines[mark - 1])} for the id of the cue below, not for speech")


def cue_ids(lines: list[str], cues: list[Cue]) -> dict[int, str]:
    """The WebVTT ids that are more than a number, by the number of the timing line below each."""
    ids = {}
    for cue in cues:
        index = cue.line - 2
        if index > 0 and lines[index] and not (lines[index].isdecimal() or lines[index - 1]) and _is_id(lines, index):
            ids[cue.line] = lines[index]
    return ids


def _opens_cue(lines: list[str], index: int, syntax: Syntax) -> bool:
    line = lines[index]
    if match := syntax.timing.fullmatch(line):
        # `10:30 --> 11:00` is speech, unless it opens a block.
        return "." in match[1] or "," in match[1] or (not match[3] and _opens_block(lines, index))
    return bool(_BROKEN_TIMING.match(line))


def _opens_block(lines: list[str], index: int) -> bool:
    above = lines[max(index - 2, 0) : index]
    return not above or not above[-1] or (above[-1].isdecimal() and not any(above[:-1]))


def _text_after_timing(rest: str | None) -> list[str]:
    """Speech that slipped onto the timing line. Settings such as `align:start` and `X1:40` are none."""
    if not rest or all(":" in setting[1:-1] for setting in rest.split()):
        return []
    return [rest]


def _blocks(lines: list[str], start: int, stop: int, syntax: Syntax) -> list[_Block]:
    """The runs of lines between two timing lines, without the id of the second cue."""
    if start < stop < len(lines) and lines[stop - 1]:
        is_number = syntax.has_numbers and lines[stop - 1].isdecimal()
        follows_blank = stop == 1 or not lines[stop - 2]
        if is_number or (syntax.is_webvtt and follows_blank and _is_id(lines, stop - 1)):
            stop -= 1
    blocks: list[_Block] = []
    for index in range(start, stop):
        if lines[index] and index > start and lines[index - 1]:
            blocks[-1].lines.append(lines[index])
        elif lines[index]:
            blocks.append(_Block(index + 1, [lines[index]]))
    return blocks


def _is_id(lines: list[str], index: int) -> bool:
    """Whether a WebVTT line between a blank line and a timing line is a cue's id, and not speech."""
    line = lines[index]
    if " " not in line or WEBEX_ID.fullmatch(line):
        return True
    follows_empty_cue = index > 1 and bool(ARROW_TIMING.fullmatch(lines[index - 2]))
    return "<v" not in line and not (": " in line and (line[-1] in ".?!" or follows_empty_cue))


def _body(draft: Draft, mark: int, next_mark: int, syntax: Syntax) -> list[str]:
    """The lines of a cue's speech. A block after a blank line joins them, or is reported as damage."""
    lines = draft.source.lines
    blocks = _blocks(lines, mark + 1, next_mark, syntax)
    body: list[str] = []
    if blocks and blocks[0].line == mark + 2:
        body = blocks.pop(0).lines
    is_last = next_mark == len(lines)
    for block in blocks:
        first = block.lines[0]
        if syntax.is_webvtt and _COMMENT.match(first):
            if not body:
                draft.warn(
                    block.line, "loose-text", f"took {quote(first)} for a comment, not for the empty cue's speech"
                )
            continue
        if block is blocks[-1] and not is_last and not lines[next_mark - 1] and _is_parted_id(block, bool(body)):
            continue
        if fault := _lost_timing(block, syntax):
            draft.damage(*fault)
        elif not body:
            body = block.lines
        elif is_last and len(block.lines) == 1 and " " not in first and _looks_like_id(first):
            draft.damage(block.line, f"the file ends at {quote(first)}, before its cue; it was probably cut short")
        elif _NUMBERS_ONLY.fullmatch(first) or _names_a_speaker(first) or first.startswith("WEBVTT"):
            draft.damage(block.line, f"{quote(' '.join(block.lines))} has no timing line; add one, or remove the text")
        else:
            draft.warn(block.line, "loose-text", f"{quote(first)} has no timing line, and joins the cue above")
            body += block.lines
    return body


def _looks_like_id(word: str) -> bool:
    return word[-1].isdigit() or bool(re.fullmatch(r"[0-9a-f-]{8,}/?", word))


def _is_parted_id(block: _Block, cue_has_speech: bool) -> bool:
    """Whether the block is a cue's number, with a stray blank line between it and its timing line."""
    return cue_has_speech and len(block.lines) == 1 and block.lines[0].isdecimal()


def _names_a_speaker(line: str) -> bool:
    name, _ = split_prefix(line)
    return line.startswith(("<v ", "<v.")) or bool(name and looks_like_name(name))


def _lost_timing(block: _Block, syntax: Syntax) -> tuple[int, str] | None:
    """The line and the message, if the block is a cue whose timing line is broken."""
    for offset, line in enumerate(block.lines[:2]):
        if _TIMING_REMAINS.match(line[:200]):
            return block.line + offset, _unreadable(line, syntax)
    if len(block.lines) > 1 and block.lines[0].isdecimal():
        return block.line + 1, _unreadable(block.lines[1], syntax)
    return None


def _check_opening(draft: Draft, blocks: list[_Block], syntax: Syntax, *, has_cues: bool) -> None:
    """Before the first cue stand a header, comments, or a title that someone added."""
    is_past_header = False
    for block in blocks:
        if syntax.is_webvtt and _COMMENT.match(block.lines[0]):
            continue
        header = next((index for index, line in enumerate(block.lines) if line.startswith("WEBVTT")), None)
        if header is not None:
            lines = block.lines
            if "Style:" in lines[header:] and lines[-1] == "##":
                lines = lines[: lines.index("Style:", header)]  # YouTube's style sheet.
            others = [i for i, line in enumerate(lines) if i < header or (i > header and not _FIELD.match(line))]
            block = _Block(block.line + min(others, default=0), [block.lines[index] for index in others])
        if block.lines and not _is_parted_id(block, has_cues):
            first = block.lines[0]
            if fault := _lost_timing(block, syntax):
                draft.damage(*fault)
            elif not has_cues or len(block.lines) > _LONGEST_TITLE or (is_past_header and _names_a_speaker(first)):
                draft.damage(block.line, f"{quote(first)} has no timing line; add one, like `{syntax.example}`")
            else:
                skipped = counted(len(block.lines), "line")
                draft.warn(block.line, "title", f"took {skipped} before the first cue for a title: {quote(first)}")
        if header is not None:
            is_past_header = True


def _unreadable(line: str, syntax: Syntax) -> str:
    return f"{quote(line)} is not a whole timing line; write it like `{syntax.example}`"
