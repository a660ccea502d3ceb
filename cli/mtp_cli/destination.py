"""Where a command's result ends up, so that the result can say how to reach its inputs from there."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar, cast

from mtp_core.base.files import real_path
from mtp_core.results.paths import with_paths_from

Result = TypeVar("Result", bound=Mapping[str, Any])

_LONGEST_MACOS_PATH = 1024


def as_saved(result: Result, output: Path | None) -> Result:
    """The result for `output`, or else for the file that stdout is redirected to."""
    file = output or _file_behind_stdout()
    if file is None or file.is_char_device() or file.is_fifo():
        return cast(Result, with_paths_from(None, result))
    return cast(Result, with_paths_from(real_path(file).parent, result))


def _file_behind_stdout() -> Path | None:
    try:
        descriptor = sys.stdout.fileno()
        if sys.platform == "darwin":
            import fcntl

            name = fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(_LONGEST_MACOS_PATH))
            file = Path(os.fsdecode(name.partition(b"\0")[0]))
        else:
            file = real_path(f"/dev/fd/{descriptor}")
        if file.is_file():
            return file
    except (OSError, ValueError):
        pass  # A stream in memory, or a pipe.
    return None
