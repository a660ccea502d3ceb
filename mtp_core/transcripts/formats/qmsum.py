"""A meeting of the QMSum data set. It has no times."""

from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.json_rows import roots
from mtp_core.transcripts.source import Source


def detect(source: Source) -> bool:
    return "meeting_transcripts" in source.members or source.has_rows_with("meeting_transcripts")


def read(draft: Draft) -> None:
    """QMSum's JSON Lines hold a meeting on each line, with no ids, so those meetings are numbered."""
    meetings = roots(draft)
    for number, meeting in enumerate(meetings, 1):
        recording = draft.recording
        if len(meetings) > 1:
            recording = f"{draft.recording}-{number}"
        draft.recordings[recording] = None
        with draft.at(meeting.path):
            meeting.need("meeting_transcripts")
        # The ids count blank turns too, as the queries' `relevant_text_span` does.
        for turn in meeting.rows("meeting_transcripts"):
            with draft.at(turn.path):
                speaker, text = turn.label("speaker"), turn.text("content")
                draft.add(speaker, None, None, text, recording=recording, id=f"turn-{turn.path[-1]}")
