"""What one file holds, and the transcript of any number of files.

polars takes a millisecond to make a frame, however small it is. So the files of a corpus get one frame between them.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import polars as pl

from mtp_core.base.findings import Finding
from mtp_core.transcripts.artifacts import Origin
from mtp_core.transcripts.draft import FrameSpan
from mtp_core.transcripts.frame import REGION, span_frame
from mtp_core.transcripts.transcript import Transcript, origin_with_id, origins_of

_Row = TypeVar("_Row", FrameSpan, tuple[str, int, int])


@dataclass(frozen=True, kw_only=True, eq=False)
class Part:
    speech: list[FrameSpan] | pl.DataFrame
    """The spans as they were read, or their finished frame."""
    from_first_start: bool = False
    """Whether the spans' times have yet to be counted from the first speech."""
    unscored: list[tuple[str, int, int]]
    origins: dict[str, Origin]
    """By recording, in order."""
    findings: list[Finding]
    path: str
    format: str

    @classmethod
    def of(cls, transcript: Transcript) -> "Part":
        return cls(
            speech=transcript.frame,
            unscored=transcript.unscored.rows(),
            origins=dict(zip(transcript.recordings, origins_of(transcript), strict=True)),
            findings=transcript.findings,
            path=transcript.path,
            format=transcript.format,
        )

    @cached_property
    def by_recording(self) -> dict[str, "Part"]:
        speech: dict[str, list[FrameSpan] | pl.DataFrame] = {}
        if isinstance(self.speech, pl.DataFrame):
            speech |= {frame["recording"][0]: frame for frame in self.speech.partition_by("recording")}
        else:
            speech |= _by_first_field(self.speech)
        unscored = _by_first_field(self.unscored)
        return {
            id_: replace(self, speech=speech.get(id_, []), unscored=unscored.get(id_, []), origins={id_: origin})
            for id_, origin in self.origins.items()
        }

    def with_id(self, recording: str) -> "Part":
        """For a part with one recording."""
        (origin,) = self.origins.values()
        speech = self.speech
        if isinstance(speech, list):
            speech = [FrameSpan(recording, *span[1:]) for span in speech]
        elif recording not in self.origins:
            speech = speech.with_columns(recording=pl.lit(recording))
        unscored = [(recording, start, end) for _, start, end in self.unscored]
        return replace(self, speech=speech, unscored=unscored, origins={recording: origin_with_id(origin, recording)})


def _by_first_field(rows: list[_Row]) -> dict[str, list[_Row]]:
    groups: dict[str, list[_Row]] = {}
    for row in rows:
        groups.setdefault(row[0], []).append(row)
    return groups


def transcript_of(parts: list[Part], path: str, findings: list[Finding]) -> Transcript:
    """One transcript of parts that share no recording."""
    origins = {recording: origin for part in parts for recording, origin in part.origins.items()}
    formats = {part.format for part in parts}
    return Transcript(
        frame=_frame(parts),
        recordings=tuple(sorted(origins)),
        unscored=pl.DataFrame([row for part in parts for row in part.unscored], schema=REGION, orient="row"),
        findings=[*findings, *(notice for part in parts for notice in part.findings)],
        path=path,
        format=formats.pop() if len(formats) == 1 else "mixed",
        _origins=origins,
    )


def _frame(parts: list[Part]) -> pl.DataFrame:
    frames = []
    by_clock: dict[bool, list[FrameSpan]] = {}
    for part in parts:
        if isinstance(part.speech, pl.DataFrame):
            frames.append(part.speech)
        else:
            by_clock.setdefault(part.from_first_start, []).extend(part.speech)
    frames += [span_frame(spans, from_first_start=from_first_start) for from_first_start, spans in by_clock.items()]
    if len(frames) < 2:
        return frames[0] if frames else span_frame([])
    return pl.concat(frames).sort("recording", maintain_order=True)
