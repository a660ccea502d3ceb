"""Google Meet's REST entries, its transcript document, and the notes document that holds a transcript."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.frame import longest_duration
from mtp_core.transcripts.json_rows import roots
from mtp_core.transcripts.markup import RULE, level, plain_lines
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.speaker_labels import BOLD_NAME, split_labels, split_prefix
from mtp_core.transcripts.times import Damage, read_clock

_MARKUP = r"(?:#+\s*)?(?:\*\*)?"
_STAMP = re.compile(rf"{_MARKUP}(\d\d+:\d\d:\d\d)(?:\*\*)?(?:\s*\{{#[^}}]*\}})?")
_CLOSING = re.compile(rf"{_MARKUP}Transcription ended after \d+:[\d:]+\.?(?:\*\*)?(?:\s*\{{#[^}}]*\}})?$")
_TITLE = re.compile(r".* \\?[-–] Transcript(?:\*\*)?(?:\s*\{#[^}]*\})?")
_MEETING_ENDED = re.compile(r"[#*\s]*Meeting ended after \d+:\d\d")
# In another language, the title still has the meeting's date and time, and the closing line its waving hand.
_DATED_TITLE = re.compile(r".{0,300}\d{4}\b.{0,20} \d\d?:\d\d\b.{0,30}[-–] [^:]{1,60}")
_WAVED_OFF = re.compile(r"[^\d:]+\d+:\d\d:\d\d[^\d:]*👋")
_DISCLAIMER = re.compile(r"[*_]*This editable transcript was computer[ -]generated")
_HEADING = re.compile(rf"{_MARKUP}(Attendees|Transcript)(?:\*\*)?(?:\s*\{{#[^}}]*\}})?")
_LONGEST_HEAD = 12
_ANY_CLOSING = re.compile(r"[^\d:]{8,60}\d\d:\d\d:\d\d[^\d:]{0,30}")


@dataclass
class _Turn:
    speaker: str | None
    start: int
    end: int | None
    lines: list[str]


def detect_entries(source: Source) -> bool:
    is_page = bool(source.members.keys() & {"transcriptEntries", "nextPageToken"})
    return is_page or source.has_rows_with("transcriptEntries") or source.has_rows_with("participant", "startTime")


def read_entries(draft: Draft) -> None:
    """One page, a list of pages, or a list of entries."""
    pages = roots(draft)
    if pages and pages[-1].get("nextPageToken"):
        message = "more pages follow, for this one is not the last; fetch them all, and save them as one JSON list"
        draft.damage((*pages[-1].path, "nextPageToken"), message, "partial")
    if draft.source.has_rows_with("startTime"):
        entries = pages
    else:
        if not any("transcriptEntries" in page.members for page in pages):
            draft.damage((), "`transcriptEntries` is missing")
        entries = [entry for page in pages for entry in page.rows("transcriptEntries")]
    for row in entries:
        with draft.at(row.path):
            text = ""  # Google's JSON leaves out an empty string.
            if "text" in row.members:
                text = row.text("text")
            draft.add(row.label("participant"), row.instant("startTime"), row.instant("endTime"), text)


def detect_notes(source: Source) -> bool:
    lines = [line for line in source.lines if line]
    if _is_transcript_document(lines):
        return True
    stamps = [index for index, line in enumerate(lines) if len(line) < 60 and _STAMP.fullmatch(line)]
    if not stamps:
        return False
    if any(map(_CLOSING.match, lines[stamps[0] :])) or any(map(_TITLE.fullmatch, lines[: stamps[0]][-3:])):
        return True
    # With no sign of Meet, only blocks of several turns set it apart from other stamped text.
    named = {index for index in range(stamps[0], len(lines)) if all(split_prefix(lines[index]))}
    has_blocks = len(named) > len(stamps) and 2 * sum(index + 1 in named for index in stamps) > len(stamps)
    return has_blocks and (stamps[0] == 0 or len(stamps) > 1)


def read_notes(draft: Draft) -> None:
    spoken = _spoken_lines(draft)
    lines = [line for _, line in spoken]
    labelled = split_labels(lines)
    if any(map(BOLD_NAME.match, lines)):
        labelled = [split_prefix(line) if BOLD_NAME.match(line) else (None, line) for line in lines]
    stamps = [stamp for stamp, _ in spoken]
    times: list[tuple[int, int | None]] = [(stamp, None) for stamp in stamps]
    if _is_transcript_document([line for line in draft.source.lines if line]):
        times = _one_after_another(stamps, [speech for _, speech in labelled], _stated_times(draft.source.lines))
    turns: list[_Turn] = []
    for (start, end), (name, speech) in zip(times, labelled, strict=True):
        if name or not turns:
            turns.append(_Turn(name, start, end, []))
        elif end is not None and end > turns[-1].start:
            turns[-1].end = end
        turns[-1].lines.append(speech)
    if len({turn.start for turn in turns}) < len(turns):
        message = "the turns of a block all start at its stamp, so metrics that use times, such as DER, mean little"
        draft.warn(1, "shared-stamp", message)
    for turn in turns:
        draft.add(turn.speaker, turn.start, turn.end, " ".join(turn.lines), timing="estimated")


def _stated_times(lines: list[str]) -> list[int]:
    """The stamps, and the meeting's length from the closing line."""
    times = []
    for line in lines:
        is_closing = _CLOSING.match(line) or _is_meeting_end(line)
        if (is_closing or _STAMP.fullmatch(line)) and (clock := re.search(r"\d+(?::\d\d){1,2}", line)):
            with suppress(Damage):  # A damaged stamp is reported where the lines are read.
                times.append(read_clock(clock[0]))
    return times


def _one_after_another(stamps: list[int], texts: list[str], limits: list[int]) -> list[tuple[int, int | None]]:
    """Each line's start and end. The lines of a block share the time up to the next limit, by their lengths."""
    times: list[tuple[int, int | None]] = []
    for stamp, block in groupby(zip(stamps, texts, strict=True), key=lambda line: line[0]):
        durations = [longest_duration(text) for _, text in block]
        total, done = sum(durations), 0
        length = min((limit - stamp for limit in limits if limit > stamp), default=total)
        for duration in durations:
            start = stamp + length * done // total
            done += duration
            times.append((start, min(stamp + length * done // total, start + duration)))
    return times


def _spoken_lines(draft: Draft) -> list[tuple[int, str]]:
    """The lines from the first turn to the closing line, each with the stamp of its block."""
    lines = draft.source.lines
    stamp = None
    if _is_transcript_document([line for line in lines if line]):
        start, stamp = _end_of_head(lines), 0  # Its first stamp comes after five minutes.
    else:
        start = _end_of_notes(draft)
    spoken: list[tuple[int, str]] = []
    body = [(number, line) for number, line in plain_lines(draft.source) if number > start]
    for number, line in body:
        # In any language, the closing line has the meeting's length, and only the disclaimer follows it.
        is_last = (number, line) in body[-2:] and _ANY_CLOSING.fullmatch(line)
        if is_last or _CLOSING.match(line) or _is_meeting_end(line):
            if any(_STAMP.fullmatch(later) or _is_meeting_end(later) for later in lines[number:]):
                draft.damage(number, "another transcript follows this closing line; give each its own file")
            return spoken
        if match := _STAMP.fullmatch(line):
            with draft.at(number):
                stamp = read_clock(match[1])
        elif re.fullmatch(rf"{_MARKUP}\d+:\d*:[\d:]*", line):
            draft.damage(number, "this stamp is not whole; write it like `00:01:08`")
        elif stamp is not None and line != RULE and not level(line) and not _DISCLAIMER.match(line):
            spoken.append((stamp, line))
    draft.warn(len(lines), "cut-short", "no line such as `Meeting ended after` closes the file; it may be cut short")
    return spoken


def _is_transcript_document(lines: list[str]) -> bool:
    """Whether these lines, none of them blank, are the document that Meet makes without notes."""
    headings = [match[1] for match in map(_HEADING.fullmatch, lines[:_LONGEST_HEAD]) if match]
    tail = lines[-_LONGEST_HEAD:]
    if any(map(_MEETING_ENDED.match, tail)):
        return True
    has_title = any(map(_is_title, lines[:3]))
    return has_title and (headings[-2:] == ["Attendees", "Transcript"] or any(map(_is_meeting_end, tail)))


def _is_title(line: str) -> bool:
    return bool(_TITLE.fullmatch(line) or _DATED_TITLE.fullmatch(line))


def _is_meeting_end(line: str) -> bool:
    return bool(_MEETING_ENDED.match(line) or ("👋" in line and _WAVED_OFF.match(line)))


def _end_of_head(lines: list[str]) -> int:
    """The index after the title and the attendees."""
    filled = [index for index, line in enumerate(lines) if line]
    headings = {index: match[1] for index in filled[:_LONGEST_HEAD] if (match := _HEADING.fullmatch(lines[index]))}
    attendees = next((index for index, heading in headings.items() if heading == "Attendees"), -1)
    for index, heading in headings.items():
        if heading == "Transcript" and index > attendees:
            return index + 1
    # In other languages the head ends at the first turn. The title may hold a colon too.
    if _is_title(lines[filled[0]]):
        filled.pop(0)
    for index in filled:
        if split_prefix(lines[index])[0] or _STAMP.fullmatch(lines[index]) or _is_meeting_end(lines[index]):
            return index
    return len(lines)


def _end_of_notes(draft: Draft) -> int:
    """The index at which the transcript starts, below the generated notes."""
    lines = draft.source.lines
    first = next((index for index, line in enumerate(lines) if _STAMP.fullmatch(line)), None)
    if first is None:
        raise draft.refusal(
            1, "unknown-format", "no line is a stamp like `00:01:08`, so these notes hold no transcript"
        )
    # The generated notes can hold stamps too.
    title = next((index for index, line in enumerate(lines) if _TITLE.fullmatch(line) and ": " not in line), 0)
    early_turns = [index for index in range(title + 1, first) if split_prefix(lines[index])[0]]
    if early_turns and _TITLE.fullmatch(lines[title]):
        draft.damage(early_turns[0] + 1, "this turn stands before the first stamp; add one above it, like `00:00:00`")
    return max(first, title)
