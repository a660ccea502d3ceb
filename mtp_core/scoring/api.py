"""`score` and `score_pairs`."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from functools import cache
from pathlib import Path, PurePath
from typing import Any, TypedDict, Unpack

from mtp_core.errors import UsageError
from mtp_core.files import PathLike
from mtp_core.metrics.assignment import Array
from mtp_core.scoring.pair import Pair, Side
from mtp_core.scoring.pairing import (
    digest,
    is_one_recording,
    pair_up,
    reference_digest,
    sides_of,
    some,
    stretches_of,
    with_regions,
)
from mtp_core.scoring.pairs_file import PairRow, read_pairs
from mtp_core.scoring.run import Progress, Run, choose_metrics
from mtp_core.scoring.scores import Scores
from mtp_core.scoring.settings import Settings, microseconds
from mtp_core.transcripts.findings import Notice, refusal
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.transcript import Transcript
from mtp_core.wording import check_choice, listing, printable


class Options(TypedDict, total=False):
    metrics: Iterable[str] | None
    normalize: str
    unit: str
    collar_total_s: float
    skip_overlap: bool
    uem: Any
    word_collar_s: float
    explain: bool
    cross_check: bool
    executor: Executor | None
    progress: Progress | None


def score(
    reference: Any,
    hypothesis: Any,
    *,
    name: str | None = None,
    offset_s: float | None = None,
    speaker_map: Mapping[str, str] | None = None,
    **options: Unpack[Options],
) -> Scores:
    """Score one system against a reference.

    Args:
        reference: A Transcript, or anything that `read_transcript` takes.
        hypothesis: The same. Recordings pair by id; two files with one recording each pair whatever their ids.
        name: The system's name. By default, the stem of the hypothesis's file.
        offset_s: Seconds to add to every time of the hypothesis.
        speaker_map: The true names of the hypothesis's speakers. Only `sa_wer` uses them.
        metrics: The metrics' names. By default, or with `default` among them, the cheap ones that the inputs support.
        normalize: `basic` (the default), `none` or `whisper_english`.
        unit: `word` (the default), or `char` for scripts that put no spaces between words.
        collar_total_s: The whole width of the time that is not scored around each reference boundary; default 0.
        skip_overlap: Score no time in which two reference speakers talk.
        uem: The regions that DER, JER and attribution score: a UEM file, or its Transcript. By default, all time.
        word_collar_s: How far apart two words may be in tcpWER and tcORC-WER; default 5.
        explain: Add the word alignment, the commonest confusions and the errors by speaker.
        cross_check: Compute WER, CER, DER and JER again with jiwer and pyannote.metrics.
        executor: Scores the recordings, which are independent. By default they run here, one after another.
        progress: Is called with the number of recordings done, and of all.

    Raises:
        DataError: A transcript is damaged, or the hypothesis has a recording that the reference lacks.
        UsageError: An option has no such value.
    """
    run, regions = _prepare(**_known(options))
    reference, hypothesis = _transcript(reference), _transcript(hypothesis)
    offset = None if offset_s is None else microseconds("the offset", offset_s, may_be_negative=True)
    said = sides_of(reference, with_text=run.reads_words)
    heard = sides_of(hypothesis, with_text=run.reads_words, offset=offset, speaker_map=speaker_map)
    if len(said) == len(heard) == 1 and is_one_recording(reference) and is_one_recording(hypothesis):
        heard = dict(zip(said, heard.values(), strict=True))
    pairs = with_regions(pair_up(said, heard, regions), regions, stretches_of(reference.unscored))
    findings = [*reference.findings, *hypothesis.findings, *_unused(speaker_map, hypothesis)]
    return run.score(
        name or PurePath(hypothesis.path).stem or hypothesis.path, pairs, findings, reference_digest([reference])
    )


def score_pairs(
    path: PathLike, *, lenient: bool = False, encoding: str | None = None, **options: Unpack[Options]
) -> list[Scores]:
    """Score each system of a pairs file on all its meetings. The options are as for `score` and `read_transcript`."""
    run, regions = _prepare(**_known(options))
    rows = read_pairs(path, encoding)
    read = cache(lambda file: read_transcript(file, lenient=lenient, encoding=encoding))

    def recording(file: Path, row: PairRow) -> Transcript:
        transcript: Transcript = read(file)
        if len(transcript.recordings) > 1 and row.meeting not in transcript.recordings:
            message = f"{printable(str(file))} holds {some(transcript.recordings)}; `meeting` must name one"
            raise refusal(os.fspath(path), "pairs-file", message, row.line)
        return transcript.select(row.meeting) if len(transcript.recordings) > 1 else transcript

    references = {row.meeting: recording(row.reference, row) for row in rows if row.reference}
    said = {id_: _only(sides_of(own, with_text=run.reads_words)) for id_, own in sorted(references.items())}
    unscored = {id_: times for id_, own in references.items() for times in stretches_of(own.unscored).values()}
    tags: dict[str, set[str]] = {meeting: set() for meeting in said}
    for row in rows:
        tags[row.meeting].update(row.tags)
    systems = []
    for system in dict.fromkeys(row.system for row in rows):
        heard, findings = {}, [finding for own in references.values() for finding in own.findings]
        for row in rows:
            if row.system == system and row.hypothesis:
                own = recording(row.hypothesis, row)
                sides = sides_of(own, with_text=run.reads_words, offset=row.offset, speaker_map=row.speaker_map)
                heard[row.meeting] = _only(sides)
                findings += [*own.findings, *_unused(row.speaker_map, own)]
        pairs = [
            Pair(recording=id_, reference=side, hypothesis=heard.get(id_, Side()), tags=tuple(sorted(tags[id_])))
            for id_, side in said.items()
        ]
        systems.append(
            run.score(
                system,
                with_regions(pairs, regions, unscored),
                list(dict.fromkeys(findings)),
                reference_digest(references[id_] for id_ in said),
            )
        )
    return systems


def _known(options: Options) -> Options:
    for name in options:
        check_choice("option", name, Options.__annotations__)
    return options


def _prepare(
    *,
    metrics: Iterable[str] | None = None,
    normalize: str = "basic",
    unit: str = "word",
    collar_total_s: float = 0,
    skip_overlap: bool = False,
    uem: Any = None,
    word_collar_s: float = 5,
    explain: bool = False,
    cross_check: bool = False,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> tuple[Run, dict[str, Array] | None]:
    named, with_defaults = choose_metrics(metrics)
    regions = None
    if uem is not None:
        uem = uem if isinstance(uem, Transcript) else read_transcript(uem, format="uem")
        if uem.format != "uem":
            raise UsageError(f"{printable(uem.path)} is {uem.format}, not a UEM")
        regions = stretches_of(uem.frame)
    settings = Settings(
        normalize=normalize,
        unit=unit,
        collar_total=microseconds("the collar", collar_total_s),
        skip_overlap=skip_overlap,
        word_collar=microseconds("the word collar", word_collar_s),
        region=digest(regions),
        explain=explain,
        cross_check=cross_check,
    )
    return Run(
        settings=settings, named=named, with_defaults=with_defaults, executor=executor, progress=progress
    ), regions


def _transcript(source: Any) -> Transcript:
    return source if isinstance(source, Transcript) else read_transcript(source)


def _only(sides: dict[str, Side]) -> Side:
    (side,) = sides.values()
    return side


def _unused(speaker_map: Mapping[str, str] | None, hypothesis: Transcript) -> list[Notice]:
    unused = [str(label) for label in speaker_map or () if str(label) not in hypothesis.frame["speaker"]]
    message = f"the speaker map names {listing(unused)}, who never speak" if unused else ""
    return [Notice(rule="speaker-map", path=hypothesis.path, message=message)] if unused else []
