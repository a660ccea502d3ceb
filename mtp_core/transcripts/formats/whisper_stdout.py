"""The lines that whisper.cpp and openai-whisper print, such as `[00:01.000 --> 00:05.000]  speech`."""

import re

from mtp_core.base.wording import counted, quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.non_speech import NON_SPEECH
from mtp_core.transcripts.recognition import Phrase, add_phrases, decimal_time
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.speaker_labels import split_if_mostly_labelled
from mtp_core.transcripts.split_words import are_tokens, join_split_words
from mtp_core.transcripts.times import SECOND, Damage

# The example in faster-whisper's README prints `[1.00s -> 5.00s]`.
_TIME = r"(\d{1,6}(?::\d\d){1,2}[.,]\d{1,3}|\d{1,6}\.\d{1,3})s?"
_SEGMENT = re.compile(rf"\[{_TIME} ?--?> ?{_TIME}\](.*)")
_BROKEN_SEGMENT = re.compile(r"\[\d[\d:.,]*s?(?:\s*-.*)?$")
_LANGUAGE = re.compile(r"Detecting language using up to the first 30 seconds\..*|Detected language:? ['A-Z].{0,60}")
# What whisper.cpp logs, if stderr was saved too.
_LOG = re.compile(r"(?:main|system_info|(?:whisper|ggml|output)_\w+) ?:(?:\s|$)")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_SPEAKER = re.compile(r"\(speaker (?:(\d+)|\?)\)")
_RESTART = 30 * SECOND
"""Whisper decodes this much audio at a time, so a start cannot fall back further within one recording."""


def detect(source: Source) -> bool:
    head = source.head
    lines = [line for line in head if not _is_chatter(line)]
    if not lines and any(map(_LANGUAGE.fullmatch, head)):
        return True  # It heard no speech.
    segments = sum(bool(_SEGMENT.match(line)) for line in lines)
    if not segments:
        return False
    # Every RTTM and STM file comes by here, and need not load the reader of pages.
    from mtp_core.transcripts.stamped_page import has_named_blocks

    has_chatter = len(lines) < len(head)
    if segments < len(lines) and not has_chatter and has_named_blocks(source):
        return False
    return has_chatter or 2 * segments >= len(lines) or bool(_SEGMENT.match(lines[-1]))


def _is_chatter(line: str) -> bool:
    return bool(_LANGUAGE.fullmatch(line) or _LOG.match(line))


def read(draft: Draft) -> None:
    segments: list[Phrase] = []
    others: list[tuple[int, str]] = []
    for number, line in enumerate(draft.source.lines, 1):
        with draft.at(number):
            if match := _SEGMENT.match(line):
                segments.append(_segment(number, match, segments))
            elif _BROKEN_SEGMENT.match(line):
                raise Damage(f"{quote(line)} does not open with whole times, like `[00:01.000 --> 00:05.000]`")
            elif line and not _is_chatter(line):
                others.append((number, line))
    if others:
        number, first = others[0]
        if not segments:
            raise draft.refusal(number, "unknown-format", "no line opens with times like `[00:01.000 --> 00:05.000]`")
        draft.warn(number, "loose-text", f"skipped {counted(len(others), 'line')} with no times: {quote(first)}")
    segments = [segment for segment in segments if segment.text]
    if labels := split_if_mostly_labelled([segment.text for segment in segments]):
        segments = [
            segment._replace(speaker=speaker, text=text)
            for segment, (speaker, text) in zip(segments, labels, strict=True)
        ]
    add_phrases(draft, segments)
    if are_tokens(draft.spans):
        places = {segment.place for segment in segments}
        # Two spaces stand between the times and the token.
        tokens = [line.partition("]  ")[2] for place, line in enumerate(draft.source.lines, 1) if place in places]
        join_split_words(draft, tokens)


def _segment(number: int, match: re.Match[str], earlier: list[Phrase]) -> Phrase:
    start, end = decimal_time(match[1]), decimal_time(match[2])
    previous_start = 0
    if earlier:
        previous_start = earlier[-1].start or 0
    if start < previous_start and (start == 0 or previous_start - start > _RESTART):
        raise Damage("the times start again, as for another recording; give each recording its own file")
    text = NON_SPEECH.sub(" ", _COLOUR.sub("", match[3])).strip()
    speaker = None
    if label := _SPEAKER.match(text):
        # With colours, the label stands before every token.
        speaker, text = label[1], _SPEAKER.sub("", text)
    return Phrase(number, speaker, start, end, text)
