"""From the lines of a document to rows of notes: which section each line is in, and whether it claims anything."""

import re
from dataclasses import dataclass, field, replace

from mtp_core.base.wording import listing, quote
from mtp_core.notes import vocabulary as known
from mtp_core.notes.boilerplate import is_boilerplate, is_date, is_head_line, is_names, opens_transcript
from mtp_core.notes.entries import Entry, rows_of, table_entries
from mtp_core.notes.headings import DUE, LIST, OWNER, SKIP, TRANSCRIPT, Headings, bare_title, is_disowned, is_head_label
from mtp_core.notes.lines import STAMP, Line, ends_sentence
from mtp_core.notes.rows import ACTIONS, SECTIONS, SUMMARY, Note, Notes, stated
from mtp_core.notes.tasks import is_only_fields, is_person
from mtp_core.notes.wrapping import unwrapped
from mtp_core.transcripts.draft import Draft

# The level of a heading that is only bold or plain text: below `######`.
_UNRANKED = 7
_MOST_LINES_NAMED = 5
_NOTHING = re.compile(
    r"(?i)(?:none|n/?a|nothing|no (?:open )?(?:action items|actions|decisions|questions))(?: \w+){0,2}\.?"
    r"|no (?:suggested )?(?:next steps|action items|follow-up tasks) (?:were )?"
    r"(?:found|identified|detected|generated)(?: (?:for|in) this meeting)?\.?"
)
_VERB = re.compile(r"\b(?:is|are|was|were|will|has|have|not|must|should|needs?)\b|[a-z]{3}ed\b")
_TIME_RANGE = re.compile(rf"[(\[]{STAMP} ?[-–] ?{STAMP}[)\]]$")


def outline_notes(lines: list[Line], draft: Draft, headings: Headings) -> Notes:
    lines = list(unwrapped(lines, headings))
    outline = _Outline(draft, headings)
    for line, following in zip(lines, [*lines[1:], Line(number=0)], strict=False):
        outline.take(line, following)
    if left_out := outline.left_out:
        texts = listing(line.text for line in left_out[:_MOST_LINES_NAMED])
        if len(left_out) > _MOST_LINES_NAMED:
            texts += f", and {len(left_out) - _MOST_LINES_NAMED} more"
        draft.warn(left_out[0].number, "unknown-section", f"not scored, as titles or a product's own text: {texts}")
    rows = [row for entry in outline.entries for row in rows_of(entry)]
    return Notes(rows, frozenset(outline.sections | {row.section for row in rows}), draft.source.path, draft.notices())


@dataclass
class _Outline:
    draft: Draft
    headings: Headings
    entries: list[Entry] = field(default_factory=list)
    sections: set[str] = field(default_factory=set)
    left_out: list[Line] = field(default_factory=list)
    """The lines that only their wording shows to be no claims. The user is told of them."""
    section: str = SUMMARY
    level: int = 0
    owner: str | None = None
    """Who has the tasks below the last heading or list item that was a name."""
    owner_depth: int = 0
    above: Line = field(default_factory=lambda: Line(number=0))

    def take(self, line: Line, following: Line) -> None:
        is_hidden = self.section in (SKIP, TRANSCRIPT)
        if line.table:
            if not is_hidden:
                self.entries += table_entries(line.table, self.section, self.owner, self.headings)
        elif not is_hidden and not line.level and (is_boilerplate(line) or (not self.entries and is_head_line(line))):
            if self.section != LIST:
                self.left_out.append(line)
        elif not is_hidden and self.entries and opens_transcript(line) and not following.depth:
            self._enter(TRANSCRIPT, _UNRANKED, line)
        elif self._known_heading(line) or self._other_heading(line, following) or is_hidden:
            pass
        elif self.section != LIST:
            self._text(line, following)
        elif line.text.endswith(".") and len(line.text.split()) > 2 and not is_names(line.text):
            self.entries.append(Entry(Note(section=SUMMARY, text=line.text), is_prose=True))
        self.above = line

    def _enter(self, section: str, level: int, line: Line) -> None:
        if section in SECTIONS:
            self.sections.add(section)
        elif (section, self.section) != (TRANSCRIPT, TRANSCRIPT):
            self.draft.warn(line.number, "unknown-section", f"what stands under {quote(_title(line))} is not scored")
        elif level > self.level:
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
        if not section and not self.entries and not line.depth and title.lower() in ("speakers", "guests"):
            section = LIST
        if section:
            self._enter(section, line.level or _UNRANKED, line)
        return section is not None

    def _other_heading(self, line: Line, following: Line) -> bool:
        """Take a topic's title, or the name above one person's tasks. False if the line is neither."""
        title, level = _title(line), line.level or _UNRANKED
        if self.section == TRANSCRIPT:
            # A transcript has its own headings: times, speakers and the meeting's title.
            if not line.level or level > self.level or not title or is_date(line.text):
                return False
        elif not line.level and not (self._is_bold_title(line) or self._is_plain_title(line, following)):
            return False
        elif self.section == SKIP and level > self.level:
            return True
        is_subheading = level > self.level or level == _UNRANKED
        is_owner = self.section == ACTIONS and is_subheading and is_person(title) and not _is_narrative(following)
        if is_owner and not is_disowned(title):
            self.owner, self.owner_depth = stated(title), 0
            return True
        if not line.level and not line.is_bold:
            self.left_out.append(line)
        self.owner = None
        if level <= self.level or is_disowned(title) or self.section == LIST:
            self.section, self.level = SUMMARY, level
        return True

    def _is_bold_title(self, line: Line) -> bool:
        if not line.is_bold or line.depth or line.text.endswith("."):
            return False
        title = _title(line)
        has_a_fact = re.search(r"\d|\b(?:is|are|was|were|will|has)\b|ed\b", title)
        return len(title.split()) <= 3 or title.istitle() or not has_a_fact

    def _is_plain_title(self, line: Line, following: Line) -> bool:
        """A few words with no verb and no full stop, above a list or a sentence; or the title of the notes."""
        title = _title(line)
        words = title.split()
        if line.depth or not 0 < len(words) <= 12 or ends_sentence(line.text) or self.section == SKIP:
            return False
        if not self.entries and self.section == SUMMARY and self._is_main_title(line, following):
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
        # Title case shows a heading, unless it ends as a statement does: `Budget Approved`.
        has_verb = _VERB.search(words[-1]) or (not is_title_case and _VERB.search(title))
        if not heads_text or has_verb or re.search(r"(?<![A-Z\d])\d", line.text.lstrip("0123456789")):
            return False
        if self.section not in (SUMMARY, LIST) and (self._is_first_below() or line.after != "gap"):
            return False
        is_among_rows = line.after != "gap" and not (self.above.depth or ends_sentence(self.above.text))
        return (is_title_case or len(words) <= 4) and (not is_among_rows or self._is_first_below())

    def _is_main_title(self, line: Line, following: Line) -> bool:
        if _VERB.search(line.text) or self.headings.is_known(line.text.partition(": ")[0]):
            return False
        if self.sections:
            return is_head_line(following) or (is_head_line(self.above) and not following.depth)
        if self.headings.section_of(_title(line), is_marked=True) == SUMMARY:
            return True
        label = following.text.partition(": ")[0]
        if is_head_line(following) or (is_boilerplate(following) and following.text) or is_head_label(label):
            return True
        return self.headings.is_known(label) and not self.above.level

    def _is_first_below(self) -> bool:
        return bool(self.above.level) or self.headings.is_known(self.above.text)

    def _text(self, line: Line, following: Line) -> None:
        text, section = line.text, self.section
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
        elif meaning in (SKIP, LIST, TRANSCRIPT) or (rest and self._is_in_head() and is_head_label(label)):
            self.draft.warn(line.number, "unknown-section", f"the line {quote(label)} is not scored")
        elif section == ACTIONS and (text.endswith(":") or has_children) and is_person(text.rstrip(":")):
            self.owner, self.owner_depth = stated(text.rstrip(":").removeprefix("@")), 0
            if has_children:
                self.owner_depth = line.depth
        elif line.is_bold and line.depth and has_children and self._is_bold_title(replace(line, depth=0)):
            self.left_out.append(line)
        elif any(map(str.isalnum, text)) and not text.endswith(":"):
            if meaning:
                section, text = meaning, rest
            if line.is_unticked and section == SUMMARY:
                section = ACTIONS
            self._add(Note(section=section, text=text), is_prose=not line.depth and section == SUMMARY)

    def _is_in_head(self) -> bool:
        return not self.entries and self.section == SUMMARY and (SUMMARY not in self.sections or self.level == 1)

    def _add(self, note: Note, *, is_prose: bool) -> None:
        self.sections.add(note.section)
        if note.section == ACTIONS:
            note = replace(note, owner=self.owner)
        if not _NOTHING.fullmatch(note.text):
            self.entries.append(Entry(note, is_prose=is_prose))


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
