"""The example bundle, with its invented evidence."""

import io
import json
import math
import shutil
import struct
import wave
import zlib
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from mtp_core.adversarial.generating import SAMPLE_OUTPUT, generate_scenarios
from mtp_core.base.files import json_text, write_atomically
from mtp_core.base.json_values import JsonObject
from mtp_core.base.tables import csv_text
from mtp_core.proof.authoring.filling import fill_manifest
from mtp_core.proof.authoring.scaffold import MANIFEST_NAME, scaffold
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.writers import format_transcript
from mtp_fixtures import FOLDER

_CLAIMS = FOLDER / "example/claims.json"

_COPIED = {
    **{f"meeting/{name}": f"example/{name}" for name in ("reference.stm", "notes.json", "true_notes.md")},
    "baselines/previous_release.md": "example/previous_release.md",
    "logs/capture.jsonl": "logs/capture.jsonl",
    "logs/speakers.jsonl": "logs/speakers.jsonl",
}
_SAMPLE_RATE = 8_000
_MISHEARD = {
    "launch": "lunch",
    "fail": "fell",
    "venue": "menu",
    "twelfth": "twelve",
    "card": "cart",
    "beta": "better",
    "four": "for",
    "weeks": "weak",
    "sales": "sails",
    "right": "write",
    "tests": "test",
    "our": "are",
    "refunds": "reforms",
    "churn": "turn",
    "new": "knew",
    "week": "weak",
    "the": "a",
    "it": "at",
    "we": "he",
}


def write_example(folder: Path) -> None:
    manifest = _with_claims(scaffold(), json.loads(_CLAIMS.read_bytes()))
    files = evidence_files()
    for route in manifest["parity_matrix"]:
        files |= route_files(route["id"])
        manifest["recompute"]["routes"][route["id"]] = {
            "hypothesis": f"routes/{route['id']}.vtt",
            "events": f"routes/{route['id']}.csv",
            "baseline": {"hypothesis": "baselines/previous_release.vtt", "events": "baselines/previous_release.csv"},
        }
    for name, content in (files | {MANIFEST_NAME: json_text(manifest).encode()}).items():
        write_atomically(folder / name, content)
    for case in generate_scenarios(folder / "adversarial/cases"):
        sample = folder / "adversarial/cases" / case["class"] / SAMPLE_OUTPUT
        shutil.copytree(sample, folder / "adversarial/outputs" / case["class"])
    fill_manifest(folder / MANIFEST_NAME)


def _with_claims(blank: Any, claims: Any) -> Any:
    """For a list of rows, the claims are by id; `*` holds those of every row, and a new id adds a row."""
    if isinstance(blank, list) and isinstance(claims, dict):
        rows: dict[str, JsonObject] = {row["id"]: row for row in blank if row["id"]}
        for id_ in claims:
            if id_ != "*" and id_ not in rows:
                rows[id_] = blank[0] | {"id": id_}
        return [_with_claims(_with_claims(row, claims.get("*", {})), claims.get(id_, {})) for id_, row in rows.items()]
    if isinstance(blank, dict) and isinstance(claims, dict):
        return blank | {key: _with_claims(blank.get(key), claim) for key, claim in claims.items()}
    return claims


def evidence_files() -> dict[str, bytes]:
    texts = {
        "meeting/product.vtt": _transcript("product", 0.3),
        "baselines/previous_release.vtt": _transcript("previous", 0.95),
        "baselines/previous_release.csv": _events("previous", 1.5),
        "baselines/open_source.vtt": _transcript("open", 0.7, has_names=False),
        "measurements/events.csv": _events("product", 1),
        "measurements/trials.csv": _trials(),
        **_faces_and_frames(),
        "evidence/frontend.log": "2026-03-02T09:00:34Z INFO the consent notice was shown (invented)\n",
        "evidence/trajectories.jsonl": json.dumps({"example": True, "prompt": "Write the notes.", "reply": "…"}) + "\n",
        "evidence/consent.json": json_text({"example": True, "meeting": "launch", "state": "granted"}),
        "evidence/retention.json": json_text({"example": True, "meeting": "launch", "audio": "deleted"}),
    }
    return {
        **{name: (FOLDER / source).read_bytes() for name, source in _COPIED.items()},
        **{name: text.encode() for name, text in texts.items()},
        "evidence/audio.wav": _hum(),
        "evidence/video.y4m": b"YUV4MPEG2 W8 H8 F1:1 Cmono\nFRAME\n" + bytes(range(64)),
        "evidence/screen.png": _grey_pixel(),
    }


def route_files(id_: str) -> dict[str, bytes]:
    random = Random(id_)
    transcript, events = _transcript(id_, random.uniform(0.2, 0.5)), _events(id_, random.uniform(0.8, 1.3))
    return {f"routes/{id_}.vtt": transcript.encode(), f"routes/{id_}.csv": events.encode()}


def _transcript(seed: str, sloppiness: float, *, has_names: bool = True) -> str:
    random = Random(seed)
    rows: list[dict[str, Any]] = []
    frame = read_transcript(FOLDER / "example/reference.stm").frame
    speakers = frame["speaker"].unique(maintain_order=True).to_list()
    for index, (speaker, start, end, text) in enumerate(frame.select("speaker", "start", "end", "text").iter_rows()):
        words = _misheard(text, sloppiness, random)
        if len(words) < 3 and random.random() < sloppiness:
            continue
        # Systems mix up the same hard turns, and a sloppier one more of them.
        if index in (12, 5, 20)[: int(sloppiness * 3.5)]:
            speaker = speakers[speakers.index(speaker) - 1]
        if not has_names:
            speaker = f"SPEAKER_{speakers.index(speaker):02}"
        rows.append(
            {
                "session_id": "launch",
                "speaker": speaker,
                "start_time": round(start / 1e6 + random.uniform(-0.1, sloppiness / 2), 2),
                "end_time": round(end / 1e6 + random.uniform(-0.1, sloppiness), 2),
                "words": " ".join(words),
            }
        )
    for row, following in pairwise(rows):
        if row["speaker"] == following["speaker"]:
            row["end_time"] = min(row["end_time"], following["start_time"])
    return format_transcript(read_transcript(rows), "vtt").decode()


def _misheard(text: str, sloppiness: float, random: Random) -> list[str]:
    """The words, with some replaced and some short ones dropped."""
    words = text.split()
    for index, word in enumerate(words):
        if random.random() < sloppiness:
            words[index] = _MISHEARD.get(word, word)
    return [word for word in words if len(word) > 3 or random.random() > sloppiness / 8]


def _events(seed: str, slowness: float) -> str:
    random, rows = Random(seed), []
    steps = [
        ("speech_end", 0),
        ("turn_detected", 260),
        ("request", 20),
        ("final_transcript", 180),
        ("audio_start", 330),
        ("success", 50),
    ]
    for turn in range(12):
        now = 10_000 * turn
        turn_steps = list(steps)
        if turn % 3 == 0:
            turn_steps += [("barge_in", 900), ("audio_stop", 140)]
        for event, wait in turn_steps:
            now += round(wait * slowness * random.uniform(0.85, 1.15))
            rows.append([turn, event, now, ""])
    rows += [["", "audio", 0, 120_000], ["", "dropout", 61_000, round(200 * slowness)]]
    rows += [["", "meeting_end", 120_000, ""], ["", "first_note", 120_000 + round(3_200 * slowness), ""]]
    return csv_text(["id", "event", "time_ms", "duration_ms"], rows)


def _trials() -> str:
    random = Random("trials")
    rows = [("genuine", round(random.triangular(0.62, 1), 3)) for _ in range(60)]
    rows += [("impostor", round(random.triangular(0.1, 0.8), 3)) for _ in range(140)]
    return csv_text(["label", "score"], rows)


def _faces_and_frames() -> dict[str, str]:
    random = Random("faces")
    faces, scores, truth, predicted = [], [], [], []
    for stream in range(6):
        is_room = stream < 3
        if is_room:
            tracks, no_face = [f"t{stream}0", f"t{stream}1"], "off_screen"
        else:
            tracks, no_face = [f"t{stream}0"], "none"
        for time in range(20):
            speaker = random.choice([*tracks, *tracks, no_face])
            found = _guessed_speaker(speaker, tracks, random)
            seen = _guessed_speaker(speaker, tracks, random)
            truth.append([f"s{stream}", time, len(tracks), speaker, is_room])
            count = len(tracks)
            if random.random() < 0.05:
                count -= 1
            predicted.append([f"s{stream}", time, count, found, is_room or stream == 5, seen, found])
            for seat, track in enumerate(tracks):
                place = f"s{stream},{time},0.{4 * seat + 1},0.2,0.{4 * seat + 4},0.6"
                label, score = "NOT_SPEAKING", random.triangular(0, 0.65)
                if track == speaker:
                    label, score = "SPEAKING_AUDIBLE", score + 0.35
                faces.append(f"{place},{label},{track}\n")
                scores.append(f"{place},SPEAKING_AUDIBLE,{track},{score:.3f}\n")
    header = ["stream", "time", "face_count", "speaker", "room_feed"]
    return {
        "measurements/faces_truth.csv": "".join(faces),
        "measurements/faces_predicted.csv": "".join(scores),
        "measurements/frames_truth.csv": csv_text(header, truth),
        "measurements/frames_predicted.csv": csv_text([*header, "visual_speaker", "acoustic_speaker"], predicted),
    }


def _guessed_speaker(speaker: str, tracks: list[str], random: Random) -> str:
    if random.random() < 0.9:
        return speaker
    return random.choice([*tracks, "off_screen"])


def _hum() -> bytes:
    """As long as the meeting, with a tone for each speaker's turns."""
    frame = read_transcript(FOLDER / "example/reference.stm").frame
    speakers = frame["speaker"].unique(maintain_order=True).to_list()
    times = np.arange(math.ceil(frame["end"].to_numpy().max() / 1e6) * _SAMPLE_RATE) / _SAMPLE_RATE
    samples = np.full(len(times), 128)
    for speaker, start, end in frame.select("speaker", "start", "end").iter_rows():
        is_speaking = (start / 1e6 <= times) & (times < end / 1e6)
        # A triangle wave of whole numbers has the same bytes on every machine.
        period = 40 - 8 * speakers.index(speaker)
        samples[is_speaking] += np.abs(np.flatnonzero(is_speaking) % period - period // 2) - period // 4
    stream = io.BytesIO()
    with wave.open(stream, "wb") as sound:
        sound.setparams((1, 1, _SAMPLE_RATE, 0, "NONE", ""))
        sound.writeframes(samples.astype(np.uint8).tobytes())
    return stream.getvalue()


def _grey_pixel() -> bytes:
    chunks = b"IHDR" + struct.pack(">2I5B", 1, 1, 8, 0, 0, 0, 0), b"IDAT" + zlib.compress(b"\0\x80", 0), b"IEND"
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
