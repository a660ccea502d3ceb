"""What a product handed back for one scenario. Each file is read once, when an invariant first needs it."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from mtp_core.base.errors import DataError
from mtp_core.base.files import TOO_LARGE, read_limited
from mtp_core.base.wording import listing, printable
from mtp_core.events.qa import ReplayedLog, replay_log
from mtp_core.notes.checkers import Check, Checker, Claim
from mtp_core.notes.checkers.lexical import LexicalChecker
from mtp_core.notes.evidence import IndexedTranscript, Passage
from mtp_core.notes.reading import read_notes
from mtp_core.notes.rows import Notes
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.text_files import named_stream, read_text
from mtp_core.transcripts.transcript import Transcript, origins_of
from mtp_core.validation.contracts import ARTIFACT, CAPTURE_LOG
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.meeting_artifact import MeetingArtifact

TRANSCRIPT, NOTES, EVENTS, VERDICTS = "transcript", "notes", "events", "verdicts"
WHOLE_ARTIFACT = "artifact"


class TranscribedSpan(NamedTuple):
    """A span of the product's transcript."""

    speaker: str | None
    start_ms: float
    end_ms: float
    text: str


class Output:
    """A product's files, by name. A property raises DataError if its file is missing or unreadable."""

    def __init__(
        self, files: Mapping[str, Path | bytes], encoding: str | None = None, checker: Checker | None = None
    ) -> None:
        self._files = files
        self._encoding = encoding
        self.checker = checker or LexicalChecker()
        self._checks: dict[tuple[str, str], Check] = {}

    @classmethod
    def in_folder(cls, folder: Path, encoding: str | None = None, checker: Checker | None = None) -> "Output":
        if not folder.is_dir():
            return cls({})
        return cls({file.name: file for file in sorted(folder.iterdir()) if file.is_file()}, encoding, checker)

    def checks(self, pairs: Iterable[tuple[str, str]]) -> Mapping[tuple[str, str], Check]:
        """Whether each claim follows from the sentence beside it. The checker is asked about a pair only once."""
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self._checks]
        sources = {source for _, source in new}
        evidence = {source: IndexedTranscript([Passage("said", None, source)]) for source in sources}
        claims = [Claim(text=claim, evidence=evidence[source]) for claim, source in new]
        self._checks.update(zip(new, self.checker.check(claims) if claims else [], strict=True))
        return self._checks

    @cached_property
    def transcript(self) -> Transcript:
        transcript = read_transcript(self._open(TRANSCRIPT, WHOLE_ARTIFACT), encoding=self._encoding)
        if len(transcript.recordings) > 1:
            raise DataError(f"{printable(transcript.path)} holds several recordings; hand back one")
        return transcript

    @cached_property
    def spans(self) -> list[TranscribedSpan]:
        """The transcript's spans, which must have exact times."""
        frame = self.transcript.frame
        if (frame["timing"] != "exact").any():
            raise DataError(
                f"{printable(self.transcript.path)} lacks starts or ends, so it cannot be put on the timeline"
            )
        rows = frame.select("speaker", "start", "end", "text").iter_rows()
        return [TranscribedSpan(speaker, start / 1000, end / 1000, text) for speaker, start, end, text in rows]

    @property
    def transcript_as_artifact(self) -> MeetingArtifact | None:
        return next((origin.artifact for origin in origins_of(self.transcript)), None)

    @cached_property
    def artifact(self) -> MeetingArtifact:
        artifact: MeetingArtifact = valid_value(self._open(WHOLE_ARTIFACT), ARTIFACT)
        return artifact

    @cached_property
    def notes(self) -> Notes:
        notes = read_notes(self._open(NOTES, WHOLE_ARTIFACT), encoding=self._encoding)
        if not notes.rows:
            raise DataError("the notes say nothing")
        return notes

    @cached_property
    def log(self) -> ReplayedLog:
        stream = self._open(EVENTS)
        return replay_log(stream, stream.name, CAPTURE_LOG)

    @cached_property
    def verdicts(self) -> dict[str, str]:
        verdicts: dict[str, str] = valid_value(self._open(VERDICTS), "adversarial_verdicts", strict=True)
        return verdicts

    def text_of(self, stem: str) -> str:
        """A file as it is written, with the parts that no reader takes up."""
        return read_text(self._open(stem, WHOLE_ARTIFACT), encoding=self._encoding).text

    def _open(self, *stems: str) -> IO[bytes]:
        """The file with the first of these stems that is present, whatever its suffix."""
        for stem in stems:
            names = [name for name in self._files if PurePath(name).stem.casefold() == stem]
            if len(names) > 1:
                raise DataError(f"both {listing(names)} are there; hand back one")
            if names:
                return named_stream(self._content(names[0]), names[0])
        raise DataError(f"there is no file {listing([f'{stem}.*' for stem in stems], 'or')}")

    def _content(self, name: str) -> bytes:
        source = self._files[name]
        if isinstance(source, bytes):
            content: bytes | None = source
        else:
            with source.open("rb") as stream:
                content = read_limited(stream)
        if content is None:
            raise DataError(f"{printable(name)} {TOO_LARGE}")
        if not content.strip():
            raise DataError(f"{printable(name)} is empty")
        return content
