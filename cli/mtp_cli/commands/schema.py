"""`mtp schema`."""

from typing import Annotated

import typer

import mtp_core
from mtp_cli.console import echo
from mtp_cli.options import completer
from mtp_core.base.files import json_text


def run(
    name: Annotated[
        str | None,
        typer.Argument(autocompletion=completer(mtp_core.list_contracts), help="The contract to print."),
    ] = None,
    annotated: Annotated[
        bool, typer.Option("--annotated", help="Keep mtp's `x-` keywords and the `$schema`, which some tools refuse.")
    ] = False,
) -> None:
    """List the contracts, or print one as a self-contained JSON Schema."""
    if name is not None:
        echo(json_text(mtp_core.load_schema(name, annotated=annotated)))
        return
    contracts = mtp_core.list_contracts()
    width = max(map(len, contracts))
    for contract, description in contracts.items():
        first_sentence = description.split(". ")[0].removesuffix(".")
        echo(f"{contract:{width}}  {first_sentence}")
