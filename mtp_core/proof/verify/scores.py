"""Rechecking a result of `mtp score` or `mtp run`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from mtp_core.audio.plain import plain_scores
from mtp_core.audio.running.measurements import total_resources
from mtp_core.base.errors import MtpError
from mtp_core.base.json_values import JsonPath, pointer_to
from mtp_core.base.wording import quote
from mtp_core.measuring.live.api import add_live, check_log, logs_of
from mtp_core.measuring.live.measurements import live_rows
from mtp_core.metrics.bootstrap import Resampling
from mtp_core.proof.verify.differences import Recheck
from mtp_core.proof.verify.results import recheck_conclusions, recheck_details
from mtp_core.results.kinds import RUN
from mtp_core.results.measurements import ALL
from mtp_core.results.saved import Saved
from mtp_core.scoring.comparison import side_by_side
from mtp_core.scoring.planning import corpus_of_recipe
from mtp_core.scoring.runs import SavedRun
from mtp_core.transcripts.synthetic import SYNTHETIC_RULE
from mtp_core.transcripts.transcript import digests_of
from mtp_models.dicts.result import FindingRow
from mtp_models.dicts.score_result import ScoreRecipe, ScoreResult, SystemScores

_RECORDED_BY_A_RUN = ("run", "resources", "failures", "attempts")
_FOUND_BY_A_RUN = ("system-failed", "resumed-run", "no-audio-argument", "stray-output", "busy-machine", SYNTHETIC_RULE)


def recheck_scores(saved: Saved, bundle: Path | None) -> Recheck:
    recheck, result, is_run = Recheck(bundle=bundle), cast(ScoreResult, saved.value), saved.kind is RUN
    fresh = recheck_details(
        recheck, saved, partial(_score_again, recheck), recorded=_RECORDED_BY_A_RUN if is_run else ()
    )
    if fresh is None:
        return recheck
    findings = fresh.findings
    if is_run:
        _recheck_run(recheck, result, findings)
        # A run gives one such warning for its whole suite.
        findings = [finding for finding in findings if finding["rule"] != SYNTHETIC_RULE]
    if not recheck.changes:
        recheck_conclusions(
            recheck,
            saved.kind,
            result,
            findings,
            asked=saved.gates,
            gate_systems=result.get("gate_systems"),
            unseen=_FOUND_BY_A_RUN if is_run else (),
        )
    return recheck


def recheck_plain_run(saved: Saved, bundle: Path | None) -> Recheck:
    recheck, result = Recheck(bundle=bundle), cast(ScoreResult, saved.value)
    run, findings = SavedRun(bundle or saved.folder or Path(), result), []
    for index, system in enumerate(result["systems"]):
        name = system["name"]
        try:
            transcript = run.transcript(name, encoding=result["run"].get("encoding"))
        except (MtpError, OSError) as error:
            recheck.add("file", name, str(error).partition("\n")[0])
            continue
        recheck.files.update(digests_of(transcript))
        fresh = plain_scores(name, transcript, run.attempts[name], system["left_out"])
        recheck.compare(system, fresh, ("systems", index), _RECORDED_BY_A_RUN)
        recheck.numbers += sum(score["rate"] is not None for score in fresh["metrics"].values())
        findings += [replace(finding, system=name).to_dict() for finding in transcript.findings]
    _recheck_run(recheck, result, findings)
    if not recheck.changes:
        gate_systems = result.get("gate_systems")
        recheck_conclusions(
            recheck, saved.kind, result, findings, asked=saved.gates, gate_systems=gate_systems, unseen=_FOUND_BY_A_RUN
        )
    return recheck


def _score_again(recheck: Recheck, saved: Saved, recipes: Sequence[ScoreRecipe]) -> ScoreResult:
    """With the resampling that the result records."""
    bootstrap = saved.value["bootstrap"]
    scores = []
    for system, recipe in zip(saved.systems, recipes, strict=True):
        scorer, corpus = corpus_of_recipe(system["name"], recipe, recheck.bundle)
        has_copies = len({pair.source or pair.recording for pair in corpus.pairs}) < len(corpus.pairs)
        if "unit" not in bootstrap and has_copies:
            message = "takes the copies of a recording for independent, so its intervals and p-values are too small"
            recheck.note("value", "/bootstrap", message)
            corpus = replace(corpus, pairs=[replace(pair, source=None) for pair in corpus.pairs])
        scores.append(scorer.score(corpus))
    fresh = side_by_side(scores, resampling=Resampling(int(bootstrap["seed"]), bootstrap.get("draws", "multinomial")))
    if saved.kind is RUN and (pairs := recipes[0]["pairs"]):
        _measure_live_again(recheck, saved, fresh, Path(pairs["path"]).parent, pairs["encoding"])
    return fresh


def _measure_live_again(recheck: Recheck, saved: Saved, fresh: ScoreResult, folder: Path, encoding: str | None) -> None:
    for stored, system in zip(saved.systems, fresh["systems"], strict=True):
        attempts = system["attempts"] = stored.get("attempts", {})
        if attempts.keys() != system["inputs"].keys():
            system["attempts"] = {}  # That is reported with the run's other records.
        for item, log in logs_of(system["attempts"], folder).items():
            recheck.files.add(str(log))
            transcript = system["inputs"][item]["hypothesis"]
            if fault := check_log(log, attempts[item], Path(transcript) if transcript else None):
                recheck.add("file", attempts[item]["live_log"], fault)
    add_live(fresh, folder, encoding=encoding)
    rows = (row for system in fresh["systems"] for row in live_rows(system, ""))
    recheck.numbers += sum(row["value"] is not None and row["scope"] == ALL for row in rows)


def _recheck_run(recheck: Recheck, run: ScoreResult, findings: Sequence[FindingRow]) -> None:
    rules = {finding["rule"] for finding in run["findings"]}
    errors = {(row.get("system"), row["rule"]) for row in run["findings"] if row["severity"] == "error"}
    for index, system in enumerate(run["systems"]):
        failed = [item for item, inputs in system["inputs"].items() if inputs["hypothesis"] is None]
        _recheck_attempts(recheck, system, failed, ("systems", index))
        if failed and (system["name"], "system-failed") not in errors:
            recheck.add("value", "/findings", f"lacks the error that {quote(system['name'])} failed on some items")
    if run["run"]["reused"] and "resumed-run" not in rules:
        recheck.add("value", "/findings", "lacks the warning that the run was resumed")
    if SYNTHETIC_RULE not in rules and any(finding["rule"] == SYNTHETIC_RULE for finding in findings):
        recheck.add("value", "/findings", "lacks the warning that the speech is synthetic")
    else:
        recheck.compare({"synthetic": run["run"]["synthetic"]}, {"synthetic": SYNTHETIC_RULE in rules}, ("run",))


def _recheck_attempts(recheck: Recheck, system: SystemScores, failed: list[str], path: JsonPath) -> None:
    """Times and memory cannot be measured again, but their totals must be those of the attempts."""
    attempts, resources = system.get("attempts", {}), system.get("resources")
    if sorted(row["id"] for row in system.get("failures", ())) != sorted(failed):
        recheck.add("value", pointer_to((*path, "failures")), "is not the list of the items that have no transcript")
    if attempts.keys() != system["inputs"].keys() or not all(row["audio_seconds"] for row in attempts.values()):
        recheck.add("value", pointer_to((*path, "attempts")), "lacks an attempt, or the length of its audio")
    elif sorted(item for item, attempt in attempts.items() if attempt["failure"]) != sorted(failed):
        # A failed attempt is left out of the totals, so a slow one could be hidden.
        recheck.add("value", pointer_to((*path, "attempts")), "has other failures than the items with no transcript")
    elif resources:
        recheck.compare(resources, total_resources(attempts.values(), resources["reason"]), (*path, "resources"))
