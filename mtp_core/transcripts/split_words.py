"""Joining the words that whisper.cpp cuts into tokens in short segments. A token that opens a word has a space."""

import re
from collections.abc import Sequence

from mtp_core.transcripts.draft import Draft, FrameSpan

# Thai, Lao, Tibetan, Myanmar, Khmer, Chinese and Japanese put no space before a word.
UNSPACED_CHARACTERS = "\u0e00-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
UNSPACED = re.compile(f"[{UNSPACED_CHARACTERS}]")
_MOST_TOKENS_IN_A_WORD = 8


def join_split_words(draft: Draft, written: Sequence[str]) -> None:
    """`written` has the text of each of the draft's spans, with the space that it opened with."""
    openings = sum(text.startswith(" ") for text in written)
    if len(written) != len(draft.spans) or openings * _MOST_TOKENS_IN_A_WORD < len(written):
        return
    joined: list[FrameSpan] = []
    for span, text in zip(draft.spans, written, strict=True):
        if not joined or not _continues(joined[-1], span, text):
            joined.append(span)
            continue
        before = joined[-1]
        ends = [end for end in (before.end, span.end) if end is not None]
        joined[-1] = before._replace(text=before.text + span.text, end=max(ends, default=None))
    draft.spans = joined


def are_tokens(spans: Sequence[FrameSpan]) -> bool:
    """In a format that any program may write, only a file of single tokens has spaces that mean something."""
    return not any(" " in span.text for span in spans)


def _continues(before: FrameSpan, span: FrameSpan, written: str) -> bool:
    if not span.text or not written.startswith(span.text[0]) or before.recording != span.recording:
        return False
    if UNSPACED.search(before.text[-1:] + span.text[0]):
        return False
    if " " in span.text:
        return before.speaker == span.speaker and not span.text[0].isupper()
    return True
