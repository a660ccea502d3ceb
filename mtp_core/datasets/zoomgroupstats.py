"""zoomGroupStats: Zoom's transcript, chat and roster, in files that share a stem."""

import re
from collections.abc import Iterator

from mtp_core.base.tables import find_table
from mtp_core.datasets.copies import Copy, DataRow
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.times import milliseconds, read_clock
from mtp_models.dicts.dataset_scenario import ChatMessage
from mtp_models.dicts.meeting_artifact import MeetingArtifact

_FOLDER = "inst/extdata"
_MESSAGE = re.compile(r"(\d\d:\d\d:\d\d)\t\s*(?:From\s+)?(.*?)\s*:\t(.*)")
_ROSTER = {"name": ("nameoriginalname", "name"), "email": ("useremail",), "minutes": ("totaldurationminutes",)}


def read(copy: Copy) -> Iterator[DataRow]:
    for name in copy.find("*_transcript.vtt", _FOLDER):
        yield _meeting(copy, name.removesuffix("_transcript.vtt"))


def _meeting(copy: Copy, stem: str) -> DataRow:
    transcript = copy.draft(f"{stem}_transcript.vtt").source.data
    roster = _optional_file(copy, stem, "_participants.csv")
    chat = _optional_file(copy, stem, "_chat.txt")
    meeting_id = stem.rpartition("/")[2]
    artifact = read_transcript(transcript, format="vtt", name=f"{meeting_id}.vtt").to_artifact()
    names, roster_bytes = [], None
    if roster:
        names, roster_bytes = _roster(roster), roster.source.data
    messages, chat_bytes = [], None
    if chat:
        messages, chat_bytes = _chat(chat), chat.source.data
    _add_participants(artifact, names)
    return DataRow(
        meeting=meeting_id,
        part=None,
        artifact=artifact,
        scenario={"participants": names, "chat": messages},
        hashed={
            "content_sha256": transcript + (roster_bytes or b""),
            "transcript_sha256": transcript,
            "participants_sha256": roster_bytes,
            "chat_sha256": chat_bytes,
        },
    )


def _optional_file(copy: Copy, stem: str, ending: str) -> Draft | None:
    if stem + ending not in copy.find(f"*{ending}", _FOLDER):
        return None
    return copy.draft(stem + ending)


def _roster(draft: Draft) -> list[str]:
    """The names in the second of the file's two tables. The e-mail addresses are not copied."""
    table = find_table(draft.source.text, _ROSTER, required=["name"])
    if table is None:
        raise draft.refusal(1, "damaged", "no table here has the column `Name (Original Name)`")
    names = [cells["name"].strip() for _, cells in table.rows(draft.damage)]
    draft.notices()
    return list(filter(None, names))


def _chat(draft: Draft) -> list[ChatMessage]:
    messages: list[ChatMessage] = []
    for number, line in enumerate(draft.source.text.split("\n"), 1):
        if match := _MESSAGE.fullmatch(line):
            with draft.at(number):
                messages.append(
                    {"at_ms": milliseconds(read_clock(match[1])), "sender": match[2], "text": match[3].strip()}
                )
        elif line.strip() and messages:
            messages[-1]["text"] += f"\n{line.strip()}"
        elif line.strip():
            draft.damage(number, "a chat line is a time, a tab, `Name:`, a tab and the message")
    draft.notices()
    return messages


def _add_participants(artifact: MeetingArtifact, names: list[str]) -> None:
    """`Ann Lee (Sales)` on the roster speaks as `Ann Lee`, or as the original name in the brackets."""
    artifact["meeting"]["platform"] = "zoom"
    names_by_id = {f"participant-{index}": name for index, name in enumerate(names)}
    artifact["platformParticipants"] = [{"id": id_, "displayName": name} for id_, name in names_by_id.items()]
    for speaker in artifact["diarizedSpeakers"]:
        label = speaker["name"]["displayName"]
        matching_ids = [id_ for id_, name in names_by_id.items() if label in (name, *re.split(r" \(|\)$", name))]
        if matching_ids:
            speaker["platformParticipantIds"] = matching_ids
