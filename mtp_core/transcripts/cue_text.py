"""The inside of a cue: tags, character references, voices, names, and changes of speaker such as `>> ANN: Hello.`"""

import html
import json
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from html.entities import html5
from typing import NamedTuple

from mtp_core.base.wording import quote
from mtp_core.transcripts.cue_blocks import Cue
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.source import without_direction_marks
from mtp_core.transcripts.speaker_labels import (
    Labelled,
    is_nearly_all,
    looks_like_name,
    second_labels,
    split_bracketed_labels,
    split_labels,
    split_prefix,
)

# Only tags that cue files use: `<inaudible>` and `x<y and z>w` are speech.
TAG = re.compile(
    r"</?(?:[cibus]|em|strong|ruby|r[btp])(?:\.[^\s<>]*)?>|</?(?:v|lang|font|span)(?:[.\s][^<>]*)?>|<br\s*/?>"
    r"|<\d+:\d+(?::\d+)?[.,]\d+>",
    re.IGNORECASE,
)
REFERENCE = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")

VOICE = re.compile(r"<v(?:\.[^\s<>]*)?(?:\s([^<>]*))?>|</v>", re.IGNORECASE)
# Rev's `<v ->` marks a change of speaker, and whisper.cpp's `<v Speaker?>` one that it could not tell.
NOBODY = re.compile(r"\s*(?:[-–—]+|Speaker\?)\s*")
# Ruby text glosses the word before it. Its end tag may be left out.
_RUBY_TEXT = re.compile(r"<(r[tp])(?:\.[^\s<>]*)?>.*?(?:</\1>|(?=</ruby>)|\Z)", re.IGNORECASE | re.DOTALL)
_DIRECTION_REFERENCE = re.compile(r"&(?:lrm|rlm);")
_POSITION_CODE = re.compile(r"\{\\[^{}]*\}")
_UNCLOSED_VOICE = re.compile(r"<v[\s.][^<>]*$")
_FEWEST_LABELS_OF_A_LAYOUT = 5

# Broadcast captions and YouTube mark a new speaker with `>>`, and subtitles with a dash.
_CHEVRONS = r"(?:>|&gt;){2,3}"
_MARK = re.compile(rf"(?:{_CHEVRONS}|[-–—](?=\s*[^\W\d]))\s*")
_BEFORE_CHEVRONS = re.compile(rf" (?={_CHEVRONS})")
# Meet's captions have `(Ann)` above the speech, and a dash on a line of its own between two speakers.
_NAME_LINE = re.compile(r"^(?:-\n)?\(([^\n]{1,64})\)\n", re.MULTILINE)


class CueSpeech(NamedTuple):
    """What one speaker says in one cue."""

    cue: Cue
    speaker: str | None
    text: str


def read_speech(
    draft: Draft,
    cues: list[Cue],
    *,
    names_carry_on: bool = False,
    split: Callable[[Sequence[str]], list[Labelled]] = split_labels,
    speakers_by_line: Mapping[int, str | None] | None = None,
    splits_cues: bool = False,
) -> list[CueSpeech]:
    """Who says what, in file order. With `names_carry_on`, a cue that names nobody has the speaker before.

    `speakers_by_line` has the speakers that the cues' ids name, by the number of each cue's timing line.
    With `splits_cues`, a name inside a cue opens another speaker's part.
    """
    voices_by_cue = [_voices(draft, cue) for cue in cues]
    if speakers_by_line:
        for index, cue in enumerate(cues):
            if voices_by_cue[index] is None and cue.line in speakers_by_line:
                text = _decoded(_without_tags("\n".join(cue.body)))
                voices_by_cue[index] = [(_name(speakers_by_line[cue.line]), text)]
    plain_cues = [cue for cue, voices in zip(cues, voices_by_cue, strict=True) if voices is None]
    # References are decoded last, so that an escaped colon ends no name.
    texts = [_without_tags("\n".join(cue.body)) for cue in plain_cues]
    if splits_cues:
        parts_by_cue = _split_at_speakers(draft, plain_cues, texts)
        texts = [part for parts in parts_by_cue for part in parts]
        if len(texts) > len(plain_cues):
            cues, voices_by_cue = _once_for_each_part(cues, voices_by_cue, parts_by_cue)
            plain_cues = [cue for cue, voices in zip(cues, voices_by_cue, strict=True) if voices is None]
    bracketed = split_bracketed_labels(texts)
    labelled = bracketed or split(texts)
    name_count = sum(name is not None for name, _ in labelled)
    if splits_cues and not bracketed and name_count >= _FEWEST_LABELS_OF_A_LAYOUT:
        _warn_of_second_labels(draft, plain_cues, labelled)
    is_labelled_throughout = splits_cues and is_nearly_all(name_count, len(labelled))
    remaining = iter(labelled)
    speech: list[CueSpeech] = []
    speaker = None
    for cue, voices in zip(cues, voices_by_cue, strict=True):
        if voices is None:
            name, text = next(remaining)
            if name is None and name_count and not bracketed:
                warn_of_possible_name(draft, cue.line, text, of_any_length=is_labelled_throughout)
            elif name and names_carry_on and not bracketed and name_count == 1 and speech:
                message = f"{quote(name)} is the only name, and is taken for the speaker from here on"
                draft.warn(cue.line, "maybe-name", message)
            if name or bracketed or not names_carry_on:
                speaker = _name(name)
            voices = [(speaker, _decoded(text))]
        for name, text in voices:
            if text and not text.isspace():
                speech.append(CueSpeech(cue, name, text.strip()))
    return speech


def _once_for_each_part(
    cues: list[Cue], voices_by_cue: list[list[Labelled] | None], parts_by_plain_cue: list[list[str]]
) -> tuple[list[Cue], list[list[Labelled] | None]]:
    """The cues and their voices, with a cue that has no voices repeated for each of its parts."""
    remaining = iter(parts_by_plain_cue)
    repeated_cues: list[Cue] = []
    repeated_voices: list[list[Labelled] | None] = []
    for cue, voices in zip(cues, voices_by_cue, strict=True):
        count = 1
        if voices is None:
            count = len(next(remaining))
        repeated_cues += [cue] * count
        repeated_voices += [voices] * count
    return repeated_cues, repeated_voices


def _warn_of_second_labels(draft: Draft, cues: list[Cue], labelled: list[Labelled]) -> None:
    for name, texts in second_labels(labelled).items():
        index, (second, _) = next(iter(texts.items()))
        message = f"{quote(second)} may be part of the name {quote(name)}, but is read as speech"
        draft.warn(cues[index].line, "maybe-name", message)


def warn_of_possible_name(draft: Draft, line: int, text: str, *, of_any_length: bool = False) -> None:
    """Warn if a text that was given no speaker opens with a short `prefix:`, in a file that does name speakers."""
    if (prefix := split_prefix(text)[0]) and (of_any_length or prefix.count(" ") < 3):
        draft.warn(line, "maybe-name", f"{quote(prefix)} occurs once and is not written like a name, so it is speech")


def _voices(draft: Draft, cue: Cue) -> list[Labelled] | None:
    """The parts of a cue that names its speakers by voice tags or in Teams' JSON; None for any other."""
    text = "\n".join(cue.body)
    if text.startswith("{") and ('"spokenText"' in text or '"startDateTime"' in text):
        return _metadata(draft, cue, text)
    if "<" not in text:
        return None
    if _UNCLOSED_VOICE.search(text):
        draft.damage(cue.line + 1, "the voice tag lacks its `>`; the cue may be cut short")
        return []
    pieces = VOICE.split(text)
    if not any(pieces[1::2]):
        return None
    parts = zip([None, *pieces[1::2]], pieces[::2], strict=True)
    # The dash that marks a change of speaker in subtitles stands outside the voices.
    return [(_voice(name), _decoded(_without_tags(part))) for name, part in parts if name or part.strip(" \n-")]


def _voice(written: str | None) -> str | None:
    if written and NOBODY.fullmatch(written):
        return None
    return _name(written)


def _metadata(draft: Draft, cue: Cue, text: str) -> list[Labelled]:
    try:
        fields = json.loads(text, strict=False)
        name, speech = fields.get("speakerName") or "", fields["spokenText"]
        return [(name.encode().decode().strip() or None, speech.encode().decode())]
    except (ValueError, KeyError, AttributeError, RecursionError):
        draft.damage(cue.line + 1, "the cue is not a whole JSON object with `speakerName` and `spokenText`")
        return []


def _name(written: str | None) -> str | None:
    if not written:
        return None
    return _decoded(written).replace("\n", " ").strip() or None


def _without_tags(text: str) -> str:
    if "{\\" in text:
        text = _POSITION_CODE.sub("", text).strip()
    if "&" in text:
        text = _DIRECTION_REFERENCE.sub("", text).strip()  # Before a name, it would hide that name.
    if "<" not in text:
        return text
    return TAG.sub(_tag_replacement, _RUBY_TEXT.sub("", text)).strip()


def _tag_replacement(tag: re.Match[str]) -> str:
    if tag[0].lower().startswith("<br"):
        return "\n"
    return ""


def _decoded(text: str) -> str:
    """Unlike `html.unescape` alone, this leaves `R&D` and `&notes` as they are."""
    if "&" not in text:
        return text
    return without_direction_marks(REFERENCE.sub(_referenced_character, text))


def _referenced_character(match: re.Match[str]) -> str:
    reference = match[0]
    if reference.startswith("&#"):
        return html.unescape(reference)
    return html5.get(reference[1:], reference)


def _split_at_speakers(draft: Draft, cues: Sequence[Cue], texts: Sequence[str]) -> list[list[str]]:
    """Each cue's text, cut before each later name. The mark before a name is removed."""
    if 2 * sum(text.startswith("(") and bool(_NAME_LINE.match(text)) for text in texts) > len(texts):
        texts = [_NAME_LINE.sub(_as_marked_label, text) for text in texts]
    lines_by_cue = [_lines(text) for text in texts]
    counts = Counter(_name_after_mark(line) for lines in lines_by_cue if len(lines) > 1 for line in lines[1:])
    if not any(counts) and not any(map(_MARK.match, texts)):
        return [[text] for text in texts]
    counts.update(_name_after_mark(lines[0]) for lines in lines_by_cue)
    openers = {_name_after_mark(lines[0]) for lines in lines_by_cue}
    parts_by_cue = []
    for cue, lines in zip(cues, lines_by_cue, strict=True):
        parts: list[str] = []
        for line in lines:
            name = _name_after_mark(line)
            is_marked = bool(name and _MARK.match(line) and (counts[name] > 1 or looks_like_name(name)))
            is_known = bool(name and counts[name] > 1 and (name in openers or looks_like_name(name)))
            if is_marked:
                parts.append(_unmarked(line))
            elif not parts or (is_known and any(openers)):
                parts.append(line)
            else:
                if name and _name_after_mark(parts[0]) and looks_like_name(name):
                    draft.warn(cue.line, "maybe-name", f"{quote(name)} occurs once, inside a cue, so it is speech")
                parts[-1] += f"\n{line}"
        parts_by_cue.append(parts)
    return parts_by_cue


def _as_marked_label(line: re.Match[str]) -> str:
    return f">> {line[1]}: " if looks_like_name(line[1]) and not line[1].isupper() else line[0]


def _lines(text: str) -> list[str]:
    if ">>" in text or "&gt;" in text:
        text = _BEFORE_CHEVRONS.sub("\n", text)
    return text.split("\n")


def _name_after_mark(line: str) -> str | None:
    if ":" not in line:
        return None
    return split_prefix(_unmarked(line))[0]


def _unmarked(line: str) -> str:
    if mark := _MARK.match(line):
        return line[mark.end() :]
    return line
