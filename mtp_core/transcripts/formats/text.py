"""Plain text, and lines of `Name: speech`. Neither has times."""

import re

from mtp_core.transcripts.cue_text import warn_of_possible_name
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.labels import split_bracketed_labels, split_labels
from mtp_core.transcripts.source import Source

# A line that opens or closes with a stamp, as in an export whose layout is unknown or damaged.
_STAMPED = re.compile(
    r"[\[(]?\d+:\d\d\S*(?:\s.*)?|.{0,60}[\s\[(]\d+:\d\d(?::\d\d)?[\])]?:?|.{0,60}[\[(]\d+:\d\d[\d:]*[\])].*"
)
_NOT_PROSE = re.compile(r"<\?xml|<!doctype|<html|SPEAKER\s.*<NA>", re.IGNORECASE)
_WIDE_LABEL = re.compile(r"^([^\s：，。！？]{1,20})：")
_STAMPED_SHARE = 0.25
_PLACEHOLDER = "\0"  # Decoded text never holds this character.


def detect(source: Source) -> bool:
    if source.suffix != ".txt" or source.is_docx or any(map(_NOT_PROSE.match, source.head[:3])):
        return False
    stamped = sum(bool(_STAMPED.fullmatch(line)) for line in source.head)
    return stamped < 2 or stamped < _STAMPED_SHARE * len(source.head)


def read(draft: Draft) -> None:
    """A span for each line. Where speakers are named, a line with no name continues the turn above."""
    numbers = [number for number, line in enumerate(draft.source.lines, 1) if line]
    lines = [line for line in draft.source.lines if line]
    if sum(bool(_WIDE_LABEL.match(line)) for line in lines) > max(len(lines) / 2, 1):
        lines = [_WIDE_LABEL.sub(r"\1: ", line) for line in lines]
    texts = [_with_placeholder(line) for line in lines]
    parts = split_bracketed_labels(texts) or split_labels(texts)
    named = sum(name is not None for name, _ in parts)
    if named < 2 and not (named and parts[0][0]):
        parts = [(None, line) for line in lines]
    turns: list[tuple[str | None, list[str]]] = []
    for number, (name, speech) in zip(numbers, parts, strict=True):
        if not name and turns and turns[-1][0]:
            warn_of_possible_name(draft, number, speech)
        else:
            turns.append((name, []))
        turns[-1][1].append(speech.removesuffix(_PLACEHOLDER))
    for name, turn_lines in turns:
        draft.add(name, None, None, " ".join(turn_lines))


def _with_placeholder(line: str) -> str:
    """A name may stand alone above its speech. It counts as a label only if something follows the colon."""
    if line.endswith(":"):
        return f"{line} {_PLACEHOLDER}"
    return line
