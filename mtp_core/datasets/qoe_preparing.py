"""Preparing VCAPurdue: some runs of each app and scenario, measured, with their hashes."""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections import defaultdict
from itertools import zip_longest
from pathlib import Path, PurePosixPath

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, json_text, visible_files, write_atomically
from mtp_core.base.notices import refusal
from mtp_core.base.progress import Progress
from mtp_core.base.wording import printable
from mtp_core.datasets.copies import local_path
from mtp_core.measuring.network.qoe import measure_qoe
from mtp_core.measuring.network.vcapurdue import name_of, role_of
from mtp_core.validation.shipped import NETWORK_QOE, shipped_document
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.vc_network_qoe import NetworkQoeContract

RESULT_NAME = "qoe.json"

_MOST_UNPACKED = 4 * 2**30


def prepare_qoe(
    folder: Path, source: PathLike | None, rows: int | None, progress: Progress | None
) -> NetworkQoeContract:
    (adapter,) = shipped_document(NETWORK_QOE)["adapters"]
    where = os.fspath(source or adapter["download_url"])
    count = rows or adapter["row_selection"]["row_count"]
    copy = local_path(where, progress)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            _gather(copy, Path(scratch), count)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise refusal(where, "damaged", f"this is no folder and no whole zip archive ({error})") from None
        if not os.listdir(scratch):
            raise UsageError(f"{printable(where)} holds no runs of VCAPurdue")
        result = measure_qoe(scratch)
        del result["recipe"]  # It names the scratch folder.
        for finding in result["findings"]:
            if finding["path"]:
                finding["path"] = os.path.relpath(finding["path"], scratch)
    if (target := folder / RESULT_NAME).exists():
        earlier = valid_value(target, NETWORK_QOE).get("runs", [])
        if [run["hashes"] for run in earlier] != [run["hashes"] for run in result["runs"]]:
            raise DataError(
                f"{printable(str(target))}: the data or the count of runs has changed; prepare into another folder"
            )
    write_atomically(target, json_text(result))
    return result


def _gather(copy: Path, scratch: Path, count: int) -> None:
    """Copy the files of `count` runs from a folder or a zip archive into `scratch`."""
    if copy.is_dir():
        files = {PurePosixPath(file.absolute().as_posix()): file for file in visible_files(copy)}
        for name, target in _destinations(list(files), scratch, count).items():
            shutil.copyfile(files[name], target)
        return
    with zipfile.ZipFile(copy) as archive:
        members = {PurePosixPath(info.filename): info for info in archive.infolist() if "__MACOSX" not in info.filename}
        for name, target in _destinations(list(members), scratch, count).items():
            if members[name].file_size > _MOST_UNPACKED:
                raise refusal(
                    str(name), "input-limit", f"it unpacks to more than the limit of {_MOST_UNPACKED // 2**30} GiB"
                )
            with archive.open(members[name]) as packed, target.open("wb") as file:
                shutil.copyfileobj(packed, file)


def _destinations(names: list[PurePosixPath], scratch: Path, count: int) -> dict[PurePosixPath, Path]:
    """Where each file of the chosen runs is to go. Their folders are created."""
    run_files = [name for name in names if role_of(name)]
    folders = {}
    for run in _choose_runs({file.parent for file in run_files}, count):
        # The last three parts name the app, the scenario and the run. None may lead out of `scratch`.
        parts = [part for part in run.parts[-3:] if part not in ("..", "/", "//")]
        folders[run] = scratch.joinpath(*parts)
        folders[run].mkdir(parents=True, exist_ok=True)
    return {file: folders[file.parent] / file.name for file in run_files if file.parent in folders}


def _choose_runs(runs: set[PurePosixPath], count: int) -> list[PurePosixPath]:
    """The first run of each app in each scenario, then the second, and so on."""
    groups = defaultdict(list)
    for run in sorted(runs):
        name = name_of(run)
        groups[str(name.scenario), str(name.app)].append(run)
    chosen = []
    for one_of_each in zip_longest(*(groups[key] for key in sorted(groups))):
        chosen += [run for run in one_of_each if run]
    return chosen[:count]
