"""A system that cannot be scripted, such as a meeting bot. The user has collected its transcripts in a folder."""

import filecmp
import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from mtp_core.audio.systems.interface import SystemFailed, Transcription, TranscriptionJob, digest_of
from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, file_digest, real_path, visible_files
from mtp_core.base.wording import printable, quote


@dataclass(frozen=True)
class CollectedOutputs:
    files: Mapping[str, list[Path]]
    """The transcripts of each item."""
    strays: list[Path]
    """The files that are named after no item."""
    digest: str
    why_unmeasured = "the outputs were collected, so mtp did not see the system run"

    def transcribe(self, job: TranscriptionJob) -> Transcription:
        if job.item_id not in self.files:
            raise SystemFailed(f"no output: the folder has no file named {quote(job.audio.stem + '.*')}")
        for file in self.files[job.item_id]:
            shutil.copyfile(file, job.folder / file.name)
        return Transcription(output=job.folder)


def collect_outputs(folder: PathLike, audio_by_id: Mapping[str, Path], references: Iterable[Path]) -> CollectedOutputs:
    """A transcript is named after its item or its audio: `ID.vtt`, `ID.flac.json`, or any file in a folder `ID`."""
    if not Path(folder).is_dir():
        raise UsageError(f"{printable(str(folder))} is no folder; give the folder with a transcript for each item")
    id_by_name = {name: item_id for item_id, audio in audio_by_id.items() for name in (audio.stem, audio.name)}
    id_by_name |= {item_id: item_id for item_id in audio_by_id}
    audio_names = {audio.name for audio in audio_by_id.values()}
    found = [file for file in visible_files(Path(folder)) if file.name not in audio_names]
    _refuse_references(found, references)
    files, strays = defaultdict(list), []
    for file in found:
        if item_id := id_by_name.get(file.stem) or id_by_name.get(file.parent.name):
            files[item_id].append(file)
        else:
            strays.append(file)
    contents = [(file.name, file_digest(file)) for transcripts in files.values() for file in transcripts]
    return CollectedOutputs(dict(files), strays, digest_of("collected", contents))


def _refuse_references(files: Iterable[Path], references: Iterable[Path]) -> None:
    """The suite's own files, links to them, and copies that kept their names."""
    by_name = defaultdict(list)
    for reference in set(map(real_path, references)):
        by_name[reference.name].append(reference)
    for file in filter(Path.is_file, files):
        if any(filecmp.cmp(file, reference, shallow=False) for reference in by_name[real_path(file).name]):
            advice = "give a folder that holds only the product's transcripts"
            raise UsageError(f"{printable(str(file))} is a reference of the suite; {advice}")
