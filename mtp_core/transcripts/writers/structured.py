"""The formats with named fields: meeting artifacts, SegLST, CSV and Parquet."""

import io
import json
from collections.abc import Iterable, Sequence
from decimal import Decimal

from mtp_core.base.json_values import JsonObject
from mtp_core.base.tables import csv_text
from mtp_core.base.wording import json_for_terminals
from mtp_core.transcripts.draft import FrameSpan
from mtp_core.transcripts.formats.parquet import METADATA_KEY
from mtp_core.transcripts.synthetic import SYNTHETIC_KEY
from mtp_core.transcripts.times import SECOND, seconds_text
from mtp_core.transcripts.transcript import Transcript, spans_of, synthetic_recordings


def artifact(transcript: Transcript) -> str:
    documents = list(transcript.to_artifacts().values())
    if len(documents) == 1:
        return json_for_terminals(documents[0], indent=2) + "\n"
    return "".join(json_for_terminals(document) + "\n" for document in documents)


def seglst(transcript: Transcript) -> str:
    synthetic = set(synthetic_recordings(transcript))
    segments = (_segment(span, is_synthetic=span.recording in synthetic) for span in _with_silence(transcript, 0))
    return "[\n" + ",\n".join(map(json_for_terminals, segments)) + "\n]\n"


def csv(transcript: Transcript) -> str:
    header = ["recording", "speaker", "start", "end", "text", "timing", "id"]
    rows: Iterable[Sequence[object]] = (
        (s.recording, s.speaker, _decimal(s.start), _decimal(s.end), s.text, s.timing, s.id)
        for s in _with_silence(transcript, None)
    )
    if marks := dict.fromkeys(synthetic_recordings(transcript), "yes"):
        header.append(SYNTHETIC_KEY)
        rows = ((*row, marks.get(str(row[0]))) for row in rows)
    # Without the byte-order mark, Excel reads UTF-8 as the system's code page.
    text = csv_text(header, rows)
    if text.isascii():
        return text
    return f"\ufeff{text}"


def parquet(transcript: Transcript) -> bytes:
    extras: JsonObject = {"recordings": transcript.recordings, "unscored": transcript.unscored.rows()}
    if synthetic := synthetic_recordings(transcript):
        extras[SYNTHETIC_KEY] = synthetic
    saved = io.BytesIO()
    transcript.frame.write_parquet(saved, metadata={METADATA_KEY: json.dumps(extras)})
    return saved.getvalue()


def _with_silence(transcript: Transcript, time: int | None) -> list[FrameSpan]:
    """The spans, and an empty one for each silent recording."""
    heard = set(transcript.frame["recording"].unique())
    return [
        *spans_of(transcript),
        *(FrameSpan(id_, None, time, time, "") for id_ in transcript.recordings if id_ not in heard),
    ]


def _segment(span: FrameSpan, *, is_synthetic: bool) -> JsonObject:
    segment: JsonObject = {"session_id": span.recording, "speaker": span.speaker or ""}
    if span.start is not None and span.end is not None:
        segment |= {"start_time": span.start / SECOND, "end_time": span.end / SECOND}
    segment["words"] = span.text
    if span.timing == "estimated":
        segment["timing"] = span.timing
    if span.id:
        segment["id"] = span.id
    if is_synthetic:
        segment[SYNTHETIC_KEY] = True
    return segment


def _decimal(time: int | None) -> Decimal | None:
    if time is None:
        return None
    return Decimal(seconds_text(time))
