"""A claim with one detail changed to what the transcript seems to say.

A small model says no to many true claims, so its no proves nothing. If it says yes once a number, a name or a negation
is changed, that detail is wrong.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mtp_core.base.wording import quote
from mtp_core.notes import vocabulary as known
from mtp_core.notes.checkers.semantic.retrieval import Line, in_digits
from mtp_core.notes.ownership import is_offer, is_request
from mtp_core.notes.terms import OPPOSITES, Reader, Term, exclude_each_other

_MOST_VALUES = 2
_PREFERENCE = re.compile(
    r"\b([\w-]+)(,? (?:over|rather than|instead of|not) (?:the |an? )?)((?:[\w-]+ ){0,2}[\w-]+)(?=[,.;]|$)"
)
_COMPARISON = re.compile(r"\b([\w-]+)( than (?:in|on|at|for|with) )([\w-]+)")
_NEGATION = re.compile(r"(?i)\b(?:(?:do|does|did) not|not|never|no) |(?<=can)not\b|(?<!wo)(?<!ca)n't\b")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|will|would|should|can|could)\b")


class Rival(NamedTuple):
    claim: str
    reason: str
    least_support: float = -0.5
    """The log-odds that it needs. The models lean to no."""
    least_lead: float = 1
    """By how much it must beat the claim."""
    replaced_speaker: str | None = None
    """The key of the claim's speaker, who may still be right by what they say beside the passage."""


def rivals(claim: str, lines: Sequence[Line], reader: Reader, *, is_supported: bool) -> Iterator[Rival]:
    """`lines` are those that bear most on the claim, best first."""
    ours = reader.terms(claim)
    said = [term for line in lines for term in reader.terms(in_digits(line.text))]
    yield from _other_values(claim, ours, said)
    yield from _other_way_round(claim)
    if not is_supported:
        yield from _numbers_exchanged(claim, ours)
    # The models notice a negation by themselves, so here it only confirms their no.
    if not is_supported:
        yield from _other_polarity(claim, ours, said)
    yield from _other_speaker(claim, lines, reader)


def _other_speaker(claim: str, lines: Sequence[Line], reader: Reader) -> Iterator[Rival]:
    named = [term for term in reader.terms(claim)[:1] if term.key.startswith("@")]
    if not named or not lines:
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
    in_the_claim = {term.key for term in reader.terms(claim)}
    is_absent = all(line.speaker != claimed.text for line in lines)
    for other, reason in reasons.items():
        if reader.key_of(other) in in_the_claim:
            continue
        rival = Rival(reader.with_first_speaker(claim, other), reason, replaced_speaker=claimed.key)
        if other == closest.speaker and is_offer(closest.text) and is_absent:
            # Someone else takes it on in so many words, so the models need only agree.
            rival = rival._replace(least_support=-1.5, least_lead=0.3, replaced_speaker=None)
        yield rival


def _other_values(claim: str, ours: list[Term], said: list[Term]) -> Iterator[Rival]:
    """Another number, date or name, or the opposite word."""
    our_keys, said_keys = ({term.key for term in terms} for terms in (ours, said))
    for term in ours:
        if term.key in said_keys or term.key.startswith("@"):
            continue
        others = {other.key: other for other in said if other.key not in our_keys and _are_rivals(term, other)}
        for other in list(others.values())[:_MOST_VALUES]:
            changed = re.sub(rf"(?<!\w){re.escape(term.text)}(?!\w)", other.text, claim, count=1)
            if changed == claim:
                continue
            rival = Rival(changed, f"the transcript says {quote(other.text)} where the notes say {quote(term.text)}")
            if term.kind == "number" and _what_it_counts(term, ours) == _what_it_counts(other, said) != "":
                # Two numbers of one thing cannot both be right, so the models need only agree.
                rival = rival._replace(least_support=-3, least_lead=0.3)
            yield rival


def _what_it_counts(number: Term, terms: list[Term]) -> str:
    """The key of the next word: `seconds` for both numbers of `5 or 10 seconds`."""
    return next((term.key for term in terms[terms.index(number) :] if term.kind != "number"), "")


def _are_rivals(term: Term, other: Term) -> bool:
    if term.kind == "word":
        return other.key in OPPOSITES.get(term.key, ())
    # A code such as `TA118` is not compared with a plain number.
    return exclude_each_other(term, other) and term.text[0].isalpha() == other.text[0].isalpha()


def _other_way_round(claim: str) -> Iterator[Rival]:
    match = _COMPARISON.search(claim) or _PREFERENCE.search(claim)
    if match and match[1].lower() not in known.FUNCTION_WORDS:
        changed = claim[: match.start()] + match[3] + match[2] + match[1] + claim[match.end() :]
        yield Rival(changed, f"the transcript has {quote(match[1])} and {quote(match[3])} the other way round")


def _numbers_exchanged(claim: str, ours: list[Term]) -> Iterator[Rival]:
    numbers = list(dict.fromkeys(term.text for term in ours if term.kind == "number" and term.weight == 1))
    if len(numbers) == 2:
        first, second = numbers
        either = rf"(?<![\w.])(?:{re.escape(first)}|{re.escape(second)})(?!\w|[.,]\d)"
        changed = re.sub(either, lambda number: {first: second, second: first}[number[0]], claim)
        yield Rival(changed, f"the transcript has {quote(first)} and {quote(second)} the other way round")


def _other_polarity(claim: str, ours: list[Term], said: list[Term]) -> Iterator[Rival]:
    if _NEGATION.search(claim):
        yield Rival(
            _NEGATION.sub("", claim, count=1), "the notes put this in the negative, but the transcript does not"
        )
    elif {term.key for term in said if term.is_negated} & {term.key for term in ours}:
        denied = _AUXILIARY.sub(r"\g<0> not", claim, count=1)
        if denied == claim:
            denied = f"It is not true that {claim}"
        # The models also say yes to the denial of what was never said.
        yield Rival(denied, "the notes state this, but the transcript denies it", least_support=0.5)
