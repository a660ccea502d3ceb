"""The names and phrases that must be heard right: reading their list, and finding them in an alignment."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, cast

import numpy as np

from mtp_core.base.decoding import file_text
from mtp_core.base.errors import UsageError
from mtp_core.base.findings import Finding, refusal
from mtp_core.base.wording import listing
from mtp_core.metrics.counts import Counts
from mtp_core.metrics.tokens import Tokenizer
from mtp_core.metrics.words import CORRECT, INSERTION
from mtp_core.scoring.alignment import Alignment
from mtp_core.scoring.errors.written_errors import Spellings
from mtp_core.transcripts.reading import input_file
from mtp_core.transcripts.text_files import TextSource, read_bytes
from mtp_models.dicts.score_result import InputFile, KeywordScore

MOST_KEYWORDS = 100_000
_MOST_LISTED = 5

_MOST_MISHEARINGS = 5
_MOST_INSERTED_BESIDE = 2


@dataclass(frozen=True, kw_only=True)
class KeywordList:
    lines: tuple[str, ...]
    path: str | None = None
    file: InputFile | None = None
    """How to read it again, if it came from a file."""
    sha256: str = ""


KeywordSource: TypeAlias = TextSource | Iterable[str] | KeywordList
"""A file with a keyword on each line, or the keywords themselves. A string is a path."""


@dataclass(frozen=True)
class Keyword:
    text: str
    tokens: tuple[str, ...]


def read_keywords(source: KeywordSource, encoding: str | None = None) -> KeywordList:
    if isinstance(source, KeywordList):
        return source
    if not isinstance(source, str | os.PathLike | bytes) and not hasattr(source, "read"):
        return _given_keywords(source)
    data, path = read_bytes(cast(TextSource, source))
    text = file_text(data, path, encoding)
    file = None
    if isinstance(source, str | os.PathLike):
        file = input_file(source, lenient=False, encoding=encoding)
    lines = _tidied(text.splitlines())
    if not lines:
        raise refusal(path, "keywords", "the file has no keywords; write a name or a phrase on each line")
    return KeywordList(lines=lines, path=path, file=file, sha256=hashlib.sha256(data).hexdigest())


def _given_keywords(source: object) -> KeywordList:
    if isinstance(source, Iterable):
        given = list(source)
        if all(isinstance(keyword, str) for keyword in given) and (lines := _tidied(given)):
            return KeywordList(lines=lines)
    raise UsageError("`keywords` is a file, or a list of at least one name or phrase")


def _tidied(lines: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(" ".join(line.split()) for line in lines if line.strip()))


def check_keywords(keywords: KeywordList, tokenizer: Tokenizer) -> None:
    path = keywords.path or "<keywords>"
    if len(keywords.lines) > MOST_KEYWORDS:
        raise refusal(
            path, "input-limit", f"there are {len(keywords.lines):,} keywords, and the limit is {MOST_KEYWORDS:,}"
        )
    if not any(map(tokenizer, keywords.lines)):
        raise refusal(path, "keywords", "the normaliser leaves nothing of any keyword")


def normalized_keywords(keywords: KeywordList, tokenizer: Tokenizer) -> tuple[Keyword, ...]:
    """Two spellings that the normaliser makes equal are one keyword."""
    texts: dict[tuple[str, ...], str] = {}
    for line in keywords.lines:
        if tokens := tuple(tokenizer(line)):
            texts.setdefault(tokens, line)
    return tuple(Keyword(text, tokens) for tokens, text in texts.items())


def keyword_notices(keywords: KeywordList, tokenizer: Tokenizer) -> Iterator[Finding]:
    if empty := [line for line in keywords.lines if not tokenizer(line)]:
        message = f"the normaliser leaves nothing of {listing(empty[:_MOST_LISTED])}, so that cannot be a keyword"
        yield Finding(rule="empty-keyword", path=keywords.path, message=message)


def keywords_digest(keywords: Iterable[Keyword]) -> str:
    """The same for any order and spelling of the list."""
    return hashlib.sha256(ascii(sorted(keyword.tokens for keyword in keywords)).encode()).hexdigest()[:12]


@dataclass
class KeywordTally:
    said: int = 0
    heard: int = 0
    hits: int = 0
    heard_as: Counter[str] = field(default_factory=Counter)
    """What the hypothesis has in place of each miss."""


def occurrences(phrases: Iterable[tuple[str, ...]], tokens: list[str]) -> Iterator[tuple[tuple[str, ...], int]]:
    """Each phrase that occurs, with the position at which it starts. One phrase may lie inside another."""
    known = set(phrases)
    lengths = defaultdict(set)
    for phrase in known:
        lengths[phrase[0]].add(len(phrase))
    for start, token in enumerate(tokens):
        for length in lengths.get(token, ()):
            phrase = tuple(tokens[start : start + length])
            if len(phrase) == length and phrase in known:
                yield phrase, start


def tally_keywords(alignment: Alignment, keywords: Sequence[Keyword]) -> dict[str, KeywordTally]:
    """For each keyword that either side has."""
    texts = {keyword.tokens: keyword.text for keyword in keywords}
    tallies: dict[str, KeywordTally] = defaultdict(KeywordTally)
    for phrase, _ in occurrences(texts, alignment.hypothesis.texts):
        tallies[texts[phrase]].heard += 1
    for phrase, start in occurrences(texts, alignment.reference.texts):
        tally = tallies[texts[phrase]]
        tally.said += 1
        first, last = alignment.row_of_said[[start, start + len(phrase) - 1]].tolist()
        if np.all(alignment.operation[first : last + 1] == CORRECT):
            tally.hits += 1
        else:
            tally.heard_as[_heard_in_place_of(alignment, first, last)] += 1
    return dict(tallies)


def _heard_in_place_of(alignment: Alignment, first: int, last: int) -> str:
    """A name is often heard as several words, so the insertions next to a wrong word belong to it."""
    operation = alignment.operation
    start, end = first, last + 1
    if operation[first] != CORRECT:
        while start > max(first - _MOST_INSERTED_BESIDE, 0) and operation[start - 1] == INSERTION:
            start -= 1
    if operation[last] != CORRECT:
        while end < min(last + 1 + _MOST_INSERTED_BESIDE, len(operation)) and operation[end] == INSERTION:
            end += 1
    rows = start + np.flatnonzero(alignment.heard[start:end] >= 0)
    said = alignment.said[first : last + 1]
    is_far = alignment.are_far_apart(said[said >= 0, None], alignment.heard[rows]).all(axis=0)
    rows = rows[~is_far | (operation[rows] != INSERTION)]
    return alignment.hypothesis.as_written(alignment.heard[rows].tolist())


def recall_errors(tallies: dict[str, KeywordTally]) -> Counts:
    said = sum(tally.said for tally in tallies.values())
    return Counts(errors=said - sum(tally.hits for tally in tallies.values()), total=said)


def precision_errors(tallies: dict[str, KeywordTally]) -> Counts:
    heard = sum(tally.heard for tally in tallies.values())
    return Counts(errors=heard - sum(tally.hits for tally in tallies.values()), total=heard)


def f1_errors(tallies: dict[str, KeywordTally]) -> Counts:
    """F1 is twice the hits over the occurrences of both sides, so its counts pool like any other rate's."""
    missed, false = recall_errors(tallies), precision_errors(tallies)
    parts = {"missed": missed.errors, "false_alarms": false.errors}
    return Counts(errors=missed.errors + false.errors, total=missed.total + false.total, parts=parts)


def keyword_scores(keywords: Sequence[Keyword], recordings: Iterable[dict[str, KeywordTally]]) -> list[KeywordScore]:
    """Every keyword, the most missed first."""
    found = defaultdict(list)
    for recording in recordings:
        for text, tally in recording.items():
            found[text].append(tally)
    rows: list[KeywordScore] = []
    for keyword in keywords:
        tallies = found[keyword.text]
        heard_as = Spellings()
        for tally in tallies:
            for text, count in tally.heard_as.items():
                heard_as.add("", text, count)
        rows.append(
            {
                "keyword": keyword.text,
                "said": sum(tally.said for tally in tallies),
                "hits": sum(tally.hits for tally in tallies),
                "false_alarms": sum(tally.heard - tally.hits for tally in tallies),
                "heard_as": [
                    {"text": row["hypothesis"], "count": row["count"]} for row in heard_as.commonest(_MOST_MISHEARINGS)
                ],
            }
        )
    return sorted(rows, key=lambda row: (row["hits"] - row["said"], -row["false_alarms"], row["keyword"]))
