"""MeetingBank: a row for each agenda item, as Hugging Face or Zenodo has them, or in `MeetingBank.json`."""

import json
from collections.abc import Iterator

from mtp_core.base.wording import quote
from mtp_core.datasets.copies import Copy, DataRow
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.json_rows import Row, rows_of
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.times import Damage

_NAMES = ("test*.json*", "*rows.jsonl", "MeetingBank.json")


def read(copy: Copy) -> Iterator[DataRow]:
    name = _find_file(copy)
    if name is None:
        return
    draft = copy.draft(name)
    for item, uid in _agenda_items(draft):
        rows = []
        with draft.at(item.path):
            rows.append(_row(item, uid))
        draft.notices()  # Raises if the item is damaged.
        yield from rows
    draft.notices()


def _find_file(copy: Copy) -> str | None:
    patterns = ("*",) if copy.is_one_file() else _NAMES
    for pattern in patterns:
        for folder in "Splits", "Metadata":
            if names := copy.find(pattern, folder):
                return names[0]
    return None


def _agenda_items(draft: Draft) -> Iterator[tuple[Row, str]]:
    """Each item with its id. A file holds a list of items, one item, or meetings by id."""
    document = draft.source.json
    if isinstance(document, list):
        for item in rows_of(draft, document):
            yield item, str(item.get("uid", "id"))
    elif isinstance(document, dict) and "summary" in document:
        item = Row(draft, document)
        yield item, str(item.get("uid", "id"))
    elif isinstance(document, dict):
        for meeting_id in document:
            with draft.at((meeting_id,)):
                items = Row(draft, document).child(meeting_id).child("itemInfo")
                for item_id in items.members:
                    yield items.child(item_id), f"{meeting_id}_{item_id}"


def _row(row: Row, uid: str) -> DataRow:
    if len(parts := uid.split("_", 2)) < 3:
        raise Damage(f"the id {quote(uid)} is not `City_MMDDYYYY_item`")
    summary = row.text("summary", "Summary")
    if row.get("transcripts") is None:
        speech = row.text("transcript", "source").encode()
        transcript = read_transcript(speech, format="text", name="item.txt")
    else:
        turns = [{"speaker": turn.label("speaker"), "text": turn.text("text")} for turn in row.rows("transcripts")]
        speech = json.dumps(turns).encode()
        transcript = read_transcript(speech, format="rows", name="item.json")
    artifact = transcript.to_artifact()
    artifact["artifactId"] = uid
    artifact["meeting"]["id"] = uid
    return DataRow(
        meeting="_".join(parts[:2]),
        part=parts[2],
        artifact=artifact,
        scenario={"reference_summary": summary},
        hashed={
            "content_sha256": json.dumps([speech.decode(), summary]).encode(),
            "transcript_sha256": speech,
            "reference_summary_sha256": summary.encode(),
            "agenda_sha256": None,
        },
    )
