"""Telling milliseconds from seconds in a table whose `start` and `end` name no unit."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from mtp_core.transcripts.draft import Draft, FrameSpan
from mtp_core.transcripts.times import MILLISECOND, SECOND

# A character takes about 70 ms to say, so one that seems to take 10 s is a thousand times too slow.
_TOO_SLOW_FOR_A_CHARACTER = 10 * SECOND
_TOO_LONG_FOR_A_ROW = 100 * SECOND


def correct_milliseconds(draft: Draft) -> None:
    """For spans whose times were whole numbers, read as seconds: rescale them if only milliseconds fit the text."""
    lengths = list(_durations_and_characters(draft.spans))
    if not lengths or median(duration for duration, _ in lengths) < _TOO_LONG_FOR_A_ROW:
        return
    if median(duration / characters for duration, characters in lengths) < _TOO_SLOW_FOR_A_CHARACTER:
        return
    draft.spans = [span._replace(start=_rescaled(span.start), end=_rescaled(span.end)) for span in draft.spans]
    message = "the times are read as milliseconds, since nobody speaks so slowly; if they are seconds, write `12.0`"
    draft.warn(1, "time-unit", message)


def _durations_and_characters(spans: list[FrameSpan]) -> Iterator[tuple[int, int]]:
    for span in spans:
        if span.text and span.start is not None and span.end is not None:
            yield span.end - span.start, len(span.text)
    # The time to the next start includes silence, so one such gap shows nothing.
    if len(spans) > 2:
        for span, following in pairwise(spans):
            if span.text and span.end is None and span.start is not None and following.start is not None:
                yield following.start - span.start, len(span.text)


def _rescaled(time: int | None) -> int | None:
    if time is None:
        return None
    return time // SECOND * MILLISECOND
