"""When each speaker talks, by the times of the words: the turns that time metrics score.

Vendors group words into spans as they please, so these turns depend on the words alone.
"""

from collections.abc import Iterator, Sequence

import polars as pl

from mtp_core.transcripts.frame import longest_duration
from mtp_core.transcripts.times import MILLISECOND, SECOND

MAX_PAUSE = 750 * MILLISECOND
"""A longer pause between two words is silence. docs/metrics.md has the measurement."""

_COLUMNS = ("recording", "speaker", "start", "end")
_SPEAKER = ("recording", "speaker")
_START, _END = pl.col("start"), pl.col("end")
_NO_LETTER = r"[^\p{L}\p{N}]"

_Stretch = tuple[int, int]


def word_turns(frame: pl.DataFrame, max_pause: int = MAX_PAUSE) -> pl.DataFrame | None:
    """The recording, speaker, start and end of each turn, by recording and start. None if no word has times.

    A span without timed words is a turn as it stands.
    """
    has_words, is_word = frame["words"].list.len() > 0, _are_single_words(frame)
    if not (has_words | is_word).any():
        return None
    worded = frame.filter(has_words)
    words = pl.concat([_timed_words(worded), _untimed_words(worded), frame.filter(is_word & ~has_words)[_COLUMNS]])
    segments = frame.filter(~has_words & ~is_word)[_COLUMNS]
    return pl.concat([_joined(_lasting(words), max_pause), segments]).sort("recording", "start", "speaker", "end")


def _are_single_words(frame: pl.DataFrame) -> pl.Series:
    """Which spans are of a recording with a span for each word. A Chinese sentence has no space either, but is long."""
    is_word = (frame["text"] != "") & ~frame["text"].str.contains(" ", literal=True) & frame["start"].is_not_null()
    if not is_word.any():
        return is_word
    # A few of a vendor's words hold a space, such as `New York`.
    are_words = (pl.col("is_word").mean() >= 0.9) & ((_END - _START).median() < SECOND)
    return frame.with_columns(is_word=is_word).select(are_words.over("recording").fill_null(False)).to_series()


def _timed_words(spans: pl.DataFrame) -> pl.DataFrame:
    word = pl.col("words").struct
    speaker = pl.coalesce(word["speaker"], "speaker")
    return spans.select(*_SPEAKER, "words").explode("words").select("recording", speaker, word["start"], word["end"])


def _untimed_words(spans: pl.DataFrame) -> pl.DataFrame:
    """A time for the speech that a span's timed words leave out, as WhisperX does with numbers."""
    texts = pl.col("words").list.eval(pl.element().struct["text"])
    spans = spans.filter(texts.list.join(" ") != pl.col("text")).select(
        *_COLUMNS,
        _letters(pl.col("text")),
        pl.col("words").list.eval(pl.element().struct.with_fields(_letters(pl.field("text")))),
    )
    rows = [
        (recording, speaker, *stretch)
        for recording, speaker, start, end, text, words in spans.filter(texts.list.join("") != pl.col("text")).rows()
        if start is not None
        for stretch in _left_out(text, (start, end), [(word["text"], word["start"], word["end"]) for word in words])
    ]
    return pl.DataFrame(rows, schema=spans[_COLUMNS].schema, orient="row")


def _letters(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().str.replace_all(_NO_LETTER, "")


def _left_out(text: str, span: _Stretch, words: Sequence[tuple[str, int, int]]) -> Iterator[_Stretch]:
    """Nothing if the words spell the text another way, as `twenty five` does `25`."""
    stretches = []
    position, before = 0, span[0]
    for word, start, end in words:
        found = text.find(word, position)
        if found < 0:
            if 2 * sum(len(word) for word, _, _ in words) < len(text):
                yield span  # So few words cannot show where the speech is.
            return
        if found > position:
            length = min(longest_duration(text[position:found]), start - before)
            stretches.append((before, before + length) if position else (start - length, start))
        position, before = found + len(word), end
    if position < len(text):
        stretches.append((before, min(before + longest_duration(text[position:]), span[1])))
    yield from (stretch for stretch in stretches if stretch[1] > stretch[0])


def _lasting(words: pl.DataFrame) -> pl.DataFrame:
    """The words that have a length. An artifact rounds times to 1 ms, and gives 1 ms to a word that has none."""
    words = words.drop_nulls("start").with_columns(
        (pl.col("start", "end") + MILLISECOND // 2) // MILLISECOND * MILLISECOND
    )
    lasts = _END - _START > MILLISECOND
    # Where the words have only starts, those must serve.
    return words.filter(lasts | (lasts.mean() < 0.5).over("recording"))


def _joined(words: pl.DataFrame, max_pause: int) -> pl.DataFrame:
    """A turn ends at a long pause, and at a pause in which someone else says a whole word."""
    words = words.sort("recording", "start", "end").with_columns(
        paused=_END.cum_max().shift().over(_SPEAKER), first_end=_END.cum_min(reverse=True).over("recording")
    )
    following = words.filter(_END > _START).select("recording", paused="start", next_end="first_end")
    words = (
        words.drop("first_end")
        .sort("paused", maintain_order=True)
        .join_asof(
            following.unique(["recording", "paused"], keep="first", maintain_order=True).sort("paused"),
            on="paused",
            by="recording",
            strategy="forward",
            check_sortedness=False,
        )
        .sort(*_SPEAKER, "start", "end", "paused")
    )
    opens_turn = (_START - pl.col("paused") > max_pause) | (pl.col("next_end") <= _START).fill_null(False)
    turns = words.group_by(opens_turn.fill_null(True).cum_sum().alias("turn"))
    return turns.agg(pl.col(_SPEAKER).first(), _START.min(), _END.max())[_COLUMNS]
