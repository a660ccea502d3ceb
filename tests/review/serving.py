"""Small reviews of both kinds, and their page's server."""

import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import mtp_core as mtp
from mtp_core.audio.files import write_audio
from mtp_core.review.server import ReviewServer
from tests.html.pages import MARKUP
from tests.review.meetings import ctm
from tests.support import load, save

# The first word is two UTF-16 units long.
HEARD = {
    "acme": "𝒜 we paint the kiln door today",
    "zenith": "𝒜 we paint the kiln door today",
    "orbit": "𝒜 we faint the kiln door shut today",
}
DRAFT = HEARD["acme"]
ROWS = ["Mina paints the kiln door.", "Omar buys 7 ferry tickets.", f"The roof leaks {MARKUP}"]


def tone(path, seconds):
    write_audio(path, (0.3 * np.sin(np.arange(int(seconds * 8000)) / 5)).astype(np.float32), 8000)


def speech_review(seconds=1.5, **options):
    """Four meetings, each of one short clip."""
    meetings = ["monday", "tuesday", "thursday", "friday"]
    for meeting in meetings:
        tone(f"audio/{meeting}.wav", seconds)
    for name, text in HEARD.items():
        ctm(f"{name}.ctm", [(own, n / 8, n / 8 + 0.1, word) for own in meetings for n, word in enumerate(text.split())])
    return mtp.draw_review([f"{name}.ctm" for name in HEARD], output="review.json", **{"audio": "audio", **options})


def notes_review(**options):
    """Three rows of a system, and one of the reference."""
    turns = [f"Ada: Item {n} of the agenda can wait." for n in range(200)]
    turns[60], turns[150] = "Omar: I buy 2 ferry tickets.", "Mina: I paint the kiln door."
    Path("said.txt").write_text("\n".join([*turns, f"Ada: The roof leaks {MARKUP}"]), encoding="utf-8")
    save(Path("acme.json"), {"summary_claims": ROWS})
    save(Path("reference.json"), {"summary_claims": ["The agenda can wait."]})
    result = mtp.compare_notes({"acme": "acme.json"}, "said.txt", reference="reference.json", checker="lexical")
    return mtp.draw_review(result, output="review.json", **options)


def answers():
    return [item["answer"] for item in load("review.json")["items"]]


@contextmanager
def served():
    with ReviewServer("review.json") as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
