"""The alignment behind WER, in the words as they were written: as paragraphs, and as a list of errors."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from mtp_core.base.wording import clock
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.tokens import Tokenizer
from mtp_core.metrics.words import CORRECT
from mtp_core.metrics.written import Written
from mtp_core.scoring.alignment import NO_TIMING, TIMINGS, AlignedSide
from mtp_core.scoring.recording import Recording
from mtp_core.transcripts.times import SECOND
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


def written_words(recording: Recording) -> list[_Word]:
    """Rows of the alignment that come from one written word, such as `don't`, become one."""
    alignment, gap = recording.alignment, recording.settings.token_separator
    said, heard = _forms(alignment.reference, alignment.said), _forms(alignment.hypothesis, alignment.heard)
    times, timing = alignment.row_times
    firsts = _first_rows(said, heard)
    if not firsts:
        return []
    ends = [*firsts[1:], len(said)]
    seconds = np.where(timing[:, None] != NO_TIMING, (times / SECOND).round(3), np.nan)
    speakers = [*alignment.reference.speakers, None]
    return list(
        map(
            _Word,
            np.logical_or.reduceat(alignment.operation != CORRECT, firsts).tolist(),
            (_text(said[first:end], gap) for first, end in zip(firsts, ends, strict=True)),
            (_text(heard[first:end], gap) for first, end in zip(firsts, ends, strict=True)),
            (speakers[token] for token in alignment.last_said[np.array(ends) - 1].tolist()),
            _without_nan(np.fmin.reduceat(seconds[:, 0], firsts)),
            _without_nan(np.fmax.reduceat(seconds[:, 1], firsts)),
            np.logical_or.reduceat(timing == TIMINGS.index("interpolated"), firsts).tolist(),
        )
    )


def _forms(side: AlignedSide, tokens: Array) -> list[Written | None]:
    """What was written on this side of each row."""
    return [side.written[token] if token >= 0 else None for token in tokens.tolist()]


def _first_rows(*sides: list[Written | None]) -> list[int]:
    """The rows that share no written word with any row before them."""
    reach = np.arange(len(sides[0]))
    for forms in sides:
        last_row = {form.position: row for row, form in enumerate(forms) if form}
        reach = np.maximum(reach, np.array([last_row[form.position] if form else 0 for form in forms], np.int64))
    closes = np.flatnonzero(np.maximum.accumulate(reach) == np.arange(len(reach))).tolist()
    return [row + 1 for row in (-1, *closes)][:-1]


def _text(forms: list[Written | None], gap: str) -> str:
    return gap.join({form.position: form.text for form in forms if form}.values())


def _without_nan(values: Array) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]


def diff_paragraphs(
    words: list[_Word], tokenizer: Tokenizer, window_s: tuple[float, float] | None = None
) -> Iterator[Context]:
    """A paragraph ends where the reference's speaker changes. `window_s` keeps only the words between two times."""
    if window_s:
        words = [word for word in words if _is_within(word, *window_s)]
    for speaker, group in groupby(words, lambda word: word.speaker):
        turn = list(group)
        for first in range(0, len(turn), _WORDS_IN_A_PARAGRAPH):
            paragraph = turn[first : first + _WORDS_IN_A_PARAGRAPH]
            yield {"speaker": speaker, "start": paragraph[0].start_s, "runs": list(_runs(paragraph, tokenizer))}


def listed_errors(words: list[_Word]) -> list[tuple[str, str, str, str]]:
    """Each error's time and speaker, what was said and what was heard. No text holds a tab or a line break."""
    return [
        (_time_of(word), _on_one_line(word.speaker or ""), _on_one_line(word.said), _on_one_line(word.heard))
        for word in words
        if word.is_wrong
    ]


def _is_within(word: _Word, start_s: float, end_s: float) -> bool:
    return word.start_s is None or word.end_s is None or start_s <= (word.start_s + word.end_s) / 2 <= end_s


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
