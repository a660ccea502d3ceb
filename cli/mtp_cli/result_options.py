"""The gates and the outputs that the commands which measure systems share."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict

import typer

from mtp_cli.ci_formats import CI_FORMATS
from mtp_cli.options import fraction, metric_limits, read_baseline
from mtp_core.base.errors import UsageError

Format = Literal["table", "text", "json", "csv", "markdown", "junit", "github"]
FORMATS = "table|json|csv|markdown|junit|github"

AtMost = Annotated[
    list[str] | None,
    typer.Option("--max", metavar="METRIC=RATE", help="Fail above this rate: 0.15 or 15%. Repeatable."),
]
AtLeast = Annotated[list[str] | None, typer.Option("--min", metavar="METRIC=RATE", help="Fail below it.")]
Baseline = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Fail where a rate is worse than in this earlier JSON result.")
]
Tolerance = Annotated[
    str | None, typer.Option(metavar="RATE", help="How much worse than the baseline still passes. By default 0.")
]
GateSystems = Annotated[
    list[str] | None,
    typer.Option("--gate-system", metavar="NAME", help="Gate only this system. Repeatable. By default, all."),
]
Against = Annotated[str | None, typer.Option(metavar="NAME", help="The system that the others are compared with.")]
SharedMeetings = Annotated[
    bool, typer.Option("--shared-meetings", help="Compare with the baseline on the meetings that both have.")
]
ResultFormat = Annotated[
    Format | None,
    typer.Option("--format", metavar=FORMATS, help="By default a table, or by the suffix of FILE."),
]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the result here.")]

_SUFFIXES: dict[str, Format] = {".json": "json", ".csv": "csv", ".md": "markdown", ".xml": "junit"}


class GateOptions(TypedDict):
    at_most: dict[str, float]
    at_least: dict[str, float]
    baseline: Any
    tolerance: float


def gates_of(
    at_most: list[str] | None, at_least: list[str] | None, baseline: Path | None, tolerance: str | None, *contracts: str
) -> GateOptions:
    if tolerance is not None and baseline is None:
        raise UsageError("`--tolerance` needs `--baseline`")
    return {
        "at_most": metric_limits("--max", at_most),
        "at_least": metric_limits("--min", at_least),
        "baseline": read_baseline(baseline, *contracts),
        "tolerance": fraction(tolerance or "0", below=0.5),
    }


def saved_format(given: Format | None, output: Path) -> Format:
    """A format for CI is printed, so that one command can also save the JSON that a later run needs."""
    by_suffix = _SUFFIXES.get(output.suffix.lower())
    if given in CI_FORMATS:
        return by_suffix or given
    return given or by_suffix or "table"


def printed_format(given: Format | None, output: Path | None) -> Format:
    if given is None or (output and given not in CI_FORMATS):
        return "table"
    return given


def system_names(files: list[str]) -> list[str]:
    """The shortest names that tell the systems apart."""
    paths = [Path(os.path.abspath(file)) for file in files]
    stems = [path.name if path.is_dir() else path.stem for path in paths]
    for names in stems, [path.name for path in paths], [path.parent.name for path in paths], files:
        if len(set(names)) == len(files) and all(names):
            return names
    return [f"{name} ({number})" for number, name in enumerate(stems, 1)]
