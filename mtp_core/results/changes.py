"""`compare_results`: what changed between two results."""

from mtp_core.base.version import __version__
from mtp_core.results.gates import is_worse, limit_of, name_of, sentence, title_of
from mtp_core.results.measurements import are_alike
from mtp_core.results.outcome import read_outcome, side_by_side, worst_rows_of
from mtp_core.results.ranges import ends_of
from mtp_core.validation.documents import DocumentSource
from mtp_models.dicts.result import MeasurementRow, ScoreGate
from mtp_models.dicts.result_changes import ChangedGate, ChangedMetric, ResultChanges


def compare_results(old: DocumentSource, new: DocumentSource, *, quote: bool = False) -> ResultChanges:
    """Tell which gates newly fail, which were fixed, and how each metric moved. Nothing is measured or gated again.

    Args:
        old: An earlier result or report with gates: its path, its output folder, or its JSON.
        new: A later one, of the same command.
        quote: Quote the worst rows of notes, and a judge's comments. By default they are only named.
    """
    before, now = side_by_side([read_outcome(old, "compared"), read_outcome(new, "compared", quote=quote)])
    old_gates = {(gate["system"], title_of(gate)): gate for gate in before.checks}
    new_gates = {(gate["system"], title_of(gate)): gate for gate in now.checks}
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
        "resumed": [f"{row['system']}: {row['message']}" for row in now.findings if row["rule"] == "resumed-run"],
    }
    for key, gate in new_gates.items():
        earlier = old_gates.get(key)
        failed_before = earlier is not None and not earlier["passed"]
        if earlier and failed_before and gate["passed"] and _is_loosened(earlier, gate):
            changes["loosened"].append(_changed_gate(earlier, gate))
        elif gate["passed"] and failed_before:
            changes["fixed"].append(_changed_gate(earlier, gate))
        elif failed_before:
            changes["still_failing"].append(_changed_gate(earlier, gate))
        elif not gate["passed"]:
            changes["newly_failing"].append(_changed_gate(earlier, gate))
    dropped_systems = set(before.systems) - set(now.systems)
    for key, gate in old_gates.items():
        if key in new_gates:
            continue
        # A gate that was taken away is not fixed, and nor is the error of a system that was.
        if gate in before.errors and gate["system"] not in dropped_systems:
            changes["fixed"].append(_changed_gate(gate, None))
        else:
            changes["no_longer_checked"].append(_changed_gate(gate, None))
    old_rows = {(row["system"], name_of(row)): row for row in before.measurements}
    new_rows = {(row["system"], name_of(row)): row for row in now.measurements}
    for key in new_rows | old_rows:
        changed = _changed_metric(old_rows.get(key), new_rows.get(key))
        if any(changed.get(side) is not None for side in ("old", "new", "old_range", "new_range")):
            changes["metrics"].append(changed)
    return changes


def _is_loosened(old: ScoreGate, new: ScoreGate) -> bool:
    """Whether a gate that passes would not have passed its old limit."""
    old_limit = limit_of(old)
    if old_limit is None or new["limit"] is None:
        return False
    limits = new.get("best_end_limit", new["limit"]), new["limit"]
    ends = new.get("range") or (None if new["value"] is None else [new["value"]] * 2)
    return not old_limit.verdict_on(limits) and not (ends and old_limit.verdict_on(ends))


def _changed_gate(old: ScoreGate | None, new: ScoreGate | None) -> ChangedGate:
    gate = new or old
    assert gate
    return {
        "system": gate["system"],
        "name": title_of(gate),
        "old_message": sentence(old) if old else None,
        "new_message": sentence(new) if new else None,
        "old_limit": old["limit"] if old else None,
        "new_limit": new["limit"] if new else None,
        "worst_rows": worst_rows_of(new) if new else [],
    }


def _changed_metric(old: MeasurementRow | None, new: MeasurementRow | None) -> ChangedMetric:
    row = new or old
    assert row
    changed: ChangedMetric = {
        "system": row["system"],
        "metric": name_of(row),
        "higher_is_better": row["higher_is_better"],
        "old": old["value"] if old else None,
        "new": new["value"] if new else None,
        "caveat": row["caveat"],
        "difference": None,
        "reason": None,
    }
    if old and old["caveat"] and not row["caveat"]:
        changed["caveat"] = f"before: {old['caveat']}"
    if "sample" in row:
        changed["sample"] = row["sample"]
    if old and old["range"]:
        changed["old_range"] = old["range"]
    if new and new["range"]:
        changed["new_range"] = new["range"]
    before, now = ends_of(old) if old else None, ends_of(new) if new else None
    if not (old and new and before and now):
        changed["reason"] = "a value is missing"
    elif not are_alike(old, new):
        changed["reason"] = "the settings or the meetings differ"
    else:
        if old["range"] or new["range"]:
            changed["is_worse"] = is_worse(now, before, higher_is_better=row["higher_is_better"])
        if old["value"] is None or new["value"] is None:
            changed["reason"] = new["reason"] or f"before, {old['reason']}"
        else:
            changed["difference"] = round(new["value"] - old["value"], 9)
    return changed
