"""A JSON list of `{id, text}` rows, with speakers and times where they are given."""

from mtp_core.transcripts.draft import Draft, Timing
from mtp_core.transcripts.json_rows import Row, rows_of
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.time_units import correct_milliseconds
from mtp_core.transcripts.times import MILLISECOND, SECOND

_TIME_KEYS = (
    ("startMs", "endMs", MILLISECOND),
    ("start_ms", "end_ms", MILLISECOND),
    ("start", "end", SECOND),
    ("start_time", "end_time", SECOND),
)


def detect(source: Source) -> bool:
    is_lhotse = source.has_rows_with("recording_id", "start", "duration")
    return source.has_rows_with("text") or is_lhotse or (source.is_json and source.json == [])


def read(draft: Draft) -> None:
    rows = rows_of(draft, draft.source.json)
    for row in rows:
        with draft.at(row.path):
            speaker = row.label("speakerId", "speaker_id", "speaker", "speaker_label")
            recording = row.label("recording", "session_id", "recording_id")
            timing = stated_timing(row.get("timing"))
            if "recording_id" in row.members and "duration" in row.members and row.get("text") is None:
                # Lhotse leaves out the text of a turn that is only for diarization.
                draft.add(speaker, *_times(row), "", recording=recording, id=row.label("id"), keep_wordless=True)
                continue
            draft.add(speaker, *_times(row), row.text("text"), recording=recording, timing=timing, id=row.label("id"))
    if all(map(_may_count_milliseconds, rows)):
        correct_milliseconds(draft)


def _may_count_milliseconds(row: Row) -> bool:
    """Whether the row's times are whole numbers, under keys that name no unit."""
    if row.get("startMs", "start_ms") is not None:
        return False
    times = map(row.get, ("start", "end", "start_time", "end_time", "duration"))
    return all(time is None or str(time).isdecimal() for time in times)


def stated_timing(mark: object) -> Timing:
    """The mark that mtp writes on times that are not data. Any other value means nothing."""
    if mark == "estimated":
        return "estimated"
    if mark == "none":
        return "none"
    return "exact"


def _times(row: Row) -> tuple[int | None, int | None]:
    for start, end, unit in _TIME_KEYS:
        if row.get(end) is not None:
            return row.time(start, unit), row.time(end, unit)
        if row.get(start) is None:
            continue
        if unit == SECOND and row.get("duration") is not None:
            return row.time(start), row.time(start) + row.time("duration")
        return row.time(start, unit), None
    return None, None
