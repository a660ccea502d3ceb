"""The `chunks` of Transformers' speech recognition pipeline, and of insanely-fast-whisper, which adds `speakers`."""

from itertools import pairwise

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.json_rows import Row, add_whole_text, has_any, root
from mtp_core.transcripts.recognition import Phrase, Token, add_phrases, runs
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import SECOND, Damage, read_number

_RESTART = 5 * SECOND
"""Chunks overlap a little. A start this far before the previous start is not in the same count of time."""


def detect(source: Source) -> bool:
    members = source.members
    if "segments" in members:
        return False
    is_silent = members.get("chunks") == [] and isinstance(members.get("text"), str)
    return is_silent or (has_any(members, "chunks/timestamp") and has_any(members, "chunks/text"))


def read(draft: Draft) -> None:
    result = root(draft)
    result.need("chunks")
    chunks = _with_speakers(_chunks(result.rows("chunks")), _chunks(result.rows("speakers")))
    are_words = _are_words(chunks)
    chunks = _without_false_times(draft, chunks)
    if are_words:
        chunks = _runs_of_words(chunks, str(result.get("text")))
    add_phrases(draft, chunks)
    if not result.get("chunks"):
        add_whole_text(result, "text")


def _chunks(rows: list[Row]) -> list[Phrase]:
    chunks = []
    for row in rows:
        with row.draft.at(row.path):
            if row.text("text").strip():
                chunks.append(Phrase(row.path, row.label("speaker"), *_times(row), row.text("text")))
    return chunks


def _times(row: Row) -> tuple[int | None, int | None]:
    """The last chunk has no end if the audio stops in the middle of a word."""
    pair = row.need("timestamp")
    if not isinstance(pair, list) or len(pair) != 2:
        raise Damage(f"`timestamp` must be a start and an end, not {quote(pair)}")
    start, end = pair
    if start is None:
        return None, None
    if end is None:
        return read_number(start), None
    return read_number(start), read_number(end)


def _with_speakers(chunks: list[Phrase], diarized: list[Phrase]) -> list[Phrase]:
    """`speakers` repeats the chunks with labels, and leaves out the chunks after the diarizer's last turn."""
    covered = sum(_length(chunk) for chunk in diarized)
    rest = []
    for chunk in chunks:
        if covered <= 0:
            rest.append(chunk)
        covered -= _length(chunk)
    return diarized + rest


def _length(chunk: Phrase) -> int:
    return len("".join(chunk.text.split()))


def _are_words(chunks: list[Phrase]) -> bool:
    """With `return_timestamps="word"`, each chunk is a word. A Chinese sentence has no spaces either, but is longer."""
    if len(chunks) < 2 or any(len(chunk.text.split()) > 1 for chunk in chunks):
        return False
    brief = [chunk for chunk in chunks if (chunk.end or 0) - (chunk.start or 0) < SECOND]
    return 2 * len(brief) > len(chunks)


def _runs_of_words(chunks: list[Phrase], whole_text: str) -> list[Phrase]:
    # Whisper's words bring their own space where the language has one. The words of a CTC model do not.
    joined = "".join(chunk.text for chunk in chunks)
    states_gaps = " " in joined or joined == whole_text.strip()
    tokens = []
    previous = ""
    for chunk in chunks:
        word = Word(chunk.text.strip(), None, None, chunk.speaker)
        if chunk.start is not None and chunk.end is not None and chunk.start <= chunk.end:
            word = word._replace(start=chunk.start, end=chunk.end)
        if states_gaps and not chunk.text.startswith(" ") and not previous.endswith(" "):
            tokens.append(Token(word, gap=""))
        else:
            tokens.append(Token(word))
        previous = chunk.text
    return runs(tokens)


def _without_false_times(draft: Draft, chunks: list[Phrase]) -> list[Phrase]:
    """Some versions count from 0 again in each 30 s of audio. Sorting by such times would shuffle the speech."""
    for before, chunk in pairwise(chunks):
        if before.start is not None and chunk.start is not None and chunk.start < before.start - _RESTART:
            message = "the times start again here, so the file was read in its own order and without times"
            draft.warn(chunk.place, "out-of-order", message)
            return [chunk._replace(start=None, end=None) for chunk in chunks]
    return chunks
