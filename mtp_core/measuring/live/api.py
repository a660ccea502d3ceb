"""Measuring the logs of a live run into its result."""

from collections.abc import Mapping
from pathlib import Path

from mtp_core.base.errors import DataError
from mtp_core.base.files import file_digest, real_path
from mtp_core.base.wording import quote
from mtp_core.measuring.live.item import measure_item
from mtp_core.measuring.live.log import final_transcript, read_events
from mtp_core.measuring.live.measurements import live_findings, worst_conditions
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.transcript import as_reference
from mtp_core.validation.bundle import BundleFile
from mtp_models.dicts.run_attempt import RunAttempt
from mtp_models.dicts.score_result import ScoreResult


def add_live(result: ScoreResult, run_folder: Path, *, encoding: str | None = None) -> None:
    """Give each system whose attempts have logs what those show. Its references are the ones that were scored.

    Raises:
        DataError: A log is missing, has changed or is damaged.
    """
    for system in result["systems"]:
        if not (logs := logs_of(system["attempts"], run_folder)):
            continue
        system["live"] = {}
        for item, log in logs.items():
            reference = read_transcript(system["inputs"][item]["reference"] or "", encoding=encoding)
            system["live"][item] = measure_item(log, as_reference(reference))
        system["worst_conditions"] = system.get("worst_conditions", {}) | worst_conditions(system)
        result["findings"] += [{"system": system["name"], **row.to_dict()} for row in live_findings(system["live"])]


def logs_of(attempts: Mapping[str, RunAttempt], run_folder: Path) -> dict[str, Path]:
    """By item; empty unless the run was live. Raises DataError unless each is the log that was recorded."""
    if not any("live_log" in attempt for attempt in attempts.values()):
        return {}
    logs = {}
    for item, attempt in attempts.items():
        if "live_log" not in attempt:
            raise DataError(f"the item {quote(item)} has no live log, though others have")
        log = BundleFile(real_path(run_folder), attempt["live_log"])
        if log.unreadable:
            raise DataError(log.unreadable)
        if file_digest(log.path) != attempt.get("live_log_sha256"):
            raise DataError(f"{quote(log.name)} has changed since the run")
        logs[item] = log.path
    return logs


def check_log(log: Path, attempt: RunAttempt, transcript: Path | None) -> str | None:
    """Why the log is not that of this attempt and of the transcript that was scored, if it is not."""
    marks = [entry for _, entry, _ in read_events(log, decodes=False) if entry["event"] in ("begin", "end")]
    begin, end = marks
    if (
        begin["audio_sha256"] != attempt["audio_sha256"]
        or abs(begin["audio_seconds"] - attempt["audio_seconds"]) > 0.01
    ):
        return "is the log of other audio"
    if end.get("failure") and transcript:
        return "ends in a failure, but its item is scored"
    if transcript:
        logged, scored = (read_transcript(source, lenient=True).frame for source in (final_transcript(log), transcript))
        if not logged.drop("recording").equals(scored.drop("recording")):
            return "holds other finals than the transcript that was scored"
    return None
