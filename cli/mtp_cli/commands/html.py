"""`mtp html`."""

from pathlib import Path
from typing import Annotated

import typer

from mtp_cli.console import echo, note
from mtp_cli.options import Bundle, keep_inputs, keyed_values
from mtp_core.base.errors import UsageError
from mtp_core.base.wording import printable
from mtp_core.proof.signing.envelope import envelope_beside
from mtp_core.results.replacing import save_output


def run(
    results: Annotated[
        list[Path],
        typer.Argument(metavar="RESULT...", help="A report or a JSON result, or its output folder."),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="By default RESULT.html, a folder's index.html, or comparison.html."
        ),
    ] = None,
    rename: Annotated[
        list[str] | None, typer.Option(metavar="OLD=NEW", help="Give a system one name across results. Repeatable.")
    ] = None,
    bundle: Bundle = None,
    recordings: Annotated[
        int,
        typer.Option(min=0, metavar="N", help="How many of each system's recordings to draw, the worst rate first."),
    ] = 5,
) -> None:
    """Write one self-contained page. Several results also get one table of their systems."""
    from mtp_core.proof.pages import checked_page

    page = checked_page(results, rename=dict(keyed_values("--rename", rename)), bundle=bundle, recordings=recordings)
    output = output or _default_output(results)
    keep_inputs(output, results)
    if output.is_file() and envelope_beside(output).is_file() and output.read_bytes() != page.html.encode():
        raise UsageError(f"{printable(str(output))} is the page of a signed report; write to another file, with `-o`")
    save_output(output, page.html, page.sources)
    for result, problems in zip(results, page.problems, strict=True):
        if problems:
            note(
                printable(f"warning: {result} does not pass `mtp verify`, and the page says so: {problems[0]}"),
                "yellow",
            )
    echo(printable(str(output)))


def _default_output(results: list[Path]) -> Path:
    first = results[0]
    if first.is_dir():
        first /= "index"
    if len(results) > 1:
        return first.with_name("comparison.html")
    return first.with_suffix(".html")
