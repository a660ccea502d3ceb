"""Rechecking what a result concludes: its gates, its findings, and whether it passed."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import TypedDict

from mtp_core.base.json_values import JsonObject, JsonPath, pointer_to
from mtp_core.base.wording import quote
from mtp_core.proof.verify.changes import Recheck, describe_difference
from mtp_core.proof.verify.figures import stray_figure
from mtp_core.results.choices import shared_meetings_notice
from mtp_core.results.gates import Limit
from mtp_core.results.kinds import RUN
from mtp_core.results.metrics import get_metric
from mtp_core.results.releases import Release, earlier_release_of
from mtp_core.results.saved import Saved

SYNTHETIC = "synthetic-speech"

# Only the baseline shows these, and a result does not keep its baseline.
_ABOUT_THE_BASELINE = ("missing-system", "emptied-notes", "not-compared")


class Limits(TypedDict):
    at_most: dict[str, float]
    at_least: dict[str, float]
    gate_systems: list[str] | None


def limits_of(saved: Saved) -> Limits:
    """The limits with which the result was made. A baseline is no input, so its gates cannot be made again."""
    gates = [gate for _, holder in _holders(saved) for gate in holder["gates"]]
    return {
        "at_most": {gate["metric"]: gate["limit"] for gate in gates if gate["kind"] == "max"},
        "at_least": {gate["metric"]: gate["limit"] for gate in gates if gate["kind"] == "min"},
        "gate_systems": saved.value.get("gate_systems"),
    }


def recheck_verdicts(recheck: Recheck, saved: Saved, fresh: Saved, inputs: Sequence[PurePath]) -> None:
    verdicts = _Verdicts(
        recheck=recheck,
        systems={system["name"]: system for system in fresh.systems},
        release=earlier_release_of(saved.value),
        input_names={path.name for path in inputs if path.name},
        is_run=saved.kind is RUN,
    )
    outcomes = {}
    for (path, holder), (_, fresh_holder) in zip(_holders(saved), _holders(fresh), strict=True):
        its_verdicts, findings = verdicts, fresh_holder["findings"]
        if shared := holder.get("shared_meetings"):
            its_verdicts = verdicts.on_shared_meetings(shared, (*path, "shared_meetings"))
            findings = [*findings, _shared_meetings_finding(holder)]
        if any(gate["kind"] == "baseline" for _, other in _holders(saved) for gate in other["gates"]):
            findings = [*findings, *(row for row in holder["findings"] if row["rule"] in _ABOUT_THE_BASELINE)]
        gates_pass = its_verdicts.recheck_gates(holder["gates"], fresh_holder["gates"], (*path, "gates"))
        verdicts.recheck_findings(holder["findings"], findings, (*path, "findings"))
        outcomes[path] = gates_pass and all(finding["severity"] != "error" for finding in holder["findings"])
        recheck.compare(holder, {"passed": outcomes[path]}, path)
    if () not in outcomes:
        recheck.compare(saved.value, {"passed": all(outcomes.values())}, ())


def _shared_meetings_finding(holder: JsonObject) -> JsonObject:
    """The warning that must go with `shared_meetings`. In a result of `score`, the first gated system has it."""
    finding = dict(shared_meetings_notice(holder["shared_meetings"]).to_dict())
    if "systems" in holder:
        finding["system"] = holder.get("gate_systems", [holder["systems"][0]["name"]])[0]
    return finding


def _holders(result: Saved) -> list[tuple[JsonPath, JsonObject]]:
    """Gates and findings belong to the whole result, save in a comparison of notes, where each system has its own."""
    if result.kind.contract == "notes_comparison":
        return [(("systems", index), system) for index, system in enumerate(result.systems)]
    return [((), result.value)]


@dataclass(frozen=True, kw_only=True)
class _Verdicts:
    recheck: Recheck
    systems: dict[str, JsonObject]
    """As they are scored today, by name."""
    release: Release | None
    input_names: set[str]
    is_run: bool
    shared: Sequence[str] | None = None
    """The only meetings that the baseline's gates are on."""

    def on_shared_meetings(self, shared: JsonObject, path: JsonPath) -> "_Verdicts":
        system = next(iter(self.systems.values()))
        if sorted([*shared["compared"], *shared["new"]]) != sorted(system.get("recordings") or system["meetings"]):
            self.recheck.add("value", pointer_to(path), "does not list the meetings of this result")
            return self
        return replace(self, shared=shared["compared"])

    def recheck_gates(self, saved: list[JsonObject], fresh: list[JsonObject], path: JsonPath) -> bool:
        """Returns whether they all pass."""
        unmatched = {(gate["system"], gate["metric"], gate["kind"]): gate for gate in fresh}
        outcomes = []
        for index, gate in enumerate(saved):
            place = (*path, index)
            if gate["kind"] == "baseline":
                outcomes.append(self._recheck_baseline_gate(gate, place))
            elif again := unmatched.pop((gate["system"], gate["metric"], gate["kind"]), None):
                self.recheck.compare(gate, again, place)
                self._recheck_gate_message(gate, again, place)
                outcomes.append(again["passed"])
            else:
                self.recheck.add("value", pointer_to(place), "is no gate of these systems, or is there twice")
        for gate in unmatched.values():
            self.recheck.add("value", pointer_to(path), f"lacks the gate of {quote(gate['system'])}: {gate['message']}")
        return all(outcomes)

    def _recheck_baseline_gate(self, gate: JsonObject, place: JsonPath) -> bool:
        """Its limit is taken as it is saved. It can fail for the baseline's sake, so only a pass is doubted."""
        self._recheck_figures(gate, place)
        if not gate["passed"]:
            return False
        score = self._score_of(gate)
        if score and not score["is_estimate"]:
            is_ceiling = not get_metric(gate["metric"].partition("@")[0]).higher_is_better
            if Limit("baseline", gate["limit"], is_ceiling).allows(score["rate"]):
                return True
        self.recheck.add("value", pointer_to((*place, "passed")), "is saved as true, but the rate misses the limit")
        return False

    def _recheck_gate_message(self, gate: JsonObject, again: JsonObject, place: JsonPath) -> None:
        if self.release or self._may_hold_a_path(again["message"]):
            self._recheck_figures(gate, place)
        elif gate["message"] != again["message"]:
            self.recheck.add(
                "value", pointer_to((*place, "message")), describe_difference(gate["message"], again["message"])
            )

    def _recheck_figures(self, gate: JsonObject, place: JsonPath) -> None:
        rate = self._score_of(gate).get("rate")
        if rate is None:
            return
        # The name of a condition may have a figure, as `wer@room:0.7` does.
        if figure := stray_figure(gate["message"].replace(gate["metric"], ""), [rate, gate["limit"]]):
            message = f"says {quote(figure)}, which is neither the rate nor the limit"
            self.recheck.add("value", pointer_to((*place, "message")), message)

    def _score_of(self, gate: JsonObject) -> JsonObject:
        system = self.systems.get(gate["system"], {})
        if self.shared is not None and gate["kind"] == "baseline":
            return {"rate": gate.get("value"), "is_estimate": False}
        scores = system.get("metrics", {})
        if "tag" in gate:
            scores = system.get("tags", {}).get(gate["tag"], {})
        score: JsonObject = scores.get(gate["metric"].partition("@")[0], {})
        return score

    def recheck_findings(self, saved: list[JsonObject], fresh: list[JsonObject], path: JsonPath) -> None:
        unmatched = dict(enumerate(saved))
        for finding in sorted(fresh, key=lambda finding: self._may_hold_a_path(finding["message"])):
            index = next((index for index, stored in unmatched.items() if self._is_same(stored, finding)), None)
            if index is not None:
                del unmatched[index]
            elif not (self.is_run and finding["rule"] == SYNTHETIC):  # A run gives one for its whole suite.
                self._note_missing(finding, saved, path)
        # An earlier release may have warned of more, and a run also has findings about its systems.
        if not (self.release or self.is_run):
            for index, finding in unmatched.items():
                message = f"is not found when the result is made again: {finding['rule']}: {finding['message']}"
                self.recheck.add("value", pointer_to((*path, index)), message)

    def _is_same(self, stored: JsonObject, finding: JsonObject) -> bool:
        if _identity(stored) != _identity(finding) or stored["line"] != finding["line"]:
            return False
        if self.release or self._may_hold_a_path(finding["message"]):
            return True
        return bool(stored["message"] == finding["message"])

    def _note_missing(self, finding: JsonObject, saved: list[JsonObject], path: JsonPath) -> None:
        text = f"{finding['rule']}: {finding['message']}"
        # A rule that the release applied to this system may apply in more places today.
        if self.release and (not self.release.had_rule(finding["rule"]) or _identity(finding) in map(_identity, saved)):
            self.recheck.add_later("finding", pointer_to(path), text)
        else:
            self.recheck.add("value", pointer_to(path), f"lacks the {finding['severity']} {text}")

    def _may_hold_a_path(self, message: str) -> bool:
        """Such a sentence changes when the files move."""
        return os.sep in message or any(name in message for name in self.input_names)


def _identity(finding: JsonObject) -> tuple[str | None, str, str]:
    return finding.get("system"), finding["severity"], finding["rule"]
