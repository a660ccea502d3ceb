"""Praat's TextGrid, in its long and short text forms. An interval tier is a speaker."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mtp_core.base.findings import InvalidInput
from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.non_speech import REMARKS_TIER
from mtp_core.transcripts.recognition import Phrase, Token, add_phrases, runs
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import Damage, read_number

_HEADER = re.compile(r'\s*(?:File type\s*=\s*)?"ooTextFile(?: short)?"\s+(?:Object class\s*=\s*)?"TextGrid"')
# Both forms hold the same strings and numbers in the same order. The rest, such as `xmin =` and `[1]`, is comment.
_VALUE = re.compile(r'"(?P<string>[^"]*(?:""[^"]*)*)"|(?<![^\s=])(?P<number>[-+.]?\d[^\s!]*)|!.*|\[[^\]\n]{0,20}\]')
# Forced aligners write the tiers `words` and `phones`, or `Ann - words` and `Ann - phones`.
_LEVEL = re.compile(r"(?:(.+) - )?(?:(words?)|phones?|phonemes?|syllables?)", re.IGNORECASE)
_PAUSES = ("sil", "sp", "<sil>", "<eps>")


class _Tier(NamedTuple):
    line: int
    name: str
    has_intervals: bool
    intervals: list[Phrase]
    """Those with text."""


def detect(source: Source) -> bool:
    return bool(_HEADER.match(source.text))


def read(draft: Draft) -> None:
    if not detect(draft.source):
        raise draft.refusal(1, "unknown-format", 'a TextGrid opens with `File type = "ooTextFile"` and its class')
    tiers = [tier for tier in _tiers(draft) if tier.intervals]
    names = {tier.name for tier in tiers if tier.has_intervals}
    speakers = {name for name in names if not (_LEVEL.fullmatch(name) or REMARKS_TIER.fullmatch(name))}
    phrases = []
    for tier in tiers:
        level = _LEVEL.fullmatch(tier.name)
        if not tier.has_intervals:
            _warn_of_skipped(draft, tier, "it has points, not intervals")
        elif REMARKS_TIER.fullmatch(tier.name):
            _warn_of_skipped(draft, tier, "its name says that it holds no speech")
        elif not level:
            phrases += tier.intervals
        elif not level[2]:
            _warn_of_skipped(draft, tier, "it holds parts of words")
        elif level[1] in speakers or (speakers and not level[1]):
            _warn_of_skipped(draft, tier, "it repeats the words of another tier")
        else:
            phrases += _word_phrases(tier, level[1])
    add_phrases(draft, phrases)


def _warn_of_skipped(draft: Draft, tier: _Tier, reason: str) -> None:
    draft.warn(tier.line, "unknown-record", f"skipped the tier {quote(tier.name)}: {reason}")


def _word_phrases(tier: _Tier, speaker: str | None) -> list[Phrase]:
    """A phrase for each stretch of words with no pause in it, so that the speakers' tiers interleave."""
    stretches: list[list[Token]] = []
    end = None
    for interval in tier.intervals:
        if interval.text in _PAUSES:
            continue
        if interval.start != end:
            stretches.append([])
        stretches[-1].append(Token(Word(interval.text, interval.start, interval.end, speaker)))
        end = interval.end
    return [phrase for stretch in stretches for phrase in runs(stretch, tier.line)]


def _tiers(draft: Draft) -> Iterator[_Tier]:
    values = _Values(draft)
    for read_value in values.string, values.string, values.number, values.number:
        read_value()  # The file type, the class, and the start and end of the whole.
    if "<absent>" in draft.source.head[:6] or "tiers? <absent>" in draft.source.head[:6]:
        return
    for _ in range(values.count()):
        yield _tier(draft, values)
    values.expect_end()


def _tier(draft: Draft, values: "_Values") -> _Tier:
    kind = values.string()
    if kind not in ("IntervalTier", "TextTier"):
        raise values.refusal(f"expected a tier's class, and found {quote(kind)}; a `size` above may be wrong")
    tier = _Tier(values.line, values.string().strip(), kind == "IntervalTier", [])
    values.number()
    values.number()
    for _ in range(values.count()):
        start = end = values.number()
        line = values.line
        if tier.has_intervals:
            end = values.number()
        if text := values.string().strip():
            with draft.at(line):
                interval = Phrase(line, tier.name, read_number(start), read_number(end), text)
                if float(end) < float(start):
                    raise Damage(f"this interval ends at {quote(end)}, before it starts at {quote(start)}")
                tier.intervals.append(interval)
    return tier


class _Values:
    """The file's values in order. Only counts give them structure, so reading cannot go on after a wrong value."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._matches = (match for match in _VALUE.finditer(draft.source.text) if match.lastgroup)
        self._offset = 0
        self.line = 1

    def string(self) -> str:
        return self._next("string").replace('""', '"')

    def number(self) -> str:
        return self._next("number")

    def count(self) -> int:
        number = self.number()
        if not number.isdecimal() or len(number) > 9:
            raise self.refusal(f"{quote(number)} is not a count")
        return int(number)

    def expect_end(self) -> None:
        if self._advance():
            raise self.refusal("more follows the last interval; a `size` above is too small")

    def refusal(self, message: str) -> InvalidInput:
        return self._draft.refusal(self.line, "damaged", message)

    def _next(self, kind: str) -> str:
        match = self._advance()
        if not match:
            raise self.refusal("the file ends before its last tier does; it may be cut short")
        if match.lastgroup != kind:
            raise self.refusal(f'expected a {kind}, and found {quote(match[0])}; a `size` or a `"` above may be wrong')
        return match[kind]

    def _advance(self) -> re.Match[str] | None:
        if match := next(self._matches, None):
            self.line += self._draft.source.text.count("\n", self._offset, match.start())
            self._offset = match.start()
        return match
