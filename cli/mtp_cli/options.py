"""Options that several commands share."""

from collections.abc import Callable, Iterable
from typing import Annotated

import typer

from mtp_core.errors import UsageError
from mtp_core.validation.lanes import LANES
from mtp_core.wording import listing, quote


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


def transcript_formats() -> list[str]:
    from mtp_core.transcripts.formats import FORMATS

    return list(FORMATS)


Lane = Annotated[
    str | None,
    typer.Option(
        metavar="|".join(LANES),
        autocompletion=completer(lambda: LANES),
        help="The lane of a proof manifest. By default it follows provider_mode.",
    ),
]
Strict = Annotated[bool, typer.Option("--strict", help="Treat warnings as errors.")]
Lenient = Annotated[bool, typer.Option("--lenient", help="Go on past damage, and list each thing that is skipped.")]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="The encoding of files that are not Unicode, such as cp1251.")
]
