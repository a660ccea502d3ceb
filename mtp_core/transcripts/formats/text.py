"""Plain text, and lines of `Name: speech`. Neither has times."""

import re

from mtp_core.base.wording import counted, quote
from mtp_core.transcripts.cue_text import warn_of_possible_name
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.labels import SPEAKER_TAG, split_bracketed_labels, split_labels
from mtp_core.transcripts.markdown_transcript import NumberedLine, bold_transcript
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.split_words import are_tokens, join_split_words

# A line that opens or closes with a stamp, as in an export whose layout is unknown or damaged.
_STAMPED = re.compile(
    r"[\[(]?\d+:\d\d\S*(?:\s.*)?|.{0,60}[\s\[(]\d+:\d\d(?::\d\d)?[\])]?:?|.{0,60}[\[(]\d+:\d\d[\d:]*[\])].*"
)
_NOT_PROSE = re.compile(r"<\?xml|<!doctype|<html|SPEAKER\s.*<NA>", re.IGNORECASE)
_WIDE_LABEL = re.compile(r"^([^\s：，。！？]{1,20})：")
_STAMPED_SHARE = 0.25
_PLACEHOLDER = "\0"  # Decoded text never holds this character.


def detect(source: Source) -> bool:
    if source.suffix not in (".txt", ".md") or source.is_docx or any(map(_NOT_PROSE.match, source.head[:3])):
        return False
    head = source.head
    if source.suffix == ".md":
        head = [line for _, line in bold_transcript(_numbered_lines(source)) or ()]
        if len(head) < 2:
            return False
    stamped = sum(bool(_STAMPED.fullmatch(line)) for line in head)
    return stamped < 2 or stamped < _STAMPED_SHARE * len(head)


def read(draft: Draft) -> None:
    """A span for each line. Where speakers are named, a line with no name continues the turn above."""
    spoken = _speech(draft)
    numbers, lines = [number for number, _ in spoken], [line for _, line in spoken]
    if sum(bool(_WIDE_LABEL.match(line)) for line in lines) > max(len(lines) / 2, 1):
        lines = [_WIDE_LABEL.sub(r"\1: ", line) for line in lines]
    texts = [_with_placeholder(line) for line in lines]
    bracketed = split_bracketed_labels(texts)
    parts = bracketed or split_labels(texts)
    named = sum(name is not None for name, _ in parts)
    if named < 2 and not (named and parts[0][0]) and not (bracketed and SPEAKER_TAG.match(texts[0])):
        parts = [(None, line) for line in lines]
    turns: list[tuple[str | None, list[str]]] = []
    for number, (name, speech) in zip(numbers, parts, strict=True):
        if not name and turns and turns[-1][0] and not SPEAKER_TAG.match(draft.source.lines[number - 1]):
            warn_of_possible_name(draft, number, speech)
        else:
            turns.append((name, []))
        turns[-1][1].append(speech.removesuffix(_PLACEHOLDER))
    for name, turn_lines in turns:
        draft.add(name, None, None, " ".join(turn_lines))
    if are_tokens(draft.spans):
        join_split_words(draft, [line for line in draft.source.text.split("\n") if line.strip()])


def _numbered_lines(source: Source) -> list[NumberedLine]:
    return [(number, line) for number, line in enumerate(source.lines, 1) if line]


def _speech(draft: Draft) -> list[NumberedLine]:
    lines = _numbered_lines(draft.source)
    spoken = bold_transcript(lines)
    if spoken is None:
        return lines
    if skipped := sorted(set(lines) - set(spoken)):
        number, first = skipped[0]
        draft.warn(number, "title", f"took {counted(len(skipped), 'line')} for headings and notes: {quote(first)}")
    return spoken


def _with_placeholder(line: str) -> str:
    """A name may stand alone above its speech. It counts as a label only if something follows the colon."""
    if line.endswith((":", ":**", ":__")):
        return f"{line} {_PLACEHOLDER}"
    return line
