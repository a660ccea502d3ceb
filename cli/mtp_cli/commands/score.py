"""`mtp score`."""

import io
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mtp_core
from mtp_cli.console import progress_bar
from mtp_cli.measuring import (
    FileOutput,
    GateFlags,
    SystemFlags,
    finish,
    measuring_command,
    system_names,
)
from mtp_cli.options import (
    Encoding,
    Lenient,
    completer,
    keep_inputs,
    keyed_values,
    transcript_formats,
)
from mtp_cli.score_options import ScoringFlags, is_zero_offset
from mtp_core.base.errors import UsageError
from mtp_core.base.files import real_path
from mtp_core.base.options import same_caller
from mtp_core.base.tables import csv_text
from mtp_core.base.wording import check_choice, printable
from mtp_core.results.kinds import ESTIMATE, SCORE
from mtp_core.results.replacing import save_output
from mtp_core.results.reviews import kind_of_review
from mtp_core.views.tables import TableOptions
from mtp_core.views.wording import Remark

if TYPE_CHECKING:
    from mtp_core import Transcript
    from mtp_core.scoring.scores import Scores


@measuring_command(SCORE)
def run(
    *,
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="REF HYP...", help="The reference or a review, then each file, folder or run."),
    ] = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV file of meeting, system, reference and hypothesis.")
    ] = None,
    scoring: ScoringFlags,
    offset: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[SYSTEM=]S",
            help="Seconds to add to a hypothesis's times. By default, the shift that its words show; 0 for none.",
        ),
    ] = None,
    alignment: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a row for each aligned word, as .csv or .parquet.")
    ] = None,
    jobs: Annotated[
        int, typer.Option("--jobs", "-j", min=1, max=1024, metavar="N", help="Recordings to score at once.")
    ] = 1,
    source_format: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="FORMAT", autocompletion=completer(transcript_formats), help="Of every hypothesis."
        ),
    ] = None,
    lenient: Lenient = False,
    encoding: Encoding = None,
    gate_flags: GateFlags,
    choice: SystemFlags,
    output: FileOutput,
) -> None:
    """Measure transcripts against a reference, compare them, and gate on the result."""
    from mtp_core.results.recipes import files_read
    from mtp_core.scoring.pairing import describe_recordings
    from mtp_core.scoring.planning import plan
    from mtp_core.scoring.runs import read_systems, saved_run

    files = files or []
    # A bare 0 needs no system's name: it keeps every clock as it is.
    keeps_clocks = any(map(is_zero_offset, offset or [])) and (len(files) != 2 or bool(saved_run(files[1])))
    if keeps_clocks:
        offset = [text for text in offset or [] if not is_zero_offset(text)]
    if not pairs and len(files) < 2:
        raise UsageError("give a reference and at least one hypothesis, or `--pairs`")
    if pairs and (files or source_format):
        raise UsageError("`--pairs` lists the files, so give no other file and no `--from`")
    if pairs and offset:
        raise UsageError("with `--pairs`, put each offset in the column `offset`; only `--offset 0` applies to all")
    for destination in output.file, alignment:
        keep_inputs(
            destination, [*files, pairs, scoring.uem, scoring.keywords, scoring.equivalences, gate_flags.baseline_file]
        )
    if alignment:
        _check_alignment_path(alignment, output.file)
    gates = gate_flags.read(SCORE)
    read = partial(mtp_core.read_transcript, lenient=lenient, encoding=encoding)

    def hypotheses() -> "dict[str, str | Transcript]":
        named = zip(system_names(files[1:]), files[1:], strict=True)
        return {name: file if saved_run(file) else read(file, format=source_format) for name, file in named}

    if files and kind_of_review(files[0]):
        _check_flags_of_review(scoring, has_others=bool(offset or alignment or choice.shared_meetings))
        estimate = mtp_core.score_review(
            files[0],
            hypotheses(),
            normalize=scoring.normalize,
            unit=scoring.unit,
            equivalences=scoring.equivalences,
            lenient=lenient,
            encoding=encoding,
            against=choice.against,
            gate_systems=choice.gate_systems,
            **gates,
        )
        return finish(ESTIMATE, estimate, output, inputs=files)
    remarks = []
    with _worker_pool(jobs) as executor, progress_bar("Scoring") as progress:
        options = scoring.options(gates, encoding)
        options |= {
            "find_offsets": not keeps_clocks,
            "alignment": alignment is not None,
            "executor": executor,
            "progress": progress,
        }
        planned = plan(lenient=lenient, encoding=encoding, **options).following(gates["baseline"])
        if pairs:
            corpora = planned.corpora_of_pairs(pairs, lenient=lenient, encoding=encoding)
        else:
            reference, sources = read(files[0]), read_systems(hypotheses(), lenient=lenient, encoding=encoding)
            offsets = {name: source.offset_s for name, source in sources.items()} | _offsets(offset or [], [*sources])
            remarks = [
                Remark(f"{name} failed on {describe_recordings(source.failures)} in the run", "yellow")
                for name, source in sources.items()
                if source.failures
            ]
            corpora = (
                planned.corpus_of_transcripts(reference, source.transcript, name=name, offset_s=offsets[name])
                for name, source in sources.items()
            )
        systems = [planned.scorer.score(corpus) for corpus in corpora]
    inputs = [
        path
        for system in systems
        for pair in system.inputs.values()
        for path in (pair["reference"], pair["hypothesis"])
    ]
    keep_inputs(alignment, inputs)
    result = mtp_core.compare(systems, seed=scoring.seed, **vars(choice), **gates)
    if alignment:
        _write_alignment(alignment, systems, files_read(result))
    options_of_table = TableOptions(in_detail=scoring.per_recording)
    return finish(SCORE, result, output, options_of_table, inputs=inputs, remarks=remarks)


def _check_flags_of_review(scoring: ScoringFlags, *, has_others: bool) -> None:
    others = replace(scoring, normalize=None, unit=None, equivalences=None)
    if has_others or others not in (ScoringFlags(), ScoringFlags(metric=["wer"])):
        raise UsageError("a review gives only WER; of the flags of scoring, it takes those that say what a word is")


@contextmanager
def _worker_pool(jobs: int) -> Iterator[Executor | None]:
    if jobs == 1:
        yield None
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # A forked process can inherit a lock that one of polars's threads holds.
    pool = ProcessPoolExecutor(jobs, mp_context=get_context("spawn"), initializer=same_caller())
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _offsets(given: list[str], systems: list[str]) -> dict[str, float]:
    from mtp_core.scoring.pairs_file import read_offset
    from mtp_core.transcripts.times import SECOND, Damage

    offsets = {}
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


def _check_alignment_path(path: Path, output: Path | None) -> None:
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise UsageError(f"`--alignment` writes a .csv or a .parquet file, and {printable(str(path))} is neither")
    if output and real_path(output) == real_path(path):
        raise UsageError("`--alignment` and `--output` name the same file")


def _write_alignment(path: Path, systems: Sequence["Scores"], sources: Iterable[str]) -> None:
    import polars as pl

    frames = []
    for system in systems:
        if system.alignment is None:
            raise UsageError(f"{printable(system.name)} has no alignment, as no metric of words was computed")
        frames.append(system.alignment.select(pl.lit(system.name).alias("system"), pl.all()))
    frame = pl.concat(frames)
    if path.suffix.lower() == ".csv":
        save_output(path, csv_text(frame.columns, frame.iter_rows()), sources)
    else:
        stream = io.BytesIO()
        frame.write_parquet(stream)
        save_output(path, stream.getvalue(), sources)
