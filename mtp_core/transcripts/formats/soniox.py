"""Soniox: a transcript, a list of real-time responses, or the tokens alone. A token is a piece of a word."""

from unicodedata import category

from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.failed_jobs import report_stop
from mtp_core.transcripts.json_rows import Row, has_all, has_any, roots, values_at
from mtp_core.transcripts.recognition import Token, add_tokens, extent, final_results
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.split_words import UNSPACED
from mtp_core.transcripts.times import MILLISECOND

_MARKERS = ("<end>", "<fin>")
_MOST_UNSPACED_CHARACTERS = 3


def detect(source: Source) -> bool:
    members = source.members
    if members.get("tokens") == [] and members.keys() >= {"id", "text"} and "segments" not in members:
        return True
    if has_all(source.json, "tokens/text", "tokens/start_ms") or has_any(source.json, "final_audio_proc_ms"):
        return "segments" not in members
    return source.has_rows_with("text", "start_ms", "end_ms") and _are_pieces(source)


def _are_pieces(source: Source) -> bool:
    """Rows of whole words or of sentences have the same keys."""
    texts = [text for text in values_at(source.json, "text") if isinstance(text, str)]
    if 10 * sum(" " in text.strip() for text in texts) > len(texts):
        return False
    if any(text.startswith(" ") or text in _MARKERS for text in texts):
        return True
    characters = sum(len(text) <= _MOST_UNSPACED_CHARACTERS and bool(UNSPACED.search(text)) for text in texts)
    return has_any(source.json, "confidence") and 2 * characters > len(texts)


def read(draft: Draft) -> None:
    rows = roots(draft)
    if not isinstance(draft.source.json, list) or has_any(draft.source.json, "tokens"):
        rows = _tokens_of(rows)
    spoken = [row for row in rows if row.get("translation_status") != "translation"]
    tokens: list[Token] = []
    is_open = False  # Whether the next piece may continue the last word.
    for row in final_results(spoken, lambda row: row.get("is_final") is not False):
        with draft.at(row.path):
            text = row.text("text")
            if text.strip() in ("", *_MARKERS) or row.get("is_audio_event"):
                is_open = False
                continue
            piece = row.word(text, "start_ms", "end_ms", row.label("speaker"), MILLISECOND)
            if is_open and not text[0].isspace():
                _continue_word(tokens, piece)
            else:
                tokens.append(Token(piece))
            is_open = not text[-1].isspace()
    add_tokens(draft, tokens)


def _tokens_of(responses: list[Row]) -> list[Row]:
    tokens = []
    for response in responses:
        if cause := response.get("error_message", "error_code"):
            report_stop(response, cause)
        elif len(responses) == 1:
            response.need("tokens")
        tokens += response.rows("tokens")
    return tokens


def _continue_word(tokens: list[Token], piece: Word) -> None:
    word = tokens[-1].word
    if all(category(character).startswith("P") for character in piece.text):
        word = word._replace(text=word.text + piece.text)  # A mark adds no time.
    elif piece.speaker != word.speaker or UNSPACED.search(word.text[-1] + piece.text[0]):
        tokens.append(Token(piece, gap=""))
        return
    else:
        start, end = extent([word, piece])
        confidences = [part.confidence for part in (word, piece) if part.confidence is not None]
        word = Word(word.text + piece.text, start, end, word.speaker, min(confidences, default=None))
    tokens[-1] = tokens[-1]._replace(word=word)
