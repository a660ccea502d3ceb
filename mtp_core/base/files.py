"""Reading within a limit, and writing all or nothing."""

import hashlib
import json
import os
import shutil
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

PathLike = str | os.PathLike[str]

MAX_BYTES = 256 * 2**20
TOO_LARGE = f"is larger than the limit of {MAX_BYTES // 2**20} MiB; split it"

_ANYONE = 0o666
_OWNER = 0o600
_LONGEST_NAME = 200
_STALE_AFTER_S = 3600


def read_limited(stream: IO[bytes]) -> bytes | None:
    """The stream's bytes, or None if there are more than MAX_BYTES."""
    try:
        if os.fstat(stream.fileno()).st_size > MAX_BYTES:
            return None
    except (OSError, AttributeError):
        pass  # A stream in memory or in an archive has no descriptor; the bounded read below covers it.
    data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        return None
    return data


def real_path(path: PathLike) -> Path:
    # Unlike Path.resolve on Python 3.11, this does not raise on a loop of links.
    return Path(os.path.realpath(path))


def cache_folder() -> Path:
    """Where mtp keeps downloads and converted models."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("MTP_CACHE") or home / "mtp")


def visible_entries(folder: Path) -> Iterator[Path]:
    """The folder's entries in name order, without hidden files, system files and links to a parent folder."""
    for entry in sorted(folder.iterdir()):
        if not _is_hidden(entry.name) and not _links_to_parent(entry):
            yield entry


def _is_hidden(name: str) -> bool:
    is_backup = name.startswith("~$") or name.endswith("~")
    return is_backup or name.startswith((".", "__MACOSX")) or name.lower() in ("thumbs.db", "desktop.ini")


def _links_to_parent(entry: Path) -> bool:
    return entry.is_symlink() and any(real_path(parent).is_relative_to(real_path(entry)) for parent in entry.parents)


def visible_files(folder: Path) -> Iterator[Path]:
    """Every visible file below the folder."""
    for entry in visible_entries(folder):
        if entry.is_dir():
            yield from visible_files(entry)
        elif entry.is_file() or not entry.exists():
            yield entry


def files_of(path: Path) -> list[Path]:
    if path.is_dir():
        return list(visible_files(path))
    return [path]


def file_digest(path: PathLike, algorithm: str = "sha256") -> str:
    """The file's hash in hex. The file is read as a stream, so it may be of any size."""
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, algorithm).hexdigest()


def file_names(ids: Iterable[str], reserved: Iterable[str] = ()) -> dict[str, str]:
    """For each id, a name that stays inside its folder and is distinct on any file system."""
    names, taken = {}, set(reserved)
    for id_ in dict.fromkeys(ids):
        name = _safe_name(id_)
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        names[id_] = name
    return names


def _safe_name(text: str) -> str:
    name = ""
    for char in text:
        if char.isalnum() or char in " ._-+()":
            name += char
        else:
            name += quote(char, safe="")
    if name.startswith("."):
        name = "_" + name
    return name.encode()[:_LONGEST_NAME].decode(errors="ignore")


def json_text(value: Any, *, sort_keys: bool = False) -> str:
    return json.dumps(value, indent=2, sort_keys=sort_keys, allow_nan=False) + "\n"


# Once for each folder, or writing many files would take quadratic time.
@lru_cache(maxsize=64)
def clear_stale_scratch(folder: Path) -> None:
    """Remove what a killed run left half written. A newer file may belong to a run that is still going."""
    for scratch in folder.glob(".mtp-*.tmp"):
        with suppress(OSError):
            if time.time() - scratch.lstat().st_mtime < _STALE_AFTER_S:
                continue
            if scratch.is_dir():
                shutil.rmtree(scratch)
            else:
                scratch.unlink()


def permissions_of(*sources: PathLike) -> int:
    """Those for a file that is made from the sources: only who may read them all may read it."""
    permissions = _ANYONE
    for source in sources:
        permissions &= os.stat(source).st_mode | _OWNER
    return permissions


def permissions_of_files(sources: Iterable[PathLike]) -> int:
    """The same, where a source may be no file: data from memory or a pipe, or one that is gone."""
    return permissions_of(*filter(os.path.isfile, sources))


def create_file(path: PathLike, permissions: int = _ANYONE) -> IO[bytes]:
    """A new file, which is never more open than this, not even for a moment. The umask applies too."""
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, permissions))


def copy_file(source: PathLike, target: PathLike, permissions: int = _ANYONE) -> None:
    """The copy is a new file, no more open than its source or than `permissions`."""
    with open(source, "rb") as original, create_file(target, permissions & permissions_of(source)) as copy:
        shutil.copyfileobj(original, copy)


def write_atomically(path: PathLike, content: str | bytes, permissions: int = _ANYONE) -> None:
    """Replace the file in one step, so that a reader or a crash never meets half of it."""
    if isinstance(content, str):
        # A file's name that is not UTF-8 reaches Python with surrogates.
        content = content.encode(errors="backslashreplace")
    try:
        if Path(path).is_char_device() or Path(path).is_fifo():
            Path(path).write_bytes(content)
        else:
            _replace_with(real_path(path), content, permissions)
    except OSError as error:
        # The caller knows the target, not the scratch file.
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def _replace_with(target: Path, content: bytes, permissions: int) -> None:
    scratch = target.with_name(f".mtp-{os.urandom(8).hex()}.tmp")
    target.parent.mkdir(parents=True, exist_ok=True)
    clear_stale_scratch(target.parent)
    try:
        with create_file(scratch, permissions) as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if target.is_file():
            scratch.chmod(stat.S_IMODE(target.stat().st_mode) & (permissions | ~_ANYONE))
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
