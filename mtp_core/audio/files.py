"""Reading any sound file as mono samples, and writing WAV or FLAC. Long files pass through in blocks."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mtp_core.base.errors import UsageError
from mtp_core.base.extras import require_extra
from mtp_core.base.files import PathLike
from mtp_core.base.notices import InvalidInput, Notice

if TYPE_CHECKING:
    from av.container import InputContainer
    from soundfile import SoundFile

Samples: TypeAlias = NDArray[np.float32]
"""Mono sound, with full scale at 1."""

SYNTHETIC_COMMENT = "Synthetic speech, made by mtp"
FULL_SCALE = 32767 / 32768
"""The highest sample that 16 bits hold."""

_BLOCK = 2**17
_WRITTEN_FORMATS = {".wav": "WAV", ".flac": "FLAC"}
# libsndfile reads a cut file without complaint, and only its log tells.
_CUT_CHUNK = re.compile(r"^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", re.MULTILINE)
# A program that writes to a pipe cannot know the size, and declares about 2 or 4 GiB.
_UNKNOWN_SIZES = (range(0x7FFF0000, 0x80010000), range(0xFFFF0000, 2**32))
_UNKNOWN_FRAMES = 2**62
_LENGTH_TOLERANCE_S = 0.25
_SHORTEST_GAP_S = 0.05
_LONGEST_GAP_S = 3600


def require_audio() -> None:
    """Raise a UsageError with the install hint unless the `audio` extra is there."""
    for module in ("av", "pyroomacoustics", "soundfile", "soxr"):
        require_extra("audio", module, "Working with sound")


def audio_error(path: PathLike, rule: str, message: str) -> InvalidInput:
    """The error for a sound file that cannot be used."""
    return InvalidInput([Notice(severity="error", rule=rule, path=os.fspath(path), message=message)])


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


def audio_blocks(path: PathLike, sample_rate: int) -> Iterator[Samples]:
    """The whole file as mono blocks. Raises InvalidInput if it is empty, cut, damaged or not audio."""
    require_audio()
    import soxr

    resampler, file_rate = None, None
    for block, rate in _decoded(path):
        if file_rate is None:
            file_rate = rate
            if rate != sample_rate:
                resampler = soxr.ResampleStream(rate, sample_rate, 1, dtype="float32")
        if rate != file_rate:
            raise audio_error(path, "audio-damaged", "changes its sample rate midway; convert it to one rate")
        if not np.isfinite(block).all():
            raise audio_error(path, "audio-damaged", "has samples that are not finite numbers; export it again")
        if resampler is not None:
            block = resampler.resample_chunk(block)
        yield block
    if file_rate is None:
        raise audio_error(path, "audio-empty", "is empty, or is not audio: no sound could be read from it")
    if resampler is not None:
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def duration_of(path: PathLike) -> float:
    """The file's length in seconds. Formats other than WAV, FLAC and AIFF are decoded to find it."""
    require_audio()
    sound = _open_lossless(path)
    if sound is None:
        return sum(len(block) / rate for block, rate in _decoded(path))
    with sound:
        return float(sound.frames / sound.samplerate)


def is_synthetic(path: PathLike) -> bool:
    """Whether `write_audio` marked the file as synthetic speech."""
    require_audio()
    sound = _open_lossless(path)
    if sound is not None:
        with sound:
            return SYNTHETIC_COMMENT in sound.comment
    with _open_container(path) as container:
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


def _decoded(path: PathLike) -> Iterator[tuple[Samples, int]]:
    """Mono blocks at the file's rate, each with that rate."""
    sound = _open_lossless(path)
    if sound is None:
        return _decode_container(path)
    return _decode_lossless(sound, path)


def _open_lossless(path: PathLike) -> "SoundFile | None":
    """The open file, or None if it is left to FFmpeg, which knows the start-up delay of each lossy codec."""
    import soundfile

    with open(path, "rb") as stream:
        start = stream.read(4)
    if not start:
        raise audio_error(path, "audio-empty", "is empty (0 bytes)")
    if start not in (b"RIFF", b"RF64", b"fLaC", b"FORM"):
        return None
    try:
        sound = soundfile.SoundFile(Path(path))
    except soundfile.LibsndfileError:
        return None
    if sound.frames > _UNKNOWN_FRAMES:
        sound.close()
        return None
    for declared, present in _CUT_CHUNK.findall(sound.extra_info):
        if int(declared) > int(present) + 1 and not any(int(declared) in sizes for sizes in _UNKNOWN_SIZES):
            sound.close()
            raise _cut(path, f"it has {int(present):,} of the {int(declared):,} bytes of sound that it declares")
    return sound


def _decode_lossless(sound: "SoundFile", path: PathLike) -> Iterator[tuple[Samples, int]]:
    import soundfile

    frames = 0
    with sound:
        try:
            while len(block := sound.read(_BLOCK, dtype="float32", always_2d=True)):
                frames += len(block)
                yield _mixed_down(block.T), sound.samplerate
        except soundfile.LibsndfileError:
            pass  # The count below reports it.
        if frames < sound.frames:
            raise _cut(path, f"it cannot be read to the end of its {sound.frames / sound.samplerate:.1f} s")


def _open_container(path: PathLike) -> "InputContainer":
    import av

    # av 18 refuses a tag that is not UTF-8 unless it is told otherwise. av 19 takes any tag, and has no such argument.
    lenient: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
    try:
        # With only this protocol, a playlist that poses as a sound file cannot reach the network.
        container: InputContainer = av.open(os.path.abspath(path), options={"protocol_whitelist": "file"}, **lenient)
    except av.FFmpegError:
        message = "is not audio, or is cut short; give WAV, FLAC, MP3, M4A, Ogg or a video with sound"
        raise audio_error(path, "audio-unreadable", message) from None
    if not container.streams.audio:
        container.close()
        raise audio_error(path, "audio-unreadable", "is not audio: it has no sound track")
    return container


def _decode_container(path: PathLike) -> Iterator[tuple[Samples, int]]:
    import av

    with _open_container(path) as container:
        to_float = av.AudioResampler(format="fltp")
        origin_s = (container.start_time or 0) / av.time_base
        position_s = 0.0
        try:
            for frame in container.decode(container.streams.audio[0]):
                # A player is silent where the track starts after the picture, or pauses. The reference's times agree.
                gap_s = 0.0
                if frame.time is not None:
                    gap_s = frame.time - origin_s - position_s
                if gap_s > _LONGEST_GAP_S:
                    raise _cut(path, f"its clock jumps by {gap_s:.0f} s after {position_s:.1f} s")
                if gap_s > _SHORTEST_GAP_S:
                    yield np.zeros(round(gap_s * frame.sample_rate), np.float32), frame.sample_rate
                    position_s += gap_s
                for converted in to_float.resample(frame):
                    position_s += converted.samples / converted.sample_rate
                    yield _mixed_down(np.asarray(converted.to_ndarray(), np.float32)), converted.sample_rate
        except (av.FFmpegError, ValueError) as error:
            if isinstance(error, InvalidInput):
                raise
            raise _cut(path, f"it cannot be decoded after {position_s:.1f} s") from None
        declared_s = _declared_seconds(container)
        if position_s < declared_s - _LENGTH_TOLERANCE_S:
            raise _cut(path, f"it has {position_s:.1f} s of the {declared_s:.1f} s that it declares")
        if container.format.name == "ogg" and not _has_last_ogg_page(path):
            raise _cut(path, f"it stops after {position_s:.1f} s, in the middle of a page")


def _declared_seconds(container: "InputContainer") -> float:
    """The length that the file's header states, or 0 if FFmpeg could only guess it from the bit rate."""
    import av

    stream, name = container.streams.audio[0], container.format.name
    # FFmpeg gives an MP3 a start time only if it has the header that also counts its frames.
    is_stated = "mp4" in name or (name == "mp3" and bool(stream.start_time))
    if is_stated and stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if "matroska" in name and len(container.streams) == 1:
        return (container.duration or 0) / av.time_base
    return 0


def _has_last_ogg_page(path: PathLike) -> bool:
    """Whether the file's last page is whole. Ogg states no length (RFC 3533, section 6)."""
    with open(path, "rb") as stream:
        stream.seek(max(0, os.path.getsize(path) - 2**16))
        tail = stream.read()
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < 27:
        return False
    header_size = 27 + page[26]
    return len(page) >= header_size + sum(page[27:header_size])


def _mixed_down(channels: Samples) -> Samples:
    mono: Samples = channels[0]
    # Faster than `mean`, which is slow across interleaved channels.
    for channel in channels[1:]:
        mono = mono + channel
    return mono / np.float32(len(channels))


def _cut(path: PathLike, symptom: str) -> InvalidInput:
    return audio_error(path, "audio-damaged", f"is cut short or damaged: {symptom}; copy or export it again")
