"""`mtp score`."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import mtp_core
from mtp_cli.console import FAILED, echo, note, note_remarks
from mtp_cli.options import (
    Encoding,
    Lenient,
    completer,
    keep_inputs,
    keyed_values,
    transcript_formats,
)
from mtp_cli.result_options import (
    AtLeast,
    AtMost,
    Baseline,
    Format,
    Output,
    ResultFormat,
    Tolerance,
    format_of,
    gates_of,
    system_names,
)
from mtp_core.base.errors import UsageError
from mtp_core.base.files import json_text, write_atomically
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import check_choice, printable

if TYPE_CHECKING:
    from mtp_core.scoring.api import Options

_SIDES = ("reference", "hypothesis")


def _metrics() -> list[str]:
    from mtp_core.scoring.settings import METRICS

    return list(METRICS)


def run(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="REF HYP...", help="The reference, then each system: a transcript or a folder."),
    ] = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV file of meeting, system, reference and hypothesis.")
    ] = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            autocompletion=completer(_metrics),
            help="wer, cer, sa_wer, cpwer, tcpwer, orcwer, tcorcwer, wder, der, jer or speaker_attribution_accuracy. "
            "Repeatable. Without it, or with `default`, the cheap ones that the inputs support.",
        ),
    ] = None,
    normalize: Annotated[
        Literal["basic", "none", "whisper_english"], typer.Option(help="What counts as the same word.")
    ] = "basic",
    unit: Annotated[Literal["word", "char"], typer.Option(help="char suits scripts without spaces.")] = "word",
    collar_total: Annotated[
        float, typer.Option(metavar="S", help="The whole width of DER's collar: the usual 0.25 s a side is 0.5.")
    ] = 0,
    skip_overlap: Annotated[bool, typer.Option("--skip-overlap", help="Leave overlapping speech out of DER.")] = False,
    uem: Annotated[Path | None, typer.Option(metavar="FILE", help="The regions that DER and JER score.")] = None,
    word_collar: Annotated[float, typer.Option(metavar="S", help="The collar of tcpWER and tcORC-WER, a side.")] = 5,
    offset: Annotated[
        list[str] | None, typer.Option(metavar="[SYSTEM=]S", help="Seconds to add to a hypothesis's times.")
    ] = None,
    at_most: AtMost = None,
    at_least: AtLeast = None,
    baseline: Baseline = None,
    tolerance: Tolerance = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show the alignment and where the errors are.")] = False,
    cross_check: Annotated[
        bool, typer.Option("--cross-check", help="Fail unless jiwer and pyannote.metrics get the same numbers.")
    ] = False,
    per_recording: Annotated[bool, typer.Option("--per-recording", help="Add a table of the recordings.")] = False,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The seed of the bootstrap.")] = 0,
    jobs: Annotated[
        int, typer.Option("--jobs", "-j", min=1, max=1024, metavar="N", help="Recordings to score at once.")
    ] = 1,
    source_format: Annotated[
        str | None,
        typer.Option("--from", metavar="FORMAT", autocompletion=completer(transcript_formats), help="Of every input."),
    ] = None,
    lenient: Lenient = False,
    encoding: Encoding = None,
    output_format: ResultFormat = None,
    output: Output = None,
) -> None:
    """Measure transcripts against a reference, compare them, and gate on the result."""
    from mtp_cli.tables import progress_bar
    from mtp_core.scoring.gates import SCORE_RESULT

    files = files or []
    if (pairs and (files or offset or source_format)) or (not pairs and len(files) < 2):
        raise UsageError(
            "give a reference and at least one hypothesis; or `--pairs`, without files, `--from` or `--offset`"
        )
    keep_inputs(output, [*files, pairs, uem, baseline])
    gates = gates_of(at_most, at_least, baseline, tolerance, SCORE_RESULT)
    named = [name.strip() for names in metric or ["default"] for name in names.split(",")]
    named += [*gates["at_most"], *gates["at_least"]]
    if gates["baseline"] and not metric:
        named += _exact_metrics(gates["baseline"])
    with _workers(jobs) as executor, progress_bar("Scoring") as progress:
        options: Options = {
            "metrics": named,
            "normalize": normalize,
            "unit": unit,
            "collar_total_s": collar_total,
            "skip_overlap": skip_overlap,
            "uem": uem,
            "word_collar_s": word_collar,
            "explain": explain,
            "cross_check": cross_check,
            "executor": executor,
            "progress": progress,
        }
        if pairs:
            systems = mtp_core.score_pairs(pairs, lenient=lenient, encoding=encoding, **options)
        else:
            offsets = _offsets(offset or [], system_names(files[1:]))
            reference, *hypotheses = (
                mtp_core.read_transcript(file, format=source_format, lenient=lenient, encoding=encoding)
                for file in files
            )
            systems = [
                mtp_core.score(reference, hypothesis, name=name, offset_s=shift, **options)
                for hypothesis, (name, shift) in zip(hypotheses, offsets.items(), strict=True)
            ]
    keep_inputs(output, [own[side] for system in systems for own in system.inputs.values() for side in _SIDES])
    result = mtp_core.compare(systems, seed=seed, **gates)
    content = _rendered(result, format_of(output_format, output), per_recording)
    if output:
        write_atomically(output, content)
    echo(_rendered(result, "table", per_recording) if output else content)
    note_remarks(result)
    if not result["passed"]:
        raise typer.Exit(FAILED)


@contextmanager
def _workers(jobs: int) -> Iterator[Executor | None]:
    if jobs == 1:
        yield None
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # A forked process can inherit a lock that one of polars's threads holds.
    pool = ProcessPoolExecutor(jobs, mp_context=get_context("spawn"))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _offsets(given: list[str], systems: list[str]) -> dict[str, float | None]:
    from mtp_core.scoring.pairs_file import read_offset
    from mtp_core.transcripts.times import SECOND, Damage

    offsets: dict[str, float | None] = dict.fromkeys(systems)
    if len(systems) > 1 and not all("=" in text for text in given):
        raise UsageError(f"say whose offset it is, as in `--offset {printable(systems[0])}=4.2`")
    for name, text in keyed_values("--offset", given, default_key=systems[0]):
        system = name if name in systems else Path(name).stem
        check_choice("system", system, systems)
        try:
            offsets[system] = read_offset(text) / SECOND
        except Damage as damage:
            raise UsageError(f"`--offset`: {damage}") from None
    return offsets


def _exact_metrics(baseline: JsonObject) -> list[str]:
    """Those that the baseline measured. Its estimates and bounds are dropped from it, as they can gate nothing."""
    for system in baseline["systems"]:
        if inexact := [name for name, own in system["metrics"].items() if own["is_estimate"] or own["is_upper_bound"]]:
            note(
                printable(
                    f"{system['name']}: warning: no gate on {', '.join(inexact)}, which the baseline only estimates"
                ),
                "yellow",
            )
            system["metrics"] = {name: own for name, own in system["metrics"].items() if name not in inexact}
    return [name for own in baseline["systems"] for name, score in own["metrics"].items() if score["rate"] is not None]


def _rendered(result: JsonObject, output_format: Format, per_recording: bool) -> str:
    from mtp_cli import score_output, tables

    if output_format in ("json", "csv"):
        return json_text(result) if output_format == "json" else score_output.csv(result)
    shown, drawings = score_output.tables(result, per_recording=per_recording), score_output.alignments(result)
    if output_format == "markdown":
        indented = "".join(f"    {line}".rstrip() + "\n" for line in drawings.splitlines())
        return indented + tables.as_markdown([*shown, *tables.gate_table(result["gates"])])
    return drawings + tables.as_text(shown)
