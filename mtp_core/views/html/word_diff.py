"""The alignment behind WER, in the words as they were written: as paragraphs, and as a list of errors."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import polars as pl

from mtp_core.base.wording import clock
from mtp_core.metrics.tokens import Tokenizer
from mtp_core.scoring.recording import Recording
from mtp_core.views.html.view import Context

_WORDS_IN_A_PARAGRAPH = 60


class _Word(NamedTuple):
    """A written word beside what it is aligned with. It is wrong if any of its scored parts is."""

    is_wrong: bool
    said: str
    heard: str
    speaker: str | None
    start_s: float | None
    end_s: float | None
    is_time_guessed: bool


def written_words(recording: Recording) -> pl.DataFrame:
    """A row for each `_Word`. Rows of the alignment that come from one written word, such as `don't`, become one."""
    row = pl.col("row")
    last_rows = [
        pl.when(pl.col(position).is_not_null()).then(row.max().over(position))
        for position in ("reference_position", "hypothesis_position")
    ]
    starts_word = row > pl.max_horizontal(last_rows).cum_max().shift(1)

    def text(side: str) -> pl.Expr:
        return pl.col(side).filter(f"is_new_{side}").str.join(recording.settings.token_separator)

    return (
        recording.alignment.frame.with_row_index("row")
        .with_columns(
            word=starts_word.fill_null(True).cum_sum(),
            is_new_reference=pl.col("reference_position").is_first_distinct(),
            is_new_hypothesis=pl.col("hypothesis_position").is_first_distinct(),
        )
        .group_by("word", maintain_order=True)
        .agg(
            is_wrong=(pl.col("operation") != "correct").any(),
            said=text("reference"),
            heard=text("hypothesis"),
            speaker=pl.col("reference_speaker").last(),
            start_s=pl.col("start_s").min(),
            end_s=pl.col("end_s").max(),
            is_time_guessed=(pl.col("timing") == "interpolated").any(),
        )
        .select(_Word._fields)
    )


def diff_paragraphs(
    words: pl.DataFrame, tokenizer: Tokenizer, window_s: tuple[float, float] | None = None
) -> Iterator[Context]:
    """A paragraph ends where the reference's speaker changes. `window_s` keeps only the words between two times."""
    if window_s:
        words = words.filter(((pl.col("start_s") + pl.col("end_s")) / 2).is_between(*window_s).fill_null(True))
    for speaker, group in groupby(map(_Word._make, words.iter_rows()), lambda word: word.speaker):
        turn = list(group)
        for first in range(0, len(turn), _WORDS_IN_A_PARAGRAPH):
            paragraph = turn[first : first + _WORDS_IN_A_PARAGRAPH]
            yield {"speaker": speaker, "start": paragraph[0].start_s, "runs": list(_runs(paragraph, tokenizer))}


def listed_errors(words: pl.DataFrame) -> list[tuple[str, str, str, str]]:
    """Each error's time and speaker, what was said and what was heard. No text holds a tab or a line break."""
    return [
        (_time_of(word), _on_one_line(word.speaker or ""), _on_one_line(word.said), _on_one_line(word.heard))
        for word in map(_Word._make, words.filter("is_wrong").iter_rows())
    ]


def _runs(words: list[_Word], tokenizer: Tokenizer) -> Iterator[tuple[str | None, str, str]]:
    """Neighbours that are all right or all wrong, joined: a wrong run's time, what was said and what was heard."""
    for is_wrong, group in groupby(words, lambda word: word.is_wrong):
        run = list(group)
        said = tokenizer.join(word.said for word in run if word.said)
        if is_wrong:
            yield _time_of(run[0]), said, tokenizer.join(word.heard for word in run if word.heard)
        else:
            yield None, said, ""


def _time_of(word: _Word) -> str:
    if word.start_s is None:
        return ""
    if word.is_time_guessed:
        return f"~{clock(word.start_s)}"
    return clock(word.start_s)


def _on_one_line(text: str) -> str:
    return " ".join(text.split())
