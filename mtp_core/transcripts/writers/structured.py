"""The formats with named fields: meeting artifacts, SegLST, CSV and Parquet."""

import io
import json
from decimal import Decimal

from mtp_core.base.json_values import JsonObject
from mtp_core.base.tables import csv_text
from mtp_core.base.wording import json_for_terminals
from mtp_core.transcripts.draft import FrameSpan
from mtp_core.transcripts.formats.parquet import METADATA_KEY
from mtp_core.transcripts.times import SECOND, seconds_text
from mtp_core.transcripts.transcript import Transcript, spans_of


def artifact(transcript: Transcript) -> str:
    documents = list(transcript.to_artifacts().values())
    if len(documents) == 1:
        return json_for_terminals(documents[0], indent=2) + "\n"
    return "".join(json_for_terminals(document) + "\n" for document in documents)


def seglst(transcript: Transcript) -> str:
    return "[\n" + ",\n".join(json_for_terminals(_segment(span)) for span in _with_silence(transcript, 0)) + "\n]\n"


def csv(transcript: Transcript) -> str:
    rows = (
        (s.recording, s.speaker, _decimal(s.start), _decimal(s.end), s.text, s.timing, s.id)
        for s in _with_silence(transcript, None)
    )
    # Without the byte-order mark, Excel reads UTF-8 as the system's code page.
    text = csv_text(("recording", "speaker", "start", "end", "text", "timing", "id"), rows)
    if text.isascii():
        return text
    return f"\ufeff{text}"


def parquet(transcript: Transcript) -> bytes:
    extras = {"recordings": transcript.recordings, "unscored": transcript.unscored.rows()}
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


def _segment(span: FrameSpan) -> JsonObject:
    segment: JsonObject = {"session_id": span.recording, "speaker": span.speaker or ""}
    if span.start is not None and span.end is not None:
        segment |= {"start_time": span.start / SECOND, "end_time": span.end / SECOND}
    segment["words"] = span.text
    if span.timing == "estimated":
        segment["timing"] = span.timing
    if span.id:
        segment["id"] = span.id
    return segment


def _decimal(time: int | None) -> Decimal | None:
    if time is None:
        return None
    return Decimal(seconds_text(time))
