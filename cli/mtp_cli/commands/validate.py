"""`mtp validate`."""

import os
import sys
from dataclasses import replace
from typing import Annotated, Literal

import typer

import mtp_core
from mtp_cli.console import CANNOT_RUN, FAILED, echo, file_problem
from mtp_cli.options import Lane, Recompute, Strict, completer
from mtp_core.validation.engines import DEFAULT_ENGINE, ENGINES
from mtp_core.validation.limit import MAX_FINDINGS
from mtp_core.views.validation import RENDERERS

_UNREADABLE = "file-unreadable"


def run(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="JSON documents, or - for standard input.")],
    contract: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            autocompletion=completer(mtp_core.list_contracts),
            help="The contract to apply; `mtp schema` lists them. By default it is detected.",
        ),
    ] = None,
    lane: Lane = None,
    strict: Strict = False,
    recompute: Recompute = True,
    engine: Annotated[
        str,
        typer.Option(
            metavar="|".join(ENGINES), autocompletion=completer(ENGINES.keys), help="Both give the same findings."
        ),
    ] = DEFAULT_ENGINE,
    max_findings: Annotated[
        int, typer.Option(metavar="N", min=0, help="The most findings to list for a file, or 0 for all.")
    ] = MAX_FINDINGS,
    output_format: Annotated[
        Literal["text", "json", "junit", "github", "sarif"], typer.Option("--format", help="How to print the findings.")
    ] = "text",
) -> None:
    """Check documents against their contracts, and list their faults."""

    def check(name: str) -> mtp_core.ValidationResult:
        source = sys.stdin.buffer if name == "-" else name
        try:
            result = mtp_core.validate(
                source,
                contract=contract,
                lane=lane,
                strict=strict,
                engine=engine,
                recompute=recompute,
                base_dir=os.curdir if name == "-" else None,
                max_findings=max_findings or None,
            )
        except OSError as error:
            finding = mtp_core.Finding(
                severity="error", rule=_UNREADABLE, pointer="", line=None, column=None, message=file_problem(error)
            )
            return mtp_core.ValidationResult(path=name, contract=None, lane=None, findings=[finding])
        if name == "-":
            return replace(result, path="<stdin>")
        return result

    results = [check(name) for name in dict.fromkeys(files)]
    for text, colour in RENDERERS[output_format](results):
        echo(text, colour)
    if any(finding.rule == _UNREADABLE for result in results for finding in result.findings):
        raise typer.Exit(CANNOT_RUN)
    if not all(results):
        raise typer.Exit(FAILED)
