"""What `mtp run` recorded: speed, CPU and memory, and which audio gave which transcripts."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from mtp_core.audio.running.measurements import total_resources
from mtp_core.audio.suite import read_suite
from mtp_core.base.errors import DataError
from mtp_core.base.files import file_digest
from mtp_core.base.json_values import JsonPath
from mtp_core.base.wording import counted, quote
from mtp_core.metrics.bootstrap import Resampling, spreads
from mtp_core.metrics.intervals import basis_of
from mtp_core.proof.recompute.corpora import choose_system
from mtp_core.proof.recompute.evidence import EvidenceReader
from mtp_core.proof.recompute.places import SECTION, SPEECH
from mtp_core.proof.recompute.values import Value, Values, measured, signature
from mtp_core.results import kinds
from mtp_core.results.claims import RESOURCE_METRICS
from mtp_core.scoring.corpus import Corpus
from mtp_core.scoring.pairing import describe_recordings
from mtp_core.scoring.pairs_file import read_pairs
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.run_attempt import RunAttempt
from mtp_models.dicts.score_result import SystemScores

RUN = (SECTION, "run")


def system_of_run(evidence: EvidenceReader, source: JsonPath, name: str | None = None) -> SystemScores:
    """The system of that name; by default, the one that the source at that place names."""
    result = valid_value(evidence.path(*source, "result"), kinds.RUN.contract)
    systems: dict[str, SystemScores] = {system["name"]: system for system in result["systems"] if "attempts" in system}
    if not systems:
        raise DataError(f"{quote(evidence.settings(*source, 'result'))} is a result of `mtp score`, not of `mtp run`")
    if kept := result.get("run", {}).get("reused"):
        message = f"the run was resumed, and kept {counted(kept, 'transcript')} that an earlier build may have made"
        evidence.caveat("settings", message)
    if name is None:
        name = choose_system(evidence, (*source, "system"), list(systems), evidence.settings(*SPEECH, "system"))
    elif name not in systems:
        raise DataError(f"the run has no system {quote(name)}")
    return systems[name]


def resource_values(evidence: EvidenceReader, source: JsonPath, system: SystemScores) -> Values:
    attempts = list(system["attempts"].values())
    resources = total_resources(attempts, system.get("resources", {}).get("reason"))
    if resources["timing_caveat"]:
        evidence.caveat("settings", resources["timing_caveat"])
    files = evidence.names(evidence.path(*source, "result"))
    finished = [attempt for attempt in attempts if not attempt["failure"]]
    timed = [(attempt, wall) for attempt in finished if (wall := attempt["wall_seconds"])]
    wall_by_audio = [(wall, attempt["audio_seconds"]) for attempt, wall in timed]
    cpu_by_wall = [(100 * cpu, wall) for attempt, wall in timed if (cpu := attempt["cpu_seconds"]) is not None]

    values = dict.fromkeys(RESOURCE_METRICS, Value(reason=resources["reason"] or "the run did not measure it"))
    for name, counts in ("real_time_factor", wall_by_audio), ("cpu_percent", cpu_by_wall):
        if total := math.fsum(seconds for _, seconds in counts):
            (spread,) = spreads([(np.array(counts), None)], Resampling(seed=0))
            note = "by resampling the items" if spread.interval else "a single item has no interval"
            ratio = math.fsum(amount for amount, _ in counts) / total
            values[name] = measured(
                name, ratio, signature(name), files, None, basis_of(total, "second", note, spread.interval)
            )
    if (peak := resources["peak_memory_mb"]) is not None:
        basis = basis_of(len(finished), "item", "it is the highest of all")
        values["memory_mb"] = measured("memory_mb", peak, signature("peak_memory_mb"), files, None, basis)
    return {name: replace(value, is_recorded=True) for name, value in values.items()}


def check_against_run(evidence: EvidenceReader, system: SystemScores, corpus: Corpus) -> None:
    """Warn unless the corpus holds just what the run recorded of this system."""
    attempts, name = system["attempts"], quote(system["name"])
    transcripts = {pair.recording: pair.hypothesis.path for pair in corpus.pairs}
    if left_out := [id_ for id_ in attempts if id_ not in transcripts]:
        message = f"the run has {counted(len(attempts), 'item')}, but {describe_recordings(left_out)} were not scored"
        evidence.add_finding("run-mismatch", RUN, message)
    if others := [id_ for id_, path in transcripts.items() if not _is_recorded_output(attempts.get(id_), path)]:
        message = f"the transcripts of {name} for {describe_recordings(others)} are not those that the run recorded"
        evidence.add_finding("run-mismatch", RUN, message)
    if others := _other_audio(evidence.found.audio, attempts):
        evidence.add_finding(
            "run-mismatch", RUN, f"the audio of {describe_recordings(others)} is not what the run played"
        )
    if failures := sum(bool(attempt["failure"]) for attempt in attempts.values()):
        message = f"{name} failed on {failures} of {counted(len(attempts), 'item')}, each scored as all missed"
        evidence.caveat("failures", message)


def check_conditions(evidence: EvidenceReader, system: SystemScores) -> None:
    """Warn if the pairs file gives an item another condition or source than the run did."""
    if evidence.settings(SECTION, "stressors"):
        evidence.caveat("settings", "the conditions are named by the author's `stressors`, not by the run")
    if not evidence.settings(*SPEECH, "pairs"):
        return
    inputs, changed = system["inputs"], []
    for row in read_pairs(evidence.path(*SPEECH, "pairs"), evidence.encoding_of("speech"), within=evidence.folder):
        recorded = inputs.get(row.meeting)
        if recorded and (sorted(row.tags), row.source) != (recorded["tags"], recorded.get("source_recording")):
            changed.append(row.meeting)
    if changed:
        which = describe_recordings(sorted(set(changed)))
        evidence.add_finding("run-mismatch", RUN, f"the condition or the source of {which} is not the run's")


def has_recorded(system: SystemScores, corpus: Corpus) -> bool:
    """Whether each transcript of the corpus is one that the run recorded of this system."""
    recorded = {attempt["transcript_sha256"] for attempt in system["attempts"].values()}
    return all(file_digest(pair.hypothesis.path) in recorded for pair in corpus.pairs if pair.hypothesis.path)


def heard_audio(suite_path: Path, attempts: Mapping[str, RunAttempt]) -> dict[str, Path]:
    """The file of each item that was attempted. Raises DataError unless the suite still has that very audio."""
    folder, suite = read_suite(suite_path)
    files = {item["id"]: folder / item["audio"] for item in suite["items"] if item["id"] in attempts}
    by_digest = {item["sha256"]: folder / item["audio"] for item in suite["items"]}
    for item, attempt in attempts.items():
        # A live run plays an item again for each network, under another id.
        if "live_log" in attempt and attempt["audio_sha256"] in by_digest:
            files.setdefault(item, by_digest[attempt["audio_sha256"]])
        if item not in files or not files[item].is_file() or file_digest(files[item]) != attempt["audio_sha256"]:
            raise DataError(f"the suite no longer has the audio that the run heard for {quote(item)}")
    return files


def _is_recorded_output(attempt: RunAttempt | None, path: str | None) -> bool:
    if attempt is None or path is None:
        return attempt is not None and attempt["transcript_sha256"] is None
    return attempt["transcript_sha256"] == file_digest(path)


def _other_audio(audio: Mapping[str, Path], attempts: Mapping[str, RunAttempt]) -> list[str]:
    return [
        id_ for id_, file in audio.items() if id_ in attempts and file_digest(file) != attempts[id_]["audio_sha256"]
    ]
