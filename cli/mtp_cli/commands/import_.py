"""`mtp import`."""

import sys
from functools import partial
from typing import Annotated

import typer

import mtp_core
from mtp_cli.console import echo_bytes, note
from mtp_cli.options import Encoding, Lenient, completer, transcript_formats
from mtp_core.base.errors import UsageError
from mtp_core.base.wording import check_choice, counted, printable


def _written_formats() -> list[str]:
    from mtp_core.transcripts.writers import WRITERS

    return list(WRITERS)


def run(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A transcript, a folder of them, or - for standard input.")
    ],
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="OUT", help="A file, or a folder for one file per recording."),
    ] = None,
    source_format: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="FORMAT",
            autocompletion=completer(transcript_formats),
            help="The input's format, such as text, vtt (Zoom, Teams), otter or rttm. By default it is detected.",
        ),
    ] = None,
    target_format: Annotated[
        str | None,
        typer.Option(
            "--to",
            metavar="FORMAT",
            autocompletion=completer(_written_formats),
            help="artifact, rttm, stm, seglst, vtt, srt, csv or parquet. By default the suffix of OUT, or artifact.",
        ),
    ] = None,
    recording: Annotated[str | None, typer.Option(metavar="ID", help="Only this recording.")] = None,
    new_id: Annotated[str | None, typer.Option("--id", metavar="ID", help="A new id for the recording.")] = None,
    lenient: Lenient = False,
    encoding: Encoding = None,
    output_format: Annotated[
        str, typer.Option("--format", metavar="json", hidden=True, help="Accepted as on every command.")
    ] = "json",
) -> None:
    """Turn a transcript into a meeting artifact, or into another format."""
    from mtp_core.transcripts.transcript import with_id
    from mtp_core.transcripts.writers import format_for, losses

    check_choice("value of --format (--to converts)", output_format, ["json"])
    if output == "-":
        output = None
    if output and not target_format:
        target_format = format_for(output)
    target_format = target_format or "artifact"
    check_choice("format", target_format, _written_formats())
    if target_format == "parquet" and output is None and sys.stdout.isatty():
        raise UsageError("Parquet is binary; give `-o FILE`")
    read = partial(mtp_core.read_transcript, format=source_format, lenient=lenient, encoding=encoding)
    if file == "-":
        transcript = read(sys.stdin.buffer, name="stdin")
    else:
        transcript = read(file)
    if recording is not None:
        transcript = transcript.select(recording)
    if new_id is not None:
        transcript = with_id(transcript, new_id)
    for finding in transcript.findings:
        note(str(finding), "yellow")
    if output is None:
        echo_bytes(mtp_core.format_transcript(transcript, target_format))
    else:
        files = mtp_core.write_transcript(transcript, output, format=target_format)
        if len(files) == 1:
            where = printable(str(files[0]))
        else:
            where = f"{counted(len(files), 'file')} in {printable(output)}"
        note(f"read {counted(transcript.frame.height, 'span')} as {transcript.format}; wrote {where}")
    for finding in losses(transcript, target_format):
        note(str(finding), "yellow")
