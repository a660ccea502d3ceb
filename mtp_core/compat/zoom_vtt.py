"""`parse_zoom_vtt`, for programs written against elizaOS's tool. New code is better served by `read_transcript`."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TypedDict

from mtp_core.base.errors import UsageError
from mtp_core.transcripts.artifacts import span_row, speaker_row
from mtp_core.transcripts.cue_blocks import read_cues
from mtp_core.transcripts.cue_text import read_speech
from mtp_core.transcripts.draft import Draft, FrameSpan
from mtp_core.transcripts.formats.cues import WEBVTT, detect_srt, detect_vtt
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.speaker_ids import speaker_ids
from mtp_core.transcripts.speaker_labels import is_speaker, split_labels
from mtp_core.transcripts.times import MILLISECOND, milliseconds
from mtp_models.dicts import meeting_artifact

UNIDENTIFIED = "UNIDENTIFIED"

_LONGEST_LABEL = 80


class ArtifactSegments(TypedDict):
    """The two lists of a meeting artifact that a WebVTT file fills."""

    transcriptSpans: list[meeting_artifact.TranscriptSpan]
    diarizedSpeakers: list[meeting_artifact.DiarizedSpeaker]


@dataclass(frozen=True)
class TranscriptSpan:
    """One cue, or one voice in it."""

    start_ms: int
    end_ms: int
    text: str
    speaker_label: str

    def to_artifact_span(self, span_id: str, speaker_id: str) -> meeting_artifact.TranscriptSpan:
        """A row of `transcriptSpans`, on the stream `stream-0`.

        Args:
            span_id: The row's `id`.
            speaker_id: The row's `speakerId`.
        """
        span = FrameSpan("", self.speaker_label, self.start_ms * MILLISECOND, self.end_ms * MILLISECOND, self.text)
        return span_row(span, span_id, {self.speaker_label: speaker_id})


@dataclass
class ParsedTranscript:
    """The spans of a WebVTT file, in file order."""

    spans: list[TranscriptSpan] = field(default_factory=list)

    @property
    def speaker_labels(self) -> list[str]:
        return list(dict.fromkeys(span.speaker_label for span in self.spans))

    def to_meeting_artifact_segments(self) -> ArtifactSegments:
        """`transcriptSpans` and `diarizedSpeakers`, valid in an artifact that has the stream `stream-0`."""
        ids = speaker_ids(self.speaker_labels)
        spans = [span.to_artifact_span(f"span-{n}", ids[span.speaker_label]) for n, span in enumerate(self.spans)]
        speakers = []
        for label, speaker_id in ids.items():
            if label == UNIDENTIFIED:
                speakers.append(speaker_row(speaker_id, None))
            else:
                speakers.append(speaker_row(speaker_id, label))
        return {"transcriptSpans": spans, "diarizedSpeakers": speakers}


def parse_zoom_vtt(text: str, *, roster: Collection[str] | None = None) -> ParsedTranscript:
    """Read the content of a WebVTT file.

    Args:
        text: The file's content, not its path.
        roster: The participants' names. When it is given, only these count as `Name: ` labels, in any letter case.

    Raises:
        InvalidInput: The text is damaged, or is not WebVTT.
    """
    if not isinstance(text, str):
        raise UsageError("give the file's content as a string; `read_transcript` takes a path or bytes")
    draft = Draft(Source(text.encode(errors="replace"), "<text>"), recording="")
    if not (detect_vtt(draft.source) or detect_srt(draft.source)):
        raise draft.refusal(1, "unknown-format", "this is not WebVTT; give the file's content, not its path")
    known_names: set[str] = set()
    if roster is not None:
        known_names = {name.casefold() for name in roster}

    def is_name(label: str, count: int) -> bool:
        if roster is not None:
            return label.casefold() in known_names
        # The original took any label, so a short one in lower case is still a speaker.
        return is_speaker(label, count) or len(label.split()) <= 2

    speech = read_speech(
        draft, read_cues(draft, WEBVTT), split=partial(split_labels, is_name=is_name, longest=_LONGEST_LABEL)
    )
    draft.notices()
    return ParsedTranscript(
        [
            TranscriptSpan(milliseconds(cue.start), milliseconds(cue.end), said, name or UNIDENTIFIED)
            for cue, name, said in speech
        ]
    )


def iter_speaker_turns(text: str) -> Iterator[TranscriptSpan]:
    """The spans of `parse_zoom_vtt`, one by one.

    Args:
        text: The content of a WebVTT file.
    """
    yield from parse_zoom_vtt(text).spans
