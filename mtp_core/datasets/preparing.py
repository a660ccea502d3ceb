"""`prepare_dataset`: artifacts, scenario rows, and a lock that ties them to their source."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, file_names, json_text, write_atomically
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import printable, quote
from mtp_core.datasets.catalog import CATALOG, adapter_of, terms_of
from mtp_core.datasets.copies import Copy, DataRow
from mtp_core.datasets.download import download
from mtp_core.datasets.qoe_preparing import prepare_qoe
from mtp_core.validation.contracts import kind_of
from mtp_core.validation.validator import valid_value

LOCK_NAME = "lock.json"
SCENARIOS_NAME = "scenarios.jsonl"
LOCK = "dataset_lock"


def prepare_dataset(
    name: str,
    output: PathLike,
    *,
    source: PathLike | None = None,
    rows: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> JsonObject:
    """Write a data set's first rows into a folder, and return its `dataset_lock`.

    Args:
        name: One of `list_datasets`. `vcapurdue` gives its measured runs in place of a lock.
        source: A folder, zip archive or file that holds it, or a URL of one. By default it is downloaded.
        rows: In place of the contract's count.
        progress: Is called with the MiB downloaded, and of all.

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
    count = adapter["row_selection"]["row_count"] = rows or adapter["row_selection"]["row_count"]
    where = os.fspath(source or dataset.file_url or f"{adapter['source_url']}/archive/{dataset.revision}.zip")
    copy = Copy(download(where, progress) if where.startswith(("http://", "https://")) else Path(where), where)
    copy.path.stat()
    if not (selected := list(islice(dataset.read(copy), count))):
        split = adapter["selected_split"]
        raise UsageError(f"{printable(where)} holds no files of {split['dataset']} (`{split['split']}`)")
    files, locked = _files(name, adapter, selected)
    lock = {
        "kind": kind_of(LOCK),
        "terms": terms_of(name) | {"row_count": count},
        # A local copy may have been edited, so only its content can name it.
        "source_revision": (not source and dataset.revision) or f"sha256:{_sha256(sorted(copy.files_read.values()))}",
        "adapter_config_sha256": _sha256(adapter),
        "rows": locked,
        "files": {path: hashlib.sha256(content.encode()).hexdigest() for path, content in files.items()},
    }
    if (folder / LOCK_NAME).exists():
        _check_unchanged(valid_value(folder / LOCK_NAME, LOCK), lock, folder)
    for path, content in [*files.items(), (LOCK_NAME, json_text(lock))]:
        write_atomically(folder / path, content)
    return lock


def _files(name: str, adapter: JsonObject, selected: list[DataRow]) -> tuple[dict[str, str], list[JsonObject]]:
    row_ids = ["/".join(filter(None, (row.meeting, row.part))) for row in selected]
    if twice := next((id_ for id_, count in Counter(row_ids).items() if count > 1), None):
        raise DataError(f"the source has the row {quote(twice)} twice")
    names, terms = file_names(row.artifact["meeting"]["id"] for row in selected), terms_of(name)
    provenance = {
        "generator": "mtp",
        "benchmarkCorpus": name,
        "license": terms["license"],
        "citation": terms["citation"],
    }
    files: dict[str, str] = {}
    scenarios, locked = [], []
    for row_id, row in zip(row_ids, selected, strict=True):
        path = f"artifacts/{names[row.artifact['meeting']['id']]}.json"
        files[path] = files.get(path) or json_text(row.artifact | {"provenance": provenance})
        scenario_id = f"{adapter['scenario_runner']['scenario_id_prefix']}-{row_id.replace('/', '-')}"
        scenarios.append(
            {"kind": kind_of("dataset_scenario"), "id": scenario_id, "row_id": row_id, "artifact": path, **row.scenario}
        )
        hashes = {key: None if data is None else hashlib.sha256(data).hexdigest() for key, data in row.hashed.items()}
        missing = {key: "the data set has no such file or field" for key, value in hashes.items() if value is None}
        locked.append({"row_id": row_id, **hashes, "missing": missing})
    return files | {SCENARIOS_NAME: "".join(json.dumps(scenario) + "\n" for scenario in scenarios)}, locked


def _check_unchanged(earlier: JsonObject, lock: JsonObject, folder: Path) -> None:
    advice = "prepare into another folder, or remove this one's lock"
    if earlier["adapter_config_sha256"] != lock["adapter_config_sha256"]:
        raise UsageError(f"{printable(str(folder))} holds another data set or another count of rows; {advice}")
    now, then = ({row["row_id"]: row for row in own["rows"]} for own in (lock, earlier))
    if changed := next((id_ for id_ in (*then, *now) if now.get(id_) != then.get(id_)), None):
        raise DataError(
            f"{printable(str(folder / LOCK_NAME))}: the data has changed, first at the row {quote(changed)}; {advice}"
        )


def _sha256(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
