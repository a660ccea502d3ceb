"""Cues in which the speaker changes, such as `>> ANN: Hello.` above `>> BOB: Thanks.`"""

import re
from collections import Counter
from collections.abc import Sequence

from mtp_core.base.wording import quote
from mtp_core.transcripts.cue_blocks import Cue
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.labels import looks_like_name, split_prefix

# Broadcast captions and YouTube mark a new speaker with `>>`, and subtitles with a dash.
_CHEVRONS = r"(?:>|&gt;){2,3}"
_MARK = re.compile(rf"(?:{_CHEVRONS}|[-–—](?=\s*[^\W\d]))\s*")
_BEFORE_CHEVRONS = re.compile(rf" (?={_CHEVRONS})")
# Meet's captions have `(Ann)` above the speech, and a dash on a line of its own between two speakers.
_NAME_LINE = re.compile(r"^(?:-\n)?\(([^\n]{1,64})\)\n", re.MULTILINE)


def split_at_speakers(draft: Draft, cues: Sequence[Cue], texts: Sequence[str]) -> list[list[str]]:
    """Each cue's text, cut before each later name. The mark before a name is removed."""
    if 2 * sum(text.startswith("(") and bool(_NAME_LINE.match(text)) for text in texts) > len(texts):
        texts = [_NAME_LINE.sub(_as_marked_label, text) for text in texts]
    lines_by_cue = [_lines(text) for text in texts]
    counts = Counter(_name(line) for lines in lines_by_cue if len(lines) > 1 for line in lines[1:])
    if not any(counts) and not any(map(_MARK.match, texts)):
        return [[text] for text in texts]
    counts.update(_name(lines[0]) for lines in lines_by_cue)
    openers = {_name(lines[0]) for lines in lines_by_cue}
    parts_by_cue = []
    for cue, lines in zip(cues, lines_by_cue, strict=True):
        parts: list[str] = []
        for line in lines:
            name = _name(line)
            is_marked = bool(name and _MARK.match(line) and (counts[name] > 1 or looks_like_name(name)))
            is_known = bool(name and counts[name] > 1 and (name in openers or looks_like_name(name)))
            if is_marked:
                parts.append(_unmarked(line))
            elif not parts or (is_known and any(openers)):
                parts.append(line)
            else:
                if name and _name(parts[0]) and looks_like_name(name):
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


def _name(line: str) -> str | None:
    if ":" not in line:
        return None
    return split_prefix(_unmarked(line))[0]


def _unmarked(line: str) -> str:
    if mark := _MARK.match(line):
        return line[mark.end() :]
    return line
