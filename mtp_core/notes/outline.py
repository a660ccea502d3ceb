"""From the lines of a document to rows of notes: which section each line is in, and whether it claims anything."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from mtp_core.notes import vocabulary as known
from mtp_core.notes.boilerplate import (
    is_date,
    is_detail_label,
    is_head_line,
    is_link_line,
    is_machine_detail,
    is_names,
    opens_transcript,
    split_notice,
)
from mtp_core.notes.entries import Entry, rows_of, table_parts
from mtp_core.notes.headings import (
    DUE,
    LIST,
    OWNER,
    SKIP,
    TRANSCRIPT,
    WHEN_AND_WHERE,
    Headings,
    bare_title,
    is_disowned,
)
from mtp_core.notes.left_out import split_statements
from mtp_core.notes.lines import STAMP, Line, ends_sentence
from mtp_core.notes.rows import (
    ACTIONS,
    DECISIONS,
    MEMORY,
    SECTIONS,
    SUMMARY,
    LeftOut,
    Note,
    Notes,
    stated,
)
from mtp_core.notes.statements import is_order, is_statement
from mtp_core.notes.tasks import is_only_fields, is_person, split_title, task_of
from mtp_core.notes.wrapping import unwrapped
from mtp_core.transcripts.draft import Draft
from mtp_models.dicts.notes_result import LeftOutReason

# The level of a heading that is only bold or plain text: below `######`.
_UNRANKED = 7
_NOTHING = re.compile(
    r"(?i)(?:none|n/?a|nothing|no (?:open |suggested )?(?:action items|actions|decisions|questions|next steps"
    r"|follow-up tasks))(?: (?:was|were|yet|at|this|time|for|in|now|meeting|to|report|made|noted|found|identified"
    r"|detected|generated|recorded|raised|assigned|specified|mentioned|outstanding|remain|decided|taken))*\.?"
)
_STATUS = re.compile(r"(?i)aligned|agreed|needs further discussion|disagreed|shelved")
"""Gemini's subheadings of decisions."""
_TIME_RANGE = re.compile(rf"[(\[]{STAMP} ?[-–] ?{STAMP}[)\]]$")
_TURN = re.compile(rf"(?:\[?{STAMP}\]? )?([^:]{{1,40}}?)(?: \(?{STAMP}\)?)?: ")
_QUALIFIES = re.compile(r"(?i)\d|^(?:not?|approved|rejected|declined|cancell?ed|postponed|deferred|proposed|false)\b")
"""A lead-in that changes what its sentence claims."""
_WHOSE_TASKS = re.compile(r"^(?P<before>.+?)['’]s? |(?: for | [—–-] |: | \()@?(?P<after>.+)")
_REFERS_BACK = re.compile(r"(?:It|Its|This|That|These|Those|They|Their|He|His|She|Her|I)\b")


def outline_notes(lines: list[Line], draft: Draft, headings: Headings, speakers: Collection[str] = ()) -> Notes:
    lines = list(unwrapped(lines, headings))
    outline = _Outline(headings, {name for speaker in speakers for name in (speaker, *speaker.split()[:1])})
    for line, following in zip(lines, [*lines[1:], Line(number=0)], strict=False):
        outline.take(line, following)
    rows = [row for entry in outline.entries for row in rows_of(entry)]
    sections = frozenset(outline.sections | {row.section for row in rows})
    return Notes(rows, sections, draft.source.path, draft.notices(), outline.left_out)


@dataclass
class _Outline:
    """Each line becomes an entry or goes through `_set_aside`, which takes out of it whatever it states."""

    headings: Headings
    speakers: Collection[str]
    entries: list[Entry] = field(default_factory=list)
    sections: set[str] = field(default_factory=set)
    left_out: list[LeftOut] = field(default_factory=list)
    has_body: bool = False
    """Whether the title and the details of the call are past."""
    has_labelled_turns: bool = False
    section: str = SUMMARY
    level: int = 0
    owner: str | None = None
    """Who has the tasks below the last heading or list item that was a name."""
    owner_depth: int = 0
    above: Line = field(default_factory=lambda: Line(number=0))

    def take(self, line: Line, following: Line) -> None:
        if line.table:
            self._table(line)
        elif self.section in (SKIP, TRANSCRIPT):
            if not (self._known_heading(line) or self._other_heading(line, following)):
                self._hidden(line)
        elif (rest := self._without_notice(line)).text or line.level:
            self._line(rest, following)
        self.above = line

    def _line(self, line: Line, following: Line) -> None:
        if not line.level and self.section in (SUMMARY, LIST) and is_head_line(line, is_in_head=not self.has_body):
            self._set_aside(line, "detail")
        elif self.has_body and opens_transcript(line) and not following.depth:
            self._enter(TRANSCRIPT, _UNRANKED)
            self._hidden(line)
        elif self._known_heading(line) or self._other_heading(line, following):
            pass
        elif self.section == LIST:
            self._set_aside(line, "detail")
        else:
            self._text(line, following)

    def _set_aside(self, line: Line, reason: LeftOutReason, parts: Sequence[str] | None = None) -> None:
        """Score what the line, or these parts of it, state; and list the rest."""
        others = []
        for part in [line.text] if parts is None else parts:
            label, _, rest = part.partition(": ")
            if reason not in ("skipped", "transcript"):
                has_label = bool(rest) and (self.headings.is_known(label) or is_detail_label(label))
                text = rest if has_label else part
                claims, other = split_statements(text)
                if reason == "title" and self.section in (ACTIONS, DECISIONS) and is_order(text):
                    claims, other = [text], ""
                self.entries += [Entry(Note(section=self._section_of(claim), text=claim)) for claim in claims]
                part = other if claims else part
            others.append(part)
        if any(map(str.isalnum, text := " | ".join(filter(None, others)))):
            self.left_out.append(LeftOut(line.number, text, reason))

    def _section_of(self, claim: str) -> str:
        is_task = self.section == ACTIONS and (is_order(claim) or task_of(claim).owner)
        return self.section if is_task or self.section == DECISIONS else SUMMARY

    def _without_notice(self, line: Line) -> Line:
        """An item of a list is a row, even if it has only a notice's words: `Share the notes in Teams`."""
        if line.level:
            return line
        is_row = bool(line.depth) and self.has_body
        if is_link_line(line) and not (line.depth and line.is_link) and not self.headings.is_known(line.text):
            if split_notice(line.text, has_link=True)[0]:
                self._set_aside(line, "notice")
            else:
                self.left_out.append(LeftOut(line.number, line.text, "notice"))
            return replace(line, text="")
        rest, notice = split_notice(line.text, has_link=line.is_link)
        if not notice or self.headings.is_known(line.text) or (is_row and not _is_vendors_item(line, notice)):
            return line
        self.left_out.append(LeftOut(line.number, notice, "notice"))
        return replace(line, text=rest)

    def _table(self, line: Line) -> None:
        numbers = line.row_numbers or [line.number] * len(line.table)
        if self.section in (SKIP, TRANSCRIPT):
            for number, row in zip(numbers, line.table, strict=True):
                self._set_aside(Line(number=number), "skipped" if self.section == SKIP else "transcript", row)
            return
        for index, part in table_parts(line.table, self.section, self.owner, self.headings):
            if isinstance(part, Entry):
                self.entries.append(part)
                self.has_body = True
            elif part.reason == "title" and not any(map(is_statement, part.cells)):
                self.left_out.append(LeftOut(numbers[index], " | ".join(part.cells), "title"))
            else:
                self._set_aside(Line(number=numbers[index]), part.reason, part.cells)

    def _hidden(self, line: Line) -> None:
        """Where each turn of a transcript has its speaker's name, a line without one is no speech."""
        if self.section == SKIP:
            self._set_aside(line, "skipped")
            return
        turn = _TURN.match(line.text)
        if turn and is_person(turn[1]) and not self.headings.is_known(turn[1]) and turn[1] != "Note":
            self.has_labelled_turns = True
        elif line.level or (self.has_labelled_turns and line.after != "wrap"):
            self._set_aside(line, "title" if line.level else "detail")
            return
        self._set_aside(line, "transcript")

    def _enter(self, section: str, level: int) -> None:
        if section in SECTIONS:
            self.sections.add(section)
        elif (section, self.section) == (TRANSCRIPT, TRANSCRIPT) and level > self.level:
            return
        self.section, self.level, self.owner = section, level, None

    def _known_heading(self, line: Line) -> bool:
        """Enter the section that the line names. False if it names none."""
        if not line.level and line.depth and not line.is_numbered:
            return False
        title = _title(line)
        is_styled = bool(line.level) or (line.is_bold and not line.depth)
        if self.section == TRANSCRIPT and not is_styled and ends_sentence(line.text):
            return False
        is_marked = is_styled or (line.text.endswith(":") and len(title.split()) <= 4)
        section = self.headings.section_of(title, is_marked=is_marked)
        if section == TRANSCRIPT and not is_styled and self.section == ACTIONS and line.depth:
            return False
        if not section and not self.has_body and not line.depth and title.lower() in ("speakers", "guests"):
            section = LIST
        if not section:
            return False
        is_own = self.headings.own_meaning(title) is not None
        if not is_own and ": " not in title and is_statement(title) and not line.text.endswith(":"):
            return False  # `The board reversed its decision`
        self._enter(section, line.level or _UNRANKED)
        if section == ACTIONS:
            self.owner, self.owner_depth = self._speaker_in(title), 0
        if is_own or (self.headings.is_known(title) and not is_statement(line.text)):
            self.left_out.append(LeftOut(line.number, line.text, "title"))
        else:
            self._set_aside(line, "title")
        return True

    def _speaker_in(self, title: str) -> str | None:
        """As in `Action items for Lena` and `Lena's tasks`. A topic or a date may stand there too, so no other name."""
        whose = _WHOSE_TASKS.search(title)
        name = whose and (whose["before"] or whose["after"])
        return name if name in self.speakers else None

    def _other_heading(self, line: Line, following: Line) -> bool:
        """Take a topic's title, or the name above one person's tasks. False if the line is neither."""
        title, level = _title(line), line.level or _UNRANKED
        if self.section == TRANSCRIPT:
            # A transcript has its own headings: times, speakers and the meeting's title.
            if not line.level or level > self.level or not title or is_date(line.text):
                return False
        elif (not line.level and not (self._is_bold_title(line) or self._is_plain_title(line, following))) or (
            self.section == SKIP and level > self.level
        ):
            return False
        is_subheading = level > self.level or level == _UNRANKED
        is_owner = self.section == ACTIONS and is_subheading and is_person(title) and not _is_narrative(following)
        self.owner = None
        if is_owner and not is_disowned(title) and not is_statement(title):
            self.owner, self.owner_depth = stated(title), 0
        elif (level <= self.level or is_disowned(title) or self.section == LIST) and not self._is_status(title):
            self.section, self.level = SUMMARY, level
        self._set_aside(line, "title")
        return True

    def _is_bold_title(self, line: Line) -> bool:
        return line.is_bold and not line.depth and not line.text.endswith(".") and not is_statement(line.text)

    def _is_plain_title(self, line: Line, following: Line) -> bool:
        """A few words with no verb and no full stop, above a list or a sentence; or the title of the notes."""
        title = _title(line)
        words = title.split()
        if line.depth or not 0 < len(words) <= 12 or ends_sentence(line.text) or self.section == SKIP:
            return False
        if self._is_status(title):
            return True
        if is_statement(_TIME_RANGE.sub("", line.text)):
            return False
        if not self.has_body and self.section == SUMMARY and self._is_main_title(line, following):
            return True
        if ": " in title or _NOTHING.fullmatch(title) or not (following.text or following.table):
            return False
        is_title_case = all(word[0].isupper() for word in words if len(word) > 4) and not words[-1].islower()
        heads_text = bool(following.depth or following.table) or ends_sentence(following.text)
        if self.section == ACTIONS:
            if is_person(title) and not following.level and not is_person(following.text):
                heads_tasks = bool(following.depth or self.owner) or line.after == "gap" or self._is_first_below()
                return heads_tasks and len(words) <= 4 and not self.headings.is_known(following.text)
            return _is_narrative(following) and line.after == "gap" and len(words) <= 5 and bool(self.above.depth)
        if self.section == LIST and (line.after != "gap" or is_names(following.text) or self._is_first_below()):
            return False
        if _TIME_RANGE.search(line.text):
            return True
        if not heads_text or re.search(r"(?<![A-Z\d])\d", line.text.lstrip("0123456789")):
            return False
        if self.section not in (SUMMARY, LIST) and (self._is_first_below() or line.after != "gap"):
            return False
        is_among_rows = line.after != "gap" and not (self.above.depth or ends_sentence(self.above.text))
        return (is_title_case or len(words) <= 4) and (not is_among_rows or self._is_first_below())

    def _is_main_title(self, line: Line, following: Line) -> bool:
        if self.headings.is_known(line.text.partition(": ")[0]):
            return False
        if self.sections:
            return is_head_line(following) or (is_head_line(self.above) and not following.depth)
        if self.headings.section_of(_title(line), is_marked=True) == SUMMARY:
            return True
        label = following.text.partition(": ")[0]
        is_above_head = is_head_line(following) or is_detail_label(label) or split_notice(following.text)[1]
        if is_above_head or is_link_line(following) or (following.level == 1 and not self.headings.is_known(label)):
            return True
        return self.headings.is_known(label) and not self.above.level

    def _is_status(self, title: str) -> bool:
        return self.section == DECISIONS and bool(_STATUS.fullmatch(title))

    def _is_first_below(self) -> bool:
        return bool(self.above.level) or self.headings.is_known(self.above.text)

    def _text(self, line: Line, following: Line) -> None:
        text, section = _with_colon(line, self.section), self.section
        label, _, rest = text.partition(": ")
        meaning = None  # Of the label in a line such as `Decision: ship it`.
        if rest:
            meaning = self.headings.section_of(label)
            if self.headings.own_meaning(label) in (OWNER, DUE):
                text = f"{self.headings.own_meaning(label)}: {rest}"
        if line.depth and line.depth <= self.owner_depth:
            self.owner, self.owner_depth = None, 0
        has_children = following.depth > line.depth or (
            following.is_indented and not following.depth and (line.depth > 0 or not line.is_indented)
        )
        has_children = has_children and not is_only_fields(following.text)
        if self.entries and section == ACTIONS and is_only_fields(text):
            self.entries[-1].fields.append(text)
        elif meaning == SKIP:
            self._set_aside(line, "skipped")
        elif rest and self._is_detail(line, label, rest, meaning):
            self._set_aside(line, "detail", [text])
        elif section == ACTIONS and (text.endswith(":") or has_children) and _is_owners_line(text):
            self.owner, self.owner_depth = stated(text.rstrip(":").removeprefix("@")), 0
            if has_children:
                self.owner_depth = line.depth
            self._set_aside(line, "title")
        elif text.endswith(":") or (line.depth and has_children and self._is_bold_title(replace(line, depth=0))):
            self._set_aside(line, "title")
        elif any(map(str.isalnum, text)):
            if meaning in SECTIONS:
                section, text = str(meaning), rest
            if line.is_unticked and section == SUMMARY:
                section = ACTIONS
            self._add(line, Note(section=section, text=self._without_lead_in(line, text, section)))

    def _is_detail(self, line: Line, label: str, value: str, meaning: str | None) -> bool:
        """Below the head, `- Date: 5 March` is the date of something that was discussed."""
        is_in_head = self.section == SUMMARY and not (self.has_body and (self.level or line.depth))
        if is_machine_detail(label, value) or (is_in_head and is_detail_label(label)):
            return True
        is_about_a_row = self.has_body and line.depth and re.fullmatch(WHEN_AND_WHERE, label.lower())
        return meaning in (LIST, TRANSCRIPT) and not is_about_a_row

    def _without_lead_in(self, line: Line, text: str, section: str) -> str:
        """A title before a sentence is no part of its claim. A speaker's name is, and so is what `It` refers to."""
        title, _, rest = text.partition(": ")
        if section == ACTIONS:
            title, rest = split_title(text)
        elif section == MEMORY or not _is_lead_in(title, rest, line) or title in self.speakers:
            return text
        if is_statement(title):
            self._set_aside(line, "title", [title])
        elif title:
            self.left_out.append(LeftOut(line.number, title, "title"))
        return rest

    def _add(self, line: Line, note: Note) -> None:
        self.sections.add(note.section)
        if note.section == ACTIONS:
            note = replace(note, owner=self.owner)
        # In a summary, `No decisions were made` is a claim.
        if _NOTHING.fullmatch(note.text) and (note.section != SUMMARY or " " not in note.text):
            self.left_out.append(LeftOut(line.number, line.text, "placeholder"))
        else:
            self.entries.append(Entry(note, is_prose=not line.depth and note.section == SUMMARY))
            self.has_body = True


def _with_colon(line: Line, section: str) -> str:
    """Products end a bold lead-in with a colon, a dash, a full stop or nothing at all."""
    if not line.lead_in or not line.text.startswith(line.lead_in) or line.lead_in.endswith(":"):
        return line.text
    after = line.text.removeprefix(line.lead_in)
    rest = after.lstrip() if section == ACTIONS else after.lstrip(" -–—")
    if after[:1].isspace() and rest[:1].isupper() and len(rest.split()) > 2 and not line.lead_in.endswith((",", "?")):
        return f"{line.lead_in.rstrip(' .-–—')}: {rest}"
    return line.text


def _is_lead_in(title: str, rest: str, line: Line) -> bool:
    is_title_case = len(title.split()) <= 7 and all(not word.islower() for word in title.split() if len(word) > 4)
    is_title = is_title_case or title.rstrip(":") == line.lead_in.rstrip(" .:-–—")
    is_sentence = rest.endswith("?") or (is_statement(rest) and (ends_sentence(rest) or len(rest.split()) > 5))
    depends_on_title = _REFERS_BACK.match(rest) or _QUALIFIES.search(title)
    return is_title and rest[:1].isupper() and is_sentence and not depends_on_title


def _is_owners_line(text: str) -> bool:
    return is_person(text.rstrip(":")) and not is_statement(text)


def _is_vendors_item(line: Line, notice: str) -> bool:
    is_button = (line.is_link or "http" in notice) and re.match(r"(?i)\W*(?:view|watch|play|chat|open)", notice)
    return bool(is_button or re.search(r"(?i)generated|powered by", notice))


def _title(line: Line) -> str:
    return bare_title(_TIME_RANGE.sub("", line.text[:300]))


def _is_narrative(line: Line) -> bool:
    """Whether the line tells what happened, so that a title above it is a topic and no owner."""
    if line.depth or not ends_sentence(line.text):
        return False
    first, *others = line.text.split()
    is_opening_word = first.lower() in known.FUNCTION_WORDS and first.lower() not in (
        "will",
        "to",
        "please",
        "do",
        "have",
    )
    return is_opening_word or (is_person(first) and any(word.endswith(("ed", "said")) for word in others[:2]))
