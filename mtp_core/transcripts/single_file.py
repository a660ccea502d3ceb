"""One file becomes a Transcript."""

import hashlib
from dataclasses import replace

import polars as pl

from mtp_core.base.files import MAX_BYTES, TOO_LARGE
from mtp_core.base.notices import refusal
from mtp_core.transcripts.artifacts import Origin
from mtp_core.transcripts.detection import detect_format
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.formats import FORMATS, JSON
from mtp_core.transcripts.frame import REGION, span_frame
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.transcript import Transcript

_DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def read_file(
    data: bytes | None, path: str, stem: str, *, format: str | None, lenient: bool, encoding: str | None
) -> Transcript:
    """`data` is None for a file past the limit. `stem` is the recording's id if the format has none."""
    if data is None or len(data) > MAX_BYTES:
        raise refusal(path, "input-limit", f"the file {TOO_LARGE}")
    source = Source(data, path, encoding)
    name = format or detect_format(source)
    chosen = FORMATS[name]
    draft = Draft(source, stem.encode(errors="replace").decode().strip() or "transcript", lenient)
    with draft.at(1):
        chosen.read(draft)
    if not data.strip():
        draft.warn(1, "cut-short", "the file is empty, and is read as silence")
    for fault in source.document.faults if chosen.media_type == JSON else ():
        if fault.rule == "duplicate-key":
            draft.damage(fault.path, fault.message)
        else:
            draft.warn(fault.path, "encoding", "half of a UTF-16 surrogate pair was replaced")
    # A turn without words is speech only in a recording that has no words at all, as in RTTM.
    worded = {span.recording for span in draft.spans if span.text}
    spans = [span for span in draft.spans if span.text or span.recording not in worded] if worded else draft.spans
    extension = source.suffix[1:]
    origin = Origin(
        path=path,
        format=name,
        sha256=hashlib.sha256(data).hexdigest(),
        extension=extension if extension.isascii() and extension.isalnum() else "bin",
        media_type=_DOCX if source.is_docx else chosen.media_type,
        platform=chosen.platform,
        has_names=chosen.has_names,
        has_clock_times=draft.has_clock_times,
    )
    recordings = sorted(draft.recordings or [draft.recording])
    return Transcript(
        findings=draft.notices(),
        frame=span_frame(spans, from_first_start=draft.has_clock_times) if draft.frame is None else draft.frame,
        recordings=tuple(recordings),
        unscored=pl.DataFrame(draft.unscored, schema=REGION, orient="row"),
        path=path,
        format=name,
        _origins={
            id_: replace(origin, artifact=draft.artifacts[id_]) if id_ in draft.artifacts else origin
            for id_ in recordings
        },
    )
