"""`mtp stress`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import mtp_core
from mtp_cli.console import echo, note_remarks, progress_bar
from mtp_cli.options import Encoding, Lenient, TextOrJson
from mtp_core.base.files import json_text
from mtp_core.base.wording import counted, printable

_CONDITIONS = (
    "noise:DB, music:DB, babble:DB, overlap:DB, room:RT60, room, telephone, opus:KBPS, loss:PERCENT, "
    "clipping:PERCENT, or several joined by +. Repeatable. By default, some of each kind."
)


def run(
    audio: Annotated[
        Path, typer.Argument(metavar="AUDIO", help="A sound or video file, a folder of them, or a suite.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="SUITE", help="The folder to write.")],
    reference: Annotated[
        Path | None, typer.Option(metavar="REF", help="A transcript, an RTTM or a folder of them. A suite needs none.")
    ] = None,
    condition: Annotated[list[str] | None, typer.Option(metavar="C", help=_CONDITIONS)] = None,
    noise: Annotated[Path | None, typer.Option(metavar="PATH", help="Your noise: a file or a folder.")] = None,
    music: Annotated[Path | None, typer.Option(metavar="PATH", help="Your music.")] = None,
    babble: Annotated[Path | None, typer.Option(metavar="PATH", help="Your babble, or speech to make it from.")] = None,
    room: Annotated[Path | None, typer.Option(metavar="PATH", help="Your impulse responses, for `room`.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same bytes.")] = 0,
    sample_rate: Annotated[int, typer.Option(metavar="HZ", help="Of the written audio.")] = 16000,
    audio_format: Annotated[Literal["wav", "flac"], typer.Option(help="Of the written audio.")] = "wav",
    lenient: Lenient = False,
    encoding: Encoding = None,
    output_format: TextOrJson = "text",
) -> None:
    """Make a test suite from your recordings: noise, music, babble, overlap, rooms, codecs and packet loss."""
    transcript = None
    if reference is not None:
        transcript = mtp_core.read_transcript(reference, lenient=lenient, encoding=encoding)
    with progress_bar("Writing audio") as progress:
        suite = mtp_core.stress(
            audio,
            transcript,
            output=output,
            conditions=condition or None,
            noise=noise,
            music=music,
            babble=babble,
            room=room,
            seed=seed,
            sample_rate=sample_rate,
            audio_format=audio_format,
            progress=progress,
        )
    note_remarks(suite)
    if output_format == "json":
        echo(json_text(suite))
        return
    recordings = counted(len({item["source"] for item in suite["items"]}), "recording")
    conditions = ", ".join(suite["settings"]["conditions"])
    echo(printable(f"{counted(len(suite['items']), 'item')} in {output}: {recordings} under {conditions}"))
