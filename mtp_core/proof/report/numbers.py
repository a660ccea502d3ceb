"""The report's account of each number: what was declared, and what was recomputed."""

from collections.abc import Iterator
from typing import Any

from mtp_core.base.json_values import JsonObject, JsonPath, value_at
from mtp_core.proof.recompute.rule import Recomputation
from mtp_core.proof.recompute.values import Value, why_it_stays_declared
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_core.validation.lanes import SCOPED_LANE
from mtp_core.validation.routes import meets
from mtp_models.dicts.proof_report import ReportNumber
from mtp_models.dicts.result import MeasurementRow

_OF_EACH_ROW = {
    "dataset_sources": ("checksum", "sample_count", "duration_seconds"),
    "speaker_name_provenance": ("confidence",),
    "generated_artifact_scores": ("observed_score",),
    "qa_review_checklist": ("machine_verdict",),
}
NOT_COVERED = {
    "absent": "the manifest has no `recompute` section",
    "skipped": "recomputation was turned off",
    "done": "`recompute` names no evidence for it",
}


def numbers_of(manifest: JsonObject, lane: str, recomputation: Recomputation) -> list[ReportNumber]:
    values = recomputation.found.values | recomputation.found.report_only
    not_covered = Value(reason=NOT_COVERED[str(recomputation.status)])
    numbers = []
    for path in dict.fromkeys([*_declarable_paths(manifest, lane), *values]):
        found = values.get(path, not_covered)
        declared = None
        if path not in recomputation.found.report_only:
            declared = value_at(manifest, path)
        if declared is not None or found.ends:
            numbers.append(_number(manifest, path, declared, found))
    for result, rows in recomputation.found.stated.items():
        numbers += [_stated_number(result, row, manifest["results"][result]) for row in rows]
    return sorted(numbers, key=lambda number: (number["row"] is not None, number["section"], number["row"] or ""))


def _stated_number(result: str, row: MeasurementRow, file: str) -> ReportNumber:
    return {
        "section": "results",
        "row": result,
        "name": row["metric"],
        "status": "declared",
        "declared": row["value"],
        "recomputed": None,
        "higher_is_better": row["higher_is_better"],
        "signature": row["signature"] or None,
        "files": [file],
        "reason": "it is taken from a stored result",
    }


def _number(manifest: JsonObject, path: JsonPath, declared: Any, found: Value) -> ReportNumber:
    if path[0] == "metrics":
        row, steps = None, path[1:]
    elif isinstance(path[1], str):
        row, steps = path[1], path[2:]
    else:
        row, steps = value_at(manifest, (*path[:2], "id")), path[2:]
    number: ReportNumber = {
        "section": str(path[0]),
        "row": row,
        "name": "/".join(map(str, steps)),
        "status": "recomputed",
        "declared": declared,
        "recomputed": found.value,
        "signature": found.signature,
        "files": list(found.files),
        "reason": None,
        "total": None,
        "total_unit": None,
        "interval": None,
        "interval_note": None,
    }
    if basis := found.basis:
        number["total"], number["total_unit"] = round(basis["total"], 6), basis["total_unit"]
        number["interval"], number["interval_note"] = basis["interval"], basis["interval_note"]
    if found.range:
        number["range"] = found.range
    if found.sample:
        number["sample"] = found.sample
    if found.is_recorded:
        number["status"] = "recorded"
    if found.value is None:
        number["reason"] = found.reason
    if reason := why_it_stays_declared(declared, found):
        number["reason"] = reason
    if reason or not found.ends:
        number["status"] = "declared"
    qualities = get_contract(MANIFEST).definition("QualityMetrics")["properties"]
    if path[0] == "metrics" and path[1] in qualities and found.value is None:
        number["reason"] = "it is the maker's own figure; `measured_quality` has the measured one"
        number["shown_with"] = list(qualities[path[1]]["x-shown-with"])
    return number


def _declarable_paths(manifest: JsonObject, lane: str) -> Iterator[JsonPath]:
    """Each place at which the manifest may declare a number or a machine verdict."""
    if lane == SCOPED_LANE:
        yield from (("metrics", name) for name in manifest.get("metrics", ()))
        return
    for name in get_contract(MANIFEST).vocabulary("MetricName"):
        yield "metrics", name
    for section, members in _OF_EACH_ROW.items():
        for index in range(len(manifest[section])):
            yield from ((section, index, name) for name in members)
    yield from _route_paths(manifest["parity_matrix"])
    for index, row in enumerate(manifest["adversarial_cases"]):
        if isinstance(row.get("passed"), bool):
            yield "adversarial_cases", index, "passed"
    if "recompute" in manifest:
        yield from _baseline_paths(manifest["baseline_comparisons"])


def _route_paths(routes: list[JsonObject]) -> Iterator[JsonPath]:
    contract = get_contract(MANIFEST)
    members = contract.definition("RouteMetrics")["properties"]
    numeric = [name for name, member in members.items() if member["type"] == "number"]
    for index, route in enumerate(routes):
        if meets(route, contract.definition("IsActive")):
            yield from (("parity_matrix", index, "metrics", name) for name in numeric)
            yield "parity_matrix", index, "baseline", "regression"


def _baseline_paths(rows: list[JsonObject]) -> Iterator[JsonPath]:
    for index, row in enumerate(rows):
        for name in row.get("computed_metrics", ()):
            for side in "product", "baseline", "regression":
                yield "baseline_comparisons", index, "computed_metrics", name, side
