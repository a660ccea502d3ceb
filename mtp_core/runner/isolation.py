"""A system works in a scratch folder, far from the references. What it wrote there is then kept, privately."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mtp_core.base.files import MAX_BYTES, copy_file, create_file, files_of, write_atomically
from mtp_core.base.locking import scratch_folder
from mtp_core.runner.jobs import STDERR_NAME, Job, Outcome, SystemFailed
from mtp_core.runner.secrets import masked, secrets_given

_PRIVATE = 0o600
_LONGEST_LOG = 2**20
_ROOM_TO_WRITE = 2**16


@contextmanager
def private_log(folder: Path) -> Iterator[Path]:
    """A new log in the folder. It ends with the detail of a SystemFailed that leaves the block."""
    log = folder / STDERR_NAME
    create_file(log, _PRIVATE).close()
    try:
        yield log
    except SystemFailed as failure:
        _end_log(log, failure.detail.replace(f"{folder}{os.sep}", ""))
        raise
    _end_log(log, "")


def run_apart(work: Callable[[Job, Path], Outcome], file: Path, job: Job, arguments: Sequence[str] = ()) -> Outcome:
    """`work` gets the job with a scratch folder, and a copy of the file or folder. What it writes goes to `job.folder`.

    The secrets of the environment and of `arguments` are masked in the output. Raises SystemFailed.
    """
    with scratch_folder() as scratch:
        copy, written = scratch / "input" / file.name, scratch / "written"
        copy.parent.mkdir()
        written.mkdir()
        if file.is_dir():
            shutil.copytree(file, copy)
        else:
            copy_file(file, copy)
        try:
            outcome = work(replace(job, folder=written), copy)
        except SystemFailed:
            _keep_written(written, job.folder)
            raise
        _mask_output(outcome.output, secrets_given(arguments), [copy.parent, written])
        _keep_written(written, job.folder)
    return replace(outcome, output=job.folder / outcome.output.relative_to(written))


def _mask_output(output: Path, secrets: list[str], folders: list[Path]) -> None:
    for file in files_of(output):
        if file.is_file() and file.stat().st_size <= MAX_BYTES:
            content = file.read_bytes()
            if (safe := masked(content, secrets, folders)) != content:
                file.unlink()  # It may be a link to a file of the user's.
                file.write_bytes(safe)


def _keep_written(written: Path, folder: Path) -> None:
    """Any file but the answer may be a log with a secret, so all are private at first."""
    # Past a quota, a system's own writes may have failed with no word. This one then raises.
    write_atomically(written.with_name("room"), bytes(_ROOM_TO_WRITE))
    for file in filter(Path.is_file, files_of(written)):
        target = folder / file.relative_to(written)
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            copy_file(file, target, _PRIVATE)


def _end_log(log: Path, last_lines: str) -> None:
    """Only the end of a long log is kept."""
    with log.open("r+b") as stream:
        stream.seek(max(log.stat().st_size - _LONGEST_LOG, 0))
        content = stream.read() + last_lines.encode(errors="replace")
        stream.seek(0)
        stream.write(content)
        stream.truncate()
