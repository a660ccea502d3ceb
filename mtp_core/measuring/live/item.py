"""The waits and the counts of one item, from its log and its reference."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path

from mtp_core.measuring.live.matching import tie_words
from mtp_core.measuring.live.measurements import BYTES, FROM_TIMES, FROM_WORDS
from mtp_core.measuring.live.playback import Reply
from mtp_core.measuring.live.screen import ShownWord
from mtp_core.measuring.live.timeline import Timeline, read_timeline
from mtp_core.measuring.live.turn_ends import EndFinder, Signal, TurnEnds
from mtp_core.measuring.live.turns import SLACK_S, Spoken, spoken_in, why_untimed
from mtp_core.transcripts.transcript import Transcript
from mtp_models.dicts.score_result import LiveCount, LiveItem, LiveWaits

_LEAST_HEARD = 0.25
"""Of a turn's words, right or wrong. A stray `the` does not transcribe a turn."""
_SLIGHT_WORDS = 2


def measure_item(log: Path, reference: Transcript) -> LiveItem:
    """Raises InvalidInput if the log is damaged."""
    timeline = read_timeline(log)
    shown = timeline.screen.final_words()
    labelled = [word for word in shown if word.speaker]
    item: LiveItem = {
        "waits": {},
        "counts": {
            "erasure_rate": _count(timeline.screen.erased, len(shown)),
            "speaker_revision_rate": _share(word.is_relabelled for word in labelled),
            **_connection_counts(timeline),
        },
        "amounts": _bytes(timeline),
        "missing": {},
        "late_ms": [list(pair) for pair in sorted(timeline.late_ms.items())],
        "compression": timeline.is_compressed,
        "unread_messages": timeline.unread_messages,
    }
    if "network" in timeline.begin:
        item["network"] = timeline.begin["network"]
    if reason := why_untimed(reference):
        item["missing"] = dict.fromkeys([*FROM_WORDS, *FROM_TIMES], reason)
        item["waits"]["first_note_latency_ms"] = _first_note(timeline, timeline.begin["audio_seconds"])
        return item
    spoken = spoken_in(reference)
    item["waits"]["first_note_latency_ms"] = _first_note(timeline, spoken.turns[-1].end if spoken.turns else 0)
    meeting = _Meeting(timeline, spoken, shown)
    if spoken.turns and not spoken.words:
        item["missing"] = dict.fromkeys(FROM_WORDS, "the reference has no words")
    else:
        meeting.add_text(item)
    meeting.add_ends(item)
    return item


def _count(errors: float, total: float) -> LiveCount:
    return {"errors": errors, "total": total}


def _share(cases: Iterable[bool]) -> LiveCount:
    listed = list(cases)
    return _count(sum(listed), len(listed))


def _waits(spans: Iterable[tuple[float, float | None]], *, slight: int = 0, early: int = 0) -> LiveWaits:
    """Each span runs from a time in the reference to that of its answer."""
    listed = sorted(spans, key=lambda span: span[0])
    return {
        "from_s": [round(start, 3) for start, _ in listed],
        "ms": [None if end is None else round(1000 * (end - start), 1) + 0.0 for start, end in listed],
        "slight": slight,
        "early": early,
    }


def _connection_counts(timeline: Timeline) -> dict[str, LiveCount]:
    connections, seconds = max(timeline.connections, 1), timeline.begin["audio_seconds"]
    clean = min(sum(close.entry["clean"] for close in timeline.closes), connections)
    lost = sum(end - start for start, end in _undelivered(timeline))
    return {
        "failure_rate": _count(max(connections - clean, int(timeline.has_failed)), connections),
        "retry_rate": _count(connections - 1, connections),
        "retry_count": _count(connections - 1, 1),
        "dropout_rate": _count(round(lost, 3), round(seconds, 3)),
    }


def _undelivered(timeline: Timeline) -> list[tuple[float, float]]:
    """In order, apart from each other, and within the audio."""
    seconds = timeline.begin["audio_seconds"]
    if not timeline.audio_started:
        return [(0, seconds)]
    stretches, done = [], 0.0
    for start, end in sorted(timeline.undelivered):
        if max(start, done) < min(end, seconds):
            stretches.append((max(start, done), min(end, seconds)))
            done = end
    return stretches


def _bytes(timeline: Timeline) -> dict[str, int]:
    """A connection that was never made has no count of its traffic."""
    entries = [dict(close.entry) for close in timeline.closes]
    counts = {name: [value for entry in entries if isinstance(value := entry.get(name), int)] for name in BYTES}
    amounts = {name: sum(values) for name, values in counts.items() if values}
    if amounts.keys() >= {"network_bytes_sent", "network_bytes_received"}:
        amounts["network_bytes"] = amounts["network_bytes_sent"] + amounts["network_bytes_received"]
    return amounts


def _first_note(timeline: Timeline, end_of_speech: float) -> LiveWaits:
    """Notes that come while people talk are not yet those of the meeting."""
    end = timeline.begin["audio_seconds"]
    note = next((time for time in timeline.notes if time >= end_of_speech - SLACK_S), None)
    if note is None:
        return _waits([(end, max(timeline.notes, default=None))], early=len(timeline.notes[:1]))
    if timeline.audio_ended is not None and note >= timeline.audio_ended:
        # The silence that mtp adds to the audio is not the product's delay.
        note -= max(timeline.audio_ended - end, 0)
    return _waits([(min(end, note), note)])


class _Meeting:
    def __init__(self, timeline: Timeline, spoken: Spoken, shown: list[ShownWord]) -> None:
        self.timeline, self.spoken = timeline, spoken
        self.turns, self.said = spoken
        self.heard = {other: shown[position] for position, other in sorted(tie_words(spoken, shown).items())}
        """By the position of a word that was said."""
        self.dropped = {
            index
            for index, turn in enumerate(self.turns)
            if sum(position in self.heard for position in turn.words) < _LEAST_HEARD * len(turn.words)
        }
        self.gives_text = bool(shown or timeline.screen.openings)
        self.floor = [(index, turn) for index, turn in enumerate(self.turns) if not turn.is_aside]

    def _is_slight(self, index: int) -> bool:
        """A word or two that went unheard is an error of recognition, and tells nothing of speed."""
        return self.gives_text and index in self.dropped and len(self.turns[index].words) <= _SLIGHT_WORDS

    def add_text(self, item: LiveItem) -> None:
        first_words = self._first_words()
        finals: list[tuple[float, float | None]] = []
        for index, turn in self.floor:
            heard = [position for position in turn.words if position in self.heard]
            if index in self.dropped:
                if not self._is_slight(index):
                    finals.append((turn.end, None))
                continue
            time = self.heard[heard[-1]].fixed_as(self.said[heard[-1]].text).time
            unheard = turn.words[-1] - heard[-1]
            if not unheard or time >= turn.end:
                finals.append((turn.end, time))
            elif unheard > _SLIGHT_WORDS:
                finals.append((turn.end, None))
        firsts = [
            (turn.start, first_words.get(index))
            for index, turn in self.floor
            if index in first_words or not self._is_slight(index)
        ]
        item["waits"]["first_word_latency_ms"] = _waits(firsts, slight=len(self.floor) - len(firsts))
        item["waits"]["final_transcript_latency_ms"] = _waits(finals, slight=len(self.floor) - len(finals))
        item["counts"]["dropped_turn_rate"] = _share(index in self.dropped for index, _ in self.floor)
        closing = self.timeline.audio_ended
        times = [time for _, time in finals if time is not None]
        item["counts"]["forced_final_rate"] = _share(closing is not None and time >= closing for time in times)
        item["counts"]["lost_word_rate"] = _count(len(set(self._lost_words())), len(self.said))

    def _first_words(self) -> dict[int, float]:
        """By turn: when the first of its words showed."""
        first: dict[int, float] = {}
        for index, turn in self.floor:
            if index not in self.dropped:
                words = [(self.heard[at], self.said[at].text) for at in turn.words if at in self.heard]
                times = [word.shown_as(text).time for word, text in words]
                # A partial of the turn before may have had the same word in the same place.
                first[index] = min((time for time in times if time >= turn.start - SLACK_S), default=max(times))
        self._add_replaced_openings(first)
        return first

    def _add_replaced_openings(self, first: dict[int, float]) -> None:
        """A partial that no final took over was shown all the same. It counts if it opens the next turn to be shown."""
        kept = {word: self.said[position].text for position, word in self.heard.items()}
        turns, done = sorted(self.floor, key=lambda entry: entry[1].start), 0
        for moment, word, text in self.timeline.screen.openings:
            while done < len(turns) and first.get(turns[done][0], float("inf")) <= moment.time:
                done += 1
            if done < len(turns) and not (kept.get(word) == text and word.shown_as(text) == moment):
                index, turn = turns[done]
                if turn.start <= moment.time and self.said[turn.words[0]].text == text:
                    first[index] = moment.time

    def _lost_words(self) -> Iterator[int]:
        """Those in audio that was not delivered, and those that were on their way when a connection broke."""
        gaps = _undelivered(self.timeline)
        starts = [start for start, _ in gaps]
        middles = [(word.start + word.end) / 2 for word in self.said]
        for position, middle in enumerate(middles):
            if (count := bisect_right(starts, middle)) and middle < gaps[count - 1][1]:
                yield position
        in_time = sorted(range(len(middles)), key=middles.__getitem__)
        breaks = [close.time for close in self.timeline.closes if not close.entry["clean"]]
        for time in breaks:
            before = bisect_right(in_time, time, key=middles.__getitem__)
            while before and in_time[before - 1] not in self.heard:
                before -= 1
                yield in_time[before]

    def add_ends(self, item: LiveItem) -> None:
        finder, replies = EndFinder(self.spoken, self.heard), self.timeline.playback.replies()
        by_message = finder.find(self._ends_of_turns())
        by_reply = self._in_order(replies) or finder.find(Signal(reply.sent, reply.start) for reply in replies)
        item["waits"]["end_of_turn_latency_ms"] = self._end_waits(by_message)
        item["waits"]["ttfa_ms"] = self._end_waits(by_reply)
        barge_ins = list(self._barge_ins(replies))
        item["waits"]["barge_in_latency_ms"] = _waits(barge_ins)
        item["counts"]["missed_barge_in_rate"] = _share(stop is None for _, stop in barge_ins)

        ended, cut_off = by_message.ended | by_reply.ended, by_message.cut_off | by_reply.cut_off
        dropped = self.dropped if self.gives_text else set()
        ends_turns = bool(self.timeline.ends_of_turns or replies)
        item["counts"]["missed_turn_rate"] = _share(
            index in dropped or not ends_turns or (turn.needs_end and index not in ended) for index, turn in self.floor
        )
        item["counts"]["missed_handover_rate"] = _share(
            index not in ended for index, turn in self.floor if turn.is_handover
        )
        # A product that ends no turn cuts nobody off, which is no merit.
        signalled = self.floor if ends_turns else []
        item["counts"]["false_cutoff_rate"] = _share(index in cut_off for index, _ in signalled)

    def _ends_of_turns(self) -> Iterator[Signal]:
        screen = self.timeline.screen
        positions = {word: position for position, word in self.heard.items()}
        for moment, final in self.timeline.ends_of_turns:
            words = screen.words_of(screen.by_id[final]) if final in screen.by_id else []
            yield Signal(
                moment, moment.time, max((positions[word] for word in words if word in positions), default=None)
            )

    def _in_order(self, replies: list[Reply]) -> TurnEnds | None:
        """Speech has no words to go by. One reply for each turn, after its end, can only be in their order."""
        if len(replies) != len(self.floor):
            return None
        pairs = list(zip(self.floor, replies, strict=True))
        if any(reply.start < turn.end - SLACK_S for (_, turn), reply in pairs):
            return None
        return TurnEnds({index: reply.start for (index, _), reply in pairs})

    def _end_waits(self, ends: TurnEnds) -> LiveWaits:
        spans, slight, early = [], 0, 0
        for index, turn in self.floor:
            time = ends.ended.get(index)
            if time is not None:
                early += index in ends.cut_off
            elif ends.cut_off.get(index, turn.end) < turn.end and turn.needs_end:
                time = ends.cut_off[index]
            elif not turn.needs_end:
                continue
            elif self._is_slight(index) or (turn.is_soon_followed and index not in self.dropped):
                slight += 1
                continue
            spans.append((turn.end, time))
        return _waits(spans, slight=slight, early=early)

    def _barge_ins(self, replies: list[Reply]) -> Iterator[tuple[float, float | None]]:
        """A reply that outlasts the turn which interrupts it, and is never stopped, has ignored it."""
        starts = [reply.start for reply in replies]
        for _, turn in self.floor:
            count = bisect_right(starts, turn.start)
            if count and (reply := replies[count - 1]).end > turn.start:
                yield turn.start, reply.end if reply.is_stopped or reply.end < turn.end else None
