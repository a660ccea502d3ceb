"""From a caller's inputs to the corpus of each system, with the recipe by which to score it again."""

import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import cast

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, file_digest, real_path
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import Notice, refusal
from mtp_core.base.progress import Progress
from mtp_core.base.wording import listing, printable, quote
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.tokens import Tokenizer
from mtp_core.scoring.corpus import DEFAULT, Corpus, CorpusScorer, choose_metrics
from mtp_core.scoring.errors.keyword_list import (
    KeywordList,
    KeywordSource,
    keyword_notices,
    normalized_keywords,
    read_keywords,
)
from mtp_core.scoring.pair import Pair, Side
from mtp_core.scoring.pairing import (
    describe_recordings,
    is_one_recording,
    pair_up,
    reference_digest,
    region_digest,
    sides_of,
    spelled_as,
    stretches_of,
    with_regions,
)
from mtp_core.scoring.pairs_file import PairRow, read_pairs
from mtp_core.scoring.settings import ScoreSettings, microseconds, seconds_or_none
from mtp_core.transcripts.reading import TranscriptSource, input_file, read_again, read_transcript, transcript_or_prose
from mtp_core.transcripts.times import SECOND
from mtp_core.transcripts.transcript import Transcript, digests_of
from mtp_core.transcripts.word_turns import MAX_PAUSE
from mtp_models.dicts.score_result import ScoreOptions, ScoreRecipe


@dataclass(frozen=True)
class ScoringPlan:
    scorer: CorpusScorer
    uem: Transcript | None
    regions: dict[str, Array] | None
    keywords: KeywordList | None
    findings: list[Notice]
    """About the options, so every corpus has them."""

    def corpus_of_transcripts(
        self,
        reference: TranscriptSource,
        hypothesis: TranscriptSource,
        *,
        name: str | None = None,
        offset_s: float | None = None,
        speaker_map: Mapping[str, str] | None = None,
    ) -> Corpus:
        reference, hypothesis = transcript_or_prose(reference), transcript_or_prose(hypothesis)
        offset = None
        if offset_s is not None:
            offset = microseconds("the offset", offset_s, may_be_negative=True)
        said = self._sides(reference)
        heard = self._sides(hypothesis, offset, speaker_map)
        if len(said) == len(heard) == 1 and is_one_recording(reference) and is_one_recording(hypothesis):
            heard = dict(zip(said, heard.values(), strict=True))

        recipe = self._recipe([reference, hypothesis])
        recipe["reference"] = input_file(reference)
        recipe["hypothesis"] = input_file(hypothesis)
        recipe["offset_s"] = seconds_or_none(offset)
        recipe["speaker_map"] = {str(label): str(true_name) for label, true_name in (speaker_map or {}).items()}
        is_repeatable = recipe["reference"] and recipe["hypothesis"] and self._is_uem_repeatable
        return Corpus(
            name=name or PurePath(hypothesis.path).stem or hypothesis.path,
            pairs=with_regions(pair_up(said, heard, self.regions), self.regions, stretches_of(reference.unscored)),
            findings=[
                *reference.findings,
                *hypothesis.findings,
                *_unused_labels(speaker_map, hypothesis),
                *self.findings,
            ],
            reference_digest=reference_digest([reference]),
            recipe=recipe if is_repeatable else None,
        )

    def corpora_of_pairs(
        self, path: PathLike, *, lenient: bool, encoding: str | None, systems: Iterable[str] | None = None
    ) -> Iterator[Corpus]:
        """The corpus of each of the systems; by default, of every system in the file."""
        rows = read_pairs(path, encoding)
        files = _ListedFiles(path, lenient=lenient, encoding=encoding)
        references = {row.meeting: files.recording(row.reference, row) for row in rows if row.reference}
        meetings = sorted(references)
        said = {meeting: self._only_side(references[meeting]) for meeting in meetings}
        unscored = {}
        for meeting, reference in references.items():
            for stretches in stretches_of(reference.unscored).values():
                unscored[meeting] = stretches
        tags: dict[str, set[str]] = {meeting: set() for meeting in meetings}
        for row in rows:
            tags[row.meeting].update(row.tags)

        sources = _sources(rows, references)

        for system in systems or dict.fromkeys(row.system for row in rows):
            heard = {}
            transcripts = list(references.values())
            findings = [finding for reference in transcripts for finding in reference.findings]
            for row in rows:
                if row.system == system and row.hypothesis:
                    hypothesis = files.recording(row.hypothesis, row)
                    heard[row.meeting] = self._only_side(hypothesis, row.offset, row.speaker_map)
                    transcripts.append(hypothesis)
                    findings += [*hypothesis.findings, *_unused_labels(row.speaker_map, hypothesis)]
            pairs = [
                Pair(
                    recording=meeting,
                    reference=said[meeting],
                    hypothesis=heard.get(meeting, Side()),
                    tags=tuple(sorted(tags[meeting])),
                    source=sources[meeting],
                )
                for meeting in meetings
            ]
            yield Corpus(
                name=system,
                pairs=with_regions(pairs, self.regions, unscored),
                findings=list(dict.fromkeys([*findings, *self.findings])),
                reference_digest=reference_digest(references[meeting] for meeting in meetings),
                recipe=self._recipe_of_pairs(files, transcripts),
            )

    def _only_side(
        self, transcript: Transcript, offset: int | None = None, speaker_map: Mapping[str, str] | None = None
    ) -> Side:
        (side,) = self._sides(transcript, offset, speaker_map).values()
        return side

    def _sides(
        self, transcript: Transcript, offset: int | None = None, speaker_map: Mapping[str, str] | None = None
    ) -> dict[str, Side]:
        with_text, max_pause = self.scorer.reads_words, self.scorer.settings.max_pause
        return sides_of(transcript, with_text=with_text, offset=offset, speaker_map=speaker_map, max_pause=max_pause)

    @property
    def _is_uem_repeatable(self) -> bool:
        return self.uem is None or input_file(self.uem) is not None

    def _recipe_of_pairs(self, files: "_ListedFiles", transcripts: list[Transcript]) -> ScoreRecipe | None:
        recipe = self._recipe(transcripts)
        recipe["pairs"] = input_file(files.pairs_path, lenient=files.lenient, encoding=files.encoding)
        if not (recipe["pairs"] and self._is_uem_repeatable):
            return None
        recipe["files"][os.fspath(files.pairs_path)] = file_digest(files.pairs_path)
        return recipe

    def _recipe(self, transcripts: list[Transcript]) -> ScoreRecipe:
        """The options and the digests. The caller adds where the transcripts came from."""
        recipe: ScoreRecipe = {
            "reference": None,
            "hypothesis": None,
            "pairs": None,
            "uem": None,
            "offset_s": None,
            "speaker_map": {},
            "options": self._options(),
            "files": digests_of(*transcripts),
        }
        if self.uem:
            recipe["uem"] = input_file(self.uem)
            recipe["files"] |= digests_of(self.uem)
        if self.keywords and self.keywords.file:
            recipe["keywords"] = self.keywords.file
            recipe["files"][self.keywords.file["path"]] = self.keywords.sha256
        elif self.keywords:
            recipe["options"]["keywords"] = list(self.keywords.lines)
        return recipe

    def _options(self) -> ScoreOptions:
        settings = self.scorer.settings
        metrics = list(self.scorer.named)
        if self.scorer.with_defaults:
            metrics.insert(0, DEFAULT)
        options = {
            "metrics": metrics,
            "normalize": settings.normalize,
            "unit": settings.unit,
            "collar_total_s": settings.collar_total / SECOND,
            "skip_overlap": settings.skip_overlap,
            "word_collar_s": settings.word_collar / SECOND,
            "explain": settings.explain,
            "cross_check": settings.cross_check,
        }
        if settings.max_pause is not None:
            options["max_pause_s"] = settings.max_pause / SECOND
        if settings.optional_words:
            options["optional_words"] = True
        # The settings have checked `normalize` and `unit` against their choices.
        return cast(ScoreOptions, options)


class _ListedFiles:
    """The transcripts that a pairs file lists. Each is read once, though many rows may name it."""

    def __init__(self, pairs_path: PathLike, *, lenient: bool, encoding: str | None) -> None:
        self.pairs_path = pairs_path
        self.lenient = lenient
        self.encoding = encoding
        self._transcripts: dict[Path, Transcript] = {}

    def recording(self, file: Path, row: PairRow) -> Transcript:
        if file not in self._transcripts:
            self._transcripts[file] = read_transcript(file, lenient=self.lenient, encoding=self.encoding)
        transcript = self._transcripts[file]
        if len(transcript.recordings) == 1:
            return transcript
        for name in filter(None, (row.meeting, row.source)):
            if recording := spelled_as([name], {id_: id_ for id_ in transcript.recordings}).get(name):
                return transcript.select(recording)
        held = describe_recordings(transcript.recordings)
        message = f"{printable(str(file))} holds {held}; `meeting` must name one"
        raise refusal(os.fspath(self.pairs_path), "pairs-file", message, row.line)


def _sources(rows: list[PairRow], references: Mapping[str, Transcript]) -> dict[str, str]:
    """Each meeting's source. By default, meetings that have the same recording of the same reference file share one."""
    origins = {meeting: (real_path(reference.path), reference.recordings) for meeting, reference in references.items()}
    sources = {row.meeting: row.source for row in rows if row.source}
    by_origin = {origins[meeting]: source for meeting, source in sources.items()}
    for meeting in sorted(references.keys() - sources.keys()):
        sources[meeting] = by_origin.setdefault(origins[meeting], meeting)
    return sources


def plan(
    *,
    metrics: Iterable[str] | None = None,
    normalize: str = "basic",
    unit: str = "word",
    collar_total_s: float = 0,
    skip_overlap: bool = False,
    max_pause_s: float | None = MAX_PAUSE / SECOND,
    uem: TranscriptSource | None = None,
    word_collar_s: float = 5,
    optional_words: bool = False,
    keywords: KeywordSource | None = None,
    explain: bool = False,
    alignment: bool = False,
    cross_check: bool = False,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> ScoringPlan:
    """Check the options of `score`, and read the UEM and the keywords."""
    named, with_defaults = choose_metrics(metrics, has_keywords=keywords is not None)
    regions = None
    if uem is not None:
        uem = _read_uem(uem)
        regions = stretches_of(uem.frame)
    settings = ScoreSettings(
        normalize=normalize,
        unit=unit,
        collar_total=microseconds("the collar", collar_total_s),
        skip_overlap=skip_overlap,
        max_pause=None if max_pause_s is None else microseconds("the longest pause", max_pause_s),
        word_collar=microseconds("the word collar", word_collar_s),
        optional_words=optional_words,
        region=region_digest(regions),
        explain=explain,
        cross_check=cross_check,
        keeps_alignment=alignment,
    )
    keyword_list, findings = None, []
    if keywords is not None:
        keyword_list, tokenizer = read_keywords(keywords), Tokenizer(normalize, unit)
        settings = replace(settings, keywords=normalized_keywords(keyword_list, tokenizer))
        findings = list(keyword_notices(keyword_list, tokenizer))
    scorer = CorpusScorer(
        settings=settings, named=named, with_defaults=with_defaults, executor=executor, progress=progress
    )
    return ScoringPlan(scorer, uem, regions, keyword_list, findings)


def corpus_of_recipe(name: str, recipe: ScoreRecipe) -> tuple[CorpusScorer, Corpus]:
    """Read a saved system's inputs again."""
    # A saved result may hold members that this release does not know.
    options: JsonObject = {
        key: value for key, value in recipe["options"].items() if key in ScoreOptions.__annotations__
    }
    options.setdefault("max_pause_s", None)
    if recipe["uem"]:
        options["uem"] = read_again(recipe["uem"])
    if keywords := recipe.get("keywords"):
        options["keywords"] = read_keywords(keywords["path"], keywords["encoding"])
    scoring = plan(**options)
    if pairs := recipe["pairs"]:
        for corpus in scoring.corpora_of_pairs(pairs["path"], lenient=pairs["lenient"], encoding=pairs["encoding"]):
            if corpus.name == name:
                return scoring.scorer, corpus
    if not (recipe["reference"] and recipe["hypothesis"]):
        raise DataError(f"the inputs hold no system {quote(name)}")
    corpus = scoring.corpus_of_transcripts(
        read_again(recipe["reference"]),
        read_again(recipe["hypothesis"]),
        name=name,
        offset_s=recipe["offset_s"],
        speaker_map=recipe["speaker_map"],
    )
    return scoring.scorer, corpus


def _read_uem(source: TranscriptSource) -> Transcript:
    if not isinstance(source, Transcript):
        return read_transcript(source, format="uem")
    if source.format != "uem":
        raise UsageError(f"{printable(source.path)} is {source.format}, not a UEM")
    return source


def _unused_labels(speaker_map: Mapping[str, str] | None, hypothesis: Transcript) -> Iterator[Notice]:
    if unused := [str(label) for label in speaker_map or () if str(label) not in hypothesis.frame["speaker"]]:
        message = f"the speaker map names {listing(unused)}, who never speak"
        yield Notice(rule="speaker-map", path=hypothesis.path, message=message)
