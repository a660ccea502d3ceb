"""Gladia's v2 result: a job, a callback's payload, or the transcription alone."""

from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.json_rows import Row, add_whole_text, has_any, read_words, root
from mtp_core.transcripts.recognition import Phrase, add_phrases
from mtp_core.transcripts.source import Source


def detect(source: Source) -> bool:
    members = source.members
    holders = [members, members.get("result"), members.get("payload")]
    if has_any(holders, "transcription/full_transcript") or {"full_transcript", "utterances"} <= members.keys():
        return True
    return has_any(holders, "transcription/utterances/start") and has_any(holders, "transcription/utterances/text")


def read(draft: Draft) -> None:
    transcription = root(draft)
    for key in "result", "payload", "transcription":
        if transcription.get(key) is not None:
            transcription = transcription.child(key)
    transcription.need("utterances", "full_transcript")
    phrases = []
    for row in transcription.rows("utterances"):
        with draft.at(row.path):
            words = read_words(row.rows("words"), _word, are_optional=True)
            start, end = row.time("start"), row.time("end")
            phrases.append(
                Phrase(row.path, row.label("speaker"), start, end, row.text("text"), words, row.label("channel"))
            )
    add_phrases(draft, phrases)
    if not transcription.get("utterances"):
        add_whole_text(transcription, "full_transcript")


def _word(row: Row) -> Word:
    return row.word(row.text("word"), "start", "end", None)
