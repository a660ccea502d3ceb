"""Spans as the rows of a meeting artifact."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

from mtp_core.base.json_values import JsonObject
from mtp_core.base.version import __version__
from mtp_core.transcripts.draft import Span, Word
from mtp_core.transcripts.speaker_ids import speaker_ids
from mtp_core.transcripts.times import milliseconds
from mtp_core.validation.contracts import ARTIFACT, kind_of

STREAM_ID = "stream-0"

_MEDIA_ID = "media-0"


@dataclass(frozen=True, kw_only=True)
class Origin:
    """The file that a recording was read from."""

    path: str
    format: str
    sha256: str
    extension: str
    media_type: str
    platform: str
    has_names: bool
    has_clock_times: bool
    artifact: JsonObject | None = None
    """The whole document, if the file is a meeting artifact."""


def build_artifact(recording: str, spans: Sequence[Span], origin: Origin) -> JsonObject:
    if origin.artifact is not None:
        artifact = copy.deepcopy(origin.artifact)
        artifact["transcriptSpans"].sort(key=lambda span: span["startMs"])
        return artifact
    labels = [*(span.speaker for span in spans), *(word.speaker for span in spans for word in span.words)]
    ids = speaker_ids(label for label in labels if label is not None)
    rows, previous_start = [], -1
    for span_id, span in zip(span_ids([span.id for span in spans]), spans, strict=True):
        rows.append(span_row(span, span_id, ids, placeholder_ms=previous_start + 1))
        previous_start = rows[-1]["startMs"]
    return {
        "schemaVersion": kind_of(ARTIFACT),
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


def speaker_row(speaker_id: str, label: str | None, *, is_name: bool = True) -> JsonObject:
    row: JsonObject = {"id": speaker_id, "sourceStreamIds": [STREAM_ID], "status": "active" if label else "unknown"}
    if label:
        row["name"] = {
            "displayName": label,
            "provenance": "platform" if is_name else "unknown",
            "confidence": float(is_name),
        }
    return row


def span_row(span: Span, span_id: str, speaker_ids: dict[str, str], placeholder_ms: int = 0) -> JsonObject:
    """An untimed span gets one millisecond at `placeholder_ms`, which only keeps the order."""
    timing = span.timing
    start, end = placeholder_ms, placeholder_ms + 1
    if span.start is not None and span.end is not None:
        start, end = valid_times(span.start, span.end)
        if span.start < 0 or end != milliseconds(span.end):
            timing = "estimated"
    row: JsonObject = {"id": span_id, "startMs": start, "endMs": end, "text": span.text}
    if span.speaker is not None:
        row["speakerId"] = speaker_ids[span.speaker]
    row |= {"sourceStreamId": STREAM_ID, "words": [_word_row(word, speaker_ids, end) for word in span.words]}
    return row if timing == "exact" else row | {"timing": timing}


def valid_times(start: int, end: int) -> tuple[int, int]:
    """In milliseconds, from 0 on and at least 1 ms long."""
    first = max(milliseconds(start), 0)
    return first, max(milliseconds(end), first + 1)


def _word_row(word: Word, speaker_ids: dict[str, str], span_end_ms: int) -> JsonObject:
    start, end = valid_times(word.start or 0, word.end or 0)
    if word.start == word.end and start == span_end_ms:
        start, end = start - 1, start  # Widened towards the inside of its span.
    row: JsonObject = {"text": word.text, "startMs": start, "endMs": end}
    if word.confidence is not None and 0 <= word.confidence <= 1:
        row["confidence"] = word.confidence
    if word.speaker is not None:
        row["speakerId"] = speaker_ids[word.speaker]
    return row


def span_ids(given: Sequence[str | None]) -> list[str]:
    """The source's own ids, which notes may cite. A span whose id is missing or taken gets a new one."""
    taken = set(given)
    ids: dict[str, None] = {}
    for index, id_ in enumerate(given):
        if not id_ or id_.isspace() or id_ in ids:
            id_ = f"span-{index}"
            while id_ in taken:
                id_ += "+"
        ids[id_] = None
    return list(ids)
