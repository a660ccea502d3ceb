"""`mtp init`."""

from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli.console import echo, note
from mtp_core.base.wording import printable


def run(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The new bundle. No file is overwritten.")],
    example: Annotated[bool, typer.Option("--example", help="Write a whole bundle, with invented evidence.")] = False,
) -> None:
    """Start a proof bundle: a manifest with null for all that you must fill in."""
    manifest = printable(str(mtp_core.init_bundle(folder, example=example)))
    echo(manifest)
    if not example:
        note(f"Name your evidence under `recompute`, then run `mtp fill {manifest}`; it lists what is left to fill in.")
