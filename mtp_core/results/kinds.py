"""The table of result kinds: how each is laid out, and what measures, shows and verifies it.

A new kind is its contract, its `Measures` and one line here. Those are in higher layers, and some import polars, so
the table names them by import path and loads them on use.
"""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from mtp_core.results.measurements import Measures

REPORT_NAME = "meeting-transcription-proof-report.json"
PAGE_NAME = "meeting-transcription-proof-report.html"
OVERALL_NAME = "overall.json"
RUN_RESULT_NAME = "result.json"
RUN_PAGE_NAME = "result.html"
RUN_PAIRS_NAME = "pairs.csv"


@dataclass(frozen=True, kw_only=True)
class ResultKind:
    contract: str
    command: str
    systems: Literal["none", "one", "list"] = "none"
    """`one`: the result is itself a system. `list`: it has the member `systems`."""
    measured_by: str | None = None
    """Its `Measures`, as `module:name` below `mtp_core`."""
    tables: str = "general:general_tables"
    """The function that makes its tables, as `module:name` below `mtp_core.views`."""
    detail_table: str | None = None
    """Likewise, for the CSV that has a row for each recording or claim."""
    lists_gates: bool = False
    """Whether its tables show its gates already."""
    view: str | None = "general:VIEW"
    """Its `View`, as `module:name` below `mtp_core.views.html`."""
    verifier: str | None = None
    """Its `Verifier`, as `module:name` below `mtp_core.proof.verify`."""
    name_member: str = "name"
    """The member that holds a system's name."""
    file_name: str | None = None
    """Its name in a command's output folder. That folder can then stand for it."""
    baselines: tuple[str, ...] = ()
    """The contracts of other results that can be its baseline."""
    widest_tolerance: float = 1
    quotes_meetings: bool = False
    """Whether its findings may quote what was said."""

    def command_of(self, result: Mapping[str, Any]) -> str:
        """Results of different commands are not compared, and do not replace each other."""
        return f"{self.command} {result['measure']}" if "measure" in result else self.command

    @property
    def measures(self) -> "Measures[Any]":
        measures: Measures[Any] = pkgutil.resolve_name(f"mtp_core.{self.measured_by}")
        return measures


REPORT = ResultKind(
    contract="proof_report",
    command="report",
    measured_by="proof.report.measurements:REPORT",
    view="proof:VIEW",
    verifier="reports:recheck_report",
    file_name=REPORT_NAME,
)
SCORE = ResultKind(
    contract="score_result",
    command="score",
    systems="list",
    measured_by="scoring.measurements:SCORES",
    tables="scores:score_tables",
    detail_table="scores:detail_table",
    view="scores:VIEW",
    verifier="scores:recheck_scores",
    quotes_meetings=True,
)
RUN = replace(
    SCORE,
    command="run",
    measured_by="audio.running.measurements:RUN",
    tables="scores:run_tables",
    view="live:VIEW",
    file_name=RUN_RESULT_NAME,
)
PLAIN_RUN = replace(
    RUN,
    tables="estimates:plain_run_tables",
    view="general:OWN_TABLES",
    verifier="scores:recheck_plain_run",
)
ESTIMATE = ResultKind(
    contract="score_estimate",
    command="score",
    systems="list",
    measured_by="scoring.sampled.estimates:ESTIMATES",
    tables="estimates:estimate_tables",
    view="general:OWN_TABLES",
    verifier="estimates:recheck_estimate",
    quotes_meetings=True,
)
NOTES = ResultKind(
    contract="notes_result",
    command="notes",
    systems="one",
    measured_by="notes.measurements:NOTES",
    tables="notes:notes_tables",
    detail_table="notes:detail_table",
    view="notes:VIEW",
    verifier="notes:recheck_notes",
    baselines=("notes_comparison",),
    quotes_meetings=True,
)
NOTES_COMPARISON = replace(
    NOTES,
    contract="notes_comparison",
    systems="list",
    measured_by="notes.measurements:COMPARISON",
    baselines=("notes_result",),
)
JUDGED_TEXT = ResultKind(
    contract="judge_overall",
    command="judge",
    systems="one",
    measured_by="judging.measurements:TEXT",
    tables="judge:judge_tables",
    view="judge:TEXT_VIEW",
    name_member="system",
    file_name=OVERALL_NAME,
    widest_tolerance=100,
    quotes_meetings=True,
)
JUDGED_SET = replace(
    JUDGED_TEXT,
    contract="judge_comparison",
    systems="list",
    measured_by="judging.measurements:TEST_SET",
    view="judge:TEST_SET_VIEW",
    name_member="name",
)
QOE = ResultKind(
    contract="vc_network_qoe",
    command="qoe",
    measured_by="measuring.network.measurements:CALLS",
    tables="calls:call_tables",
    view="calls:VIEW",
)
MEASURE = ResultKind(
    contract="measurement",
    command="measure",
    measured_by="measuring.measurements:MEASURE",
    tables="general:measure_tables",
)
QA = ResultKind(
    contract="qa_result",
    command="qa",
    measured_by="results.checked:QA",
    tables="general:check_tables",
    lists_gates=True,
)
ADVERSARIAL = ResultKind(
    contract="adversarial_result",
    command="adversarial",
    measured_by="results.checked:ADVERSARIAL",
    tables="general:adversarial_tables",
    lists_gates=True,
)
FUZZ = ResultKind(
    contract="fuzz_result",
    command="adversarial fuzz",
    measured_by="results.checked:FUZZ",
    tables="general:check_tables",
    lists_gates=True,
)
VALIDATION = ResultKind(
    contract="validation_result", command="validate", measured_by="results.checked:VALIDATION", view=None
)
DATASET = ResultKind(
    contract="dataset_score",
    command="dataset",
    measured_by="datasets.measurements:DATASET",
    tables="general:dataset_tables",
)
HISTORY = ResultKind(contract="result_history", command="history", view="history:VIEW")

KINDS = (
    *(REPORT, SCORE, RUN, PLAIN_RUN, ESTIMATE, NOTES, NOTES_COMPARISON, JUDGED_TEXT, JUDGED_SET),
    *(QOE, MEASURE, QA, ADVERSARIAL, FUZZ, VALIDATION, DATASET, HISTORY),
)
MEASURED_KINDS = [kind for kind in KINDS if kind.measured_by]


def kind_of_result(contract: str, result: Mapping[str, Any]) -> ResultKind:
    """A run is saved as a score result with more members, so that whatever reads scores reads it too."""
    if contract == RUN.contract and "run" in result:
        return PLAIN_RUN if result["run"].get("is_plain_audio") else RUN
    return next(kind for kind in KINDS if kind.contract == contract)
