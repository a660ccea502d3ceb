"""Machine verdicts on the five QA flows."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Unpack

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.version import __version__
from mtp_core.base.wording import printable
from mtp_core.events import breach
from mtp_core.events.logs import Replay
from mtp_core.results.gating import GateOptions, prepare_gates
from mtp_core.results.kinds import QA
from mtp_core.validation.contracts import CAPTURE_LOG, LOGS, SPEAKER_LOG
from mtp_core.validation.documents import DocumentSource, read_document
from mtp_core.validation.limit import MAX_FINDINGS
from mtp_core.validation.results import InvalidDocument, ValidationResult
from mtp_core.validation.validator import check_document
from mtp_models.dicts.proof_manifest import EvidenceType, QaFlow, QaReview, QaVerdict
from mtp_models.dicts.qa_result import QaResult


class _Flow(NamedTuple):
    log: str
    exercise: str
    """What a log must hold for the flow to have been put to the test."""
    evidence: tuple[EvidenceType, ...]


FLOWS: dict[QaFlow, _Flow] = {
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


def review_logs(
    logs: PathLike | bytes | Iterable[DocumentSource], *, surface: str = "unspecified", **gates: Unpack[GateOptions]
) -> QaResult:
    """Replay a product's logs, and give a manifest's row with a machine verdict for each QA flow.

    Args:
        logs: The path of a capture log or a speaker log; or a list of them, each as `validate` takes it.
        surface: Where the logs were taken, for the rows.
        gates: `at_most`, `at_least`, `baseline` and `tolerance`.

    Raises:
        InvalidDocument: One of them is not a log. Damage inside a log is reported in `files` instead.
    """
    gating = prepare_gates(QA, **gates)
    if isinstance(logs, str | os.PathLike | bytes):
        logs = [logs]
    sources = list(logs)
    if not sources or not surface.strip():
        raise UsageError("give at least one log, and a surface that is not blank")
    return gating.apply(review([replay_log(source) for source in sources], surface))


def replay_log(source: DocumentSource, name: str | None = None, contract: str | None = None) -> ReplayedLog:
    document, replay = read_document(source), Replay()
    document.name = name or document.name or "<log>"
    limit = None if document.file else MAX_FINDINGS
    result = check_document(document, contract=contract, lane=None, later_rules=[replay], max_findings=limit)
    if result.contract not in LOGS:
        raise InvalidDocument(check_document(document, contract=CAPTURE_LOG, lane=None))
    return ReplayedLog(document.name, result, replay)


def review(logs: Sequence[ReplayedLog], surface: str) -> QaResult:
    rows: list[QaReview] = []
    reasons: dict[str, str] = {}
    for id_, flow in FLOWS.items():
        relevant_logs = [log for log in logs if log.result.contract == flow.log]
        verdict, reasons[id_] = _verdict(id_, relevant_logs)
        rows.append(
            {
                "id": id_,
                "flow": id_,
                "surface": surface,
                "verdict": "needs_human",
                "machine_verdict": verdict,
                "reviewed_artifacts": list(dict.fromkeys(log.name for log in relevant_logs or logs)),
                "evidence": list(flow.evidence),
                "failure_policy": "a breach in the log fails the check",
            }
        )
    return {
        "kind": "mtp.qa_result.v1",
        "mtp_version": __version__,
        "passed": all(log.result.valid for log in logs) and all(row["machine_verdict"] == "pass" for row in rows),
        "qa_review_checklist": rows,
        "reasons": reasons,
        "files": [log.result.to_dict() for log in logs],
    }


def _verdict(flow: QaFlow, logs: Sequence[ReplayedLog]) -> tuple[QaVerdict, str]:
    """The verdict on one flow, and its reason."""
    for log in logs:
        for found in log.replay.breaches:
            if flow in found.flows:
                return "fail", f"{_place_of(found, log)}: {found.message}"
    if reason := _reason_for_human_review(flow, logs):
        return "needs_human", reason
    if any(flow in log.replay.exercised for log in logs):
        return "pass", f"the logs hold {FLOWS[flow].exercise}, and no breach"
    return "needs_human", f"no log holds {FLOWS[flow].exercise}"


def _reason_for_human_review(flow: QaFlow, logs: Sequence[ReplayedLog]) -> str | None:
    """Why the logs cannot pass a flow, although none of their breaches belongs to it."""
    for log in logs:
        if not log.replay.is_whole:
            return f"{printable(log.name)} has lines that are unreadable, out of order or without their meeting"
    for log in logs:
        if any(not found.flows for found in log.replay.breaches):
            return f"{printable(log.name)} has a breach that belongs to none of the five flows"
    for log in logs:
        if flow in log.replay.unsettled:
            return f"{printable(log.name)} ends in mid-capture, with a deletion still owed"
    return None


def _place_of(found: breach.Breach, log: ReplayedLog) -> str:
    """A log that came as parsed JSON has no lines, so its events are counted instead."""
    for finding in log.result.findings:
        if finding.pointer == f"/{found.position}":
            return f"{printable(log.name)}:{finding.line or found.position + 1}"
    return f"{printable(log.name)}, event {found.position + 1}"  # It is past the limit on findings.
