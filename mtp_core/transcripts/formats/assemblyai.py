"""AssemblyAI's transcript object. Its times are milliseconds."""

from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.json_rows import Row, add_runs, add_whole_text, read_words, root
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import MILLISECOND
from mtp_core.wording import quote

_STATUSES = ("queued", "processing", "completed", "error")


def detect(source: Source) -> bool:
    members = source.members
    return "audio_url" in members or (members.get("status") in _STATUSES and "segments" not in members)


def read(draft: Draft) -> None:
    job = root(draft)
    if (status := job.get("status")) not in ("completed", None):
        cause = (
            f"it failed: {quote(job.get('error'))}" if status == "error" else "fetch it again when it is `completed`"
        )
        raise draft.refusal(("status",), "unfinished", f"the job's status is {quote(status)}; {cause}")
    job.need("utterances", "words", "text")
    for row in job.rows("utterances"):
        with draft.at(row.path):
            start, end = row.time("start", MILLISECOND), row.time("end", MILLISECOND)
            draft.add(row.label("speaker"), start, end, row.text("text"), words=read_words(row.rows("words"), _word))
    if not job.get("utterances"):
        add_runs(draft, read_words(job.rows("words"), _word))
        add_whole_text(job, "text")


def _word(row: Row) -> Word:
    return row.word(row.text("text"), "start", "end", row.label("speaker"), MILLISECOND)
