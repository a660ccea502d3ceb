"""`--format junit` and `--format github`, for every command with gates."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from mtp_cli.console import without_workflow_commands
from mtp_core.base.wording import counted, printable

if TYPE_CHECKING:
    from mtp_core.results.outcome import Outcome

CI_FORMATS = ("junit", "github")


def render_for_ci(contract: str, result: Mapping[str, Any], output_format: str, *, quote: bool = False) -> str:
    from mtp_core.results.junit import junit_xml
    from mtp_core.results.kinds import kind_of_result
    from mtp_core.results.outcome import outcome_of

    outcome = outcome_of(kind_of_result(contract, result), result, quote=quote)
    if output_format == "junit":
        return junit_xml(outcome)
    return "".join(f"{line}\n" for line in _workflow_commands(outcome))


def annotation(
    severity: str, *lines: str, title: str, file: str | None = None, line: int | None = None, column: int | None = None
) -> str:
    """A workflow command, which GitHub shows on the run and beside the file."""
    fields = {"file": file, "line": line, "col": column, "title": title}
    place = ",".join(f"{key}={_field(str(value))}" for key, value in fields.items() if value is not None)
    return f"::{severity} {place}::{'%0A'.join(map(_data, lines))}"


def log_line(text: str) -> str:
    return without_workflow_commands(f"mtp: {printable(text)}")


def _workflow_commands(outcome: "Outcome") -> Iterator[str]:
    """Failed gates come first, since GitHub shows only ten annotations of each severity for a step."""
    from mtp_core.results.gates import sentence
    from mtp_core.results.outcome import heading_of, worst_rows_of

    for gate in outcome.gates:
        if not gate["passed"]:
            yield annotation("error", sentence(gate), *worst_rows_of(gate), title=heading_of(gate))
    annotations = []
    for row in outcome.findings:
        title = row["rule"]
        if row.get("system") and not row["path"]:
            title = f"{row['system']}: {title}"
        annotations.append(annotation(row["severity"], row["message"], title=title, file=row["path"], line=row["line"]))
    yield from dict.fromkeys(annotations)
    for gate in outcome.gates:
        if gate["passed"]:
            yield log_line(f"passed: {heading_of(gate)}: {sentence(gate)}")
    gates = counted(len(outcome.checks), "gate")
    if outcome.passed:
        yield log_line(f"{outcome.command} passed, with {gates}")
    else:
        yield log_line(f"{outcome.command} failed {len(outcome.failures)} of {gates}")


def _data(text: str) -> str:
    return printable(text).replace("%", "%25")


def _field(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
