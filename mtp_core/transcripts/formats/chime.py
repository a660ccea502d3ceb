"""The transcriptions of CHiME-6 and CHiME-5: SegLST's keys, with times written as `H:MM:SS.cc`."""

from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.json_rows import Row, has_any, rows_of, values_at
from mtp_core.transcripts.recognition import decimal_time
from mtp_core.transcripts.source import Source


def detect(source: Source) -> bool:
    if not source.has_rows_with("words", "start_time"):
        return False
    has_clocks = any(isinstance(time, str) and ":" in time for time in values_at(source.json, "start_time"))
    has_text = any(isinstance(words, str) for words in values_at(source.json, "words"))
    return has_text and (has_clocks or has_any(source.json, "start_time/original"))


def read(draft: Draft) -> None:
    rows = rows_of(draft, draft.source.json)
    recording = None
    for row in rows:
        with draft.at(row.path):
            recording = row.label("session_id", "session") or recording
            start, end = _time(row, "start_time"), _time(row, "end_time")
            draft.add(row.label("speaker"), start, end, row.text("words"), recording=recording)


def _time(row: Row, key: str) -> int:
    """CHiME-5 gives a time for each device, because their clocks drift. `original` is the transcriber's."""
    if isinstance(row.get(key), dict):
        return decimal_time(row.child(key).need("original"))
    return decimal_time(row.need(key))
