"""Intervals and paired tests for pooled scores and for each tag.

Copies of one recording, such as one meeting under eight kinds of noise, are not independent. Their counts are summed
by source, and sources are what is resampled and permuted.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import quote
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.bootstrap import Resampling, Spread, draws_for, spreads
from mtp_core.results.conditions import clean_tag_for
from mtp_core.scoring.scores import Score, Scores
from mtp_models.dicts.score_result import Difference, ScoresByMetric


class _Group(NamedTuple):
    """Some of one system's recordings, with their pooled scores."""

    system: Scores
    recordings: list[str]
    scores: dict[str, Score]


def sources_of(system: Scores, recordings: Iterable[str]) -> list[str]:
    """The distinct sources, in the order of their first recording."""
    return list(dict.fromkeys(_source_of(system, recording) for recording in recordings))


def resampling_for(system: Scores, seed: int) -> Resampling:
    return Resampling(seed, draws_for(len(sources_of(system, system.recordings))))


def pooled_with_statistics(system: Scores, first: Scores, resampling: Resampling) -> ScoresByMetric:
    """Each pooled score with its interval, and its comparison with the first system."""
    first_group = None
    if system is not first:
        first_group = _Group(first, list(first.recordings), first.metrics)
    return _with_statistics(_Group(system, list(system.recordings), system.metrics), first_group, resampling)


def tags_with_statistics(system: Scores, first: Scores, resampling: Resampling) -> dict[str, ScoresByMetric]:
    """As `pooled_with_statistics`, for each tag. A tag is also compared with its clean counterpart."""
    groups = _groups_by_tag(system)
    first_groups = {}
    if system is not first:
        first_groups = _groups_by_tag(first)
    tags = {}
    for tag, group in groups.items():
        tags[tag] = _with_statistics(group, first_groups.get(tag), resampling)
        against_clean = {}
        if clean_tag := clean_tag_for(tag, groups):
            against_clean = _against_clean(group, groups[clean_tag], resampling)
        for metric_id, score in tags[tag].items():
            score["against_clean"] = against_clean.get(metric_id)
    return tags


def _groups_by_tag(system: Scores) -> dict[str, _Group]:
    groups = {tag: _Group(system, [], scores) for tag, scores in system.tags.items()}
    for recording, inputs in system.inputs.items():
        for tag in inputs["tags"]:
            groups[tag].recordings.append(recording)
    return groups


def _with_statistics(group: _Group, first: _Group | None, resampling: Resampling) -> ScoresByMetric:
    scores = {metric_id: score.to_dict() for metric_id, score in group.scores.items()}
    for score in scores.values():
        score["interval"] = None
        score["against_first"] = None
    sources = sources_of(group.system, group.recordings)
    rated = [metric_id for metric_id, score in group.scores.items() if score.rate is not None]
    series = []
    for metric_id in rated:
        first_counts = None
        if first and _is_comparable(group, first, metric_id):
            first_counts = _counts(first, metric_id, sources)
        series.append((_counts(group, metric_id, sources), first_counts))
    found = _spreads(rated, series, resampling)
    for metric_id, (_, first_counts), spread in zip(rated, series, found, strict=True):
        scores[metric_id]["interval"] = spread.interval
        if first and first_counts is not None:
            scores[metric_id]["against_first"] = _difference(group.scores[metric_id], first.scores[metric_id], spread)
    return scores


def _against_clean(group: _Group, clean: _Group, resampling: Resampling) -> dict[str, Difference]:
    """A source that only one of the two groups has counts as nothing in the other."""
    rated = [
        metric_id
        for metric_id, score in group.scores.items()
        if score.rate is not None and clean.scores[metric_id].rate is not None
    ]
    sources, clean_sources = sources_of(group.system, group.recordings), sources_of(clean.system, clean.recordings)
    found = [Spread() for _ in rated]
    if len(sources) > 1 and len(clean_sources) > 1:
        both = list(dict.fromkeys(sources + clean_sources))
        series = [(_counts(group, metric_id, both), _counts(clean, metric_id, both)) for metric_id in rated]
        found = _spreads(rated, series, resampling)
    return {
        metric_id: _difference(group.scores[metric_id], clean.scores[metric_id], spread)
        for metric_id, spread in zip(rated, found, strict=True)
    }


def _spreads(
    metric_ids: list[str], series: Sequence[tuple[Array, Array | None]], resampling: Resampling
) -> list[Spread]:
    return spreads(series, resampling, has_own_totals=[metric_id == "keyword_precision" for metric_id in metric_ids])


def _difference(score: Score, other: Score, spread: Spread) -> Difference:
    return {
        "difference": (score.rate or 0) - (other.rate or 0),
        "interval": spread.difference_interval,
        "p_value": spread.p_value,
    }


def _is_comparable(group: _Group, first: _Group, metric_id: str) -> bool:
    if metric_id not in first.scores or first.scores[metric_id].rate is None:
        return False
    signature, first_signature = group.scores[metric_id].signature, first.scores[metric_id].signature
    if signature != first_signature:
        raise UsageError(f"{quote(signature)} cannot be compared with {quote(first_signature)}")
    if group.recordings != first.recordings:
        return False
    return all(_source_of(group.system, name) == _source_of(first.system, name) for name in group.recordings)


def _counts(group: _Group, metric_id: str, sources: list[str]) -> Array:
    """By source, the numerator and the denominator of the rate."""
    row_of = {source: row for row, source in enumerate(sources)}
    rows = [row_of[_source_of(group.system, recording)] for recording in group.recordings]
    scores = [group.system.recordings[recording][metric_id] for recording in group.recordings]
    counts = np.zeros((len(sources), 2))
    np.add.at(counts, rows, np.array([(score.errors, score.total) for score in scores], float))
    if group.scores[metric_id].higher_is_better:
        counts[:, 0] = counts[:, 1] - counts[:, 0]
    return counts


def _source_of(system: Scores, recording: str) -> str:
    if recording not in system.inputs:
        return recording
    return system.inputs[recording].get("source_recording", recording)
