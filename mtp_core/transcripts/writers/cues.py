"""WebVTT and SRT."""

import html
import re

from mtp_core.transcripts.cue_text import NOBODY, REFERENCE
from mtp_core.transcripts.draft import FrameSpan
from mtp_core.transcripts.formats.cues import ESTIMATE_NOTE
from mtp_core.transcripts.speaker_labels import BOLD_NAME, SPEAKER_TAG, split_bracketed_labels, split_labels
from mtp_core.transcripts.synthetic import SYNTHETIC_NOTE
from mtp_core.transcripts.times import clock_text
from mtp_core.transcripts.transcript import Transcript, spans_of, synthetic_recordings

_LONGEST_LABEL = 80
# A line that starts like this would be read as JSON or as a timing line.
_OPENS_SOMETHING = re.compile(r"\{|-?\d+:\d+(?::\d|[.,]\d)")


def vtt(transcript: Transcript) -> str:
    blocks = ["WEBVTT"]
    if "estimated" in transcript.frame["timing"]:
        blocks.append(ESTIMATE_NOTE)
    if synthetic_recordings(transcript):
        blocks.append(SYNTHETIC_NOTE)
    for number, span in enumerate(_spoken(transcript), 1):
        text = _without_position_codes(html.escape(span.text, quote=False))
        if span.speaker:
            body = f"<v {_voice(span.speaker)}>{text}</v>"
        else:
            body = _unnamed(text)
        blocks.append(_cue(number, span, ".", body))
    return "\n\n".join(blocks) + "\n"


def srt(transcript: Transcript) -> str:
    spans = _spoken(transcript)
    names = [span.speaker and _one_line(_escaped(span.speaker)) for span in spans]
    texts = [_escaped(span.text) for span in spans]
    bodies = [_labelled(name, text) for name, text in zip(names, texts, strict=True)]
    if not _reads_back(bodies, names):
        bodies = [_labelled(_bracketed(name), text) for name, text in zip(names, texts, strict=True)]
    cues = []
    for number, (span, body) in enumerate(zip(spans, bodies, strict=True), 1):
        cues.append(_cue(number, span, ",", body) + "\n")
    return "\n".join(cues)


def _labelled(name: str | None, text: str) -> str:
    if name:
        return f"{name}: {text}"
    return _unnamed(text)


def _bracketed(name: str | None) -> str | None:
    if not name:
        return None
    return "[" + name.replace("[", "&#91;").replace("]", "&#93;") + "]"


def _reads_back(bodies: list[str], names: list[str | None]) -> bool:
    """Whether plain `Name: speech` gives the same speakers when it is read again.

    A plain name must look like a name, and holds until the next one. `[Name]: speech` has neither rule.
    """
    if not all(names) or split_bracketed_labels(bodies) or any(map(_OPENS_SOMETHING.match, bodies)):
        return False
    return [name for name, _ in split_labels(bodies)] == names


def _spoken(transcript: Transcript) -> list[FrameSpan]:
    return [span for span in spans_of(transcript) if span.text]


def _cue(number: int, span: FrameSpan, decimal_mark: str, body: str) -> str:
    start, end = (clock_text(max(time or 0, 0), decimal_mark) for time in (span.start, span.end))
    return f"{number}\n{start} --> {end}\n{body}"


def _escaped(text: str) -> str:
    """SRT players show references as they are, so only what would change meaning becomes one."""
    text = REFERENCE.sub(lambda reference: f"&amp;{reference[0][1:]}", text)
    return _without_position_codes(re.sub(r"<(?=[/A-Za-z]|\d+:)", "&lt;", text).replace("-->", "--&gt;"))


def _without_position_codes(text: str) -> str:
    return text.replace("{\\", "&#123;\\")


def _voice(name: str) -> str:
    voice = _one_line(html.escape(name, quote=False))
    if NOBODY.fullmatch(voice):
        return _first_escaped(voice)
    return voice


def _first_escaped(text: str) -> str:
    return f"&#{ord(text[0])};{text[1:]}"


def _unnamed(text: str) -> str:
    """Speech that names nobody, kept from reading as `Name: speech`."""
    if _OPENS_SOMETHING.match(text) or SPEAKER_TAG.match(text) or BOLD_NAME.match(text):
        text = _first_escaped(text)

    def escaped(colon: re.Match[str]) -> str:
        could_end_label = colon.start() <= _LONGEST_LABEL or text.startswith("[")
        return "&#58;" if could_end_label else ":"

    return re.sub(r":(?= |$)", escaped, text)


def _one_line(name: str) -> str:
    return " ".join(name.splitlines())
