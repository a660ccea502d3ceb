"""Reading the names and phrases that must be heard right."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias, cast

from mtp_core.base.decoding import decode
from mtp_core.base.errors import UsageError
from mtp_core.base.notices import Notice, refusal
from mtp_core.base.wording import listing
from mtp_core.metrics.tokens import Tokenizer
from mtp_core.scoring.limits import MOST_KEYWORDS
from mtp_core.transcripts.reading import input_file
from mtp_core.transcripts.texts import TextSource, read_bytes
from mtp_models.dicts.score_result import InputFile

_MOST_LISTED = 5


@dataclass(frozen=True, kw_only=True)
class KeywordList:
    lines: tuple[str, ...]
    path: str | None = None
    file: InputFile | None = None
    """How to read it again, if it came from a file."""
    sha256: str = ""
    findings: list[Notice] = field(default_factory=list)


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
    text, findings = decode(data, path, encoding)
    file = None
    if isinstance(source, str | os.PathLike):
        file = input_file(source, lenient=False, encoding=encoding)
    lines = _tidied(text.splitlines())
    if not lines:
        raise refusal(path, "keywords", "the file has no keywords; write a name or a phrase on each line")
    return KeywordList(lines=lines, path=path, file=file, sha256=hashlib.sha256(data).hexdigest(), findings=findings)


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


def keyword_notices(keywords: KeywordList, tokenizer: Tokenizer) -> Iterator[Notice]:
    yield from keywords.findings
    if empty := [line for line in keywords.lines if not tokenizer(line)]:
        message = f"the normaliser leaves nothing of {listing(empty[:_MOST_LISTED])}, so that cannot be a keyword"
        yield Notice(rule="empty-keyword", path=keywords.path, message=message)


def keywords_digest(keywords: Iterable[Keyword]) -> str:
    """The same for any order and spelling of the list."""
    return hashlib.sha256(ascii(sorted(keyword.tokens for keyword in keywords)).encode()).hexdigest()[:12]
