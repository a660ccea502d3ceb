"""WebVTT (Zoom, Teams, WhisperX), SRT and SBV."""

import re

from mtp_core.transcripts.cue_blocks import ARROW_TIMING, COMMA_TIMING, WEBEX_ID, Syntax, cue_ids, read_cues
from mtp_core.transcripts.cue_text import read_speech
from mtp_core.transcripts.draft import Draft, Timing
from mtp_core.transcripts.repeated_captions import said_once
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.speaker_labels import looks_like_name
from mtp_core.transcripts.split_words import are_tokens, join_split_words
from mtp_core.transcripts.stamped_page import has_named_blocks
from mtp_core.transcripts.synthetic import SYNTHETIC_NOTE

WEBVTT = Syntax(timing=ARROW_TIMING, example="00:00:01.500 --> 00:00:04.000", is_webvtt=True)
ESTIMATE_NOTE = "NOTE mtp:timing=estimated"

_SRT = Syntax(timing=ARROW_TIMING, example="00:00:01,500 --> 00:00:04,000", has_numbers=True)
_SBV = Syntax(timing=COMMA_TIMING, example="0:00:01.500,0:00:04.000")
_HEADER = re.compile(r"WEBVTT(?:\s|$)")
_NUMBERED_SPEAKER = re.compile(r"(?:speaker|spk)[ _-]?(?:\d+|[a-z])", re.IGNORECASE)
_ANY_TIMING = re.compile(r"-?\d+:\d+(?::\d|[.,]\d)[\d:.,]*\s*-->|\d+:\d+:\d+[.,]\d+\s*[-–—]+>")
_NUMBERED_CUE = re.compile(r"\d+\n\S+\s*-->\s*\d+:\d+:\d+,\d")


def detect_vtt(source: Source) -> bool:
    first = next((i for i, line in enumerate(source.head) if _ANY_TIMING.match(line)), None)
    if first is None:
        return any(map(_HEADER.match, source.head[:3]))
    if any(map(_HEADER.match, source.head[:first])):
        return True
    if "," in source.head[first]:
        return False
    return source.suffix == ".vtt" or any(line.startswith(("<v ", "<v.")) for line in source.head)


def detect_srt(source: Source) -> bool:
    if _NUMBERED_CUE.match("\n".join(source.head[:2])):  # Even if its start is damaged.
        return True
    return any(map(_ANY_TIMING.match, source.head)) and not has_named_blocks(source)


def detect_sbv(source: Source) -> bool:
    return any(map(COMMA_TIMING.match, source.head))


def read_vtt(draft: Draft) -> None:
    if not draft.source.head:
        raise draft.refusal(1, "damaged", "the file is empty; WebVTT with no speech still has its `WEBVTT` line")
    if SYNTHETIC_NOTE in draft.source.head:
        draft.synthetic.add(draft.recording)
    if ESTIMATE_NOTE in draft.source.head[:2]:
        _add_cues(draft, WEBVTT, timing="estimated")
    else:
        _add_cues(draft, WEBVTT)


def read_srt(draft: Draft) -> None:
    _add_cues(draft, _SRT, names_carry_on=True)


def read_sbv(draft: Draft) -> None:
    _add_cues(draft, _SBV)
    if any(span.speaker for span in draft.spans):
        draft.warn(1, "maybe-chat", "an SBV file beside a Meet recording may hold the chat; check that this is speech")


def _add_cues(draft: Draft, syntax: Syntax, *, names_carry_on: bool = False, timing: Timing = "exact") -> None:
    cues = said_once(draft, read_cues(draft, syntax))
    ids = cue_ids(draft.source.lines, cues) if syntax.is_webvtt else {}
    speakers = _speakers_in_ids(ids)
    people = {line: match[2] for line, id_ in ids.items() if (match := WEBEX_ID.fullmatch(id_))}
    speech = read_speech(draft, cues, names_carry_on=names_carry_on, speakers_by_line=speakers, splits_cues=True)
    for cue, speaker, text in speech:
        draft.add(speaker, cue.start, cue.end, text, timing=timing, person=people.get(cue.line))
    if are_tokens(draft.spans):
        lines = [*draft.source.text.split("\n"), ""]
        join_split_words(draft, [lines[part.cue.line] for part in speech])


def _speakers_in_ids(ids: dict[int, str]) -> dict[int, str | None]:
    """Webex writes `1 "Name" (123)`. Others write the name alone, which shows in that true ids never repeat."""
    if webex := {line: match[1] for line, id_ in ids.items() if (match := WEBEX_ID.fullmatch(id_))}:
        return dict(webex)
    names = set(ids.values())
    if len(names) == len(ids) and not all(map(_NUMBERED_SPEAKER.fullmatch, names)):
        return {}
    if 2 * sum(map(_could_name_a_speaker, ids.values())) > len(ids):
        return dict(ids)
    return {}


def _could_name_a_speaker(id_: str) -> bool:
    """`Slide 2` and `cue-7` repeat too, in files that were joined."""
    return bool(_NUMBERED_SPEAKER.fullmatch(id_)) or (looks_like_name(id_) and not re.search(r"\d", id_))
