"""The span frame that every format becomes and every metric reads."""

from collections.abc import Sequence

import polars as pl

from mtp_core.transcripts.draft import FrameSpan, Word
from mtp_core.transcripts.times import SECOND

WORD = pl.Struct(
    {"text": pl.String, "start": pl.Int64, "end": pl.Int64, "speaker": pl.String, "confidence": pl.Float64}
)
SCHEMA = pl.Schema(
    {
        "recording": pl.String(),
        "speaker": pl.String(),
        "start": pl.Int64(),
        "end": pl.Int64(),
        "text": pl.String(),
        "timing": pl.String(),
        "id": pl.String(),
        "words": pl.List(WORD),
    }
)
REGION = pl.Schema({"recording": pl.String(), "start": pl.Int64(), "end": pl.Int64()})

# The pace of slow speech. Counting UTF-8 bytes makes it fit scripts with a syllable in each character too.
_TIME_PER_BYTE = SECOND // 10


def longest_duration(text: str) -> int:
    """The most time that an estimate gives to this speech."""
    return SECOND + len(text.encode(errors="replace")) * _TIME_PER_BYTE


def span_frame(spans: Sequence[FrameSpan], *, from_first_start: bool = False) -> pl.DataFrame:
    """The spans by recording and start, ties in the order given, with missing ends estimated."""
    if not spans:
        return pl.DataFrame(schema=SCHEMA)
    *columns, words = zip(*spans, strict=True)
    plain = [pl.Series(name, column, SCHEMA[name]) for name, column in zip(SCHEMA, columns, strict=False)]
    frame = pl.DataFrame([*plain, _word_lists(words)])
    if from_first_start:
        frame = frame.with_columns(pl.col("start", "end") - pl.col("start").min().over("recording"))
    frame = in_order(frame)
    if frame["end"].null_count() > frame["start"].null_count():
        return _with_estimated_ends(frame)
    return frame


def in_order(frame: pl.DataFrame) -> pl.DataFrame:
    if frame["start"].has_nulls():
        # An untimed span keeps its place after the span before it.
        return frame.sort("recording", pl.col("start").forward_fill().over("recording"), maintain_order=True)
    return frame.sort("recording", "start", maintain_order=True)


def _word_lists(words_by_span: Sequence[Sequence[Word]]) -> pl.Series:
    """The `words` column: a list of the timed words of each span."""
    timed = []
    for index, words in enumerate(words_by_span):
        for word in words:
            if word.start is not None:
                timed.append((index, *word))
    if not timed:
        return pl.Series("words", [[]], pl.List(WORD)).new_from_index(0, len(words_by_span))
    flat = pl.DataFrame(timed, schema={"span": pl.Int64, **WORD.to_schema()}, orient="row")
    lists = flat.group_by("span", maintain_order=True).agg(words=pl.struct(*WORD.to_schema()))
    every_span = pl.select(span=pl.int_range(len(words_by_span)))
    return (
        every_span.join(lists, on="span", how="left", maintain_order="left")
        .select(pl.col("words").fill_null(pl.lit([], pl.List(WORD))))
        .to_series()
    )


def _with_estimated_ends(frame: pl.DataFrame) -> pl.DataFrame:
    """A span ends at the next later start, unless its text would be over well before."""
    start = pl.col("start")
    following = start.shift(-1)
    next_start = pl.when(following > start).then(following).backward_fill().over("recording")
    spoken = start + SECOND + pl.col("text").str.len_bytes().cast(pl.Int64) * _TIME_PER_BYTE
    guess = pl.when(start.is_not_null()).then(pl.min_horizontal(next_start, spoken))
    return frame.with_columns(pl.col("end").fill_null(guess))
