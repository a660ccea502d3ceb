"""The results that score rows and routes cite as their proof."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mtp_core.base.json_values import JsonObject, JsonPath, value_at
from mtp_core.base.wording import quote
from mtp_core.proof.recompute.values import RATIO_TOLERANCE, Recomputed
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_core.validation.documents import read_document
from mtp_core.validation.results import Fault
from mtp_core.validation.routes import follow, parse_route

NOTES = "notes"


class Citation(NamedTuple):
    path: JsonPath
    source: str
    """`notes`, or a route's id."""
    result: JsonObject


def result_file(source: str) -> str:
    """Where `fill` keeps the result of a source."""
    return f"recomputed/{source}.json"


def citations(manifest: JsonObject, found: Recomputed) -> Iterator[Citation]:
    for path, row in follow(manifest, parse_route("/generated_artifact_scores/*")):
        if value_at(row, ("judge_mode",)) == "deterministic" and NOTES in found.results:
            yield Citation((*path, "proof", "score_report"), NOTES, found.results[NOTES])
    for path, id_ in follow(manifest, parse_route("/parity_matrix/*/id")):
        if id_ in get_contract(MANIFEST).vocabulary("RouteId") and id_ in found.results:
            yield Citation((*path[:2], "baseline", "comparison_report"), id_, found.results[id_])


def stale_citations(manifest: JsonObject, found: Recomputed, folder: Path) -> Iterator[Fault]:
    """Another tool's report cannot be read, so it is only hashed."""
    seen = set()
    for path, source, result in citations(manifest, found):
        name = value_at(manifest, path)
        if not isinstance(name, str) or name in seen:
            continue
        seen.add(name)
        file = BundleFile(folder, name)
        if file.unreadable:
            continue
        cited = read_document(file.path).value
        is_from_mtp = name == result_file(source) or (source == NOTES and value_at(cited, ("kind",)) == result["kind"])
        if is_from_mtp and not _has_rates_of(cited, result):
            yield Fault("cited-result-stale", path, f"{quote(name)} lacks the recomputed numbers; save it again")


def _has_rates_of(cited: Any, result: JsonObject) -> bool:
    return all(_is_near(value_at(cited, place), rate) for place, rate in _rates(result))


def _rates(result: JsonObject) -> Iterator[tuple[JsonPath, float]]:
    for route in "/systems/*/metrics", "/metrics":
        for path, scores in follow(result, parse_route(route)):
            for name, score in scores.items():
                if score["rate"] is None:
                    continue
                yield (*path, name, "rate"), score["rate"]
                if name in result:  # A notes result repeats its rates at the top.
                    yield (name,), score["rate"]


def _is_near(cited: Any, rate: float) -> bool:
    return type(cited) in (int, float) and rate - RATIO_TOLERANCE <= cited <= rate + RATIO_TOLERANCE
