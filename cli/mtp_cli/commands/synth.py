"""`mtp synth`."""

from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli.console import echo, note_remarks, progress_bar
from mtp_cli.options import Encoding, TextOrJson
from mtp_core.base.files import json_text
from mtp_core.base.wording import counted, printable

_SCRIPT = "Lines of `Name: words`, a transcript, a folder of them, a shipped script's name, or `builtin` for all six."
_VOICE = "A Piper voice: a name such as en_US-john-medium, or an .onnx file. Repeatable. By default, three in English."


def run(
    script: Annotated[str, typer.Argument(metavar="SCRIPT", help=_SCRIPT)],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    voice: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_VOICE)] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same bytes.")] = 0,
    encoding: Encoding = None,
    output_format: TextOrJson = "text",
) -> None:
    """Speak a script with several voices, and write the audio with its exact reference."""
    with progress_bar("Speaking") as progress:
        suite = mtp_core.synth(script, output=output, voices=voice, seed=seed, encoding=encoding, progress=progress)
    note_remarks(suite)
    if output_format == "json":
        echo(json_text(suite))
        return
    seconds = sum(item["duration_s"] for item in suite["items"])
    echo(printable(f"{counted(len(suite['items']), 'synthetic recording')} in {output}: {seconds:.0f} s of audio"))
