"""Options that several commands share."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from mtp_core import InvalidDocument
from mtp_core.base.errors import UsageError
from mtp_core.base.wording import listing, printable, quote
from mtp_core.results.kinds import KINDS
from mtp_core.results.metrics import get_metric
from mtp_core.validation.lanes import LANES


def completer(choices: Callable[[], Iterable[str]]) -> Callable[[str], list[str]]:
    def complete(incomplete: str) -> list[str]:
        return [choice for choice in choices() if choice.startswith(incomplete)]

    return complete


def keyed_values(flag: str, given: list[str] | None, default_key: str | None = None) -> list[tuple[str, str]]:
    """The parts of each `NAME=VALUE`."""
    pairs: dict[str, str] = {}
    for text in given or ():
        name, _, value = text.rpartition("=")
        name = name.strip() or default_key or ""
        if not name or name in pairs:
            raise UsageError(f"`{flag}` takes `NAME=VALUE`, once for each name, not {quote(text)}")
        pairs[name] = value.strip()
    return list(pairs.items())


def keyed_numbers(flag: str, given: list[str] | None, default_key: str | None = None) -> dict[str, float]:
    try:
        return {name: float(value) for name, value in keyed_values(flag, given, default_key)}
    except UsageError:
        raise
    except ValueError:
        raise UsageError(f"`{flag}` takes numbers, not {listing(given or ())}") from None


def fraction(text: str, *, below: float) -> float:
    """`0.15` or `15%`. From `below` on, a bare number is more likely a percentage that lacks its sign."""
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        raise UsageError(f"{quote(text)} is no rate; write `0.15` or `15%`") from None
    if text.endswith("%"):
        return number / 100
    if number >= below:
        raise UsageError(
            f"{number:g} is {100 * number:g} %; write `{number:g}%` or `{100 * number:g}%`, whichever you mean"
        )
    return number


def metric_limits(flag: str, given: list[str] | None) -> dict[str, float]:
    """Each `METRIC=VALUE`, in the metric's unit. A ratio may be written as a percentage."""
    limits = {}
    for name, text in keyed_values(flag, given):
        if get_metric(name.partition("@")[0]).unit == "ratio":
            limits[name] = fraction(text, below=2)
        else:
            limits |= keyed_numbers(flag, [f"{name}={text}"])
    return limits


def keep_inputs(output: Path | None, inputs: Iterable[str | Path | None]) -> None:
    """Refuse an output that would overwrite one of the inputs."""
    if not (output and output.exists()):
        return
    for path in inputs:
        if path and os.path.exists(path) and output.samefile(path):
            raise UsageError(f"{printable(str(output))} is an input; write to another file")


def keep_results(output: Path | None, results: Iterable[Path]) -> None:
    """As `keep_inputs`, where an output folder may stand for the result in it."""
    names = ["", *(kind.file_name for kind in KINDS if kind.file_name)]
    keep_inputs(output, [result / name for result in results for name in names])


def read_baseline(path: Path | None, *contracts: str) -> Any:
    """A file that is no baseline means that the command cannot run, not that a gate failed."""
    if not path:
        return None
    from mtp_core.validation.validator import valid_value

    try:
        return valid_value(path, *contracts)
    except InvalidDocument as error:
        first = error.result.errors[0].describe(str(path))
        raise UsageError(f"the baseline is no `{contracts[0]}`, as this command writes it: {first}") from None


def transcript_formats() -> list[str]:
    from mtp_core.transcripts.formats import FORMATS

    return list(FORMATS)


Lane = Annotated[
    str | None,
    typer.Option(
        metavar="|".join(LANES),
        autocompletion=completer(lambda: LANES),
        help="The lane of a proof manifest. By default it follows claims or provider_mode.",
    ),
]
Strict = Annotated[bool, typer.Option("--strict", help="Treat warnings as errors.")]
Lenient = Annotated[bool, typer.Option("--lenient", help="Go on past damage, and list each thing that is skipped.")]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="The encoding of files that are not Unicode, such as cp1251.")
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="NAME=HEADING", help="A column's heading in your files. Repeatable."),
]
TextOrJson = Annotated[Literal["text", "json"], typer.Option("--format", help="What to print.")]
GateFormat = Annotated[Literal["text", "json", "junit", "github"], typer.Option("--format", help="What to print.")]
Rows = Annotated[Path | None, typer.Option(metavar="FILE", help="Save the rows for a manifest here, as JSON.")]
Recompute = Annotated[
    bool, typer.Option("--recompute/--no-recompute", help="Recompute a manifest's numbers from its evidence.")
]
Bundle = Annotated[Path | None, typer.Option(metavar="DIR", help="Where the files are now, if they were moved.")]
Quote = Annotated[
    bool,
    typer.Option("--quote", help="Let JUnit, annotations and comments quote the meeting. By default they name rows."),
]
