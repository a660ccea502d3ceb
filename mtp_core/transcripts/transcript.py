"""A transcript: the span frame, and what is known about where it came from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from mtp_core.base.errors import UsageError
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import Notice
from mtp_core.base.wording import check_choice, counted
from mtp_core.transcripts.artifacts import Origin, build_artifact
from mtp_core.transcripts.draft import Span, Word


@dataclass(frozen=True, kw_only=True, eq=False)
class Transcript:
    """The speech of any number of recordings. `read_transcript` makes one."""

    frame: pl.DataFrame
    """One row per span, by recording and start. Times are integer microseconds."""
    recordings: tuple[str, ...]
    """Every recording's id, silent ones included."""
    unscored: pl.DataFrame = field(repr=False)
    """The time that an STM file excludes from scoring: recording, start, end."""
    findings: list[Notice]
    path: str
    format: str
    """The format's name, or `mixed` for a folder of several."""
    _origins: Mapping[str, Origin] = field(repr=False)
    _input: JsonObject | None = field(default=None, repr=False)
    """The contract's `InputFile`, if reading that again gives this transcript."""

    def select(self, recording: str) -> "Transcript":
        """One recording alone."""
        check_choice("recording", recording, self.recordings)
        own = pl.col("recording") == recording
        frame, unscored = self.frame.filter(own), self.unscored.filter(own)
        return replace(self, frame=frame, unscored=unscored, recordings=(recording,), _input=None)

    def to_artifact(self, recording: str | None = None) -> JsonObject:
        """A valid meeting artifact, as parsed JSON. Name the recording if there are several."""
        if recording is None and len(self.recordings) > 1:
            count = counted(len(self.recordings), "recording")
            raise UsageError(f"the transcript holds {count}; name one, or call `to_artifacts()`")
        (artifact,) = (self if recording is None else self.select(recording)).to_artifacts().values()
        return artifact

    def to_artifacts(self) -> dict[str, JsonObject]:
        """The artifact of each recording, by its id."""
        spans: dict[str, list[Span]] = {recording: [] for recording in self.recordings}
        for span in spans_of(self):
            spans[span.recording].append(span)
        return {recording: build_artifact(recording, own, self._origins[recording]) for recording, own in spans.items()}


def spans_of(transcript: Transcript) -> Iterator[Span]:
    for *columns, words in transcript.frame.iter_rows():
        yield Span._make((*columns, [Word(**word) for word in words]))


def with_id(transcript: Transcript, recording: str) -> Transcript:
    if len(transcript.recordings) > 1 or not recording.strip():
        raise UsageError("a new id needs some text, and one recording; pick that with `--recording`")
    (origin,) = origins_of(transcript)
    if origin.artifact:
        origin = replace(origin, artifact=origin.artifact | {"meeting": origin.artifact["meeting"] | {"id": recording}})
    frame, unscored = (own.with_columns(recording=pl.lit(recording)) for own in (transcript.frame, transcript.unscored))
    return replace(
        transcript, frame=frame, unscored=unscored, recordings=(recording,), _origins={recording: origin}, _input=None
    )


def origins_of(transcript: Transcript) -> list[Origin]:
    return [transcript._origins[recording] for recording in transcript.recordings]


def digests_of(*transcripts: Transcript) -> dict[str, str]:
    """The SHA-256 of each file, as it was when it was read."""
    return {origin.path: origin.sha256 for transcript in transcripts for origin in origins_of(transcript)}
