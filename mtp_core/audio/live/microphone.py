"""A sound file as the chunks that a microphone would give."""

from collections.abc import Generator
from pathlib import Path

from mtp_core.audio.files import audio_blocks, to_pcm16

CHUNK_S = 0.05
"""The shortest chunk that every vendor takes."""


def chunks_of(path: Path, rate: int) -> Generator[bytes, None, None]:
    """16-bit PCM, read from disk a few seconds at a time. Silence follows it without end."""
    size = 2 * round(rate * CHUNK_S)
    rest = b""
    for block in audio_blocks(path, rate):
        pcm = rest + to_pcm16(block).astype("<i2").tobytes()
        whole = len(pcm) - len(pcm) % size
        for start in range(0, whole, size):
            yield pcm[start : start + size]
        rest = pcm[whole:]
    while True:
        yield rest.ljust(size, b"\0")
        rest = b""
