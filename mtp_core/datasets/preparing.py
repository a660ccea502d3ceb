"""`prepare_dataset`: artifacts, scenario rows and a lock that ties them to their source; or measured calls."""

import hashlib
import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections import Counter, defaultdict
from itertools import islice, zip_longest
from pathlib import Path, PurePosixPath
from typing import Literal, cast, overload

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, file_names, json_text, visible_files, write_atomically
from mtp_core.base.findings import refusal
from mtp_core.base.progress import Progress
from mtp_core.base.wording import printable, quote
from mtp_core.datasets.catalog import CATALOG, adapter_of, terms_of
from mtp_core.datasets.copies import Copy, DataRow, local_path
from mtp_core.measuring.network.qoe import measure_qoe
from mtp_core.measuring.network.vcapurdue import name_of, role_of
from mtp_core.validation.shipped import NETWORK_QOE, shipped_document
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.dataset_list import DatasetTerms
from mtp_models.dicts.dataset_lock import DatasetLock, LockedRow
from mtp_models.dicts.dataset_scenario import DatasetScenario
from mtp_models.dicts.vc_network_qoe import NetworkQoeContract

LOCK_NAME = "lock.json"
SCENARIOS_NAME = "scenarios.jsonl"
LOCK = "dataset_lock"

RESULT_NAME = "qoe.json"

_MOST_UNPACKED = 4 * 2**30


@overload
def prepare_dataset(
    name: Literal["qmsum", "meetingbank", "zoomgroupstats"],
    output: PathLike,
    *,
    source: PathLike | None = None,
    rows: int | None = None,
    progress: Progress | None = None,
) -> DatasetLock: ...
@overload
def prepare_dataset(
    name: Literal["vcapurdue"],
    output: PathLike,
    *,
    source: PathLike | None = None,
    rows: int | None = None,
    progress: Progress | None = None,
) -> NetworkQoeContract: ...
@overload
def prepare_dataset(
    name: str,
    output: PathLike,
    *,
    source: PathLike | None = None,
    rows: int | None = None,
    progress: Progress | None = None,
) -> DatasetLock | NetworkQoeContract: ...
def prepare_dataset(
    name: str,
    output: PathLike,
    *,
    source: PathLike | None = None,
    rows: int | None = None,
    progress: Progress | None = None,
) -> DatasetLock | NetworkQoeContract:
    """Write a data set's first rows into a folder, and return its lock.

    Args:
        name: One of `list_datasets`. `vcapurdue` gives its measured runs in place of a lock.
        output: The folder to write into.
        source: A folder, zip archive or file that holds the data set, or a URL of one. By default it is downloaded.
        rows: How many rows to take. `list_datasets` gives each default.
        progress: Is called with the MiB that are downloaded, and the MiB in all.

    Raises:
        DataError: The data is damaged, or differs from what the folder's lock records.
        UsageError: It cannot be downloaded, or the source does not hold it.
    """
    name, adapter = adapter_of(name)
    if rows is not None and rows < 1:
        raise UsageError("`rows` must be 1 or more")
    dataset, folder = CATALOG[name], Path(output)
    if dataset.read is None:
        return prepare_qoe(folder, source, rows, progress)
    count = rows or adapter["row_selection"]["row_count"]
    # The adapter's hash covers the count that is used.
    adapter["row_selection"]["row_count"] = count
    terms = terms_of(name)
    terms["row_count"] = count
    where = os.fspath(source or dataset.file_url or f"{adapter['source_url']}/archive/{dataset.revision}.zip")
    copy = Copy(local_path(where, progress), where)
    copy.path.stat()  # Raises if there is no such path.
    selected = _by_row_id(list(islice(dataset.read(copy), count)))
    if not selected:
        split = adapter["selected_split"]
        raise UsageError(f"{printable(where)} holds no files of {split['dataset']} (`{split['split']}`)")

    revision = dataset.revision
    if source or not revision:
        # A local copy may have been edited, so only its content can name it.
        revision = f"sha256:{_sha256(sorted(copy.files_read.values()))}"
    files = _render_files(selected, terms, adapter["scenario_runner"]["scenario_id_prefix"])
    lock = DatasetLock(
        kind="mtp.dataset_lock.v1",
        terms=terms,
        source_revision=revision,
        adapter_config_sha256=_sha256(adapter),
        rows=[_locked_row(row_id, row) for row_id, row in selected.items()],
        files={path: hashlib.sha256(content.encode()).hexdigest() for path, content in files.items()},
    )
    if (folder / LOCK_NAME).exists():
        _check_unchanged(valid_value(folder / LOCK_NAME, LOCK), lock, folder)
    for path, content in files.items():
        write_atomically(folder / path, content)
    write_atomically(folder / LOCK_NAME, json_text(lock))
    return lock


def _by_row_id(rows: list[DataRow]) -> dict[str, DataRow]:
    row_ids = ["/".join(filter(None, (row.meeting, row.part))) for row in rows]
    for row_id, count in Counter(row_ids).items():
        if count > 1:
            raise DataError(f"the source has the row {quote(row_id)} twice")
    return dict(zip(row_ids, rows, strict=True))


def _render_files(rows: dict[str, DataRow], terms: DatasetTerms, id_prefix: str) -> dict[str, str]:
    """The text of each meeting's artifact and of the scenarios' file, by path."""
    stems = file_names(row.artifact["meeting"]["id"] for row in rows.values())
    provenance = {
        "generator": "mtp",
        "benchmarkCorpus": terms["dataset"],
        "license": terms["license"],
        "citation": terms["citation"],
    }
    files = {}
    scenario_lines = []
    for row_id, row in rows.items():
        path = f"artifacts/{stems[row.artifact['meeting']['id']]}.json"
        if path not in files:
            files[path] = json_text({**row.artifact, "provenance": provenance})
        scenario = DatasetScenario(
            kind="mtp.dataset_scenario.v1", id=f"{id_prefix}-{row_id.replace('/', '-')}", row_id=row_id, artifact=path
        )
        scenario_lines.append(json.dumps({**scenario, **row.scenario}) + "\n")
    files[SCENARIOS_NAME] = "".join(scenario_lines)
    return files


def _locked_row(row_id: str, row: DataRow) -> LockedRow:
    hashes: dict[str, str | None] = {}
    missing = {}
    for name, content in row.hashed.items():
        if content is None:
            hashes[name] = None
            missing[name] = "the data set has no such file or field"
        else:
            hashes[name] = hashlib.sha256(content).hexdigest()
    # Each reader decides which of the contract's hashes its rows have.
    return cast(LockedRow, {"row_id": row_id, **hashes, "missing": missing})


def _check_unchanged(earlier: DatasetLock, lock: DatasetLock, folder: Path) -> None:
    advice = "prepare into another folder, or remove this one's lock"
    if earlier["adapter_config_sha256"] != lock["adapter_config_sha256"]:
        raise UsageError(f"{printable(str(folder))} holds another data set or another count of rows; {advice}")
    earlier_rows = {row["row_id"]: row for row in earlier["rows"]}
    rows = {row["row_id"]: row for row in lock["rows"]}
    for row_id in *earlier_rows, *rows:
        if rows.get(row_id) != earlier_rows.get(row_id):
            lock_path = printable(str(folder / LOCK_NAME))
            raise DataError(f"{lock_path}: the data has changed, first at the row {quote(row_id)}; {advice}")


def _sha256(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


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
