"""The flags that say how transcripts are scored."""

import re
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mtp_cli.options import completer
from mtp_cli.result_options import GateOptions
from mtp_core.base.errors import UsageError
from mtp_core.base.wording import quote
from mtp_core.results.metrics import SPEECH, metrics_of

if TYPE_CHECKING:
    from mtp_core.scoring.api import ScoringOptions

SPEECH_METRICS = list(metrics_of(SPEECH))

Metrics = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        autocompletion=completer(lambda: SPEECH_METRICS),
        help=f"{', '.join(SPEECH_METRICS[:-1])} or {SPEECH_METRICS[-1]}. "
        "Repeatable. Without it, or with `default`, the cheap ones that the inputs support.",
    ),
]
Normalize = Annotated[
    Literal["auto", "basic", "english", "none", "whisper_english"] | None,
    typer.Option(
        help="What counts as the same word. By default the baseline's, or auto: english for English, else basic."
    ),
]
Unit = Annotated[
    Literal["word", "char", "mixed"] | None,
    typer.Option(help="mixed counts words, but characters in scripts without spaces; auto chooses it for them."),
]
Equivalences = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Spellings that count as the same, in lines such as Kubernetes = k8s."),
]
CollarTotal = Annotated[
    float, typer.Option(metavar="S", help="The whole width of DER's collar: the usual 0.25 s a side is 0.5.")
]
SkipOverlap = Annotated[bool, typer.Option("--skip-overlap", help="Leave overlapping speech out of DER.")]
MaxPause = Annotated[
    str | None,
    typer.Option(
        metavar="S|off", help="In DER, a longer pause between words is silence: 0.75. off scores whole spans."
    ),
]
Uem = Annotated[Path | None, typer.Option(metavar="FILE", help="The regions that DER and JER score.")]
WordCollar = Annotated[float, typer.Option(metavar="S", help="The collar of tcpWER and tcORC-WER, a side.")]
OptionalWords = Annotated[
    bool, typer.Option("--optional-words", help="A word in round brackets may be left out, as with sclite -D.")
]
HypothesisAlternatives = Annotated[
    bool,
    typer.Option(
        "--hypothesis-alternatives", help="Take the best of a hypothesis's { a / b }, as sclite does, not the first."
    ),
]
Keywords = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A name or a phrase on each line. Adds keyword precision, recall and F1."),
]
Explain = Annotated[
    bool, typer.Option("--explain", help="Show what goes wrong: numbers, names, speakers, invented and dropped speech.")
]
AlignmentFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write a row for each aligned word, as .csv or .parquet.")
]
CrossCheck = Annotated[
    bool, typer.Option("--cross-check", help="Fail unless jiwer and pyannote.metrics get the same numbers.")
]
PerRecording = Annotated[bool, typer.Option("--per-recording", help="Add a table of the recordings.")]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="The seed of the bootstrap.")]


def metrics_to_compute(flags: list[str] | None, gates: GateOptions) -> list[str]:
    """The metrics that `--metric` names, and those that a gate needs."""
    metrics = [name.strip() for names in flags or ["default"] for name in names.split(",")]
    gated = [name.partition("@")[0] for name in (*gates["at_most"], *gates["at_least"])]
    metrics += [name for name in gated if name in SPEECH_METRICS]
    if gates["baseline"] and not flags:
        for system in gates["baseline"]["systems"]:
            metrics += [metric_id for metric_id, score in system["metrics"].items() if score["rate"] is not None]
    return metrics


@contextmanager
def worker_pool(jobs: int) -> Iterator[Executor | None]:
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


def is_zero_offset(given: str) -> bool:
    return bool(re.fullmatch(r"[-+]?0+(?:[.,:]0*)* ?s?", given.strip()))


def max_pause_option(given: str | None) -> "ScoringOptions":
    """Empty without the flag, so that a baseline can supply its own."""
    if given is None:
        return {}
    try:
        return {"max_pause_s": None if given == "off" else float(given)}
    except ValueError:
        raise UsageError(f"`--max-pause` takes seconds or `off`, not {quote(given)}") from None
