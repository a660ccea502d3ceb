"""Gates for CI. A rate that is missing or estimated passes none."""

from collections.abc import Collection, Mapping, Sequence

from mtp_core.base.errors import UsageError
from mtp_core.base.json_values import JsonObject
from mtp_core.base.version import without_version
from mtp_core.base.wording import check_choice, listing, quote
from mtp_core.scoring.scores import Scores

SCORE_RESULT = "score_result"

_ROUNDING = 1e-12
_IMPLAUSIBLE_RATE = 5


def limit_gates(
    systems: Sequence[Scores], at_most: Mapping[str, float], at_least: Mapping[str, float], known: Collection[str]
) -> list[JsonObject]:
    limits = [("max", *limit) for limit in at_most.items()] + [("min", *limit) for limit in at_least.items()]
    for _, name, limit in limits:
        check_choice("metric", name, known)
        _check_rate(f"the limit of {name}", limit)
    return [
        _gate(system, name, kind, limit, is_ceiling=kind == "max") for system in systems for kind, name, limit in limits
    ]


def baseline_gates(systems: Sequence[Scores], baseline: list[JsonObject], tolerance: float) -> list[JsonObject]:
    _check_rate("the tolerance", tolerance)
    earlier = {system["name"]: system for system in baseline}
    gates = []
    for system in systems:
        if system.name not in earlier and len(earlier) > 1:
            raise UsageError(f"the baseline has no system {quote(system.name)}, only {listing(earlier)}")
        before = earlier.get(system.name) or next(iter(earlier.values()))
        rated = [name for name, score in before["metrics"].items() if score["rate"] is not None]
        if not (names := [name for name in rated if name in system.metrics or name in system.left_out]):
            raise UsageError("the baseline has a rate for none of the metrics of this run")
        gates += [_against_baseline(system, name, before, tolerance) for name in names]
    return gates


def _against_baseline(system: Scores, name: str, before: JsonObject, tolerance: float) -> JsonObject:
    now, then = system[name], before["metrics"][name]
    if without_version(now.signature) != without_version(then["signature"]):
        raise UsageError(
            f"the baseline has the signature {quote(then['signature'])}, and this run {quote(now.signature)}"
        )
    if before["reference_digest"] != system.reference_digest:
        raise UsageError("the baseline was scored on another reference, or on an earlier version of this one")
    is_ceiling = not then.get("higher_is_better")
    gate = _gate(
        system, name, "baseline", then["rate"] + (tolerance if is_ceiling else -tolerance), is_ceiling=is_ceiling
    )
    if then["is_estimate"] or then["is_upper_bound"]:
        return gate | {
            "passed": False,
            "message": f"the baseline's {name} is not exact, so it passes no gate",
        }
    return gate


def _gate(system: Scores, name: str, kind: str, limit: float, *, is_ceiling: bool) -> JsonObject:
    score = system.metrics.get(name) or system.left_out.get(name)
    passed = False
    if score is None or score.rate is None:
        message = f"{name} has no rate: {score.reason if score else 'it was not computed'}"
    elif name == "wder" and any(finding.rule == "missing-hypothesis" for finding in system.findings):
        message = "wder cannot see the recordings that the hypothesis lacks, so it passes no gate"
    elif score.is_estimate:
        message = f"{name} is only an estimate ({score.rate:.4f}), which passes no gate"
    elif score.is_upper_bound and not is_ceiling:
        message = f"{name} is only an upper bound ({score.rate:.4f}), which proves no minimum"
    else:
        passed = is_within(score.rate, limit, is_ceiling=is_ceiling)
        source = "the baseline allows" if kind == "baseline" else "the gate allows"
        message = f"{name} is {score.rate:.6g}; {source} at {'most' if is_ceiling else 'least'} {limit:.6g}"
    return {"system": system.name, "metric": name, "kind": kind, "limit": limit, "passed": passed, "message": message}


def is_within(rate: float, limit: float, *, is_ceiling: bool) -> bool:
    return rate <= limit + _ROUNDING if is_ceiling else rate >= limit - _ROUNDING


def _check_rate(what: str, value: float) -> None:
    if not 0 <= value < _IMPLAUSIBLE_RATE:
        raise UsageError(f"{what} is a fraction, such as 0.15, so {value:g} cannot be meant")
