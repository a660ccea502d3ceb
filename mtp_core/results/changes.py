"""`compare_results`: what changed between two results."""

from mtp_core.base.version import __version__
from mtp_core.results.gates import at_least, at_most
from mtp_core.results.outcomes import Gate, Value, read_outcome, side_by_side
from mtp_core.validation.documents import DocumentSource
from mtp_models.dicts.result_changes import ChangedGate, ChangedMetric, ResultChanges


def compare_results(old: DocumentSource, new: DocumentSource, *, quote: bool = False) -> ResultChanges:
    """Tell which gates newly fail, which were fixed, and how each metric moved. Nothing is measured or gated again.

    Args:
        old: An earlier result or report with gates: its path, its output folder, or its JSON.
        new: A later one, of the same command.
        quote: Quote the worst rows of notes, and a judge's comments. By default they are only named.
    """
    before, now = side_by_side([read_outcome(old, "compared"), read_outcome(new, "compared", quote=quote)])
    old_gates = {(gate.system, gate.name): gate for gate in before.checks}
    new_gates = {(gate.system, gate.name): gate for gate in now.checks}
    changes: ResultChanges = {
        "kind": "mtp.result_changes.v1",
        "mtp_version": __version__,
        "command": now.command,
        "passed": now.passed,
        "passed_before": before.passed,
        "gates": len(new_gates),
        "newly_failing": [],
        "fixed": [],
        "loosened": [],
        "still_failing": [],
        "no_longer_checked": [],
        "metrics": [],
        "resumed": [f"{system}: {notice.message}" for system, notice in now.findings if notice.rule == "resumed-run"],
    }
    for key, gate in new_gates.items():
        earlier = old_gates.get(key)
        failed_before = earlier is not None and not earlier.passed
        if earlier and failed_before and gate.passed and _is_loosened(earlier, gate):
            changes["loosened"].append(_changed_gate(earlier, gate))
        elif gate.passed and failed_before:
            changes["fixed"].append(_changed_gate(earlier, gate))
        elif failed_before:
            changes["still_failing"].append(_changed_gate(earlier, gate))
        elif not gate.passed:
            changes["newly_failing"].append(_changed_gate(earlier, gate))
    dropped_systems = set(before.systems) - set(now.systems)
    for key, gate in old_gates.items():
        if key in new_gates:
            continue
        # A gate that was taken away is not fixed, and nor is the error of a system that was.
        if gate.is_error and gate.system not in dropped_systems:
            changes["fixed"].append(_changed_gate(gate, None))
        else:
            changes["no_longer_checked"].append(_changed_gate(gate, None))
    old_values = {(value.system, value.metric): value for value in before.values}
    new_values = {(value.system, value.metric): value for value in now.values}
    for key in new_values | old_values:
        changes["metrics"].append(_changed_metric(old_values.get(key), new_values.get(key)))
    return changes


def _is_loosened(old: Gate, new: Gate) -> bool:
    """Whether a gate that passes would not, or might not, have passed its old limit."""
    if old.limit is None or new.limit is None:
        return False
    old_limit = at_least(old.limit)
    if new.is_ceiling:
        old_limit = at_most(old.limit)
    return not old_limit.allows(new.limit) and not old_limit.allows(new.value)


def _changed_gate(old: Gate | None, new: Gate | None) -> ChangedGate:
    gate = new or old
    assert gate
    return {
        "system": gate.system,
        "name": gate.name,
        "old_message": old.message if old else None,
        "new_message": new.message if new else None,
        "old_limit": old.limit if old else None,
        "new_limit": new.limit if new else None,
        "worst_rows": list(new.worst_rows) if new else [],
    }


def _changed_metric(old: Value | None, new: Value | None) -> ChangedMetric:
    value = new or old
    assert value
    changed: ChangedMetric = {
        "system": value.system,
        "metric": value.metric,
        "higher_is_better": value.higher_is_better,
        "old": old.value if old else None,
        "new": new.value if new else None,
        "caveat": value.caveat,
        "difference": None,
        "reason": None,
    }
    if old and old.caveat and not value.caveat:
        changed["caveat"] = f"before: {old.caveat}"
    if not old or not new or old.value is None or new.value is None:
        changed["reason"] = "a value is missing"
    elif old.basis != new.basis:
        changed["reason"] = "the settings or the meetings differ"
    else:
        changed["difference"] = round(new.value - old.value, 9)
    return changed
