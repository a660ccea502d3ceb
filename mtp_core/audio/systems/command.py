"""A system that is a command. No shell runs it."""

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
from dataclasses import dataclass
from pathlib import Path

from mtp_core.audio.systems.interface import (
    POLL_S,
    STDERR_NAME,
    SystemFailed,
    Transcription,
    TranscriptionJob,
    digest_of,
    timed_out,
)
from mtp_core.base.errors import UsageError
from mtp_core.base.files import MAX_BYTES, file_digest
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import printable, quote

AUDIO = "{audio}"
OUTPUT = "{output}"

_PLACEHOLDER = re.compile("|".join(map(re.escape, (AUDIO, OUTPUT))))
_SCRIPT_SUFFIXES = (".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".jar")
_SUPERVISOR = Path(__file__).with_name("supervisor.py")
_STDERR_TAIL_BYTES = 4096
_LONGEST_LAST_LINE = 200


@dataclass(frozen=True)
class Command:
    arguments: tuple[str, ...]
    digest: str
    why_unmeasured = None

    def has(self, placeholder: str) -> bool:
        return any(placeholder in argument for argument in self.arguments)

    def transcribe(self, job: TranscriptionJob) -> Transcription:
        stdout, stderr = job.folder / "stdout.txt", job.folder / STDERR_NAME
        output = stdout
        if self.has(OUTPUT):
            output = job.folder / "output"
            output.mkdir()
        paths = {AUDIO: str(job.audio), OUTPUT: str(output)}
        arguments = [_PLACEHOLDER.sub(lambda match: paths[match[0]], argument) for argument in self.arguments]
        report = _run_supervised(arguments, stdout, stderr, job)
        _raise_if_failed(report, stderr, job)
        return Transcription(
            output=output,
            wall_seconds=report["wall_seconds"],
            cpu_seconds=report["cpu_seconds"],
            peak_memory_mb=report["peak_bytes"] / 2**20,
        )


def parse_command(line: str) -> Command:
    """Split the line as a shell would."""
    if os.name != "posix":
        raise UsageError("running a command needs Linux or macOS; on Windows, use WSL")
    try:
        arguments = tuple(shlex.split(line))
    except ValueError as error:
        raise UsageError(f"the command {quote(line)} cannot be split into arguments: {str(error).lower()}") from None
    if not arguments:
        raise UsageError("a system's command is empty")
    return Command(arguments, digest_of("command", arguments, _code_digests(arguments)))


def _code_digests(arguments: tuple[str, ...]) -> list[str]:
    """Of the program and its scripts: the same command line is another system once they are edited."""
    scripts = [argument for argument in arguments[1:] if argument.endswith(_SCRIPT_SUFFIXES)]
    files = [shutil.which(arguments[0]) or "", *scripts]
    return [file_digest(file) for file in files if os.path.isfile(file) and os.access(file, os.R_OK)]


def _run_supervised(arguments: list[str], stdout: Path, stderr: Path, job: TranscriptionJob) -> JsonObject:
    report_fd, supervisors_fd = os.pipe()
    settings = [str(supervisors_fd), str(job.timeout_s or math.inf), str(MAX_BYTES)]
    with open(report_fd, "rb") as report, stdout.open("wb") as out, stderr.open("wb") as err:
        try:
            supervisor = subprocess.Popen(
                [sys.executable, "-P", _SUPERVISOR, *settings, *arguments],
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
                pass_fds=[supervisors_fd],
                start_new_session=True,  # A signal to the runner's group must not stop it cleaning up.
            )
        finally:
            os.close(supervisors_fd)
        # Leaving this block closes the supervisor's input, which ends the command, and then waits for it.
        with supervisor:
            while not select.select([report], [], [], POLL_S)[0]:
                if job.stop and job.stop.is_set():
                    raise SystemFailed("the run was interrupted")
            text = report.read()
    if not text:
        raise SystemFailed(f"crash: the process that measures it was killed{_last_words(stderr)}")
    parsed: JsonObject = json.loads(text)
    return parsed


def _raise_if_failed(report: JsonObject, stderr: Path, job: TranscriptionJob) -> None:
    if "not_started" in report:
        raise SystemFailed(f"crash: the command could not be started: {report['not_started'].lower()}")
    if report["stopped_for"] == "timeout":
        raise timed_out(job.timeout_s)
    if report["stopped_for"] == "flood":
        raise SystemFailed(f"unreadable output: it printed more than the limit of {MAX_BYTES // 2**20} MiB")
    exit_code = report["exit_code"]
    if exit_code < 0:
        raise SystemFailed(f"crash: it was ended by signal {-exit_code} ({signal.strsignal(-exit_code)})")
    if exit_code > 0:
        raise SystemFailed(f"crash: it exited with {exit_code}{_last_words(stderr)}")


def _last_words(stderr: Path) -> str:
    with stderr.open("rb") as stream:
        stream.seek(max(stderr.stat().st_size - _STDERR_TAIL_BYTES, 0))
        lines = stream.read().decode(errors="replace").strip().splitlines()
    if not lines:
        return ""
    return f": {printable(lines[-1].strip()[:_LONGEST_LAST_LINE])}"
