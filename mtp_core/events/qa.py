"""Machine verdicts on the five QA flows."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from mtp_core.base.errors import UsageError
from mtp_core.base.json_values import JsonObject
from mtp_core.base.version import __version__
from mtp_core.base.wording import printable
from mtp_core.events import breach
from mtp_core.events.logs import Replay
from mtp_core.validation.contracts import CAPTURE_LOG, LOGS, SPEAKER_LOG, kind_of
from mtp_core.validation.documents import read_document
from mtp_core.validation.findings import InvalidDocument, ValidationResult
from mtp_core.validation.validator import check_document


class _Flow(NamedTuple):
    log: str
    exercise: str
    """What a log must hold for the flow to have been put to the test."""
    evidence: tuple[str, ...]


FLOWS = {
    breach.PERMISSION_DENIED: _Flow(CAPTURE_LOG, "a denial of permission", ("backend_logs", "consent_record")),
    breach.CAPTURE_STOPPED: _Flow(CAPTURE_LOG, "a capture that ends after audio arrived", ("backend_logs",)),
    breach.SPEAKER_CORRECTION: _Flow(
        SPEAKER_LOG, "a recognition after a correction", ("backend_logs", "speaker_profile_artifact")
    ),
    breach.DELETE_AUDIO: _Flow(
        CAPTURE_LOG, "the deletion of audio that arrived", ("backend_logs", "retention_artifact")
    ),
    breach.SHARE_PRIVACY_STATE: _Flow(CAPTURE_LOG, "something that is shared, then made private", ("backend_logs",)),
}


class ReplayedLog(NamedTuple):
    name: str
    result: ValidationResult
    replay: Replay


def review_logs(logs: Any, *, surface: str = "unspecified") -> JsonObject:
    """A `qa_result`: a manifest's row for each QA flow, with the verdict that the logs support.

    Args:
        logs: The path of a capture log or a speaker log; or a list of them, each as `validate` takes it.
        surface: Where the logs were taken, for the rows.

    Raises:
        InvalidDocument: One of them is no log. Damage inside a log is reported in `files` instead.
    """
    sources = [logs] if isinstance(logs, str | os.PathLike | bytes) else list(logs)
    if not sources or not surface.strip():
        raise UsageError("give at least one log, and a surface that is not blank")
    return review([replay_log(source) for source in sources], surface)


def replay_log(source: Any, name: str | None = None, contract: str | None = None) -> ReplayedLog:
    document, replay = read_document(source), Replay()
    document.name = name or document.name or "<log>"
    result = check_document(document, contract=contract, lane=None, later_rules=[replay])
    if result.contract not in LOGS:
        raise InvalidDocument(check_document(document, contract=CAPTURE_LOG, lane=None))
    return ReplayedLog(document.name, result, replay)


def review(logs: Sequence[ReplayedLog], surface: str) -> JsonObject:
    rows, reasons = [], {}
    for id_, flow in FLOWS.items():
        own = [log for log in logs if log.result.contract == flow.log]
        verdict, reasons[id_] = _verdict(id_, own)
        rows.append(
            {
                "id": id_,
                "flow": id_,
                "surface": surface,
                "verdict": "needs_human",
                "machine_verdict": verdict,
                "reviewed_artifacts": list(dict.fromkeys(log.name for log in own or logs)),
                "evidence": list(flow.evidence),
                "failure_policy": "a breach in the log fails the check",
            }
        )
    return {
        "kind": kind_of("qa_result"),
        "mtp_version": __version__,
        "passed": all(log.result.valid for log in logs) and all(row["machine_verdict"] == "pass" for row in rows),
        "qa_review_checklist": rows,
        "reasons": reasons,
        "files": [log.result.to_dict() for log in logs],
    }


def _verdict(flow: str, logs: Sequence[ReplayedLog]) -> tuple[str, str]:
    for log in logs:
        if first := next((own for own in log.replay.breaches if flow in own.flows), None):
            line = next(own.line for own in log.result.findings if own.pointer == f"/{first.position}")
            return "fail", f"{printable(log.name)}:{line or first.position + 1}: {first.message}"
    if damaged := next((log for log in logs if not log.replay.is_whole), None):
        return (
            "needs_human",
            f"{printable(damaged.name)} has lines that are unreadable, out of order or without their meeting",
        )
    if faulty := next((log for log in logs if any(not own.flows for own in log.replay.breaches)), None):
        return "needs_human", f"{printable(faulty.name)} has a breach that belongs to none of the five flows"
    if unfinished := next((log for log in logs if flow in log.replay.unsettled), None):
        return "needs_human", f"{printable(unfinished.name)} ends in mid-capture, with a deletion still owed"
    if any(flow in log.replay.exercised for log in logs):
        return "pass", f"the logs hold {FLOWS[flow].exercise}, and no breach"
    return "needs_human", f"no log holds {FLOWS[flow].exercise}"
