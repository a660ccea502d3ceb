"""The rows whose outcome is a verdict: QA flows, from event logs, and adversarial scenarios."""

from dataclasses import replace

from mtp_core.adversarial.checking import check_scenarios
from mtp_core.events.qa import replay_log, review
from mtp_core.metrics.intervals import basis_of
from mtp_core.proof.recompute.evidence import EvidenceReader
from mtp_core.proof.recompute.places import ADVERSARIAL_ROWS, QA_ROWS, SECTION
from mtp_core.proof.recompute.values import Value, Values, measured, signature
from mtp_core.transcripts.synthetic import SYNTHETIC_MESSAGE
from mtp_core.validation.findings import Fault
from mtp_core.validation.rules.subject import Subject


def qa_values(evidence: EvidenceReader) -> Values:
    """The share of flows that pass. Each flow's verdict is kept in `found.qa_verdicts`."""
    logs = []
    for index in range(len(evidence.settings(SECTION, "logs"))):
        file = evidence.path(SECTION, "logs", index)
        log = replay_log(file, evidence.names(file)[0])
        logs.append(log)
        # A breach of a flow becomes that flow's verdict. Any other fault would pass unseen.
        in_verdicts = {(breach.rule, f"/{breach.position}") for breach in log.replay.breaches if breach.flows}
        others = [error for error in log.result.errors if (error.rule, error.pointer) not in in_verdicts]
        if others:
            message = others[0].describe(log.name)
            if len(others) > 1:
                message += f"; `mtp validate` lists {len(others) - 1:,} more"
            evidence.refuse((SECTION, "logs", index), message)
    result = review(logs, surface="unspecified")
    evidence.found.rows[QA_ROWS] = result["qa_review_checklist"]
    verdicts = evidence.found.qa_verdicts
    for row in result["qa_review_checklist"]:
        verdicts[row["flow"]] = Value(
            value=row["machine_verdict"],
            signature=signature("replay", flow=row["flow"]),
            files=tuple(row["reviewed_artifacts"]),
            reason=result["reasons"][row["flow"]],
        )
    name, passed = "qa_pass_rate", sum(verdict.value == "pass" for verdict in verdicts.values())
    basis = basis_of(len(verdicts), "flow", "every flow was checked, so this is no sample")
    files = tuple(log.name for log in logs)
    return {name: measured(name, passed / len(verdicts), signature(name), files, None, basis)}


def recompute_adversarial_verdicts(subject: Subject, evidence: EvidenceReader) -> None:
    found = evidence.found
    cases = evidence.path(SECTION, "adversarial", "cases", may_be_folder=True)
    outputs = evidence.path(SECTION, "adversarial", "outputs", may_be_folder=True)
    result = evidence.once(check_scenarios, cases, outputs)
    found.rows[ADVERSARIAL_ROWS] = result["adversarial_cases"]
    by_class = {row["class"]: row for row in result["adversarial_cases"]}
    for class_, checked in by_class.items():
        if checked.get("synthetic_speech"):
            evidence.remark(f"{class_}: {SYNTHETIC_MESSAGE}")
    first_failure: dict[str, str] = {}
    for check in result["checks"]:
        if not check["passed"]:
            first_failure.setdefault(check["class"], f"`{check['invariant']}` is broken: {check['message']}")
    for path, declared in subject.each(f"/{ADVERSARIAL_ROWS}/*"):
        if row := by_class.get(declared.get("class")):
            failure = first_failure.get(row["class"])
            value = Value(signature=signature(row["class"], seed=row["seed"]), files=evidence.names(cases, outputs))
            found.values[*path, "seed"] = replace(value, value=row["seed"])
            found.values[*path, "passed"] = replace(value, value=row["passed"], reason=failure)
            if failure:
                found.faults.append(Fault("adversarial-failed", path, failure))
