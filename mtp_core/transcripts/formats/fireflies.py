"""Fireflies: the `sentences` of its GraphQL API, and the JSON that its web app downloads."""

from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.json_rows import Row, has_any, root, rows_of, values_at
from mtp_core.transcripts.recognition import decimal_time
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import Damage


def detect(source: Source) -> bool:
    members = source.members
    if has_any(members, "data/transcript/sentences", "data/transcripts/sentences"):
        return True
    if has_any([members, *values_at(members, "transcript")], "sentences/speaker_name", "sentences/raw_text"):
        return True
    return source.has_rows_with("sentence", "startTime") and not source.has_rows_with("text")


def read(draft: Draft) -> None:
    if isinstance(draft.source.json, list):
        _read_sentences(rows_of(draft, draft.source.json), draft.recording)
        return
    meetings = _meetings(root(draft))
    for meeting in meetings:
        with draft.at(meeting.path):
            if meeting.get("sentences") is None:
                message = "this meeting has no `sentences`; ask for them, once Fireflies has processed it"
                raise draft.refusal(meeting.path, "unfinished", message)
            recording = draft.recording
            if len(meetings) > 1:
                recording = meeting.label("id", "title") or ""
                if not recording or recording in draft.recordings:
                    raise Damage("each of several meetings needs an `id` of its own")
            draft.recordings[recording] = None
            _read_sentences(meeting.rows("sentences"), recording)


def _meetings(response: Row) -> list[Row]:
    if response.get("sentences") is not None:
        return [response]
    if response.get("data") is not None:
        response = response.child("data")
    if response.get("transcript") is not None:
        return [response.child("transcript")]
    return response.rows("transcripts") or [response]


def _read_sentences(sentences: list[Row], recording: str) -> None:
    """The API gives seconds, and the download gives `MM:SS`."""
    for row in sentences:
        with row.draft.at(row.path):
            start, end = None, None
            if row.get("start_time", "startTime") is not None:
                start = decimal_time(row.get("start_time", "startTime"))
            if row.get("end_time", "endTime") is not None:
                end = decimal_time(row.get("end_time", "endTime"))
            speaker = row.label("speaker_name", "speaker_id")
            text = row.text("text", "sentence", "raw_text")
            row.draft.add(speaker, start, end, text, recording=recording, person=row.label("speaker_id"))
