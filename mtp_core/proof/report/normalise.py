"""A manifest in the report's normal form: known members only, sets and rows sorted, numbers as floats."""

from collections import Counter
from pathlib import Path
from typing import Any

from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.proof.recompute.values import Value, computed_metrics
from mtp_core.results.claims import CLAIMS
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_core.validation.lanes import REAL_LANE
from mtp_core.validation.non_json_values import scrubbed
from mtp_core.validation.routes import meets
from mtp_models.dicts.proof_report import ParitySummary

REPORT = "proof_report"


def report_content(manifest: JsonObject, lane: str, folder: Path, recomputed: dict[JsonPath, Value]) -> JsonObject:
    """The members of the report that follow from a valid manifest."""
    sections = get_contract(MANIFEST).root["properties"]
    copied = sections.keys() & get_contract(REPORT).root["required"]
    content = {key: _normal(manifest[key], node) for key, node in sections.items() if key in copied}
    # Sorting is stable, so this is the order that the normal rows have.
    in_order = sorted(enumerate(manifest["baseline_comparisons"]), key=lambda indexed: indexed[1]["id"])
    for row, (index, _) in zip(content["baseline_comparisons"], in_order, strict=True):
        if computed := computed_metrics(recomputed, ("baseline_comparisons", index)):
            row["computed_metrics"] = computed
        if not isinstance(row.get("not_run_reason"), str):
            row["not_run_reason"] = ""
    return content | {
        "provider_mode": manifest["provider_mode"].strip().lower(),
        "adapter_ids": sorted({adapter["id"] for adapter in manifest["adapters"]}),
        "evidence_files": {kind: str(file.path) for kind, file in evidence_files(manifest, lane, folder).items()},
        "parity_matrix_summary": _parity_summary(content["parity_matrix"]),
    }


def scoped_content(manifest: JsonObject, recomputed: dict[JsonPath, Value]) -> JsonObject:
    """The same for the scoped lane. It has no rows, but a program that reads any report may look for their lists."""
    report = get_contract(REPORT).root
    content: JsonObject = {key: [] for key in report["required"] if report["properties"][key]["type"] == "array"}
    return content | {
        "product": manifest["product"],
        "provider_mode": manifest["product"].strip().lower(),
        "claims": [claim for claim in CLAIMS if claim in manifest["claims"]],
        "not_claimed": [claim for claim in CLAIMS if claim not in manifest["claims"]],
        "metrics": {path[1]: found.value for path, found in recomputed.items() if found.value is not None},
        "evidence_files": {},
        "parity_matrix_summary": _parity_summary([]),
    }


def evidence_files(manifest: JsonObject, lane: str, folder: Path) -> dict[str, BundleFile]:
    if lane != REAL_LANE:
        return {}
    kinds = get_contract(MANIFEST).vocabulary("Evidence")
    return {kind: BundleFile(folder, manifest["evidence"][kind]) for kind in kinds}


def _normal(value: Any, node: JsonObject) -> Any:
    match node.get("type"):
        case "number":
            return float(value)
        case "integer":
            return int(value)
        case "array" if node["items"]["type"] == "string":
            return sorted(set(value) - {""})
        case "array":
            return sorted((_normal(row, node["items"]) for row in value), key=lambda row: row["id"])
        case "object":
            members = _members(value, node)
            if not members:  # It is copied whole, less any number that JSON cannot hold.
                return scrubbed(value)
            return {name: _normal(value[name], member) for name, member in members.items() if name in value}
    return value


def _members(value: JsonObject, node: JsonObject) -> JsonObject:
    """The members that the contract declares for this object, with those of the variant that it is."""
    parts = node.get("allOf", ())
    if node.get("x-union"):
        parts = [part["then"] for part in parts if meets(value, part["if"])]
    members: JsonObject = {}
    for part in node, *parts:
        if part.get("type") == "object":
            members |= part.get("properties", {})
    return members


def _parity_summary(routes: list[JsonObject]) -> ParitySummary:
    contract = get_contract(MANIFEST)
    active = [route for route in routes if meets(route, contract.definition("IsActive"))]
    platforms: set[str] = set()
    for route in active:
        platforms.update(route["evidence_platforms"])
    statuses = Counter(route["status"] for route in routes)
    required = len(contract.vocabulary("RouteId"))
    return {
        "required_lane_count": required,
        "pass_count": statuses["pass"],
        "fail_count": statuses["fail"],
        "skip_count": statuses["skip"],
        "non_skipped_lane_count": len(active),
        "scenario_count": len(contract.vocabulary("ScenarioId")),
        "artifact_schema": next((list(route["artifact_schema"]) for route in active), []),
        "evidence_platforms": sorted(platforms),
        "baseline_regression_count": sum(route["baseline"]["regression"] for route in active),
        "publishable": statuses["pass"] == required and platforms >= set(contract.vocabulary("CorePlatform")),
    }
