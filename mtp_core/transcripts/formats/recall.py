"""Recall.ai's transcript: a list of turns, each with a participant and words."""

from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.json_rows import Row, has_any, read_confidence, read_words, rows_of
from mtp_core.transcripts.recognition import Phrase, add_phrases, extent, final_results, timed_word
from mtp_core.transcripts.source import Source


def detect(source: Source) -> bool:
    if not isinstance(source.json, list) or source.has_rows_with("text"):
        return False
    if has_any(source.json, "words/start_timestamp"):
        return True
    return source.has_rows_with("participant", "words") and has_any(source.json, "participant/id", "participant/name")


def read(draft: Draft) -> None:
    phrases = []
    ids_by_email: dict[str, str | None] = {}
    for turn in final_results(rows_of(draft, draft.source.json), lambda turn: turn.get("is_final") is not False):
        with draft.at(turn.path):
            turn.need("words")
            words = read_words(turn.rows("words"), _word)
            speaker = turn.child("participant").label("name", "id") or turn.label("speaker", "speaker_id")
            start, end = extent(words)
            # A word from a platform's captions may have no end.
            if words and words[-1].end is None:
                end = None
            text = " ".join(word.text for word in words)
            timed = [word for word in words if _is_timed(word)]
            phrases.append(Phrase(turn.path, speaker, start, end, text, timed, person=_person(turn, ids_by_email)))
    add_phrases(draft, phrases)


def _person(turn: Row, ids_by_email: dict[str, str | None]) -> str | None:
    """Two participants with one email address are one person, who joined twice."""
    participant = turn.child("participant")
    id_ = participant.label("id") or turn.label("speaker_id")
    if email := participant.label("email"):
        return ids_by_email.setdefault(email, id_)
    return id_


def _word(row: Row) -> Word:
    text = row.text("text").strip()
    start, end = _time(row, "start_timestamp"), _time(row, "end_timestamp")
    if start is None or end is None:
        return Word(text, start, None)
    return timed_word(text, start, end, confidence=read_confidence(row.get("confidence")))


def _is_timed(word: Word) -> bool:
    return word.end is not None


def _time(row: Row, key: str) -> int | None:
    """Seconds from the start of the recording: `{relative, absolute}`, or in the older layout a number."""
    if isinstance(row.get(key), dict):
        row, key = row.child(key), "relative"
    if row.get(key) is None:
        return None
    return row.time(key)
