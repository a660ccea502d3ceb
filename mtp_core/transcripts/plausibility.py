"""Findings for a transcript that cannot be speech as it was read. They catch the layouts that no reader knows.

A finding costs the user a number, so it must point at the reading. A recogniser that loops or says next to nothing
was read rightly, and gets none.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from mtp_core.base.findings import Finding
from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import FrameSpan
from mtp_core.transcripts.non_speech import SOUND
from mtp_core.transcripts.times import SECOND

# One program wrote the file, so a fault of layout runs through all of it and a sample finds it.
_SAMPLE_SIZE = 150
_FEWEST_TURNS = 3
_MINUTE = 60 * SECOND

# Talk runs at 100 to 250 words a minute, and another unit changes that by 60 times or more.
_MOST_WORDS_A_MINUTE = 1_000
_FEWEST_WORDS_A_MINUTE = 3
_MARGIN_IN_WORDS = 5
_BYTES_IN_A_WORD = 6

_SHORTEST_REPEAT = 10
_LABEL = re.compile(
    r"""(?:
        [(\[<{][^()\[\]<>{}]{1,40}[)\]>}]:?                  # (Ann), [00:01]
      | [*_]{1,2}[^*_]{1,40}[*_]{1,2}:?                      # **Ann**
      | (?i:speaker|spk|channel)[ _-]?(?:\d+|[A-Z])\b
      | \d+:\d\d[\d:.,]*
      | \d+\.\d+s?[ ,\t–>-]+\d+\.\d+s?:?                     # 6.68 7.16
      | [^\s:：]{1,20}(?:\ [^\s:：]{1,20}){0,2}(?::(?![\d/])|：|\ [-–—|>](?=\s))   # Ann Lee:, Ann -
      | (?P<bare>[A-ZÀ-Þ][a-zß-ÿ]+\ [A-ZÀ-Þ][a-zß-ÿ]+)(?=\s)                    # Ann Lee
    )(?=\s*\S)""",
    re.VERBOSE,
)
# Recognisers and annotators mark sounds, doubts and languages in lower case.
_LOWER_CASE_MARK = re.compile(r"\W+(?!speaker|spk)[a-z][a-z _'-]*[^\w:]*")
_INNER_LABEL = re.compile(r"[.?!] ([A-ZÀ-Þ]\w*(?: \w+){0,2}): ")
_DIGITS = re.compile(r"\d+")
# A word, or a character of a script that has no spaces.
_TOKEN = re.compile(r"[^\W\u0e00-\u0eff\u2e80-\u9fff]+|\w")


def implausibilities(spans: Sequence[FrameSpan], path: str) -> Iterator[Finding]:
    runs = [[span for span in run if span.text] for run in _spread(spans)]
    # Each text counts once, so that a loop weighs no more than one turn.
    sample = list({span.text: span for run in runs for span in run}.values())
    if pace := _impossible_pace(sample):
        message = f"the times give {pace} words a minute, which cannot be speech; check their unit, and the text"
        yield Finding(rule="speech-rate", path=path, message=message)
    repeats = [span for run in runs for span in _shown_again(run)]
    if len(repeats) >= _FEWEST_TURNS - 1 and 2 * len(repeats) >= sum(len(run) - 1 for run in runs if run):
        message = f"most turns repeat the one before, as {quote(repeats[0].text)} does; every repeat counts as speech"
        yield Finding(rule="repeated-text", path=path, message=message)
    if label := _common_label(sample):
        message = f"most turns open with something like {quote(label)}, which counts as speech; remove it if it is not"
        yield Finding(rule="label-in-speech", path=path, message=message)
    elif label := _label_inside_turns(sample):
        message = f"labels such as {quote(label)} stand inside the turns, as speech; start a new line at each"
        yield Finding(rule="label-in-speech", path=path, message=message)


def _spread(spans: Sequence[FrameSpan]) -> Iterator[list[FrameSpan]]:
    """Spans from all through a list, in runs of ten so that no rhythm of the file hides from them."""
    step = max(len(spans) // _SAMPLE_SIZE, 1) * 10
    for first in range(0, len(spans), step):
        yield [spans[index] for index in range(first, min(first + 10, len(spans)))]


def _impossible_pace(spans: list[FrameSpan]) -> str | None:
    """Another unit changes every turn, and a recogniser's slip only some, so the median turn must show it too."""
    turns = [
        (span.text.count(" ") + 1, (span.end - span.start) / _MINUTE, span.text)
        for span in spans
        if span.timing == "exact" and span.start is not None and span.end is not None and span.end > span.start
    ]
    if not turns:
        return None
    median = sorted(words / minutes for words, minutes, _ in turns)[(len(turns) - 1) // 2]
    minutes = sum(minutes for _, minutes, _ in turns)
    pace = sum(words for words, _, _ in turns) / minutes
    if median > _MOST_WORDS_A_MINUTE:
        # A loop within a turn brings no new pairs of words.
        fresh = sum(len(set(pairwise(text.split()))) + 1 for _, _, text in turns)
        if fresh - _MARGIN_IN_WORDS > _MOST_WORDS_A_MINUTE * minutes:
            return f"{pace:,.0f}"
    if median < _FEWEST_WORDS_A_MINUTE and len(turns) > 1:
        # Some scripts put no spaces between their words.
        most = sum(max(words, len(text.encode(errors="replace")) / _BYTES_IN_A_WORD) for words, _, text in turns)
        if most + _MARGIN_IN_WORDS < _FEWEST_WORDS_A_MINUTE * minutes:
            return f"{pace:.2g}"
    return None


def _shown_again(run: list[FrameSpan]) -> Iterator[FrameSpan]:
    """The spans that repeat the one before while the talk moves on, as live captions do. A loop stays where it is."""
    for index, (before, span) in enumerate(pairwise(run)):
        if not _repeats(before, span):
            continue
        words = set(_TOKEN.findall(span.text.lower()))
        is_second_showing = not index or run[index - 1].text != span.text
        if (before.text == span.text and is_second_showing) or words.difference(_TOKEN.findall(before.text.lower())):
            yield span


def _repeats(before: FrameSpan, span: FrameSpan) -> bool:
    """Whether the span opens with the end of the one before, or with all of it."""
    opening = span.text[:_SHORTEST_REPEAT]
    if len(opening) < _SHORTEST_REPEAT or (before.recording, before.speaker) != (span.recording, span.speaker):
        return False
    return any(
        before.text.endswith(span.text[: len(before.text) - position])
        for position in (before.text.find(opening), before.text.rfind(opening))
        if position >= 0
    )


def _common_label(spans: list[FrameSpan]) -> str | None:
    """An opening that looks like a label, if most turns have one and some of them recur."""
    matches = [match for span in spans if (match := _LABEL.match(span.text)) and not _is_sound(match[0])]
    # `Hey Siri` opens every turn of some recordings. Names differ from each other.
    if len({match["bare"].split()[0] for match in matches if match["bare"]}) < 2:
        matches = [match for match in matches if not match["bare"]]
    if len(matches) < _FEWEST_TURNS or 2 * len(matches) <= len(spans):
        return None
    shapes = [_DIGITS.sub("0", match[0]) for match in matches]
    counts = Counter(shapes)
    if 2 * sum(counts[shape] > 1 for shape in shapes) < len(spans):
        return None
    return matches[shapes.index(counts.most_common(1)[0][0])][0]


def _label_inside_turns(spans: list[FrameSpan]) -> str | None:
    """A dialogue that lost its line breaks: several labels recur, more often than there are turns."""
    counts = Counter(label for span in spans if ": " in span.text for label in _INNER_LABEL.findall(span.text))
    recurring = [label for label, count in counts.most_common() if count > 1]
    if len(recurring) < 2 or sum(map(counts.__getitem__, recurring)) <= len(spans):
        return None
    return f"{recurring[0]}:"


def _is_sound(label: str) -> bool:
    return label[0] in "([<{*_" and bool(_LOWER_CASE_MARK.fullmatch(label) or SOUND.fullmatch(label))
