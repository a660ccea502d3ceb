"""Captions that show each line several times: they roll, grow, or highlight one word after another."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from string import punctuation
from typing import NamedTuple

from mtp_core.transcripts.cue_blocks import Cue
from mtp_core.transcripts.cue_text import TAG, VOICE
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.times import MILLISECOND

_HIGHLIGHT_END = re.compile(r"</(?:[ubic]|em|strong|font|span)>", re.IGNORECASE)
_WORD_TIME = re.compile(r"<\d+:\d+(?::\d+)?[.,]\d+>")
_BLANK_LINE = re.compile(r"(?:</?(?:c|font)\b[^<>]*>|&nbsp;|\\h|\s)+")
# YouTube holds a finished line for 10 ms before it rolls up. Converters round that to a frame.
_LONGEST_HOLD = 50 * MILLISECOND
_LONGEST_GAP = 100 * MILLISECOND
_LONGEST_PAUSE = 2_000 * MILLISECOND
_SAMPLE_SIZE = 30
_LONGEST_OVERLAP = 200
_LABEL = re.compile(r"(?:<v[ .][^<>]*>|[^\s:]{1,30}(?: [^\s:]{1,30}){0,3}: )?")
# A word, or a character of a script that has no spaces.
_WORD = re.compile(r"\s*(?:[\u2e80-\u9fff]|[^\s\u2e80-\u9fff]+)")


def said_once(draft: Draft, cues: list[Cue]) -> list[Cue]:
    """The cues without their repeats. The whole file must show the pattern, since people repeat themselves too."""
    # Rolling comes first, because YouTube's colours can pass for a highlight.
    if _rolls(filled := list(map(_without_blank_lines, cues))):
        layout, kept = "roll, so that a cue repeats lines of the cue before", list(_new_lines(filled))
    elif _highlights_words(cues):
        layout, kept = "repeat a line for each highlighted word", list(_highlighted_lines(cues))
    elif _rolls_by_words(cues[:_SAMPLE_SIZE]):
        layout, kept = "grow or roll, so that a cue repeats words of the cue before", _new_words(cues)
    else:
        return cues
    draft.warn(cues[0].line, "repeated-captions", f"these captions {layout}; each line is read once")
    return kept


def _letters(text: str) -> str:
    """Without tags and spaces. WhisperX puts spaces into Chinese only while a word is highlighted."""
    if "<" in text:
        text = TAG.sub("", text)
    return "".join(text.split())


def _voices(lines: list[str]) -> set[str]:
    return set(filter(None, VOICE.findall(" ".join(lines))))


def _what_is_said(cue: Cue) -> tuple[set[str], str]:
    return _voices(cue.body), _letters("".join(cue.body))


def _highlight(cue: Cue) -> list[int]:
    """How many letters stand before the end of each styled part. A later highlight compares as greater."""
    text = "".join(cue.body)
    return [len(_letters(text[: end.start()])) for end in _HIGHLIGHT_END.finditer(text)]


def _highlights_words(cues: list[Cue]) -> bool:
    styled = [cue for cue in cues if cue.body and _HIGHLIGHT_END.search("".join(cue.body))]
    for before, cue in pairwise(styled):
        if _what_is_said(before) == _what_is_said(cue) and _highlight(before) < _highlight(cue):
            return True
    return False


def _highlighted_lines(cues: list[Cue]) -> Iterator[Cue]:
    for _, same_text in groupby(cues, _what_is_said):
        for showings in _utterances(list(same_text)):
            plainest = min(showings, key=lambda cue: len("".join(cue.body)))
            yield showings[0]._replace(end=max(cue.end for cue in showings), body=plainest.body)


def _utterances(cues: list[Cue]) -> list[list[Cue]]:
    """Split cues of one text where the highlight starts again, which means that the line was said again."""
    utterances: list[list[Cue]] = []
    pauses: list[Cue] = []  # In a pause before a word, the line is shown with no highlight.
    reached: list[int] = []
    for cue in cues:
        highlight = _highlight(cue)
        if not highlight:
            pauses.append(cue)
            continue
        if not utterances or highlight <= reached:
            utterances.append([])
        utterances[-1] += [*pauses, cue]
        pauses, reached = [], highlight
    if utterances and pauses and _follows_at_once(utterances[-1][-1], pauses[0]):
        utterances[-1].append(pauses.pop(0))
    return utterances + [[cue] for cue in pauses]


def _without_blank_lines(cue: Cue) -> Cue:
    if len(cue.body) > 1 and any(map(_BLANK_LINE.fullmatch, cue.body)):
        return cue._replace(body=[line for line in cue.body if not _BLANK_LINE.fullmatch(line)])
    return cue


def _rolls(cues: list[Cue]) -> bool:
    holds, tall, rolled = 0, 0, 0
    for before, cue in pairwise(cues):
        if len(cue.body) > 1:
            tall += 1
            if cue.body != before.body and _carried_lines(before, cue):
                rolled += 1
        elif _is_brief(cue) and _is_left_over(before, cue):
            holds += 1
    if not (holds or rolled):
        return False
    has_word_times = any(_WORD_TIME.search(line) for cue in cues for line in cue.body)
    if holds and has_word_times:
        return True
    return 2 * rolled > tall and (rolled > 1 or holds > 0 or has_word_times)


def _new_lines(cues: list[Cue]) -> Iterator[Cue]:
    yield cues[0]
    for before, cue in pairwise(cues):
        if not _is_left_over(before, cue):
            yield cue._replace(body=cue.body[_carried_lines(before, cue) :])


def _carried_lines(before: Cue, cue: Cue) -> int:
    """How many lines at the top stood at the bottom of the cue before. The last line is always new."""
    for count in range(min(len(before.body), len(cue.body) - 1), 0, -1):
        if _ends_with(before, cue.body[:count]):
            return count
    return 0


def _is_left_over(before: Cue, cue: Cue) -> bool:
    """Whether the cue adds no line: it holds the last one for an instant, or the top one has rolled away."""
    if not cue.body or not _ends_with(before, cue.body) or any(map(_WORD_TIME.search, cue.body)):
        return False
    return _is_brief(cue) or (len(cue.body) < len(before.body) and _follows_at_once(before, cue))


def _ends_with(cue: Cue, lines: list[str]) -> bool:
    bottom = cue.body[-len(lines) :]
    if len(bottom) != len(lines) or not all(map(_is_same_line, bottom, lines)):
        return False
    # The same words in another voice are a reply.
    earlier, later = _voices(cue.body), _voices(lines)
    return not earlier or later <= earlier


def _is_same_line(one: str, other: str) -> bool:
    return one == other or _letters(one) == _letters(other)


def _is_brief(cue: Cue) -> bool:
    return cue.end - cue.start <= _LONGEST_HOLD


def _follows_at_once(before: Cue, cue: Cue) -> bool:
    return cue.start - before.end <= _LONGEST_GAP


class _Caption(NamedTuple):
    cue: Cue
    label: str
    words: list[str]
    """Each with the space before it."""
    keys: list[str]
    """The words as they are compared. A live caption gains capitals and punctuation as it grows."""


def _caption(cue: Cue) -> _Caption:
    text = " ".join(cue.body)
    label = _LABEL.findall(text)[0]
    words = _WORD.findall(" " + TAG.sub("", text[len(label) :]))
    return _Caption(cue, label, words, [word.strip(punctuation + " ").lower() for word in words])


def _rolls_by_words(cues: list[Cue]) -> bool:
    """Most cues must repeat words and bring new ones. A recogniser's loop brings none, and stays as it is."""
    # A look at the letters rules out most files.
    texts = [" ".join(cue.body).lower().rpartition(": ")[2] for cue in cues]
    if 2 * sum(text[:4] in before or text.startswith(before[:-1]) for before, text in pairwise(texts)) < len(texts) - 1:
        return False
    pairs = list(pairwise(map(_caption, cues)))
    rolled = sum(bool(_overlap(before, caption) and set(caption.keys) - set(before.keys)) for before, caption in pairs)
    return rolled > 1 and 2 * rolled >= len(pairs)


def _overlap(before: _Caption, caption: _Caption) -> int:
    """How many words at the start stood at the end of the caption before. One in three may have been corrected."""
    if before.label != caption.label or caption.cue.start - before.cue.end > _LONGEST_PAUSE:
        return 0
    old, new = before.keys, caption.keys
    for count in range(min(len(old), len(new), _LONGEST_OVERLAP), len(old) > 1, -1):
        if old[-count] == new[0]:
            changed = sum(map(str.__ne__, old[-count:], new))
            # Two sentences of one pattern differ in a word too, but the second need not be longer.
            if not changed or (3 * changed <= count < len(new)):
                return count
    return 0


def _new_words(cues: list[Cue]) -> list[Cue]:
    """Each word stays with the cue that first showed it, spelled as the last cue shows it."""
    captions = list(map(_caption, cues))
    words = list(captions[0].words)
    places = [0]
    for before, caption in pairwise(captions):
        places.append(len(words))
        words[len(words) - _overlap(before, caption) :] = caption.words
    kept: list[Cue] = []
    for caption, (first, last) in zip(captions, pairwise([*places, len(words)]), strict=True):
        cue = caption.cue._replace(body=[caption.label + "".join(words[first:last]).strip()])
        if kept and last - first < len(caption.words) and cue.start < kept[-1].end < cue.end:
            cue = cue._replace(start=kept[-1].end)
        if first < last:
            kept.append(cue)
    return kept
