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
    show_dry_run,
)
from mtp_cli.options import Encoding, Language, SystemUrl, by_name, keep_inputs
from mtp_cli.score_options import ScoringFlags, is_zero_offset
from mtp_core.base.errors import UsageError
from mtp_core.results.kinds import (
    RUN,
    RUN_PAGE_NAME,
    RUN_RESULT_NAME,
    kind_of_result,
)
from mtp_core.views.tables import Table, TableOptions
from mtp_core.views.wording import Remark
from mtp_models.dicts.run_plan import RunPlan
from mtp_models.dicts.score_result import ScoreResult

_MOST_LOGS_SHOWN = 3


@measuring_command(RUN)
def run(
    *,
    suite: Annotated[
        Path, typer.Argument(metavar="SUITE", help="The folder that `stress` or `synth` wrote; or plain audio.")
    ],
    system: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=SYSTEM",
            help="whisper:MODEL, a vendor such as deepgram:MODEL[@URL], or a command with {audio} and perhaps {output} "
            "in it. With --live: a vendor, a ws:// address, or a command that reads the audio. Repeatable.",
        ),
    ] = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FOLDER", help="Transcripts that you collected, each named after its item."),
    ] = None,
    live: Annotated[
        bool, typer.Option("--live", help="Play the audio at the pace of speech, and measure when the words come.")
    ] = False,
    network: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CONDITION",
            help="With --live, also play through delay:MS, jitter:MS, rate:KBPS, stall:SECONDS or reset, "
            "joined by +. Repeatable.",
        ),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs",
            "-j",
            min=1,
            max=1024,
            metavar="N",
            help="Items to run at once. Disturbs timing. By default 1; with --live, as many as there is room for.",
        ),
    ] = None,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="S", help="The time for one item. With --live: to get ready, and after the audio."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say how many minutes of audio would go to which host, and send none.")
    ] = False,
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
    """Run products on a suite, and score them in each condition; or on plain audio."""
    if dry_run:
        plan = mtp_core.plan_run(
            suite, by_name("--system", system), live=live, network=network or (), base_url=base_url
        )
        show_dry_run(plan, _plan_table(plan), output.output_format)
        return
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
                live=live,
                network=network or (),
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
    remarks = [*_remarks_on_failures(result, folder), Remark(f"page: {folder / RUN_PAGE_NAME}")]
    kind = kind_of_result(RUN.contract, result)
    finish(kind, result, output, TableOptions(in_detail=scoring.per_recording), remarks=remarks)


def _plan_table(plan: RunPlan) -> Table:
    rows = [
        [system["name"], system["host"] or "this machine", f"{system['items']:,}", f"{system['audio_minutes']:,.1f}"]
        for system in plan["systems"]
    ]
    notes = []
    if plan["live"]:
        notes.append(f"Silence after the items adds at most {plan['systems'][0]['most_silence_minutes']:,g} minutes.")
    return Table(["Dry run", "Host", "Items", "Minutes of audio"], rows, notes=notes)


def _remarks_on_failures(result: ScoreResult, output: Path) -> Iterator[Remark]:
    """A system's last words may hold a secret, so the result does not have them."""
    from mtp_core.audio.running.folder import LAST_ANSWERED, RunFolder
    from mtp_core.runner.jobs import last_words

    systems = result["systems"]
    logs = RunFolder(output).logs([system["name"] for system in systems], list(systems[0]["attempts"]))
    for system in systems:
        for failure in system["failures"][:_MOST_LOGS_SHOWN]:
            log = logs[system["name"], failure["id"]]
            if log.is_file() and (words := last_words(log)):
                yield Remark(f"{log}: {words}", "red")
    if (output / LAST_ANSWERED).is_dir():
        yield Remark(f"earlier transcripts that this run did not replace are in {output / LAST_ANSWERED}", "yellow")
