"""Spans as the rows of a meeting artifact."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from mtp_core.base.version import __version__
from mtp_core.transcripts.draft import FrameSpan, Word
from mtp_core.transcripts.nist_marks import NistMarks
from mtp_core.transcripts.speaker_ids import speaker_ids
from mtp_core.transcripts.times import milliseconds
from mtp_models.dicts import meeting_artifact
from mtp_models.dicts.meeting_artifact import DiarizedSpeaker, MeetingArtifact, TranscriptSpan

STREAM_ID = "stream-0"

Platform = Literal["google_meet", "teams", "zoom", "unknown"]

_MEDIA_ID = "media-0"


@dataclass(frozen=True, kw_only=True)
class Origin:
    """The file that a recording was read from."""

    path: str
    format: str
    sha256: str
    extension: str
    media_type: str
    platform: Platform
    has_names: bool
    has_clock_times: bool
    is_synthetic: bool = False
    nist_marks: NistMarks = field(default_factory=NistMarks)
    artifact: MeetingArtifact | None = None
    """The whole document, if the file is a meeting artifact."""
    reference: Sequence[FrameSpan] | None = None
    """What was said, if the file has that beside a system's text."""


def build_artifact(recording: str, spans: Sequence[FrameSpan], origin: Origin) -> MeetingArtifact:
    if origin.artifact is not None:
        artifact = copy.deepcopy(origin.artifact)
        artifact["transcriptSpans"].sort(key=lambda span: span["startMs"])
    else:
        artifact = _new_artifact(recording, spans, origin)
    if origin.is_synthetic:
        artifact.setdefault("provenance", {})["syntheticSpeech"] = True
    return artifact


def _new_artifact(recording: str, spans: Sequence[FrameSpan], origin: Origin) -> MeetingArtifact:
    labels = [span.speaker for span in spans]
    for span in spans:
        labels += [word.speaker for word in span.words]
    ids = speaker_ids(label for label in labels if label is not None)
    rows = []
    placeholder_ms = 0
    for span_id, span in zip(span_ids([span.id for span in spans]), spans, strict=True):
        row = span_row(span, span_id, ids, placeholder_ms)
        rows.append(row)
        placeholder_ms = int(row["startMs"]) + 1
    return {
        "schemaVersion": "eliza.meeting_artifact.v1",
        "artifactId": f"{recording}-{origin.sha256[:12]}",
        "meeting": {
            "id": recording,
            "platform": origin.platform,
            "captureMode": "imported_corpus",
            "consent": {"state": "unknown"},
            "retentionPolicy": {"retainAudio": False, "retainTranscript": True, "scope": "owner-private"},
        },
        "media": [
            {
                "id": _MEDIA_ID,
                "url": f"/api/media/{origin.sha256}.{origin.extension}",
                "mimeType": origin.media_type,
                "checksum": origin.sha256,
            }
        ],
        "sourceStreams": [{"id": STREAM_ID, "kind": "imported_corpus_audio", "mediaRefId": _MEDIA_ID}],
        "platformParticipants": [],
        "diarizedSpeakers": [speaker_row(id_, label, is_name=origin.has_names) for label, id_ in ids.items()],
        "entityBindings": [],
        "transcriptSpans": rows,
        "notes": [],
        "actionItems": [],
        "decisions": [],
        "evidenceArtifacts": [],
        "provenance": {"generator": f"mtp {__version__}, from {origin.format}"},
    }


def speaker_row(speaker_id: str, label: str | None, *, is_name: bool = True) -> DiarizedSpeaker:
    """`is_name` says that the label is a name from the platform, and not a number from a model."""
    if not label:
        return {"id": speaker_id, "sourceStreamIds": [STREAM_ID], "status": "unknown"}
    row: DiarizedSpeaker = {"id": speaker_id, "sourceStreamIds": [STREAM_ID], "status": "active"}
    if is_name:
        row["name"] = {"displayName": label, "provenance": "platform", "confidence": 1.0}
    else:
        row["name"] = {"displayName": label, "provenance": "unknown", "confidence": 0.0}
    return row


def span_row(span: FrameSpan, span_id: str, speaker_ids: dict[str, str], placeholder_ms: int = 0) -> TranscriptSpan:
    """An untimed span gets one millisecond at `placeholder_ms`, which only keeps the order."""
    timing = span.timing
    start, end = placeholder_ms, placeholder_ms + 1
    if span.start is not None and span.end is not None:
        start, end = valid_times(span.start, span.end)
        if span.start < 0 or end != milliseconds(span.end):
            timing = "estimated"
    row: TranscriptSpan = {
        "id": span_id,
        "startMs": start,
        "endMs": end,
        "text": span.text,
        "speakerId": "",
        "sourceStreamId": STREAM_ID,
        "words": [_word_row(word, speaker_ids, end) for word in span.words],
    }
    # The key is in the literal above so that it is written before the words.
    if span.speaker is None:
        del row["speakerId"]
    else:
        row["speakerId"] = speaker_ids[span.speaker]
    if timing != "exact":
        row["timing"] = timing
    return row


def valid_times(start: int, end: int) -> tuple[int, int]:
    """In milliseconds, from 0 on and at least 1 ms long."""
    first = max(milliseconds(start), 0)
    return first, max(milliseconds(end), first + 1)


def _word_row(word: Word, speaker_ids: dict[str, str], span_end_ms: int) -> meeting_artifact.Word:
    start, end = valid_times(word.start or 0, word.end or 0)
    if word.start == word.end and start == span_end_ms:
        start, end = start - 1, start  # Widened towards the inside of its span.
    row: meeting_artifact.Word = {"text": word.text, "startMs": start, "endMs": end}
    if word.confidence is not None and 0 <= word.confidence <= 1:
        row["confidence"] = word.confidence
    if word.speaker is not None:
        row["speakerId"] = speaker_ids[word.speaker]
    return row


def span_ids(given: Sequence[str | None]) -> list[str]:
    """Keep the file's ids, which notes may cite. A span whose id is missing or taken gets a new one."""
    taken = set(given)
    ids: dict[str, None] = {}
    for index, id_ in enumerate(given):
        if not id_ or id_.isspace() or id_ in ids:
            id_ = f"span-{index}"
            while id_ in taken:
                id_ += "+"
        ids[id_] = None
    return list(ids)
