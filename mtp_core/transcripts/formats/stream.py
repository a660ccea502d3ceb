"""The saved messages of a live protocol: mtp's own, or a vendor's. Speechmatics' are read with its other results."""

from itertools import islice
from typing import TYPE_CHECKING

from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.failed_jobs import report_stop
from mtp_core.transcripts.formats.rows import has_own_columns
from mtp_core.transcripts.json_rows import Row, roots
from mtp_core.transcripts.source import Source

if TYPE_CHECKING:
    from mtp_core.vendors.interface import Stream

_SAMPLE_SIZE = 200
_TEXT_KEYS = ("text", "transcript", "channel")


def detect(source: Source) -> bool:
    return _protocol(source) is not None


def _protocol(source: Source) -> "type[Stream] | None":
    messages = source.json if isinstance(source.json, list) else [source.json]
    typed = (message for message in messages if isinstance(message, dict) and "type" in message)
    sample = list(islice((message for message in typed if message["type"] != "partial"), _SAMPLE_SIZE))
    if not sample:
        return None
    from mtp_core.vendors import NATIVE, STREAMS  # Every JSON file is looked at here, and few need these.

    found = next((stream for message in sample for stream in STREAMS.values() if stream.recognises(message)), None)
    if found is STREAMS[NATIVE] and any(map(has_own_columns, sample)):
        return None
    return found


def read(draft: Draft) -> None:
    from mtp_core.transcripts.captions import Captions, add_stretches

    if not (protocol := _protocol(draft.source)):
        raise draft.refusal((), "unknown-format", "the file has no message of a live protocol that mtp knows")
    stream, captions = protocol(), Captions()
    rows = roots(draft)
    has_failed = has_text = False
    timed_finals: dict[tuple[object, ...], JsonObject] = {}
    for row in rows:
        for message in _decoded(stream, row):
            has_text |= "text" in message
            if message["type"] == "error":
                has_failed = True
                report_stop(row, message["text"])
            elif _is_repeated(message, timed_finals, stream.restarts):
                captions.partial = None
            else:
                captions.take(message, row.path)
    if not has_text and (unread := next((row for row in rows if row.get(*_TEXT_KEYS)), None)):
        draft.damage(unread.path, f"the type {quote(unread.get('type'))} is not known, and no other message has text")
    add_stretches(draft, captions.stretches)
    if (captions.partial or stream.is_cut_short) and not has_failed:
        text = "the stream stops before its end; interim results are left out, and its last words may be missing"
        draft.warn(rows[-1].path, "cut-short", text)
    if stream.restarts:
        _drop_times(draft, stream.restarts + 1)


def _decoded(stream: "Stream", row: Row) -> list[JsonObject]:
    from mtp_core.vendors.interface import BadMessage

    try:
        return stream.decode(row.members)
    except BadMessage as damage:
        row.draft.damage(row.path, str(damage))
        return []


def _is_repeated(message: JsonObject, earlier: dict[tuple[object, ...], JsonObject], connection: int) -> bool:
    """A message that was saved twice. Nobody says the same words twice at one time."""
    if message["type"] != "final" or "id" in message or "start" not in message:
        return False
    key = (connection, *map(message.get, ("channel", "speaker", "start", "end", "text")))
    return earlier.setdefault(key, message) is not message


def _drop_times(draft: Draft, connections: int) -> None:
    """The file does not say when a later connection began, and sorting by its times would shuffle the words."""
    draft.spans = [span._replace(start=None, end=None, timing="none", words=()) for span in draft.spans]
    text = f"the file holds {connections} connections, and the times and the speakers' labels start again in each"
    draft.warn((), "restarted-speakers", text)
