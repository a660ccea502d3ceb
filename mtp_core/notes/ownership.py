"""Who may own a task. One person often raises it and another takes it on, so one passage does not settle that."""

import re
from collections.abc import Iterable
from itertools import groupby, islice

from mtp_core.notes.evidence import IndexedTranscript, Passage
from mtp_core.notes.terms import Reader

_OFFER = re.compile(
    r"(?i)\b(?:I ?(?:'ll| will| can| could| shall|(?:'m| am) (?:going to|gonna|happy to|on it))(?! ?'t| not)"
    r"|let me|will do|(?:it|that) (?:with|to) me)\b"
)
_REQUEST = re.compile(r"(?i)[?？؟]|\bplease\b")
_TERMS_OF_A_NOD = 1
_TURNS_UNTIL_AN_OFFER = 3


def is_offer(text: str) -> bool:
    return bool(_OFFER.search(text.replace("’", "'")))


def is_request(text: str) -> bool:
    return bool(_REQUEST.search(text))


def may_have_taken_on(evidence: IndexedTranscript, index: int, person: str) -> bool:
    """Whether the person, as a term's key, may own the task that this passage is about.

    Having spoken just before is not enough. Nor is a nod, unless it answers a request.
    """
    passage, reader = evidence.passages[index], evidence.reader
    if reader.key_of(passage.speaker) == person:
        return is_offer(passage.text) or not is_request(passage.text)
    soon_after = _turns_after(evidence.passages[index:], person, reader, _TURNS_UNTIL_AN_OFFER)
    if is_offer(soon_after) and not is_offer(passage.text):
        return True
    before = _turns_after(reversed(evidence.passages[: index + 1]), person, reader)
    reply = _turns_after(evidence.passages[index:], person, reader)
    is_more_than_a_nod = len(reader.terms(reply)) > _TERMS_OF_A_NOD
    return is_offer(before) or is_offer(reply) or is_more_than_a_nod or answers(evidence, index, person)


def answers(evidence: IndexedTranscript, index: int, person: str) -> bool:
    """Whether the passage asks something, and the person speaks next."""
    onwards = evidence.passages[index:]
    return is_request(onwards[0].text) and bool(_turns_after(onwards, person, evidence.reader))


def _turns_after(onwards: Iterable[Passage], person: str, reader: Reader, count: int = 1) -> str:
    """What the person says in the `count` turns after that of the first passage."""
    turns = islice(groupby(onwards, key=lambda passage: reader.key_of(passage.speaker)), 1, 1 + count)
    return " ".join(passage.text for speaker, turn in turns if speaker == person for passage in turn)
