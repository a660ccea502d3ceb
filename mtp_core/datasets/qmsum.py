"""QMSum: a file for each meeting, with queries and their answers. It has no times."""

import json
from collections.abc import Iterator

from mtp_core.datasets.copies import Copy, DataRow
from mtp_core.transcripts.json_rows import Row, root
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.times import Damage

_FIELDS = ("meeting_transcripts", "general_query_list", "specific_query_list", "topic_list")


def read(copy: Copy) -> Iterator[DataRow]:
    for name in copy.find("*.json", "data/ALL/test"):
        draft, rows = copy.draft(name), []
        with draft.at(()):
            rows = list(_queries(root(draft), draft.recording))
        draft.notices()  # Raises if the file is damaged.
        yield from rows


def _queries(meeting: Row, meeting_id: str) -> Iterator[DataRow]:
    content = json.dumps({name: meeting.need(name) for name in _FIELDS}, sort_keys=True).encode()
    # A blank turn gives no span, but keeps its index: the ranges count it.
    turns = [
        {"id": f"turn-{index}", "speaker": turn.label("speaker"), "text": turn.text("content")}
        for index, turn in enumerate(meeting.rows("meeting_transcripts"))
    ]
    artifact = read_transcript(turns, format="rows", name=f"{meeting_id}.json").to_artifact()

    def span_ids(query: Row) -> list[str]:
        try:
            ids = []
            for first, last in query.get("relevant_text_span") or ():
                for index in range(int(first), int(last) + 1):
                    if (turns[index]["text"] or "").strip():
                        ids.append(f"turn-{index}")
            return ids
        except (TypeError, ValueError, IndexError):
            raise Damage("a `relevant_text_span` is not a list of pairs of turn indexes") from None

    topics = [topic.text("topic") for topic in meeting.rows("topic_list")]
    for kind in "general", "specific":
        for index, query in enumerate(meeting.rows(f"{kind}_query_list")):
            yield DataRow(
                meeting=meeting_id,
                part=f"{kind}-{index}",
                artifact=artifact,
                scenario={
                    "query": query.text("query"),
                    "reference_answer": query.text("answer"),
                    "relevant_span_ids": span_ids(query),
                    "reference_topics": topics,
                },
                hashed={
                    "content_sha256": content,
                    "transcript_sha256": json.dumps(meeting.get("meeting_transcripts"), sort_keys=True).encode(),
                    "reference_answer_sha256": query.text("answer").encode(),
                },
            )
