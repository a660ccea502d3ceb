"""Marks that a program writes among the words, and that nobody said."""

import re

from mtp_core.transcripts.draft import FrameSpan, Word

NON_SPEECH = re.compile(
    r"""
      \[(?:BLANK_AUDIO|SPEAKER_TURN|_[A-Z]+_\d*)\]                  # whisper.cpp
    | [\[(](?i:inaudible|crosstalk|unintelligible|indiscernible|phonetic|foreign\slanguage)
      \s\d{1,3}(?::\d\d){1,2}(?:\.\d+)?[\])]                        # Rev's, with the time to listen at
    | \(Transcribed\sby\sTurboScribe[^()]{0,80}\)                    # its watermark
    """,
    re.VERBOSE,
)

# Such as `[Music]`. It stays in the text, but names no speaker.
SOUND = re.compile(
    r"[(\[<{*_]+[\w ]*?(?:m[uú]si[ckq]|noise|laugh|applau|cough|silence|sound|audi[bo]|intelligible|crosstalk|singing"
    r"|speaking|breath|\bunk\b|\bsil\b|音)[\w ]*[)\]>}*_]+",
    re.IGNORECASE,
)
# The name of a tier, in Praat or ELAN, that holds an annotator's remarks.
REMARKS_TIER = re.compile(
    r"(?:.*[\W_])?(?:comments?|notes?|remarks?|translations?|gloss(?:es)?|gestures?|gaze|noises?|events?)(?:[\W_].*)?",
    re.IGNORECASE,
)


def without_non_speech(spans: list[FrameSpan]) -> list[FrameSpan]:
    """A span that held only marks is left out, so that its time is silence."""
    kept = []
    for span in spans:
        if ("[" not in span.text and "(" not in span.text) or not NON_SPEECH.search(span.text):
            kept.append(span)
            continue
        text = " ".join(NON_SPEECH.sub(" ", span.text).split())
        if any(map(str.isalnum, text)):
            kept.append(span._replace(text=text, words=_spoken_words(span)))
    return kept


def _spoken_words(span: FrameSpan) -> list[Word]:
    """A mark may run over several timed words."""
    lines = "\n".join(word.text for word in span.words)
    texts = NON_SPEECH.sub(lambda mark: "\n" * mark[0].count("\n"), lines).split("\n")
    return [word._replace(text=text) for word, text in zip(span.words, texts, strict=False) if text.strip()]
