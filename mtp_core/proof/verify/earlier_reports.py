"""Holding a report of an earlier release to that release's rules. What today's rules add is noted, and taken out."""

from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import quote
from mtp_core.proof.recompute.values import Value, mismatch
from mtp_core.proof.verify.changes import Recheck
from mtp_core.proof.verify.figures import stray_figure
from mtp_core.results.gates import at_least
from mtp_core.results.releases import Release
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_core.validation.lanes import REAL_LANE

# 0.1 computed it for anonymous labels too. Today it stays declared there, with the warning `not-recomputed`.
_WITHDRAWN = "speaker_attributed_wer"


def as_its_release_made_it(recheck: Recheck, today: JsonObject, saved: JsonObject, release: Release) -> JsonObject:
    """`today` is the report that this release makes of the same files."""
    then = dict(today)
    then["numbers"] = _numbers(recheck, today["numbers"], saved.get("numbers", []), release)
    then["warnings"] = _warnings(recheck, today["warnings"], saved.get("warnings", []), release)
    then["verified"] = _was_verified(then)
    if then["verified"] and not today["verified"]:
        recheck.add_later("value", "/verified", f"would be false: {'; '.join(today['not_verified_reasons'])}")
    then["gates"] = _gates(recheck, then, saved.get("gates", []))

    # The sentences are that release's, so only their number can be compared.
    if bool(saved.get("not_verified_reasons")) != then["verified"]:
        then["not_verified_reasons"] = saved.get("not_verified_reasons", [])
    if len(saved.get("not_publishable_reasons", [])) == len(today["not_publishable_reasons"]):
        then["not_publishable_reasons"] = saved.get("not_publishable_reasons", [])
    for remark in today["remarks"]:
        if remark not in saved.get("remarks", []):
            recheck.add_later("finding", "/remarks", remark)
    return then


def _numbers(recheck: Recheck, today: list[JsonObject], saved: list[JsonObject], release: Release) -> list[JsonObject]:
    saved_by_place = {_place_of(number): number for number in saved}
    kept = []
    for number in today:
        stored = saved_by_place.get(_place_of(number), {})
        was_left_out = number.get("declared") is None and not release.could_recompute(number)
        if not stored and (was_left_out or not release.wrote_number(number)):
            recheck.add_later("member", "/numbers", "has more rows")
            continue
        row = dict(number)
        if "shown_with" in row and "shown_with" in stored:
            # A later metric may have joined those that are shown beside a quality number.
            row["shown_with"] = [name for name in row["shown_with"] if name in stored["shown_with"]]
        if not release.could_recompute(number):
            row |= {"status": "declared", "recomputed": None, "signature": None, "files": []}
        elif _is_withdrawn(number, stored):
            row |= {member: stored[member] for member in ("status", "recomputed", "signature", "files")}
            message = f"would stay declared, so it was only compared with the manifest: {number['reason']}"
            recheck.add_later("value", f"/metrics/{_WITHDRAWN}", message)
        kept.append(row)
    return kept


def _place_of(number: JsonObject) -> tuple[str, str | None, str]:
    return number["section"], number["row"], number["name"]


def _is_withdrawn(number: JsonObject, stored: JsonObject) -> bool:
    if _place_of(number) != ("metrics", None, _WITHDRAWN) or number["status"] != "declared":
        return False
    recomputed = stored.get("recomputed")
    return type(recomputed) in (int, float) and not mismatch(
        number["declared"], Value(value=float(stored["recomputed"]))
    )


def _warnings(recheck: Recheck, today: list[JsonObject], saved: list[JsonObject], release: Release) -> list[JsonObject]:
    """The saved warnings, and those that the release must have given too. One that is no longer given stays."""
    kept = list(saved)
    unmatched = [(warning["rule"], warning["pointer"]) for warning in saved]
    for warning in today:
        identity = warning["rule"], warning["pointer"]
        if identity in unmatched:
            unmatched.remove(identity)
        elif release.had_rule(warning["rule"]) and identity != ("not-recomputed", f"/metrics/{_WITHDRAWN}"):
            kept.append(warning)
        else:
            recheck.add_later("finding", warning["pointer"], f"{warning['rule']}: {warning['message']}")
    return kept


def _was_verified(report: JsonObject) -> bool:
    rows = [number for number in report["numbers"] if number["section"] == "metrics"]
    recomputed = {number["name"] for number in rows if number["status"] == "recomputed"}
    is_complete = recomputed.issuperset(get_contract(MANIFEST).vocabulary("DetailedMetric"))
    return report["lane"] == REAL_LANE and not report["warnings"] and is_complete


def _gates(recheck: Recheck, report: JsonObject, saved: list[JsonObject]) -> list[JsonObject]:
    gates = []
    for index, gate in enumerate(report["gates"]):
        passed = gate["passed"]
        if gate["name"] == "require_verified":
            passed = report["verified"]
        elif gate["name"] == "min_score":  # It took the declared score alone.
            passed = report["lane"] == REAL_LANE and at_least(gate["minimum"]).allows(report["score"])
        if passed and not gate["passed"]:
            recheck.add_later("value", f"/gates/{index}", f"would fail: {gate['message']}")
        gates.append(gate | {"passed": passed})
    for index, gate in enumerate(saved):
        known = [report["score"], *(gate.get(member) for member in ("minimum", "limit", "value"))]
        if gate["name"] == "min_score" and "minimum" not in gate:
            gates.append(gate)  # The oldest reports hold the minimum only in the gate's sentence.
        elif figure := stray_figure(gate["message"], [value for value in known if value is not None]):
            recheck.add("value", f"/gates/{index}/message", f"says {quote(figure)}, which is none of the gate's values")
    return gates
