"""Fathom: the transcript that its app copies, with `M:SS - Name` above each turn, and the JSON of its API."""

import re

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.json_paths import has_any
from mtp_core.transcripts.json_rows import root
from mtp_core.transcripts.labels import looks_like_name
from mtp_core.transcripts.recognition import decimal_time
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import Damage, read_clock
from mtp_core.transcripts.turn_blocks import LONGEST_PREAMBLE, Turn, opens_early, read_turns

# As Markdown, the time is a link and the name is bold.
_HEADER = re.compile(r"\[?@?(\d{1,3}:\d\d(?::\d\d)?)(?:\]\(\S*\))? [-–] (?:\*\*)?(\S.{0,160}?)(?:\*\*)?")
_BROKEN_HEADER = re.compile(r"@?\d+:[\d:]*(?: [-–](?: .*)?)?")
_INDENTED_SPEECH = re.compile(r"^\d+:\d\d - .*\n  \S", re.MULTILINE)
_LINK_LINE = re.compile(r"[\[*]*VIEW RECORDING\b")
# Fathom puts its own remarks among the speech, which may go on after the link.
_REMARK = re.compile(r"\b[A-Z]{4,}(?: [A-Z]+){0,3}: (?:.{0,500}? )?- WATCH\b[^:]{0,20}: https?://\S+")


def detect(source: Source) -> bool:
    head = source.head
    if not opens_early(head, _HEADER):
        return False
    if any(map(_LINK_LINE.match, head[:LONGEST_PREAMBLE])):
        return True
    # An agenda has such lines too, but with no speech below them, or with topics that never recur.
    headers = {index: match for index, line in enumerate(head) if (match := _HEADER.fullmatch(line))}
    names = [match[2] for match in headers.values()]
    if any(": " in name for name in names) or 4 * sum(index + 1 in headers for index in headers) >= len(headers):
        return False
    if len(set(names)) < len(names):
        return 2 * len(set(names)) <= len(names) or all(map(looks_like_name, names))
    has_layout = len(names) > 1 or bool(_INDENTED_SPEECH.search(source.text))
    return has_layout and all(map(looks_like_name, names)) and _seconds_in(headers[min(headers)]) < 60


def _seconds_in(header: re.Match[str]) -> int:
    return sum(int(field) * 60**power for power, field in enumerate(reversed(header[1].split(":"))))


def detect_api(source: Source) -> bool:
    return has_any(source.members, "transcript/speaker/display_name") and has_any(
        source.members, "transcript/timestamp"
    )


def read(draft: Draft) -> None:
    lines = draft.source.lines
    written = draft.source.text.split("\n")
    # Speech is indented, unless a paste has lost the indents.
    header_indent = min((_indent(line) for line in written if _HEADER.fullmatch(line.strip())), default=0)

    def header(number: int, line: str) -> Turn | None:
        if _indent(written[number - 1]) > header_indent:
            return None
        if match := _HEADER.fullmatch(line):
            return Turn(number, match[2], read_clock(match[1]), [])
        if _BROKEN_HEADER.fullmatch(line) and not lines[number - 2]:
            raise Damage(f"{quote(line)} is not a whole header; write it like `1:05 - Name`")
        return None

    for turn in read_turns(draft, _without_head(lines), header):
        draft.add(turn.speaker, turn.start, None, " ".join(_REMARK.sub(" ", line) for line in turn.lines))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _without_head(lines: list[str]) -> list[tuple[int, str]]:
    """The numbered lines, without the title, the link to the recording, and the rule below them."""
    first = next((index for index, line in enumerate(lines) if _HEADER.fullmatch(line)), 0)
    if not any(map(_LINK_LINE.match, lines[:first])):
        first = 0
    return [(number, line) for number, line in enumerate(lines[first:], first + 1) if line != "---"]


def read_api(draft: Draft) -> None:
    response = root(draft)
    response.need("transcript")
    for row in response.rows("transcript"):
        with draft.at(row.path):
            speaker = row.child("speaker").label("display_name")
            draft.add(speaker, decimal_time(row.need("timestamp")), None, row.text("text"))
