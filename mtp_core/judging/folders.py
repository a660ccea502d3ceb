"""The two layouts in which `notes` and `judge` take several meetings.

By system:  `acme/monday.md`, with `transcripts/monday.vtt` and the like in folders of their own.
By meeting: `set/monday/acme.md`, with `transcript.vtt` and `golden_notes.md` beside it.
"""

import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeGuard

from mtp_core.base.errors import DataError
from mtp_core.base.files import PathLike, file_names, visible_entries, visible_files
from mtp_core.base.findings import refusal
from mtp_core.base.wording import closest, listing, printable, quote
from mtp_core.judging.journal import JOURNAL_NAME
from mtp_core.judging.rubrics import REFERENCES
from mtp_core.transcripts.reading import TranscriptSource, input_file, read_transcript, transcript_or_prose
from mtp_core.transcripts.transcript import Transcript

TRANSCRIPT, GOLDEN_NOTES = REFERENCES[:2]

_MEDIA_SUFFIXES = (".wav", ".mp3", ".m4a", ".mp4", ".flac")
_MOST_NAMED = 10


class MeetingFolder(NamedTuple):
    path: Path
    references: dict[str, Path]
    """By role."""
    outputs: dict[str, Path]
    """By system."""


def is_folder(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike) and os.path.isdir(source)


def has_meeting_folders(source: object) -> TypeGuard[PathLike]:
    """Whether it is laid out by meeting, which a reference in a subfolder shows."""
    if not is_folder(source):
        return False
    folders = filter(Path.is_dir, _visible(Path(source)))
    return any(_role(file) in REFERENCES and file.is_file() for folder in folders for file in _visible(folder))


def meeting_folders(folder: PathLike) -> Iterator[MeetingFolder]:
    for path in _visible(Path(folder)):
        if path.is_dir() and not _is_output_of_a_run(path):
            yield _meeting_folder(path)


def systems_in(folder: PathLike) -> list[str]:
    return list(dict.fromkeys(system for meeting in meeting_folders(folder) for system in meeting.outputs))


def files_by_meeting(folder: PathLike, name: str, meetings: Collection[str] | None = None) -> dict[str, Path]:
    """The files of the system or the reference with this name, in either layout. Each must be of one of `meetings`."""
    if has_meeting_folders(folder):
        named = ((found.path.name, (found.references | found.outputs).get(name)) for found in meeting_folders(folder))
        files = [(meeting, file) for meeting, file in named if file]
    else:
        visible = (file for file in visible_files(Path(folder)) if not is_about_the_folder(file))
        files = [(file.relative_to(folder).with_suffix("").as_posix(), file) for file in visible]
    # A meeting's id may be unfit for a file's name.
    ids = {stem: id_ for id_, stem in file_names(meetings or ()).items()}
    by_meeting: dict[str, Path] = {}
    for stem, file in files:
        id_ = ids.get(stem, stem)
        about = f"{printable(str(file))}: the meeting {quote(id_)}"
        if id_ in by_meeting:
            raise DataError(f"{about} has another file here")
        if meetings is not None and id_ not in meetings:
            raise DataError(f"{about} has no transcript; those are {listing(list(meetings)[:_MOST_NAMED])}")
        by_meeting[id_] = file
    return by_meeting


def transcript_of_meetings(source: TranscriptSource, encoding: str | None) -> Transcript:
    """A recording for each meeting, from either layout or from one file."""
    if not has_meeting_folders(source):
        return transcript_or_prose(source, encoding)
    files = files_by_meeting(source, TRANSCRIPT)
    if lacking := [found.path for found in meeting_folders(source) if found.path.name not in files]:
        raise refusal(str(lacking[0]), "test-set", "this meeting has no `transcript.*`")
    parts = {meeting: transcript_or_prose(file, encoding) for meeting, file in files.items()}
    return replace(read_transcript(parts), path=os.fspath(source), _input=input_file(source, encoding=encoding))


def is_about_the_folder(file: Path) -> bool:
    return file.stem.lower() == "readme"


def _visible(folder: Path) -> list[Path]:
    return [path for path in visible_entries(folder) if not is_about_the_folder(path)]


def _role(file: Path) -> str:
    return file.stem.lower().replace("-", "_").replace(" ", "_")


def _is_output_of_a_run(folder: Path) -> bool:
    has_journal = any(file.name == JOURNAL_NAME for file in folder.iterdir())
    return has_journal and all(file.suffix in ("", ".json", ".jsonl") for file in _visible(folder))


def _meeting_folder(folder: Path) -> MeetingFolder:
    found = MeetingFolder(folder, {}, {})
    for file in filter(Path.is_file, _visible(folder)):
        if _role(file) in REFERENCES:
            _add_once(found.references, _role(file), file)
            continue
        _refuse_unclear_name(file, _role(file))
        if file.suffix.lower() not in _MEDIA_SUFFIXES:
            _add_once(found.outputs, file.stem, file)
    if (folder / "summaries").is_dir():
        for file in filter(Path.is_file, _visible(folder / "summaries")):
            _add_once(found.outputs, file.stem, file)
    return found


def _add_once(files: dict[str, Path], name: str, file: Path) -> None:
    if name in files:
        raise refusal(str(file), "test-set", f"{printable(files[name].name)} is also {quote(name)}; keep one")
    files[name] = file


def _refuse_unclear_name(file: Path, role: str) -> None:
    """Refuse a file that would be judged as a system's output, but whose name suggests something else."""
    if file.suffix == ".jsonl" or role in ("reference", "meta", "metadata", "overall"):
        raise refusal(str(file), "test-set", "this would be judged as a system's output; move or rename it")
    meant = closest(role, REFERENCES)
    if "transcript" in role:
        meant = "transcript"
    if meant:
        advice = f"name a reference `{meant}{file.suffix}`, and put systems' files in `summaries/`"
        raise refusal(str(file), "test-set", f"this could be a reference or a system's output; {advice}")
