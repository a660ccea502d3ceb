"""AssemblyAI's transcript object. Its times are milliseconds."""

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.json_rows import Row, add_runs, add_whole_text, read_words, root, rows_of
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import MILLISECOND

_STATUSES = ("queued", "processing", "completed", "error")


def detect(source: Source) -> bool:
    members = source.members
    if source.has_rows_with("text", "confidence", "start", "end"):
        # Its utterances or words alone, which as plain rows would count seconds.
        return all(type(row.get("end")) is int for row in source.json if isinstance(row, dict))
    return "audio_url" in members or (members.get("status") in _STATUSES and "segments" not in members)


def read(draft: Draft) -> None:
    if isinstance(draft.source.json, list):
        _read_utterances(draft, rows_of(draft, draft.source.json))
        return
    job = root(draft)
    if (status := job.get("status")) not in ("completed", None):
        cause = "fetch it again when it is `completed`"
        if status == "error":
            cause = f"it failed: {quote(job.get('error'))}"
        raise draft.refusal(("status",), "unfinished", f"the job's status is {quote(status)}; {cause}")
    job.need("utterances", "words", "text")
    _read_utterances(draft, job.rows("utterances"))
    if not job.get("utterances"):
        add_runs(draft, read_words(job.rows("words"), _word))
        add_whole_text(job, "text")


def _read_utterances(draft: Draft, utterances: list[Row]) -> None:
    for row in utterances:
        with draft.at(row.path):
            start, end = row.time("start", MILLISECOND), row.time("end", MILLISECOND)
            draft.add(row.label("speaker"), start, end, row.text("text"), words=read_words(row.rows("words"), _word))


def _word(row: Row) -> Word:
    return row.word(row.text("text"), "start", "end", row.label("speaker"), MILLISECOND)
