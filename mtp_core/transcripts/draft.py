"""What a reader fills in: the spans of one file, and what was wrong with it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from mtp_core.base.findings import Finding, InvalidInput, refusal
from mtp_core.base.json_values import JsonPath, pointer_to
from mtp_core.transcripts.nist_marks import NistMarks
from mtp_core.transcripts.source import Source, without_direction_marks
from mtp_core.transcripts.times import Damage, seconds_text
from mtp_core.validation.positions import locate
from mtp_models.dicts.common import Severity
from mtp_models.dicts.meeting_artifact import MeetingArtifact

if TYPE_CHECKING:
    import polars as pl

Timing = Literal["exact", "estimated", "none"]
Place = int | JsonPath
"""A line's number, or a path into the JSON."""

_MOST_ERRORS = 1_000


class Word(NamedTuple):
    text: str
    start: int | None
    end: int | None
    speaker: str | None = None
    confidence: float | None = None


class FrameSpan(NamedTuple):
    """One row of the span frame. Times are microseconds."""

    recording: str
    speaker: str | None
    start: int | None
    end: int | None
    text: str
    timing: Timing = "exact"
    id: str | None = None
    words: Sequence[Word] = ()


def evenly_spaced(text: str) -> str:
    # Most text is so already. The plain space is the only white space that is printable.
    if "  " not in text and text.isprintable():
        return text.strip()
    return " ".join(text.split())


@dataclass
class Draft:
    source: Source
    recording: str
    """The id for a format that has none."""
    lenient: bool = False
    spans: list[FrameSpan] = field(default_factory=list)
    frame: "pl.DataFrame | None" = None
    """The finished frame, from a reader that works on columns and adds no spans."""
    frame_spans: Sequence[FrameSpan] = ()
    """That frame's spans in file order, if they have words to check."""
    recordings: dict[str, None] = field(default_factory=dict)
    """The ids that the file names, so that a silent recording is not lost."""
    unscored: list[tuple[str, int, int]] = field(default_factory=list)
    nist_marks: dict[str, NistMarks] = field(default_factory=dict)
    """By recording."""
    artifacts: dict[str, MeetingArtifact] = field(default_factory=dict)
    """The file's valid meeting artifacts, by recording."""
    has_clock_times: bool = False
    """Whether the times count from the first speech, because the file does not say when the recording began."""
    synthetic: set[str] = field(default_factory=set)
    """The recordings whose speech the file marks as synthetic."""
    references: dict[str, list[FrameSpan]] = field(default_factory=dict)
    """By recording: what was said, where the file has that beside a system's text."""
    _people: dict[int, str] = field(default_factory=dict)
    """By a span's index: the platform's id for its speaker."""
    _spellings: dict[str, str] = field(default_factory=dict)
    _remarks: list[tuple[Severity, str, Place, str]] = field(default_factory=list)

    def add(
        self,
        speaker: str | None,
        start: int | None,
        end: int | None,
        text: str,
        *,
        recording: str | None = None,
        timing: Timing = "exact",
        id: str | None = None,
        words: Sequence[Word] = (),
        keep_wordless: bool = False,
        person: str | None = None,
    ) -> None:
        """Record a span, unless it holds no speech. An end of None is estimated later.

        `person` is the platform's id for the speaker, whose name others may have too.
        """
        recording = recording or self.recording
        self.recordings[recording] = None
        if start is None or timing == "none":
            start, end, timing = None, None, "none"
        elif end is None:
            timing = "estimated"
        elif end < start:
            raise Damage(f"this ends at {seconds_text(end)} s, before it starts at {seconds_text(start)} s")
        if not text.isascii() and (visible := without_direction_marks(text)) != text:
            text, words = visible, [word._replace(text=without_direction_marks(word.text)) for word in words]
        text = evenly_spaced(text)
        if text or (keep_wordless and end != start):
            if person and speaker:
                self._people[len(self.spans)] = person
            self.spans.append(
                FrameSpan(recording, self._as_first_spelled(speaker), start, end, text, timing, id, words)
            )

    def _as_first_spelled(self, speaker: str | None) -> str | None:
        """A second or a no-break space, as editing leaves it, must not make a second speaker."""
        if not speaker:
            return None
        return self._spellings.get(speaker) or self._spellings.setdefault(evenly_spaced(speaker), speaker)

    def tell_namesakes_apart(self) -> None:
        """People who share a name in a recording become `Name (id)`."""
        people = {(self.spans[index].recording, self.spans[index].speaker, id_) for index, id_ in self._people.items()}
        uses = Counter((recording, name) for recording, name, _ in people)
        for index, person in self._people.items():
            span = self.spans[index]
            if uses[span.recording, span.speaker] > 1:
                label = f"{span.speaker} ({person})"
                words = [word._replace(speaker=label) for word in span.words]
                self.spans[index] = span._replace(speaker=label, words=words)

    def damage(self, place: Place, message: str, rule: str = "damaged") -> None:
        self._remarks.append(("error", rule, place, message))
        if not self.lenient and len(self._remarks) % _MOST_ERRORS == 0:
            self.notices()  # This raises, so a file that is damaged throughout is refused early.

    def warn(self, place: Place, rule: str, message: str) -> None:
        self._remarks.append(("warning", rule, place, message))

    def refusal(self, place: Place, rule: str, message: str) -> InvalidInput:
        return refusal(self.source.path, rule, message, self._lines([place])[place])

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        """Record any damage in this block, and go on after it."""
        try:
            yield
        except Damage as damage:
            self.damage(place, str(damage))

    def notices(self) -> list[Finding]:
        """The warnings in file order. Damage raises, unless the reading is lenient: then it is listed too."""
        lines = self._lines([place for _, _, place, _ in self._remarks])
        notices = []
        for severity, rule, place, message in sorted(self._remarks, key=lambda remark: lines[remark[2]]):
            if isinstance(place, tuple) and place:
                message = f"{pointer_to(place)}: {message}"
            if severity == "error" and self.lenient:
                severity = "warning"
                if rule != "partial":
                    message = f"skipped: {message}"
            path = self.source.path
            notices.append(Finding(severity=severity, rule=rule, path=path, line=lines[place], message=message))
        if errors := [notice for notice in notices if notice.severity == "error"]:
            raise InvalidInput(errors)
        return notices

    def _lines(self, places: list[Place]) -> dict[Place, int]:
        """The line number of each place."""
        lines: dict[Place, int] = {place: place for place in places if isinstance(place, int)}
        if paths := [place for place in places if isinstance(place, tuple)]:
            positions = locate(self.source.json_text, paths)
            for path in paths:
                lines[path] = positions[path][0]
        return lines
