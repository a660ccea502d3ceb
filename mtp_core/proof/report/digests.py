"""The size and SHA-256 of every file that a manifest names."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from mtp_core.base.files import file_digest
from mtp_core.base.json_values import JsonObject
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_core.validation.lanes import REAL_LANE, SCOPED_LANE
from mtp_core.validation.routes import follow, parse_route
from mtp_models.dicts.proof_report import EvidenceDigest


def digest_of(file: BundleFile) -> EvidenceDigest:
    if not file.is_inside:
        return _not_read(file, "the path is absolute or leaves the manifest's folder")
    if file.absence:
        return _not_read(file, "it is missing, or is no regular file")
    try:
        return {"path": file.name, "size_bytes": file.size, "sha256": file_digest(file.path), "reason": None}
    except OSError as error:
        return _not_read(file, f"the file cannot be read: {error.strerror}")


def _not_read(file: BundleFile, reason: str) -> EvidenceDigest:
    return {"path": file.name, "size_bytes": None, "sha256": None, "reason": reason}


def other_digests(
    manifest: JsonObject, lane: str, folder: Path, listed: set[str], known: set[str]
) -> dict[str, EvidenceDigest]:
    """Of the named and the `listed` files that are not among the `known` evidence. A mere label is left out."""
    names: set[str] = set()
    for name in *_named(manifest, lane), *listed:
        with suppress(OSError):
            names.update(file.normal_name for file in BundleFile(folder, name).contents() if not file.unreadable)
    return {name: digest_of(BundleFile(folder, name)) for name in sorted(names - known)}


def _named(manifest: JsonObject, lane: str) -> Iterator[str]:
    routes = [route for route, _ in get_contract(MANIFEST).marks("x-file")]
    routes += map(parse_route, ["/qa_review_checklist/*/reviewed_artifacts/*", "/$schema"])
    if lane == SCOPED_LANE:
        yield from manifest.get("evidence", {}).values()
        yield from manifest.get("results", {}).values()
    if lane == REAL_LANE or "recompute" in manifest:
        for route in routes:
            yield from (value for _, value in follow(manifest, route) if isinstance(value, str) and value.strip())
    # The section's files have digests even when nothing is recomputed from them.
    paths: list[str] = []
    with_paths_changed(manifest.get("recompute"), paths.append)
    yield from paths


def with_paths_changed(value: Any, change: Callable[[str], object], node: JsonObject | None = None) -> Any:
    """A `recompute` section, or its part whose schema is `node`, with each path put through `change`."""
    if node is None:
        node = get_contract(MANIFEST).definition("Recompute")
    if isinstance(value, str) and node.get("x-path"):
        return change(value)
    if isinstance(value, list):
        return [with_paths_changed(item, change, node.get("items", {})) for item in value]
    if isinstance(value, dict):
        any_member, members = node.get("additionalProperties"), node.get("properties", {})
        return {
            key: with_paths_changed(item, change, any_member or members.get(key, {})) for key, item in value.items()
        }
    return value
