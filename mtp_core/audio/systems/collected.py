"""A system that cannot be scripted, such as a meeting bot. The user has collected its transcripts in a folder."""

import shutil
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mtp_core.audio.systems.interface import SystemFailed, Transcription, TranscriptionJob, digest_of
from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, file_digest, visible_files
from mtp_core.base.wording import printable, quote


@dataclass(frozen=True)
class CollectedOutputs:
    files: Mapping[Path, list[Path]]
    """The transcripts of each audio file."""
    strays: list[Path]
    """The files that are named after no item."""
    digest: str
    why_unmeasured = "the outputs were collected, so mtp did not see the system run"

    def transcribe(self, job: TranscriptionJob) -> Transcription:
        if job.audio not in self.files:
            raise SystemFailed(f"no output: the folder has no file named {quote(job.audio.stem + '.*')}")
        for file in self.files[job.audio]:
            shutil.copyfile(file, job.folder / file.name)
        return Transcription(output=job.folder)


def collect_outputs(folder: PathLike, audio_by_id: Mapping[str, Path]) -> CollectedOutputs:
    """A transcript is named after its item or its audio: `ID.vtt`, `ID.flac.json`, or any file in a folder `ID`."""
    if not Path(folder).is_dir():
        raise UsageError(f"{printable(str(folder))} is no folder; give the folder with a transcript for each item")
    audio_by_name = {name: audio for audio in audio_by_id.values() for name in (audio.stem, audio.name)}
    audio_by_name |= audio_by_id
    audio_names = {audio.name for audio in audio_by_id.values()}
    files, strays = defaultdict(list), []
    for file in visible_files(Path(folder)):
        if file.name in audio_names:
            continue
        if audio := audio_by_name.get(file.stem) or audio_by_name.get(file.parent.name):
            files[audio].append(file)
        else:
            strays.append(file)
    contents = [(file.name, file_digest(file)) for transcripts in files.values() for file in transcripts]
    return CollectedOutputs(dict(files), strays, digest_of("collected", contents))
