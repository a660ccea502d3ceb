"""A claim with one detail changed to what the transcript seems to say.

A small model says no to many true claims, so its no proves little. If it says yes once a number, a date or a name is
changed, that detail is wrong.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mtp_core.base.wording import quote
from mtp_core.notes.checkers.reservations import TASK
from mtp_core.notes.checkers.semantic.retrieval import Line, in_digits
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.ownership import answers, is_offer, is_request, may_have_taken_on
from mtp_core.notes.terms import Reader, exclude_each_other

_MOST_VALUES = 2


class Rival(NamedTuple):
    claim: str
    reason: str
    excludes_the_claim: bool = True
    """False if both may hold."""


def rivals(claim: str, lines: Sequence[Line], transcript: IndexedTranscript) -> Iterator[Rival]:
    """`lines` are those that bear most on the claim, best first."""
    yield from _other_values(claim, lines, transcript.reader)
    yield from _other_speaker(claim, lines, transcript)


def _other_values(claim: str, lines: Sequence[Line], reader: Reader) -> Iterator[Rival]:
    ours = reader.terms(claim)
    said = [term for line in lines for term in reader.terms(in_digits(line.text))]
    our_keys, said_keys = ({term.key for term in terms} for terms in (ours, said))
    for term in ours:
        if term.kind == "word" or term.key in said_keys or term.key.startswith("@"):
            continue
        # A code such as `TA118` is not compared with a plain number.
        alike = [other for other in said if other.text[0].isalpha() == term.text[0].isalpha()]
        others = {other.key: other for other in alike if other.key not in our_keys and exclude_each_other(term, other)}
        for other in list(others.values())[:_MOST_VALUES]:
            changed = other.text.join(re.split(rf"(?<!\w){re.escape(term.text)}(?!\w)", claim, maxsplit=1))
            if changed != claim:
                yield Rival(changed, f"the transcript says {quote(other.text)} where the notes say {quote(term.text)}")


def _other_speaker(claim: str, lines: Sequence[Line], transcript: IndexedTranscript) -> Iterator[Rival]:
    reader = transcript.reader
    named = [term for term in reader.terms(claim)[:1] if term.key.startswith("@")]
    if not named:
        return
    claimed, closest = named[0], lines[0]
    mentioned = [term.text for term in reader.terms(closest.text) if term.key.startswith("@")]
    asks_someone_else = bool(mentioned) and is_request(closest.text)
    if claimed.text in mentioned or (claimed.text == closest.speaker and not asks_someone_else):
        return
    reasons = {name: f"the closest passage names {quote(name)}, not {quote(claimed.text)}" for name in mentioned[:1]}
    offering = [line.speaker for line in lines if is_offer(line.text)]
    for speaker in filter(None, [closest.speaker, *offering[:1]]):
        reasons[speaker] = f"the closest passage is spoken by {quote(speaker)}, not by {quote(claimed.text)}"
    if TASK.search(claim):
        may_be_theirs = may_have_taken_on(transcript, closest.passage, claimed.key)
    else:
        # A question often has more of a topic's words than its answer.
        may_be_theirs = any(
            line.speaker == claimed.text or answers(transcript, line.passage, claimed.key) for line in lines
        )
    in_the_claim = {term.key for term in reader.terms(claim)}
    for other, reason in reasons.items():
        if reader.key_of(other) not in in_the_claim:
            told = f"{reason}, who speaks on this too" if may_be_theirs else reason
            yield Rival(reader.with_first_speaker(claim, other), told, excludes_the_claim=not may_be_theirs)
