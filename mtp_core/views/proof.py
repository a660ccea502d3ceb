"""What `report` says of a report, and `verify` of a check."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mtp_core.base.wording import counted, quote
from mtp_core.validation.lanes import MOCK_LANE, SCOPED_LANE
from mtp_core.views.wording import Remark
from mtp_models.dicts.proof_report import ProofReport
from mtp_models.dicts.verification import Addition, Change, Rerun, Verification

_MOST_SHOWN = 40
_SHORT_DIGEST = 16


def report_remarks(report: ProofReport) -> Iterator[Remark]:
    for remark in report["remarks"]:
        yield Remark(f"remark: {remark}", "yellow")
    yield Remark(_summary(report))
    for caveat in report["caveats"]:
        yield Remark(f"caveat: {caveat['message']}", "yellow")
    if report["lane"] == SCOPED_LANE:
        yield Remark(f"not claimed: {', '.join(report['not_claimed']) or 'nothing'}")
    else:
        for reason in report["not_publishable_reasons"]:
            yield Remark(f"not publishable: {reason}", "yellow")
    for reason in report["not_verified_reasons"]:
        yield Remark(f"not verified: {reason}", "yellow")
    comparisons: Sequence[Mapping[str, Any]] = report["baseline_comparisons"]
    for row in comparisons:
        worse = [name for name, metric in row.get("computed_metrics", {}).items() if metric["regression"]]
        if worse and row["comparison_type"] == "internal_baseline":
            yield Remark(f"regression against {quote(row['id'])}: {', '.join(worse)}", "yellow")


def _summary(report: ProofReport) -> str:
    parts = [f"lane {report['lane']}"]
    if report["lane"] != SCOPED_LANE:
        parts.append(f"score {report['score']}")
    if report["measured_score"] is not None:
        parts.append(f"measured score {report['measured_score']:.3g}")
    elif report["lane"] != MOCK_LANE:
        parts.append("no measured score")
    if report["publishable"]:
        parts.append("publishable")
    if report["verified"]:
        parts.append("verified")
    if report["recomputation"] == "skipped":
        parts.append("recomputation skipped")
    else:
        recomputed = sum(number["status"] == "recomputed" for number in report["numbers"])
        parts.append(f"{recomputed} of {len(report['numbers'])} numbers recomputed")
        if recorded := sum(number["status"] == "recorded" for number in report["numbers"]):
            parts.append(f"{recorded} recorded by a run")
    return ", ".join(parts)


def verification_lines(result: Verification, name: str) -> Iterator[Remark]:
    yield from _rows(result["changes"], "", "red")
    yield from _release(result)
    yield from _additions(result)
    yield from _signature(result)
    for rerun in result["reruns"]:
        yield from _rerun(rerun)
    where = ""
    if result["bundle"]:
        where = f" in {result['bundle']}"
    if result["changes"]:
        yield Remark(f"{name}: does not hold: {counted(len(result['changes']), 'problem')}{where}", "red")
        return
    checked = f"{counted(result['files'], 'file')}{where} unchanged, {counted(result['numbers'], 'number')} recomputed"
    if result["page"] == "drawn_again":
        checked += ", the page matches"
    elif result["page"] == "earlier":
        checked += "; an earlier release drew the page, so only a signature vouches for it"
        if result["signature"] != "valid":
            checked += ", and none was checked: do not trust it, but draw it anew with `mtp html`"
    if result["verified"] is False:
        checked += "; the report itself is not `verified`"
    yield Remark(f"{name}: holds: {checked}", "green")


def _rows(rows: Sequence[Change | Addition], indent: str, colour: str) -> Iterator[Remark]:
    for row in rows[:_MOST_SHOWN]:
        yield Remark(f"{indent}{row['what']} {row['name']}".rstrip() + f": {row['message']}", colour)
    if len(rows) > _MOST_SHOWN:
        yield Remark(f"{indent}and {len(rows) - _MOST_SHOWN:,} more; `--format json` lists them all")


def _release(result: Verification) -> Iterator[Remark]:
    version = quote(result["made_by"])
    if not result["is_from_earlier_release"]:
        if result["changes"] and result["made_by"] not in (None, result["mtp_version"]):
            yield Remark(
                f"it says that mtp {version} made it, and this is {result['mtp_version']}; try that release", "yellow"
            )
        return
    yield Remark(f"an earlier release made this: mtp {version}, by the document's own word")
    kinds = {change["what"] for change in result["changes"]}
    # A corrected reader may also refuse a file that it once misread.
    if result["files"] and "file" not in kinds and kinds & {"value", "finding", "unchecked"}:
        advice = "the upgrade notes (docs/upgrading.md) list the corrections"
        yield Remark(
            f"its files are unchanged, so it was edited, or mtp has corrected this result since; {advice}", "yellow"
        )


def _additions(result: Verification) -> Iterator[Remark]:
    if result["additions"]:
        yield Remark("the document does not say this, which fails nothing:", "yellow")
        yield from _rows([row for row in result["additions"] if row["what"] != "member"], "  ", "yellow")
        members = {row["name"].rpartition("/")[2]: None for row in result["additions"] if row["what"] == "member"}
        if members:
            yield Remark(f"  members: {', '.join(members)}", "yellow")


def _signature(result: Verification) -> Iterator[Remark]:
    key = "no key"
    if signer := result.get("signer"):
        key = f"the {signer['algorithm']} key {signer['key_sha256'][:_SHORT_DIGEST]}…"
    if result["signature"] == "valid":
        yield Remark(f"signature: valid, by {key}", "green")
    elif result["signature"] == "unchecked":
        yield Remark(
            f"a signature is there, and was not checked against a key; give `--key`. The report names {key}", "yellow"
        )
    elif result["signature"] == "absent" and signer:
        yield Remark(f"the report names {key} as its signer, but no signature came with it", "yellow")


def _rerun(rerun: Rerun) -> Iterator[Remark]:
    count = f"{len(rerun['recordings']):,} of {counted(rerun['stored_recordings'], 'recording')}"
    yield Remark(f"ran {quote(rerun['system'])} again on {count}: {rerun['unchanged']:,} came out as stored")
    recovered = len(rerun.get("recovered", ()))
    if recovered:
        yield Remark(
            f"  it gave a transcript of {counted(recovered, 'recording')} on which it is stored as failing", "yellow"
        )
    if rerun["failures"] or rerun["unchanged"] + recovered == len(rerun["recordings"]):
        return
    if rerun["varying"]:
        yield Remark(
            f"  it is not deterministic: {counted(rerun['varying'], 'recording')} differed between two new passes"
        )
    else:
        yield Remark("  two new passes agreed with each other")
    if words := rerun["words"]:
        yield Remark(
            f"  words: {words['changed']:.1%} differ from the stored ones, and {words['varying']:.1%} between passes"
        )
    for row in rerun["rates"]:
        if row["rerun"] is not None:
            apart = f"{100 * abs(row['rerun'] - row['stored']):.1f} points apart, {100 * row['allowed']:.1f} allowed"
            yield Remark(f"  {row['metric']}: {row['stored']:.1%} stored, {row['rerun']:.1%} now; {apart}")
