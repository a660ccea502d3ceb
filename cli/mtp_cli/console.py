"""Results go to stdout, and everything else to stderr."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TextIO

from mtp_core import Finding
from mtp_core.base.errors import DataError
from mtp_core.base.wording import printable

FAILED = 1
CANNOT_RUN = 2
INTERRUPTED = 130
SEVERITY_COLOURS = {"error": "red", "warning": "yellow"}

_ABOUT_ALL_SYSTEMS = ("few-recordings", "shared-meetings")
_COLOURS = {"red": 31, "green": 32, "yellow": 33}


def echo(text: str, colour: str | None = None) -> None:
    _write(sys.stdout, text, colour)


def echo_bytes(content: bytes) -> None:
    """A file's content as it is, save that a terminal is shown its control characters."""
    if sys.stdout.isatty():
        echo("\n".join(map(printable, content.decode("utf-8-sig").split("\n"))))
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()


def note(text: str, colour: str | None = None) -> None:
    _write(sys.stderr, without_workflow_commands(text), colour)


def without_workflow_commands(text: str) -> str:
    """GitHub obeys a line of a log that starts with `::`, and `##[` anywhere. A file's name may hold either."""
    return re.sub(r"(?m)^(\s*):(?=:)", r"\1\\x3a", text).replace("##[", r"##\x5b")


def note_findings(findings: Iterable[Mapping[str, Any]], path: str) -> None:
    for finding in findings:
        note(Finding(**finding).describe(path), SEVERITY_COLOURS[finding["severity"]])


def note_remarks(result: Mapping[str, Any]) -> None:
    """A result's findings and gates, each once."""
    lines = {}
    for finding in result["findings"]:
        place = ":".join(str(finding[key]) for key in ("path", "line") if finding[key] is not None)
        if not place and len(result.get("systems", ())) > 1 and finding["rule"] not in _ABOUT_ALL_SYSTEMS:
            place = finding.get("system")
        text = ": ".join(filter(None, [place, finding["severity"], finding["message"]]))
        lines[text] = SEVERITY_COLOURS[finding["severity"]]
    for gate in result.get("gates", ()):
        if gate["passed"]:
            lines[f"gate passed: {gate['system']}: {gate['message']}"] = "green"
        else:
            lines[f"gate failed: {gate['system']}: {gate['message']}"] = "red"
    for text, colour in lines.items():
        note(printable(text), colour)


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
    return f"error: {error}".replace("`shared_meetings`", "`--shared-meetings`")


def file_problem(error: OSError) -> str:
    if isinstance(error, IsADirectoryError):
        return "this is a folder; give a file"
    if isinstance(error, NotADirectoryError | FileExistsError):
        return "a file stands where this path needs a folder"
    return (error.strerror or str(error)).lower()


def _write(stream: TextIO, text: str, colour: str | None) -> None:
    text = text.removesuffix("\n")
    if colour and uses_colour(stream):
        text = f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m"
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
