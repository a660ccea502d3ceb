"""Scoring one system's recordings, and pooling their counts."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property, partial

import polars as pl

from mtp_core.base.errors import UsageError
from mtp_core.base.extras import require_extra
from mtp_core.base.notices import Notice
from mtp_core.base.progress import Progress
from mtp_core.base.wording import check_choice, listing
from mtp_core.metrics.counts import Counts, pooled
from mtp_core.results.metrics import METRICS
from mtp_core.scoring.counting import RecordingCounts, count_errors
from mtp_core.scoring.cross_check import PEERS
from mtp_core.scoring.errors.keywords import keyword_scores
from mtp_core.scoring.explanation import summarise
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.pairing import describe_recordings
from mtp_core.scoring.registry import KEYWORD_METRICS, SCORERS
from mtp_core.scoring.scores import Score, Scores
from mtp_core.scoring.settings import ScoreSettings, seconds_or_none
from mtp_core.scoring.shared_meetings import digest_of_reference
from mtp_core.scoring.style_notice import style_notices
from mtp_core.scoring.support import caveats, why_impossible, why_left_out
from mtp_models.dicts.score_result import KeywordScore, RecordingInputs, ScoreRecipe

DEFAULT = "default"

_Counted = list[tuple[Pair, RecordingCounts]]


@dataclass(frozen=True, kw_only=True)
class Corpus:
    """One system's recordings, each with its reference."""

    name: str
    pairs: list[Pair]
    findings: list[Notice]
    reference_digest: str
    recipe: ScoreRecipe | None


@dataclass(frozen=True, kw_only=True)
class _Selection:
    """The metrics of one corpus."""

    listed: list[str]
    """Those that the result lists: the computed ones and the refused ones."""
    refused: dict[str, str]
    """Those that were named but cannot be computed, each with its reason."""
    left_out: dict[str, str]
    """The default ones that are not computed, each with its reason."""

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
        selection = self._select_metrics(corpus.pairs)
        counted = self._count(corpus.pairs, selection.computed)
        by_tag: dict[str, _Counted] = {}
        for pair, counts in counted:
            for tag in pair.tags:
                by_tag.setdefault(tag, []).append((pair, counts))
        checks = [check for _, counts in counted for check in counts.checks]
        return Scores(
            name=corpus.name,
            reference_digest=corpus.reference_digest,
            reference_digests={pair.recording: digest_of_reference(pair) for pair in corpus.pairs},
            recipe=corpus.recipe,
            metrics=self._pool(counted, selection),
            left_out={metric_id: self._no_score(metric_id, why) for metric_id, why in selection.left_out.items()},
            recordings={pair.recording: self._pool([(pair, counts)], selection) for pair, counts in counted},
            tags={tag: self._pool(by_tag[tag], selection) for tag in sorted(by_tag)},
            inputs={pair.recording: _inputs(pair) for pair in corpus.pairs},
            findings=[
                *corpus.findings,
                *_refusals(selection),
                *caveats(corpus.pairs, selection.computed, self.settings),
                *style_notices(corpus.pairs, selection.computed, self.settings),
                *_remarks(counted, selection.computed),
                *_disagreements(counted),
            ],
            explanation=summarise([counts.explanation for _, counts in counted if counts.explanation]),
            cross_check=checks if self.settings.cross_check else None,
            keywords=self._keyword_scores(counted, selection.computed),
            alignment=_joined_alignments(counted),
        )

    def _keyword_scores(self, counted: _Counted, metric_ids: list[str]) -> list[KeywordScore] | None:
        if not any(metric_id in KEYWORD_METRICS for metric_id in metric_ids):
            return None
        return keyword_scores(self.settings.keywords, (counts.keywords for _, counts in counted))

    def _is_default(self, metric_id: str) -> bool:
        added_by = SCORERS[metric_id].added_by
        return self.with_defaults and (added_by is None or (added_by == "explain" and self.settings.explain))

    def _select_metrics(self, pairs: list[Pair]) -> _Selection:
        selection = _Selection(listed=[], refused={}, left_out={})
        for metric_id in SCORERS:
            if metric_id in self.named:
                selection.listed.append(metric_id)
                if reason := why_impossible(metric_id, pairs):
                    selection.refused[metric_id] = reason
            elif self._is_default(metric_id):
                if reason := why_left_out(metric_id, pairs):
                    selection.left_out[metric_id] = reason
                else:
                    selection.listed.append(metric_id)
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
        scores = {}
        for metric_id in selection.listed:
            if metric_id in selection.refused:
                scores[metric_id] = self._no_score(metric_id, selection.refused[metric_id])
            else:
                total = pooled(recording.counts[metric_id] for _, recording in counted)
                is_estimate = any(SCORERS[metric_id].is_estimate(pair) for pair, _ in counted)
                scores[metric_id] = self._score_of(metric_id, total, is_estimate)
        return scores

    def _score_of(self, metric_id: str, counts: Counts, is_estimate: bool) -> Score:
        scorer = SCORERS[metric_id]
        higher_is_better = METRICS[metric_id].higher_is_better
        rate, reason = None, None
        if not counts.total:
            reason = scorer.empty_reason
        elif higher_is_better:
            rate = 1 - counts.errors / counts.total
        else:
            rate = counts.errors / counts.total
        return Score(
            rate=rate,
            errors=counts.errors,
            total=counts.total,
            higher_is_better=higher_is_better,
            signature=self._signatures[metric_id],
            parts=counts.parts,
            mapping=counts.mapping,
            is_estimate=is_estimate,
            is_upper_bound=counts.is_upper_bound,
            reason=reason,
        )

    def _no_score(self, metric_id: str, reason: str) -> Score:
        return Score(signature=self._signatures[metric_id], reason=reason)

    @cached_property
    def _signatures(self) -> dict[str, str]:
        return {metric_id: scorer.signature(metric_id, self.settings) for metric_id, scorer in SCORERS.items()}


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
        raise UsageError(f"{of_keywords[0]} needs a list of keywords; give `--keywords`")
    if has_keywords and (DEFAULT in names or not of_keywords):
        names += KEYWORD_METRICS
    return [metric_id for metric_id in SCORERS if metric_id in names], DEFAULT in names


def _joined_alignments(counted: _Counted) -> pl.DataFrame | None:
    if frames := [counts.alignment for _, counts in counted if counts.alignment is not None]:
        return pl.concat(frames, rechunk=True)
    return None


def _inputs(pair: Pair) -> RecordingInputs:
    return {
        "reference": pair.reference.path,
        "hypothesis": pair.hypothesis.path,
        "offset_s": seconds_or_none(pair.hypothesis.offset),
        "tags": list(pair.tags),
        "source_recording": pair.source or pair.recording,
    }


def _refusals(selection: _Selection) -> Iterator[Notice]:
    for metric_id, reason in selection.refused.items():
        yield Notice(severity="error", rule="not-computed", message=f"{metric_id} was not computed: {reason}")
    if not selection.listed:
        yield Notice(severity="error", rule="not-computed", message="these inputs support no metric")


def _remarks(counted: _Counted, metric_ids: list[str]) -> Iterator[Notice]:
    for side in "reference", "hypothesis":
        if ids := [pair.recording for pair, recording in counted if side in recording.self_overlap]:
            message = (
                f"a speaker's own turns overlap in the {side} of {describe_recordings(ids)}; that time counts once"
            )
            yield Notice(rule="self-overlap", message=message)
    for metric_id in metric_ids:
        if ids := [pair.recording for pair, recording in counted if recording.counts[metric_id].is_upper_bound]:
            message = f"{metric_id} is an upper bound: the exact search is too large in {describe_recordings(ids)}"
            yield Notice(rule="upper-bound", message=message)


def _disagreements(counted: _Counted) -> Iterator[Notice]:
    for pair, recording in counted:
        for check in recording.checks:
            if check["status"] != "disagrees":
                continue
            counts = recording.counts[check["metric"]]
            ours = f"{counts.errors:g} of {counts.total:g} here"
            theirs = f"{check['errors']:g} of {check['total']:g} by {check['peer']}"
            message = f"{check['metric']} of {describe_recordings([pair.recording])} differs: {ours}, {theirs}"
            yield Notice(severity="error", rule="cross-check", message=message)
