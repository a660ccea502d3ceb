"""WebVTT and SRT."""

import html
import re

from mtp_core.transcripts.cue_text import REFERENCE
from mtp_core.transcripts.draft import Span
from mtp_core.transcripts.formats.cues import ESTIMATE_NOTE
from mtp_core.transcripts.labels import split_bracketed_labels, split_labels
from mtp_core.transcripts.times import clock_text
from mtp_core.transcripts.transcript import Transcript, spans_of

# What would make speech that opens a line read as JSON or as a timing line.
_OPENS_SOMETHING = re.compile(r"\{|-?\d+:\d+(?::\d|[.,]\d)")


def vtt(transcript: Transcript) -> str:
    blocks = ["WEBVTT", *([ESTIMATE_NOTE] if "estimated" in transcript.frame["timing"] else [])]
    for number, span in enumerate(_spoken(transcript), 1):
        text = html.escape(span.text, quote=False)
        body = f"<v {_one_line(html.escape(span.speaker, quote=False))}>{text}</v>" if span.speaker else _unnamed(text)
        blocks.append(_cue(number, span, ".", body))
    return "\n\n".join(blocks) + "\n"


def srt(transcript: Transcript) -> str:
    spans = _spoken(transcript)
    names = [span.speaker and _one_line(_escaped(span.speaker)) for span in spans]
    texts = [_escaped(span.text) for span in spans]
    bodies = [f"{name}: {text}" if name else _unnamed(text) for name, text in zip(names, texts, strict=True)]
    # In the plain form a name must look like one, and holds until the next. The bracketed form has neither rule.
    is_plain = all(names) and not split_bracketed_labels(bodies) and [name for name, _ in split_labels(bodies)] == names
    if not is_plain or any(map(_OPENS_SOMETHING.match, bodies)):
        bodies = [
            f"[{name.replace('[', '&#91;').replace(']', '&#93;')}]: {text}" if name else body
            for name, text, body in zip(names, texts, bodies, strict=True)
        ]
    return "\n".join(
        f"{_cue(n, span, ',', body)}\n" for n, (span, body) in enumerate(zip(spans, bodies, strict=True), 1)
    )


def _spoken(transcript: Transcript) -> list[Span]:
    return [span for span in spans_of(transcript) if span.text]


def _cue(number: int, span: Span, decimal_mark: str, body: str) -> str:
    start, end = (clock_text(max(time or 0, 0), decimal_mark) for time in (span.start, span.end))
    return f"{number}\n{start} --> {end}\n{body}"


def _escaped(text: str) -> str:
    """SRT players show references as they are, so only what would change meaning becomes one."""
    text = REFERENCE.sub(lambda reference: f"&amp;{reference[0][1:]}", text)
    return re.sub(r"<(?=[/A-Za-z]|\d+:)", "&lt;", text).replace("-->", "--&gt;").replace("{\\", "&#123;\\")


def _unnamed(text: str) -> str:
    """Speech that names nobody, kept from reading as `Name: speech`."""
    if _OPENS_SOMETHING.match(text):
        text = f"&#{ord(text[0])};{text[1:]}"
    return re.sub(r":(?= |$)", lambda colon: "&#58;" if colon.start() <= 80 or text[0] == "[" else ":", text)


def _one_line(name: str) -> str:
    return " ".join(name.splitlines())
