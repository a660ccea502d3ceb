"""A system that is a command. No shell runs it."""

import errno
import json
import math
import os
import re
import select
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from mtp_core.base.errors import UsageError
from mtp_core.base.files import MAX_BYTES, file_digest
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import quote
from mtp_core.runner.jobs import POLL_S, Job, Outcome, SystemFailed, digest_of, last_words, timed_out

OUTPUT = "{output}"

_SCRIPT_SUFFIXES = (".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".jar")
_SUPERVISOR = Path(__file__).with_name("supervisor.py")
_NOT_FOUND = 127
"""What a shell, and `env`, exit with when the program that they were to start is not there."""
_MOST_FILES = 1000


@dataclass(frozen=True)
class CommandLine:
    arguments: tuple[str, ...]
    digest: str

    @classmethod
    def parse(cls, line: str) -> Self:
        """Split the line as a shell would."""
        if os.name != "posix":
            raise UsageError("running a command needs Linux or macOS; on Windows, use WSL")
        try:
            arguments = tuple(shlex.split(line))
        except ValueError as error:
            cause = str(error).lower()
            raise UsageError(f"the command {quote(line)} cannot be split into arguments: {cause}") from None
        if not arguments:
            raise UsageError("a system's command is empty")
        _check_is_there(*arguments[:2])
        return cls(arguments, digest_of("command", arguments, _code_digests(arguments)))

    def has(self, placeholder: str) -> bool:
        return any(placeholder in argument for argument in self.arguments)

    def run(self, job: Job, placeholder: str, file: Path) -> Outcome:
        """Raises SystemFailed. `file` takes the place of `placeholder`, and is a copy: its folder may be removed."""
        output = stdout = job.folder / "stdout.txt"
        if self.has(OUTPUT):
            output = job.folder / "output"
            output.mkdir()
        paths = {placeholder: str(file), OUTPUT: str(output)}
        pattern = re.compile("|".join(map(re.escape, paths)))
        arguments = [pattern.sub(lambda match: paths[match[0]], argument) for argument in self.arguments]
        report = _run_supervised(arguments, file, stdout, job)
        raise_if_failed(report, arguments[0], job)
        return Outcome(
            output=output,
            wall_seconds=report["wall_seconds"],
            cpu_seconds=report["cpu_seconds"],
            peak_memory_mb=report["peak_bytes"] / 2**20,
        )


def _check_is_there(program: str, first_argument: str = "") -> None:
    """A mistyped name is no fault of the product, and must not replace a finished run."""
    if not shutil.which(program):
        raise UsageError(f"the program {quote(program)} is not there, or may not be run")
    is_script = first_argument.endswith(_SCRIPT_SUFFIXES) and not re.search(r"^-|[={]", first_argument)
    if is_script and not (os.path.exists(first_argument) or shutil.which(first_argument)):
        raise UsageError(f"the script {quote(first_argument)} is not there")


def _code_digests(arguments: tuple[str, ...]) -> list[str]:
    """Of the program and its scripts: the same command line is another system once they are edited."""
    scripts = [argument for argument in arguments[1:] if argument.endswith(_SCRIPT_SUFFIXES)]
    files = [shutil.which(arguments[0]) or "", *scripts]
    return [file_digest(file) for file in files if os.path.isfile(file) and os.access(file, os.R_OK)]


def _run_supervised(arguments: list[str], file: Path, stdout: Path, job: Job) -> JsonObject:
    # Some tools keep a converted copy of the audio beside their transcript.
    most_bytes = MAX_BYTES + file.stat().st_size
    with stdout.open("wb") as out, supervised(arguments, file.parent, job, out, most_bytes=most_bytes) as (_, report):
        while not select.select([report], [], [], POLL_S)[0]:
            if job.stop and job.stop.is_set():
                raise SystemFailed("the run was interrupted")
        return read_report(report)


@contextmanager
def supervised(
    arguments: Sequence[str],
    input_folder: Path,
    job: Job,
    stdout: IO[bytes],
    stdin: IO[bytes] | None = None,
    *,
    most_bytes: int = MAX_BYTES,
) -> Iterator[tuple[subprocess.Popen[bytes], IO[bytes]]]:
    """The command's supervisor, and the pipe of its report. A command that is cut short loses both its folders."""
    report_fd, supervisors_fd = os.pipe()
    stdin_fds = [stdin.fileno()] if stdin else []
    limits = job.timeout_s or math.inf, most_bytes, _MOST_FILES
    settings = map(str, (supervisors_fd, stdin.fileno() if stdin else "", input_folder, job.folder, *limits))
    with open(report_fd, "rb") as report, job.log.open("ab") as err:
        try:
            supervisor = subprocess.Popen(
                [sys.executable, "-P", _SUPERVISOR, *settings, *arguments],
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=err,
                pass_fds=[supervisors_fd, *stdin_fds],
                start_new_session=True,  # A signal to the runner's group must not stop it cleaning up.
            )
        finally:
            os.close(supervisors_fd)
        # Leaving this block closes the supervisor's input, which ends the command, and then waits for it.
        with supervisor:
            yield supervisor, report


def read_report(report: IO[bytes]) -> JsonObject:
    if not (text := report.read()):
        raise SystemFailed("crash: the process that measures it was killed")
    parsed: JsonObject = json.loads(text)
    return parsed


def raise_if_failed(report: JsonObject, program: str, job: Job) -> None:
    if "not_started" in report:
        raise UsageError(f"the program {quote(program)} cannot be started: {report['not_started'].lower()}")
    stopped_for, exit_code = report["stopped_for"], report["exit_code"]
    if stopped_for == "full disk":
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), tempfile.gettempdir())
    if stopped_for == "timeout":
        raise timed_out(job.timeout_s)
    if stopped_for == "flood":
        shutil.rmtree(job.folder, ignore_errors=True)
        limits = f"{MAX_BYTES // 2**20} MiB or {_MOST_FILES:,} files"
        raise SystemFailed(f"unreadable output: it wrote more than the limit of {limits}")
    if exit_code == _NOT_FOUND:
        raise UsageError(f"{quote(program)} exited with 127, so a program is not there: {last_words(job.log)}")
    if exit_code < 0:
        raise SystemFailed(f"crash: it was ended by signal {-exit_code} ({signal.strsignal(-exit_code)})")
    if exit_code > 0:
        raise SystemFailed(f"crash: it exited with {exit_code}", exit_code=exit_code)
