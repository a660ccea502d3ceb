"""The flags that say how transcripts are scored."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mtp_cli.measuring import Gates
from mtp_cli.options import completer
from mtp_core.base.errors import UsageError
from mtp_core.base.wording import quote
from mtp_core.results.metrics import SPEECH, metrics_of
from mtp_models.dicts.score_result import NormalizerName, TokenUnit

if TYPE_CHECKING:
    from mtp_core.scoring.api import ScoringOptions

SPEECH_METRICS = list(metrics_of(SPEECH))


@dataclass(frozen=True, kw_only=True)
class ScoringFlags:
    metric: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            autocompletion=completer(lambda: SPEECH_METRICS),
            help=f"{', '.join(SPEECH_METRICS[:-1])} or {SPEECH_METRICS[-1]}. "
            "Repeatable. Without it, or with `default`, the cheap ones that the inputs support.",
        ),
    ] = None
    normalize: Annotated[
        NormalizerName | None,
        typer.Option(
            help="What counts as the same word. By default the baseline's, or auto: english for English, else basic."
        ),
    ] = None
    unit: Annotated[
        TokenUnit | None,
        typer.Option(help="mixed counts words, but characters in scripts without spaces; auto chooses it for them."),
    ] = None
    equivalences: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Spellings that count as the same, in lines such as Kubernetes = k8s."),
    ] = None
    collar_total: Annotated[
        float, typer.Option(metavar="S", help="The whole width of DER's collar: the usual 0.25 s a side is 0.5.")
    ] = 0
    skip_overlap: Annotated[bool, typer.Option("--skip-overlap", help="Leave overlapping speech out of DER.")] = False
    max_pause: Annotated[
        str | None,
        typer.Option(
            metavar="S|off", help="In DER, a longer pause between words is silence: 0.75. off scores whole spans."
        ),
    ] = None
    uem: Annotated[Path | None, typer.Option(metavar="FILE", help="The regions that DER and JER score.")] = None
    word_collar: Annotated[float, typer.Option(metavar="S", help="The collar of tcpWER and tcORC-WER, a side.")] = 5
    optional_words: Annotated[
        bool, typer.Option("--optional-words", help="A word in round brackets may be left out, as with sclite -D.")
    ] = False
    hypothesis_alternatives: Annotated[
        bool,
        typer.Option(
            "--hypothesis-alternatives",
            help="Take the best of a hypothesis's { a / b }, as sclite does, not the first.",
        ),
    ] = False
    keywords: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A name or a phrase on each line. Adds keyword precision, recall and F1."),
    ] = None
    explain: Annotated[
        bool,
        typer.Option("--explain", help="Show what goes wrong: numbers, names, speakers, invented and dropped speech."),
    ] = False
    cross_check: Annotated[
        bool, typer.Option("--cross-check", help="Fail unless jiwer and pyannote.metrics get the same numbers.")
    ] = False
    per_recording: Annotated[
        bool, typer.Option("--per-recording", help="Give each recording a row, in a table or in CSV.")
    ] = False
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The seed of the bootstrap.")] = 0

    def options(self, gates: Gates, encoding: str | None = None) -> "ScoringOptions":
        from mtp_core.scoring.equivalence_list import read_equivalences
        from mtp_core.scoring.errors.keywords import read_keywords

        options: ScoringOptions = {
            "metrics": self._metrics_to_compute(gates),
            "normalize": self.normalize,
            "unit": self.unit,
            "equivalences": self.equivalences and read_equivalences(self.equivalences, encoding),
            "collar_total_s": self.collar_total,
            "skip_overlap": self.skip_overlap,
            "uem": self.uem,
            "word_collar_s": self.word_collar,
            "optional_words": self.optional_words,
            "hypothesis_alternatives": self.hypothesis_alternatives,
            "keywords": self.keywords and read_keywords(self.keywords, encoding),
            "explain": self.explain,
            "cross_check": self.cross_check,
        }
        if self.max_pause is not None:  # Otherwise a baseline can supply its own.
            options["max_pause_s"] = _seconds_or_off(self.max_pause)
        return options

    def _metrics_to_compute(self, gates: Gates) -> list[str]:
        """The metrics that `--metric` names, and those that a gate needs."""
        metrics = [name.strip() for names in self.metric or ["default"] for name in names.split(",")]
        gated = [name.partition("@")[0] for name in (*gates["at_most"], *gates["at_least"])]
        if gates["baseline"] and not self.metric:
            gated += [row["metric"] for row in gates["baseline"]["measurements"] if row["value"] is not None]
        return metrics + [name for name in dict.fromkeys(gated) if name in SPEECH_METRICS]


def _seconds_or_off(given: str) -> float | None:
    try:
        return None if given == "off" else float(given)
    except ValueError:
        raise UsageError(f"`--max-pause` takes seconds or `off`, not {quote(given)}") from None


def is_zero_offset(given: str) -> bool:
    return bool(re.fullmatch(r"[-+]?0+(?:[.,:]0*)* ?s?", given.strip()))
