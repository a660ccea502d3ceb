"""Options that several commands share."""

import inspect
import os
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import listing, printable, quote
from mtp_core.results.kinds import KINDS
from mtp_core.validation.lanes import LANES


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """A parameter whose type is a dataclass stands for its fields. typer has no groups of options."""
    groups: dict[str, type] = {}
    options: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            options += inspect.signature(parameter.annotation).parameters.values()
        else:
            options.append(parameter.replace(kind=parameter.KEYWORD_ONLY))

    @wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    run.__signature__ = inspect.Signature(options)  # type: ignore[attr-defined]
    run.__annotations__ = {option.name: option.annotation for option in options}
    return run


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


def by_name(flag: str, given: list[str] | None) -> dict[str, str]:
    """The name ends at the first `=`, since a command may have more."""
    values: dict[str, str] = {}
    for text in given or ():
        name, _, value = (part.strip() for part in text.partition("="))
        if not name or not value or name in values or "{audio}" in name:
            raise UsageError(f"`{flag}` takes `NAME=VALUE`, once for each name, not {quote(text)}")
        values[name] = value
    return values


def headings_of(options: list[str] | None) -> dict[str, str]:
    return dict(keyed_values("--heading", options))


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
Rows = Annotated[Path | None, typer.Option(metavar="FILE", help="Save the rows for a manifest here, as JSON.")]
Recompute = Annotated[
    bool, typer.Option("--recompute/--no-recompute", help="Recompute a manifest's numbers from its evidence.")
]
Bundle = Annotated[Path | None, typer.Option(metavar="DIR", help="Where the files are now, if they were moved.")]
Quote = Annotated[
    bool,
    typer.Option("--quote", help="Let JUnit, annotations and comments quote the meeting. By default they name rows."),
]
Heading = Annotated[
    list[str] | None,
    typer.Option(metavar="TEXT=MEANING", help="A heading of your own, such as Aufgaben=action_items. Repeat for more."),
]
SystemUrl = Annotated[str | None, typer.Option(metavar="URL", help="The endpoint of openai: systems.")]
Language = Annotated[
    str | None, typer.Option(metavar="CODE", help="The language of the speech, for whisper: and the vendors.")
]
