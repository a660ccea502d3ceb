"""From a caller's inputs to the corpus of each system, with the recipe by which to score it again."""

import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from types import EllipsisType
from typing import Any, cast

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, file_digest, real_path
from mtp_core.base.findings import Finding
from mtp_core.base.garbage_collection import garbage_collection_paused
from mtp_core.base.json_values import JsonObject
from mtp_core.base.progress import Progress
from mtp_core.base.wording import listing, printable, quote
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.language import are_english, has_unspaced_script
from mtp_core.scoring import clocks
from mtp_core.scoring.baseline_settings import settings_of
from mtp_core.scoring.corpus import DEFAULT, Corpus, CorpusScorer, choose_metrics
from mtp_core.scoring.equivalence_list import EquivalenceSource, read_equivalences
from mtp_core.scoring.errors.keywords import KeywordSource, check_keywords, read_keywords
from mtp_core.scoring.listed_files import ListedFiles, as_listed, joined_transcript, sources_of_meetings
from mtp_core.scoring.pair import Pair, Side, speller
from mtp_core.scoring.pairing import (
    check_recording_count,
    digest_of_each_in_turn,
    in_order_of,
    is_one_recording,
    pair_up,
    reference_digest,
    region_digest,
    sides_of,
    stretches_of,
    with_regions,
)
from mtp_core.scoring.pairs_file import read_pairs
from mtp_core.scoring.runs import source_again
from mtp_core.scoring.settings import AUTO, ScoreSettings, microseconds, seconds_or_none
from mtp_core.transcripts.parts import Part
from mtp_core.transcripts.reading import (
    TranscriptSource,
    input_file,
    read_again,
    read_transcript,
    transcript_or_prose,
)
from mtp_core.transcripts.times import SECOND
from mtp_core.transcripts.transcript import Transcript, as_reference, digests_of
from mtp_core.transcripts.word_turns import MAX_PAUSE
from mtp_models.dicts.score_result import ScoreOptions, ScoreRecipe


@dataclass(frozen=True)
class ScoringPlan:
    scorer: CorpusScorer
    uem: Transcript | None
    regions: dict[str, Array] | None
    is_lenient: bool
    open_settings: frozenset[str]
    """Those that the caller left to mtp. A baseline supplies its own."""

    def following(self, baseline: Mapping[str, Any] | None) -> "ScoringPlan":
        """With the settings of an earlier result in place of the open ones, so that the two can be compared."""
        if baseline is None:
            return self
        earlier = {name: value for name, value in settings_of(baseline).items() if name in self.open_settings}
        return replace(self, scorer=replace(self.scorer, settings=replace(self.scorer.settings, **earlier)))

    # The pairs hold no cycles, yet the collector scans them as they pile up.
    @garbage_collection_paused()
    def corpus_of_transcripts(
        self,
        reference: TranscriptSource,
        hypothesis: TranscriptSource,
        *,
        name: str | None = None,
        offset_s: float | None = None,
        speaker_map: Mapping[str, str] | None = None,
    ) -> Corpus:
        reference, hypothesis = as_reference(transcript_or_prose(reference)), transcript_or_prose(hypothesis)
        offset = None
        if offset_s is not None:
            offset = microseconds("the offset", offset_s, may_be_negative=True)
        said = self._sides(reference)
        heard = self._sides(in_order_of(reference, hypothesis), offset, speaker_map)
        if len(said) == len(heard) == 1 and is_one_recording(reference) and is_one_recording(hypothesis):
            heard = dict(zip(said, heard.values(), strict=True))

        # A transcript that was read leniently is scored leniently.
        files = input_file(reference), input_file(hypothesis)
        is_lenient = self.is_lenient or any(file and file["lenient"] for file in files)
        pairs = self.examined(pair_up(said, heard, self.regions))
        pairs = self.placed(with_regions(pairs, self.regions, stretches_of(reference.unscored)))

        recipe = self.recipe([reference, hypothesis], pairs, is_lenient=is_lenient)
        recipe["reference"] = input_file(reference)
        recipe["hypothesis"] = input_file(hypothesis)
        recipe["offset_s"] = seconds_or_none(offset)
        recipe["speaker_map"] = {str(label): str(true_name) for label, true_name in (speaker_map or {}).items()}
        is_repeatable = recipe["reference"] and recipe["hypothesis"] and self._is_uem_repeatable
        return Corpus(
            name=name or PurePath(hypothesis.path).stem or hypothesis.path,
            pairs=pairs,
            is_lenient=is_lenient,
            findings=[
                *reference.findings,
                *hypothesis.findings,
                *_unused_labels(speaker_map, heard.values(), hypothesis.path),
            ],
            reference_digest=reference_digest([reference]),
            recipe=recipe if is_repeatable else None,
        )

    def corpora_of_pairs(
        self, path: PathLike, *, lenient: bool, encoding: str | None, systems: Iterable[str] | None = None
    ) -> Iterator[Corpus]:
        """The corpus of each of the systems; by default, of every system in the file."""
        rows = read_pairs(path, encoding)
        check_recording_count(os.fspath(path), len({row.meeting for row in rows}))
        files = ListedFiles(path, lenient=lenient, encoding=encoding)
        references = {row.meeting: files.recording(row.reference, row) for row in rows if row.reference}
        meetings = sorted(references)
        reference = as_reference(joined_transcript(references))
        said, digest = self._sides(reference), digest_of_each_in_turn(reference)
        tags: dict[str, set[str]] = {meeting: set() for meeting in meetings}
        for row in rows:
            tags[row.meeting].update(row.tags)

        sources = sources_of_meetings(rows, references)
        unheard = [
            Pair(
                recording=meeting,
                reference=said[meeting],
                hypothesis=Side(),
                tags=tuple(sorted(tags[meeting])),
                source=sources[meeting],
            )
            for meeting in meetings
        ]
        unheard = with_regions(self.examined(unheard), self.regions, stretches_of(reference.unscored))
        is_lenient = self.is_lenient or lenient

        for system in systems or dict.fromkeys(row.system for row in rows):
            own = [
                (row, files.recording(row.hypothesis, row)) for row in rows if row.system == system and row.hypothesis
            ]
            heard = self._sides(in_order_of(reference, joined_transcript({row.meeting: part for row, part in own})))
            findings = [finding for part in references.values() for finding in part.findings]
            for row, part in own:
                heard[row.meeting] = as_listed(heard[row.meeting], row)
                findings += [*part.findings, *_unused_labels(row.speaker_map, [heard[row.meeting]], part.path)]
            parts = *references.values(), *(part for _, part in own)
            pairs = self.placed([replace(pair, hypothesis=heard.get(pair.recording, Side())) for pair in unheard])
            yield Corpus(
                name=system,
                pairs=pairs,
                is_lenient=is_lenient,
                findings=list(dict.fromkeys(findings)),
                reference_digest=digest,
                recipe=self._recipe_of_pairs(files, parts, self.recipe([], pairs, is_lenient=is_lenient)),
            )

    def examined(self, pairs: list[Pair]) -> list[Pair]:
        """With the language and the script of each reference, if the settings depend on them."""
        settings = self.scorer.settings
        if not self.scorer.reads_words or AUTO not in (settings.normalize, settings.unit):
            return pairs
        references = [pair.reference.speech.texts for pair in pairs]
        # One unit serves all recordings, since `mixed` counts other scripts by the word.
        is_unspaced = any(has_unspaced_script(" ".join(texts)) for texts in references)
        return [
            replace(pair, is_english=is_english, has_unspaced_script=is_unspaced)
            for pair, is_english in zip(pairs, are_english(references), strict=True)
        ]

    def placed(self, pairs: list[Pair]) -> list[Pair]:
        return [clocks.placed(pair, finds_offset=self.scorer.settings.finds_offsets) for pair in pairs]

    def _sides(
        self, transcript: Transcript, offset: int | None = None, speaker_map: Mapping[str, str] | None = None
    ) -> dict[str, Side]:
        max_pause = self.scorer.settings.max_pause
        return sides_of(transcript, offset=offset, speaker_map=speaker_map, max_pause=max_pause)

    @property
    def _is_uem_repeatable(self) -> bool:
        return self.uem is None or input_file(self.uem) is not None

    def _recipe_of_pairs(self, files: ListedFiles, parts: Iterable[Part], recipe: ScoreRecipe) -> ScoreRecipe | None:
        recipe["pairs"] = input_file(files.pairs_path, lenient=files.lenient, encoding=files.encoding)
        if not (recipe["pairs"] and self._is_uem_repeatable):
            return None
        digests = {origin.path: origin.sha256 for part in parts for origin in part.origins.values()}
        recipe["files"] = digests | recipe["files"] | {os.fspath(files.pairs_path): file_digest(files.pairs_path)}
        return recipe

    def recipe(self, transcripts: list[Transcript], pairs: list[Pair], *, is_lenient: bool) -> ScoreRecipe:
        """The options and the digests. The caller adds where the transcripts came from."""
        recipe: ScoreRecipe = {
            "reference": None,
            "hypothesis": None,
            "pairs": None,
            "uem": None,
            "offset_s": None,
            "speaker_map": {},
            "options": self._options(self.scorer.settings_for(pairs), is_lenient=is_lenient),
            "files": digests_of(*transcripts),
        }
        if self.uem:
            recipe["uem"] = input_file(self.uem)
            recipe["files"] |= digests_of(self.uem)
        keywords = self.scorer.settings.keyword_list
        if keywords and keywords.file:
            recipe["keywords"] = keywords.file
            recipe["files"][keywords.file["path"]] = keywords.sha256
        elif keywords:
            recipe["options"]["keywords"] = list(keywords.lines)
        return recipe

    def _options(self, settings: ScoreSettings, *, is_lenient: bool) -> ScoreOptions:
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
        switches = {
            "optional_words": settings.optional_words,
            "hypothesis_alternatives": settings.hypothesis_alternatives,
            "find_offsets": settings.finds_offsets,
            "lenient": is_lenient,
        }
        options |= {name: True for name, is_on in switches.items() if is_on}
        if settings.equivalences:
            options["equivalences"] = list(map(list, settings.equivalences))
        # The settings have checked `normalize` and `unit` against their choices.
        return cast(ScoreOptions, options)


def plan(
    *,
    metrics: Iterable[str] | None = None,
    normalize: str | None = None,
    unit: str | None = None,
    equivalences: EquivalenceSource | None = None,
    collar_total_s: float = 0,
    skip_overlap: bool = False,
    max_pause_s: float | EllipsisType | None = ...,
    uem: TranscriptSource | None = None,
    word_collar_s: float = 5,
    optional_words: bool = False,
    hypothesis_alternatives: bool = False,
    find_offsets: bool = True,
    lenient: bool = False,
    encoding: str | None = None,
    keywords: KeywordSource | None = None,
    explain: bool = False,
    alignment: bool = False,
    cross_check: bool = False,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> ScoringPlan:
    """Check the options of `score`, and read the UEM, the keywords and the equivalences."""
    named, with_defaults = choose_metrics(metrics, has_keywords=keywords is not None)
    regions = None
    if uem is not None:
        uem = _read_uem(uem, encoding)
        regions = stretches_of(uem.frame)
    open_settings = {name for name, given in (("normalize", normalize), ("unit", unit)) if given is None}
    if equivalences is None:
        open_settings.add("equivalences")
    if max_pause_s is ...:
        open_settings.add("max_pause")
        max_pause_s = MAX_PAUSE / SECOND
    if normalize is None:
        normalize = AUTO
    if unit is None:
        unit = AUTO if normalize == AUTO else "word"
    settings = ScoreSettings(
        normalize=normalize,
        unit=unit,
        equivalences=() if equivalences is None else read_equivalences(equivalences, encoding),
        keyword_list=None if keywords is None else read_keywords(keywords, encoding),
        hypothesis_alternatives=hypothesis_alternatives,
        finds_offsets=find_offsets,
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
    if settings.keyword_list:
        check_keywords(settings.keyword_list, settings.tokenizer)
    scorer = CorpusScorer(
        settings=settings, named=named, with_defaults=with_defaults, executor=executor, progress=progress
    )
    return ScoringPlan(scorer, uem, regions, lenient, frozenset(open_settings))


def corpus_of_recipe(name: str, recipe: ScoreRecipe, bundle: Path | None) -> tuple[CorpusScorer, Corpus]:
    """Read a saved system's inputs again. With a bundle, its pairs file may name nothing outside that."""
    # A saved result may hold members that this release does not know.
    options: JsonObject = {
        key: value for key, value in recipe["options"].items() if key in ScoreOptions.__annotations__
    }
    options = {"max_pause_s": None, "find_offsets": False} | options
    if recipe["uem"]:
        options["uem"] = read_again(recipe["uem"])
    if keywords := recipe.get("keywords"):
        options["keywords"] = read_keywords(keywords["path"], keywords["encoding"])
    scoring = plan(**options)
    if pairs := recipe["pairs"]:
        if bundle:
            read_pairs(pairs["path"], pairs["encoding"], within=real_path(bundle))
        for corpus in scoring.corpora_of_pairs(pairs["path"], lenient=pairs["lenient"], encoding=pairs["encoding"]):
            if corpus.name == name:
                return scoring.scorer, corpus
    if not (recipe["reference"] and recipe["hypothesis"]):
        raise DataError(f"the inputs hold no system {quote(name)}")
    corpus = scoring.corpus_of_transcripts(
        read_again(recipe["reference"]),
        source_again(recipe["hypothesis"], name).transcript,
        name=name,
        offset_s=recipe["offset_s"],
        speaker_map=recipe["speaker_map"],
    )
    return scoring.scorer, corpus


def _read_uem(source: TranscriptSource, encoding: str | None) -> Transcript:
    if not isinstance(source, Transcript):
        return read_transcript(source, format="uem", encoding=encoding)
    if source.format != "uem":
        raise UsageError(f"{printable(source.path)} is {source.format}, not a UEM")
    return source


def _unused_labels(speaker_map: Mapping[str, str] | None, sides: Iterable[Side], path: str) -> Iterator[Finding]:
    if not speaker_map:
        return
    labels = {label for side in sides for label in side.speech.labels}
    as_labelled = speller(labels)
    if unused := [str(label) for label in speaker_map if as_labelled(str(label)) not in labels]:
        message = f"the speaker map names {listing(unused)}, who never speak"
        yield Finding(rule="speaker-map", path=path, message=message)
