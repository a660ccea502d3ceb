"""Prose, and dialogue with names but no times, such as `Name: speech`, as text, Markdown or Word."""

import re
from collections import Counter

from mtp_core.transcripts.cue_text import warn_of_possible_name
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.markup import (
    DETAIL,
    NOTES_HEADING,
    TRANSCRIPT_HEADING,
    Line,
    is_heading,
    is_title,
    level,
    plain_lines,
    transcript_heading,
    warn_of_skipped,
    without_foot,
)
from mtp_core.transcripts.non_speech import SOUND
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.speaker_labels import (
    BOLD_NAME,
    SPEAKER_TAG,
    looks_like_name,
    split_bracketed_labels,
    split_labels,
    split_prefix,
)
from mtp_core.transcripts.split_words import are_tokens, join_split_words

# A line that opens or closes with a stamp, as in an export whose layout is unknown or damaged.
_STAMPED = re.compile(
    r"[\[(]?\d+:\d\d\S*(?:\s.*)?|.{0,60}[\s\[(]\d+:\d\d(?::\d\d)?[\])]?[:*]*|.{0,60}[\[(]\d+:\d\d[\d:]*[\])].*"
    r"|\d+\.\d+s?[ ,\t–>-]+\d+\.\d+s?[\s:].*"
)
# Some tools stamp a dialogue only every minute or so. Nobody says a time in this way.
_PASSING_STAMP = re.compile(r"[\[(#]\d\d?:\d\d:\d\d(?:[.,-]\d+)?[\])#]")
_NOT_PROSE = re.compile(
    r"<\?xml|<!doctype|<html|<\|\d+\.\d+\|>|<(p|div|li|tr|h\d)\b.*</\1>|SPEAKER\s.*<NA>", re.IGNORECASE
)
_WIDE_LABEL = re.compile(r"^([^\s：，。！？]{1,20})：")
_LIST_MARK = re.compile(r"^[-*] (?=\*\*|[^:]{1,40}: )")
_LIST_NUMBER = re.compile(r"\d{1,5}[.)] (?=[^:]{1,40}:[ *])")
_COLUMN_LABEL = re.compile(r"\[([^\[\]]{1,40})\] |([^\t]{1,40})\t")
# Granola's text may have all its turns on one line.
_BEFORE_GRANOLA_LABEL = re.compile(r"  (?=(?:Me|Them): )")
_ROLES = ("Host", "Chair", "Facilitator")
_STAMPED_SHARE = 0.25
_MOST_LINES_IN_A_TURN = 5
_SAMPLE_SIZE = 200
_PLACEHOLDER = "\0"  # Decoded text never holds this character.


def detect(source: Source) -> bool:
    is_page = source.suffix in (".md", ".markdown") or source.is_docx
    if not (is_page or source.suffix == ".txt") or any(map(_NOT_PROSE.match, source.head[:3])):
        return False
    if not is_page and not _is_stamped(source.head):
        return True
    _, spoken = _dialogue(plain_lines(source, 2 * _SAMPLE_SIZE))
    return len(spoken) > 1 and not _is_stamped([line for _, line in spoken])


def _is_stamped(lines: list[str]) -> bool:
    stamped = sum(bool((":" in line or line[:1].isdecimal()) and _STAMPED.fullmatch(line)) for line in lines)
    return stamped > 1 and stamped >= _STAMPED_SHARE * len(lines)


def read(draft: Draft) -> None:
    """A span for each line. Where speakers are named, a line with no name continues the turn above."""
    spoken = _speech(draft)
    numbers, lines = [number for number, _ in spoken], [line for _, line in spoken]
    if sum(bool("：" in line and _WIDE_LABEL.match(line)) for line in lines) > max(len(lines) / 2, 1):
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


def _speech(draft: Draft) -> list[Line]:
    """All the lines of prose; of a dialogue, those that are no title, detail, heading or footer."""
    head, spoken = _dialogue(plain_lines(draft.source))
    if not spoken:
        return [(number, line) for number, line in enumerate(draft.source.lines, 1) if line]
    # Notes below the transcript may have labels too. Their heading says so, or ranks with the heading `Transcript`.
    rank = max((level(line) for _, line in head if TRANSCRIPT_HEADING.fullmatch(line)), default=0)
    headings = {index: line for index, (_, line) in enumerate(spoken) if line[0] in "#*-" and is_heading(line)}
    ends = [
        index
        for index, line in headings.items()
        if 0 < level(line) <= rank or (2 * index >= len(spoken) and DETAIL.fullmatch(line.strip("#*: ")))
    ]
    last = next((index for index in reversed(range(min(ends, default=len(spoken)))) if _speaker(spoken[index][1])), 0)
    spoken = without_foot(draft, spoken, last + spoken[last][1].rstrip("*_").endswith(":"))
    head += [spoken[index] for index in headings if index < len(spoken)]
    warn_of_skipped(draft, head, "title", "headings and notes")
    return [line for index, line in enumerate(spoken) if index not in headings]


def _dialogue(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The head, and the lines from the first speech on. Both are empty for prose and for notes, even with labels."""
    if len(lines) > _SAMPLE_SIZE and not _dialogue(lines[:_SAMPLE_SIZE])[1]:
        return [], []
    heading = transcript_heading(lines)
    if heading is None or (lines[heading][1][0] not in "#*" and not all(_is_head(line) for _, line in lines[:heading])):
        heading = -1
    head, written = lines[: heading + 1], lines[heading + 1 :]
    lines = _with_plain_labels(written)
    sample = {index: line for index, (_, line) in enumerate(lines[:_SAMPLE_SIZE]) if not is_heading(line)}
    turns = {index: name for index, line in sample.items() if ":" in line and (name := split_prefix(line)[0])}
    counts = Counter(turns.values())
    turns = {index: name for index, name in turns.items() if counts[name] > 1 or _is_named(sample[index], name)}
    if not turns:
        return [], []
    first = min(turns)
    above = [line for index, line in sample.items() if index < first]
    prose = [index for index, line in sample.items() if index < first and not _is_detail(line)]
    # Notes have labels too, but in lists, under headings of their own, and seldom the same one twice.
    is_list = any(line.startswith(("- ", "* ")) for number, line in written[:_SAMPLE_SIZE] if number >= lines[first][0])
    is_in_notes = bool(first and NOTES_HEADING.match(f"#{lines[first - 1][1][:20]}"))
    is_bold = any(BOLD_NAME.match(sample[index]) for index in turns)
    takes_turns = 4 * len(set(turns.values())) <= 3 * len(turns)
    is_only_turns = len(turns) > 1 and len(turns) + len(above) == len(sample)
    is_dialogue = heading >= 0 or (not is_in_notes and (takes_turns or (not is_list and (is_bold or is_only_turns))))
    room = sum(_MOST_LINES_IN_A_TURN if _is_named(sample[index], name) else 1.5 for index, name in turns.items())
    if not is_dialogue or len(prose) >= len(turns) or room < len(sample) - len(above):
        return [], []
    if prose and not is_bold:
        first = prose[0]  # Nobody is named for the first speech.
    return head + lines[:first], lines[first:]


def _speaker(line: str) -> str | None:
    name, _ = split_prefix(line)
    return None if not name or DETAIL.fullmatch(name) else name


def _is_named(line: str, name: str) -> bool:
    is_detail = DETAIL.fullmatch(name) or (
        name in _ROLES and is_title(speech := split_prefix(line)[1]) and looks_like_name(speech)
    )
    return (looks_like_name(name) or bool(BOLD_NAME.match(line))) and not is_detail


def _is_head(line: str) -> bool:
    """Whether the line may stand above a plain `Transcript`, which could be a word that was said."""
    return _is_detail(line) and not ((name := _speaker(line)) and _is_named(line, name) and " " not in name)


def _is_detail(line: str) -> bool:
    return is_title(line) or bool(split_prefix(line)[0]) or line.startswith(("- ", "* "))


def _with_plain_labels(lines: list[Line]) -> list[Line]:
    """Without passing stamps and list marks, and with a colon after each name that has a line to itself."""
    if lines and lines[0][1].startswith(("Me: ", "Them: ")):
        lines = [(number, part.strip()) for number, line in lines for part in _BEFORE_GRANOLA_LABEL.split(line)]
    texts = [line for _, line in lines]
    if _has_numbered_turns(texts[:_SAMPLE_SIZE]):
        texts = [line[number.end() :] if (number := _LIST_NUMBER.match(line)) else line for line in texts]
    if _has_column_of_names(texts[:_SAMPLE_SIZE]):
        texts = [
            f"{label[1] or label[2]}: {line[label.end() :]}" if (label := _COLUMN_LABEL.match(line)) else line
            for line in texts
        ]
    for index, line in enumerate(texts):
        if ":" in line and (line[0] in "-*" or line.count(":") > 1):
            texts[index] = _LIST_MARK.sub("", _PASSING_STAMP.sub("", line).replace(" :", ":", 1).strip())
    if names := _names_above_speech(texts[:_SAMPLE_SIZE]):
        marks = {_marks(name) for name in names} - {""}
        for index, line in enumerate(texts[:-1]):
            is_first_speech = index and texts[index - 1].endswith(":")
            if line in names or (_marks(line) in marks and _is_name_line(line) and not is_first_speech):
                texts[index] = line.strip("#*_[] ") + ":"
    return [(number, text) for (number, _), text in zip(lines, texts, strict=True) if text]


def _has_numbered_turns(texts: list[str]) -> bool:
    """`1. Ann: speech`. A speaker who lists points has few such lines, and repeats no label."""
    labels = [
        line[number.end() :].partition(":")[0]
        for line in texts
        if line[:1].isdecimal() and (number := _LIST_NUMBER.match(line))
    ]
    return 2 * len(labels) > len(texts) and len(set(labels)) < len(labels)


def _has_column_of_names(texts: list[str]) -> bool:
    """`[Ann] speech`, or a tab after the name."""
    labels = [label[0].strip() for label in map(_COLUMN_LABEL.match, texts) if label and ":" not in label[0]]
    names = [name for name in labels if _is_name_line(name) and not (SOUND.fullmatch(name) or SPEAKER_TAG.match(name))]
    return 2 * len(names) > len(texts) and 1 < len(set(names)) <= 0.75 * len(names)


def _names_above_speech(texts: list[str]) -> set[str]:
    """`Yeah` may be a line of speech too, so the names must take turns from the top, and always have speech below."""
    counts = Counter(line for line in texts if len(line) < 40 and ":" not in line)
    names = {line for line in counts if _marks(line) and _is_name_line(line)}
    if not names or max(counts[name] for name in names) < 2:
        return set()
    if counts[texts[0]] == 1 and texts[1] in names:
        names.discard(texts[0])  # The title.
    places = [index for index, line in enumerate(texts) if line in names]
    has_speech = all(index + 1 not in places for index in places)
    is_dense = _MOST_LINES_IN_A_TURN * len(places) >= len(texts) and places[0] <= _MOST_LINES_IN_A_TURN
    labels = sum(bool(_speaker(line)) for line in texts)
    return names if len(names) > 1 and has_speech and is_dense and 2 * labels < len(places) else set()


def _marks(line: str) -> str:
    """What sets a name apart from a word that was said: markup, or a second word."""
    if line.startswith(("**", "#", "[")) and not line.islower():
        return line[0]
    return " " * (" " in line or "_" in line)


def _is_name_line(line: str) -> bool:
    name = line.strip("#*_[] ")
    return bool(name) and name[-1].isalnum() and looks_like_name(name) and not DETAIL.fullmatch(name)


def _with_placeholder(line: str) -> str:
    """A name may stand alone above its speech. It counts as a label only if something follows the colon."""
    if line.endswith((":", ":**", ":__")):
        return f"{line} {_PLACEHOLDER}"
    return line
