"""`fill_manifest`."""

import codecs
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, json_text, write_atomically
from mtp_core.base.json_values import JsonObject, JsonPath, pointer_to, value_at
from mtp_core.base.version import __version__
from mtp_core.base.wording import printable
from mtp_core.proof.authoring.splicing import spliced
from mtp_core.proof.recompute.citations import NOTES, citations, result_file
from mtp_core.proof.recompute.places import ADVERSARIAL_ROWS, QA_ROWS, SCORE_ROWS, SECTION
from mtp_core.proof.recompute.rule import Recomputation
from mtp_core.proof.recompute.values import Recomputed, computed_metrics
from mtp_core.proof.score_rows import score_row
from mtp_core.proof.validate import check_fully
from mtp_core.proof.verify.differences import Recheck
from mtp_core.results.kinds import KINDS
from mtp_core.results.saved import read_saved
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_core.validation.documents import read_document
from mtp_core.validation.json_text import decode
from mtp_core.validation.lanes import SCOPED_LANE
from mtp_core.validation.results import InvalidDocument
from mtp_core.validation.routes import follow, parse_route
from mtp_models.dicts.fill_result import FilledValue, FillResult

_KEY_OF = {SCORE_ROWS: "id", QA_ROWS: "flow", ADVERSARIAL_ROWS: "class"}
# Only a person can say where a review took place, or give their verdict.
_LEFT_TO_A_PERSON = ("surface", "verdict")


def fill_manifest(path: PathLike, *, dry_run: bool = False) -> FillResult:
    """Write the recomputed numbers and rows into a manifest, in one step.

    Every other byte stays. The manifest need not be valid: what is still at fault is listed in `findings`.

    Args:
        path: The manifest's path.
        dry_run: List the changes, and write nothing.

    Raises:
        DataError: The file is no JSON object, or has no `recompute` section.
    """
    document, recomputation = read_document(Path(path)), Recomputation()
    result = check_fully(document, recomputation)
    if not document.file:
        raise UsageError(f"{printable(str(path))} is no regular file")
    if not (document.data and isinstance(document.value, dict)):
        raise InvalidDocument(result)
    if not isinstance(document.value.get(SECTION), dict):
        raise DataError(f"{printable(str(path))}: there is no `{SECTION}` section to name the evidence; add one")
    old, found = document.value, recomputation.found
    new = deepcopy(old)
    _write_values(new, found)
    if result.lane != SCOPED_LANE:
        _write_qualities(new, found)
        _write_rows(new, found)
    results = dict(_cite_results(new, found, document.folder))
    content = spliced(decode(document.data), old, new).encode(errors="backslashreplace")
    if document.data.startswith(codecs.BOM_UTF8):
        content = codecs.BOM_UTF8 + content
    if not dry_run:
        for name, cited in results.items():
            write_atomically(document.folder / name, json_text(cited))
        if content != document.data:
            write_atomically(path, content)
    result = check_fully(read_document(content, document.folder), Recomputation(memo=recomputation.memo))
    if dry_run:
        # A real run would have saved the results that these places cite.
        saved = {pointer_to(cited.path) for cited in citations(new, found) if value_at(new, cited.path) in results}
        result = replace(result, findings=[finding for finding in result.findings if finding.pointer not in saved])
    return {
        "kind": "mtp.fill_result.v1",
        "mtp_version": __version__,
        "valid": result.valid,
        "changes": list(_changes(old, new, ())),
        "results": list(results),
        "remarks": [*found.remarks, *_why_not_written(found)],
        "findings": [finding.to_dict() for finding in result.findings],
    }


def _why_not_written(found: Recomputed) -> Iterator[str]:
    for path, value in found.values.items():
        if value.value is None and not value.is_strict:
            yield f"{pointer_to(path)} was not written: {value.reason}"


def _put(document: Any, path: JsonPath, value: Any) -> None:
    """A placeholder on the way becomes an object. Anything else of the wrong type is the author's, and stays."""
    for step in path[:-1]:
        if isinstance(document, dict) and document.get(step) is None:
            document[step] = {}
        document = value_at(document, (step,))
    if isinstance(document, dict):
        document[path[-1]] = value


def _write_values(manifest: JsonObject, found: Recomputed) -> None:
    for path, value in found.values.items():
        if value.value is not None or "computed_metrics" in path:
            _put(manifest, path, value.value)
    for row, _ in follow(manifest, parse_route("/baseline_comparisons/*")):
        for name, metric in computed_metrics(found.values, row).items():
            path = (*row, "computed_metrics", name, "reason")
            if "reason" in metric or value_at(manifest, path):
                _put(manifest, path, metric.get("reason"))


def _write_qualities(manifest: JsonObject, found: Recomputed) -> None:
    """Only where the author has given none: a declared quality is the author's word."""
    for name, quality in found.quality.items():
        if quality.value is not None and value_at(manifest, ("metrics", name)) is None:
            _put(manifest, ("metrics", name), quality.value)


def _write_rows(manifest: JsonObject, found: Recomputed) -> None:
    for section, recomputed_rows in {SCORE_ROWS: _score_rows(found), **found.rows}.items():
        if recomputed_rows and manifest.get(section) is None:
            manifest[section] = []
        if isinstance(manifest.get(section), list):
            for row in recomputed_rows:
                _merge_row(manifest[section], row, section)


def _score_rows(found: Recomputed) -> Sequence[Mapping[str, Any]]:
    rows = []
    for id_ in get_contract(MANIFEST).vocabulary("ScoreId"):
        score = found.values.get(("metrics", id_))
        if score and score.value is not None:
            rows.append(score_row(id_, score.value, {"score_report": result_file(NOTES)}))
    return rows


def _merge_row(rows: list[Any], recomputed: Mapping[str, Any], section: str) -> None:
    """A row that is missing is added. A QA or adversarial row that is there gets the members that it lacks."""
    key = _KEY_OF[section]
    matching = [row for row in rows if isinstance(row, dict) and row.get(key) == recomputed[key]]
    if not matching:
        rows.append(deepcopy(recomputed))
    if section == SCORE_ROWS:
        return
    for row in matching:
        for name, value in recomputed.items():
            if row.get(name) is None and name not in _LEFT_TO_A_PERSON:
                row[name] = value


def _cite_results(manifest: JsonObject, found: Recomputed, folder: Path) -> Iterator[tuple[str, JsonObject]]:
    """Point the rows that cite no file yet to the recomputed results. Yields the results that must be saved."""
    for path, source, result in citations(manifest, found):
        name = result_file(source)
        file = BundleFile(folder, name)
        if value_at(manifest, path) not in (None, name) or not file.is_inside:
            continue
        _put(manifest, path, name)
        if file.absence:
            yield name, result
            continue
        saved = read_document(file.path).value
        if value_at(saved, ("kind",)) != result["kind"]:
            raise UsageError(f"{printable(str(file.path))} is not a result of mtp, and is in the way; move it")
        if not _is_up_to_date(saved, result):
            yield name, result


def _is_up_to_date(stored: JsonObject, result: JsonObject) -> bool:
    """A result stays while its numbers hold, because a stored report has the file's digest."""
    try:
        saved = read_saved(stored, KINDS, "cited")
    except DataError:
        return False
    recheck = Recheck()
    recheck.compare(saved.value, result, (), ignored=["findings"])
    return not recheck.changes


def _changes(old: Any, new: Any, path: JsonPath) -> Iterator[FilledValue]:
    if isinstance(new, dict):
        for key, member in new.items():
            yield from _changes(value_at(old, (key,)), member, (*path, key))
    elif isinstance(new, list) and any(isinstance(item, dict) for item in new):
        for index, item in enumerate(new):
            yield from _changes(value_at(old, (index,)), item, (*path, index))
    elif old is not new and old != new:
        yield {"pointer": pointer_to(path), "was": old, "now": new}
