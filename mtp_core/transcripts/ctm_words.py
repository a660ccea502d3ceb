"""The lines of a CTM file as words and alternations, and those as spans."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from mtp_core.base.wording import quote
from mtp_core.transcripts.alternations import NOTHING
from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.nist_channels import ChannelLog
from mtp_core.transcripts.nist_marks import Choice, Phrase
from mtp_core.transcripts.times import Damage

ALT_TAGS = ("<ALT_BEGIN>", "<ALT>", "<ALT_END>")


class _Entry(NamedTuple):
    """A word, or a block of alternatives."""

    start: int
    channel: str
    speaker: str | None
    words: list[Word]
    """Of a block, its first alternative that has words."""
    alternatives: list[list[Word]] | None = None


@dataclass
class _OpenBlock:
    line: int
    alternatives: list[list[Word]] = field(default_factory=lambda: [[]])


class CtmWords:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._entries: dict[str, list[_Entry]] = defaultdict(list)
        self._open: dict[tuple[str, str], _OpenBlock] = {}

    def add_word(self, recording: str, channel: str, word: Word) -> None:
        if self._open and (block := self._open.get((recording, channel))):
            if word.text != NOTHING:
                block.alternatives[-1].append(word)
        else:
            self._entries[recording].append(_Entry(word.start or 0, channel, word.speaker, [word]))

    def add_tag(self, line: int, recording: str, channel: str, tag: str) -> None:
        block = self._open.get((recording, channel))
        if tag == "<ALT_BEGIN>":
            if block:
                raise Damage(f"the block that opens on line {block.line} has no `<ALT_END>` before this one")
            self._open[recording, channel] = _OpenBlock(line)
        elif not block:
            raise Damage(f"{quote(tag)} has no `<ALT_BEGIN>` before it")
        elif tag == "<ALT>":
            block.alternatives.append([])
        else:
            self._close(recording, channel)

    def add_spans(self) -> None:
        """One span for each run of words by one speaker on one channel. Channels are heard together."""
        for (recording, channel), block in list(self._open.items()):
            self._draft.damage(block.line, "this block has no `<ALT_END>`; the file may be cut short")
            self._close(recording, channel)
        log = ChannelLog(self._draft)
        for recording, entries in self._entries.items():
            rank = {channel: rank for rank, channel in enumerate(dict.fromkeys(entry.channel for entry in entries))}
            entries.sort(key=lambda entry: (entry.start, rank[entry.channel]))
            for (channel, speaker), group in groupby(entries, key=lambda entry: (entry.channel, entry.speaker)):
                run = list(group)
                words = [word for entry in run for word in entry.words]
                start, end = run[0].start, max(word.end or 0 for word in words)
                text = " ".join(word.text for word in words)
                self._draft.add(speaker, start, end, text, recording=recording, words=words)
                log.mark_span(channel, _choices(run))
        log.finish()

    def _close(self, recording: str, channel: str) -> None:
        alternatives = self._open.pop((recording, channel)).alternatives
        if words := next(filter(None, alternatives), None):
            start = min(word.start or 0 for word in words)
            self._entries[recording].append(_Entry(start, channel, words[0].speaker, words, alternatives))


def _choices(run: list[_Entry]) -> list[Choice]:
    if not any(entry.alternatives for entry in run):
        return []
    choices: list[Choice] = []
    for entry in run:
        alternatives = entry.alternatives or [entry.words]
        choices.append([[Phrase(word.text, word.start, word.end) for word in words] for words in alternatives])
    return choices
