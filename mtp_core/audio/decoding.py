"""Decodes a sound file with libsndfile or FFmpeg, and refuses one that is damaged or over a limit."""

import itertools
import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mtp_core.audio.joined_files import Damaged, Part, PartReader, is_joined_container, is_unknown_size, parts_of
from mtp_core.base.files import PathLike
from mtp_core.base.findings import Finding, InvalidInput

if TYPE_CHECKING:
    from av.container import InputContainer
    from soundfile import SoundFile

Samples: TypeAlias = NDArray[np.float32]
"""Mono sound, with full scale at 1."""

_BLOCK = 2**17
# libsndfile reads a cut file without complaint, and only its log tells.
_CUT_CHUNK = re.compile(r"^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", re.MULTILINE)
_UNKNOWN_FRAMES = 2**62
_LENGTH_TOLERANCE_S = 0.25
_SHORTEST_GAP_S = 0.05
_LONGEST_GAP_S = 3600
_HOUR_S = 3600
_LONGEST_S = 12 * _HOUR_S
_FEWEST_BYTES_PER_S = 40
"""Beyond an hour. Opus needs 750 for speech, so a smaller file is nearly all digital silence."""
_SAMPLE_RATES = range(4000, 768001)
_MOST_CHANNELS = 64
_MOST_PARTS = 20_000
# FFmpeg's names. Its other formats include playlists, which make it read the files that they name.
SELF_CONTAINED = "aac,ac3,aiff,amr,asf,au,avi,caf,flac,flv,matroska,mov,mp3,mpeg,mpegts,nistsphere,ogg,w64,wav"
_WARM_UP_S = 1
"""A lossy decoder needs the frames before the first one that it gets right."""


def audio_error(path: PathLike, rule: str, message: str) -> InvalidInput:
    """The error for a sound file that cannot be used."""
    return InvalidInput([Finding(severity="error", rule=rule, path=os.fspath(path), message=message)])


def decoded(path: PathLike) -> Iterator[tuple[Samples, int]]:
    """Blocks with a row for each channel, each with its rate."""
    is_lossless = False
    for sound in lossless_sounds(path):
        is_lossless = True
        yield from _decode_lossless(sound, path)
    if not is_lossless:
        yield from decode_container(path)


def clip_pieces(path: PathLike, start_s: float, end_s: float, length_s: float) -> Iterator[tuple[Samples, int]]:
    position_s = 0.0
    for sound in lossless_sounds(path):
        rate = sound.samplerate
        first, last = (min(max(0, round((time - position_s) * rate)), sound.frames) for time in (start_s, end_s))
        if first < last:
            try:
                sound.seek(first)
                yield sound.read(last - first, dtype="float32", always_2d=True).T, rate
            except RuntimeError:
                raise _cut(path, f"it cannot be read at {start_s:.1f} s") from None
        position_s += sound.frames / rate
    if position_s:
        return
    for time_s, block, rate in _timed_blocks(path, start_s, length_s):
        if time_s >= start_s + position_s + _SHORTEST_GAP_S:
            gap_s = min(time_s, end_s) - start_s - position_s
            yield np.zeros((len(block), round(gap_s * rate)), np.float32), rate
            position_s += gap_s
        if time_s >= end_s:
            return
        block = block[:, max(0, round((start_s - time_s) * rate)) : round((end_s - time_s) * rate)]
        if block.size:
            position_s += block.shape[1] / rate
            yield block, rate


def _timed_blocks(path: PathLike, start_s: float, length_s: float) -> Iterator[tuple[float, Samples, int]]:
    """Blocks from some time before `start_s`, each with its own start and its rate."""
    import av

    with open_container(path, format_whitelist=SELF_CONTAINED) as container:
        if start_s > _WARM_UP_S and _can_seek(container, path, length_s):
            origin_s, to_float = (container.start_time or 0) / av.time_base, av.AudioResampler(format="fltp")
            try:
                container.seek(round((origin_s + start_s - _WARM_UP_S) * av.time_base))
                for frame in container.decode(container.streams.audio[0]):
                    _check_form(path, frame.sample_rate, frame.layout.nb_channels)
                    if frame.time is None:
                        raise _cut(path, f"it has no times at {start_s:.1f} s")
                    for converted in to_float.resample(frame):
                        block = np.asarray(converted.to_ndarray(), np.float32)
                        yield frame.time - origin_s, block, converted.sample_rate
            except av.FFmpegError:
                raise _cut(path, f"it cannot be decoded at {start_s:.1f} s") from None
            return
    time_s = 0.0
    for block, rate in decode_container(path):
        yield time_s, block, rate
        time_s += block.shape[1] / rate


def _can_seek(container: "InputContainer", path: PathLike, length_s: float) -> bool:
    name = container.format.name.split(",")[0]
    if name in ("aac", "mp3"):
        return True  # They store no times, so FFmpeg counts their frames.
    if name not in ("matroska", "mov", "ogg") or (name == "ogg" and _is_chained_ogg(path)):
        return False
    # Pieces that were joined without encoding them again overlap in time, so they hold more sound than they state.
    return not container.duration or length_s < container.duration / 1e6 + _LENGTH_TOLERANCE_S


def _check_form(path: PathLike, rate: int, channels: int) -> None:
    if rate not in _SAMPLE_RATES:
        limits = f"{_SAMPLE_RATES[0]:,} to {_SAMPLE_RATES[-1]:,}"
        raise audio_error(path, "input-limit", f"has a sample rate of {rate:,} Hz, outside the limits of {limits}")
    if channels > _MOST_CHANNELS:
        raise audio_error(path, "input-limit", f"has {channels} channels, and the limit is {_MOST_CHANNELS}")


def _check_length(path: PathLike, seconds: float) -> None:
    if seconds > _LONGEST_S:
        raise audio_error(path, "input-limit", f"lasts over the limit of {_LONGEST_S // _HOUR_S} hours; split it")
    if seconds > _HOUR_S and (size := os.path.getsize(path)) < seconds * _FEWEST_BYTES_PER_S:
        message = (
            f"unpacks to over {seconds / _HOUR_S:.1f} hours from {size:,} bytes, too few to hold speech; "
            f"beyond an hour, the limit is {_FEWEST_BYTES_PER_S} bytes for each second; cut out its silence"
        )
        raise audio_error(path, "input-limit", message)


def lossless_sounds(path: PathLike) -> Iterator["SoundFile"]:
    """Each part of the file, open until the next is taken.

    There are none if the file is left to FFmpeg, which knows the start-up delay of each lossy codec.
    """
    with open(path, "rb") as stream:
        size = os.fstat(stream.fileno()).st_size
        if not size:
            raise audio_error(path, "audio-empty", "is empty (0 bytes)")
        try:
            parts = list(itertools.islice(parts_of(stream), _MOST_PARTS + 1))
        except Damaged as symptom:
            raise _cut(path, str(symptom)) from None
        if len(parts) > _MOST_PARTS:
            raise audio_error(path, "input-limit", f"is joined from more than the limit of {_MOST_PARTS:,} files")
        seconds = 0.0
        for part in parts:
            sound = _open_part(stream, part, is_plain=part == Part(0, size))
            if sound is None and len(parts) == 1:
                return
            if sound is None:
                raise _cut(path, f"it is several files joined, and the one after {seconds:.1f} s cannot be read")
            with sound:
                _check_whole(sound, path)
                _check_form(path, sound.samplerate, sound.channels)
                seconds += sound.frames / sound.samplerate
                _check_length(path, seconds)
                yield sound


def _open_part(stream: BinaryIO, part: Part, *, is_plain: bool) -> "SoundFile | None":
    import soundfile

    try:
        sound = soundfile.SoundFile(os.fsencode(stream.name) if is_plain else PartReader(stream, part))
    except soundfile.LibsndfileError:
        return None
    if sound.frames > _UNKNOWN_FRAMES:
        sound.close()
        return None
    return sound


def _check_whole(sound: "SoundFile", path: PathLike) -> None:
    for declared, present in _CUT_CHUNK.findall(sound.extra_info):
        if int(declared) > int(present) + 1 and not is_unknown_size(int(declared)):
            raise _cut(path, f"it has {int(present):,} of the {int(declared):,} bytes of sound that it declares")


def _decode_lossless(sound: "SoundFile", path: PathLike) -> Iterator[tuple[Samples, int]]:
    import soundfile

    frames = 0
    try:
        while len(block := sound.read(_BLOCK, dtype="float32", always_2d=True)):
            frames += len(block)
            yield block.T, sound.samplerate
    except soundfile.LibsndfileError:
        pass  # The count below reports it.
    if frames < sound.frames:
        raise _cut(path, f"it cannot be read to the end of its {sound.frames / sound.samplerate:.1f} s")


def open_container(path: PathLike, **options: str) -> "InputContainer":
    import av

    # av 18 refuses a tag that is not UTF-8 unless it is told otherwise. av 19 takes any tag, and has no such argument.
    lenient: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
    try:
        # With only this protocol, a playlist that poses as a sound file cannot reach the network.
        options["protocol_whitelist"] = "file"
        container: InputContainer = av.open(os.path.abspath(path), options=options, **lenient)
    except av.FFmpegError:
        message = "is not audio, or is cut short; give WAV, FLAC, MP3, M4A, Ogg or a video with sound"
        raise audio_error(path, "audio-unreadable", message) from None
    if not container.streams.audio:
        container.close()
        raise audio_error(path, "audio-unreadable", "is not audio: it has no sound track")
    return container


def decode_container(path: PathLike) -> Iterator[tuple[Samples, int]]:
    import av

    with open_container(path) as container, open(path, "rb") as stream:
        if is_joined_container(stream, container.format.name):
            message = "is more than one file, joined end to end, and those after the first cannot be read; split it"
            raise audio_error(path, "audio-damaged", message)
        to_float = av.AudioResampler(format="fltp")
        origin_s = (container.start_time or 0) / av.time_base
        position_s = 0.0
        try:
            for frame in container.decode(container.streams.audio[0]):
                rate, channels = frame.sample_rate, frame.layout.nb_channels
                _check_form(path, rate, channels)
                # A player is silent where the track starts after the picture, or pauses. The reference's times agree.
                gap_s = 0.0
                if frame.time is not None:
                    gap_s = frame.time - origin_s - position_s
                if gap_s > _LONGEST_GAP_S:
                    raise _cut(path, f"its clock jumps by {gap_s:.0f} s after {position_s:.1f} s")
                _check_length(path, position_s + gap_s)
                if gap_s > _SHORTEST_GAP_S:
                    for missing in range(round(gap_s * rate), 0, -_BLOCK):
                        yield np.zeros((channels, min(missing, _BLOCK)), np.float32), rate
                    position_s += gap_s
                for converted in to_float.resample(frame):
                    position_s += converted.samples / converted.sample_rate
                    yield np.asarray(converted.to_ndarray(), np.float32), converted.sample_rate
        except (av.FFmpegError, ValueError) as error:
            if isinstance(error, InvalidInput):
                raise
            raise _cut(path, f"it cannot be decoded after {position_s:.1f} s") from None
        declared_s = _declared_seconds(container)
        if declared_s > origin_s:
            declared_s -= origin_s  # A piece of a live stream keeps the stream's clock, and may declare when it ends.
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


def _last_ogg_page(path: PathLike) -> bytes:
    with open(path, "rb") as stream:
        stream.seek(max(0, os.path.getsize(path) - 2**16))
        tail = stream.read()
    return tail[tail.rfind(b"OggS\0") :]


def _is_chained_ogg(path: PathLike) -> bool:
    """Each link of a chain has its own serial number, and its own clock."""
    with open(path, "rb") as stream:
        return stream.read(18)[14:] != _last_ogg_page(path)[14:18]


def _has_last_ogg_page(path: PathLike) -> bool:
    """Whether the file's last page is whole. Ogg states no length (RFC 3533, section 6)."""
    page = _last_ogg_page(path)
    if len(page) < 27:
        return False
    header_size = 27 + page[26]
    return len(page) >= header_size + sum(page[27:header_size])


def _cut(path: PathLike, symptom: str) -> InvalidInput:
    return audio_error(path, "audio-damaged", f"is cut short or damaged: {symptom}; copy or export it again")
