"""Scoring one system's recordings, and pooling their counts."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property, partial

import polars as pl

from mtp_core.base.errors import UsageError
from mtp_core.base.extras import require_extra
from mtp_core.base.findings import Finding
from mtp_core.base.garbage_collection import garbage_collection_paused
from mtp_core.base.options import option
from mtp_core.base.progress import Progress
from mtp_core.base.wording import check_choice, listing
from mtp_core.metrics.counts import Counts, pooled
from mtp_core.results.metrics import METRICS
from mtp_core.scoring.applicability import caveats, may_be_misread, why_impossible, why_left_out, why_spoiled
from mtp_core.scoring.clocks import clock_notices
from mtp_core.scoring.cross_check import PEERS, cross_check
from mtp_core.scoring.equivalence_list import equivalence_notices
from mtp_core.scoring.errors.keywords import KeywordTally, keyword_notices, keyword_scores
from mtp_core.scoring.explanation import WordErrorDetails, explain, summarise
from mtp_core.scoring.pair import Pair, digest_of_reference
from mtp_core.scoring.pairing import describe_recordings
from mtp_core.scoring.recording import Recording
from mtp_core.scoring.scorers import KEYWORD_METRICS, SCORERS
from mtp_core.scoring.scores import Score, Scores
from mtp_core.scoring.settings import AUTO, ScoreSettings, seconds_or_none
from mtp_models.dicts.score_result import KeywordScore, PeerCheck, RecordingInputs, ScoreRecipe

DEFAULT = "default"


@dataclass(frozen=True, kw_only=True)
class RecordingCounts:
    counts: dict[str, Counts]
    """By metric."""
    self_overlap: list[str]
    """The sides on which one speaker's turns overlap each other."""
    explanation: WordErrorDetails | None
    checks: list[PeerCheck]
    keywords: dict[str, KeywordTally]
    alignment: pl.DataFrame | None


# Nearly all that a recording needs is freed with it, so the collector would scan its words in vain.
@garbage_collection_paused()
def count_errors(pair: Pair, metric_ids: list[str], settings: ScoreSettings) -> RecordingCounts:
    recording = Recording(pair, settings)
    counts = {metric_id: SCORERS[metric_id].count(recording) for metric_id in metric_ids}
    reads_words = [SCORERS[metric_id].reads_words for metric_id in metric_ids]

    self_overlap = []
    if not all(reads_words):
        sides = {"reference": recording.timeline.reference, "hypothesis": recording.timeline.hypothesis}
        self_overlap = [side for side, turns in sides.items() if turns.had_overlap]
    explanation = None
    if settings.explain and any(reads_words):
        explanation = explain(recording)
    checks = []
    if settings.cross_check:
        checks = cross_check(recording, counts)
    keywords = {}
    if any(SCORERS[metric_id].added_by == "keywords" for metric_id in metric_ids):
        keywords = recording.keyword_tallies
    alignment = None
    if (settings.explain or settings.keeps_alignment) and any(reads_words):
        alignment = recording.alignment.frame
    return RecordingCounts(
        counts=counts,
        self_overlap=self_overlap,
        explanation=explanation,
        checks=checks,
        keywords=keywords,
        alignment=alignment,
    )


_Counted = list[tuple[Pair, RecordingCounts]]


@dataclass(frozen=True, kw_only=True)
class Corpus:
    """One system's recordings, each with its reference."""

    name: str
    pairs: list[Pair]
    findings: list[Finding]
    reference_digest: str
    recipe: ScoreRecipe | None
    is_lenient: bool = False
    """Whether a file that seems misread is scored all the same."""


@dataclass(frozen=True, kw_only=True)
class _Selection:
    """The metrics of one corpus."""

    listed: list[str]
    """Those that the result lists: the computed ones and the refused ones."""
    refused: dict[str, str]
    """Those that were named but cannot be computed, each with its reason."""
    left_out: dict[str, str]
    """The default ones that are not computed, each with its reason."""
    spoiled: list[str]
    """Those of the refused ones that only a misread file stands in the way of."""

    @property
    def computed(self) -> list[str]:
        return [metric_id for metric_id in self.listed if metric_id not in self.refused]


@dataclass(frozen=True, kw_only=True)
class CorpusScorer:
    settings: ScoreSettings
    named: list[str]
    """The metrics that were asked for by name."""
    with_defaults: bool
    executor: Executor | None
    progress: Progress | None

    @property
    def reads_words(self) -> bool:
        return self.with_defaults or any(SCORERS[metric_id].reads_words for metric_id in self.named)

    def score(self, corpus: Corpus) -> Scores:
        selection = self._select_metrics(corpus)
        counted = self._count(corpus.pairs, selection.computed)
        by_tag: dict[str, _Counted] = {}
        for pair, counts in counted:
            for tag in pair.tags:
                by_tag.setdefault(tag, []).append((pair, counts))
        checks = [check for _, counts in counted for check in counts.checks]
        variants = self._variants(corpus.pairs)
        signatures = self.signatures_of(variants)
        reads_times = any(SCORERS[metric_id].reads_times for metric_id in selection.computed)
        return Scores(
            name=corpus.name,
            reference_digest=corpus.reference_digest,
            reference_digests={
                pair.recording: digest_of_reference(pair, with_words=self.reads_words) for pair in corpus.pairs
            },
            recipe=corpus.recipe,
            metrics=self._pool(counted, selection),
            left_out={
                metric_id: Score(signature=signatures[metric_id], reason=why)
                for metric_id, why in selection.left_out.items()
            },
            recordings={pair.recording: self._pool([(pair, counts)], selection) for pair, counts in counted},
            tags={tag: self._pool(by_tag[tag], selection) for tag in sorted(by_tag)},
            inputs={pair.recording: _inputs(pair) for pair in corpus.pairs},
            findings=[
                *corpus.findings,
                *dict.fromkeys(notice for settings in variants for notice in _list_notices(settings)),
                *_refusals(selection),
                *clock_notices(corpus.pairs, reads_times=reads_times),
                *caveats(corpus.pairs, selection.computed, self.settings_for(corpus.pairs)),
                *_remarks(counted, selection.computed),
                *_disagreements(counted),
            ],
            explanation=summarise([counts.explanation for _, counts in counted if counts.explanation]),
            cross_check=checks if self.settings.cross_check else None,
            keywords=self._keyword_scores(counted, selection.computed),
            alignment=_joined_alignments(counted),
        )

    def settings_for(self, pairs: list[Pair]) -> ScoreSettings:
        """With what was chosen in place of `auto`, as far as the recordings agree."""
        first, *others = self._variants(pairs)
        return replace(first, normalize=AUTO) if others else first

    def _variants(self, pairs: list[Pair]) -> list[ScoreSettings]:
        """The settings of the recordings, which can differ only in their normaliser."""
        by_normalizer = {settings.normalize: settings for settings in map(self.settings.of, pairs)}
        return [by_normalizer[name] for name in sorted(by_normalizer)] or [self.settings]

    def _keyword_scores(self, counted: _Counted, metric_ids: list[str]) -> list[KeywordScore] | None:
        if not any(metric_id in KEYWORD_METRICS for metric_id in metric_ids):
            return None
        variants = self._variants([pair for pair, _ in counted])
        keywords = {keyword.text: keyword for settings in variants for keyword in settings.keywords}
        return keyword_scores(list(keywords.values()), (counts.keywords for _, counts in counted))

    def _is_default(self, metric_id: str) -> bool:
        added_by = SCORERS[metric_id].added_by
        return self.with_defaults and (added_by is None or (added_by == "explain" and self.settings.explain))

    def _select_metrics(self, corpus: Corpus) -> _Selection:
        selection = _Selection(listed=[], refused={}, left_out={}, spoiled=[])
        suspects = [] if corpus.is_lenient else list(filter(may_be_misread, corpus.pairs))
        for metric_id, scorer in SCORERS.items():
            if metric_id in self.named:
                if reason := why_impossible(metric_id, corpus.pairs):
                    selection.refused[metric_id] = reason
            elif not self._is_default(metric_id):
                continue
            elif reason := why_left_out(metric_id, corpus.pairs):
                selection.left_out[metric_id] = reason
                continue
            selection.listed.append(metric_id)
            if metric_id not in selection.refused and (reason := why_spoiled(scorer, suspects)):
                selection.refused[metric_id] = reason
                selection.spoiled.append(metric_id)
        return selection

    def _count(self, pairs: list[Pair], metric_ids: list[str]) -> _Counted:
        if self.settings.cross_check:
            if not PEERS.keys() & metric_ids:
                raise UsageError(f"the cross-check covers {listing(PEERS)}, and none of them is computed")
            if "der" in metric_ids or "jer" in metric_ids:
                require_extra("crosscheck", "pyannote.metrics", "checking DER and JER")
        work = partial(count_errors, metric_ids=metric_ids, settings=self.settings)
        results = self.executor.map(work, pairs) if self.executor else map(work, pairs)
        counted = []
        for pair, counts in zip(pairs, results, strict=True):
            counted.append((pair, counts))
            if self.progress:
                self.progress(len(counted), len(pairs))
        return counted

    def _pool(self, counted: _Counted, selection: _Selection) -> dict[str, Score]:
        scores, signatures = {}, self.signatures_of(self._variants([pair for pair, _ in counted]))
        for metric_id in selection.listed:
            if metric_id in selection.refused:
                scores[metric_id] = Score(signature=signatures[metric_id], reason=selection.refused[metric_id])
            else:
                total = pooled(recording.counts[metric_id] for _, recording in counted)
                is_estimate = any(SCORERS[metric_id].is_estimate(pair) for pair, _ in counted)
                scores[metric_id] = score_of(metric_id, total, signatures[metric_id], is_estimate)
        return scores

    def signatures_of(self, variants: list[ScoreSettings]) -> dict[str, str]:
        key = variants[0].unit, tuple(settings.normalize for settings in variants)
        if key not in self._signatures:
            self._signatures[key] = {
                name: scorer.signature(name, variants[0], key[1]) for name, scorer in SCORERS.items()
            }
        return self._signatures[key]

    @cached_property
    def _signatures(self) -> dict[tuple[str, tuple[str, ...]], dict[str, str]]:
        """By unit and normalisers, and then by metric."""
        return {}


def score_of(metric_id: str, counts: Counts, signature: str, is_estimate: bool = False) -> Score:
    higher_is_better = METRICS[metric_id].higher_is_better
    rate, reason = None, None
    if not counts.total:
        reason = SCORERS[metric_id].empty_reason
    elif higher_is_better:
        rate = 1 - counts.errors / counts.total
    else:
        rate = counts.errors / counts.total
    return Score(
        rate=rate,
        errors=counts.errors,
        total=counts.total,
        higher_is_better=higher_is_better,
        signature=signature,
        parts=counts.parts,
        mapping=counts.mapping,
        is_estimate=is_estimate,
        is_upper_bound=counts.is_upper_bound,
        reason=reason,
    )


def choose_metrics(metrics: Iterable[str] | None, *, has_keywords: bool = False) -> tuple[list[str], bool]:
    """The metrics that are named, and whether the default ones are wanted too."""
    if metrics is None:
        metrics = DEFAULT
    names = [metrics] if isinstance(metrics, str) else list(metrics)
    if not names:
        raise UsageError("name at least one metric, or give None for those that the inputs support")
    for name in names:
        check_choice("metric", name, [*SCORERS, DEFAULT])
    of_keywords = [name for name in KEYWORD_METRICS if name in names]
    if of_keywords and not has_keywords:
        raise UsageError(f"{of_keywords[0]} needs a list of keywords; give {option('keywords')}")
    if has_keywords and (DEFAULT in names or not of_keywords):
        names += KEYWORD_METRICS
    return [metric_id for metric_id in SCORERS if metric_id in names], DEFAULT in names


def _joined_alignments(counted: _Counted) -> pl.DataFrame | None:
    if frames := [counts.alignment for _, counts in counted if counts.alignment is not None]:
        return pl.concat(frames, rechunk=True)
    return None


def _inputs(pair: Pair) -> RecordingInputs:
    inputs: RecordingInputs = {
        "reference": pair.reference.path,
        "hypothesis": pair.hypothesis.path,
        "offset_s": seconds_or_none(pair.hypothesis.applied_offset),
        "tags": list(pair.tags),
        "source_recording": pair.source or pair.recording,
    }
    if pair.hypothesis.found_offset:
        inputs["is_offset_found"] = True
    if pair.covered:
        inputs["covered"] = pair.covered
    return inputs


def _list_notices(settings: ScoreSettings) -> Iterator[Finding]:
    if settings.keyword_list:
        yield from keyword_notices(settings.keyword_list, settings.tokenizer)
    yield from equivalence_notices(settings.tokenizer)


def _refusals(selection: _Selection) -> Iterator[Finding]:
    spoiled: dict[str, list[str]] = {}
    for metric_id, reason in selection.refused.items():
        if metric_id in selection.spoiled:
            spoiled.setdefault(reason, []).append(metric_id)
        else:
            yield Finding(severity="error", rule="not-computed", message=f"{metric_id} was not computed: {reason}")
    for reason, metric_ids in spoiled.items():
        message = f"no {', '.join(metric_ids)}: {reason}. If the file was read rightly, give {option('lenient')}"
        yield Finding(severity="error", rule="not-computed", message=message)
    if not selection.listed:
        yield Finding(severity="error", rule="not-computed", message="these inputs support no metric")


def _remarks(counted: _Counted, metric_ids: list[str]) -> Iterator[Finding]:
    for side in "reference", "hypothesis":
        if ids := [pair.recording for pair, recording in counted if side in recording.self_overlap]:
            message = (
                f"a speaker's own turns overlap in the {side} of {describe_recordings(ids)}; that time counts once"
            )
            yield Finding(rule="self-overlap", message=message)
    for metric_id in metric_ids:
        if ids := [pair.recording for pair, recording in counted if recording.counts[metric_id].is_upper_bound]:
            message = f"{metric_id} is an upper bound: the exact search is too large in {describe_recordings(ids)}"
            yield Finding(rule="upper-bound", message=message)


def _disagreements(counted: _Counted) -> Iterator[Finding]:
    for pair, recording in counted:
        for check in recording.checks:
            if check["status"] != "disagrees":
                continue
            counts = recording.counts[check["metric"]]
            ours = f"{counts.errors:g} of {counts.total:g} here"
            theirs = f"{check['errors']:g} of {check['total']:g} by {check['peer']}"
            message = f"{check['metric']} of {describe_recordings([pair.recording])} differs: {ours}, {theirs}"
            yield Finding(severity="error", rule="cross-check", message=message)
