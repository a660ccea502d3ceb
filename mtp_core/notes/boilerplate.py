"""What a product writes around its notes, and which says nothing about the meeting."""

import re

from mtp_core.notes import vocabulary as known
from mtp_core.notes.lines import STAMP, URL, Line, ends_sentence
from mtp_core.notes.statements import is_statement
from mtp_core.notes.tasks import is_person
from mtp_core.notes.terms import sentences

_LONGEST = 400
_LONGEST_FORMULA = 40
_PRODUCTS = frozenset("ai companion copilot fathom fireflies gemini granola otter otterpilot teams webex zoom".split())
_THE_NOTES = frozenset(
    """
    accuracy accurate assets assistant content email generated helpful json know message mistakes misleading notes recap
    recording section sidebar summaries summary survey tab think transcript transcription view watch
    """.split()
)
_TO_THE_READER = _PRODUCTS.union(
    "always auto automatically computer helpful here please rate ready sure transcription useful you your".split()
)
# A notice is made of these words alone, so no word about the meeting can hide in one. None promises or decides.
_NOTICE_WORDS = (known.FUNCTION_WORDS - {"will", "shall", "must"}).union(
    _THE_NOTES,
    _TO_THE_READER,
    """
    access after anything app artifacts artificial ask attached available based below better call carefully
    change changes chat check com consult contain created d decisions description details disclaimer document double
    doubt download
    edit editable else ended entire errors feedback free full get give go google help highlights important improve
    inaccuracies inaccurate include including incomplete incorrect info information initiated intelligence learn left
    link links ll make manage meet meeting meetings microsoft minutes more need new next no not note notetaker notice
    omissions open people play preferences produced provide quality quick re read received receiving recorded
    records review s screenshot screenshots see settings share shareable sharing short specific steps take taken takes
    taking tell text thank thanks tip tips try updated use used using ve verify via video want worse written wrote
    """.split(),
)
_MAKING = frozenset("powered recorded reserved summarised summarized transcribed".split())
_MADE_BY = re.compile(
    r"(?i:generated|powered|summari[sz]ed|transcribed|(?:notes|summary|recap)(?: \w+ed| taken| written| sent)?)"
    r" (?:by|with|using|via) (?:https?://\S+|[A-Z][\w.;]*(?: [A-Z][\w.]*)?)"
    r"|^\W*(?i:created|sent|recorded|written) (?:by|with|using|via|from) (?:my \w+|[A-Z][\w.]*(?: AI)?)\W*$"
)
_NAMES_THE_MEETING = re.compile(r"(?:(?<=summary)|(?<=assets)|(?<=notes)|(?<=recap)) (?:for|from)(?: [A-Z][\w'’&-]*)+")
_GREETING = re.compile(r"^(?i:hi|hello|dear) (?:all|team|there|everyone|[A-Z][\w-]*(?: [A-Z][\w-]*)?)[,!]\s*")
_FORMULA = re.compile(
    rf"(?i)\W*(?:best|thanks|thank you|(?:best |kind )?regards|sincerely|cheers|sure|certainly|unsubscribe"
    rf"|all rights reserved|shareable link|thank you for (?:choosing|using) \w+"
    rf"|(?:the )?(?:{'|'.join(_PRODUCTS)})(?:\.ai| ai companion)?(?: team)?)\W*"
)
_LEGAL = re.compile(r"(?i)©|copyright ©? ?\d{4}|\w+ (?:llc|inc\.?), \d+ ")
_DETAIL_WORDS = frozenset(
    """
    at author by calendar call cc chair created date document duration end ended event facilitator folder from generated
    guests host hosts id info information last length link links location meeting modified note notes notetaker on
    organiser organizer owner passcode platform recorded recording sent source speakers start started subject tags taker
    summary time timezone title to transcript type updated url video when where zone
    """.split()
)
_MACHINE_VALUE = re.compile(r"\d{4}-\d\d-\d\dT\S+|(?=\S*\d)[\w-]{8,}|[\d ]{9,}")
_GEMINI_HEAD = re.compile(r"(?:Invited|Attachments|Meeting records) (?=[^a-z]|\S+@)")
_DATE_WORDS = frozenset(
    """
    wed sat sun am pm a p m st nd rd th t z h hr hrs hour hours min mins minutes s sec at on of to from
    utc gmt cet cest bst ist jst est edt cst cdt mst mdt pst pdt et pt eastern pacific central time us and canada
    meeting started
    """.split()
).union(known.DAYS, known.MONTHS)
_SPEAKER_LINE = re.compile(rf"(?:([^\d:]{{1,40}}|Speaker \d+)\s+({STAMP})|@?({STAMP}) [-–] ([^:]{{1,60}}))")


def split_notice(text: str, *, has_link: bool = False) -> tuple[str, str]:
    """The text without the sentences in which a product speaks of itself or to its reader; and those sentences."""
    if len(text) > _LONGEST_FORMULA and not _may_hold_a_notice(text):
        return text, ""
    parts = sentences(text)
    words = {part: _notice_words(part) for part in parts}
    found = [part for part in parts if _NOTICE_WORDS.issuperset(words[part])]
    said = {word for part in found for word in words[part]}
    has_link = has_link or any(map(URL.search, found))
    asks = any(part.endswith("?") for part in found) and said & {"this", "these"}
    if not (said & _THE_NOTES and (has_link or asks or said & _TO_THE_READER)):
        found = [part for part in found if not words[part]]
    if not found:
        return text, ""
    notices = set(found)
    return " ".join(part for part in parts if part not in notices), " ".join(found)


def _may_hold_a_notice(text: str) -> bool:
    """Most lines cannot, and this is quick to see."""
    words = re.findall(r"[a-z]+", text.lower().replace("e-mail", "email"))
    return not (_THE_NOTES.isdisjoint(words) and _MAKING.isdisjoint(words)) or bool(_LEGAL.match(text))


def _notice_words(sentence: str) -> list[str]:
    """Without the names that any notice may hold: the product's, the meeting's and the reader's."""
    if len(sentence) > _LONGEST and not URL.search(sentence):
        return [sentence]
    if _FORMULA.fullmatch(sentence) or (_LEGAL.match(sentence) and not is_statement(sentence)):
        return []
    sentence = _GREETING.sub("", sentence)
    for naming, plain in (_MADE_BY, "ai generated"), (_NAMES_THE_MEETING, ""):
        if (match := naming.search(sentence)) and not is_statement(match[0].rpartition(" by ")[2].rstrip(".")):
            sentence = sentence.replace(match[0], plain)
    sentence = URL.sub("", sentence)
    # A number is a fact, unless it is a time or a date.
    sentence = re.sub(rf"{STAMP}|\b\d+ min\w*", "", sentence)
    if (last := sentence.rpartition(" on ")[2]) and is_date(last):
        sentence = sentence.removesuffix(last)
    sentence = re.sub(r"(?i)^(?:sure|certainly)\W", "", sentence)
    return re.findall(r"[^\W_]+", sentence.lower().replace("e-mail", "email"))


def is_link_line(line: Line) -> bool:
    """A link that stands by itself, perhaps after a label."""
    words = URL.sub("", line.text).strip()
    if line.is_link:
        return not any(map(str.isalnum, line.outside_links.rpartition(":")[2])) and _is_link_label(line.outside_links)
    return words != line.text and (not words or (words.endswith(":") and _is_link_label(words)))


def is_detail_label(label: str) -> bool:
    """Whether the label, above the notes, gives a detail of the call. Further down it may be a topic."""
    words = re.findall(r"[^\W_]+", label.lower())
    return bool(words) and _DETAIL_WORDS.issuperset(words)


def is_machine_detail(label: str, value: str) -> bool:
    """An id or a time stamp is a detail of the call wherever it stands."""
    return is_detail_label(label) and bool(_MACHINE_VALUE.fullmatch(value[:_LONGEST]))


def is_head_line(line: Line, *, is_in_head: bool = True) -> bool:
    """The meeting's date, or its attendees or attachments without a label and a colon. Gemini repeats them below."""
    if line.depth or len(line.text) > _LONGEST * 5 or ends_sentence(line.text):
        return False
    if _GEMINI_HEAD.match(line.text) or any(map(is_date, re.split(r" [·•|] ", line.text))):
        return True
    has_names = ("," in line.text and is_names(line.text)) or re.search(r"\w@\w", line.text)
    return is_in_head and bool(has_names) and ": " not in line.text


def is_date(text: str) -> bool:
    """Whether the text holds a date, a time or a duration, and nothing else."""
    return any(map(str.isdigit, text)) and _DATE_WORDS.issuperset(re.findall(r"[^\W\d]+", text.lower()))


def is_names(text: str) -> bool:
    names = [name.strip() for name in re.split(r"[,;]| and ", text) if name.strip()]
    return all(is_person(name) or ("@" in name and " " not in name) for name in names)


def opens_transcript(line: Line) -> bool:
    """Whether this is the line above a first turn, as Otter, Teams and Fathom write it: `Mina Chen  0:03`."""
    match = _SPEAKER_LINE.fullmatch(line.text)
    if not match or line.depth or line.level:
        return False
    return bool(re.fullmatch(r"(?:0+:)+\d\d", match[2] or match[3])) and is_person((match[1] or match[4]).strip())


def _is_link_label(text: str) -> bool:
    """`Recording:` labels a link. `Mina:` gives her a task, and `Review the draft:` is one."""
    label = text.rpartition(":")[0].lower()
    return not label or bool(re.search(r"\b(?:links?|url|recording|transcript|notes|slides|video|source)\b", label))
