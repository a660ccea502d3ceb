"""`suite.json`: naming its items, writing it and reading it."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, file_digest, json_text, real_path, write_atomically
from mtp_core.base.notices import Notice
from mtp_core.base.version import __version__
from mtp_core.base.wording import quote
from mtp_core.results.paths import without_outer_folders
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.audio_suite import AudioSuite, SuiteInput, SuiteItem

SUITE_NAME = "suite.json"

_CONTRACT = "audio_suite"
_LONGEST_PART = 80
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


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
    findings: Sequence[Notice] = (),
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
