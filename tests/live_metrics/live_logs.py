"""References and live logs with known delays."""

import base64
import json

import numpy as np

import mtp_core as mtp
from mtp_core.measuring.live.item import measure_item
from mtp_core.measuring.live.measurements import pool

TEXTS = [
    "Good morning everyone, let us start with the budget.",
    "The numbers for March look better than we feared.",
    "Who is going to call the supplier?",
    "I can do that on Thursday after lunch.",
    "Then we only need a date for the launch.",
    "Let us say the first week of June.",
]


def meeting(texts=TEXTS, length=2.0, gap=0.6):
    """Lines of speaker, start, end and text. Two people take turns."""
    starts = [1 + index * (length + gap) for index in range(len(texts))]
    return [("AB"[n % 2], round(starts[n], 3), round(starts[n] + length, 3), text) for n, text in enumerate(texts)]


def reference_of(lines):
    rows = [
        {"session_id": "m", "speaker": who, "start_time": a, "end_time": b, "words": text} for who, a, b, text in lines
    ]
    return mtp.read_transcript(rows)


def partial(text, **more):
    return {"type": "partial", "text": text, **more}


def final(text, **more):
    return {"type": "final", "text": text, **more}


END = {"type": "end_of_turn"}
STOP = {"type": "stop_audio"}


def speech(seconds, silence=0.0):
    samples = np.concatenate([np.zeros(round(16000 * silence)), np.full(round(16000 * seconds), 5000)])
    return {"type": "audio", "pcm": base64.b64encode(samples.astype("<i2").tobytes()).decode()}


def captions(lines, delay, heard=str):
    """A product that shows a first word, a final and an end of turn, each `delay` seconds late."""
    messages = []
    for who, start, end, text in lines:
        messages.append((start + delay, partial(heard(text).split()[0], speaker=who)))
        messages += [(end + delay, final(heard(text), speaker=who, start=start, end=end)), (end + delay, END)]
    return messages


def closed(clean=True, **more):
    return {"event": "closed", "clean": clean, "payload_bytes_sent": 1000, "payload_bytes_received": 50, **more}


def write_log(
    path,
    messages,
    seconds,
    *,
    late_ms=(1.0,) * 100,
    protocol="mtp",
    failure=None,
    sha256="0" * 64,
    ended=None,
    traffic=None,
    network="clean",
):
    """`messages` has times in the audio, each with a message, a raw line, or an entry of the log."""
    last = max([seconds, *(time for time, _ in messages)]) + 3
    entries = [(0, {"event": "audio_started"}), (0, {"event": "sent", "late_ms": list(late_ms)})]
    counts = {"network_bytes_sent": traffic, "network_bytes_received": traffic} if traffic else {}
    for time, message in messages:
        if "event" not in message or isinstance(message, str):
            message = {"event": "message", "text": message if isinstance(message, str) else json.dumps(message)}
        entries.append((time, message))
    entries += [
        (ended or last, {"event": "audio_ended"}),
        (last, closed(**counts)),
        (last, {"event": "end", "failure": failure}),
    ]
    begin = {"kind": "mtp.live_log.v1", "protocol": protocol, "audio_sha256": sha256, "audio_seconds": seconds}
    begin["network"] = network
    lines = [{"event": "begin", "at": 0, **begin}, {"event": "connecting", "at": 0}, {"event": "connected", "at": 7}]
    lines += [entry | {"at": round(7 + time, 6)} for time, entry in sorted(entries, key=lambda pair: pair[0])]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return path


def measured(folder, lines, messages, reference=None, **options):
    log = write_log(folder / "live.jsonl", messages, max(end for _, _, end, _ in lines) + 1, **options)
    return pool({"m": measure_item(log, reference or reference_of(lines))})


def values(pooled, *names):
    return [pooled[name].value for name in names]
