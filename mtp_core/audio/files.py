"""Reading any sound file as mono samples, and writing WAV or FLAC. Long files pass through in blocks."""

import itertools
import os
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mtp_core.audio.decoding import (
    SELF_CONTAINED,
    Samples,
    audio_error,
    clip_pieces,
    decode_container,
    decoded,
    lossless_sounds,
    open_container,
)
from mtp_core.audio.mixdown import Mixdown
from mtp_core.base.errors import UsageError
from mtp_core.base.extras import require_extra
from mtp_core.base.files import PathLike
from mtp_core.base.findings import Finding

SYNTHETIC_COMMENT = "Synthetic speech, made by mtp"
FULL_SCALE = 32767 / 32768
"""The highest sample that 16 bits hold."""

_WRITTEN_FORMATS = {".wav": "WAV", ".flac": "FLAC"}


def require_audio() -> None:
    """Raise a UsageError with the install hint unless the `audio` extra is there."""
    for module in ("av", "pyroomacoustics", "soundfile", "soxr"):
        require_extra("audio", module, "Working with sound")


def read_audio(path: PathLike, sample_rate: int, start_s: float = 0, end_s: float | None = None) -> Samples:
    """The sound from `start_s` to `end_s`, or to the file's end, mixed down and resampled."""
    start = max(0, round(start_s * sample_rate))
    parts, position = [np.zeros(0, np.float32)], 0
    for block in audio_blocks(path, sample_rate):
        if position + len(block) > start:
            parts.append(block[max(0, start - position) :])
        position += len(block)
        if end_s is not None and position >= end_s * sample_rate:
            return np.concatenate(parts)[: max(0, round(end_s * sample_rate) - start)]
    return np.concatenate(parts)


def read_clip(path: PathLike, sample_rate: int, start_s: float, end_s: float, length_s: float = 0) -> Samples:
    """As `read_audio`, but it seeks where it can, so damage elsewhere goes unseen. It reads no playlist.

    `length_s` is the file's `duration_of`, if known. It tells whether the times in the file can be trusted.
    """
    require_audio()
    parts = [np.zeros(0, np.float32)]
    for (rate, channels), pieces in itertools.groupby(clip_pieces(path, start_s, end_s, length_s), _form_of):
        mono = Mixdown(channels, rate).mixed(np.concatenate([block for block, _ in pieces], axis=1))
        parts += resampled([_finite(mono, path)], rate, sample_rate)
    return np.concatenate(parts)


def audio_blocks(path: PathLike, sample_rate: int, findings: list[Finding] | None = None) -> Iterator[Samples]:
    """The whole file as mono blocks. Raises InvalidInput if it is empty, cut, damaged, over a limit or not audio.

    Args:
        path: The file.
        sample_rate: Of the blocks.
        findings: Gets a warning if a channel had to be inverted.
    """
    require_audio()
    is_empty, has_inverted = True, False
    for (rate, channels), pieces in itertools.groupby(decoded(path), _form_of):
        is_empty = False
        mixdown = Mixdown(channels, rate)
        blocks = _regrouped(map(itemgetter(0), pieces), rate)
        yield from resampled((_finite(mixdown.mixed(block), path) for block in blocks), rate, sample_rate)
        has_inverted = has_inverted or mixdown.has_inverted
    if is_empty:
        raise audio_error(path, "audio-empty", "is empty, or is not audio: no sound could be read from it")
    if has_inverted and findings is not None:
        message = "its channels have opposite polarity and would cancel, so one was inverted before they were mixed"
        findings.append(Finding(rule="opposite-channels", path=os.fspath(path), message=message))


def resampled(blocks: Iterable[Samples], from_rate: int, to_rate: int) -> Iterator[Samples]:
    """The blocks at another rate, with no delay."""
    import soxr

    if from_rate == to_rate:
        yield from blocks
        return
    stream = soxr.ResampleStream(from_rate, to_rate, 1, dtype="float32")
    for block in blocks:
        yield stream.resample_chunk(block)
    yield stream.resample_chunk(np.zeros(0, np.float32), last=True)


def duration_of(path: PathLike) -> float:
    """The file's length in seconds. Formats other than WAV, FLAC and AIFF are decoded to find it."""
    require_audio()
    lengths = [sound.frames / sound.samplerate for sound in lossless_sounds(path)]
    return float(sum(lengths or (block.shape[1] / rate for block, rate in decode_container(path))))


def stated_duration(path: PathLike) -> float:
    """The length by the file's header, which is quick to read and may be a guess, or 0. It reads no playlist."""
    require_audio()
    if lengths := [sound.frames / sound.samplerate for sound in lossless_sounds(path)]:
        return float(sum(lengths))
    with open_container(path, format_whitelist=SELF_CONTAINED) as container:
        return (container.duration or 0) / 1e6


def is_synthetic(path: PathLike) -> bool:
    """Whether `write_audio` marked the file as synthetic speech."""
    require_audio()
    tags = [sound.comment for sound in lossless_sounds(path)]
    if not tags:
        with open_container(path) as container:
            tags = [*container.metadata.values(), *container.streams.audio[0].metadata.values()]
    return any(SYNTHETIC_COMMENT in tag for tag in tags)


def write_audio(path: PathLike, samples: Samples, sample_rate: int, *, is_synthetic: bool = False) -> None:
    """Write 16-bit mono WAV or FLAC, by the path's suffix, in one step. The same samples give the same bytes."""
    write_blocks(path, [samples], sample_rate, is_synthetic=is_synthetic)


def write_blocks(path: PathLike, blocks: Iterable[Samples], sample_rate: int, *, is_synthetic: bool = False) -> None:
    """As `write_audio`, for sound that comes in blocks. Samples beyond full scale are clipped."""
    require_audio()
    import soundfile

    target = Path(path)
    file_format = _WRITTEN_FORMATS.get(target.suffix.lower())
    if file_format is None:
        raise UsageError(f"{target}: audio is written as .wav or .flac")
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".mtp-{os.urandom(8).hex()}.tmp")
    try:
        with soundfile.SoundFile(os.fsencode(scratch), "w", sample_rate, 1, "PCM_16", format=file_format) as sound:
            if is_synthetic:
                sound.comment = SYNTHETIC_COMMENT
            for block in blocks:
                sound.write(to_pcm16(block))
        scratch.replace(target)
    except soundfile.LibsndfileError as error:
        raise UsageError(f"{target} cannot be written; is the disk full or read-only? {error.error_string}") from None
    finally:
        scratch.unlink(missing_ok=True)


def to_pcm16(samples: Samples) -> NDArray[np.int16]:
    """The samples rounded to 16 bits, and clipped at full scale."""
    scaled: Samples = np.rint(samples * np.float32(32768))
    return scaled.clip(-32768, 32767).astype(np.int16)


def _form_of(piece: tuple[Samples, int]) -> tuple[int, int]:
    block, rate = piece
    return rate, len(block)


def _regrouped(pieces: Iterable[Samples], least_frames: int) -> Iterator[Samples]:
    """A codec's frames are too short to compare channels in."""
    waiting: list[Samples] = []
    frames = 0
    for piece in pieces:
        if not waiting and piece.shape[1] >= least_frames:
            yield piece
            continue
        waiting.append(piece)
        frames += piece.shape[1]
        if frames >= least_frames:
            yield np.concatenate(waiting, axis=1)
            waiting, frames = [], 0
    if waiting:
        yield np.concatenate(waiting, axis=1)


def _finite(block: Samples, path: PathLike) -> Samples:
    if not np.isfinite(block).all():
        raise audio_error(path, "audio-damaged", "has samples that are not finite numbers; export it again")
    return block
