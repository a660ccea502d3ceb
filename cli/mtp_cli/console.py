"""Results go to stdout, and everything else to stderr."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from mtp_core import Finding
from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.progress import Progress
from mtp_core.base.wording import printable
from mtp_core.views.annotations import without_workflow_commands
from mtp_core.views.wording import ABOUT_ALL_SYSTEMS, SEVERITY_COLOURS

FAILED = 1
CANNOT_RUN = 2
INTERRUPTED = 130

_COLOURS = {"red": 31, "green": 32, "yellow": 33}


def prepare_streams() -> None:
    # Python has None for a stream that was closed before it started.
    if sys.stderr is None:
        sys.stderr = io.StringIO()
    if sys.stdout is None:
        sys.stdout = io.StringIO()
        raise UsageError("standard output is closed; send it to /dev/null if you do not want it")
    # With PYTHONUNBUFFERED, a write to a full disk takes what fits and raises nothing. A buffer writes on, and fails.
    if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        sys.stdout = open(sys.stdout.fileno(), "w", encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115


def note_failure(error: Exception) -> None:
    note(describe_failure(error), "red")
    # typer writes the help itself, and leaves it in the buffer if the disk is full.
    try:
        sys.stdout.flush()
    except OSError:
        _discard(sys.stdout)


def echo(text: str, colour: str | None = None) -> None:
    _write(sys.stdout, text, colour)


def echo_bytes(content: bytes) -> None:
    """A file's content as it is, save that a terminal is shown its control characters."""
    if sys.stdout.isatty():
        echo(content.decode("utf-8-sig"))
    else:
        _write_bytes(sys.stdout, content)


def note(text: str, colour: str | None = None) -> None:
    _write(sys.stderr, without_workflow_commands(text), colour)


def note_findings(findings: Iterable[Mapping[str, Any]], path: str) -> None:
    for finding in findings:
        note(Finding(**finding).describe(path), SEVERITY_COLOURS[finding["severity"]])


def note_remarks(result: Mapping[str, Any]) -> None:
    """A result's findings, each once."""
    has_several_systems = len(result.get("systems", ())) > 1
    lines = {}
    for finding in result["findings"]:
        place = ":".join(str(finding[key]) for key in ("path", "line") if finding[key] is not None)
        if not place and has_several_systems and finding["rule"] not in ABOUT_ALL_SYSTEMS:
            place = finding.get("system")
        text = ": ".join(filter(None, [place, finding["severity"], finding["message"]]))
        lines[text] = SEVERITY_COLOURS[finding["severity"]]
    for text, colour in lines.items():
        note(printable(text), colour)


@contextmanager
def progress_bar(what: str, *, also_in_logs: bool = False) -> Iterator[Progress | None]:
    """A bar on a terminal. Elsewhere there is none, or with `also_in_logs` a line for each step."""
    if not sys.stderr.isatty():
        yield partial(_log_progress, what) if also_in_logs else None
        return
    from rich import console, progress

    columns = (
        progress.TextColumn(what),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(what, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _log_progress(what: str, done: int, total: int) -> None:
    note(f"{what}: {done:,} of {total:,} done")


def note_score_rows(folder: Path, left_out: list[str]) -> None:
    note(printable(f"wrote the manifest's rows and their proof to {folder}"))
    if left_out:
        note(f"warning: a manifest also needs rows for {', '.join(left_out)}, which have no score here", "yellow")


def uses_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def describe_failure(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return printable(f"error: {error.filename}: {file_problem(error)}")
    if isinstance(error, OSError):
        return printable(f"error: {error}")
    if isinstance(error, DataError):
        return str(error)  # A fault in the data already starts with its file and place.
    return f"error: {error}"


def file_problem(error: OSError) -> str:
    if isinstance(error, IsADirectoryError):
        return "this is a folder; give a file"
    if isinstance(error, NotADirectoryError | FileExistsError):
        return "a file stands where this path needs a folder"
    return (error.strerror or str(error)).lower()


def _write(stream: TextIO, text: str, colour: str | None) -> None:
    text = text.removesuffix("\n")
    if stream.isatty():  # CSV has no escapes of its own.
        text = "\n".join(map(printable, text.split("\n")))
    if colour and uses_colour(stream):
        text = f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m"
    if not hasattr(stream, "buffer"):  # A caller has redirected it into memory.
        print(text, file=stream)
        return
    # A file or a pipe gets UTF-8 in every locale, as a saved result does.
    is_data = stream is sys.stdout and not stream.isatty()
    _write_bytes(stream, f"{text}\n".encode("utf-8" if is_data else stream.encoding, "backslashreplace"))


def _write_bytes(stream: TextIO, content: bytes) -> None:
    try:
        stream.flush()
        stream.buffer.write(content)
        stream.buffer.flush()
    except BrokenPipeError:
        # The reader has left, as `head` does. The work goes on, so that the exit code is still the verdict.
        _discard(stream)
    except OSError as error:
        _discard(stream)
        if stream is sys.stdout:
            raise OSError(error.errno, error.strerror, "standard output") from None


def _discard(stream: TextIO) -> None:
    """Drop what is still buffered, or Python would fail on it again as it exits, with the code 120."""
    with suppress(OSError), open(os.devnull, "wb") as nothing:
        os.dup2(nothing.fileno(), stream.fileno())
