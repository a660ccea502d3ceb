"""What a condition works on: recordings paired with their references, and the user's sounds."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from mtp_core.audio.decoding import audio_error
from mtp_core.audio.files import audio_blocks, is_synthetic
from mtp_core.audio.stress.references import follows_audio, is_marked_synthetic, speech_stretches
from mtp_core.audio.stress.track import Stretch, Track
from mtp_core.audio.suite import SUITE_NAME, read_suite
from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import file_digest, real_path, visible_files
from mtp_core.base.findings import Finding
from mtp_core.base.options import option
from mtp_core.base.wording import printable, quote
from mtp_core.results.conditions import CLEAN
from mtp_core.scoring.pairing import describe_recordings, is_one_recording
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.times import SECOND
from mtp_core.transcripts.transcript import Transcript, origins_of, with_id

SILENT_POWER = 1e-9
"""-90 dB of full scale: the dither of a silent 16-bit file."""

SOUND_SUFFIXES = ".wav .flac .mp3 .m4a .aac .ogg .oga .opus .aif .aiff .wma .sph .mp4 .m4v .mov .mkv .webm".split()
_REFERENCE_OVERHANG_S = 0.5

Details = dict[str, object]
"""What a condition really made."""


@dataclass(frozen=True, eq=False)
class SourceRecording:
    id: str
    path: Path
    reference: Transcript
    is_synthetic: bool

    @property
    def files(self) -> set[Path]:
        """Those of the sound and of the reference."""
        return {self.path, *(Path(origin.path) for origin in origins_of(self.reference))}


def sound_files(path: Path, skipped: Collection[Path] = ()) -> list[Path]:
    """The file itself, or the sound files below a folder."""
    if not path.is_dir():
        path.stat()  # A missing file is reported before any work is done.
        return [path]
    files = [file for file in visible_files(path) if file.suffix.lower() in SOUND_SUFFIXES]
    files = [file for file in files if real_path(file) not in skipped]
    if not files:
        raise UsageError(f"{printable(str(path))} has no sound files; give WAV, FLAC, MP3, M4A, Ogg or MP4")
    return files


def pair_recordings(audio: Path, reference: Transcript, skipped: Collection[Path]) -> list[SourceRecording]:
    """Each sound file with the recording of the same id. A single file pairs with a single recording."""
    if reference.format == "uem":
        raise UsageError(f"{printable(reference.path)} is a UEM, which holds no speech; give a transcript or an RTTM")
    files = sound_files(audio, skipped)
    if not audio.is_dir() and is_one_recording(reference):
        return [_recording(audio, reference)]
    by_id: dict[str, Path] = {}
    for file in files:
        id_ = file.stem
        if audio.is_dir():
            nested_id = file.relative_to(audio).with_suffix("").as_posix()
            if nested_id in reference.recordings:
                id_ = nested_id
        if id_ in by_id:
            raise DataError(printable(f"{file}: {by_id[id_]} is also the recording {quote(id_)}; keep one of them"))
        if id_ not in reference.recordings:
            raise DataError(
                f"{printable(str(file))}: the reference lacks the recording {quote(id_)}; it has "
                f"{describe_recordings(reference.recordings)}. Name each sound file after its recording"
            )
        by_id[id_] = file
    return [_recording(by_id[id_], reference.select(id_)) for id_ in sorted(by_id)]


def unpaired_notices(reference: Transcript, recordings: list[SourceRecording]) -> list[Finding]:
    unpaired = sorted(set(reference.recordings) - {recording.id for recording in recordings})
    if not unpaired:
        return []
    message = f"there is no audio for {describe_recordings(unpaired)}, which the suite leaves out"
    return [Finding(rule="audio-missing", path=reference.path, message=message)]


def clean_recordings(path: Path) -> list[SourceRecording]:
    """The clean items of a suite."""
    path.stat()
    if path.suffix.lower() != ".json" and not (path / SUITE_NAME).exists():
        raise UsageError(f"{printable(str(path))} is not a suite, so it needs {option('reference')}")
    folder, suite = read_suite(path)
    recordings = []
    for item in suite["items"]:
        if item["condition"] != CLEAN:
            continue
        for name, digest in (item["audio"], item["sha256"]), (item["reference"], item.get("reference_sha256")):
            if digest is not None and file_digest(folder / name) != digest:
                raise DataError(printable(f"{folder / name}: has changed since {SUITE_NAME} recorded its hash"))
        reference = read_transcript(folder / item["reference"])
        if len(reference.recordings) > 1:
            raise DataError(f"{printable(reference.path)}: an item's reference must hold one recording")
        reference = with_id(reference, item["source"])
        recordings.append(_recording(folder / item["audio"], reference, item.get("synthetic", False)))
    if not recordings:
        raise DataError(f"{printable(str(path))}: the suite has no item with the condition `{CLEAN}`")
    return recordings


def load_sound(path: Path, sample_rate: int, findings: list[Finding]) -> Track:
    """The file's sound. Raises InvalidInput if it is damaged or silent."""
    track = Track(audio_blocks(path, sample_rate, findings))
    # Lossy codecs and dither leave a few steps of 16 bits in silence.
    if track.peak < 4 / 32768:
        raise audio_error(path, "audio-silent", "is silent")
    return track


def check_fit(recording: SourceRecording, track: Track, sample_rate: int) -> None:
    """Refuse a reference that cannot be the one of this sound."""
    reference, duration_s = recording.reference, track.length / sample_rate
    reference_path = origins_of(reference)[0].path
    if follows_audio(reference):
        # An estimated end may run past the audio without anything being wrong.
        known_end = pl.when(pl.col("timing") == "exact").then("end").otherwise("start")
        end_s = (reference.frame.select(known_end.max()).item() or 0) / SECOND
        if end_s > duration_s + _REFERENCE_OVERHANG_S:
            message = (
                f"lasts {duration_s:.1f} s, but its reference {reference_path} is longer, with speech until "
                f"{end_s:.1f} s; is the audio cut short, or the reference another recording's?"
            )
            raise audio_error(recording.path, "reference-too-long", message)
    if track.power(speech_stretches(reference, sample_rate, track.length)) < SILENT_POWER:
        raise audio_error(recording.path, "audio-silent", f"is silent wherever {reference_path} has speech")


def _recording(path: Path, reference: Transcript, is_listed_synthetic: bool = False) -> SourceRecording:
    is_marked = is_listed_synthetic or is_marked_synthetic(reference) or is_synthetic(path)
    return SourceRecording(reference.recordings[0], path, reference, is_marked)


@dataclass(frozen=True, kw_only=True)
class Materials:
    """What every item of a suite can draw on."""

    sample_rate: int
    recordings: list[SourceRecording]
    files: dict[str, list[Path]]
    """The user's sounds, by the kind of condition that they are for."""
    load: Callable[[Path], Track]
    used: set[tuple[str, Path]] = field(default_factory=set)
    """The kind and path of each of the user's sounds that is in the suite."""


@dataclass(kw_only=True)
class Scene:
    """One item while it is made. A condition replaces `track`, and `reference` too if it adds speech."""

    recording: SourceRecording
    materials: Materials
    rng: np.random.Generator
    track: Track
    reference: Transcript
    is_synthetic: bool
    sources: set[Path]
    """Every file whose sound or words are in the item."""

    @property
    def sample_rate(self) -> int:
        return self.materials.sample_rate

    @property
    def speech(self) -> list[Stretch]:
        return speech_stretches(self.reference, self.sample_rate, self.track.length)
