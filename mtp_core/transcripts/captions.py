"""The text of a live stream: partials, finals and revisions, replayed in the order in which they came."""

from bisect import insort
from collections.abc import Iterable
from dataclasses import dataclass

from mtp_core.base.json_values import JsonObject
from mtp_core.transcripts.draft import Draft, Place, Timing, Word
from mtp_core.transcripts.json_rows import read_confidence
from mtp_core.transcripts.recognition import Phrase, Token, add_phrases, runs, timed_word
from mtp_core.transcripts.times import read_number
from mtp_core.vendors.interface import Message


@dataclass(eq=False)
class Stretch:
    """What a final fixed. It is one object through all its revisions."""

    final: Message
    """The latest."""
    place: Place
    order: float


class Captions:
    """What a listener sees: the stretches, and then the partial."""

    def __init__(self) -> None:
        self.stretches: list[Stretch] = []
        self.partial: Message | None = None
        self._by_id: dict[str, Stretch] = {}

    def take(self, message: Message, place: Place = ()) -> Stretch | None:
        """Apply a decoded message of any type. Returns the stretch that it added or revised."""
        if message["type"] == "partial":
            self.partial = message if message["text"].strip() else None
        if message["type"] != "final":
            return None
        self.partial = None
        if stretch := self._by_id.get(message.get("id", "")):
            # A revision that gives no times is still of the same speech.
            stretch.final = {key: stretch.final[key] for key in ("start", "end") if key in stretch.final} | message
            stretch.place = place
            return stretch
        if "id" not in message and not message["text"].strip():
            return None
        last = self.stretches[-1].order if self.stretches else 0
        stretch = Stretch(message, place, message.get("order", last))
        insort(self.stretches, stretch, key=lambda stretch: stretch.order)
        if "id" in message:
            self._by_id[message["id"]] = stretch
        return stretch


def add_stretches(draft: Draft, stretches: Iterable[Stretch], recording: str | None = None) -> None:
    """The final transcript. A partial is not speech."""
    phrases = []
    for stretch in stretches:
        with draft.at(stretch.place):
            phrases += _phrases(stretch.final, stretch.place)
    add_phrases(draft, phrases, recording)


def _phrases(final: Message, place: Place) -> list[Phrase]:
    """One phrase for each run of words by one speaker."""
    speaker, channel = final.get("speaker"), final.get("channel")
    tokens = [Token(_word(word, speaker), channel, word.get("gap", " ")) for word in final.get("words", ())]
    if len(phrases := runs(tokens, place)) > 1:
        return phrases
    words = [token.word for token in tokens]
    start, end = (read_number(final[key]) if key in final else None for key in ("start", "end"))
    timing: Timing = "estimated" if final.get("estimated") else "exact"
    return [Phrase(place, words[0].speaker if words else speaker, start, end, final["text"], words, channel, timing)]


def _word(word: JsonObject, speaker: str | None) -> Word:
    speaker = word.get("speaker", speaker)
    if "start" not in word or "end" not in word:
        return Word(word["text"], None, None, speaker)
    start, end = read_number(word["start"]), read_number(word["end"])
    return timed_word(word["text"], start, end, speaker, read_confidence(word.get("confidence")))
