"""What every command that measures shares: its gates, its outputs, and how it ends."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

import typer

from mtp_cli.console import CANNOT_RUN, FAILED, echo, note, note_remarks
from mtp_cli.options import fraction, keep_inputs, keyed_numbers, keyed_values, with_option_groups
from mtp_core.base.errors import DataError, MtpError, UsageError
from mtp_core.base.files import json_text, real_path
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import printable
from mtp_core.results.gates import sentence
from mtp_core.results.kinds import KINDS, QOE, REPORT, RUN, ResultKind
from mtp_core.results.metrics import get_metric
from mtp_core.results.paths import with_paths_from
from mtp_core.results.recipes import files_read
from mtp_core.results.replacing import check_replaceable, save_output
from mtp_core.views.formats import CI_FORMATS, Format, render
from mtp_core.views.tables import Table, TableOptions, as_markdown, as_text
from mtp_core.views.wording import Remark, unit_metric
from mtp_models.dicts.result import ScoreGate

if TYPE_CHECKING:
    from mtp_core.results.saved import Saved

_SUFFIXES: dict[str, Format] = {".json": "json", ".csv": "csv", ".md": "markdown", ".xml": "junit", ".txt": "table"}
_LONGEST_MACOS_PATH = 1024

FormatOption = Annotated[
    Format | None,
    typer.Option("--format", metavar="table|json|csv|markdown|junit|github", help="What to print. By default a table."),
]


class Gates(TypedDict):
    at_most: dict[str, float]
    at_least: dict[str, float]
    baseline: Any
    tolerance: Any


@dataclass(frozen=True, kw_only=True)
class GateFlags:
    at_most: Annotated[
        list[str] | None,
        typer.Option("--max", metavar="METRIC=VALUE", help="Fail above this. A rate is 0.15 or 15%. Repeatable."),
    ] = None
    at_least: Annotated[list[str] | None, typer.Option("--min", metavar="METRIC=VALUE", help="Fail below it.")] = None
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Fail where a value is worse than in this earlier result, or its folder."),
    ] = None
    tolerance: Annotated[
        str | None,
        typer.Option(
            metavar="X",
            help="How much worse still passes: a difference of rates or scores; beside other units, a share of each.",
        ),
    ] = None

    @property
    def baseline_file(self) -> Path | None:
        """A folder stands for the result in it, if it has one."""
        if self.baseline is None:
            return None
        in_folder = [self.baseline / kind.file_name for kind in KINDS if kind.file_name]
        return next(filter(os.path.isfile, in_folder), self.baseline)

    def read(self, kind: ResultKind, *, is_data: Callable[[Path], bool] | None = None) -> Gates:
        """As the library takes them. `is_data` tells a baseline that is no result, but is measured like the input."""
        if self.tolerance is not None and self.baseline is None:
            raise UsageError("`--tolerance` needs `--baseline`")
        baseline: Path | JsonObject | None = self.baseline_file
        if isinstance(baseline, Path) and not (is_data and is_data(baseline)):
            baseline = _read_baseline(baseline, kind).value
        return {
            "at_most": _limits(kind, "--max", self.at_most),
            "at_least": _limits(kind, "--min", self.at_least),
            "baseline": baseline,
            "tolerance": _tolerance(kind, self.tolerance),
        }


def _read_baseline(path: Path, kind: ResultKind) -> "Saved":
    """A file that is no baseline means that the command cannot run, not that a gate failed."""
    from mtp_core.results.saved import read_saved

    kinds = [other for other in KINDS if other.command == kind.command or other.contract == kind.contract]
    try:
        return read_saved(path, kinds, f"the baseline of `mtp {kind.command}`")
    except DataError as error:
        raise UsageError(f"the baseline is no `{kind.contract}`, as this command writes it: {error}") from None


def _limits(kind: ResultKind, flag: str, given: list[str] | None) -> dict[str, float]:
    """Each `METRIC=VALUE`, in the metric's unit. A ratio may be written as a percentage."""
    limits = {}
    for name, text in keyed_values(flag, given):
        if get_metric(unit_metric(kind.command, name)).unit == "ratio":
            limits[name] = fraction(text, below=2)
        else:
            limits |= keyed_numbers(flag, [f"{name}={text}"])
    return limits


def _tolerance(kind: ResultKind, given: str | None) -> float | None:
    if kind.command == "judge":  # In points. With none, the noise of its repeats serves.
        return None if given is None else keyed_numbers("--tolerance", [given], "points").get("points")
    # Half of a call's baseline can be meant. Fifty points of a rate cannot.
    return fraction(given or "0", below=1 if kind is QOE else 0.5)


@dataclass(frozen=True, kw_only=True)
class SystemFlags:
    """For the commands that measure several systems."""

    gate_systems: Annotated[
        list[str] | None,
        typer.Option("--gate-system", metavar="NAME", help="Gate only this system. Repeatable. By default, all."),
    ] = None
    against: Annotated[
        str | None, typer.Option(metavar="NAME", help="The system that the others are compared with.")
    ] = None
    shared_meetings: Annotated[
        bool, typer.Option("--shared-meetings", help="Compare with the baseline on the meetings that both have.")
    ] = False


@dataclass(frozen=True, kw_only=True)
class FileOutput:
    output_format: FormatOption = None
    file: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Save the result: .json, .csv, .md, .txt, or .xml for JUnit."
        ),
    ] = None

    def files(self) -> dict[Path, Format]:
        """A table or a format for CI is printed, so that one command can also save the JSON that a later run needs."""
        if self.file is None:
            return {}
        if self.output_format in ("json", "csv", "markdown"):
            return {self.file: self.output_format}
        return {self.file: _SUFFIXES.get(self.file.suffix.lower()) or self.output_format or "json"}

    def check(self, kind: ResultKind, inputs: Iterable[str | Path | None]) -> None:
        """Before a product or a judge is run: no file would replace an input, or a file of another kind."""
        inputs = list(inputs)
        for file, saved_format in self.files().items():
            keep_inputs(file, inputs)
            check_replaceable(file, kind.command, saved_format)


@dataclass(frozen=True, kw_only=True)
class FolderOutput:
    """For a command whose results the library saves."""

    output_format: FormatOption = None
    folder: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="Receives the result and all that belongs to it. Required."),
    ] = None

    def files(self) -> dict[Path, Format]:
        return {}

    def required_folder(self) -> Path:
        if self.folder is None:
            raise UsageError("give `--output DIR`, the folder that receives the results")
        return self.folder


def measuring_command(kind: ResultKind) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """For a command with the parameter `output`. If it ends with no result, CI still gets a failure to show."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**values: Any) -> None:
            try:
                command(**values)
            except (MtpError, OSError) as error:
                _tell_ci(kind, error, values["output"])
                raise

        return with_option_groups(run)

    return decorate


def _tell_ci(kind: ResultKind, error: Exception, output: FileOutput | FolderOutput) -> None:
    from mtp_core.views.ci import render_for_ci, result_of_failure

    failure = result_of_failure(error)
    # The first error is the one to report.
    for file, saved_format in output.files().items():
        if saved_format == "junit":
            with suppress(MtpError, OSError):
                save_output(file, render_for_ci(kind, failure, saved_format))
    if output.output_format in CI_FORMATS:
        with suppress(OSError):
            echo(render_for_ci(kind, failure, output.output_format))


def finish(
    kind: ResultKind,
    result: Mapping[str, Any],
    output: FileOutput | FolderOutput,
    options: TableOptions | None = None,
    *,
    inputs: Iterable[str | Path | None] = (),
    quote: bool = False,
    text: str | None = None,
    remarks: Iterable[Remark] = (),
    could_run: bool = True,
) -> None:
    """Save the result, print it, note its findings and gates, and exit with its verdict.

    `inputs` are never overwritten. `text` is printed unless another format is asked for. `remarks` come last.
    """

    def rendered(output_format: Format, file: Path | None) -> str:
        # A run and a report are printed as they are saved. The formats for CI shorten paths in their own way.
        shown = (
            result
            if kind.command in (RUN.command, REPORT.command) or output_format in CI_FORMATS
            else as_saved(result, file)
        )
        return render(kind, shown, output_format, options or TableOptions(), quote=quote, is_file=file is not None)

    inputs = list(inputs)
    for file, saved_format in output.files().items():
        keep_inputs(file, inputs)
        may_quote = quote or saved_format not in CI_FORMATS
        save_output(file, rendered(saved_format, file), files_read(result) if may_quote else ())
    if text is not None and output.output_format in (None, "text"):
        echo(printable(text))
    else:
        echo(rendered(output.output_format or "table", None))
    note_remarks(result)
    gates = [gate for gate in result["gates"] if not (kind.lists_gates and gate["passed"])]
    for remark in *dict.fromkeys(map(_gate_remark, gates)), *remarks:
        note(printable(remark.text), remark.colour)
    if not could_run:
        raise typer.Exit(CANNOT_RUN)
    if not result["passed"]:
        raise typer.Exit(FAILED)


def show_dry_run(plan: Mapping[str, Any], table: Table, output_format: str | None) -> None:
    if output_format == "json":
        echo(json_text(plan))
    elif output_format == "markdown":
        echo(as_markdown([table]))
    elif output_format in (None, "table", "text"):
        echo(as_text([table]))
    else:
        raise UsageError(f"a dry run measures nothing, so it has no `--format {output_format}`")


def _gate_remark(gate: ScoreGate) -> Remark:
    name = gate["metric"] if gate["kind"] == "check" else ""
    text = ": ".join(filter(None, (gate["system"], name, sentence(gate))))
    if gate["passed"]:
        return Remark(f"gate passed: {text}", "green")
    return Remark(f"gate failed: {text}", "red")


def as_saved(result: Mapping[str, Any], output: Path | None) -> JsonObject:
    """The result with relative paths: for `output`, or else for the file that stdout is redirected to."""
    file = output or _file_behind_stdout()
    if file is None or file.is_char_device() or file.is_fifo():
        return with_paths_from(None, result)
    return with_paths_from(real_path(file).parent, result)


def _file_behind_stdout() -> Path | None:
    try:
        descriptor = sys.stdout.fileno()
        if sys.platform == "darwin":
            import fcntl

            name = fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(_LONGEST_MACOS_PATH))
            file = Path(os.fsdecode(name.partition(b"\0")[0]))
        else:
            file = real_path(f"/dev/fd/{descriptor}")
        if file.is_file():
            return file
    except (OSError, ValueError):
        pass  # A stream in memory, or a pipe.
    return None


def system_names(files: list[str]) -> list[str]:
    """The shortest names that tell the systems apart."""
    paths = [Path(os.path.abspath(file)) for file in files]
    stems = [path.name if path.is_dir() else path.stem for path in paths]
    for names in stems, [path.name for path in paths], [path.parent.name for path in paths], files:
        if len(set(names)) == len(files) and all(names):
            return names
    return [f"{name} ({number})" for number, name in enumerate(stems, 1)]
