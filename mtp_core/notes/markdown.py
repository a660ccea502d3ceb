"""Notes as people and products write them: headings, bullets, tables and paragraphs."""

import re
from dataclasses import replace
from itertools import pairwise

from mtp_core.base.wording import quote
from mtp_core.notes import vocabulary as known
from mtp_core.notes.rows import ACTIONS, DECISIONS, MEMORY, QUESTIONS, SECTIONS, SUMMARY, Note, Notes, stated
from mtp_core.notes.terms import sentences
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.labels import looks_like_name

_SKIPPED = "skipped"
# The level of a heading that is only bold or plain text: below `######`.
_UNRANKED = 7
_TITLES = {
    ACTIONS: r"action(?:s| items?| points?)|tasks?|to[- ]?dos?|next steps|follow[- ]?ups?",
    DECISIONS: r"decisions?(?: made| taken)?|resolutions?|agreements?",
    QUESTIONS: r"(?:open|unresolved|outstanding) (?:questions?|issues?|items|points)|questions|parking lot",
    MEMORY: r"memory(?: entities)?|memories|entities|facts to remember",
    SUMMARY: r"summary|overview|notes|details|discussion|highlights|(?:key|main) (?:points|takeaways)|takeaways|recap",
    _SKIPPED: r"attendees|participants|present|invited|absent|agenda|date|time|location|transcript",
}
_QUALIFIER = r"(?:(?: and| &| for| from| [—–-]|:) .*| ?\(.*)?"
_DISOWNED = re.compile(r"(?i)(?:not|non|excluded|ignored)\b")
_HEADING = re.compile(r"(#{1,6})\s+(.*?)[\s#]*|\*\*([^*]+?)\*\*:?|__([^_]+?)__:?")
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w -]+:.*\n|[ \t]+\S.*\n)++---$", re.MULTILINE)
# Images and time stamps.
_NO_CLAIM = re.compile(r"(?:!\[[^\]\n]*\]| ?\[\d+:\d\d(?::\d\d)?\])(?:\([^)\n]*\))?| ?\(\d\d:\d\d(?::\d\d)?\)")
_BULLET = re.compile(r"(?:[-*+•◦▪–]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s*)?|[☐☑☒]\s*")
_RULE = re.compile(r"[-=*_|:\s]{3,}|```.*")
_NOTHING = re.compile(
    r"(?i)(?:none|n/?a|nothing|no (?:open )?(?:action items|actions|decisions|questions))(?: \w+){0,2}\.?"
)
_CITATION = re.compile(r"\s*\[((?:[A-Za-z][\w-]*\d[,; ]*)+)\](?!\()")
_FIELD = re.compile(
    r"(?i)[\s,;|(\[—–-]{0,8}\b(owner|assignee|assigned to|due(?: date)?|deadline)\s*:\s*"
    r"([^,;|()\[\]]*?(?:, \d{4})?)\s*(?:[)\]]|(?=[,;|(\[]|\s[—–-]\s|\s(?:owner|due|deadline)\b)|\.?$)"
)
_OWNER_FIRST = re.compile(
    r"@?(.{1,40}?)(?::\s+|\s[—–-]\s|\s(?:will|to|should|must|needs to|is going to)\s)(.+)"
    r"|@(\w+(?: [A-Z][a-z]+(?= [a-z]))?)\s+(.+)"
)
_OWNER_LAST = re.compile(r"(.+?)\s*(?:\(@?([^(),]{1,40})(?:,\s*([^()]+))?\)|\s(?:[—–-]\s|@)@?([^—–-]{1,40}?))\.?")
_WHEN = "|".join(
    [*known.DAYS, *known.MONTHS, r"next\b", r"end of\b", r"eo[dwm]\b", r"\d{4}-\d\d", r"\d{1,2}(?:st|nd|rd|th|/\d)"]
)
_DUE = re.compile(
    rf"(?i),?\s\(?(?:(?:by|before|due(?: on| by)?|on)\s+"
    rf"((?:the |this )?(?:\d{{1,2}}\s)?(?:{_WHEN})\b[\w ,/:-]{{0,20}}?)"
    r"|(today|tomorrow|next \w+))\)?\.?$"
)
_COLUMNS = {
    "owner": r"owner|assignee|who|responsible|name|dri|assigned to",
    "due": r"due.*|deadline|when|date|eta",
    "": r"#|no\.?|id|status|priority",
}


def markdown_notes(draft: Draft) -> Notes:
    parser = _Parser(draft)
    text = _NO_CLAIM.sub(
        "", _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), draft.source.text.replace("\xa0", " "))
    )
    for number, (line, following) in enumerate(pairwise([*text.split("\n"), ""]), 1):
        parser.take(number, line, following)
    rows = [row for block in parser.blocks for row in _finished(*block)]
    return Notes(rows, frozenset(parser.sections | {row.section for row in rows}), draft.source.path, draft.notices())


def task_of(text: str) -> Note:
    """A task as a line of text, with its owner and its date where the line gives them."""
    owner = due = None
    for name, value in _FIELD.findall(text):
        if name.lower().startswith("d"):  # `due` or `deadline`
            due = value
        else:
            owner = value
    text = _FIELD.sub("", text).strip()
    if owner is None and (match := _OWNER_FIRST.fullmatch(text)) and _is_person(match[1] or match[3].title(), match[0]):
        owner, text = match[1] or match[3], match[2] or match[4]
    elif owner is None and (match := _OWNER_LAST.fullmatch(text)) and _is_person(match[2] or match[4], ""):
        text, owner, due = match[1], match[2] or match[4], due or match[3]
    if due is None and (match := _DUE.search(text)):
        text, due = text[: match.start()], match[1] or match[2]
    return Note(section=ACTIONS, text=text.strip(" .,;") or text, owner=stated(owner), due=stated(due))


class _Parser:
    def __init__(self, draft: Draft) -> None:
        self.blocks: list[tuple[Note, bool]] = []
        """Each row, and whether it is a paragraph, which holds a row in each sentence."""
        self.sections: set[str] = set()
        self._draft = draft
        self._section, self._level = SUMMARY, 0
        self._owner: str | None = None
        self._columns: list[str] | None = None
        self._is_open = self._is_transcript = False

    def take(self, number: int, raw: str, following: str) -> None:
        line = raw.strip().lstrip("> ")
        bullet = _BULLET.match(line)
        content = line
        if bullet:
            content = line[bullet.end() :]
        if not line:
            self._is_open, self._columns = False, None
        elif _RULE.fullmatch(line) or self._heading(number, line):
            self._is_open = False
        elif self._section == _SKIPPED:
            # A list of names or of agenda items claims nothing. A sentence there does.
            if line.endswith(".") and len(line.split()) > 2 and not self._is_transcript:
                self.blocks.append((Note(section=SUMMARY, text=_plain(content)), True))
        elif line.startswith("|"):
            self._table_row([_plain(cell) for cell in line.strip("|").split("|")])
        else:
            self._text(
                number,
                _plain(content),
                is_bullet=bool(bullet),
                is_unticked=bool(bullet and bullet[0].strip().endswith(("[ ]", "☐"))),
                is_indented=raw[0].isspace(),
                has_children=not raw[0].isspace() and following[:1].isspace() and not _FIELD.search(following),
            )

    def _heading(self, number: int, line: str) -> bool:
        """Enter the section that the line opens. False if the line is no heading."""
        title, level = line, _UNRANKED
        if match := _HEADING.fullmatch(line):
            title = match[2] or match[3] or match[4] or ""
            if match[1]:
                level = len(match[1])
        title = re.sub(r"^[\W\d]+|\W+$", "", _plain(title))
        is_subheading = level > self._level or level == _UNRANKED
        section = _section_of(title, is_marked=bool(match) or (line.endswith(":") and len(title.split()) <= 4))
        if section and (match or not _BULLET.match(line) or line[0].isdigit()):
            self._section, self._level, self._owner = section, level, None
            self.sections.add(section)
            self._is_transcript = "transcript" in title.lower()
            if section == _SKIPPED:
                self._draft.warn(number, "unknown-section", f"what stands under {quote(title)} is not scored")
        elif not match or (level == _UNRANKED and (line.rstrip("*_").endswith(".") or _is_a_statement(title))):
            return False
        elif _DISOWNED.match(title):
            self._section, self._level, self._owner = SUMMARY, level, None
        elif self._section == ACTIONS and is_subheading and _is_person(title, ""):
            self._owner = title
        elif level <= self._level or self._section == _SKIPPED:
            self._section, self._level, self._owner = SUMMARY, level, None
        return True

    def _text(
        self, number: int, text: str, *, is_bullet: bool, is_unticked: bool, is_indented: bool, has_children: bool
    ) -> None:
        label, _, rest = text.partition(": ")
        inline = None  # The section of a line such as `Decision: ship it`.
        if rest:
            inline = _section_of(label, is_marked=False)
        is_field = self._section == ACTIONS and not _FIELD.sub("", text).strip()
        is_wrapped = self._is_open and not is_bullet and not inline and (is_indented or text[:1].islower())
        if self.blocks and is_field:
            self._extend_last_block(f"; {text}")
        elif self.blocks and is_wrapped:
            self._extend_last_block(f" {text}")
        elif inline == _SKIPPED:
            self._draft.warn(number, "unknown-section", f"the line {quote(label)} is not scored")
        elif self._section == ACTIONS and (text.endswith(":") or has_children) and _is_person(text.rstrip(":"), ""):
            self._owner = text.rstrip(":")
        elif any(map(str.isalnum, text)) and not text.endswith(":"):
            section = self._section
            if inline:
                section, text = inline, rest
            if is_unticked and section == SUMMARY:
                section = ACTIONS
            self._open_block(section, text, is_bullet=is_bullet)

    def _open_block(self, section: str, text: str, *, is_bullet: bool) -> None:
        self.sections.add(section)
        if _NOTHING.fullmatch(text):
            return
        note = Note(section=section, text=text)
        if section == ACTIONS:
            note = replace(note, owner=self._owner)
        self.blocks.append((note, not is_bullet and section == SUMMARY))
        self._is_open = True

    def _extend_last_block(self, text: str) -> None:
        note, is_paragraph = self.blocks[-1]
        self.blocks[-1] = replace(note, text=note.text + text), is_paragraph

    def _table_row(self, cells: list[str]) -> None:
        if self._columns is None:
            self._columns = [_role_of_column(cell) for cell in cells]
            return
        by_role: dict[str, list[str]] = {"text": [], "owner": [], "due": []}
        for role, cell in zip(self._columns, cells, strict=False):
            if role and self._section == ACTIONS:
                by_role[role].append(cell)
            elif role:
                by_role["text"].append(cell)
        text, owner, due = (" ".join(parts).strip() for parts in by_role.values())
        if text:
            self.blocks.append((Note(section=self._section, text=text, owner=stated(owner), due=stated(due)), False))


def _role_of_column(heading: str) -> str:
    """`owner`, `due` or `text`; empty for a column that is not read."""
    for role, headings in _COLUMNS.items():
        if re.fullmatch(headings, heading.lower()):
            return role
    return "text"


def _is_a_statement(title: str) -> bool:
    has_a_fact = re.search(r"\d|\b(?:is|are|was|were|will|has)\b|ed\b", title)
    return len(title.split()) > 3 and not title.istitle() and bool(has_a_fact)


def _section_of(title: str, *, is_marked: bool) -> str | None:
    """A marked heading may hold more words than the title. A bare line must be the title alone."""
    if _DISOWNED.match(title):
        return None
    for section in (*SECTIONS[1:], SUMMARY, _SKIPPED):
        before, after = "(?:key |meeting |executive )?", ""
        if is_marked and section in (ACTIONS, DECISIONS, QUESTIONS):
            before = r"(?:.*\b)?"
        if is_marked and section != _SKIPPED:
            after = _QUALIFIER
        if re.fullmatch(f"{before}(?:{_TITLES[section]}){after}", title.lower()[:100]):
            return section
    return None


def _finished(note: Note, is_paragraph: bool) -> list[Note]:
    texts = [note.text]
    if is_paragraph:
        # A citation after a full stop moves before it, so that it stays with its sentence.
        texts = sentences(re.sub(r"([.?!])((?:\s*\[[^\]]*\d\])+)", r"\2\1", note.text))
    rows = []
    for text in texts:
        cited = tuple(id_ for ids in _CITATION.findall(text) for id_ in re.findall(r"[\w-]+", ids))
        row = replace(note, text=_CITATION.sub("", text).strip() or text, cited=cited)
        if row.section == ACTIONS:
            task = task_of(row.text)
            row = replace(task, owner=task.owner or row.owner, due=task.due or row.due, cited=cited)
        elif row.section == MEMORY and ": " in row.text:
            name, fact = row.text.split(": ", 1)
            row = replace(row, owner=name, text=fact)
        rows.append(row)
    return rows


def _is_person(text: str, line: str) -> bool:
    """`Talk to finance` and `Send to Omar` name no owner."""
    words = text.lower().split()
    if not words:
        return False
    first = words[0]
    is_verb = first in known.TASK_VERBS or (f"{text} to " in line and first.endswith(("ing", "ed")))
    is_date = first in known.DAYS or (first in known.MONTHS and len(words) > 1) or any(map(str.isdigit, first))
    if is_verb or is_date or first in ("we", "i"):
        return False
    return looks_like_name(text.replace(" and ", " "))


def _plain(text: str) -> str:
    text = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", text)
    return re.sub(r"\\([^\w\s])", r"\1", re.sub(r"\*\*|__|`|(?<!\w)[*_](?=\w)|(?<=[\w.])[*_](?!\w)", "", text)).strip()
