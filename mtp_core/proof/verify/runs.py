"""Rechecking what a result of `mtp run` has beyond its scores."""

from mtp_core.audio.running.measurements import total_resources
from mtp_core.base.json_values import JsonObject, JsonPath, pointer_to
from mtp_core.base.wording import quote
from mtp_core.proof.verify.changes import Recheck
from mtp_core.proof.verify.verdicts import SYNTHETIC
from mtp_core.results.releases import earlier_release_of
from mtp_core.results.saved import Saved


def recheck_run(recheck: Recheck, saved: Saved, fresh: Saved) -> None:
    findings = saved.value["findings"]
    for index, (system, scored) in enumerate(zip(saved.systems, fresh.systems, strict=True)):
        failed = [item for item, inputs in scored["inputs"].items() if inputs["hypothesis"] is None]
        _recheck_attempts(recheck, system, failed, ("systems", index))
        errors = [row["rule"] for row in findings if row["system"] == system["name"] and row["severity"] == "error"]
        if failed and "system-failed" not in errors:
            recheck.add("value", "/findings", f"lacks the error that {quote(system['name'])} failed on some items")

    says_resumed = any(finding["rule"] == "resumed-run" for finding in findings)
    if saved.value["run"]["reused"] and not says_resumed and not earlier_release_of(saved.value):
        recheck.add("value", "/findings", "lacks the warning that the run was resumed")

    is_marked = any(finding["rule"] == SYNTHETIC for finding in findings)
    if not is_marked and any(finding["rule"] == SYNTHETIC for finding in fresh.value["findings"]):
        recheck.add("value", "/findings", "lacks the warning that the speech is synthetic")
    else:
        recheck.compare(saved.value["run"], {"synthetic": is_marked}, ("run",))


def _recheck_attempts(recheck: Recheck, system: JsonObject, failed: list[str], path: JsonPath) -> None:
    """Times and memory cannot be measured again, but their totals must be those of the attempts."""
    attempts = system.get("attempts", {})
    if sorted(row["id"] for row in system.get("failures", ())) != sorted(failed):
        recheck.add("value", pointer_to((*path, "failures")), "is not the list of the items that have no transcript")
    if attempts.keys() != system["inputs"].keys() or not all(row["audio_seconds"] for row in attempts.values()):
        recheck.add("value", pointer_to((*path, "attempts")), "lacks an attempt, or the length of its audio")
    elif "resources" in system:
        recheck.compare(system, {"resources": total_resources(attempts.values(), None)}, path)
