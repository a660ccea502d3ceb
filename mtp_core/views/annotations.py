"""GitHub's workflow commands, which annotate a run and its files."""

import os
import re
from pathlib import Path

from mtp_core.base.files import real_path
from mtp_core.base.wording import printable


def annotation(
    severity: str, *lines: str, title: str, file: str | None = None, line: int | None = None, column: int | None = None
) -> str:
    """A workflow command, which GitHub shows on the run and beside the file."""
    fields = {"file": file, "line": line, "col": column, "title": title}
    place = ",".join(f"{key}={_field(str(value))}" for key, value in fields.items() if value is not None)
    return f"::{severity} {place}::{'%0A'.join(map(_data, lines))}"


def log_line(text: str) -> str:
    return without_workflow_commands(f"mtp: {printable(text)}")


def without_workflow_commands(text: str) -> str:
    """GitHub obeys a line of a log that starts with `::`, and `##[` anywhere. A file's name may hold either."""
    return re.sub(r"(?m)^(\s*):(?=:)", r"\1\\x3a", text).replace("##[", r"##\x5b")


def path_in_repository(path: str | None) -> str | None:
    """GitHub finds a file by its path from the repository's root, wherever the step runs. None if it is outside."""
    root = real_path(os.environ.get("GITHUB_WORKSPACE") or os.curdir)
    if not path:
        return None
    file = real_path(Path(path).parent) / Path(path).name
    return file.relative_to(root).as_posix() if file.is_relative_to(root) else None


def _data(text: str) -> str:
    return printable(text).replace("%", "%25")


def _field(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
