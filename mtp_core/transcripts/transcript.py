"""A transcript: the span frame, and what is known about where it came from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from mtp_core.base.errors import UsageError
from mtp_core.base.findings import Finding
from mtp_core.base.options import for_caller
from mtp_core.base.wording import check_choice, counted
from mtp_core.transcripts.artifacts import Origin, build_artifact
from mtp_core.transcripts.draft import FrameSpan, Word
from mtp_core.transcripts.frame import span_frame
from mtp_models.dicts.meeting_artifact import MeetingArtifact
from mtp_models.dicts.score_result import InputFile


@dataclass(frozen=True, kw_only=True, eq=False)
class Transcript:
    """The speech of any number of recordings. `read_transcript` makes one."""

    frame: pl.DataFrame
    """One row per span, by recording and start. Times are integer microseconds."""
    recordings: tuple[str, ...]
    """Every recording's id, silent ones included."""
    unscored: pl.DataFrame = field(repr=False)
    """The time that an STM or RTTM file excludes from scoring: recording, start, end."""
    findings: list[Finding]
    path: str
    format: str
    """The format's name, or `mixed` for a folder of several."""
    _origins: Mapping[str, Origin] = field(repr=False)
    _input: InputFile | None = field(default=None, repr=False)
    """The file and options that give this transcript again, if there are any."""

    def select(self, recording: str) -> "Transcript":
        """The transcript of one recording.

        Args:
            recording: An id from `recordings`.
        """
        check_choice("recording", recording, self.recordings)
        is_selected = pl.col("recording") == recording
        frame, unscored = self.frame.filter(is_selected), self.unscored.filter(is_selected)
        return replace(self, frame=frame, unscored=unscored, recordings=(recording,), _input=None)

    def to_artifact(self, recording: str | None = None) -> MeetingArtifact:
        """A valid meeting artifact, as parsed JSON.

        Args:
            recording: An id from `recordings`. It is needed only when there are several.
        """
        if recording is not None:
            return self.select(recording).to_artifact()
        if len(self.recordings) > 1:
            count = counted(len(self.recordings), "recording")
            raise UsageError(f"the transcript holds {count}; name one, or call `to_artifacts()`")
        (artifact,) = self.to_artifacts().values()
        return artifact

    def to_artifacts(self) -> dict[str, MeetingArtifact]:
        """The artifact of each recording, by its id."""
        by_recording: dict[str, list[FrameSpan]] = {recording: [] for recording in self.recordings}
        for span in spans_of(self):
            by_recording[span.recording].append(span)
        return {
            recording: build_artifact(recording, spans, self._origins[recording])
            for recording, spans in by_recording.items()
        }


def spans_of(transcript: Transcript) -> Iterator[FrameSpan]:
    for *columns, words in transcript.frame.iter_rows():
        yield FrameSpan._make((*columns, [Word(**word) for word in words]))


def with_id(transcript: Transcript, recording: str) -> Transcript:
    """The transcript of one recording, under a new id."""
    if len(transcript.recordings) > 1 or not recording.strip():
        select = for_caller(command="--recording", library="Transcript.select")
        raise UsageError(f"a new id needs some text, and one recording; pick that with {select}")
    (origin,) = origins_of(transcript)
    return replace(
        transcript,
        frame=transcript.frame.with_columns(recording=pl.lit(recording)),
        unscored=transcript.unscored.with_columns(recording=pl.lit(recording)),
        recordings=(recording,),
        _origins={recording: origin_with_id(origin, recording)},
        _input=None,
    )


def origin_with_id(origin: Origin, recording: str) -> Origin:
    if not origin.artifact:
        return origin
    artifact = origin.artifact.copy()
    artifact["meeting"] = {**artifact["meeting"], "id": recording}
    return replace(origin, artifact=artifact)


def as_reference(transcript: Transcript) -> Transcript:
    """A file with both what was said and a system's text gives the first as a reference, and else the second."""
    said = {id_: spans for id_ in transcript.recordings if (spans := transcript._origins[id_].reference) is not None}
    if not said:
        return transcript
    references = span_frame([span._replace(recording=id_) for id_, spans in said.items() for span in spans])
    others = transcript.frame.filter(~pl.col("recording").is_in(list(said)))
    return replace(transcript, frame=pl.concat([references, others]).sort("recording", maintain_order=True))


def origins_of(transcript: Transcript) -> list[Origin]:
    return [transcript._origins[recording] for recording in transcript.recordings]


def synthetic_recordings(transcript: Transcript) -> list[str]:
    return [recording for recording in transcript.recordings if transcript._origins[recording].is_synthetic]


def marked_synthetic(transcript: Transcript) -> Transcript:
    """The transcript, such that the files written from it say that its speech is synthetic."""
    origins = {id_: replace(transcript._origins[id_], is_synthetic=True) for id_ in transcript.recordings}
    return replace(transcript, _origins=origins)


def digests_of(*transcripts: Transcript) -> dict[str, str]:
    """The SHA-256 of each file, as it was when it was read."""
    return {origin.path: origin.sha256 for transcript in transcripts for origin in origins_of(transcript)}
