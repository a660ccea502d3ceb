"""`run`, and its dry run."""

import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack, cast

from mtp_core.audio.files import duration_of
from mtp_core.audio.live.connection import Product
from mtp_core.audio.live.machine import MOST_ITEMS, busy_machine
from mtp_core.audio.live.network import parse_networks
from mtp_core.audio.live.programs import Listener
from mtp_core.audio.live.session import LONGEST_SILENCE_S
from mtp_core.audio.live.system import choose_product, live_systems, through_networks
from mtp_core.audio.plain import FAILURE_RATE, is_plain_audio, plain_items, plain_scores
from mtp_core.audio.running.attempts import AttemptPlan
from mtp_core.audio.running.digests import audio_digest, check_same_audio, check_unchanged, checked_digests
from mtp_core.audio.running.excerpts import write_excerpts, write_live_clips
from mtp_core.audio.running.folder import RunFolder
from mtp_core.audio.running.measurements import total_resources
from mtp_core.audio.running.scheduling import attempt_all
from mtp_core.audio.suite import read_suite
from mtp_core.audio.systems.choice import choose_system
from mtp_core.audio.systems.collected import CollectedOutputs, collect_outputs
from mtp_core.audio.systems.command import AUDIO, Command
from mtp_core.audio.systems.function import Transcriber
from mtp_core.audio.systems.interface import System
from mtp_core.base.errors import ProviderError, UsageError
from mtp_core.base.extras import require_extra
from mtp_core.base.files import PathLike, permissions_of, real_path
from mtp_core.base.findings import Finding
from mtp_core.base.locking import locked
from mtp_core.base.options import option
from mtp_core.base.version import __version__
from mtp_core.base.wording import counted, quote
from mtp_core.measuring.live.api import add_live
from mtp_core.measuring.live.measurements import LIVE_METRICS
from mtp_core.results import metrics
from mtp_core.results.conditions import CONDITION_COLUMN
from mtp_core.results.gate_targets import (
    SystemNames,
    in_order_of_comparison,
)
from mtp_core.results.gating import prepare_gates
from mtp_core.results.kinds import RUN
from mtp_core.runner.jobs import STDERR_NAME, UNREACHED, check_timeout, last_words
from mtp_core.scoring.api import ScoringOptions, known_options
from mtp_core.scoring.comparison import side_by_side
from mtp_core.scoring.planning import plan
from mtp_core.scoring.runs import transcript_of_attempts
from mtp_core.validation.documents import DocumentSource
from mtp_models.dicts.audio_suite import SuiteItem
from mtp_models.dicts.run_attempt import RunAttempt
from mtp_models.dicts.run_plan import RunPlan
from mtp_models.dicts.score_result import RunRecord, ScoreResult, SystemScores

_SYNTHETIC = "synthetic-speech"


def run(
    suite: PathLike,
    systems: Mapping[str, str | Transcriber | Listener] | None = None,
    *,
    output: PathLike,
    outputs: Mapping[str, PathLike] | None = None,
    live: bool = False,
    network: str | Sequence[str] = (),
    jobs: int | None = None,
    timeout_s: float | None = None,
    base_url: str | None = None,
    language: str | None = None,
    resume: bool = False,
    fresh: bool = False,
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
    baseline: DocumentSource | None = None,
    tolerance: float = 0,
    gate_systems: SystemNames = None,
    against: str | None = None,
    shared_meetings: bool = False,
    seed: int = 0,
    lenient: bool = False,
    encoding: str | None = None,
    **options: Unpack[ScoringOptions],
) -> ScoreResult:
    """Run each system on each item of a suite, score the transcripts, and save the result with its page.

    A system that crashes, times out or gives no transcript raises nothing: the item is listed in its `failures`, is
    scored as all missed, and leaves `passed` false.

    Args:
        suite: The folder that `stress` or `synth` wrote; or plain audio, as a file or a folder. That has no
            reference, so it gives transcripts, speed, failures and loops, and no error rate.
        systems: By name: `whisper:MODEL`, `VENDOR:MODEL[@URL]`, a command with `{audio}` and perhaps `{output}` in it,
            or a function that takes the audio's path and returns the transcript.
        output: The run's folder. The last run there stays whole until this one is complete.
        outputs: By name: a folder of transcripts that were collected by hand, each named after its item.
        live: Play the audio at the pace of speech, and also measure when the words come. A system is then a vendor,
            a `ws://` address, a command that reads the audio from standard input, or a function `listen(audio, send)`.
        network: Conditions in which a live run plays each item again, such as `delay:150+stall:4`.
        jobs: How many items to run at once. By default one, or in a live run as many as do not disturb each other.
        timeout_s: The time that a system has for one item. A live system has it to get ready, and after the audio.
        base_url: The endpoint of batch `openai:` systems that have no `@URL`.
        language: For `whisper:` and the vendors, a code such as `en`.
        resume: Keep the transcripts of each system's latest start in this folder, finished or not. mtp cannot see a
            change in a model file, a library or a server, so ask for this only if there was none.
        fresh: Run everything again, which is the default.
        at_most: For some metrics, the highest value that passes. `wer@babble:5` names a metric in one condition.
            `real_time_factor`, `cpu_seconds` and `peak_memory_mb` are metrics too.
        at_least: For some metrics, the lowest rate that passes.
        baseline: An earlier result on the same audio, or its path. No rate may be worse, pooled or in a condition.
        tolerance: How much worse than the baseline still passes, as a difference of rates.
        gate_systems: The name of the only system that is gated, or several names. By default, all are gated.
        against: The system that the others are compared with. It comes first in the result.
        shared_meetings: If the baseline has other items, compare on those that both have.
        seed: The seed of the resampling.
        lenient: Score a transcript that seems misread, as it was read.
        encoding: The encoding of transcripts and lists that are not Unicode.
        options: As for `score`: `metrics`, `normalize`, `unit`, `equivalences`, `collar_total_s`, `skip_overlap`,
            `max_pause_s`, `uem`, `word_collar_s`, `optional_words`, `hypothesis_alternatives`, `keywords`, `explain`
            and `cross_check`. `find_offsets` bears only on `outputs`. `executor` runs the items in place of `jobs`,
            and its workers must see the same files. `progress` counts the items.

    Raises:
        DataError: The suite is damaged, or one of its files has changed.
        UsageError: A system cannot be set up or reached, an option has no such value, the baseline heard other audio,
            or another run is using the folder.
        OSError: A disk is full.
    """
    require_extra("audio", "psutil", "running systems")
    progress, executor = options.pop("progress", None), options.get("executor")
    if jobs is not None and jobs < 1:
        raise UsageError(f"`jobs` must be 1 or more, not {jobs}")
    check_timeout(timeout_s)
    _check_mode(live, network, outputs, base_url)
    if resume and fresh:
        raise UsageError("`resume` and `fresh` exclude each other")
    scoring = plan(lenient=lenient, encoding=encoding, **known_options(options, run))
    is_plain = is_plain_audio(suite)
    suite_folder, listed = _read_items(suite, Path(output), live=live)
    items, networks = through_networks(listed, parse_networks(network))
    known = metrics.metrics_of(metrics.SPEECH, metrics.RUN) | (LIVE_METRICS if live else {})
    gating = prepare_gates(
        RUN,
        metrics=known | ({FAILURE_RATE: metrics.get_metric(FAILURE_RATE)} if is_plain else {}),
        at_most=at_most,
        at_least=at_least,
        baseline=baseline,
        tolerance=tolerance,
        gate_systems=gate_systems,
        shared_meetings=shared_meetings,
    )
    gating.check_scopes([f"{CONDITION_COLUMN}={item['condition']}" for item in items if not is_plain])
    audio = {item["id"]: real_path(suite_folder / item["audio"]) for item in items}
    digests = {} if is_plain else checked_digests(suite_folder, items, encoding)
    references = [suite_folder / item["reference"] for item in items if not is_plain]
    seconds = {item_id: duration_of(path) for item_id, path in audio.items()}
    run_folder = RunFolder(Path(output))
    run_folder.check_apart_from(baseline, *(outputs or {}).values())
    if gating.baseline:
        check_same_audio(gating.baseline, items, shared_meetings=shared_meetings)
        scoring = scoring.following(gating.baseline.value)
    chosen = _choose_systems(systems or {}, outputs or {}, live=live, base_url=base_url, language=language)
    chosen |= {name: collect_outputs(folder, audio, references) for name, folder in (outputs or {}).items()}
    gating.gated(in_order_of_comparison(chosen, against))  # Refuses a wrong name before any work.
    if live:
        products, paces_itself = cast(dict[str, Product], chosen), jobs is None and executor is None
        played = live_systems(
            products, suite_folder, items, networks, seconds, seed, encoding, waits_for_room=paces_itself
        )
        jobs = jobs or min(MOST_ITEMS, len(played))
        slowed = busy_machine(products)
    else:
        played = {(name, item["id"]): cast(System, chosen[name]) for name in chosen for item in items}
        jobs, slowed = jobs or 1, {}

    with locked(run_folder.path):
        run_folder.begin(chosen, resume=resume)
        folders = run_folder.attempt_folders(list(chosen), list(audio))
        plans = {
            (name, item["id"]): AttemptPlan(
                system=played[name, item["id"]],
                item_id=item["id"],
                audio=audio[item["id"]],
                audio_sha256=item["sha256"],
                audio_seconds=seconds[item["id"]],
                run_folder=real_path(run_folder.unfinished),
                folder=folders[name, item["id"]],
                timeout_s=timeout_s,
                encoding=encoding,
                runs_alone=jobs == 1 and executor is None,
            )
            for name in chosen
            for item in items
        }
        made, reused = attempt_all(
            list(plans.values()), jobs=jobs, executor=executor, fresh=not resume, progress=progress
        )
        keys = list(plans)
        kept = Counter(keys[index][0] for index in reused)
        check_unchanged(suite_folder, digests, "during the run")
        attempts: dict[str, dict[str, RunAttempt]] = {name: {} for name in chosen}
        for (name, item_id), attempt in zip(keys, made, strict=True):
            attempts[name][item_id] = attempt
        _check_reached(attempts, folders)

        findings = {name: list(_findings(chosen[name], attempts[name])) for name in chosen}
        for name in chosen:
            if name in slowed:
                findings[name].append(slowed[name])
            if resume:
                message = f"kept {kept[name]:,} of {counted(len(items), 'transcript')} from an earlier start"
                findings[name].append(Finding(rule="resumed-run", message=message))
        record: RunRecord = {
            "suite": Path(os.path.relpath(real_path(suite_folder), real_path(output))).as_posix(),
            "audio_digest": audio_digest(items),
            "synthetic": False,
            "audio_seconds": round(math.fsum(seconds.values()), 3),
            "jobs": None if executor else jobs,
            "cpu_count": os.cpu_count(),
            "reused": len(reused),
            "excerpts": [],
        }
        if is_plain:
            record["is_plain_audio"] = True
            if not os.path.isdir(suite):
                record["suite"] += f"/{items[0]['audio']}"
            if encoding:
                record["encoding"] = encoding
            gated = [name.partition("@")[0] for name, _ in gating.limits]
            rates = ["wer", *scoring.scorer.named, *filter(metrics.metrics_of(metrics.SPEECH).get, gated)]
            ordered = {name: attempts[name] for name in in_order_of_comparison(chosen, against)}
            result = _plain_result(run_folder.unfinished, record, ordered, findings, rates)
        else:
            pairs_file = run_folder.write_pairs(suite_folder, items, attempts, fed=systems or ())
            corpora = list(scoring.corpora_of_pairs(pairs_file, lenient=False, encoding=encoding))
            all_scores = [
                replace(scores, findings=findings[scores.name] + _with_synthetic(scores.findings, items))
                for scores in map(scoring.scorer.score, corpora)
            ]
            result = side_by_side(all_scores, against=against, seed=seed)
            record["excerpts"] = write_excerpts(
                run_folder.unfinished, corpora, all_scores, scoring.scorer.settings, audio
            )
        record["synthetic"] = any(finding["rule"] == _SYNTHETIC for finding in result["findings"])
        for system in result["systems"]:
            _add_attempts(system, attempts[system["name"]], chosen[system["name"]].why_unmeasured)
        add_live(result, run_folder.unfinished, encoding=encoding)
        result["run"] = record
        write_live_clips(run_folder.unfinished, result, audio)
        gating.apply(result)
        return run_folder.finish(result, chosen, permissions_of(*audio.values(), *references))


def plan_run(
    suite: PathLike,
    systems: Mapping[str, str | Transcriber | Listener],
    *,
    live: bool = False,
    network: str | Sequence[str] = (),
    base_url: str | None = None,
) -> RunPlan:
    """Say how many minutes of audio `run` would send to which host. Nothing is contacted, and no key is needed.

    Args:
        suite: A suite's folder, or plain audio.
        systems: By name, as for `run`.
        live: Plan a live run.
        network: The conditions in which a live run plays each item again.
        base_url: The endpoint of batch `openai:` systems that have no `@URL`.
    """
    _check_mode(live, network, None, base_url)
    suite_folder, listed = _read_items(suite, None, live=live)
    items, _ = through_networks(listed, parse_networks(network))
    chosen = _choose_systems(systems, {}, live=live, base_url=base_url, language=None, is_dry_run=True)
    seconds = {name: duration_of(suite_folder / name) for name in {item["audio"] for item in items}}
    return {
        "kind": "mtp.run_plan.v1",
        "live": live,
        "systems": [
            {
                "name": name,
                "host": getattr(system, "host", None),
                "items": len(items),
                "audio_minutes": round(math.fsum(seconds[item["audio"]] for item in items) / 60, 3),
                "most_silence_minutes": len(items) * LONGEST_SILENCE_S / 60 if live else 0,
            }
            for name, system in chosen.items()
        ],
    }


def _read_items(suite: PathLike, output: Path | None, *, live: bool) -> tuple[Path, list[SuiteItem]]:
    if not is_plain_audio(suite):
        folder, document = read_suite(suite)
        return folder, document["items"]
    plain = plain_items(Path(suite), output)
    if live:
        cause = "a live run times each word from when the reference has it, and plain audio has no reference"
        raise UsageError(f"{cause}; drop {option('live')}, or make a suite with `mtp stress`")
    return plain


def _plain_result(
    folder: Path,
    record: RunRecord,
    attempts: Mapping[str, Mapping[str, RunAttempt]],
    findings: Mapping[str, list[Finding]],
    error_rates: Sequence[str],
) -> ScoreResult:
    result: ScoreResult = {
        "kind": "mtp.score_result.v1",
        "mtp_version": __version__,
        "passed": True,
        "bootstrap": {"seed": 0, "resamples": 0},
        "systems": [],
        "gates": [],
        "findings": [],
        "run": record,
    }
    for name, own in attempts.items():
        transcript = transcript_of_attempts(folder, own, encoding=record.get("encoding"))
        result["systems"].append(plain_scores(name, transcript, own, error_rates))
        result["findings"] += [replace(row, system=name).to_dict() for row in (*findings[name], *transcript.findings)]
    return result


def _check_mode(live: bool, network: object, outputs: object, base_url: str | None) -> None:
    if network and not live:
        raise UsageError(f"{option('network')} needs {option('live')}")
    if live and outputs:
        raise UsageError(f"{option('outputs')} has no times of arrival, so it cannot be part of a live run")
    if live and base_url:
        raise UsageError(f"a live system has its own address, as in `openai:MODEL@URL`; drop {option('base_url')}")


def _check_reached(attempts: Mapping[str, Mapping[str, RunAttempt]], folders: Mapping[tuple[str, str], Path]) -> None:
    """A mistyped address or a network that is down is no fault of the product, and must not replace a finished run."""
    for name, own in attempts.items():
        if all(attempt["failure"] == UNREACHED for attempt in own.values()):
            said = last_words(folders[name, next(iter(own))] / STDERR_NAME)
            advice = f"{option('resume')} keeps what other systems have finished"
            raise ProviderError(f"nothing answered at the address of {quote(name)}: {said}; {advice}")


def _choose_systems(
    systems: Mapping[str, str | Transcriber | Listener],
    outputs: Mapping[str, PathLike],
    *,
    live: bool,
    base_url: str | None,
    language: str | None,
    is_dry_run: bool = False,
) -> dict[str, System | Product]:
    if not systems and not outputs:
        system = option("systems", {"base": "whisper:base"}, flag="--system")
        saved = option("outputs", {"NAME": "FOLDER"})
        raise UsageError(f"give at least one system, such as {system}, or {saved}")
    for name in (*systems, *outputs):
        if not name or name != name.strip() or not name.isprintable():
            raise UsageError(f"a system's name is printable text with no space at its ends, not {quote(name)}")
        if name in systems and name in outputs:
            raise UsageError(f"two systems are named {quote(name)}; give each its own name")
    chosen: dict[str, System | Product] = {}
    for name, given in systems.items():
        if live:
            chosen[name] = choose_product(cast(str | Listener, given), language=language, needs_key=not is_dry_run)
        else:
            batch = cast(str | Transcriber, given)
            chosen[name] = choose_system(batch, base_url=base_url, language=language, needs_key=not is_dry_run)
    return chosen


def _add_attempts(system: SystemScores, attempts: dict[str, RunAttempt], why_unmeasured: str | None) -> None:
    system["resources"] = total_resources(attempts.values(), why_unmeasured)
    system["failures"] = [{"id": id_, "reason": row["failure"]} for id_, row in attempts.items() if row["failure"]]
    system["attempts"] = attempts


def _findings(system: System | Product, attempts: Mapping[str, RunAttempt]) -> Iterator[Finding]:
    if failed := [item_id for item_id, attempt in attempts.items() if attempt["failure"]]:
        message = (
            f"the system failed on {len(failed)} of {counted(len(attempts), 'item')}, each scored as all missed. "
            f"The first is {quote(failed[0])}: {attempts[failed[0]]['failure']}"
        )
        yield Finding(severity="error", rule="system-failed", message=message)
    if isinstance(system, Command) and not system.has(AUDIO):
        message = f"the command has no `{AUDIO}`, so it was never told which file to transcribe"
        yield Finding(rule="no-audio-argument", message=message)
    if isinstance(system, CollectedOutputs):
        for file in system.strays:
            message = "no item of the suite has this name, so the file is not scored"
            yield Finding(rule="stray-output", path=str(file), message=message)


def _with_synthetic(findings: list[Finding], items: list[SuiteItem]) -> list[Finding]:
    """One warning for the whole suite, in place of one for each reference."""
    others = [finding for finding in findings if finding.rule != _SYNTHETIC]
    if len(others) == len(findings) and not any(item.get("synthetic") for item in items):
        return findings
    message = "the suite has synthetic speech, on which systems can rank differently than on real speech"
    return [Finding(rule=_SYNTHETIC, message=message), *others]
