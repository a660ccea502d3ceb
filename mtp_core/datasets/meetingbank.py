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
    found = (
        copy.find(name, folder)
        for name in (["*"] if copy.is_one_file() else _NAMES)
        for folder in ("Splits", "Metadata")
    )
    for name in next(filter(None, found), [])[:1]:
        draft = copy.draft(name)
        for row, uid in _items(draft):
            items = []
            with draft.at(row.path):
                items.append(_row(row, uid))
            draft.notices()
            yield from items
        draft.notices()


def _items(draft: Draft) -> Iterator[tuple[Row, str]]:
    document = draft.source.json
    if isinstance(document, list) or (isinstance(document, dict) and "summary" in document):
        rows = rows_of(draft, document) if isinstance(document, list) else [Row(draft, document)]
        yield from ((row, str(row.get("uid", "id"))) for row in rows)
        return
    for meeting_id in document if isinstance(document, dict) else ():
        with draft.at((meeting_id,)):
            items = Row(draft, document).child(meeting_id).child("itemInfo")
            yield from ((items.child(item_id), f"{meeting_id}_{item_id}") for item_id in items.members)


def _row(row: Row, uid: str) -> DataRow:
    if len(parts := uid.split("_", 2)) < 3:
        raise Damage(f"the id {quote(uid)} is not `City_MMDDYYYY_item`")
    summary = row.text("summary", "Summary")
    if row.get("transcripts") is None:
        said, layout = row.text("transcript", "source").encode(), "text"
    else:
        turns = [{"speaker": turn.label("speaker"), "text": turn.text("text")} for turn in row.rows("transcripts")]
        said, layout = json.dumps(turns).encode(), "rows"
    artifact = read_transcript(said, format=layout, name=f"item.{'txt' if layout == 'text' else 'json'}").to_artifact()
    return DataRow(
        meeting="_".join(parts[:2]),
        part=parts[2],
        artifact=artifact | {"artifactId": uid, "meeting": artifact["meeting"] | {"id": uid}},
        scenario={"reference_summary": summary},
        hashed={
            "content_sha256": json.dumps([said.decode(), summary]).encode(),
            "transcript_sha256": said,
            "reference_summary_sha256": summary.encode(),
            "agenda_sha256": None,
        },
    )
