"""One file becomes a Transcript."""

import hashlib
from dataclasses import replace

import polars as pl

from mtp_core.base.files import MAX_BYTES, TOO_LARGE
from mtp_core.base.notices import Finding, refusal
from mtp_core.transcripts.artifacts import Origin
from mtp_core.transcripts.detection import detect_format
from mtp_core.transcripts.draft import Draft, FrameSpan
from mtp_core.transcripts.failures import check_job
from mtp_core.transcripts.formats import FORMATS, JSON
from mtp_core.transcripts.frame import REGION, span_frame
from mtp_core.transcripts.non_speech import without_non_speech
from mtp_core.transcripts.plausibility import implausibilities
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.synthetic import SYNTHETIC_MESSAGE, SYNTHETIC_RULE
from mtp_core.transcripts.transcript import Transcript

_DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
# mtp's own formats lose nothing, and NIST's have their own marks for what is not scored.
_READ_AS_WRITTEN = ("artifact", "parquet", "stm", "ctm", "rttm", "uem")


def read_file(
    data: bytes | None, path: str, stem: str, *, format: str | None, lenient: bool, encoding: str | None
) -> Transcript:
    """`data` is None for a file past the limit. `stem` is the recording's id if the format has none."""
    if data is None or len(data) > MAX_BYTES:
        raise refusal(path, "input-limit", f"the file {TOO_LARGE}")
    source = Source(data, path, encoding)
    format = format or detect_format(source)
    draft = Draft(source, stem.encode(errors="replace").decode().strip() or "transcript", lenient)
    with draft.at(1):
        FORMATS[format].read(draft)
    draft.tell_namesakes_apart()
    if format not in _READ_AS_WRITTEN:
        draft.spans = without_non_speech(draft.spans)
    if not data.strip():
        draft.warn(1, "cut-short", "the file is empty, and is read as silence")
    if FORMATS[format].media_type == JSON:
        _report_json_faults(draft)
        if format != "artifact":
            check_job(draft)
    findings = [*draft.notices(), *implausibilities(draft.spans or draft.frame_spans, path)]
    frame = draft.frame
    if frame is None:
        frame = span_frame(_speech_only(draft.spans), from_first_start=draft.has_clock_times)
    recordings = sorted(draft.recordings or [draft.recording])
    origin = _origin(draft, format)
    origins = dict.fromkeys(recordings, origin)
    for recording, artifact in draft.artifacts.items():
        origins[recording] = replace(origin, artifact=artifact)
    # A file may hold a million recordings, and they usually share their marks.
    by_marks: dict[int, Origin] = {}
    for recording, marks in draft.nist_marks.items():
        if id(marks) not in by_marks:
            by_marks[id(marks)] = replace(origin, nist_marks=marks)
        origins[recording] = by_marks[id(marks)]
    for recording, said in draft.references.items():
        origins[recording] = replace(origin, reference=said)
    if synthetic := draft.synthetic.intersection(recordings):
        findings.append(Finding(rule=SYNTHETIC_RULE, path=path, message=SYNTHETIC_MESSAGE))
        for recording in synthetic:
            origins[recording] = replace(origins[recording], is_synthetic=True)
    return Transcript(
        findings=findings,
        frame=frame,
        recordings=tuple(recordings),
        unscored=pl.DataFrame(draft.unscored, schema=REGION, orient="row"),
        path=path,
        format=format,
        _origins=origins,
    )


def _report_json_faults(draft: Draft) -> None:
    for fault in draft.source.document.faults:
        if fault.rule == "duplicate-key":
            draft.damage(fault.path, fault.message)
        else:
            draft.warn(fault.path, "encoding", "half of a UTF-16 surrogate pair was replaced")


def _speech_only(spans: list[FrameSpan]) -> list[FrameSpan]:
    """A turn without words is speech only in a recording that has no words at all, as in RTTM."""
    with_words = {span.recording for span in spans if span.text}
    if not with_words:
        return spans
    return [span for span in spans if span.text or span.recording not in with_words]


def _origin(draft: Draft, format: str) -> Origin:
    source = draft.source
    extension = source.suffix.removeprefix(".")
    if not (extension.isascii() and extension.isalnum()):
        extension = "bin"
    return Origin(
        path=source.path,
        format=format,
        sha256=hashlib.sha256(source.data).hexdigest(),
        extension=extension,
        media_type=_DOCX if source.is_docx else FORMATS[format].media_type,
        platform=FORMATS[format].platform,
        has_names=FORMATS[format].has_names,
        has_clock_times=draft.has_clock_times,
    )
