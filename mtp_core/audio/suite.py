"""A suite: its `suite.json`, and replacing an earlier suite without touching anything that mtp did not write."""

import hashlib
import os
import re
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import (
    PathLike,
    file_digest,
    json_text,
    permissions_of,
    real_path,
    visible_files,
    write_atomically,
)
from mtp_core.base.findings import Finding
from mtp_core.base.locking import locked
from mtp_core.base.version import __version__
from mtp_core.base.wording import printable, quote
from mtp_core.results.paths import without_outer_folders
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.audio_suite import AudioSuite, SuiteInput, SuiteItem

SUITE_NAME = "suite.json"

_CONTRACT = "audio_suite"
_LONGEST_PART = 80
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)

_STAGING_PREFIX = ".mtp-"
_STAGING_PATTERN = _STAGING_PREFIX + "[a-z0-9_]" * 8
"""What `tempfile` makes of the prefix."""
_ENDING_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


def item_id(source: str, condition: str) -> str:
    """An id that is safe as a file name on every system, such as `standup__room_0.7+babble_10`."""
    return f"{safe_stem(source)}__{safe_stem(condition.replace(':', '_'))}"


def safe_stem(text: str) -> str:
    """The text as part of a file name. If it had to change, a hash keeps it apart from similar texts."""
    stem = re.sub(r"[^\w.+-]", "_", text).strip(".-")
    stem = stem.encode()[:_LONGEST_PART].decode(errors="ignore")
    if _WINDOWS_DEVICE.match(stem):
        stem = "_" + stem
    if stem == text:
        return stem
    return f"{stem}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:6]}"


def describe_input(role: str, path: PathLike) -> SuiteInput:
    """A row of a suite's `inputs`."""
    return {"role": role, "name": Path(path).name, "sha256": file_digest(path)}


def write_suite(
    folder: PathLike,
    items: Sequence[SuiteItem],
    *,
    settings: Mapping[str, object],
    inputs: Sequence[SuiteInput],
    libraries: Mapping[str, str],
    findings: Sequence[Finding] = (),
) -> AudioSuite:
    """Write `suite.json` into the folder, which already holds the items' files, and return it."""
    suite: AudioSuite = {
        "kind": "mtp.audio_suite.v1",
        "mtp_version": __version__,
        "settings": dict(settings),
        "inputs": list(inputs),
        "libraries": dict(libraries),
        "items": list(items),
        "findings": without_outer_folders({"findings": [notice.to_dict() for notice in findings]})["findings"],
    }
    valid_value(suite, _CONTRACT)
    write_atomically(Path(folder, SUITE_NAME), json_text(suite))
    return suite


def read_suite(path: PathLike) -> tuple[Path, AudioSuite]:
    """The folder and the document of a suite, given as its folder or its file. Hashes are not checked here."""
    file = Path(path)
    if file.is_dir():
        file = file / SUITE_NAME
        if not file.exists():
            raise UsageError(f"{path} has no {SUITE_NAME}; make a suite with `mtp stress` or `mtp synth`")
    suite: AudioSuite = valid_value(file, _CONTRACT)
    ids: dict[str, str] = {}
    for index, item in enumerate(suite["items"]):
        place = f"{file}: /items/{index}"
        similar = ids.setdefault(item["id"].casefold(), item["id"])
        if similar != item["id"]:
            raise DataError(f"{place}/id: {quote(item['id'])} and {quote(similar)} are one file name on some systems")
        _check_inside(file.parent, item["audio"], f"{place}/audio")
        _check_inside(file.parent, item["reference"], f"{place}/reference")
    return file.parent, suite


def _check_inside(folder: Path, path: str, place: str) -> None:
    if "\0" in path or PureWindowsPath(path).anchor or not real_path(folder / path).is_relative_to(real_path(folder)):
        raise DataError(f"{place}: {quote(path)} is not a path inside the suite's folder; copy the file there")


@contextmanager
def staged(folder: Path, command: str) -> Iterator[Path]:
    """A hidden folder in which to make a suite. It replaces the earlier suite only when the block has ended well."""
    with locked(folder):
        # The lock shows that no run is using these.
        for left_behind in folder.glob(_STAGING_PATTERN):
            shutil.rmtree(left_behind, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=_STAGING_PREFIX, dir=folder) as name:
            staging = Path(name)

            def clean_up_and_end(number: int) -> None:
                shutil.rmtree(staging, ignore_errors=True)
                signal.signal(number, signal.SIG_DFL)
                os.kill(os.getpid(), number)

            with _on_ending_signal(clean_up_and_end):
                yield staging
                moves, outdated = _plan_moves(staging, folder, earlier_files(folder, command))
            # Half a suite must not replace another, so here a signal waits.
            received: list[int] = []
            with _on_ending_signal(received.append):
                _move_in(moves, outdated)
            for number in received:
                clean_up_and_end(number)


def keep_private(file: Path, sources: Iterable[Path]) -> None:
    """Let only those read the file who may read all that it was made from."""
    file.chmod(file.stat().st_mode & permissions_of(*filter(Path.is_file, sources)))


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


@contextmanager
def _on_ending_signal(handle: Callable[[int], None]) -> Iterator[None]:
    """Handle the signals that would end the process with no clean-up. A handler of the caller's stays."""
    taken = []
    if threading.current_thread() is threading.main_thread():
        taken = [number for number in _ENDING_SIGNALS if signal.getsignal(number) is signal.SIG_DFL]
    for number in taken:
        signal.signal(number, lambda received, _: handle(received))
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _plan_moves(staging: Path, folder: Path, earlier: dict[Path, str | None]) -> tuple[dict[Path, Path], set[Path]]:
    """Each file's target, with the suite's own file last, and the earlier suite's files that nobody has changed."""
    replaceable = {path for path, digest in earlier.items() if path.is_file() and file_digest(path) == digest}
    moves = {file: folder / file.relative_to(staging) for file in visible_files(staging) if file.name != SUITE_NAME}
    for file, target in moves.items():
        if target.exists() and real_path(target) not in replaceable and file_digest(target) != file_digest(file):
            raise UsageError(f"{printable(str(target))} is not as mtp wrote it; move it, or write to another folder")
    outdated = replaceable - set(map(real_path, moves.values()))
    return moves | {staging / SUITE_NAME: folder / SUITE_NAME}, outdated


def _move_in(moves: dict[Path, Path], outdated: set[Path]) -> None:
    for file, target in moves.items():
        target.parent.mkdir(exist_ok=True)
        file.replace(target)
    for path in outdated:
        path.unlink()
