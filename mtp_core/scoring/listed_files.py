"""The transcripts that a pairs file lists, as its rows describe them."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from mtp_core.base.files import PathLike, real_path
from mtp_core.base.findings import refusal
from mtp_core.base.wording import printable
from mtp_core.metrics.speech import shifted
from mtp_core.scoring.pair import Side
from mtp_core.scoring.pairing import (
    check_is_speech,
    describe_recordings,
    spelled_as,
)
from mtp_core.scoring.pairs_file import PairRow
from mtp_core.transcripts.parts import Part, transcript_of
from mtp_core.transcripts.reading import (
    read_part,
)
from mtp_core.transcripts.transcript import Transcript


class ListedFiles:
    """Each file is read once, though many rows may name it."""

    def __init__(self, pairs_path: PathLike, *, lenient: bool, encoding: str | None) -> None:
        self.pairs_path = pairs_path
        self.lenient = lenient
        self.encoding = encoding
        self._parts: dict[Path, Part] = {}

    def recording(self, file: Path, row: PairRow) -> Part:
        if file not in self._parts:
            self._parts[file] = read_part(file, lenient=self.lenient, encoding=self.encoding)
        part = self._parts[file]
        if len(part.origins) == 1:
            return part
        for name in filter(None, (row.meeting, row.source)):
            if found := part.by_recording.get(name) or spelled_as([name], part.by_recording).get(name):
                return found
        held = describe_recordings(part.origins)
        message = f"{printable(str(file))} holds {held}; `meeting` must name one"
        raise refusal(os.fspath(self.pairs_path), "pairs-file", message, row.line)


def joined_transcript(by_meeting: Mapping[str, Part]) -> Transcript:
    """Without the findings that several recordings of one file repeat."""
    for part in by_meeting.values():
        check_is_speech(part.path, part.format)
    transcript = transcript_of([part.with_id(meeting) for meeting, part in by_meeting.items()], "<pairs>", [])
    return replace(transcript, findings=list(dict.fromkeys(transcript.findings)))


def as_listed(side: Side, row: PairRow) -> Side:
    return replace(
        side,
        speech=shifted(side.speech, row.offset or 0),
        offset=row.offset,
        names={str(label): str(name) for label, name in (row.speaker_map or {}).items()},
        keeps_its_clock=row.keeps_its_clock,
    )


def sources_of_meetings(rows: list[PairRow], references: Mapping[str, Part]) -> dict[str, str]:
    """Each meeting's source. By default, meetings that have the same recording of the same reference file share one."""
    origins = {meeting: (real_path(part.path), *part.origins) for meeting, part in references.items()}
    sources = {row.meeting: row.source for row in rows if row.source}
    by_origin = {origins[meeting]: source for meeting, source in sources.items()}
    for meeting in sorted(references.keys() - sources.keys()):
        sources[meeting] = by_origin.setdefault(origins[meeting], meeting)
    return sources
