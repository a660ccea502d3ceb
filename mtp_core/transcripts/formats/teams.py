"""The JSON that Teams keeps with a recording, or its `entries` alone."""

from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.json_rows import has_all, root, rows_of
from mtp_core.transcripts.recognition import decimal_time
from mtp_core.transcripts.source import Source


def detect(source: Source) -> bool:
    members = source.members
    if "entries" in members and "stream.office.com" in str(members.get("$schema")):
        return True
    is_list = source.has_rows_with("text", "startOffset", "speakerDisplayName")
    return is_list or has_all(members, "entries/text", "entries/startOffset", "entries/endOffset")


def read(draft: Draft) -> None:
    if isinstance(draft.source.json, list):
        entries = rows_of(draft, draft.source.json)
    else:
        root(draft).need("entries")
        entries = root(draft).rows("entries")
    for entry in entries:
        with draft.at(entry.path):
            start, end = (decimal_time(entry.need(key)) for key in ("startOffset", "endOffset"))
            speaker, person = entry.label("speakerDisplayName", "speakerId"), entry.label("speakerId")
            draft.add(speaker, start, end, entry.text("text"), id=entry.label("id"), person=person)
