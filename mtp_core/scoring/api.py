"""`score` and `score_pairs`."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any, TypedDict, Unpack

from mtp_core.base.files import PathLike
from mtp_core.base.progress import Progress
from mtp_core.base.wording import check_choice
from mtp_core.scoring.corpus import Corpus
from mtp_core.scoring.equivalence_list import EquivalenceSource
from mtp_core.scoring.errors.keywords import KeywordSource
from mtp_core.scoring.planning import ScoringPlan, plan
from mtp_core.scoring.runs import read_system
from mtp_core.scoring.scores import Scores
from mtp_core.transcripts.reading import TranscriptSource, transcript_or_prose


class ScoringOptions(TypedDict, total=False):
    metrics: Iterable[str] | None
    normalize: str | None
    unit: str | None
    equivalences: EquivalenceSource | None
    collar_total_s: float
    skip_overlap: bool
    max_pause_s: float | None
    uem: TranscriptSource | None
    word_collar_s: float
    optional_words: bool
    hypothesis_alternatives: bool
    find_offsets: bool
    keywords: KeywordSource | None
    explain: bool
    alignment: bool
    cross_check: bool
    executor: Executor | None
    progress: Progress | None


def score(
    reference: TranscriptSource,
    hypothesis: TranscriptSource,
    *,
    name: str | None = None,
    offset_s: float | None = None,
    speaker_map: Mapping[str, str] | None = None,
    lenient: bool = False,
    encoding: str | None = None,
    **options: Unpack[ScoringOptions],
) -> Scores:
    """Score one system against a reference.

    Args:
        reference: A Transcript, or anything that `read_transcript` takes. Bytes may be plain text.
        hypothesis: The same. Recordings pair by id; two files with one recording each pair whatever their ids.
        name: The system's name. By default, the stem of the hypothesis's file. In a run, it chooses the system.
        offset_s: Seconds to add to every time of the hypothesis. By default, the shift that the words show, if any.
        speaker_map: The true names of the hypothesis's speakers. Only `sa_wer` uses them.
        lenient: Score a transcript that seems misread, as it was read.
        encoding: The encoding of files that are not Unicode.
        metrics: The metrics' names. By default, or with `default` among them, the cheap ones that the inputs support.
        normalize: `auto` (the default), `basic`, `english`, `none` or `whisper_english`. `auto` is `english` for an
            English reference, and otherwise `basic`.
        unit: `word`, `char`, or `mixed`: words, but characters in scripts that have no spaces. By default `word`, or
            `mixed` where `auto` finds such a script.
        equivalences: Spellings that count as the same: a file with lines such as `Kubernetes = k8s`, or the groups.
        collar_total_s: The whole width of the time that is not scored around each reference boundary; default 0.
        skip_overlap: Score no time in which two reference speakers talk.
        max_pause_s: In time metrics, a longer pause between timed words is silence; default 0.75. With None, each span
            is speech from its start to its end.
        uem: The regions that DER, JER and attribution score: a UEM file, or its Transcript. By default, all time.
        word_collar_s: How far apart two words may be in tcpWER and tcORC-WER; default 5.
        optional_words: A word in round brackets, such as `(um)`, may be left out with no error, as in `sclite -D`.
        hypothesis_alternatives: Take the best of a hypothesis's alternatives, as sclite does, and not the first.
        find_offsets: Move a hypothesis whose words show a constant shift of 2 s or more; default true.
        keywords: A file with a name or a phrase on each line, or a list of them. It adds the keyword metrics.
        explain: Say where the word errors are. To the default metrics it adds those of numbers, negations and the like.
        alignment: Keep the word alignment as the frame `Scores.alignment`, as `explain` does too.
        cross_check: Compute WER, CER, DER and JER again with jiwer and pyannote.metrics.
        executor: Scores the recordings, which are independent. By default they run here, one after another.
        progress: Is called with the number of recordings done, and of all.

    Raises:
        DataError: A transcript is damaged, or the hypothesis has a recording that the reference lacks.
        UsageError: An option has no such value.
    """
    scoring = plan(lenient=lenient, encoding=encoding, **known_options(options, score))
    said = transcript_or_prose(reference, encoding)
    heard = read_system(hypothesis, name, lenient=lenient, encoding=encoding)
    corpus_of = partial(
        ScoringPlan.corpus_of_transcripts,
        reference=said,
        hypothesis=heard.transcript,
        name=name or heard.name,
        offset_s=heard.offset_s if offset_s is None else offset_s,
        speaker_map=speaker_map,
    )
    return scored(scoring, corpus_of(scoring), corpus_of)


def score_pairs(
    path: PathLike, *, lenient: bool = False, encoding: str | None = None, **options: Unpack[ScoringOptions]
) -> list[Scores]:
    """Score each system of a pairs file on all its meetings.

    Args:
        path: A CSV file with the columns `meeting`, `system`, `reference` and `hypothesis`.
        lenient: Go on past damage in a transcript, and score one that seems misread.
        encoding: The encoding of files that are not Unicode.
        options: As for `score`: `metrics`, `normalize`, `unit`, `equivalences`, `collar_total_s`, `skip_overlap`,
            `max_pause_s`, `uem`, `word_collar_s`, `optional_words`, `hypothesis_alternatives`, `find_offsets`,
            `keywords`, `explain`, `alignment`, `cross_check`, `executor` and `progress`.
    """
    scoring = plan(encoding=encoding, **known_options(options, score_pairs))
    corpora = scoring.corpora_of_pairs(path, lenient=lenient, encoding=encoding)
    read_again = partial(_corpus_of_system, path=path, lenient=lenient, encoding=encoding)
    return [scored(scoring, corpus, partial(read_again, system=corpus.name)) for corpus in corpora]


def _corpus_of_system(
    scoring: ScoringPlan, *, path: PathLike, system: str, lenient: bool, encoding: str | None
) -> Corpus:
    (corpus,) = scoring.corpora_of_pairs(path, lenient=lenient, encoding=encoding, systems=[system])
    return corpus


def scored(scoring: ScoringPlan, corpus: Corpus, corpus_of: Callable[[ScoringPlan], Corpus]) -> Scores:
    """`compare` meets the baseline only later, when the caller's executor may be closed."""
    later = replace(scoring, scorer=replace(scoring.scorer, executor=None, progress=None))
    return replace(scoring.scorer.score(corpus), _like_baseline=partial(like_baseline, later, corpus_of))


def like_baseline(
    scoring: ScoringPlan, corpus_of: Callable[[ScoringPlan], Corpus], baseline: Mapping[str, Any]
) -> Scores:
    scoring = scoring.following(baseline)
    return scoring.scorer.score(corpus_of(scoring))


def known_options(options: ScoringOptions, function: Callable[..., object]) -> ScoringOptions:
    """A misspelt name may also have meant one of the function's own keywords."""
    for name in options:
        check_choice("option", name, [*ScoringOptions.__annotations__, *(function.__kwdefaults__ or ())])
    return options
