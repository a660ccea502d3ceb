"""What `mtp run` writes for a recording that a service could only take in parts. Times count from each part's start."""

from collections.abc import Iterable

from mtp_core.base.json_values import JsonObject
from mtp_core.transcripts.draft import Draft, FrameSpan, Word
from mtp_core.transcripts.formats.rows import stated_timing
from mtp_core.transcripts.json_rows import Row, read_words, root
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import SECOND

_KEY = "mtp_parts"


def parts_document(parts: Iterable[tuple[float, Iterable[FrameSpan]]]) -> JsonObject:
    """From each part's start in seconds, and its spans."""
    return {_KEY: [{"start": start, "spans": list(map(_span_row, spans))} for start, spans in parts]}


def _span_row(span: FrameSpan) -> JsonObject:
    words = [_row(word) | {"confidence": word.confidence} for word in span.words]
    return _row(span) | {"timing": span.timing, "words": words}


def _row(said: FrameSpan | Word) -> JsonObject:
    start, end = (None if time is None else time / SECOND for time in (said.start, said.end))
    return {"speaker": said.speaker, "start": start, "end": end, "text": said.text}


def detect(source: Source) -> bool:
    return _KEY in source.members


def read(draft: Draft) -> None:
    root(draft).need(_KEY)
    parts = root(draft).rows(_KEY)
    for number, part in enumerate(parts, 1):
        for row in part.rows("spans"):
            with draft.at(row.path):
                _add_span(row, number, part.time("start"))
    if len(parts) > 1 and any(span.speaker for span in draft.spans):
        message = f"the audio was sent in {len(parts)} parts, and the speakers' labels start again in each"
        draft.warn((), "restarted-speakers", message)


def _add_span(row: Row, part: int, offset: int) -> None:
    def placed(row: Row) -> Word:
        label = row.label("speaker")
        word = row.word(row.text("text"), "start", "end", label and f"part {part}/{label}")
        if word.start is None or word.end is None:
            return word
        return word._replace(start=word.start + offset, end=word.end + offset)

    span, words = placed(row), read_words(row.rows("words"), placed)
    row.draft.add(span.speaker, span.start, span.end, span.text, timing=stated_timing(row.get("timing")), words=words)
