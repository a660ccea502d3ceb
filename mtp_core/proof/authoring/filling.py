"""`fill_manifest`."""

import codecs
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, json_text, write_atomically
from mtp_core.base.json_values import JsonObject, JsonPath, pointer_to, value_at
from mtp_core.base.version import __version__
from mtp_core.base.wording import printable
from mtp_core.proof.authoring.splicing import spliced
from mtp_core.proof.recompute.citations import NOTES, citations, own_file
from mtp_core.proof.recompute.places import SECTION
from mtp_core.proof.recompute.rule import Recomputation
from mtp_core.proof.recompute.sections import ADVERSARIAL_ROWS, QA_ROWS, SCORE_ROWS
from mtp_core.proof.recompute.values import Recomputed, computed_metrics
from mtp_core.proof.score_rows import score_row
from mtp_core.proof.validate import check_fully, validate
from mtp_core.proof.verify.changes import Recheck
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.contracts import MANIFEST, get_contract, kind_of
from mtp_core.validation.documents import read_document
from mtp_core.validation.findings import InvalidDocument
from mtp_core.validation.json_text import decode
from mtp_core.validation.routes import follow, parse_route

_KEY_OF = {SCORE_ROWS: "id", QA_ROWS: "flow", ADVERSARIAL_ROWS: "class"}


def fill_manifest(path: PathLike, *, dry_run: bool = False) -> JsonObject:
    """Write the recomputed numbers and rows into a manifest, in one step, and return a `fill_result`.

    Every other byte stays. The manifest need not be valid: what is still at fault is listed in `findings`.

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
    _write_rows(new, found)
    results = dict(_cite_results(new, found, document.folder))
    mark = codecs.BOM_UTF8 if document.data.startswith(codecs.BOM_UTF8) else b""
    content = mark + spliced(decode(document.data), old, new).encode(errors="backslashreplace")
    if not dry_run:
        for name, own in results.items():
            write_atomically(document.folder / name, json_text(own))
        if content != document.data:
            write_atomically(path, content)
    result = validate(content, contract=MANIFEST, base_dir=document.folder)
    return {
        "kind": kind_of("fill_result"),
        "mtp_version": __version__,
        "valid": result.valid,
        "changes": [{"pointer": pointer_to(at), "was": was, "now": now} for at, was, now in _changes(old, new, ())],
        "results": list(results),
        "remarks": [
            *found.remarks,
            *(
                f"{pointer_to(at)} was not written: {own.reason}"
                for at, own in found.values.items()
                if own.value is None and not own.is_strict
            ),
        ],
        "findings": [finding.to_dict() for finding in result.findings],
    }


def _put(document: Any, path: JsonPath, value: Any) -> None:
    """A placeholder on the way becomes an object. Anything else of the wrong type is the author's, and stays."""
    for step in path[:-1]:
        if isinstance(document, dict) and document.get(step) is None:
            document[step] = {}
        document = value_at(document, (step,))
    if isinstance(document, dict):
        document[path[-1]] = value


def _write_values(manifest: JsonObject, found: Recomputed) -> None:
    for path, own in found.values.items():
        if own.value is not None or own.is_strict:
            _put(manifest, path, own.value)
    for row, _ in follow(manifest, parse_route("/baseline_comparisons/*")):
        for name, own in computed_metrics(found.values, row).items():
            if "reason" in own or value_at(manifest, (*row, "computed_metrics", name, "reason")):
                _put(manifest, (*row, "computed_metrics", name, "reason"), own.get("reason"))


def _write_rows(manifest: JsonObject, found: Recomputed) -> None:
    """A row that is missing is added. One that is there gets only the members that it lacks."""
    scores = {id_: found.values.get(("metrics", id_)) for id_ in get_contract(MANIFEST).vocabulary("ScoreId")}
    proof = {"score_report": own_file(NOTES)}
    score_rows = [score_row(id_, own.value, proof) for id_, own in scores.items() if own and own.value is not None]
    for section, wanted in ({SCORE_ROWS: score_rows} | found.rows).items():
        if wanted and manifest.get(section) is None:
            manifest[section] = []
        rows, key = manifest.get(section), _KEY_OF[section]
        for own in wanted if isinstance(rows, list) else ():
            alike = [row for row in manifest[section] if isinstance(row, dict) and row.get(key) == own[key]]
            manifest[section] += [] if alike else [deepcopy(own)]
            for row in alike if section != SCORE_ROWS else ():
                # Only a person can say where a review took place, or give their verdict.
                row |= {name: own[name] for name in own if row.get(name) is None and name not in ("surface", "verdict")}


def _cite_results(manifest: JsonObject, found: Recomputed, folder: Path) -> Iterator[tuple[str, JsonObject]]:
    """Point the rows that cite no file yet to the recomputed results, and give those to be saved."""
    for path, source, result in citations(manifest, found):
        file = BundleFile(folder, name := own_file(source))
        if value_at(manifest, path) in (None, name) and file.is_inside:
            _put(manifest, path, name)
            saved = None if file.absence else read_document(file.path).value
            if not file.absence and value_at(saved, ("kind",)) != result["kind"]:
                raise UsageError(f"{printable(str(file.path))} is not a result of mtp, and is in the way; move it")
            if not _is_up_to_date(saved, result):
                yield name, result


def _is_up_to_date(saved: Any, result: JsonObject) -> bool:
    """Another release's result stays while it still holds, because a stored report has the file's digest."""
    if value_at(saved, ("mtp_version",)) in (None, __version__):
        return bool(saved == result)
    recheck = Recheck()
    recheck.compare(saved, result, ())
    return not recheck.changes and validate(saved).valid


def _changes(old: Any, new: Any, path: JsonPath) -> Iterator[tuple[JsonPath, Any, Any]]:
    if isinstance(new, dict) or (isinstance(new, list) and any(isinstance(item, dict) for item in new)):
        for step in new if isinstance(new, dict) else range(len(new)):
            yield from _changes(value_at(old, (step,)), new[step], (*path, step))
    elif old is not new and old != new:
        yield path, old, new
