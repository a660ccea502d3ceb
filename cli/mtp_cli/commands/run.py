"""`mtp run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mtp_core
from mtp_cli import score_output
from mtp_cli.console import FAILED, INTERRUPTED, echo, note, note_remarks
from mtp_cli.options import keep_inputs
from mtp_cli.result_options import (
    FORMATS,
    Against,
    AtLeast,
    AtMost,
    Baseline,
    Format,
    GateSystems,
    SharedMeetings,
    Tolerance,
    gates_of,
)
from mtp_cli.score_options import (
    CollarTotal,
    CrossCheck,
    Equivalences,
    Explain,
    HypothesisAlternatives,
    Keywords,
    MaxPause,
    Metrics,
    Normalize,
    OptionalWords,
    PerRecording,
    Seed,
    SkipOverlap,
    Uem,
    Unit,
    WordCollar,
    is_zero_offset,
    max_pause_option,
    metrics_to_compute,
)
from mtp_cli.system_options import BaseUrl, Language, by_name
from mtp_cli.tables import progress_bar
from mtp_core.base.errors import UsageError
from mtp_core.base.wording import printable
from mtp_core.results.kinds import RUN_PAGE_NAME, RUN_RESULT_NAME
from mtp_models.dicts.score_result import ScoreResult

if TYPE_CHECKING:
    from mtp_core.scoring.api import ScoringOptions

_MOST_LOGS_SHOWN = 3


def run(
    suite: Annotated[Path, typer.Argument(metavar="SUITE", help="The folder that `stress` or `synth` wrote.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="RUN", help="Receives the outputs, the result and its page.")
    ],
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
    base_url: BaseUrl = None,
    language: Language = None,
    resume: Annotated[
        bool,
        typer.Option("--resume/--fresh", help="Keep the transcripts of the latest start, if no system has changed."),
    ] = False,
    metric: Metrics = None,
    normalize: Normalize = None,
    unit: Unit = None,
    equivalences: Equivalences = None,
    collar_total: CollarTotal = 0,
    skip_overlap: SkipOverlap = False,
    max_pause: MaxPause = None,
    uem: Uem = None,
    word_collar: WordCollar = 5,
    optional_words: OptionalWords = False,
    hypothesis_alternatives: HypothesisAlternatives = False,
    offset: Annotated[
        str | None, typer.Option(metavar="0", help="Keep the times of --outputs, even if they show another clock.")
    ] = None,
    lenient: Annotated[bool, typer.Option("--lenient", help="Score a transcript that seems misread.")] = False,
    at_most: AtMost = None,
    at_least: AtLeast = None,
    baseline: Baseline = None,
    tolerance: Tolerance = None,
    gate_systems: GateSystems = None,
    against: Against = None,
    shared_meetings: SharedMeetings = False,
    keywords: Keywords = None,
    explain: Explain = False,
    cross_check: CrossCheck = False,
    per_recording: PerRecording = False,
    seed: Seed = 0,
    output_format: Annotated[Format, typer.Option("--format", metavar=FORMATS, help="What to print.")] = "table",
) -> None:
    """Run products on a suite of audio, and score them in each condition."""
    if baseline and baseline.is_dir():
        baseline = baseline / RUN_RESULT_NAME
    keep_inputs(output / RUN_RESULT_NAME, [baseline, keywords, equivalences])
    if offset is not None and not is_zero_offset(offset):
        raise UsageError("a run takes only `--offset 0`; for another, give `mtp score` a pairs file")
    gates = gates_of(at_most, at_least, baseline, tolerance, "score_result")
    try:
        with progress_bar("Running", also_in_logs=True) as progress:
            options: ScoringOptions = {
                "metrics": metrics_to_compute(metric, gates),
                "normalize": normalize,
                "unit": unit,
                "equivalences": equivalences,
                "collar_total_s": collar_total,
                "skip_overlap": skip_overlap,
                "uem": uem,
                "word_collar_s": word_collar,
                "optional_words": optional_words,
                "hypothesis_alternatives": hypothesis_alternatives,
                "find_offsets": offset is None,
                "keywords": keywords,
                "explain": explain,
                "cross_check": cross_check,
                "progress": progress,
            }
            options |= max_pause_option(max_pause)
            result = mtp_core.run(
                suite,
                by_name("--system", system),
                output=output,
                outputs=by_name("--outputs", outputs),
                jobs=jobs,
                timeout_s=timeout,
                base_url=base_url,
                language=language,
                resume=resume,
                lenient=lenient,
                seed=seed,
                gate_systems=gate_systems,
                against=against,
                shared_meetings=shared_meetings,
                **gates,
                **options,
            )
    except KeyboardInterrupt:
        note("stopped; the same command with `--resume` goes on from here", "yellow")
        raise typer.Exit(INTERRUPTED) from None
    echo(score_output.render(result, output_format, per_recording=per_recording))
    note_remarks(result)
    _note_last_words(result, output)
    note(printable(f"page: {output / RUN_PAGE_NAME}"))
    if not result["passed"]:
        raise typer.Exit(FAILED)


def _note_last_words(result: ScoreResult, output: Path) -> None:
    """They may hold a secret, so the result does not have them."""
    from mtp_core.audio.running.folder import RunFolder
    from mtp_core.audio.systems.interface import last_words

    systems = result["systems"]
    logs = RunFolder(output).logs([system["name"] for system in systems], list(systems[0]["attempts"]))
    for system in systems:
        for failure in system["failures"][:_MOST_LOGS_SHOWN]:
            log = logs[system["name"], failure["id"]]
            if log.is_file() and (words := last_words(log)):
                note(printable(f"{log}: {words}"), "red")
