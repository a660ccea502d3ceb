"""Keeping track of the channel of each span and of each unscored stretch, while a NIST file is read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.nist_marks import Choice, NistMarks, SpanMarks, Stretch, nist_marks

_EVERY_CHANNEL = "<NA>"


class ChannelLog:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._channels: list[str] = []
        self._choices: dict[int, Sequence[Choice]] = {}
        self._unscored: dict[str, list[tuple[str, int, int]]] = defaultdict(list)

    def mark_span(self, channel: str, choices: Sequence[Choice] = ()) -> None:
        """Call this after each `draft.add`, which adds no span where there is no speech."""
        if len(self._channels) < len(self._draft.spans):
            if choices:
                self._choices[len(self._channels)] = choices
            self._channels.append(channel.upper())

    def leave_unscored(self, recording: str, channel: str, start: int, end: int) -> None:
        self._unscored[recording].append((channel.upper(), start, end))

    def finish(self) -> None:
        """Give the draft its marks, and the time that is unscored when all channels are heard together."""
        draft = self._draft
        if not (self._choices or self._unscored) and len(channels := set(self._channels)) < 2:
            draft.nist_marks = dict.fromkeys(draft.recordings, NistMarks(channels=tuple(channels)))
            return
        positions = defaultdict(list)
        for position, span in enumerate(draft.spans):
            positions[span.recording].append(position)
        for recording in draft.recordings:
            self._finish_recording(recording, positions[recording])

    def _finish_recording(self, recording: str, positions: list[int]) -> None:
        spans = []
        speech: list[tuple[str, int, int]] = []
        for position in positions:
            span, channel = self._draft.spans[position], self._channels[position]
            marks = SpanMarks(channel, self._choices.get(position, ()))
            spans.append(((span.speaker, span.start, span.end, span.text), marks))
            speech.append((channel, span.start or 0, span.end or 0))
        channels = {channel for channel, _, _ in speech}
        channels |= {channel for channel, _, _ in self._unscored[recording]} - {_EVERY_CHANNEL}
        by_channel = defaultdict(list)
        for channel, start, end in self._unscored[recording]:
            if channel == _EVERY_CHANNEL or len(channels) == 1:
                stretches = [(start, end)]
            else:
                elsewhere = [(first, last) for other, first, last in speech if other != channel and first < end]
                stretches = list(_uncovered(start, end, elsewhere))
            self._draft.unscored += [(recording, *stretch) for stretch in stretches]
            for name in channels:
                if channel in (name, _EVERY_CHANNEL):
                    by_channel[name].append((start, end))
        self._draft.nist_marks[recording] = nist_marks(channels, spans, by_channel)


def _uncovered(start: int, end: int, covers: list[Stretch]) -> Iterator[Stretch]:
    """The parts of a stretch that lie outside the covers, all of which start before its end."""
    for first, last in sorted(covers):
        if first > start:
            yield start, first
        start = max(start, last)
    if start < end:
        yield start, end
