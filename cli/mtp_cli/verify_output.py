"""What `mtp verify` says."""

from collections.abc import Sequence

from mtp_cli.console import echo, note
from mtp_core.base.wording import counted, printable, quote
from mtp_models.dicts.verification import Addition, Change, Rerun, Verification

_MOST_SHOWN = 40
_SHORT_DIGEST = 16


def show_verification(result: Verification, name: str) -> None:
    _show_rows(result["changes"], "", "red")
    _show_release(result)
    _show_additions(result)
    _show_signature(result)
    for rerun in result["reruns"]:
        _show_rerun(rerun)
    where = ""
    if result["bundle"]:
        where = f" in {result['bundle']}"
    if result["changes"]:
        echo(printable(f"{name}: does not hold: {counted(len(result['changes']), 'problem')}{where}"), "red")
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
    echo(printable(f"{name}: holds: {checked}"), "green")


def note_cautions(result: Verification) -> None:
    if result["is_elsewhere"]:
        note("warning: no bundle came with this report, so the original was checked; `--bundle` names a copy", "yellow")


def _show_rows(rows: Sequence[Change | Addition], indent: str, colour: str) -> None:
    for row in rows[:_MOST_SHOWN]:
        echo(printable(f"{indent}{row['what']} {row['name']}".rstrip() + f": {row['message']}"), colour)
    if len(rows) > _MOST_SHOWN:
        echo(f"{indent}and {len(rows) - _MOST_SHOWN:,} more; `--format json` lists them all")


def _show_release(result: Verification) -> None:
    version = quote(result["made_by"])
    if not result["is_from_earlier_release"]:
        if result["changes"] and result["made_by"] not in (None, result["mtp_version"]):
            echo(f"it says that mtp {version} made it, and this is {result['mtp_version']}; try that release", "yellow")
        return
    echo(f"an earlier release made this: mtp {version}, by the document's own word")
    kinds = {change["what"] for change in result["changes"]}
    # A corrected reader may also refuse a file that it once misread.
    if result["files"] and "file" not in kinds and kinds & {"value", "finding", "unchecked"}:
        advice = "the upgrade notes (docs/upgrading.md) list the corrections"
        echo(f"its files are unchanged, so it was edited, or mtp has corrected this result since; {advice}", "yellow")


def _show_additions(result: Verification) -> None:
    if result["additions"]:
        echo("the document does not say this, which fails nothing:", "yellow")
        _show_rows([row for row in result["additions"] if row["what"] != "member"], "  ", "yellow")
        members = {row["name"].rpartition("/")[2]: None for row in result["additions"] if row["what"] == "member"}
        if members:
            echo(printable(f"  members: {', '.join(members)}"), "yellow")


def _show_signature(result: Verification) -> None:
    key = "no key"
    if signer := result.get("signer"):
        key = f"the {signer['algorithm']} key {signer['key_sha256'][:_SHORT_DIGEST]}…"
    if result["signature"] == "valid":
        echo(f"signature: valid, by {key}", "green")
    elif result["signature"] == "unchecked":
        echo(f"a signature is there, and was not checked against a key; give `--key`. The report names {key}", "yellow")
    elif result["signature"] == "absent" and signer:
        echo(f"the report names {key} as its signer, but no signature came with it", "yellow")


def _show_rerun(rerun: Rerun) -> None:
    count = f"{len(rerun['recordings']):,} of {counted(rerun['stored_recordings'], 'recording')}"
    echo(printable(f"ran {quote(rerun['system'])} again on {count}: {rerun['unchanged']:,} came out as stored"))
    recovered = len(rerun.get("recovered", ()))
    if recovered:
        echo(f"  it gave a transcript of {counted(recovered, 'recording')} on which it is stored as failing", "yellow")
    if rerun["failures"] or rerun["unchanged"] + recovered == len(rerun["recordings"]):
        return
    if rerun["varying"]:
        echo(f"  it is not deterministic: {counted(rerun['varying'], 'recording')} differed between two new passes")
    else:
        echo("  two new passes agreed with each other")
    if words := rerun["words"]:
        echo(f"  words: {words['changed']:.1%} differ from the stored ones, and {words['varying']:.1%} between passes")
    for row in rerun["rates"]:
        if row["rerun"] is not None:
            apart = f"{100 * abs(row['rerun'] - row['stored']):.1f} points apart, {100 * row['allowed']:.1f} allowed"
            echo(f"  {row['metric']}: {row['stored']:.1%} stored, {row['rerun']:.1%} now; {apart}")
