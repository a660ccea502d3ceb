"""Meetily's `transcripts.json`, or its segments alone. `display_time` is the time of day, and is not read."""

from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.json_rows import Row, has_all, root, rows_of
from mtp_core.transcripts.source import Source

_LISTS = ("segments", "transcripts")


def detect(source: Source) -> bool:
    members = source.members
    is_silent = members.get("segments") == [] and "total_segments" in members
    has_list = any(has_all(members, f"{key}/text", f"{key}/audio_start_time") for key in _LISTS)
    return is_silent or has_list or source.has_rows_with("text", "audio_start_time")


def read(draft: Draft) -> None:
    for segment in _segments(draft):
        with draft.at(segment.path):
            start, end = (_time(segment, key) for key in ("audio_start_time", "audio_end_time"))
            speaker = segment.label("speaker_label", "speaker_id", "speaker")
            draft.add(speaker, start, end, segment.text("text"), id=segment.label("id"))


def _segments(draft: Draft) -> list[Row]:
    if isinstance(draft.source.json, list):
        return rows_of(draft, draft.source.json)
    meeting = root(draft)
    meeting.need(*_LISTS)
    return meeting.rows("segments") or meeting.rows("transcripts")


def _time(segment: Row, key: str) -> int | None:
    if segment.get(key) is None:
        return None
    return segment.time(key)
