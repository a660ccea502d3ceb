"""AssemblyAI's transcript object, and its sentences and paragraphs. Its times are milliseconds."""

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.formats.rows import is_stream
from mtp_core.transcripts.json_rows import Row, add_whole_text, has_all, root, rows_of, values_at
from mtp_core.transcripts.recognition import Phrase, Token, add_phrases, add_tokens, runs
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import MILLISECOND, Damage

_STATUSES = ("queued", "processing", "completed", "error")
_PASSAGES = ("utterances", "sentences", "paragraphs")


def detect(source: Source) -> bool:
    members = source.members
    if source.has_rows_with("text", "confidence", "start", "end") and not is_stream(source.json):
        # Its utterances or words alone, which as plain rows would count seconds.
        return all(type(row.get("end")) is int for row in source.json if isinstance(row, dict))
    for key in "sentences", "paragraphs":
        is_its_list = has_all(members, f"{key}/text", f"{key}/confidence") or has_all(members, key, "audio_duration")
        if is_its_list and all(type(end) is int for end in values_at(members, f"{key}/end")):
            return "segments" not in members
    return "audio_url" in members or (members.get("status") in _STATUSES and "segments" not in members)


def read(draft: Draft) -> None:
    if isinstance(draft.source.json, list):
        _read_passages(draft, rows_of(draft, draft.source.json))
        return
    job = root(draft)
    if (status := job.get("status")) not in ("completed", None):
        cause = "fetch it again when it is `completed`"
        if status == "error":
            cause = f"it failed: {quote(job.get('error'))}"
        raise draft.refusal(("status",), "unfinished", f"the job's status is {quote(status)}; {cause}")
    job.need(*_PASSAGES, "words", "text")
    if key := next(filter(job.get, _PASSAGES), None):
        _read_passages(draft, job.rows(key))
        return
    add_tokens(draft, _tokens(job, None, None))
    add_whole_text(job, "text")


def _read_passages(draft: Draft, passages: list[Row]) -> None:
    phrases = []
    for row in passages:
        with draft.at(row.path):
            phrases += _phrases(row)
    add_phrases(draft, phrases)


def _phrases(passage: Row) -> list[Phrase]:
    """A paragraph names no speaker or channel of its own, and may run over a change of either."""
    start, end = passage.time("start", MILLISECOND), passage.time("end", MILLISECOND)
    speaker, channel = passage.label("speaker"), passage.label("channel")
    tokens = _tokens(passage, speaker, channel)
    voices = {(token.channel, token.word.speaker) for token in tokens} or {(channel, speaker)}
    if len(voices) > 1:
        return runs(tokens, passage.path)
    ((channel, speaker),) = voices
    return [Phrase(passage.path, speaker, start, end, passage.text("text"), [token.word for token in tokens], channel)]


def _tokens(holder: Row, speaker: str | None, channel: str | None) -> list[Token]:
    tokens = []
    for row in holder.rows("words"):
        try:
            word = row.word(row.text("text"), "start", "end", row.label("speaker") or speaker, MILLISECOND)
            tokens.append(Token(word, channel or row.label("channel")))
        except Damage as damage:
            row.draft.damage(row.path, str(damage))
    return [token for token in tokens if token.word.text]
