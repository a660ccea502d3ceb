"""Reading a user's equivalences: on each line, the spellings that count as the same."""

import csv
import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias, cast

from mtp_core.base.errors import UsageError
from mtp_core.base.findings import Finding, InvalidInput, refusal
from mtp_core.base.wording import listing, quote
from mtp_core.metrics.tokens import Equivalences, Tokenizer
from mtp_core.transcripts.text_files import TextSource, read_text

EquivalenceSource: TypeAlias = TextSource | Mapping[str, str] | Iterable[Iterable[str]]
"""A file; groups of spellings; or a mapping of spellings to the ones that they stand for. A string is a path."""

MOST_EQUIVALENCES = 20_000
"""Spellings, in all groups."""
_RULE = "equivalences"
_SEPARATOR = re.compile(r"=>?|＝|\t")
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*|$)|^\s*#.*")
_NO_SPELLING = re.compile(r"[\s,;]*|sep=.?")
"""An empty row, or the line by which Excel names the separator."""
_MOST_LISTED = 5


def read_equivalences(source: EquivalenceSource, encoding: str | None = None) -> Equivalences:
    if not isinstance(source, str | os.PathLike | bytes) and not hasattr(source, "read"):
        return _within_limit(_given(source), "<equivalences>")
    text, path, _ = read_text(cast(TextSource, source), encoding)
    groups, faults = [], []
    for number, line in enumerate(text.splitlines(), 1):
        line = _COMMENT.sub("", line).strip()
        if _NO_SPELLING.fullmatch(line):
            continue
        groups.append(_tidied(_spellings(line)))
        if len(groups[-1]) < 2 or line.startswith(("{", "[")):
            message = f"{quote(line)} is no list of spellings; write two or more, as in `Kubernetes = k8s`"
            faults.append(Finding(severity="error", rule=_RULE, path=path, line=number, message=message))
    if faults:
        raise InvalidInput(faults)
    if not groups:
        raise refusal(path, _RULE, "the file has no equivalences; write lines such as `Kubernetes = k8s`")
    return _within_limit(tuple(groups), path)


def _within_limit(groups: Equivalences, path: str) -> Equivalences:
    if (count := sum(map(len, groups))) > MOST_EQUIVALENCES:
        raise refusal(path, "input-limit", f"there are {count:,} spellings, and the limit is {MOST_EQUIVALENCES:,}")
    return groups


def _spellings(line: str) -> list[str]:
    """A line without `=` or a tab is a row of a spreadsheet."""
    if _SEPARATOR.search(line):
        return _SEPARATOR.split(line)
    try:
        return next(csv.reader([line], delimiter=";" if ";" in line else ",", skipinitialspace=True))
    except csv.Error:
        return []


def _given(source: object) -> Equivalences:
    if isinstance(source, Mapping):
        source = [(common, other) for other, common in source.items()]
    if isinstance(source, Iterable):
        groups = [list(group) if isinstance(group, Iterable) and not isinstance(group, str) else [] for group in source]
        if all(len(group) > 1 and all(isinstance(text, str) and text.strip() for text in group) for group in groups):
            return tuple(map(_tidied, groups))
    raise UsageError('`equivalences` is a file, or groups of two or more spellings, such as `[["Kubernetes", "k8s"]]`')


def _tidied(spellings: Iterable[str]) -> tuple[str, ...]:
    return tuple(" ".join(spelling.split()) for spelling in spellings if spelling.strip())


def equivalences_digest(equivalences: Equivalences) -> str:
    """The same for any order of the lines."""
    return hashlib.sha256(ascii(sorted(set(equivalences))).encode()).hexdigest()[:12]


def equivalence_notices(tokenizer: Tokenizer) -> Iterator[Finding]:
    if empty := [spelling for group in tokenizer.equivalences for spelling in group if not tokenizer(spelling)]:
        message = f"the normaliser leaves nothing of {listing(empty[:_MOST_LISTED])}, so that equals no other spelling"
        yield Finding(rule="empty-equivalence", message=message)
