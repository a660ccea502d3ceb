"""SegLST, meeteval's list of segments."""

from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.formats.rows import stated_timing
from mtp_core.transcripts.json_rows import rows_of
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.synthetic import SYNTHETIC_KEY


def detect(source: Source) -> bool:
    if source.has_rows_with("session_id", "words") or source.has_rows_with("session_id", "start_time"):
        return not source.has_rows_with("text") or source.has_rows_with("words")
    return source.has_rows_with("words") and not source.has_rows_with("text")


def read(draft: Draft) -> None:
    rows = rows_of(draft, draft.source.json)
    has_ids = any("session_id" in row.members for row in rows)
    has_words = any("words" in row.members for row in rows)
    for row in rows:
        with draft.at(row.path):
            start, end = None, None
            if row.get("start_time", "end_time") is not None:
                start, end = row.time("start_time"), row.time("end_time")
            if has_ids:
                row.need("session_id")
            if row.get(SYNTHETIC_KEY) is True:
                draft.synthetic.add(row.label("session_id") or draft.recording)
            draft.add(
                row.label("speaker"),
                start,
                end,
                row.text("words") if has_words else "",
                recording=row.label("session_id"),
                timing=stated_timing(row.get("timing")),
                id=row.label("id"),
                keep_wordless=True,
            )
