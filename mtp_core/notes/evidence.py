"""A meeting's transcript, indexed so that the passage behind a claim can be found."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from heapq import nlargest
from typing import Any, NamedTuple

from mtp_core.base.findings import Finding, refusal
from mtp_core.notes.terms import Clause, Reader, Term

_CANDIDATES = 40
_WEIGHTS = {"word": 1, "name": 0.7, "number": 0.5, "date": 0.5}


class Passage(NamedTuple):
    id: str
    speaker: str | None
    text: str

    def __str__(self) -> str:
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


class Said(NamedTuple):
    clause: Clause
    passage: int
    speaker: str | None
    """As the key of a term."""

    @property
    def sentence(self) -> tuple[int, int]:
        return self.passage, self.clause.sentence


class IndexedTranscript:
    def __init__(
        self, passages: Iterable[Passage], findings: Iterable[Finding] = (), starts_s: Mapping[int, float] | None = None
    ) -> None:
        self.passages, self.findings = list(passages), list(findings)
        self.starts_s = starts_s or {}
        """By the index of each passage that has a time."""
        self.reader = Reader(passage.speaker for passage in self.passages if passage.speaker)
        self.index_of: dict[str, list[int]] = defaultdict(list)
        for index, passage in enumerate(self.passages):
            self.index_of[passage.id].append(index)

    @property
    def text(self) -> str:
        return " ".join(passage.text for passage in self.passages)

    @cached_property
    def said(self) -> list[Said]:
        """Every clause, in order."""
        return [
            Said(clause, index, self.reader.key_of(passage.speaker))
            for index, passage in enumerate(self.passages)
            for clause in self.reader.clauses(passage.text)
        ]

    @cached_property
    def places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for position, said in enumerate(self.said):
            for key in said.clause.keys:
                places[key].append(position)
        return dict(places)

    @cached_property
    def common_words(self) -> set[str]:
        """The terms that occur in lower case, and so are no names."""
        return {term.key for said in self.said for term in said.clause.terms if not term.is_capitalised}

    @cached_property
    def names(self) -> set[str]:
        """The speakers, and the terms that have a capital within a sentence and never lack it."""
        written = {term.key for said in self.said for term in said.clause.terms if term.kind == "name"}
        return (written - self.common_words) | {said.speaker for said in self.said if said.speaker}

    def search(self, terms: list[Term], within: Collection[int] | None = None) -> list[tuple[int, float]]:
        """The positions of the clauses that share most with the terms, rare ones counting more.

        A number, date or name counts less than a word: it is what may be wrong, so it must not choose the evidence.
        """
        shared: dict[int, float] = defaultdict(float)
        for term in {term.key: term for term in terms}.values():
            places = self.places.get(term.key, [])
            rarity = 1 + math.log(1 + len(self.said) / (len(places) or 1)) / 4
            weight = term.weight * rarity * _WEIGHTS[term.kind]
            for position in places:
                if within is None or self.said[position].passage in within:
                    shared[position] += weight
        return nlargest(_CANDIDATES, shared.items(), key=lambda found: (found[1], -found[0]))

    def has_words_of(self, text: str) -> bool:
        """Whether one passage has all its words, whatever the numbers, dates and names."""
        keys = [term.key for term in self.reader.terms(text) if term.kind == "word" and term.weight >= 0.5]
        passages = [{self.said[position].passage for position in self.places.get(key, ())} for key in keys]
        return bool(passages and set.intersection(*passages))

    def cited(self, within: Collection[int] | None) -> list[Passage]:
        if within is None:
            return self.passages
        return [self.passages[index] for index in sorted(within)]


def evidence_of(source: Any) -> IndexedTranscript:
    """Index one meeting's transcript. Its spans have the ids that `mtp import` gives them."""
    from mtp_core.transcripts.artifacts import span_ids
    from mtp_core.transcripts.reading import one_transcript

    transcript = one_transcript(source)
    frame = transcript.frame
    if not (frame["text"] != "").any():
        raise refusal(transcript.path, "empty", "there are no words in this transcript")
    passages = map(Passage, span_ids(frame["id"].to_list()), frame["speaker"], frame["text"])
    starts_s = {index: start / 1e6 for index, start in enumerate(frame["start"]) if start is not None}
    return IndexedTranscript(passages, transcript.findings, starts_s)
