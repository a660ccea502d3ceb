"""What a product writes around its notes, and which says nothing about the meeting."""

import re

from mtp_core.notes import vocabulary as known
from mtp_core.notes.lines import STAMP, Line, ends_sentence
from mtp_core.notes.tasks import is_person

_LONGEST = 400
_PRODUCT = (
    r"(?:an? )?(?:ai|artificial intelligence|zoom(?: ai companion)?|ai companion|(?:microsoft )?(?:365 )?"
    r"(?:teams|copilot)|(?:google )?gemini|granola|otter(?:pilot)?|fireflies|fathom"
    r"|read ai|tl;dv|webex)(?:\.ai|\.video)?"
    r"(?: (?:ai|notetaker|assistant)){0,2}"
)
_NOTES = r"(?:ai |meeting |full )?(?:notes?|summary|summaries|recap|transcript|minutes|content|recording|meeting|call)"
_GREETING = r"(?:hi|hello|dear) [^,.!]{1,40}"
_NOTICE = re.compile(
    "|".join(
        [
            rf"(?:(?:this |these |the )?{_NOTES} (?:(?:was|were|is|are) )?)?(?:auto(?:matically)?[- ])?"
            rf"(?:generated|created|transcribed|powered|summari[sz]ed|taken|recorded|written|sent) "
            rf"(?:by|with|using|via|from) (?:https?://)?{_PRODUCT}"
            r"(?:$|[.,!:]| [-–—|·(]| (?:(?:and )?(?:may|can|might)|on|for)\b)",
            rf"{_NOTES} by {_PRODUCT}\W*$",
            rf"ai[- ]generated(?: {_NOTES})?(?: in \w+)?\W*(?:$|(?:may|can|might) (?:be in|contain|have|include))",
            rf"{_PRODUCT} (?:can|may) make mistakes",
            r"(?:please |always |be sure to |make sure to )+(?:check|review|verify)\b.{0,30} for accuracy\W*$",
            r"you should review gemini|get tips and learn how|please provide feedback about using",
            rf"(?:please )?rate (?:the (?:accuracy|quality) of )?(?:this|these) {_NOTES}",
            rf"how (?:is|was) the quality of (?:this|these)|(?:was|were) (?:this|these) {_NOTES} (?:helpful|useful)",
            r"this editable transcript was|transcription ended after|we.ve updated the \w+ section using your feedback",
            r"let us know what you think\W*(?:helpful|$)|(?:©|copyright ©?) ?\d{4}|unsubscribe\W*$",
            r"you(?: are|.re)? receiv(?:ed|ing) this (?:e-?mail|message)|thank you for (?:choosing|using) \w+\W*$",
            rf"(?:(?:sure|certainly|{_GREETING})\W+)?"
            rf"here(?: is| are|.s) (?:the|your|a) (?:\w+ )?(?:{_NOTES}|json)\b[^.:]*[.:]?$",
            rf"sent from my \w+$|(?:get|try) (?:your own )?{_PRODUCT}(?: (?:at|for) (?:free|{_PRODUCT}))\W*$",
            r"let me know if you(?: need|.d like| would like| want)",
            rf"(?:the )?{_PRODUCT}(?: team)?$|(?:best|thanks|thank you|(?:best |kind )?regards|sincerely|cheers),$",
            rf"{_GREETING},$",
        ]
    )
)
_BUTTON = re.compile(
    rf"(?:view|watch|open|see|play|edit|share|chat with|go to|download|ask)(?: (?:the|this|full|entire))* "
    rf"(?:(?:meeting )?{_NOTES}|(?:in|on) {_PRODUCT}|fathom)(?: (?:in|on) {_PRODUCT})?(?: here)?(?: [-–] \d+ min.*)?\W*"
    r"|shareable link\W*"
)
_URL = re.compile(r"<?(?:https?://|www\.)\S+")
_GEMINI_HEAD = re.compile(r"(?:Invited|Attachments|Meeting records) (?=[^a-z]|\S+@)")
_DATE_WORDS = frozenset(
    """
    wed sat sun am pm a p m st nd rd th t z h hr hrs hour hours min mins minutes s sec at on of to from
    utc gmt cet cest bst ist jst est edt cst cdt mst mdt pst pdt et pt eastern pacific central time us and canada
    """.split()
).union(known.DAYS, known.MONTHS)
_SPEAKER_LINE = re.compile(rf"(?:([^\d:]{{1,40}}|Speaker \d+)\s+({STAMP})|@?({STAMP}) [-–] ([^:]{{1,60}}))")


def is_boilerplate(line: Line) -> bool:
    """A disclaimer, a request for feedback, a greeting or a link that stands by itself."""
    if len(line.text) > _LONGEST and not _URL.search(line.text):
        return False
    words = _URL.sub("", line.text).strip()
    lowered = re.sub(r"^\W+", "", words.lower().replace("©", "copyright"))
    has_link = line.is_link or words != line.text
    if not words or (_BUTTON.fullmatch(lowered) and (has_link or not line.depth)):
        return True
    if line.depth:
        return False
    if _NOTICE.match(lowered) or _NOTICE.match(line.text.lower()):
        return True
    is_short = len(words.split()) <= 8 and not ends_sentence(words)
    if line.is_link and is_short and not any(map(str.isalnum, line.outside_links.rpartition(":")[2])):
        return not line.level and _is_link_label(line.outside_links)
    return has_link and is_short and words.endswith(":") and _is_link_label(words)


def is_head_line(line: Line) -> bool:
    """The meeting's date, or its attendees or attachments without a label and a colon."""
    if line.depth or len(line.text) > _LONGEST * 5:
        return False
    if _GEMINI_HEAD.match(line.text):
        return not ends_sentence(line.text)
    parts = re.split(r" [·•|] ", line.text)
    return (any(map(is_date, parts)) and not ends_sentence(line.text)) or (
        _has_several(line.text) and is_names(line.text)
    )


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
    return not label or bool(re.search(r"\b(?:link|url|recording|transcript|notes|slides|video|source)\b", label))


def _has_several(text: str) -> bool:
    return "," in text and not ends_sentence(text) and ": " not in text
