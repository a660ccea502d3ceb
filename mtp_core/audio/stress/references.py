"""One recording's reference: where it has speech, and saving it so that it scores as the original does."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from mtp_core.audio.stress.track import Stretch, merged
from mtp_core.base.errors import DataError
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.times import SECOND
from mtp_core.transcripts.transcript import Transcript, marked_synthetic, origins_of
from mtp_core.transcripts.writers import WRITERS, format_transcript


def to_samples(microseconds: int, sample_rate: int) -> int:
    return round(microseconds * sample_rate / SECOND)


def has_clock_times(reference: Transcript) -> bool:
    return origins_of(reference)[0].has_clock_times


def follows_audio(reference: Transcript) -> bool:
    """Whether every span has times, counted from the start of the audio."""
    return not reference.frame["start"].has_nulls() and not has_clock_times(reference)


def has_words(reference: Transcript) -> bool:
    return bool((reference.frame["text"] != "").any())


def speech_stretches(reference: Transcript, sample_rate: int, length: int) -> list[Stretch]:
    """The samples in which the reference has speech; all of them if it cannot say."""
    stretches = []
    if follows_audio(reference):
        for start, end in reference.frame.select("start", "end").iter_rows():
            stretches.append((max(0, to_samples(start, sample_rate)), min(length, to_samples(end, sample_rate))))
    return merged(stretches) or [(0, length)]


def is_marked_synthetic(reference: Transcript) -> bool:
    """Whether the file of this one recording says that its speech is synthetic."""
    return origins_of(reference)[0].is_synthetic


def without_times(reference: Transcript) -> Transcript:
    frame = reference.frame.with_columns(
        start=pl.lit(None, pl.Int64),
        end=pl.lit(None, pl.Int64),
        timing=pl.lit("none"),
        words=pl.col("words").list.head(0),
    )
    (recording,) = reference.recordings
    origin = replace(origins_of(reference)[0], has_clock_times=False)
    return replace(reference, frame=frame, _origins={recording: origin})


def reference_file(reference: Transcript, *, is_synthetic: bool) -> tuple[str, bytes]:
    """The suffix and content of the most readable file that reads back as this reference."""
    if is_synthetic:
        reference = marked_synthetic(reference)
    faithful = []
    for suffix, content in _candidate_files(reference):
        try:
            saved = read_transcript(content, name=f"reference{suffix}")
        except DataError:
            continue
        if _scores_alike(saved, reference):
            if is_marked_synthetic(saved) == is_synthetic:
                return suffix, content
            faithful.append((suffix, content))
    if faithful:
        return faithful[0]
    if has_clock_times(reference):
        # No written format can say that times count from the first speech, and they must not pass for the audio's.
        reference = without_times(reference)
    return WRITERS["parquet"].suffix, format_transcript(reference, "parquet")


def _candidate_files(reference: Transcript) -> Iterator[tuple[str, bytes]]:
    (origin,) = origins_of(reference)
    if origin.has_clock_times and Path(origin.path).is_file():
        yield Path(origin.path).suffix, Path(origin.path).read_bytes()
    formats = ["seglst", "parquet", "artifact"]
    if origin.format == "rttm":
        formats.insert(0, "rttm")
    elif follows_audio(reference):
        formats.insert(0, "stm")
    for name in formats:
        yield WRITERS[name].suffix, format_transcript(reference, name)


def _scores_alike(saved: Transcript, reference: Transcript) -> bool:
    return (
        len(saved.recordings) == 1
        and (saved.recordings == reference.recordings or has_clock_times(saved))
        and has_clock_times(saved) == has_clock_times(reference)
        and saved.frame.drop("recording", "id").equals(reference.frame.drop("recording", "id"))
        and saved.unscored.equals(reference.unscored)
    )
