"""Google Meet's REST entries and its notes document."""

import re
from dataclasses import dataclass

from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.json_rows import root, rows_of
from mtp_core.transcripts.labels import split_labels, split_prefix
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import read_clock

_MARKUP = r"(?:#+\s*)?(?:\*\*)?"
_STAMP = re.compile(rf"{_MARKUP}(\d\d+:\d\d:\d\d)(?:\*\*)?(?:\s*\{{#[^}}]*\}})?")
_CLOSING = re.compile(rf"{_MARKUP}Transcription ended after \d+:[\d:]+\.?(?:\*\*)?(?:\s*\{{#[^}}]*\}})?$")
_TITLE = re.compile(r".* \\?[-–] Transcript(?:\*\*)?(?:\s*\{#[^}]*\})?")
_BOLD_NAME = re.compile(r"\*\*(.{1,80}?)(?::\s?\*\*|\*\*:)\s*")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


@dataclass
class _Turn:
    speaker: str | None
    start: int
    lines: list[str]


def detect_entries(source: Source) -> bool:
    is_page = bool(source.members.keys() & {"transcriptEntries", "nextPageToken"})
    return is_page or source.has_rows_with("transcriptEntries") or source.has_rows_with("participant", "startTime")


def read_entries(draft: Draft) -> None:
    """One page, a list of pages, or a list of entries."""
    pages = rows_of(draft, draft.source.json) if isinstance(draft.source.json, list) else [root(draft)]
    is_entries = draft.source.has_rows_with("startTime")
    if pages and pages[-1].get("nextPageToken"):
        message = "more pages follow, for this one is not the last; fetch them all, and save them as one JSON list"
        draft.damage((*pages[-1].path, "nextPageToken"), message, "partial")
    if not is_entries and not any("transcriptEntries" in page.members for page in pages):
        draft.damage((), "`transcriptEntries` is missing")
    for row in pages if is_entries else [row for page in pages for row in page.rows("transcriptEntries")]:
        with draft.at(row.path):
            # Google's JSON leaves out an empty string.
            text = row.text("text") if "text" in row.members else ""
            draft.add(row.label("participant"), row.instant("startTime"), row.instant("endTime"), text)


def detect_notes(source: Source) -> bool:
    lines = [line for line in source.lines if line]
    stamps = [index for index, line in enumerate(lines) if _STAMP.fullmatch(line)]
    if not stamps:
        return False
    if any(map(_CLOSING.match, lines[stamps[-1] :])) or any(map(_TITLE.fullmatch, lines[: stamps[0]][-3:])):
        return True
    named = [bool(split_prefix(_without_markdown(lines[i + 1]))[0]) for i in stamps if i + 1 < len(lines)]
    return 2 * sum(named) > len(stamps) and (stamps[0] == 0 or len(stamps) > 1)


def read_notes(draft: Draft) -> None:
    spoken = _spoken_lines(draft)
    is_markdown = any(_BOLD_NAME.match(line) for _, line in spoken)
    texts = [_without_markdown(line) if is_markdown else line for _, line in spoken]
    turns: list[_Turn] = []
    for (stamp, line), text, (name, speech) in zip(spoken, texts, split_labels(texts), strict=True):
        if is_markdown:
            bold = _BOLD_NAME.match(line)
            name, speech = (
                (_ESCAPE.sub(r"\1", bold[1]), _ESCAPE.sub(r"\1", line[bold.end() :])) if bold else (None, text)
            )
        if name or not turns:
            turns.append(_Turn(name, stamp, []))
        turns[-1].lines.append(speech)
    for turn in turns:
        draft.add(turn.speaker, turn.start, None, " ".join(turn.lines))


def _spoken_lines(draft: Draft) -> list[tuple[int, str]]:
    """The lines from the first stamp to the closing line, each with the stamp of its block."""
    lines = draft.source.lines
    first = next((index for index, line in enumerate(lines) if _STAMP.fullmatch(line)), None)
    if first is None:
        raise draft.refusal(
            1, "unknown-format", "no line is a stamp like `00:01:08`, so these notes hold no transcript"
        )
    # The generated notes can hold stamps too.
    title = next((index for index, line in enumerate(lines) if _TITLE.fullmatch(line) and ": " not in line), 0)
    spoken: list[tuple[int, str]] = []
    stamp = None
    if early := [i for i in range(title + 1, first) if _TITLE.fullmatch(lines[title]) and split_prefix(lines[i])[0]]:
        draft.damage(early[0] + 1, "this turn stands before the first stamp; add one above it, like `00:00:00`")
    for number, line in enumerate(lines[max(first, title) :], max(first, title) + 1):
        if _CLOSING.match(line):
            if any(map(_STAMP.fullmatch, lines[number:])):
                draft.damage(number, "another transcript follows this closing line; give each its own file")
            return spoken
        if match := _STAMP.fullmatch(line):
            with draft.at(number):
                stamp = read_clock(match[1])
        elif re.fullmatch(rf"{_MARKUP}\d+:\d*:[\d:]*", line):
            draft.damage(number, "this stamp is not whole; write it like `00:01:08`")
        elif stamp is not None and line and line != "&nbsp;":
            spoken.append((stamp, line))
    draft.warn(len(lines), "cut-short", "`Transcription ended after` does not close the file; it may be cut short")
    return spoken


def _without_markdown(line: str) -> str:
    bold = _BOLD_NAME.match(line)
    return _ESCAPE.sub(r"\1", f"{bold[1]}: {line[bold.end() :]}" if bold else line)
