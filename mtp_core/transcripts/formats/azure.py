"""Azure Speech: batch transcription, fast transcription, and the results of the Speech SDK and short-audio API."""

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.json_rows import Row, has_any, read_confidence, read_words, roots
from mtp_core.transcripts.recognition import Phrase, add_phrases, best_alternative, timed_word
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import MILLISECOND, Damage, read_number

_TICKS_IN_MILLISECOND = 10_000
_TICK_KEYS = (("offsetInTicks", "durationInTicks"), ("Offset", "Duration"))
_SILENT = ("NoMatch", "InitialSilenceTimeout", "EndSilenceTimeout", "BabbleTimeout", "EndOfDictation")


def detect(source: Source) -> bool:
    is_batch = has_any(source.members, "recognizedPhrases", "combinedRecognizedPhrases")
    is_fast = has_any(source.members, "combinedPhrases", "phrases/offsetMilliseconds")
    return is_batch or is_fast or has_any(source.json, "RecognitionStatus")


def read(draft: Draft) -> None:
    phrases = []
    for row in _phrase_rows(draft):
        with draft.at(row.path):
            status = row.get("recognitionStatus", "RecognitionStatus")
            if status in _SILENT:
                continue
            if status not in ("Success", None):
                raise Damage(f"the recognition failed here, with the status {quote(status)}")
            phrases.append(_phrase(row))
    add_phrases(draft, phrases)


def _phrase_rows(draft: Draft) -> list[Row]:
    rows = []
    for result in roots(draft):
        if "RecognitionStatus" in result.members:
            rows.append(result)
        else:
            result.need("recognizedPhrases", "phrases")
            rows += result.rows("recognizedPhrases") + result.rows("phrases")
    return rows


def _phrase(row: Row) -> Phrase:
    best = row
    for key in "nBest", "NBest":
        if row.get(key):
            best = best_alternative(row, key)
    text = best.text("display", "Display", "DisplayText", "text", "lexical", "Lexical")
    # `words` spell out what the display form writes in digits, so the display form's own words come first.
    words_key = next((key for key in ("displayWords", "DisplayWords", "Words") if best.get(key)), "words")
    words = read_words(best.rows(words_key), _word, are_optional=True)
    speaker = row.label("speaker", "SpeakerId")
    if speaker == "Unknown":
        speaker = None
    return Phrase(row.path, speaker, *_times(row), text, words, row.label("channel", "Channel"))


def _word(row: Row) -> Word:
    confidence = read_confidence(row.get("confidence", "Confidence"))
    return timed_word(row.text("word", "Word", "displayText", "text"), *_times(row), confidence=confidence)


def _times(row: Row) -> tuple[int, int]:
    for offset, duration in _TICK_KEYS:
        if row.get(offset) is not None:
            return _ticks(row, offset), _ticks(row, offset) + _ticks(row, duration)
    start = read_number(row.need("offsetMilliseconds", "offset"), MILLISECOND)
    return start, start + read_number(row.need("durationMilliseconds", "duration"), MILLISECOND)


def _ticks(row: Row, key: str) -> int:
    """A tick is 100 ns."""
    ticks = row.need(key)
    try:
        return round(read_number(ticks, MILLISECOND) / _TICKS_IN_MILLISECOND)
    except Damage:
        raise Damage(f"{quote(ticks)} is not a time in ticks") from None
