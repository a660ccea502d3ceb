"""Granola's API note and its desktop segments."""

from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.json_rows import Row, root, rows_of
from mtp_core.transcripts.source import Source

_SIDES = {"microphone": "Me", "speaker": "Them", "system": "Them"}


def detect(source: Source) -> bool:
    members = source.members
    is_note = isinstance(members.get("transcript"), list) or "summary_text" in members
    return is_note or source.has_rows_with("start_timestamp", "text")


def read(draft: Draft) -> None:
    if isinstance(draft.source.json, list):
        _read_segments(draft)
        return
    note = root(draft)
    if note.get("transcript") is None:
        raise draft.refusal((), "unfinished", "this note holds no `transcript`; fetch it again with its transcript")
    for row in note.rows("transcript"):
        with draft.at(row.path):
            speaker = _speaker(row.child("speaker"), "name", "diarization_label")
            draft.add(speaker, row.instant("start_time"), row.instant("end_time"), row.text("text"))


def _read_segments(draft: Draft) -> None:
    rows = rows_of(draft, draft.source.json)
    has_several = len({str(row.get("document_id")) for row in rows if row.get("document_id")}) > 1
    for row in rows:
        with draft.at(row.path):
            start, end = row.instant("start_timestamp"), row.instant("end_timestamp")
            recording = row.label("document_id") if has_several else None
            draft.add(_speaker(row, "detected_speaker_name"), start, end, row.text("text"), recording=recording)
            if row.get("is_final") is False:
                draft.warn(row.path, "interim", "this segment is not final, so a later one may repeat it")


def _speaker(row: Row, *name_keys: str) -> str | None:
    source = row.label("source")
    return row.label(*name_keys) or _SIDES.get(source or "", source)
