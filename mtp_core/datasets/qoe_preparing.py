"""Preparing VCAPurdue: some runs of each app and scenario, measured, with their hashes."""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path, PurePosixPath

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, json_text, visible_files, write_atomically
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import refusal
from mtp_core.base.wording import printable
from mtp_core.datasets.download import download
from mtp_core.measuring.network.qoe import measure_qoe
from mtp_core.measuring.network.vcapurdue import name_of, role_of
from mtp_core.validation.shipped import NETWORK_QOE, shipped_document
from mtp_core.validation.validator import valid_value

RESULT_NAME = "qoe.json"

_MOST_UNPACKED = 4 * 2**30


def prepare_qoe(
    folder: Path, source: PathLike | None, rows: int | None, progress: Callable[[int, int], None] | None
) -> JsonObject:
    (adapter,) = shipped_document(NETWORK_QOE)["adapters"]
    where, count = os.fspath(source or adapter["download_url"]), rows or adapter["row_selection"]["row_count"]
    copy = download(where, progress) if where.startswith(("http://", "https://")) else Path(where)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            _gather(copy, Path(scratch), count)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise refusal(where, "damaged", f"this is no folder and no whole zip archive ({error})") from None
        if not os.listdir(scratch):
            raise UsageError(f"{printable(where)} holds no runs of VCAPurdue")
        result = measure_qoe(scratch)
        result["findings"] = [
            own | {"path": own["path"] and os.path.relpath(own["path"], scratch)} for own in result["findings"]
        ]
    if (target := folder / RESULT_NAME).exists():
        earlier = valid_value(target, NETWORK_QOE).get("runs", [])
        if [run["hashes"] for run in earlier] != [run["hashes"] for run in result["runs"]]:
            raise DataError(
                f"{printable(str(target))}: the data or the count of runs has changed; prepare into another folder"
            )
    write_atomically(target, json_text(result))
    return result


def _gather(copy: Path, scratch: Path, count: int) -> None:
    if copy.is_dir():
        files = {PurePosixPath(file.absolute().as_posix()): file for file in visible_files(copy)}
        for name, target in _selected(list(files), scratch, count).items():
            shutil.copyfile(files[name], target)
        return
    with zipfile.ZipFile(copy) as archive:
        members = {PurePosixPath(info.filename): info for info in archive.infolist() if "__MACOSX" not in info.filename}
        for name, target in _selected(list(members), scratch, count).items():
            if members[name].file_size > _MOST_UNPACKED:
                raise refusal(
                    str(name), "input-limit", f"it unpacks to more than the limit of {_MOST_UNPACKED // 2**30} GiB"
                )
            with archive.open(members[name]) as packed, target.open("wb") as file:
                shutil.copyfileobj(packed, file)


def _selected(names: list[PurePosixPath], scratch: Path, count: int) -> dict[PurePosixPath, Path]:
    """The first run of each app in each scenario, then the second, and so on; and where each file is to go."""
    groups = defaultdict(list)
    for run in sorted({name.parent for name in names if role_of(name)}):
        groups[str(name_of(run).scenario), str(name_of(run).app)].append(run)
    chosen = [run for turn in zip_longest(*(groups[key] for key in sorted(groups))) for run in turn if run][:count]
    places = {
        run: scratch.joinpath(*(part for part in run.parts[-3:] if part not in ("..", "/", "//"))) for run in chosen
    }
    for place in places.values():
        place.mkdir(parents=True, exist_ok=True)
    return {name: places[name.parent] / name.name for name in names if role_of(name) and name.parent in places}
