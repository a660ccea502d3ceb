"""The table of result kinds: how each is laid out, and what shows it, verifies it and reads its gates.

A new kind is its contract, its view and one line here. Views and verifiers are in higher layers, and some import
polars, so the table names them by import path and loads them on use.
"""

from dataclasses import dataclass
from typing import Literal

REPORT_NAME = "meeting-transcription-proof-report.json"
PAGE_NAME = "meeting-transcription-proof-report.html"
OVERALL_NAME = "overall.json"
RUN_RESULT_NAME = "result.json"
RUN_PAGE_NAME = "result.html"


@dataclass(frozen=True)
class ResultKind:
    contract: str
    systems: Literal["none", "one", "list"]
    """`one`: the result is itself a system. `list`: it has the member `systems`."""
    view: str | None = None
    """Its `View`, as `module:name` below `mtp_core.html`."""
    verifier: str | None = None
    """Its `Verifier`, as `module:name` below `mtp_core.proof.verify`."""
    name_member: str = "name"
    """The member that holds a system's name."""
    file_name: str | None = None
    """Its name in a command's output folder. That folder can then stand for it."""
    outcome: str | None = None
    """What reads its gates and metrics as an `Outcome`, as `module:name` below `mtp_core.results.outcomes`."""


_KINDS = (
    ResultKind(
        "proof_report",
        "none",
        "proof:VIEW",
        "reports:recheck_report",
        file_name=REPORT_NAME,
        outcome="reports:of_report",
    ),
    ResultKind(
        "score_result",
        "list",
        "speech:VIEW",
        "scores:recheck_scores",
        file_name=RUN_RESULT_NAME,
        outcome="rates:of_scores",
    ),
    ResultKind("notes_result", "one", "notes:VIEW", "notes:recheck_notes", outcome="rates:of_notes"),
    ResultKind("notes_comparison", "list", "notes:VIEW", "notes:recheck_notes", outcome="rates:of_notes"),
    ResultKind(
        "judge_overall", "one", "judge:TEXT_VIEW", name_member="system", file_name=OVERALL_NAME, outcome="judge:of_text"
    ),
    ResultKind("judge_comparison", "list", "judge:TEST_SET_VIEW", outcome="judge:of_test_set"),
    ResultKind("vc_network_qoe", "none", "calls:VIEW", outcome="calls:of_calls"),
    ResultKind("qa_result", "none", outcome="verdicts:of_qa"),
    ResultKind("adversarial_result", "none", outcome="verdicts:of_adversarial"),
    ResultKind("validation_result", "none", outcome="verdicts:of_validation"),
    ResultKind("result_history", "none", "history:VIEW"),
)

KINDS = {kind.contract: kind for kind in _KINDS}
