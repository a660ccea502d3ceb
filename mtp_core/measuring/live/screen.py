"""What a viewer saw: each word of the captions, from its first showing through every change."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein, Prefix

from mtp_core.measuring.live.turns import tokens_of
from mtp_core.transcripts.captions import Captions, Stretch
from mtp_core.vendors.interface import Message


class Moment(NamedTuple):
    time: float
    step: int
    """The number of the message, which orders those of one time."""


class Sighting(NamedTuple):
    """One spelling of a word."""

    text: str
    shown: Moment
    fixed: Moment | None = None
    """When a final first had it."""


@dataclass(eq=False, slots=True)
class ShownWord:
    text: str
    speaker: str | None
    sightings: list[Sighting] = field(default_factory=list)
    is_relabelled: bool = False
    stretch: int = 0
    """Which final holds it."""

    def see(self, text: str, speaker: str | None, moment: Moment, *, is_final: bool) -> None:
        if text == self.text and speaker and self.speaker:
            self.is_relabelled |= speaker != self.speaker
        self.speaker = speaker or (self.speaker if text == self.text else None)
        self.text = text
        for index, sighting in enumerate(self.sightings):
            if sighting.text == text:
                if is_final and not sighting.fixed:
                    self.sightings[index] = sighting._replace(fixed=moment)
                return
        self.sightings.append(Sighting(text, moment, moment if is_final else None))

    def shown_as(self, said: str) -> Moment:
        """When it was first right. If it never was, when it first had its last spelling."""
        return min(row.shown for row in self._as(said, self.sightings))

    def fixed_as(self, said: str) -> Moment:
        """Likewise, in a final. So a quick guess that is revised later earns nothing."""
        return min(row.fixed for row in self._as(said, [row for row in self.sightings if row.fixed]) if row.fixed)

    def _as(self, said: str, sightings: list[Sighting]) -> list[Sighting]:
        return [row for row in sightings if row.text == said] or [row for row in sightings if row.text == self.text]


class Screen:
    def __init__(self) -> None:
        self.erased = 0
        self.openings: list[tuple[Moment, ShownWord, str]] = []
        """Each new first word of a partial."""
        self.by_id: dict[tuple[int, str], Stretch] = {}
        self.connection = 0
        self._captions = Captions()
        self._closed: list[Stretch] = []
        self._words: dict[Stretch, list[ShownWord]] = {}
        self._visible: list[str] = []
        """The partial."""
        self._open: list[ShownWord] = []
        """The words of the last partial that no final has taken. The next partial may show them again."""
        self._labels: list[str | None] = []

    def update(self, messages: Sequence[Message], time: float, first_step: int) -> None:
        """The messages of one frame reach the screen together."""
        before, after, is_changed = self._visible, [], False
        for step, message in enumerate(messages, first_step):
            if message["type"] not in ("partial", "final"):
                continue
            is_changed = True
            stretch = self._captions.take(message)
            texts, speakers = _words_in(message)
            if message["type"] == "partial":
                self._show_partial(texts, speakers, Moment(time, step))
                continue
            self._visible = []
            if stretch in self._words:
                earlier = self._words[stretch]
                self.erased += len(earlier) - Prefix.similarity([word.text for word in earlier], texts)
                self._words[stretch], _ = _carried(earlier, texts, speakers, Moment(time, step), is_final=True)
            elif stretch:
                after += texts
                self._words[stretch], self._open = _carried(
                    self._open, texts, speakers, Moment(time, step), is_final=True
                )
                if "id" in message:
                    self.by_id[self.connection, message["id"]] = stretch
        if is_changed:
            self.erased += len(before) - Prefix.similarity(before, after + self._visible)

    def _show_partial(self, texts: list[str], speakers: list[str | None], moment: Moment) -> None:
        if texts:
            # Most partials only add to the last.
            same = min(Prefix.similarity(self._visible, texts), Prefix.similarity(self._labels, speakers))
            tail, _ = _carried(self._open[same:], texts[same:], speakers[same:], moment, is_final=False)
            self._open[same:] = tail
            if texts[:1] != self._visible[:1]:
                self.openings.append((moment, self._open[0], texts[0]))
        self._visible, self._labels = texts, speakers

    def close(self) -> None:
        """A connection has ended. Its last partial never became text."""
        self.erased += len(self._visible)
        self._closed += self._captions.stretches
        self._captions, self._visible, self._open = Captions(), [], []
        self.connection += 1

    def words_of(self, stretch: Stretch) -> list[ShownWord]:
        return self._words[stretch]

    def final_words(self) -> list[ShownWord]:
        """Of the connections that are closed."""
        for number, stretch in enumerate(self._closed):
            for word in self._words[stretch]:
                word.stretch = number
        return [word for stretch in self._closed for word in self._words[stretch]]


def _words_in(message: Message) -> tuple[list[str], list[str | None]]:
    """The words, and the label of each."""
    speaker, words = message.get("speaker"), message.get("words", ())
    if len({word.get("speaker", speaker) for word in words}) < 2:
        texts = tokens_of(message["text"])
        return texts, [speaker] * len(texts)
    labelled = [(token, word.get("speaker", speaker)) for word in words for token in tokens_of(word["text"])]
    return [token for token, _ in labelled], [label for _, label in labelled]


def _carried(
    earlier: list[ShownWord], texts: list[str], speakers: list[str | None], moment: Moment, *, is_final: bool
) -> tuple[list[ShownWord], list[ShownWord]]:
    """The new words, each with the past of the word that it replaces; and the earlier words beyond those."""
    old = [word.text for word in earlier]
    same = Prefix.similarity(old, texts)
    sources = dict(enumerate(range(same)))
    # A final may take only the head of a long partial, and its last word must not be found further on.
    rest, new = old[same : len(texts) + len(texts) // 4 + 2], texts[same:]
    if rest and new:
        for step in Levenshtein.opcodes(rest, new):
            if step.tag in ("equal", "replace"):
                targets = range(same + step.dest_start, same + step.dest_end)
                sources.update(zip(targets, range(same + step.src_start, same + step.src_end), strict=False))
    words = []
    for position, (text, speaker) in enumerate(zip(texts, speakers, strict=True)):
        word = earlier[sources[position]] if position in sources else ShownWord(text, speaker)
        word.see(text, speaker, moment, is_final=is_final)
        words.append(word)
    return words, earlier[max(sources.values(), default=-1) + 1 :]
