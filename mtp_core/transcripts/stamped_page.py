"""Whether a page is a transcript with stamps, where that begins, and which tool's layout it has."""

import re
from weakref import WeakKeyDictionary

from mtp_core.transcripts import markup
from mtp_core.transcripts.markup import RULE, Line
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.turn_headers import Header, find_headers, is_name, is_precise, seconds_at, split_label

LONGEST_PREAMBLE = 12
BROKEN_STAMP = re.compile(r"([^:]{0,80}?)[\[(@]?\d+:(?:[\d:]*$|\d*:[\d:.]*(?: ?-+>| )|[\w:]*[\])])")

_SAMPLE_SIZE = 200
_MOST_STAMPS_IN_A_TURN = 4
_MOST_WORDS_IN_A_CHAPTER = 6
_LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL)\b|^(?:debug|info|warn|error)")
_CHAT = re.compile(r"\d\d:\d\d:\d\d(?:\t[^\t]+:\t|\s+From\s.+\s[Tt]o\s.+:|\t\s?From\s.+:)")
# Teams says who started and stopped the transcription, in the user's language.
_NOTICE = re.compile(r"\**(.{1,80}?)\**\s(?:[a-zà-ÿ]+ ){1,3}[Tt]ran?s[ck]ri(?:p[tc]i|ç|zi)\w+(?: [a-z]+)?")
_PRONOUNS = ("I", "We", "You", "He", "She", "They", "It", "Someone", "Who")
# A colon, two spaces, bold, a bracket or a bar: what prose seldom has beside a time.
_MARKED_STYLE = re.compile(r"N:$|N  |N\*|[\[(（【]S|\|")
_STAMP_AT_AN_END = re.compile(r"^[\[(]\d+:\d\d|\d:\d\d[\])]$")


class Page:
    """The lines of a file's transcript, the headers among them, and the format that these show, if any."""

    def __init__(self, source: Source, size: int | None = None) -> None:
        self.head: list[Line] = []
        lines = markup.plain_lines(source, size)
        heading = markup.transcript_heading(lines)
        if heading is not None and not _has_turns(lines[:heading]):
            self.head, lines = lines[:heading], lines[heading + 1 :]
        self.lines, self.headers = lines, find_headers(lines)
        named = [header for header in self.headers[: 2 * _SAMPLE_SIZE] if header.name]
        self.tool = _tool(self.head + lines[: named[0].first if named else LONGEST_PREAMBLE])
        self.format: str | None = None
        if is_chat(source):
            self.format = "zoom-log"
        elif named and self._opens_early(named) and (self.tool or self._is_dialogue(named)):
            self.format = _format(named[0], self.tool)
        elif self._is_monologue(nameless := find_headers(lines, with_names=False) if named else self.headers, source):
            self.headers, self.format = nameless, _format(nameless[0], self.tool)
        elif not self.headers and len(lines) <= LONGEST_PREAMBLE // 2 and source.is_docx:
            self.format = self.tool  # Nobody spoke.

    def _opens_early(self, headers: list[Header]) -> bool:
        """Below a long head, only a rule or names that take turns show a transcript. Notes cite times in a list."""
        first = headers[0]
        above = self.lines[first.first - 1][1] if first.first else ""
        if markup.NOTES_HEADING.match(above) and self.lines[first.first][1].startswith(("- ", "* ")):
            return False
        takes_turns = len(headers) > len({header.name for header in headers}) > 1 and _is_from_start(first)
        return first.first <= LONGEST_PREAMBLE or above == RULE or takes_turns

    def _others(self, headers: list[Header]) -> dict[int, str]:
        """The lines among and just below these headers, by index."""
        taken = {index for header in headers for index in (header.first, header.last)}
        end = min(headers[-1].last + LONGEST_PREAMBLE, headers[0].first + 2 * _SAMPLE_SIZE, len(self.lines))
        return {index: self.lines[index][1] for index in range(headers[0].first, end) if index not in taken}

    def _is_dialogue(self, headers: list[Header]) -> bool:
        """An agenda, a list of chapters and a log have times too, but no speech, or titles that never recur."""
        headers = [header for header in headers if header.first < headers[0].first + _SAMPLE_SIZE]
        first, others, names = headers[0], self._others(headers), {header.name for header in headers}
        nameless = sum(not header.name and header.first in others for header in self.headers[:_SAMPLE_SIZE])
        speech = {index for index, line in others.items() if ":" not in line or not _STAMP_AT_AN_END.search(line)}
        if 2 * sum(bool(header.speech) or header.last + 1 in speech for header in headers) < len(headers):
            return False
        is_log = 2 * sum(bool(_LOG_LEVEL.search(name)) for name in names) >= len(names)
        if is_log or (nameless > _MOST_STAMPS_IN_A_TURN * len(headers) and not self.headers[0].name):
            return False
        # In `Name: speech` text, a line may happen to look like a header, and so may each chapter's heading.
        may_be_chapters = first.style[0] == "#" and len(names) == len(headers)
        opens_blocks = len(headers) > 1 and (first.last > first.first or not (first.speech or may_be_chapters))
        if not opens_blocks and sum(map(_is_label, others.values())) >= len(headers):
            return False
        if "\n" in first.style and nameless >= len(names) == len(headers):
            return self.lines[first.first][1].rstrip("*").endswith(":")  # Or else they are titles above a monologue.
        if len(headers) == 1:
            return _is_lone_turn(first, opens_file=not (first.first or nameless), has_lines_below=bool(others))
        return _are_speakers(headers, names)

    def _is_monologue(self, headers: list[Header], source: Source) -> bool:
        """Whether stamps with no names open speech, and not the titles of an agenda or the lines of a log."""
        if not headers or not self._opens_early(headers := headers[:_SAMPLE_SIZE]):
            return False
        first, others = headers[0], self._others(headers)
        if not first.stamp["open"] and not first.speech and not first.stamp["end"]:
            return not first.first or len(headers) > 2
        if _format(first, None) == "zoom-log":
            return (
                first.first < 3
                and len(headers) >= len(others)
                and (len(headers) > 1 or all(map(BROKEN_STAMP.match, others.values())))
            )
        texts = [*filter(None, (header.speech for header in headers)), *others.values()]
        chapters = sum(markup.is_title(text) and len(text.split()) <= _MOST_WORDS_IN_A_CHAPTER for text in texts)
        return (
            source.suffix in ("", ".txt", ".md", ".markdown", ".docx")
            and seconds_at(first.stamp) < (3600 if is_precise(first.stamp) else 60)
            and (len(headers) > 1 or not first.first)
            and 2 * chapters < len(texts)
            and sum(map(_is_label, texts)) < len(headers)
        )


def _is_from_start(header: Header) -> bool:
    """A recording's first turn begins within a minute, and a time of day does not."""
    return seconds_at(header.stamp) < 60


def _is_marked(header: Header) -> bool:
    return is_precise(header.stamp) or bool(_MARKED_STYLE.search(header.style))


def _is_lone_turn(header: Header, *, opens_file: bool, has_lines_below: bool) -> bool:
    """A title such as `Weekly Sync (10:30)` is none."""
    if _is_from_start(header):
        return is_name(header.name) and (_is_marked(header) or "-" in header.style)
    is_label = header.style.endswith(("N:", "  S")) or header.stamp.string.endswith(":") or header.name[0] == "["
    return is_name(header.name) and _is_marked(header) and opens_file and (is_label or not has_lines_below)


def _are_speakers(headers: list[Header], names: set[str]) -> bool:
    first = headers[0]
    has_sign = _is_marked(first) or _is_from_start(first)
    # `At 10:30 we met` recurs too, but with one name.
    if 4 * len(names) <= 3 * len(headers) and (len(names) > 1 or not first.speech):
        return has_sign or all(map(is_name, names)) or 2 * len(names) <= len(headers)
    # In capitals, or in a script that has none, any short line looks like a name.
    if "\n" in first.style and len(names) > 2 and any(name == name.upper() and name[-1].isalpha() for name in names):
        return False
    is_labelled = first.style.endswith("N:") and all(len(name.split()) < 3 for name in names)
    return has_sign and (is_labelled or all(map(is_name, names)))


def _has_turns(lines: list[Line]) -> bool:
    """Whether talk begins in these lines. A title has a later time, and notes that cite turns have a heading."""
    has_notes = any(markup.NOTES_HEADING.match(line) for _, line in lines)
    return not has_notes and any(_is_from_start(h) and lines[h.first][1][0] != "-" for h in find_headers(lines))


def _tool(head: list[Line]) -> str | None:
    """The format of a tool that signs the head of its export."""
    for _, line in head:
        if line.lstrip("[*").startswith("VIEW RECORDING"):
            return "fathom"
        if is_notice(line, set()):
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


_STARTS: WeakKeyDictionary[Source, Page | None] = WeakKeyDictionary()


def start_of(source: Source) -> Page | None:
    """The first lines, which several formats ask about. None where a glance shows no stamps, or SRT."""
    if source not in _STARTS:
        head = "\n".join(source.head)
        is_srt = "-->" in head and (source.suffix == ".srt" or re.search(r"(?m)^\d+\n[\d:.,-]+ *-->", head))
        may_be_stamped = source.is_docx or "s):" in head or re.search(r"[:;\[(]\d", head)
        _STARTS[source] = Page(source, 2 * _SAMPLE_SIZE) if may_be_stamped and not is_srt else None
    return _STARTS[source]


def page_of(source: Source) -> Page:
    is_short = len(source.lines) <= 2 * _SAMPLE_SIZE
    return (is_short and start_of(source)) or Page(source)


def has_named_blocks(source: Source) -> bool:
    """For the formats that have ranges too, but no place for a line below a name or a name above a range."""
    page = start_of(source)
    if not page or page.format != "stamped-text":
        return False
    return bool(page.headers[0].name) and len(page.lines) > page.headers[0].first + len(page.headers)


def is_chat(source: Source) -> bool:
    head = source.head[:LONGEST_PREAMBLE]
    return bool(head) and 2 * sum(bool(_CHAT.match(line)) for line in head) >= len(head)


def _is_label(line: str) -> bool:
    return bool(":" in line and (label := split_label(line)) and is_name(label[0]) and "  " not in label[0])


def is_notice(line: str, names: set[str]) -> bool:
    """Whoever starts or stops the transcription need not speak."""
    notice = "ri" in line[-24:] and _NOTICE.fullmatch(line)
    return bool(notice and (notice[1] in names or (is_name(notice[1]) and notice[1] not in _PRONOUNS)))
