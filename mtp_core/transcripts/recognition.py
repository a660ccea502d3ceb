"""What the results of speech recognisers have in common: phrases or tokens, channels, and interim results."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, groupby, pairwise
from typing import Any, NamedTuple

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft, Place, Timing, Word
from mtp_core.transcripts.json_rows import Row
from mtp_core.transcripts.split_words import UNSPACED_CHARACTERS
from mtp_core.transcripts.times import LATEST, SECOND, Damage, read_clock, read_number

Voice = tuple[str | None, str | None]
"""A channel, and a speaker on that channel."""

Heard = tuple[str | None, str, int | None, int | None]
"""A channel, and some speech on it with its start and end."""

_Pair = tuple[tuple[str, str], int, int]
"""Two words in a row, and the time within which they were said."""

_WORD = re.compile(rf"[^\W{UNSPACED_CHARACTERS}]+|\w")
# Each channel is recognised alone, so copies differ: with one word in four changed, just over half of the pairs agree.
_LEAST_SHARE = 0.5
_FEWEST_PAIRS = 2


class Phrase(NamedTuple):
    place: Place
    speaker: str | None
    start: int | None
    end: int | None
    text: str
    words: Sequence[Word] = ()
    channel: str | None = None
    timing: Timing = "exact"
    person: str | None = None
    """The platform's id for the speaker."""


class Token(NamedTuple):
    word: Word
    channel: str | None = None
    gap: str = " "
    """What stands between this word and the word before. Chinese and Japanese have no space there."""


def add_phrases(draft: Draft, phrases: Iterable[Phrase], recording: str | None = None) -> None:
    """One span for each phrase."""
    spoken = [phrase for phrase in phrases if phrase.text.strip()]
    _add_spans(draft, without_copied_channels(draft, spoken), recording)


def _add_spans(draft: Draft, spoken: list[Phrase], recording: str | None = None) -> None:
    voices = {(phrase.channel, word.speaker) for phrase in spoken for word in phrase.words if word.speaker}
    labels = _labels(voices | {(phrase.channel, phrase.speaker) for phrase in spoken})
    for phrase in spoken:
        speaker = labels[phrase.channel, phrase.speaker]
        words = [_said_by(word, labels[phrase.channel, word.speaker or phrase.speaker]) for word in phrase.words]
        with draft.at(phrase.place):
            draft.add(
                speaker,
                phrase.start,
                phrase.end,
                phrase.text,
                recording=recording,
                timing=phrase.timing,
                words=words,
                person=phrase.person,
            )


def add_tokens(draft: Draft, tokens: Sequence[Token]) -> None:
    """One span for each run of tokens by one speaker."""
    if len({token.channel for token in tokens}) > 1:
        copies = _copied_channels(draft, ((channel, word.text, word.start, word.end) for word, channel, _ in tokens))
        tokens = [token for token in tokens if token.channel not in copies]
    _add_spans(draft, [phrase for phrase in runs(tokens) if phrase.text.strip()])


def without_copied_channels(draft: Draft, phrases: list[Phrase]) -> list[Phrase]:
    if len({phrase.channel for phrase in phrases}) < 2:
        return phrases
    copies = _copied_channels(draft, ((phrase.channel, phrase.text, phrase.start, phrase.end) for phrase in phrases))
    return [phrase for phrase in phrases if phrase.channel not in copies]


def runs(tokens: Sequence[Token], place: Place = ()) -> list[Phrase]:
    """One phrase for each run of tokens by one speaker. Channels are heard together, so they take turns by time."""
    if len({token.channel for token in tokens}) > 1:
        tokens = _by_time(tokens)
    return [phrase_of(list(run), place) for _, run in groupby(tokens, key=_voice)]


def phrase_of(tokens: Sequence[Token], place: Place = ()) -> Phrase:
    """The phrase of one speaker's tokens, of which there is at least one."""
    words = [token.word for token in tokens]
    text = "".join(token.gap + token.word.text for token in tokens)
    return Phrase(place, words[0].speaker, *extent(words), text, words, tokens[0].channel)


def extent(words: Sequence[Word]) -> tuple[int | None, int | None]:
    """The first start and the last end."""
    start = min((word.start for word in words if word.start is not None), default=None)
    end = max((word.end for word in words if word.end is not None), default=None)
    return start, end


def timed_word(text: str, start: int, end: int, speaker: str | None = None, confidence: float | None = None) -> Word:
    if end < start:
        raise Damage(f"the word {quote(text)} ends before it starts")
    return Word(" ".join(text.split()), start, end, speaker, confidence)


def with_punctuation(token: Token, mark: str) -> Token:
    """A mark joins the word before it, and adds no time."""
    return token._replace(word=token.word._replace(text=token.word.text + mark))


def best_alternative(result: Row, key: str = "alternatives") -> Row:
    """Services rank their alternatives. A result with none gives an empty row."""
    return next(iter(result.rows(key)), Row(result.draft, {}, result.path))


def final_results(results: Sequence[Row], is_final: Callable[[Row], bool]) -> list[Row]:
    """A final result repeats the interim results before it, so only the final result counts."""
    if results and not is_final(results[-1]):
        message = "the file ends with an interim result, which was left out; its last words may be missing"
        results[-1].draft.warn(results[-1].path, "cut-short", message)
    return [result for result in results if is_final(result)]


def decimal_time(value: Any) -> int:
    """Seconds, or a clock whose fraction is always a decimal: `read_clock` takes `1:12:34.56` for one of Teams'."""
    if not isinstance(value, str) or ":" not in value:
        return read_number(value)
    clock, _, fraction = value.strip().replace(",", ".").partition(".")
    if clock.startswith("-") or (fraction and not fraction.isdecimal()):
        raise Damage(f"{quote(value)} is not a time; write it like `01:02:03.5`")
    return read_clock(clock) + round(float(f"0.{fraction}") * SECOND)


def _said_by(word: Word, speaker: str | None) -> Word:
    if word.speaker == speaker:
        return word
    return word._replace(speaker=speaker)


def _voice(token: Token) -> Voice:
    return token.channel, token.word.speaker


def _by_time(tokens: Sequence[Token]) -> list[Token]:
    """Each channel keeps its own order."""
    latest: dict[str | None, int] = {}
    timeline = []
    for token in tokens:
        latest[token.channel] = max(latest.get(token.channel, 0), token.word.start or 0)
        timeline.append((latest[token.channel], token))
    return [token for _, token in sorted(timeline, key=lambda entry: entry[0])]


def _labels(voices: set[Voice]) -> dict[Voice, str | None]:
    """Without diarization each channel is a speaker, and one speaker number on two channels is two people."""
    channels = {channel for channel, _ in voices if channel is not None}
    counts = Counter(speaker for channel, speaker in voices if channel is not None and speaker is not None)
    is_shared = any(count > 1 for count in counts.values())
    labels: dict[Voice, str | None] = {}
    for channel, speaker in voices:
        if channel is None or len(channels) == 1 or (speaker and not is_shared):
            labels[channel, speaker] = speaker
        elif speaker:
            labels[channel, speaker] = f"{_channel_label(channel)}/{speaker}"
        else:
            labels[channel, speaker] = _channel_label(channel)
    return labels


def _channel_label(channel: str) -> str:
    if channel.isdecimal():
        return f"ch_{channel}"
    return channel


def _copied_channels(draft: Draft, speech: Iterable[Heard]) -> set[str]:
    """The channels that say what another says, at the same time. The fullest of such channels is no copy."""
    words: dict[str, list[tuple[str, int, int]]] = defaultdict(list)
    for channel, text, start, end in speech:
        if channel is not None:
            times = (0, LATEST) if start is None or end is None else (start, end)
            words[channel] += [(word, *times) for word in _WORD.findall(text.casefold())]
    pairs = {
        channel: [((first, second), start, end) for (first, start, _), (second, _, end) in pairwise(said)]
        for channel, said in words.items()
    }
    originals: list[str] = []
    copies = set()
    for channel in sorted(pairs, key=lambda channel: (-len(pairs[channel]), channel)):
        original = next((other for other in originals if _is_copy(pairs[channel], pairs[other])), None)
        if original is None:
            originals.append(channel)
        else:
            copies.add(channel)
            message = f"channel {quote(channel)} has the speech of channel {quote(original)} again, and is left out"
            draft.warn((), "copied-channel", message)
    return copies


def _is_copy(pairs: list[_Pair], original: list[_Pair]) -> bool:
    needed = max(_LEAST_SHARE * len(original), _FEWEST_PAIRS)
    if len(pairs) < needed:
        return False
    starts, ends = defaultdict(list), defaultdict(list)
    for words, start, end in sorted(original, key=lambda pair: pair[1]):
        starts[words].append(start)
        ends[words].append(end)
    reached = {words: list(accumulate(times, max)) for words, times in ends.items()}
    shared = 0
    for words, start, end in pairs:
        begun = bisect_right(starts.get(words, ()), end - 1)
        shared += begun > 0 and reached[words][begun - 1] > start
    return shared >= needed
