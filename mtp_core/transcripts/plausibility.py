"""Warnings for a transcript that cannot be speech as it was read. They catch the layouts that no reader knows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from mtp_core.base.notices import Notice
from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import FrameSpan
from mtp_core.transcripts.times import SECOND

# One program wrote the file, so a fault of layout runs through all of it and a sample finds it.
_SAMPLE_SIZE = 150
_FEWEST_TURNS = 3
_MINUTE = 60 * SECOND

# Talk runs at 100 to 250 words a minute. The margin lets a few words pass however they are timed.
_MOST_WORDS_A_MINUTE = 500
_FEWEST_WORDS_A_MINUTE = 3
_MARGIN_IN_WORDS = 5
_BYTES_IN_A_WORD = 6

_SHORTEST_REPEAT = 10
_LABEL = re.compile(
    r"""(?:
        [(\[<{][^()\[\]<>{}]{1,40}[)\]>}]:?         # (Ann), [00:01]
      | [*_]{1,2}[^*_]{1,40}[*_]{1,2}:?             # **Ann**
      | (?i:speaker|spk|channel)[ _-]?(?:\d+|[A-Z])\b
      | \d+:\d\d[\d:.,]*
      | >>+
      | [^\s:：]{1,20}(?:\ [^\s:：]{1,20}){0,2}(?::(?=\s)|：|\ [-–—|>](?=\s))   # Ann Lee:, Ann -
      | [A-ZÀ-Þ][a-zß-ÿ]+\ [A-ZÀ-Þ][a-zß-ÿ]+\b      # Ann Lee
    )(?=\s*\S)""",
    re.VERBOSE,
)
_DIGITS = re.compile(r"\d+")


def implausibilities(spans: Sequence[FrameSpan], path: str) -> Iterator[Notice]:
    positions = [index for index in _spread(len(spans)) if spans[index].text]
    sample = [spans[index] for index in positions]
    if pace := _impossible_pace(sample):
        message = f"the times give {pace} words a minute, which cannot be speech; check their unit, and the text"
        yield Notice(rule="speech-rate", path=path, message=message)
    neighbours = [(spans[index - 1], spans[index]) for index in positions if index]
    repeats = [span for before, span in neighbours if _repeats(before, span)]
    if len(repeats) >= _FEWEST_TURNS - 1 and 2 * len(repeats) >= len(neighbours):
        message = f"most turns repeat the one before, as {quote(repeats[0].text)} does; every repeat counts as speech"
        yield Notice(rule="repeated-text", path=path, message=message)
    if label := _common_label(sample):
        message = f"most turns open with something like {quote(label)}, which counts as speech; remove it if it is not"
        yield Notice(rule="label-in-speech", path=path, message=message)


def _spread(count: int) -> Iterator[int]:
    """Positions all through a list, in runs of ten so that no rhythm of the file hides from them."""
    step = max(count // _SAMPLE_SIZE, 1) * 10
    for first in range(0, count, step):
        yield from range(first, min(first + 10, count))


def _impossible_pace(spans: list[FrameSpan]) -> str | None:
    time, words, size = 0, 0, 0
    for span in spans:
        if span.start is not None and span.end is not None:
            time += span.end - span.start
            words += span.text.count(" ") + 1
            size += len(span.text.encode(errors="replace"))
    if not time:
        return None
    minutes = time / _MINUTE
    if words - _MARGIN_IN_WORDS > _MOST_WORDS_A_MINUTE * minutes:
        return f"{words / minutes:,.0f}"
    # Some scripts put no spaces between their words.
    if max(words, size / _BYTES_IN_A_WORD) + _MARGIN_IN_WORDS < _FEWEST_WORDS_A_MINUTE * minutes:
        return f"{words / minutes:.2g}"
    return None


def _repeats(before: FrameSpan, span: FrameSpan) -> bool:
    """Whether the span opens with the end of the one before, or with all of it."""
    opening = span.text[:_SHORTEST_REPEAT]
    if len(opening) < _SHORTEST_REPEAT or before.recording != span.recording:
        return False
    if before.text.startswith(span.text):
        return True
    return any(
        before.text.endswith(span.text[: len(before.text) - position])
        for position in (before.text.find(opening), before.text.rfind(opening))
        if position >= 0
    )


def _common_label(spans: list[FrameSpan]) -> str | None:
    """An opening that looks like a label, if most turns have one and some of them recur."""
    labels = [match[0] for span in spans if (match := _LABEL.match(span.text))]
    if len(labels) < _FEWEST_TURNS or 2 * len(labels) <= len(spans):
        return None
    shapes = [_DIGITS.sub("0", label) for label in labels]
    counts = Counter(shapes)
    if 2 * sum(counts[shape] > 1 for shape in shapes) < len(spans):
        return None
    return labels[shapes.index(counts.most_common(1)[0][0])]
