"""`mtp run`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli.console import INTERRUPTED, note, progress_bar
from mtp_cli.measuring import (
    FolderOutput,
    GateFlags,
    SystemFlags,
    finish,
    measuring_command,
)
from mtp_cli.options import Encoding, Language, SystemUrl, by_name, keep_inputs
from mtp_cli.score_options import ScoringFlags, is_zero_offset
from mtp_core.base.errors import UsageError
from mtp_core.results.kinds import (
    RUN,
    RUN_PAGE_NAME,
    RUN_RESULT_NAME,
)
from mtp_core.views.tables import TableOptions
from mtp_core.views.wording import Remark
from mtp_models.dicts.score_result import ScoreResult

_MOST_LOGS_SHOWN = 3


@measuring_command(RUN)
def run(
    *,
    suite: Annotated[Path, typer.Argument(metavar="SUITE", help="The folder that `stress` or `synth` wrote.")],
    system: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=SYSTEM",
            help="whisper:MODEL, openai:MODEL, or a command with {audio} and perhaps {output} in it. Repeatable.",
        ),
    ] = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FOLDER", help="Transcripts that you collected, each named after its item."),
    ] = None,
    jobs: Annotated[
        int, typer.Option("--jobs", "-j", min=1, max=1024, metavar="N", help="Items to run at once. Disturbs timing.")
    ] = 1,
    timeout: Annotated[float | None, typer.Option(metavar="S", help="The time that a system has for one item.")] = None,
    base_url: SystemUrl = None,
    language: Language = None,
    resume: Annotated[
        bool,
        typer.Option("--resume/--fresh", help="Keep the transcripts of the latest start, if no system has changed."),
    ] = False,
    scoring: ScoringFlags,
    offset: Annotated[
        str | None, typer.Option(metavar="0", help="Keep the times of --outputs, even if they show another clock.")
    ] = None,
    lenient: Annotated[bool, typer.Option("--lenient", help="Score a transcript that seems misread.")] = False,
    encoding: Encoding = None,
    gate_flags: GateFlags,
    choice: SystemFlags,
    output: FolderOutput,
) -> None:
    """Run products on a suite of audio, and score them in each condition."""
    folder = output.required_folder()
    keep_inputs(folder / RUN_RESULT_NAME, [gate_flags.baseline_file, scoring.keywords, scoring.equivalences])
    if offset is not None and not is_zero_offset(offset):
        raise UsageError("a run takes only `--offset 0`; for another, give `mtp score` a pairs file")
    gates = gate_flags.read(RUN)
    try:
        with progress_bar("Running", also_in_logs=True) as progress:
            options = scoring.options(gates, encoding)
            options |= {"find_offsets": offset is None, "progress": progress}
            result = mtp_core.run(
                suite,
                by_name("--system", system),
                output=folder,
                outputs=by_name("--outputs", outputs),
                jobs=jobs,
                timeout_s=timeout,
                base_url=base_url,
                language=language,
                resume=resume,
                lenient=lenient,
                encoding=encoding,
                seed=scoring.seed,
                **vars(choice),
                **gates,
                **options,
            )
    except KeyboardInterrupt:
        note("stopped; the same command with `--resume` goes on from here", "yellow")
        raise typer.Exit(INTERRUPTED) from None
    remarks = [*_last_words(result, folder), Remark(f"page: {folder / RUN_PAGE_NAME}")]
    finish(RUN, result, output, TableOptions(in_detail=scoring.per_recording), remarks=remarks)


def _last_words(result: ScoreResult, output: Path) -> Iterator[Remark]:
    """They may hold a secret, so the result does not have them."""
    from mtp_core.audio.running.folder import RunFolder
    from mtp_core.audio.systems.interface import last_words

    systems = result["systems"]
    logs = RunFolder(output).logs([system["name"] for system in systems], list(systems[0]["attempts"]))
    for system in systems:
        for failure in system["failures"][:_MOST_LOGS_SHOWN]:
            log = logs[system["name"], failure["id"]]
            if log.is_file() and (words := last_words(log)):
                yield Remark(f"{log}: {words}", "red")
