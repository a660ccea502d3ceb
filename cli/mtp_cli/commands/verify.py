"""`mtp verify`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli.console import FAILED, echo, note, progress_bar
from mtp_cli.options import Bundle, Language, SystemUrl, TextOrJson, by_name, fraction
from mtp_core.base.files import json_text
from mtp_core.base.wording import printable, quote
from mtp_core.views.proof import verification_lines


def run(
    report: Annotated[
        Path, typer.Argument(help="A proof report, a run, or their folder; or a JSON result of score or notes.")
    ],
    bundle: Bundle = None,
    key: Annotated[
        Path | None, typer.Option(metavar="PUBLIC.pem", help="Fail unless this key signed the report.")
    ] = None,
    rerun: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=COMMAND",
            help="Run this system again on the audio, and compare. It is written as for `mtp run`. Repeatable.",
        ),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Run only N recordings, chosen at random.")
    ] = None,
    tolerance: Annotated[
        str, typer.Option(metavar="RATE", help="How far a rate may move, beyond the system's own variation.")
    ] = "2%",
    timeout: Annotated[float | None, typer.Option(metavar="S", help="The time for one recording.")] = None,
    base_url: SystemUrl = None,
    language: Language = None,
    output_format: TextOrJson = "text",
) -> None:
    """Recheck the files, the numbers, the page and the signature of a report or a result, and name what changed."""
    last_words: dict[str, str] = {}
    with ExitStack() as stack:
        progress = None
        if rerun:
            progress = stack.enter_context(progress_bar("Running again", also_in_logs=True))
        result = mtp_core.verify(
            report,
            bundle=bundle,
            key=key,
            rerun=by_name("--rerun", rerun),
            sample=sample,
            tolerance=fraction(tolerance, below=0.5),
            timeout_s=timeout,
            base_url=base_url,
            language=language,
            progress=progress,
            on_failure=last_words.__setitem__,
        )
    if output_format == "json":
        echo(json_text(result))
    else:
        for line in verification_lines(result, str(report)):
            echo(printable(line.text), line.colour)
    if result["is_elsewhere"]:
        note("warning: no bundle came with this report, so the original was checked; `--bundle` names a copy", "yellow")
    if said := next((item for item in last_words.items() if item[1]), None):
        note(f"the last words of the system on {quote(said[0])}: {said[1]}", "yellow")
    if not result["passed"]:
        raise typer.Exit(FAILED)
