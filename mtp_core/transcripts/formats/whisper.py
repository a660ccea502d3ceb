"""The JSON of Whisper, WhisperX and whisper.cpp."""

import re
from contextlib import suppress
from itertools import starmap

from mtp_core.base.decoding import with_plain_line_ends
from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.json_rows import Row, add_runs, add_whole_text, read_words, root
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.split_words import join_split_words
from mtp_core.transcripts.times import MILLISECOND

# Without segments, an object with `text` is a transcript if all its other members tell of the request.
_ABOUT_THE_REQUEST = re.compile(
    r"task|words|segments|usage|x_groq|meta(?:data)?|provider|engine|backend|device|object|created(?:_?at)?|rtf|version"
    r"|(?:(?:req|request|job|task|trace|transcription)_?)?(?:uu)?id|file(?:_?name)?|sample_?rate|channels|temperature"
    r"|.*(?:lang|model|duration|latency|elapsed|confidence|prob|tokens|count|cost|timing).*|.+(?:time|_ms|_s|sec(?:ond)?s?)",
    re.IGNORECASE,
)
_SUCCESS = re.compile(r"ok|true|200|success(?:ful)?|succeeded|completed?|done", re.IGNORECASE)
# A token's text, which `id` or `timestamps` follows. A segment's text is followed by `tokens`.
_TOKEN_TEXT = re.compile(rb'"text":\s*"[^"\\]*(?:\\.[^"\\]*)*"(?=,\s*"(?:id|timestamps)")')


def detect(source: Source) -> bool:
    members = source.members
    if members.get("type") == "transcript.text.done":
        return True  # The last event of OpenAI's stream.
    return "segments" in members or ("text" in members and all(starmap(_may_stand_beside_text, members.items())))


def _may_stand_beside_text(key: str, value: object) -> bool:
    if key in ("status", "success", "ok", "code", "message"):
        return bool(_SUCCESS.fullmatch(str(value)))
    return key == "text" or value is None or bool(_ABOUT_THE_REQUEST.fullmatch(key))


def detect_cpp(source: Source) -> bool:
    return isinstance(source.members.get("transcription"), list)


def read(draft: Draft) -> None:
    result = root(draft)
    if result.get("segments", "words", "text") is None:
        raise draft.refusal((), "damaged", "there are no `segments`")
    for segment in result.rows("segments"):
        with draft.at(segment.path):
            words = read_words(segment.rows("words"), _word, are_optional=True)
            draft.add(
                segment.label("speaker", "speaker_id"),
                segment.time("start"),
                segment.time("end"),
                segment.text("text"),
                words=words,
            )
    if not result.get("segments"):
        add_runs(draft, read_words(result.rows("words") or result.rows("word_segments"), _word))
        add_whole_text(result, "text")


def decode_split_tokens(source: Source) -> None:
    """whisper.cpp may split a character over two tokens, whose bytes are then no UTF-8. The tokens are not read."""
    if b'"transcription"' not in source.data or b'"tokens"' not in source.data:
        return
    try:
        source.data.decode()
    except UnicodeDecodeError:
        mended = _TOKEN_TEXT.sub(lambda token: token[0].decode(errors="replace").encode(), source.data)
        with suppress(UnicodeDecodeError):  # Any other bad byte is reported as usual.
            source.text = with_plain_line_ends(mended.decode())


def read_cpp(draft: Draft) -> None:
    decode_split_tokens(draft.source)
    result = root(draft)
    result.need("transcription")
    written: list[str] = []
    for segment in result.rows("transcription"):
        with draft.at(segment.path):
            start, end = (segment.child("offsets").time(key, MILLISECOND) for key in ("from", "to"))
            draft.add(segment.label("speaker"), start, end, segment.text("text"))
            if len(draft.spans) > len(written):
                written.append(segment.text("text"))
    join_split_words(draft, written)


def _word(row: Row) -> Word:
    return row.word(row.text("word", "text"), "start", "end", row.label("speaker"))
