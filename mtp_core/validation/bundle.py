"""A file that a manifest names. The manifest's folder, with all that is in it, is its bundle."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mtp_core.base.files import real_path, visible_entries
from mtp_core.base.wording import quote


@dataclass(frozen=True)
class BundleFile:
    folder: Path
    name: str

    @cached_property
    def path(self) -> Path:
        return real_path(self.folder / self.name)

    @property
    def is_inside(self) -> bool:
        """Whether the file moves with the bundle. No other file may be read."""
        try:
            return not Path(self.name).is_absolute() and self.path.is_relative_to(self.folder)
        except ValueError:
            return False

    @property
    def normal_name(self) -> str:
        return Path(self.name).as_posix()

    @property
    def unreadable(self) -> str | None:
        """The reason why the file may not be read, or None."""
        if not self.is_inside:
            advice = "keep it inside, under a relative path"
            return f"{quote(self.name)} is absolute or leaves the manifest's folder, so it is not read; {advice}"
        return self.absence

    def contents(self) -> Iterator["BundleFile"]:
        """The visible files below a folder of the bundle. Anything else yields only itself."""
        if not (self.is_inside and self.is_folder):
            yield self
            return
        for entry in visible_entries(self.folder / self.name):
            yield from BundleFile(self.folder, (Path(self.name) / entry.name).as_posix()).contents()

    @property
    def absence(self) -> str | None:
        """The reason why no regular file has this name, or None."""
        if self._status is None:
            message = f"{quote(self.name)} does not exist; give its path from the manifest's folder"
            if "\\" in self.name:
                message += ", with `/` between folders"
            return message
        if self.is_folder:
            return f"{quote(self.name)} is a folder; name one file"
        if not stat.S_ISREG(self._status.st_mode):
            return f"{quote(self.name)} is not a regular file; name one file"
        return None

    @property
    def is_folder(self) -> bool:
        return bool(self._status and stat.S_ISDIR(self._status.st_mode))

    @property
    def size(self) -> int | None:
        if self._status is None:
            return None
        return self._status.st_size

    @property
    def identity(self) -> tuple[int, int] | None:
        """Equal for two names of one file, hard links included."""
        if self._status is None:
            return None
        return self._status.st_dev, self._status.st_ino

    @cached_property
    def _status(self) -> os.stat_result | None:
        try:
            return self.path.stat()
        except (OSError, ValueError):  # ValueError: a name that no file can have, such as one with a NUL.
            return None
