"""The report's account of each number: what was declared, and what was recomputed."""

from collections.abc import Iterator

from mtp_core.base.json_values import JsonObject, JsonPath, value_at
from mtp_core.proof.recompute.rule import Recomputation
from mtp_core.proof.recompute.values import Value
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_core.validation.routes import meets

_OF_EACH_ROW = {
    "dataset_sources": ("checksum", "sample_count", "duration_seconds"),
    "speaker_name_provenance": ("confidence",),
    "generated_artifact_scores": ("observed_score",),
    "qa_review_checklist": ("machine_verdict",),
}
_NOT_COVERED = {
    "absent": "the manifest has no `recompute` section",
    "skipped": "recomputation was turned off",
    "done": "`recompute` names no evidence for it",
}


def numbers_of(manifest: JsonObject, recomputation: Recomputation) -> list[JsonObject]:
    qualities = get_contract(MANIFEST).definition("QualityMetrics")["properties"]
    values, numbers = recomputation.found.values, []
    for path in dict.fromkeys([*_declared_paths(manifest), *values]):
        is_metric, declared = path[0] == "metrics", value_at(manifest, path)
        quality = qualities.get(path[1]) if is_metric else None
        reason = "it has no formula" if quality else _NOT_COVERED[str(recomputation.status)]
        found = values.get(path, Value(reason=reason))
        if declared is not None or found.value is not None:
            numbers.append(
                {
                    "section": path[0],
                    "row": None if is_metric else value_at(manifest, (*path[:2], "id")),
                    "name": "/".join(map(str, path[1 if is_metric else 2 :])),
                    "status": "declared" if found.value is None else "recomputed",
                    "declared": declared,
                    "recomputed": found.value,
                    "signature": found.signature,
                    "files": list(found.files),
                    "reason": found.reason if found.value is None else None,
                    **({"shown_with": list(quality["x-shown-with"])} if quality else {}),
                }
            )
    return sorted(numbers, key=lambda own: (own["row"] is not None, own["section"], own["row"] or ""))


def _declared_paths(manifest: JsonObject) -> Iterator[JsonPath]:
    contract = get_contract(MANIFEST)
    yield from (("metrics", name) for name in contract.vocabulary("MetricName"))
    for section, members in _OF_EACH_ROW.items():
        yield from ((section, index, name) for index in range(len(manifest[section])) for name in members)
    measured = [
        name for name, own in contract.definition("RouteMetrics")["properties"].items() if own["type"] == "number"
    ]
    for index, route in enumerate(manifest["parity_matrix"]):
        if meets(route, contract.definition("IsActive")):
            yield from (("parity_matrix", index, "metrics", name) for name in measured)
            yield "parity_matrix", index, "baseline", "regression"
    for index, row in enumerate(manifest["adversarial_cases"]):
        if isinstance(row.get("passed"), bool):
            yield "adversarial_cases", index, "passed"
    for index, row in enumerate(manifest["baseline_comparisons"] if "recompute" in manifest else ()):
        for name in row.get("computed_metrics", ()):
            for side in "product", "baseline", "regression":
                yield "baseline_comparisons", index, "computed_metrics", name, side
