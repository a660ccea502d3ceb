"""`score` and `score_pairs`."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import TypedDict, Unpack

from mtp_core.base.files import PathLike
from mtp_core.base.progress import Progress
from mtp_core.base.wording import check_choice
from mtp_core.scoring.errors.keyword_list import KeywordSource
from mtp_core.scoring.planning import plan
from mtp_core.scoring.scores import Scores
from mtp_core.transcripts.reading import TranscriptSource


class ScoringOptions(TypedDict, total=False):
    metrics: Iterable[str] | None
    normalize: str
    unit: str
    collar_total_s: float
    skip_overlap: bool
    max_pause_s: float | None
    uem: TranscriptSource | None
    word_collar_s: float
    optional_words: bool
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
    **options: Unpack[ScoringOptions],
) -> Scores:
    """Score one system against a reference.

    Args:
        reference: A Transcript, or anything that `read_transcript` takes. Bytes may be plain text.
        hypothesis: The same. Recordings pair by id; two files with one recording each pair whatever their ids.
        name: The system's name. By default, the stem of the hypothesis's file.
        offset_s: Seconds to add to every time of the hypothesis.
        speaker_map: The true names of the hypothesis's speakers. Only `sa_wer` uses them.
        metrics: The metrics' names. By default, or with `default` among them, the cheap ones that the inputs support.
        normalize: `basic` (the default), `english`, `none` or `whisper_english`.
        unit: `word` (the default), or `char` for scripts that put no spaces between words.
        collar_total_s: The whole width of the time that is not scored around each reference boundary; default 0.
        skip_overlap: Score no time in which two reference speakers talk.
        max_pause_s: In time metrics, a longer pause between timed words is silence; default 0.75. With None, each span
            is speech from its start to its end.
        uem: The regions that DER, JER and attribution score: a UEM file, or its Transcript. By default, all time.
        word_collar_s: How far apart two words may be in tcpWER and tcORC-WER; default 5.
        optional_words: A word in round brackets, such as `(um)`, may be left out with no error, as in `sclite -D`.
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
    scoring = plan(**known_options(options))
    corpus = scoring.corpus_of_transcripts(reference, hypothesis, name=name, offset_s=offset_s, speaker_map=speaker_map)
    return scoring.scorer.score(corpus)


def score_pairs(
    path: PathLike, *, lenient: bool = False, encoding: str | None = None, **options: Unpack[ScoringOptions]
) -> list[Scores]:
    """Score each system of a pairs file on all its meetings.

    Args:
        path: A CSV file with the columns `meeting`, `system`, `reference` and `hypothesis`.
        lenient: Go on past damage in a transcript.
        encoding: The encoding of files that are not Unicode.
        options: As for `score`: `metrics`, `normalize`, `unit`, `collar_total_s`, `skip_overlap`, `uem`,
            `word_collar_s`, `optional_words`, `keywords`, `explain`, `alignment`, `cross_check`, `executor`,
            `max_pause_s` and `progress`.
    """
    scoring = plan(**known_options(options))
    corpora = scoring.corpora_of_pairs(path, lenient=lenient, encoding=encoding)
    return [scoring.scorer.score(corpus) for corpus in corpora]


def known_options(options: ScoringOptions) -> ScoringOptions:
    for name in options:
        check_choice("option", name, ScoringOptions.__annotations__)
    return options
