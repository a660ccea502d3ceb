"""Reading a live log line by line, and the final transcript that it holds."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

from mtp_core.base.files import permissions_of, write_atomically
from mtp_core.base.findings import refusal
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import listing, quote
from mtp_core.measuring.live.measurements import disturbance_of
from mtp_core.transcripts.captions import Captions, Stretch, add_stretches
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.frame import span_frame
from mtp_core.transcripts.non_speech import without_non_speech
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import LATEST, SECOND
from mtp_core.transcripts.writers import format_transcript
from mtp_core.validation.contracts import get_contract
from mtp_core.validation.engines import DEFAULT_ENGINE, violations
from mtp_core.validation.validator import check_against
from mtp_core.vendors import STREAMS
from mtp_core.vendors.interface import BadMessage, Message
from mtp_models.dicts.live_log import LiveLog

LOG_NAME = "live.jsonl"
TRANSCRIPT_NAME = "transcript.json"

_CONTRACT = "live_log"
_LATEST_S = LATEST / SECOND


class Event(NamedTuple):
    time: float
    """In seconds of audio. Whatever came before the audio has 0."""
    entry: LiveLog
    messages: list[Message] | None
    """What a `message` says in mtp's protocol; None if it breaks its own."""


def read_events(log: Path, *, decodes: bool = True) -> Iterator[Event]:
    """Raises InvalidInput at a line that is damaged, and at the end of a log that is cut short."""
    entries = _entries(log)
    begin = next(entries)
    if begin["protocol"] not in STREAMS:
        raise refusal(str(log), "damaged", f"the protocol is {quote(begin['protocol'])}, not {listing(STREAMS, 'or')}")
    yield Event(0, begin, [])
    stream, zero = STREAMS[begin["protocol"]](), None
    for entry in entries:
        messages: list[Message] | None = []
        if entry["event"] == "connecting":
            stream = STREAMS[begin["protocol"]]()
        elif entry["event"] == "audio_started" and zero is None:
            zero = entry["at"]
        elif entry["event"] == "message" and decodes:
            messages = None
            with suppress(BadMessage):
                text = entry.get("text", "?")  # No protocol has binary messages.
                messages = stream.decode(text) if text.strip() else []
        yield Event(0 if zero is None else entry["at"] - zero, entry, messages)


def _entries(log: Path) -> Iterator[LiveLog]:
    last, number = None, 1
    with log.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            entry = _parsed(line, str(log), number)
            if (last is None) != (entry["event"] == "begin"):
                raise refusal(str(log), "damaged", "a log has one `begin`, on its first line", number)
            if last and (entry["at"] < last["at"] or last["event"] == "end"):
                raise refusal(str(log), "damaged", "this line is out of order", number)
            yield (last := entry)
    if last is None or last["event"] != "end":
        raise refusal(str(log), "damaged", "the log is cut short: it has no `end`", number)


def _parsed(line: bytes, path: str, number: int) -> LiveLog:
    try:
        entry: LiveLog = json.loads(line, parse_constant=_no_number)
        checked = entry
        if isinstance(entry, dict) and isinstance(entry.get("text"), str):
            checked = entry | {"text": ""}  # A product's text may hold what the validator cannot encode.
        is_valid = not any(violations(checked, get_contract(_CONTRACT), DEFAULT_ENGINE))
    except (ValueError, RecursionError):
        raise refusal(path, "damaged", "the line is not JSON", number) from None
    if not is_valid:
        fault = check_against(json.dumps(checked).encode(), _CONTRACT).errors[0]
        raise refusal(path, "damaged", f"{fault.pointer}: {fault.message}".removeprefix(": "), number)
    numbers = (entry["at"], entry.get("audio_seconds", 0), entry.get("end", 0), *entry.get("late_ms", ()))
    if max(numbers) > _LATEST_S:
        raise refusal(path, "damaged", "a time is too large to be true", number)
    return entry


def _no_number(name: str) -> NoReturn:
    raise ValueError(name)


def was_disturbed(log: Path) -> bool:
    """Whether mtp sent the audio too late for the log to give a latency."""
    chunks = Counter(round(late) for entry in _entries(log) for late in entry.get("late_ms", ()))
    return disturbance_of(log.name, chunks.items()) is not None


def final_transcript(log: Path) -> bytes:
    """The finals of all connections, as last revised, as a meeting artifact."""
    connections: list[tuple[float, Captions]] = [(0, Captions())]
    for time, entry, messages in read_events(log):
        if entry["event"] == "connecting":
            connections.append((time, Captions()))
        elif entry["event"] == "connected":  # The product's own clock starts here.
            connections[-1] = time, connections[-1][1]
        for message in messages or ():
            connections[-1][1].take(message)
    draft = Draft(Source(b"", TRANSCRIPT_NAME, None), "transcript", lenient=True)
    add_stretches(draft, (_moved(row, start) for start, captions in connections for row in captions.stretches))
    spans = without_non_speech(draft.spans)
    return format_transcript(read_transcript(span_frame(spans), lenient=True)) if spans else b"[]\n"


def write_final_transcript(log: Path, folder: Path) -> Path:
    write_atomically(folder / TRANSCRIPT_NAME, final_transcript(log), permissions_of(log))
    return folder / TRANSCRIPT_NAME


def _moved(stretch: Stretch, seconds: float) -> Stretch:
    final = _on_audio_clock(stretch.final, seconds)
    if "words" in final:
        final["words"] = [_on_audio_clock(word, seconds) for word in final["words"]]
    stretch.final = final
    return stretch


def _on_audio_clock(timed: JsonObject, seconds: float) -> JsonObject:
    """Times that cannot be true are dropped, and the words are kept."""
    times = {key: timed[key] for key in ("start", "end") if key in timed}
    rest = {key: value for key, value in timed.items() if key not in times}
    in_order = [0, *times.values(), _LATEST_S - seconds]
    if in_order != sorted(in_order):
        return rest
    return rest | {key: round(time + seconds, 6) for key, time in times.items()}
