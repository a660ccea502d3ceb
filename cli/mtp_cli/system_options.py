"""The options that name systems to run, which `mtp run` and `mtp verify` share."""

from typing import Annotated

import typer

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import quote

BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="The endpoint of openai: systems.")]
Language = Annotated[
    str | None, typer.Option(metavar="CODE", help="For whisper: and openai: systems. By default they detect it.")
]


def by_name(flag: str, given: list[str] | None) -> dict[str, str]:
    """The name ends at the first `=`, since a command may have more."""
    values: dict[str, str] = {}
    for text in given or ():
        name, _, value = (part.strip() for part in text.partition("="))
        if not name or not value or name in values or "{audio}" in name:
            raise UsageError(f"`{flag}` takes `NAME=VALUE`, once for each name, not {quote(text)}")
        values[name] = value
    return values
