"""Seeded errors for trusted notes. Each changes one fact of one row, by rules for English."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import combinations
from random import Random
from typing import NamedTuple

from mtp_core.notes import vocabulary as known
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.rows import ACTIONS, DECISIONS, QUESTIONS, SUMMARY, Note
from mtp_core.notes.statements import VERBS
from mtp_core.notes.terms import stem

_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_MONTHS = "January February March April May June July August September October November December".split()
_NUMBER_WORDS = "two three four five six seven eight nine ten eleven twelve".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_NUMBER = re.compile(
    r"(?<![\w.,:/-])\d{1,9}(?:,\d{3}){0,4}(?:\.\d{1,9})?(?![\d:/-]|[.,]\d|st|nd|rd|th)"
    rf"|\b(?:{'|'.join(_NUMBER_WORDS + _TENS)})\b"
)
_DAY = re.compile(
    rf"\b(?:{'|'.join(_WEEKDAYS)}|(?!May [^\d])(?:{'|'.join(_MONTHS)})|\d{{4}}-\d\d-\d\d"
    r"|[Tt]oday|[Tt]omorrow|(?:[Nn]ext|[Tt]his) week)\b"
)
# Another number may be true as well after these: what is over 50 is over 30.
_BOUND = re.compile(
    r"(?i)\b(?:than|least|most|over|under|up to|within|about|around|roughly|approximately|between) \W?$"
)
_OPEN_ENDED = re.compile(r"(?i)\b(?:whether|if|or|might|may|could)\b|\?")
_DENIAL = re.compile(r"\b(?:won't|can't|cannot)\b|(?<=\b[a-z]{2})n't\b|(?<=[a-z]{3})n't\b| (?:not|never)\b(?! only)")
_AUXILIARY = re.compile(r"(?<!\bto )\b(?:is|are|was|were|will|would|should|must|can)\b|\b(?:agreed|decided)(?= to\b)")
_PLAIN_FORMS = {
    **{f"{verb}s": f"does not {verb}" for verb in "cost need prefer want move remain require include".split()},
    **{f"{verb}ed": f"did not {verb}" for verb in "suggest recommend present confirm accept reject want".split()},
    **{f"{verb}d": f"did not {verb}" for verb in "propose approve raise outline agree decide".split()},
    "chose": "did not choose",
}
_CONTRAST = re.compile(
    r"(?<![\w-])([\w-]++)( (?:rather than|instead of|over) (?:an? |the )?)([\w-]++(?: [\w-]++)?)"
    r"(?=[.,;]|$| for | because )"
)
_CHANGE = re.compile(r"\bfrom ([^\s,]++(?: \w++)?)( to )([^\s,.]++(?:[.,]\d++)?(?: \w++)?)(?=[.,;]|$)")
_CHOSE = re.compile(r"(?i)\b(?:cho[os]+en?|prefer\w*|picked|selected|favou?r\w*)\b")
_DECIDED = re.compile(r"\b(?:agreed|decided|approved|chose|settled on|resolved)\b")
_INVENTED_TASKS = {
    "lawyer": "Ask a lawyer to review the {}",
    "press": "Draft a press release about the {}",
    "consultant": "Hire a consultant to assess the {}",
    "insurance": "Get an insurance quote for the {}",
    "investor": "Brief the investors on the {}",
    "audit": "Arrange an audit of the {}",
    "video": "Record a video about the {}",
    "survey": "Run a survey about the {}",
    "grant": "Apply for a grant for the {}",
    "webinar": "Host a webinar on the {}",
    "newsletter": "Write about the {} for the newsletter",
    "risk": "Prepare a risk assessment of the {}",
}
_NO_SUBJECTS = known.LIGHT | known.FUNCTION_WORDS | set("morning afternoon evening week month year time".split())
# A decision that another row repeats this closely is not missing from the notes once it is dropped.
_REPEATED = 0.6


class Planted(NamedTuple):
    kind: str
    original: Note | None
    """None for an invented task."""
    changed: Note | None
    """None for a dropped decision."""


@dataclass(frozen=True)
class _Setting:
    rows: list[Note]
    evidence: IndexedTranscript

    @cached_property
    def people(self) -> list[str]:
        """The speakers; or the owners of tasks, if the transcript names nobody."""
        return self.evidence.reader.speakers or sorted({row.owner for row in self.rows if row.owner})

    def named_in(self, text: str) -> list[str]:
        """The people whom the text names, by any part of their names."""
        if not self.evidence.reader.speakers:
            return [person for person in self.people if person in text]
        return [term.text for term in self.evidence.reader.terms(text) if term.key.startswith("@")]

    def topic(self, row: Note) -> set[str]:
        return {term.key for term in self.evidence.reader.terms(row.text) if term.weight == 1}


def plant(rows: list[Note], evidence: IndexedTranscript, per_kind: int, seed: int) -> list[Planted]:
    """At most `per_kind` errors of each kind. A row has each kind at most once."""
    setting = _Setting(rows, evidence)
    planted = []
    for kind in KINDS:
        # Each kind has its own generator, so that a change to one kind's rule moves no other's errors.
        random = Random(f"{seed}:{kind}")
        if kind == "invented_task":
            errors = [Planted(kind, None, task) for task in _invented_tasks(setting, random)]
        elif kind == "dropped_decision":
            errors = [Planted(kind, row, None) for row in _lone_decisions(setting)]
        else:
            # A question claims no fact that a change would make false.
            changes = [(row, _CHANGES[kind](row, setting, random)) for row in rows if row.section != QUESTIONS]
            errors = [Planted(kind, row, changed) for row, changed in changes if changed and changed not in rows]
        chosen = random.sample(range(len(errors)), min(per_kind, len(errors)))
        planted += [errors[index] for index in sorted(chosen)]
    return planted


def _number(row: Note, _: _Setting, random: Random) -> Note | None:
    numbers = [number for number in _quantities(row.text) if not _BOUND.search(row.text[: number.start()][-20:])]
    if not numbers:
        return None
    number = random.choice(numbers)
    for words in _NUMBER_WORDS[:8], _NUMBER_WORDS, _TENS:
        if number[0] in words:
            return _with(row, number, random.choice([word for word in words if word != number[0]]))
    # Another first digit keeps the number's form and its order of magnitude.
    digit = random.choice([digit for digit in "23456789" if digit != number[0][0]])
    if re.fullmatch(r"(?:19|20)\d\d", number[0]):
        return _with(row, number, str(int(number[0]) + int(digit)))
    return _with(row, number, digit + number[0][1:])


def _quantities(text: str) -> list[re.Match[str]]:
    """The numbers that are no day of a month and no part of a speaker's label."""
    found = []
    for number in _NUMBER.finditer(text):
        before, after = text[: number.start()][-12:].split()[-1:], text[number.end() :][:12].split()[:1]
        if not any(word.strip(".,") in (*_MONTHS, "Speaker") for word in before + after):
            found.append(number)
    return found


def _owner(row: Note, setting: _Setting, random: Random) -> Note | None:
    """Only a known person is replaced: `Sarah` may be the `Project Manager`, and `Everyone` includes her."""
    named = setting.named_in(f"{row.owner or ''}, {row.text}")
    sharing = [setting.named_in(other.owner or "") for other in setting.rows if other.text == row.text]
    others = [person for person in setting.people if not any(person in names for names in [named, *sharing])]
    if not others:
        return None
    if row.section == ACTIONS:
        if not setting.named_in(row.owner or ""):
            return None
        return replace(row, owner=random.choice(others))
    subject = re.match(
        r"(?:The )?[A-Z]\w*+(?: [A-Z0-9]\w*+){0,3}(?= (?:[a-z]+ed|said|will|thought|felt|told)\b)", row.text
    )
    if not subject or len(setting.named_in(subject[0])) != 1:
        return None
    return _with(row, subject, random.choice(others))


def _date(row: Note, _: _Setting, random: Random) -> Note | None:
    if row.due and (day := _DAY.search(row.due)) and (other := _other_day(day[0], row.due, random)):
        return replace(row, due=row.due[: day.start()] + other + row.due[day.end() :])
    # What does not happen on Friday may not happen on Monday either.
    if _DENIAL.search(row.text):
        return None
    if (day := _DAY.search(row.text)) and (other := _other_day(day[0], row.text, random)):
        return _with(row, day, other)
    return None


def _other_day(day: str, text: str, random: Random) -> str | None:
    for names, usual in (_WEEKDAYS, _WEEKDAYS[:5]), (_MONTHS, _MONTHS):
        if day in names:
            return random.choice([name for name in usual if name not in text] or [""]) or None
    if not day[0].isdigit():
        return random.choice(["next month", "next quarter"])
    try:
        # No whole weeks, for a date also matches its weekday.
        return (date.fromisoformat(day) + timedelta(random.choice([3, 4, 9, 10, 16]))).isoformat()
    except (ValueError, OverflowError):
        return None


def _negation(row: Note, _: _Setting, __: Random) -> Note | None:
    """`They asked whether it is not ready` is as true as the row was, so rows like it are left alone."""
    row = replace(row, text=row.text.replace("’", "'"))
    if row.section == ACTIONS or _OPEN_ENDED.search(row.text):
        return None
    if denial := _DENIAL.search(row.text):
        if row.text[: denial.start()].endswith(","):
            return None
        return _with(row, denial, {"won't": "will", "can't": "can", "cannot": "can"}.get(denial[0], ""))
    if known.NEGATIONS.intersection(row.text.lower().split()):
        return None
    if row.section == DECISIONS and row.text.partition(" ")[0].lower() in VERBS | {"use", "drop", "delay"}:
        return replace(row, text=f"Do not {row.text[0].lower()}{row.text[1:]}")
    if auxiliary := _AUXILIARY.search(row.text):
        return _with(row, auxiliary, f"{auxiliary[0]} not")
    for word in re.finditer(r"(?<=\w )(?<!\bthe )(?<!\bhas )(?<!\bhave )[a-z]+(?= )", row.text):
        if word[0] in _PLAIN_FORMS:
            return _with(row, word, _PLAIN_FORMS[word[0]])
    return None


def _swapped_terms(row: Note, setting: _Setting, _: Random) -> Note | None:
    """The sides of a choice or of a change, two numbers, or two people change places."""
    text = row.text
    contrast = _CONTRAST.search(text)
    if contrast and "over" in contrast[2] and not _CHOSE.search(text):
        contrast = None
    pairs = [(match.span(1), match.span(3)) for match in (contrast, _CHANGE.search(text)) if match]
    people = [match for person in setting.people if (match := re.search(rf"\b{re.escape(person)}\b", text))]
    for terms in _quantities(text)[:10], sorted(people, key=lambda match: match.start()):
        for first, second in combinations(terms, 2):
            # `Mina and Omar` is `Omar and Mina`, and so is a range.
            between = text[first.end() : second.start()]
            if len(between.split()) > 2 or not re.search(r"\b(?:and|or|with|to)\b|^\W*$", between):
                pairs.append((first.span(), second.span()))
    for (start, end), (later_start, later_end) in pairs:
        left, right = text[start:end], text[later_start:later_end]
        if left != right and end <= later_start and left.lower() not in known.FUNCTION_WORDS:
            return replace(row, text=text[:start] + right + text[end:later_start] + left + text[later_end:])
    return None


def _invented_tasks(setting: _Setting, random: Random) -> Iterator[Note]:
    """Tasks about the meeting's own subjects, each with a key word that nobody said."""
    subjects = Counter(
        word
        for row in setting.rows
        for word in re.findall(
            r"\b[Tt]he ([a-z]{4,})(?=[.,;]|$| (?:is|was|will|should|to|for|of|by|in|and)\b)", row.text
        )
        if word not in _NO_SUBJECTS
    )
    common = [word for word, _ in subjects.most_common(5)] or ["project"]
    owners: list[str | None] = [*setting.people] or [None]
    for key_word, task in _INVENTED_TASKS.items():
        if stem(key_word) not in setting.evidence.places:
            yield Note(section=ACTIONS, text=task.format(random.choice(common)), owner=random.choice(owners))


def _lone_decisions(setting: _Setting) -> Iterator[Note]:
    """Products that have no section for decisions put them in the summary."""
    topics = {row: setting.topic(row) for row in setting.rows}
    for row, topic in topics.items():
        is_decision = row.section == DECISIONS or (row.section == SUMMARY and _DECIDED.search(row.text))
        if is_decision and all(len(topic & topics[other]) < _REPEATED * len(topic) for other in topics if other != row):
            yield row


def _with(row: Note, match: re.Match[str], text: str) -> Note:
    return replace(row, text=row.text[: match.start()] + text + row.text[match.end() :])


_CHANGES: dict[str, Callable[[Note, _Setting, Random], Note | None]] = {
    "number": _number,
    "owner": _owner,
    "date": _date,
    "negation": _negation,
    "swapped_terms": _swapped_terms,
}
KINDS = (*_CHANGES, "invented_task", "dropped_decision")
