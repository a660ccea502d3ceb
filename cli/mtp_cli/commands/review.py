"""`mtp review`."""

from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli.console import note, note_remarks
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
    no_page: Annotated[bool, typer.Option("--no-page", help="Only write the file.")] = False,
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
    answered = sum(item["answer"] is not None for item in review["items"])
    note(printable(f"{output or sources[0]}: {counted(len(review['items']), 'item')}, {answered} answered"))
