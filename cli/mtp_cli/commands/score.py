"""`mtp score`."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import mtp_core
from mtp_cli.console import FAILED, echo, note_remarks
from mtp_cli.options import Encoding, Lenient, completer, keyed_numbers, keyed_values, transcript_formats
from mtp_core.errors import UsageError
from mtp_core.files import json_text, write_atomically
from mtp_core.validation.findings import JsonObject
from mtp_core.wording import check_choice, printable, quote

if TYPE_CHECKING:
    from mtp_core.scoring.api import Options

Format = Literal["table", "text", "json", "csv", "markdown"]

_SUFFIXES: dict[str, Format] = {".json": "json", ".csv": "csv", ".md": "markdown"}
_LARGEST_PLAUSIBLE_LIMIT = 2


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
    at_most: Annotated[
        list[str] | None,
        typer.Option("--max", metavar="METRIC=RATE", help="Fail above this rate: wer=0.15 or wer=15%."),
    ] = None,
    at_least: Annotated[list[str] | None, typer.Option("--min", metavar="METRIC=RATE", help="Fail below it.")] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Fail where a rate is worse than in this earlier JSON result.")
    ] = None,
    tolerance: Annotated[
        str | None, typer.Option(metavar="RATE", help="How much worse than the baseline still passes. By default 0.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show the alignment and where the errors are.")] = False,
    cross_check: Annotated[
        bool, typer.Option("--cross-check", help="Fail unless jiwer and pyannote.metrics get the same numbers.")
    ] = False,
    per_recording: Annotated[bool, typer.Option("--per-recording", help="Add a table of the recordings.")] = False,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The seed of the bootstrap.")] = 0,
    jobs: Annotated[int, typer.Option("--jobs", "-j", min=1, metavar="N", help="Recordings to score at once.")] = 1,
    source_format: Annotated[
        str | None,
        typer.Option("--from", metavar="FORMAT", autocompletion=completer(transcript_formats), help="Of every input."),
    ] = None,
    lenient: Lenient = False,
    encoding: Encoding = None,
    output_format: Annotated[
        Format | None,
        typer.Option(
            "--format", metavar="table|json|csv|markdown", help="By default a table, or by the suffix of FILE."
        ),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the result here.")] = None,
) -> None:
    """Measure transcripts against a reference, compare them, and gate on the result."""
    from mtp_cli.tables import progress_bar
    from mtp_core.scoring.gates import SCORE_RESULT
    from mtp_core.validation.validator import valid_value

    files = files or []
    if (pairs and (files or offset or source_format)) or (not pairs and len(files) < 2):
        raise UsageError(
            "give a reference and at least one hypothesis; or `--pairs`, without files, `--from` or `--offset`"
        )
    if tolerance is not None and baseline is None:
        raise UsageError("`--tolerance` needs `--baseline`")
    if (
        output
        and output.exists()
        and any(own and os.path.exists(own) and output.samefile(own) for own in (*files, pairs, uem))
    ):
        raise UsageError(f"{printable(str(output))} is an input; write to another file")
    ceilings, floors = (
        {name: _rate(value) for name, value in keyed_values(flag, given)}
        for flag, given in (("--max", at_most), ("--min", at_least))
    )
    earlier = valid_value(baseline, SCORE_RESULT) if baseline else None
    named = [name.strip() for names in metric or ["default"] for name in names.split(",")] + [*ceilings, *floors]
    if earlier and not metric:
        named += [
            name for own in earlier["systems"] for name, score in own["metrics"].items() if score["rate"] is not None
        ]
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
            offsets = _offsets(offset or [], _system_names(files[1:]))
            reference, *hypotheses = (
                mtp_core.read_transcript(file, format=source_format, lenient=lenient, encoding=encoding)
                for file in files
            )
            systems = [
                mtp_core.score(reference, hypothesis, name=name, offset_s=shift, **options)
                for hypothesis, (name, shift) in zip(hypotheses, offsets.items(), strict=True)
            ]
    result = mtp_core.compare(
        systems, at_most=ceilings, at_least=floors, baseline=earlier, tolerance=_rate(tolerance or "0"), seed=seed
    )
    content = _rendered(
        result, output_format or _SUFFIXES.get(output.suffix.lower() if output else "", "table"), per_recording
    )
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


def _system_names(files: list[str]) -> list[str]:
    """The shortest names that tell the systems apart."""
    paths = [Path(os.path.abspath(file)) for file in files]
    stems = [path.name if path.is_dir() else path.stem for path in paths]
    for names in stems, [path.name for path in paths], [path.parent.name for path in paths], files:
        if len(set(names)) == len(files) and all(names):
            return names
    return [f"{name} ({number})" for number, name in enumerate(stems, 1)]


def _offsets(given: list[str], systems: list[str]) -> dict[str, float | None]:
    offsets: dict[str, float | None] = dict.fromkeys(systems)
    for name, seconds in keyed_numbers(
        "--offset", given, default_key=systems[0] if len(systems) == 1 else None
    ).items():
        system = name if name in systems else Path(name).stem
        check_choice("system", system, systems)
        offsets[system] = seconds
    return offsets


def _rate(text: str) -> float:
    try:
        rate = float(text.removesuffix("%"))
    except ValueError:
        raise UsageError(f"{quote(text)} is no rate; write `0.15` or `15%`") from None
    if not text.endswith("%") and rate >= _LARGEST_PLAUSIBLE_LIMIT:
        raise UsageError(
            f"the rate {text} is {100 * rate:g} %; write `{text}%` or `{100 * rate:g}%`, whichever you mean"
        )
    return rate / 100 if text.endswith("%") else rate


def _rendered(result: JsonObject, output_format: Format, per_recording: bool) -> str:
    from mtp_cli import score_output, tables

    if output_format in ("json", "csv"):
        return json_text(result) if output_format == "json" else score_output.csv(result)
    shown, drawings = score_output.tables(result, per_recording=per_recording), score_output.alignments(result)
    if output_format == "markdown":
        indented = "".join(f"    {line}".rstrip() + "\n" for line in drawings.splitlines())
        return indented + tables.as_markdown(shown)
    return drawings + tables.as_text(shown)
