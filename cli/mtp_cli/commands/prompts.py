"""`mtp prompts`."""

from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli.console import echo, note
from mtp_core.base.wording import printable


def run(folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that receives them.")]) -> None:
    """Copy the judge's built-in prompts out for editing."""
    for file in mtp_core.copy_prompts(folder):
        echo(printable(str(file)))
    prompts = " ".join(f"--{name}-prompt {folder / name}.txt" for name in ("system", "overall"))
    note(printable(f"to use them, give mtp judge --metrics {folder / 'summary'} {prompts}"))
