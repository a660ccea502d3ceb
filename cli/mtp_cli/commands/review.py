"""`mtp review`."""

import os
import shlex
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

import mtp_core
from mtp_cli.console import echo, note, note_remarks
from mtp_cli.options import Encoding
from mtp_core.base.errors import UsageError
from mtp_core.base.wording import counted, printable


def run(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="Each system's transcripts; a result of notes, with any earlier reviews; or a review to go on with.",
        ),
    ],
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="The new review.")] = None,
    audio: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The recording, or a folder with a file for each meeting.")
    ] = None,
    sample: Annotated[int | None, typer.Option(min=1, metavar="N", help="How many items. By default 40.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Decides the sample. By default 0.")] = None,
    reviewer: Annotated[str | None, typer.Option(metavar="NAME", help="Who answers.")] = None,
    no_page: Annotated[bool, typer.Option("--no-page", help="Only write the file, and serve no page.")] = False,
    encoding: Encoding = None,
) -> None:
    """Check a small random sample by hand, for a true rate with no reference."""
    from mtp_core.results.reviews import kind_of_review

    if output is None and not kind_of_review(sources[0]):
        raise UsageError("give `--output FILE`, the file that receives the review and its answers")
    review = mtp_core.draw_review(
        sources, output=output, audio=audio, sample=sample, seed=seed, reviewer=reviewer, encoding=encoding
    )
    note_remarks({"findings": review.get("findings", [])})
    path = str(output or sources[0])
    _note_progress(path, review)
    if not no_page:
        _serve(path)


def _serve(path: str) -> None:
    from mtp_core.review.server import ReviewServer

    with ReviewServer(path) as server, suppress(KeyboardInterrupt):
        note("Review it at this address. Each answer is saved at once, and Ctrl-C stops.")
        echo(server.address)
        if sys.stdout.isatty():
            _open_browser(server.address)
        server.serve_forever()
    # This waits for an answer that is being saved.
    review = server.sitting.file.read()
    note("")
    _note_progress(path, review)
    file = printable(shlex.quote(path))
    if any(item["answer"] is None for item in review["items"]):
        note(f"To go on: mtp review {file}")
    if server.sitting.is_speech:
        note(f"For the result: mtp score {file} HYPOTHESIS...")
    else:
        note(f"For the result: mtp notes NOTES --transcript TRANSCRIPT --review {file}")


def _open_browser(address: str) -> None:
    import webbrowser

    # With no display, Python would start a text browser in this terminal.
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


def _note_progress(path: str, review: Any) -> None:
    answered = sum(item["answer"] is not None for item in review["items"])
    note(printable(f"{path}: {counted(len(review['items']), 'item')}, {answered} answered"))
