"""Counting the errors of one recording. This is the unit of work that an executor gets."""

from dataclasses import dataclass

import polars as pl

from mtp_core.metrics.counts import Counts
from mtp_core.scoring.cross_check import cross_check
from mtp_core.scoring.errors.keywords import KeywordTally
from mtp_core.scoring.explanation import WordErrorDetails, explain
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.recording import Recording
from mtp_core.scoring.registry import SCORERS
from mtp_core.scoring.settings import ScoreSettings
from mtp_models.dicts.score_result import PeerCheck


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
