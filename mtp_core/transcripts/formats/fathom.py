"""The JSON of Fathom's API. The transcript that its app copies is stamped text."""

from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.json_rows import has_any, root
from mtp_core.transcripts.recognition import decimal_time
from mtp_core.transcripts.source import Source


def detect_api(source: Source) -> bool:
    return has_any(source.members, "transcript/speaker/display_name") and has_any(
        source.members, "transcript/timestamp"
    )


def read_api(draft: Draft) -> None:
    response = root(draft)
    response.need("transcript")
    for row in response.rows("transcript"):
        with draft.at(row.path):
            speaker = row.child("speaker").label("display_name")
            email = row.child("speaker").label("matched_calendar_invitee_email")
            draft.add(speaker, decimal_time(row.need("timestamp")), None, row.text("text"), person=email)
