"""`--heading`, for the commands that read notes."""

from typing import Annotated

import typer

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import quote

Heading = Annotated[
    list[str] | None,
    typer.Option(metavar="TEXT=MEANING", help="A heading of your own, such as Aufgaben=action_items. Repeat for more."),
]


def headings_of(options: list[str] | None) -> dict[str, str]:
    headings: dict[str, str] = {}
    for option in options or ():
        heading, _, meaning = (part.strip() for part in option.rpartition("="))
        if not heading:
            raise UsageError(f"write `--heading` like `Aufgaben=action_items`, not {quote(option)}")
        if headings.setdefault(heading, meaning) != meaning:
            raise UsageError(f"the heading {quote(heading)} has two meanings")
    return headings
