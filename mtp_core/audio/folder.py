"""The suite's folder: replacing an earlier suite without touching anything that mtp did not write."""

from collections.abc import Iterable
from pathlib import Path

from mtp_core.audio.suite import SUITE_NAME, read_suite
from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import file_digest, real_path, visible_files
from mtp_core.base.wording import printable


def earlier_files(folder: Path, command: str) -> dict[Path, str | None]:
    """The real path and the recorded hash of each file of the suite that the command wrote there earlier."""
    if not (folder / SUITE_NAME).exists():
        return {}
    refusal = UsageError(f"{printable(str(folder / SUITE_NAME))} is not from `mtp {command}`; use another folder")
    try:
        _, suite = read_suite(folder)
    except DataError:
        raise refusal from None
    if suite.get("settings", {}).get("command") != command:
        raise refusal
    files: dict[Path, str | None] = {}
    for item in suite["items"]:
        files[real_path(folder / item["audio"])] = item["sha256"]
        files[real_path(folder / item["reference"])] = item.get("reference_sha256")
    return files


def keep_inputs(inputs: Iterable[Path], earlier: dict[Path, str | None]) -> None:
    for path in inputs:
        if real_path(path) in earlier:
            raise UsageError(f"{printable(str(path))} is part of the suite that would be replaced; use another folder")


def move_in(staging: Path, folder: Path, earlier: dict[Path, str | None]) -> None:
    """Move a finished suite into the folder, and remove the earlier suite's files that nobody has changed."""
    replaceable = {path for path, digest in earlier.items() if path.is_file() and file_digest(path) == digest}
    moves = {file: folder / file.relative_to(staging) for file in visible_files(staging) if file.name != SUITE_NAME}
    for file, target in moves.items():
        if target.exists() and real_path(target) not in replaceable and file_digest(target) != file_digest(file):
            raise UsageError(f"{printable(str(target))} is not as mtp wrote it; move it, or write to another folder")
    for file, target in moves.items():
        target.parent.mkdir(exist_ok=True)
        file.replace(target)
    (staging / SUITE_NAME).replace(folder / SUITE_NAME)
    for path in replaceable - set(map(real_path, moves.values())):
        path.unlink()
