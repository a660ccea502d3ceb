"""A page of text, Markdown or Word, without its markup and without what the exporting tool wrote into it."""

import re

from mtp_core.base.wording import counted, quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.source import Source

Line = tuple[int, str]
"""A line's number and its text."""

RULE = "---"
"""Stands for every horizontal rule."""

DETAIL = re.compile(
    r"(?:meeting |transcript |start |end |audio )?(?:id|date|time|title|duration|link|url|file|started|ended)"
    r"|date (?:&|and) time|meeting|attendees|participants|speakers|organi[sz]er|location|language|source|recording"
    r"|recorded(?: on| at)?|length|keywords|summary|overview|agenda|topics?|notes?|decisions?|actions?|action items?"
    r"|next steps|owner|due|status|transcript",
    re.IGNORECASE,
)
"""The labels of a meeting's details, which name no speaker."""

NOTES_HEADING = re.compile(r"#.*\b(?:action|summary|notes|agenda|highlights|chapters|decisions|chat)", re.IGNORECASE)

_SIGNS_OF_MARKDOWN = ("**", "\\[", "](", "\n# ", "\n##", "\n> ", "\n| ", "\n__")
# Each has a text that it cannot match without, since to look for that is far quicker. None takes a line's end away.
_MARKUP = (
    ("![", r"!\[[^\]\n]{0,300}\]\([^)\n]*\)(?:\{[^}\n]*\})?", ""),
    ("\\", r"\\(?:([!-/:-@\[-`{-~])| *$)", r"\1"),
    ("](", r"(?:\+\+)?\[(?:(@?[\d:.]{4,12})|([^\[\]\n]{0,300}))\]\([a-z#/][^\s)]*\)(?:\+\+)?", r"\1\2"),
    ("{#", r"\{#[^}\n]{0,200}\}", ""),
    ("&nbsp;", "&nbsp;", " "),
    ("</", r"</?(?:b|strong)>", "**"),
    ("<", r"</?(?:br|p|u|sub|sup|span|small|details|summary|img)(?: [^<>\n]{0,300})?/?>", " "),
    (">", r"^>(?: |$)", ""),
    ("|", r"^\|(?:[-:| ]*$|(.*)\| *$)", r"\1"),
    ("```", r"^```\w*$", ""),
)
# Fathom puts its remarks among the speech, which may go on after the link.
_REMARK = re.compile(
    r"\**\b[A-Z]{4,}(?: [A-Z]+){0,3}: (?:.{0,500}? )?[-–] [*\[]*WATCH\b\]?(?: \([^()\n]{0,16}\))?"
    r"(?:[^:\n]{0,20}: https?://\S+|\*+|(?=  |\s*$))",
    re.MULTILINE,
)
_IN_WORDS = r"(?=\d)(?:(\d\d?) hours? ?)?(?:(\d\d?) minutes? ?)?(?:(\d\d?) seconds?)?"
_PANEL_STAMP = re.compile(rf"{_IN_WORDS}(?<=[a-z])\d+:\d\d(?::\d\d)?")
_PANEL_HEADER = re.compile(rf"(.{{0,80}}?)(?<!\S){_IN_WORDS}")
_DROP_FRAME = re.compile(r"\b(\d\d);(\d\d);(\d\d);(?=\d\d\b)")
"""Video editors write the timecodes of 29.97 frames a second with semicolons."""
_IN_UNITS = re.compile(r"\((?:(\d\d?)h ?)?(?:(\d\d?)m ?)?(\d\d?)s\):")
_RULE = re.compile(r"(?:[-*_=] ?){3,}")
_HEADING = re.compile(r"#{1,6}(?= )")
TRANSCRIPT_HEADING = re.compile(
    r"(?:#+ )?\W{0,6}(?:(?:full|meeting|call|raw) )?trans?[ck]ri(?:pt|ption|pción|ção|zione)[^\w.?!]{0,4}",
    re.IGNORECASE,
)
_FOOTER = re.compile(
    r"\W*(?:Transcri(?:bed|pt \w+)|Generated|Exported|Created|Powered|Recorded) (?:by|with|using|from|on) "
    r"(?:https?://|[A-Z\d]|\w+\.\w).{0,160}(?<![a-z][.?!])|\W*(?i:end of (?:the )?(?:transcript|recording|audio))\W*"
)
NOTES_TITLE = re.compile(r"\W*(?:Summary|Action [Ii]tems|Next [Ss]teps|Key [Pp]oints|Highlights|Notes)[:*]*")
_FRONT_MATTER = re.compile(r"---\n(?:[a-z_-]+:.*\n(?:- .*\n)*)+---(?=\n)")
_LONGEST_HEAD = 200
_MOST_WORDS_IN_A_TITLE = 10
_BELOW_HEADINGS = 7


def plain_lines(source: Source, size: int | None = None) -> list[Line]:
    """Those of the first `size` lines that hold text. Emphasis stays, since it can show where a name ends."""
    texts = source.lines[:size]
    text = written = "\n".join(texts)
    start = "\n" + text[:20_000]
    if source.suffix in (".md", ".markdown") or any(sign in start for sign in _SIGNS_OF_MARKDOWN):
        for sign, pattern, replacement in _MARKUP:
            if sign in text:
                text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[\d;]*m", "", text)  # A terminal's colours.
    if ";" in start:
        text = _DROP_FRAME.sub(r"\1:\2:\3:", text)
    if "s):" in start:
        text = _IN_UNITS.sub(lambda stamp: f"({_clock(*stamp.groups())}):", text)
    if "WATCH" in text:
        text = "\n".join(_REMARK.sub(" ", line) if "WATCH" in line else line for line in text.split("\n"))
    if text is not written:
        texts = [line.strip() for line in text.split("\n")]
    lines: list[Line] = []
    for number, line in enumerate(texts, 1):
        if not line or line == "**":
            continue
        if line[0] in "-*_=" and _RULE.fullmatch(line):
            is_underline = number > 1 and not (number > 2 and texts[number - 3]) and line[0] in "-="
            if is_underline and is_title(texts[number - 2]) and lines and not level(lines[-1][1]):
                lines[-1] = (number - 1, f"## {lines[-1][1]}")
                continue
            line = RULE
        lines.append((number, line))
    if any(line[0].isdecimal() and _PANEL_STAMP.fullmatch(line) for _, line in lines[:_LONGEST_HEAD]):
        return _without_panel_stamps(lines)
    return lines


def _without_panel_stamps(lines: list[Line]) -> list[Line]:
    """Teams' panel gives each header twice: `Ann`, `1 minute 6 seconds1:06`, and then `Ann 1 minute 6 seconds`."""
    kept: list[Line] = []
    for number, line in lines:
        if header := _PANEL_HEADER.fullmatch(line):
            name = header[1].strip()
            if kept and _PANEL_STAMP.fullmatch(kept[-1][1]):
                del kept[-2 if name else -1 :]
            line = f"{name}  {_clock(*header.groups()[1:])}".strip()
        kept.append((number, line))
    return kept


def _clock(*fields: str | None) -> str:
    return ":".join(f"{int(field or 0):02}" for field in fields)


def level(line: str) -> int:
    """A heading's level; 0 for any other line."""
    if heading := _HEADING.match(line):
        return heading.end()
    return 0


def is_title(line: str) -> bool:
    """Whether the line is short, and opens like a sentence but does not close like one."""
    line = line.strip("*_ ")
    is_short = 0 < len(line.split()) <= _MOST_WORDS_IN_A_TITLE and ": " not in line
    return is_short and not line[0].islower() and (line[-1].isalnum() or line[-1] in ")]")


def is_heading(line: str) -> bool:
    """A rule counts too, and so does a title in bold."""
    if line[0] == "*":
        return line.startswith("**") and line.endswith("**") and line.count("**") == 2 and is_title(line)
    return line == RULE or (line[0] == "#" and level(line) > 0)


def transcript_heading(lines: list[Line]) -> int | None:
    """The index of the heading `Transcript`. The page's own title may say so too, so the deepest counts."""
    titles = [
        index
        for index, (_, line) in enumerate(lines[:_LONGEST_HEAD])
        if len(line) < 40 and TRANSCRIPT_HEADING.fullmatch(line)
    ]
    return max(titles, key=lambda index: level(lines[index][1]) or _BELOW_HEADINGS, default=None)


def without_foot(draft: Draft, lines: list[Line], last_speech: int) -> list[Line]:
    """The lines without a footer or a section, such as a summary, below the index of the last sure speech."""
    chapters = {level(line) for _, line in lines[1:last_speech] if line[0] == "#"}
    for index in range(last_speech + 1, len(lines)):
        line = lines[index][1]
        is_chapter = (level(line) in chapters and not NOTES_HEADING.match(line)) or re.search(r"\d:\d\d", line)
        if (level(line) and not is_chapter) or line == RULE or _FOOTER.fullmatch(line) or NOTES_TITLE.fullmatch(line):
            # A link alone is surely the tool's own.
            if not re.fullmatch(r"Transcribed by (?:https?://)?\S+", line):
                warn_of_skipped(draft, lines[index:], "loose-text", "a footer or notes")
            return lines[:index]
    return lines


def warn_of_skipped(draft: Draft, lines: list[Line], rule: str, kind: str) -> None:
    if lines := [line for line in lines if line[1] != RULE]:
        number, first = lines[0]
        draft.warn(number, rule, f"took {counted(len(lines), 'line')} for {kind}: {quote(first)}")
