"""A task's owner and date, as notes write them in a line of text."""

import re

from mtp_core.notes import vocabulary as known
from mtp_core.notes.lines import tidy
from mtp_core.notes.rows import ACTIONS, Note, stated
from mtp_core.notes.statements import VERBS, is_statement
from mtp_core.transcripts.speaker_labels import looks_like_name

# A longer line is no task that anyone wrote, and the patterns below take quadratic time at worst.
_LONGEST_TASK = 1_000
_GROUP = re.compile(
    r"(?i)(?:all|the(?: whole| entire)?|each|every|both) (?:\w+ )?"
    r"(?:team|group|members?|participants?|attendees?|parties)"
    r"|(?!the\b|ask\b)\w+ (?:team|members)"
)
_OTHERS = re.compile(r",? (?:and|&) (?:[a-z]+ )?(?:others?|parties|team|members|volunteers)$")
_ROLES = frozenset(
    """
    accounting administration analyst board chair committee communications council department design designer developer
    development director engineer engineering finance group head interface lead leadership legal management manager
    marketing officer operations owner procurement product production recruiting research sales security support team
    """.split()
)
# A surname may end in -ing or -ance, so those topics are listed.
_TOPIC = re.compile(
    r"\w{2,}(?:tion|sion|sis|ship|ness|ology)|\w{4,}ment|\w{6,}ity|(?:plann|test|pric|hir|train|schedul|book|onboard"
    r"|meet|report|fund|budget|bill|brand|staff|pend)ing|access|agenda|approval|audit|budget|campaign|check|cleanup"
    r"|compliance|contract|cost|data|delivery|demo|done|draft|event|feature|feedback|fix|follow-up|general|high|invoice"
    r"|issue|item|launch|logistic|low|maintenance|material|medium|optional|order|other|performance|plan|policy|prep"
    r"|priority|process|proposal|prototype|purchase|release|repair|report|request|review|risk|roadmap|rollout|schedule"
    r"|search|setup|strategy|survey|task|test|timeline|update|upgrade|urgent|venue|website|work"
)
_FIELD = re.compile(
    r"(?i)[\s,;|(\[—–-]{0,8}\b(owners?|assignee|assigned to|due(?: date)?|deadline)\s*+:\s*+"
    r"([^,;|()\[\]]{0,200}?(?:, \d{4})?)\s*(?:[)\]]|(?=[,;|(\[]|\s[—–-]\s|\s(?:owner|due|deadline)\b)|\.?$)"
)
_OWNER_IN_BRACKETS = re.compile(r"\[@?([^\[\]]{1,80})\]:?\s+(?:[—–-]\s)?(?:to |will )?(.+)")
_OWNER_AFTER_FULL_STOP = re.compile(r"(.+[.!?])\s\(@?([^()]{1,80})\)\.?")
_OWNER_FIRST = re.compile(
    r"@?(.{1,60}?)(?::\s+|\s[—–-]\s|\s(?:will|to|should|must|needs to|is going to)\s)(.+)"
    r"|@(\w++(?: [A-Z][a-z]+(?= [a-z]))?)\s+(.+)"
)
_OWNER_LAST = re.compile(
    r"(.+?)\s*(?:\(@?([^(),]{1,40})(?:,\s*([^()]+))?\)|\s(?:[—–-]\s|@)@?((?:[^—–-]|(?<=\w)-(?=\w)){1,40}?))\.?"
)
_ASSIGNED = re.compile(r"(?i)(.+?),?\s(?:[—–-]\s)?\(?assigned to @?([^()]{1,40}?)\)?\.?")
_OWNER_AFTER_SIGN = re.compile(r"(.+)\s(?:(?:\||→|->)\s@?([^|]{1,40}?)|\[@?([^\[\]]{1,40})\])\.?")
_TITLE = re.compile(
    r"(?P<owner>\[[^\[\]]{1,80}\]:? )?(?P<title>(?:[^\s:@(),–—-][^\s:@(),]* ){0,6}[^\s:@(),]+): (?P<task>[A-Z]\S* .+)"
)
_SEPARATOR = re.compile(r"\s[—–|-]\s")
_WHEN = "|".join(
    [
        *known.DAYS,
        *known.MONTHS,
        r"next\b(?! steps?\b)",
        r"end of\b",
        r"eo[dwm]\b",
        r"\d{4}-\d\d",
        r"\d{1,2}(?:st|nd|rd|th|/\d)",
    ]
)
_DATE = re.compile(
    rf"(?i)(?:(?:by|before|due(?: on| by)?|on)\s)?((?:the |this )?(?:\d{{1,2}}\.?\s)?"
    rf"(?:(?:{_WHEN})\b|\d\d?/\d\d|\d\d?\.\d\d?\.\d\d|(?:week|month)$)[\w ,./:-]{{0,20}}?)\.?"
)
_DATE_WORDS = frozenset(
    """
    by before due on at the this next end of day week month quarter year meeting sprint eod eow eom st nd rd th am pm
    morning afternoon evening noon
    """.split()
).union(known.DAYS, known.MONTHS)
# `Plan for next week` and `Prepare the next release` do not say when they are due.
_NO_OBJECT = "".join(rf"(?<!\b{word}\s)" for word in "the our their his her a of for to from until about in at".split())
_DUE = re.compile(
    rf"(?i),?\s\(?(?:(?:by|before|due(?: on| by)?|on)\s+"
    rf"((?:the |this )?(?:\d{{1,2}}\s)?(?:{_WHEN})\b[\w ,/:-]{{0,20}}?)"
    rf"|{_NO_OBJECT}(today|tomorrow|next (?!steps?\b)\w+))\)?\.?$"
)


def task_of(text: str) -> Note:
    """A task as a line of text, with its owner and its date where the line gives them."""
    _, text = split_title(tidy(text))
    if len(text) > _LONGEST_TASK:
        return Note(section=ACTIONS, text=text)
    owner = due = None
    for name, value in _FIELD.findall(text):
        if name.lower().startswith("d"):  # `due` or `deadline`
            due = value
        else:
            owner = value.removeprefix("@")
    text = _FIELD.sub("", text).strip() or text
    if due is None:
        text, due = _split_last_date(text)
    if owner is None:
        text, owner, due_beside_owner = _split_owner(text)
        due = due or due_beside_owner
    if due is None:
        text, due = _split_last_date(text)
    if due is None and (match := _DUE.search(text)):
        text, due = text[: match.start()], match[1] or match[2]
    return Note(
        section=ACTIONS,
        text=text.strip(" .,;") or text,
        owner=stated(owner and _OTHERS.sub("", owner)),
        due=stated(due),
    )


def is_only_fields(text: str) -> bool:
    """Whether the line is like `Owner: Mina`, and so belongs to the task above it."""
    return len(text) <= _LONGEST_TASK and ":" in text and not _FIELD.sub("", text).strip()


def is_person(text: str, line: str = "") -> bool:
    """Whether the text names people. `Talk to finance` and `Send to Omar` name no owner."""
    words = text.lower().split()
    if not words:
        return False
    first = words[0]
    is_verb = first in VERBS or (f"{text} to " in line and first.endswith(("ing", "ed")))
    is_date = first in known.DAYS or (first in known.MONTHS and is_due_date(text)) or any(map(str.isdigit, first))
    if is_verb or is_date or first in ("we", "i"):
        return False
    if _GROUP.fullmatch(text):
        return text[0].isupper() and (not line or f"{text} to " not in line or first in ("all", "the"))
    return looks_like_name(_OTHERS.sub("", text).replace(" and ", " ")) and not _is_topic(text)


def _is_topic(text: str) -> bool:
    """`Venue Search` is written like a name. So is `Test Manager`, which is a role."""
    words = re.sub(r"\([^()]*\)", "", text).lower().split() or [""]
    has_topic = any(_TOPIC.fullmatch(word) or _TOPIC.fullmatch(word.removesuffix("s")) for word in words)
    return has_topic and _ROLES.isdisjoint(word.rstrip(",") for word in words[-1:]) and "," not in text


def is_due_date(text: str) -> bool:
    """`May 5` is a date. `May` and `April Jones` are names."""
    words = text.lower().split()
    if words and words[0] in known.MONTHS and not any(map(str.isdigit, text)):
        return False
    return bool(_DATE.fullmatch(text)) and _DATE_WORDS.issuperset(re.findall(r"[^\W\d]+", text.lower()))


def _split_last_date(text: str) -> tuple[str, str | None]:
    """The date of `Send the plan - Monday` or `Send the plan (Monday)`."""
    start, last = 0, ""
    if separators := list(_SEPARATOR.finditer(text)):
        start, last = separators[-1].start(), text[separators[-1].end() :]
    if bracket := re.search(r"\s\(([^(),]{1,40})\)\.?$", text):
        start, last = bracket.start(), bracket[1]
    if start and last.strip() and stated(last) is None and len(separators) > 1:
        return text[:start], None
    if start and is_due_date(last) and (date := _DATE.fullmatch(last)):
        return text[:start], date[1]
    return text, None


def _split_owner(text: str) -> tuple[str, str | None, str | None]:
    """The task, its owner, and a date that stands with the owner."""
    if (match := _OWNER_IN_BRACKETS.fullmatch(text)) and is_person(match[1]):
        return match[2], match[1], None
    if (match := _OWNER_FIRST.fullmatch(text)) and is_person(match[1] or match[3].title(), text):
        return match[2] or match[4], *_split_last_date(match[1] or match[3])
    return _owner_last(text) or (text, None, None)


def _owner_last(text: str) -> tuple[str, str, str | None] | None:
    if (match := _ASSIGNED.fullmatch(text)) and is_person(match[2]):
        return match[1], match[2], None
    if (match := _OWNER_AFTER_SIGN.fullmatch(text)) and is_person(match[2] or match[3]):
        return match[1], match[2] or match[3], None
    match = _OWNER_LAST.fullmatch(text)
    if not match or not is_person(match[2] or match[4]):
        return None
    if (
        match[3]
        and is_person(match[3])
        and not _DATE.fullmatch(match[3])
        and match[3].istitle()
        and not match[3][-1].isdigit()
        and stated(match[3])
    ):
        return match[1], f"{match[2]}, {match[3]}", None
    return match[1], match[2] or match[4], match[3]


def split_title(text: str) -> tuple[str, str]:
    """The title of `Hinge Purchase: Order the hinges. (Bram)`, which looks like an owner; and the line without it."""
    match = _TITLE.fullmatch(text) if len(text) <= _LONGEST_TASK else None
    if not match or _FIELD.search(text[: match.end("title") + 3]) or is_statement(match["title"]):
        return "", text
    owner, title, task = match["owner"] or "", match["title"], match["task"]
    is_title_case = all(word[0].isupper() for word in title.split() if len(word) > 4)
    is_repeated = " " in title and all(word[:5] in task.lower() for word in title.lower().split())
    opens_with_verb = " " in title and title.split()[0].lower() in VERBS
    if owner or not is_person(title):
        is_title = is_title_case and (owner or _is_topic(title) or opens_with_verb or _owner_last(task))
    else:
        is_title = is_repeated or (_OWNER_AFTER_FULL_STOP.fullmatch(task) and _owner_last(task))
    if is_title or (not owner and _opens_with_owner(task)):
        return title, owner + task
    return "", text


def _opens_with_owner(task: str) -> bool:
    """`Tariq to book it` does. `Escalate to finance` does not."""
    match = _OWNER_FIRST.fullmatch(task)
    if not match or not match[1] or not is_person(match[1], task) or match[2].startswith("be "):
        return False
    link = task[match.end(1) : match.start(2)].strip()
    if link == "to":
        return match[2].split()[0] in VERBS or (" " in match[1] and match[2].split()[0] not in known.FUNCTION_WORDS)
    return link[0].isalpha()
