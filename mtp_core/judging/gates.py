"""Gates on a judge's scores. A missing score passes none."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.json_values import JsonObject
from mtp_core.base.version import without_version
from mtp_core.base.wording import check_choice, listing, quote
from mtp_core.validation.validator import valid_value

OVERALL = "overall"

_ROUNDING = 1e-9


@dataclass(frozen=True)
class JudgeGates:
    floors: dict[str, float]
    baseline: JsonObject | None
    tolerance: float

    def check(self, systems: list[JsonObject], models_used: list[str]) -> list[JsonObject]:
        gates = []
        for system in systems:
            gates += [_gate(system, name, "min", floor) for name, floor in self.floors.items()]
            if self.baseline:
                gates.append(
                    _gate(system, OVERALL, "baseline", _earlier_score(self.baseline, system["name"]) - self.tolerance)
                )
        if self.baseline and models_used and (earlier := self.baseline["models_used"]) != models_used:
            # A local server answers with whatever it has loaded, under any name that it is asked for.
            message = f"the baseline was judged by {', '.join(earlier)}, and this run by {', '.join(models_used)}"
            return [
                gate | {"passed": False, "message": message} if gate["kind"] == "baseline" else gate for gate in gates
            ]
        return gates


def prepare_gates(
    min_score: float | Mapping[str, float] | None, baseline: Any, tolerance: float, *, contract: str, run: JsonObject
) -> JudgeGates:
    """Refuse what cannot be compared before anything is paid for. `run` has the signature, metrics and systems."""
    floors = dict(min_score) if isinstance(min_score, Mapping) else {} if min_score is None else {OVERALL: min_score}
    for name, floor in floors.items():
        check_choice("metric", name, [OVERALL, *run["metrics"]])
        if name in run["inapplicable"]:
            raise UsageError(
                f"a gate on {quote(name)} cannot pass: {run['inapplicable'][name]}, which a text here lacks"
            )
        if not isinstance(floor, int | float) or not (floor == 0 or 1 <= floor <= 100):
            raise UsageError(f"a judge's scores run from 0 to 100, so {floor!r} is no useful minimum")
    if not 0 <= tolerance <= 100:
        raise UsageError(f"the tolerance is in points, from 0 to 100, not {tolerance:g}")
    if tolerance and baseline is None:
        raise UsageError("a tolerance needs a baseline")
    earlier = None if baseline is None else valid_value(baseline, contract)
    if earlier:
        if without_version(earlier["signature"]) != without_version(run["signature"]):
            raise UsageError(
                "the baseline has another model, prompts, weights, references or meetings: its signature is "
                f"{quote(earlier['signature'])}, and this run's {quote(run['signature'])}"
            )
        listed = {own["name"] for own in earlier.get("systems", ())}
        if len(listed) > 1 and (gone := listed - run["systems"]):
            raise UsageError(f"the baseline has {listing(sorted(gone))}, which this test set lacks")
        for name in run["systems"]:
            _earlier_score(earlier, name)
    return JudgeGates(floors, earlier, tolerance)


def _earlier_score(baseline: JsonObject, system: str) -> float:
    scores = {own.get("name"): own["overall_score"] for own in baseline.get("systems") or [baseline]}
    if system not in scores and len(scores) > 1:
        raise UsageError(f"the baseline has no system {quote(system)}, only {listing(scores)}")
    score: float | None = scores.get(system, next(iter(scores.values())))
    if score is None:
        raise UsageError(f"the baseline has no overall score for {quote(system)}")
    return score


def _gate(system: JsonObject, name: str, kind: str, limit: float) -> JsonObject:
    score = system["overall_score"] if name == OVERALL else system["metrics"][name]["score"]
    source = "the baseline" if kind == "baseline" else "the gate"
    return {
        "system": system["name"],
        "metric": name,
        "kind": kind,
        "limit": limit,
        "passed": score is not None and score >= limit - _ROUNDING,
        "message": f"{name} has no score" if score is None else f"{name} is {score:.6g}; {source} asks for {limit:.6g}",
    }
