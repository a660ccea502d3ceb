"""`--heading`, for the commands that read notes."""

from typing import Annotated

import typer

from mtp_cli.options import keyed_values

Heading = Annotated[
    list[str] | None,
    typer.Option(metavar="TEXT=MEANING", help="A heading of your own, such as Aufgaben=action_items. Repeat for more."),
]


def headings_of(options: list[str] | None) -> dict[str, str]:
    return dict(keyed_values("--heading", options))
