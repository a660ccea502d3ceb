"""Why a claim may be false although a passage seems to say it. This changes no score."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from mtp_core.base.wording import quote
from mtp_core.notes import vocabulary as known
from mtp_core.notes.checkers import Claim
from mtp_core.notes.evidence import IndexedTranscript, Said
from mtp_core.notes.ownership import is_offer
from mtp_core.notes.terms import LIGHT_WEIGHT, Clause, Term, stem, with_digits

_MOST_TERMS_BETWEEN = 4
_SENTENCES_OF_A_REPLY = 2
_CLAUSES_OF_A_SENTENCE = 6
_WORDS_OF_A_SHORT_REPLY = 2
_UNITS = frozenset({"percent", "dollar", "euro", "pound", "yen"})
_END_OF_A_CHANGE = re.compile(r"(?i)\b(from|to|by) (?:the )?[$€£]?(\d+(?:[.,:]\d+)*|\w+day\b)")
_PROMISED_VERB = re.compile(r"(?:\b(?:will|shall|going to|gonna)|['’]ll) (?:also |just |then |\w+ly )?(\w+)")

ONLY_RAISED = "this came up, but it may not have been meant or accepted"
TAKEN_BACK = "this was said, but later words may take it back"
NOT_TAKEN_ON = "the task came up, but this person was not found to take it on"
TASK = re.compile(r"\b(?:will|(?:is|are|agreed|offered|promised|volunteered) to)\b")

_Wanted = list[tuple[int, Term]]
"""The terms of a sentence, each with the number of its clause."""


def reservation(claim: Claim, clauses: list[Clause], passages: list[int]) -> str | None:
    """None if each sentence was said in this order in one of the passages, and nothing later changes it."""
    evidence = claim.evidence
    if lacks_an_offer(claim.text, evidence, passages):
        return NOT_TAKEN_ON
    for number, sentence in groupby(clauses, key=lambda clause: clause.sentence):
        wanted = [(index, term) for index, clause in enumerate(sentence) for term in telling(clause.terms)]
        places = [place for passage in passages for place in _places(wanted, evidence, passage)]
        if not places:
            return "no passage has these words together and in this order"
        start = max(places)
        if is_only_raised([clause for clause in clauses if clause.sentence == number], evidence, start):
            return ONLY_RAISED
        turn = evidence.passages[evidence.said[start].passage].text
        if _has_ends_swapped(claim.text, turn):
            return "the transcript has another of `from`, `to` and `by` before this value"
        if _is_promise_told_as_done(claim.text, [term for clause in clauses for term in clause.terms], turn):
            return "this was promised, but may not have been done"
        if change := _later_change([term for _, term in wanted], evidence, start):
            return change
    return None


def lacks_an_offer(claim: str, evidence: IndexedTranscript, passages: Iterable[int]) -> bool:
    """Whether the claim gives a task to a speaker who makes no offer in these passages, and is not named in them."""
    reader = evidence.reader
    owner = next((term.key for term in reader.terms(claim)), "")
    if not owner.startswith("@") or not TASK.search(claim):
        return False
    return not any(
        (reader.key_of(speaker) == owner and is_offer(text)) or any(term.key == owner for term in reader.terms(text))
        for _, speaker, text in (evidence.passages[index] for index in passages)
    )


def is_tentative(said: Clause, claimed: Clause) -> bool:
    """Whether the speaker asks, supposes or proposes what the claim states."""
    if claimed.is_question or claimed.words & known.HEDGES:
        return False
    return said.is_question or bool(set(map(stem, said.words & known.TENTATIVE)) - set(map(stem, claimed.words)))


def is_only_raised(claimed: list[Clause], evidence: IndexedTranscript, position: int) -> bool:
    """Whether the sentence is tentative, is mostly about something else, or gets a no."""
    source, ours = evidence.said[position], claimed[0]
    near = evidence.said[max(position - _CLAUSES_OF_A_SENTENCE, 0) : position + _CLAUSES_OF_A_SENTENCE]
    sentence = [said.clause for said in near if said.sentence == source.sentence]
    reply = next((said.clause for said in evidence.said[position:] if said.passage > source.passage), None)
    keys = {term.key for clause in claimed for term in clause.terms}
    return (
        any(is_tentative(clause, ours) for clause in sentence)
        or 2 * sum(term.key in keys for term in telling(source.clause.terms)) < len(telling(source.clause.terms))
        or bool(reply and not ours.is_question and reply.keys & known.DISSENT)
    )


def telling(terms: list[Term]) -> list[Term]:
    """Without the light words, and with `12 March` as `March 12`."""
    kept = [
        term
        for term in terms
        if (term.weight > LIGHT_WEIGHT or term.kind == "number") and term.text.casefold() not in known.FILLERS
    ]
    for index in range(1, len(kept)):
        if kept[index - 1].kind == "number" and kept[index].key in known.MONTHS:
            kept[index - 1], kept[index] = kept[index], kept[index - 1]
    return kept


def _places(wanted: _Wanted, evidence: IndexedTranscript, passage: int) -> Iterator[int]:
    """The clauses from which the passage has the terms in order, close together, and no clause in two sentences."""
    speaker = evidence.reader.key_of(evidence.passages[passage].speaker)
    # Speakers say `I`, and not their names.
    wanted = [(clause, term) for clause, term in wanted if term.key != speaker]
    if not wanted:
        return
    spoken = [
        (position, said.clause.sentence, _sense(term))
        for position, said in enumerate(evidence.said)
        if said.passage == passage
        for term in telling(said.clause.terms)
    ]
    previous_clause, first = wanted[0]
    start_by_end = {index: position for index, (position, _, key) in enumerate(spoken) if key == _sense(first)}
    for clause, term in wanted[1:]:
        # A full name is one term for each of its parts, and the transcript may have only one part.
        reached = {
            end: start
            for end, start in start_by_end.items()
            if term.key.startswith("@") and spoken[end][2] == _sense(term)
        }
        for end, start in start_by_end.items():
            for index in range(end + 1, min(end + _MOST_TERMS_BETWEEN + 2, len(spoken))):
                _, sentence, key = spoken[index]
                if key == _sense(term) and (clause != previous_clause or sentence == spoken[end][1]):
                    reached[index] = start
        start_by_end, previous_clause = reached, clause
    yield from start_by_end.values()


def _sense(term: Term) -> tuple[str, bool]:
    return term.key, term.is_negated


def _has_ends_swapped(claimed: str, said: str) -> bool:
    """`From 2 to 4` has the order of `to 2 from 4`."""
    ours, theirs = (set(_END_OF_A_CHANGE.findall(with_digits(text).lower())) for text in (claimed, said))
    return bool({value for _, value in ours - theirs} & {value for _, value in theirs - ours})


def _is_promise_told_as_done(claimed: str, terms: list[Term], said: str) -> bool:
    """`Mina sent it` has the stems of `I'll send it`."""
    if TASK.search(claimed):
        return False
    promised = {stem(verb): verb for verb in _PROMISED_VERB.findall(said.lower())}
    forms = [term.text.lower() for term in terms if promised.get(term.key) not in (None, term.text.lower())]
    return any(form.endswith("ed") or form in known.BASE_FORMS for form in forms)


def _later_change(terms: list[Term], evidence: IndexedTranscript, start: int) -> str | None:
    """`start` is the clause that is the claim's source. A citation does not hide what follows it."""
    keys = {term.key for term in terms}
    subject = {term.key for term in terms if _is_subject(term)}
    kinds = {term.kind for term in terms if _is_value(term)}
    narrower = set(known.WEEKDAYS) if keys & known.MONTHS.keys() else set()
    is_denial = any(term.is_negated for term in terms)
    onwards = _replies_and_mentions(subject, evidence, start)
    for distance, (_, parts) in enumerate(groupby(onwards, key=lambda said: said.sentence)):
        clauses = [said.clause for said in parts]
        said = [term for clause in clauses for term in clause.terms]
        topic = {term.key for term in said if _is_subject(term)}
        # `Make that three` names no subject.
        is_short_reply = distance <= _SENTENCES_OF_A_REPLY and len(topic) <= _WORDS_OF_A_SHORT_REPLY
        if not topic & subject and not is_short_reply:
            continue
        for term in said:
            is_comparable = term.kind in kinds or (bool(kinds) and term.weight == 1 and bool(topic & subject))
            if _is_value(term) and is_comparable and term.key not in keys | narrower:
                return f"this was said, but the transcript goes on to say {quote(term.text)}, which may replace it"
        shared = [term for term in said if term.key in subject]
        is_reversed = len(topic & subject) >= min(2, len(subject)) and any(t.is_negated for t in shared) != is_denial
        if distance and ((shared and is_reversed) or any(known.TAKING_BACK.search(clause.text) for clause in clauses)):
            return TAKEN_BACK
    return None


def _replies_and_mentions(subject: set[str], evidence: IndexedTranscript, start: int) -> Iterator[Said]:
    """The clauses of the sentence at `start`, of the next few, and of each later one that has a word of the subject."""
    said, end = evidence.said, start
    for _ in range(_SENTENCES_OF_A_REPLY + 1):
        if end < len(said):
            end = _sentence_around(said, end).stop
    yield from said[start:end]
    for place in sorted({place for key in subject for place in evidence.places.get(key, ())}):
        if place >= end:
            sentence = _sentence_around(said, place)
            yield from said[sentence]
            end = sentence.stop


def _sentence_around(said: list[Said], place: int) -> slice:
    sentence, first, end = said[place].sentence, place, place + 1
    while first and said[first - 1].sentence == sentence:
        first -= 1
    while end < len(said) and said[end].sentence == sentence:
        end += 1
    return slice(first, end)


def _is_value(term: Term) -> bool:
    return term.kind in ("number", "date")


def _is_subject(term: Term) -> bool:
    return (
        not _is_value(term) and term.weight > LIGHT_WEIGHT and term.key not in _UNITS and not term.key.startswith("@")
    )
