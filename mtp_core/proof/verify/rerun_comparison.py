"""Whether a system's new transcripts bear out its stored ones, though it may not be deterministic.

Two new passes show how much the system varies by itself. A stored rate may lie that much further from theirs. But a
wide allowance would let any rate through, so a sample bears a rate out only if it also rules out a large gap.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mtp_core.metrics.codes import word_edits
from mtp_core.metrics.student import t_quantile
from mtp_core.results.gates import at_most
from mtp_core.scoring.applicability import names_nobody
from mtp_core.scoring.corpus import Corpus, CorpusScorer
from mtp_core.scoring.recording import Recording
from mtp_core.scoring.scorers import SCORERS
from mtp_core.scoring.scores import Scores
from mtp_models.dicts.verification import RerunRate, RerunWords

_HEADLINE = ("wer", "cpwer", "sa_wer", "der")
_STANDARD_ERRORS = 2
_LARGE_GAP = 0.03
"""Beyond the tolerance. A stored rate that is this far off passes at most once in 40 times, on any sample."""
# Other hardware rounds otherwise, and so changes some words of a system that is deterministic on each machine.
_WORDS_OF_OTHER_HARDWARE = 0.1


@dataclass(frozen=True)
class Pass:
    """One set of a system's transcripts, scored."""

    scores: Scores
    words: dict[str, list[str]]
    """By recording, normalised."""

    @property
    def word_count(self) -> int:
        return sum(map(len, self.words.values()))

    def edits_to(self, other: "Pass") -> int:
        return sum(len(word_edits(words, other.words[recording])) for recording, words in self.words.items())

    def share_changed_in(self, other: "Pass") -> float:
        return self.edits_to(other) / max(self.word_count, other.word_count, 1)

    def errors(self, recording: str, metric_id: str) -> float:
        return self.scores.recordings[recording][metric_id].errors or 0

    def differs_on(self, recording: str, other: "Pass") -> bool:
        if self.words[recording] != other.words[recording]:
            return True
        return any(self.errors(recording, name) != other.errors(recording, name) for name in self.scores.metrics)


def comparing_scorer(scorer: CorpusScorer, stored: Corpus) -> CorpusScorer:
    """It has the stored settings, and the headline metrics for which the stored transcripts have a rate."""
    scorer = replace(scorer, settings=replace(scorer.settings, explain=False, cross_check=False))
    rated = [metric_id for metric_id, score in scorer.score(stored).metrics.items() if score.rate is not None]
    if names_nobody(stored.pairs):
        rated = [metric_id for metric_id in rated if metric_id != "sa_wer"] or rated
    named = [metric_id for metric_id in rated if metric_id in _HEADLINE] or rated
    return replace(scorer, named=named, with_defaults=False)


def scored_pass(scorer: CorpusScorer, corpus: Corpus) -> Pass:
    words: dict[str, list[str]] = {pair.recording: [] for pair in corpus.pairs}
    if scorer.reads_words:
        words = {pair.recording: Recording(pair, scorer.settings).wer_tokens[1].texts for pair in corpus.pairs}
    return Pass(scorer.score(corpus), words)


def compare_words(stored: Pass, first: Pass, second: Pass, tolerance: float) -> RerunWords | None:
    """Another system may have the same rates, but it does not make the same mistakes."""
    if not (stored.word_count or first.word_count):
        return None
    changed = (stored.share_changed_in(first) + stored.share_changed_in(second)) / 2
    varying = first.share_changed_in(second)
    allowed = _WORDS_OF_OTHER_HARDWARE + tolerance + 2 * varying
    return {"changed": changed, "varying": varying, "allowed": allowed, "passed": changed <= allowed}


def compare_rates(stored: Pass, first: Pass, second: Pass, tolerance: float) -> Iterator[RerunRate]:
    for metric_id, score in stored.scores.metrics.items():
        if score.rate is None or not score.total:
            continue
        row: RerunRate = {
            "metric": metric_id,
            "stored": score.rate,
            "rerun": None,
            "allowed": tolerance,
            "passed": False,
        }
        rates = [rate for again in (first, second) if (rate := again.scores[metric_id].rate) is not None]
        if len(rates) == 2:
            row["rerun"] = mean = math.fsum(rates) / 2
            noise = _noise(metric_id, first, second, score.total)
            row["allowed"] += noise
            # A stored rate that is too bad counts too: it would flatter the product that it is a baseline of.
            gap, large_gap = abs(mean - score.rate), tolerance + _LARGE_GAP
            if at_most(row["allowed"]).allows(gap):
                row["passed"] = at_most(large_gap).allows(gap + noise)
                if not row["passed"]:
                    row["recordings_needed"] = _recordings_needed(len(first.words), noise, large_gap)
        yield row


def _recordings_needed(sampled: int, noise: float, large_gap: float) -> int:
    """For an honest rate to pass 19 times in 20: its own gap and the noise must then each be half of a large gap."""
    return max(math.ceil(sampled * (2 * noise / large_gap) ** 2), 2 * sampled)


def _noise(metric_id: str, first: Pass, second: Pass, total: float) -> float:
    """How far, 19 times in 20, a third pass is from the mean of these two. Recordings are taken as independent."""
    differences = [first.errors(name, metric_id) - second.errors(name, metric_id) for name in first.words]
    between_passes = math.hypot(*differences) / total
    # Few recordings can have equal errors by chance.
    if SCORERS[metric_id].reads_words:
        # Each word that varies may add an error or take one away.
        by_words = math.sqrt(first.edits_to(second)) / max(first.word_count, second.word_count, 1)
        spread = _STANDARD_ERRORS * max(between_passes, by_words)
    else:
        spread = t_quantile(len(differences), 0.975) * between_passes
    # With a variance of 1 for a pass, that between two is 2, and that between one and the mean of two others 1.5.
    return spread * math.sqrt(1.5 / 2)
