"""The speech in a Markdown page of `**Name:** speech` lines, without the title, the details and the summary."""

import re

from mtp_core.transcripts.labels import BOLD_NAME, split_prefix

NumberedLine = tuple[int, str]

_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_TRANSCRIPT_TITLE = re.compile(r"\W*(?:(?:full|meeting|call|raw)\s)?transcript(?:ion)?\W*", re.IGNORECASE)
_RULE = re.compile(r"[-*_=]{3,}")
_DETAIL = re.compile(
    r"(?:meeting |transcript |start |end )?(?:id|date|time|title|duration|link|url)|date (?:&|and) time"
    r"|meeting|attendees|participants|speakers|organi[sz]er|location|language|source|recording|keywords|summary"
    r"|overview|agenda|topics?|notes?|decisions?|actions?|action items?|next steps|owner|due|status",
    re.IGNORECASE,
)
_DEEPEST_LEVEL = 6
_MOST_LINES_IN_A_TURN = 5


def bold_transcript(lines: list[NumberedLine]) -> list[NumberedLine] | None:
    """The lines from the first turn on, without headings and rules. None for notes and prose, bold labels or not."""
    if not any(line.startswith(("**", "__")) for _, line in lines):
        return None
    section = [
        (number, line) for number, line in _transcript_section(lines) if not (_level(line) or _RULE.fullmatch(line))
    ]
    turns = [index for index, (_, line) in enumerate(section) if _opens_turn(line)]
    bold_turns = sum(bool(BOLD_NAME.match(section[index][1])) for index in turns)
    if not bold_turns:
        return None
    head, spoken = section[: turns[0]], section[turns[0] :]
    prose_in_head = sum(not (split_prefix(line)[0] or line.startswith(("- ", "* "))) for _, line in head)
    if prose_in_head >= bold_turns or _MOST_LINES_IN_A_TURN * bold_turns < len(spoken):
        return None
    return spoken


def _opens_turn(line: str) -> bool:
    name, _ = split_prefix(line.removeprefix("- "))
    return bool(name and not _DETAIL.fullmatch(name))


def _transcript_section(lines: list[NumberedLine]) -> list[NumberedLine]:
    """What stands under a heading `Transcript`, or else all the lines."""
    titles = [index for index, (_, line) in enumerate(lines) if _TRANSCRIPT_TITLE.fullmatch(line)]
    headings = [index for index in titles if lines[index][1].startswith(("#", "**"))]
    if not headings:
        return lines
    # The page's own title may be `Meeting transcript` too, so the deepest such heading counts.
    start = max(headings, key=lambda index: _level(lines[index][1]) or _DEEPEST_LEVEL)
    level = _level(lines[start][1]) or _DEEPEST_LEVEL
    for index in range(start + 1, len(lines)):
        if 0 < _level(lines[index][1]) <= level and index not in headings:
            return lines[start + 1 : index]
    return lines[start + 1 :]


def _level(line: str) -> int:
    """A heading's level; 0 for any other line."""
    if heading := _HEADING.match(line):
        return len(heading[1])
    return 0
