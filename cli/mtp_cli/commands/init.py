"""`mtp init`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli.console import echo, note, note_findings
from mtp_cli.options import completer
from mtp_core.base.errors import UsageError
from mtp_core.base.wording import listing, printable, quote
from mtp_core.results.claims import CLAIMS


def run(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The new bundle. No file is overwritten.")],
    more_results: Annotated[list[Path] | None, typer.Argument(metavar="[RESULT]...", help="More for `--from`.")] = None,
    results: Annotated[
        list[Path] | None,
        typer.Option(
            "--from",
            metavar="RUN_OR_RESULT...",
            help="Build a whole bundle from the results of any commands that measure, or their folders.",
        ),
    ] = None,
    system: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The product among the systems; by default the first. Others are baselines."),
    ] = None,
    claims: Annotated[
        list[str] | None,
        typer.Option(
            "--claim",
            metavar="CLAIM",
            autocompletion=completer(lambda: CLAIMS),
            help=f"Start a short manifest for this claim only. Repeatable. One of: {', '.join(CLAIMS)}.",
        ),
    ] = None,
    example: Annotated[bool, typer.Option("--example", help="Write a whole bundle, with invented evidence.")] = False,
) -> None:
    """Start a proof bundle: from your results, for chosen claims, or with every row that elizaOS demands."""
    if more_results and not results:
        raise UsageError(f"give one folder; to build from {quote(str(more_results[0]))}, put `--from` before it")
    manifest = mtp_core.init_bundle(
        folder,
        example=example,
        results=[*(results or ()), *(more_results or ())],
        system=system,
        claims=[claim for given in claims or () for claim in given.split(",")],
    )
    name = printable(str(manifest))
    echo(name)
    if results:
        _note_bundle(manifest)
    elif example:
        meeting = printable(str(folder / "meeting"))
        note(f"Next: `mtp report {name} --output out`. To check its notes by meaning, with the `semantic` extra:")
        note(f"  mtp notes {meeting}/notes.json --transcript {meeting}/reference.stm --checker semantic")
    else:
        note(f"Name your evidence under `recompute`, then run `mtp fill {name}`; it lists what is left to fill in.")
    if not (results or claims or example):
        note("This manifest claims everything. To prove only what your product does, use `--from` or `--claim`.")


def _note_bundle(manifest: Path) -> None:
    written = json.loads(manifest.read_bytes())
    claimed = listing(written["claims"]) if written["claims"] else "nothing that can be recomputed"
    summary = f"{quote(written['product'])} claims {claimed}"
    if stated := written.get("results"):
        summary += f", and states the numbers of {listing(stated)}, which are not recomputed"
    if baselines := written["recompute"].get("baselines"):
        summary += f", and is compared with {listing(baselines)}"
    note(summary)
    note_findings([warning.to_dict() for warning in mtp_core.validate(manifest).warnings], str(manifest))
