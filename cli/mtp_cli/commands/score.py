"""`mtp score`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mtp_core
from mtp_cli import score_output
from mtp_cli.alignment_file import check_alignment_path, write_alignment
from mtp_cli.console import FAILED, echo, note_remarks
from mtp_cli.destination import as_saved
from mtp_cli.options import (
    Encoding,
    Lenient,
    completer,
    keep_inputs,
    keyed_values,
    transcript_formats,
)
from mtp_cli.result_options import (
    Against,
    AtLeast,
    AtMost,
    Baseline,
    GateSystems,
    Output,
    ResultFormat,
    SharedMeetings,
    Tolerance,
    gates_of,
    printed_format,
    saved_format,
    system_names,
)
from mtp_cli.score_options import (
    AlignmentFile,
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
    worker_pool,
)
from mtp_cli.tables import progress_bar
from mtp_core.base.errors import UsageError
from mtp_core.base.wording import check_choice, printable
from mtp_core.results.replacing import save_output

if TYPE_CHECKING:
    from mtp_core.scoring.api import ScoringOptions


def run(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="REF HYP...", help="The reference, then each system: a transcript or a folder."),
    ] = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV file of meeting, system, reference and hypothesis.")
    ] = None,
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
        list[str] | None,
        typer.Option(
            metavar="[SYSTEM=]S",
            help="Seconds to add to a hypothesis's times. By default, the shift that its words show; 0 for none.",
        ),
    ] = None,
    at_most: AtMost = None,
    at_least: AtLeast = None,
    baseline: Baseline = None,
    tolerance: Tolerance = None,
    gate_systems: GateSystems = None,
    against: Against = None,
    shared_meetings: SharedMeetings = False,
    keywords: Keywords = None,
    explain: Explain = False,
    alignment: AlignmentFile = None,
    cross_check: CrossCheck = False,
    per_recording: PerRecording = False,
    seed: Seed = 0,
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
    output_format: ResultFormat = None,
    output: Output = None,
) -> None:
    """Measure transcripts against a reference, compare them, and gate on the result."""
    from mtp_core.scoring.equivalence_list import read_equivalences
    from mtp_core.scoring.errors.keyword_list import read_keywords
    from mtp_core.scoring.planning import plan

    files = files or []
    # A bare 0 needs no system's name: it keeps every clock as it is.
    keeps_clocks = len(files) != 2 and any(map(is_zero_offset, offset or []))
    if keeps_clocks:
        offset = [text for text in offset or [] if not is_zero_offset(text)]
    if (pairs and (files or offset or source_format)) or (not pairs and len(files) < 2):
        raise UsageError(
            "give a reference and at least one hypothesis; or `--pairs`, without files, `--from` or an `--offset` but 0"
        )
    for destination in output, alignment:
        keep_inputs(destination, [*files, pairs, uem, keywords, equivalences, baseline])
    if alignment:
        check_alignment_path(alignment, output)
    gates = gates_of(at_most, at_least, baseline, tolerance, "score_result")
    with worker_pool(jobs) as executor, progress_bar("Scoring") as progress:
        options: ScoringOptions = {
            "metrics": metrics_to_compute(metric, gates),
            "normalize": normalize,
            "unit": unit,
            "equivalences": equivalences and read_equivalences(equivalences, encoding),
            "collar_total_s": collar_total,
            "skip_overlap": skip_overlap,
            "uem": uem,
            "word_collar_s": word_collar,
            "optional_words": optional_words,
            "hypothesis_alternatives": hypothesis_alternatives,
            "find_offsets": not keeps_clocks,
            "keywords": keywords and read_keywords(keywords, encoding),
            "explain": explain,
            "alignment": alignment is not None,
            "cross_check": cross_check,
            "executor": executor,
            "progress": progress,
        }
        options |= max_pause_option(max_pause)
        scoring = plan(lenient=lenient, **options).following(gates["baseline"])
        if pairs:
            corpora = scoring.corpora_of_pairs(pairs, lenient=lenient, encoding=encoding)
        else:
            offsets = _offsets(offset or [], system_names(files[1:]))
            read = partial(mtp_core.read_transcript, lenient=lenient, encoding=encoding)
            reference, hypotheses = read(files[0]), [read(file, format=source_format) for file in files[1:]]
            corpora = (
                scoring.corpus_of_transcripts(reference, hypothesis, name=name, offset_s=offset_s)
                for hypothesis, (name, offset_s) in zip(hypotheses, offsets.items(), strict=True)
            )
        systems = [scoring.scorer.score(corpus) for corpus in corpora]
    for system in systems:
        for inputs in system.inputs.values():
            for destination in output, alignment:
                keep_inputs(destination, [inputs["reference"], inputs["hypothesis"]])

    result = as_saved(
        mtp_core.compare(
            systems, seed=seed, gate_systems=gate_systems, against=against, shared_meetings=shared_meetings, **gates
        ),
        output,
    )
    if alignment:
        write_alignment(alignment, systems)
    if output:
        content = score_output.render(result, saved_format(output_format, output), per_recording=per_recording)
        save_output(output, content)
    echo(score_output.render(result, printed_format(output_format, output), per_recording=per_recording))
    note_remarks(result)
    if not result["passed"]:
        raise typer.Exit(FAILED)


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
