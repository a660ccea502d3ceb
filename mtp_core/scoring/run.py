"""Scoring a list of pairs, and pooling the counts."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import asdict, dataclass
from functools import partial

from mtp_core.base.errors import UsageError
from mtp_core.base.extras import require_extra
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import Notice
from mtp_core.base.progress import Progress
from mtp_core.base.wording import check_choice, listing
from mtp_core.metrics.counts import pooled
from mtp_core.scoring.cross_check import CHECKED
from mtp_core.scoring.explanation import summary
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.pairing import some
from mtp_core.scoring.recording import Outcome, score_recording
from mtp_core.scoring.scores import Score, Scores, score_of
from mtp_core.scoring.settings import METRICS, Settings
from mtp_core.scoring.support import caveats, why_impossible, why_left_out
from mtp_core.transcripts.times import SECOND

DEFAULT = "default"


@dataclass(frozen=True, kw_only=True)
class Job:
    """One system's recordings."""

    name: str
    pairs: list[Pair]
    findings: list[Notice]
    reference_digest: str
    recipe: JsonObject | None


@dataclass(frozen=True, kw_only=True)
class Run:
    settings: Settings
    named: list[str]
    """The metrics that were asked for by name."""
    with_defaults: bool
    executor: Executor | None
    progress: Progress | None

    @property
    def reads_words(self) -> bool:
        return self.with_defaults or any(METRICS[name].reads_words for name in self.named)

    def score(self, job: Job) -> Scores:
        pairs = job.pairs
        refused = {metric: why for metric in self.named if (why := why_impossible(metric, pairs))}
        others = [metric for metric in METRICS if self.with_defaults and metric not in self.named]
        left_out = {metric: why for metric in others if (why := why_left_out(metric, pairs))}
        listed = [metric for metric in METRICS if metric in (*self.named, *others) and metric not in left_out]
        names = [metric for metric in listed if metric not in refused]
        outcomes = self._outcomes(pairs, names)
        signatures = {metric: self.settings.signature(metric) for metric in METRICS}

        def pool(chosen: list[tuple[Pair, Outcome]]) -> dict[str, Score]:
            is_guessed = any(
                p.reference.has_estimates or p.hypothesis.has_estimates or p.has_unknown_offset for p, _ in chosen
            )
            scores = {metric: Score(signature=signatures[metric], reason=refused.get(metric)) for metric in refused}
            for metric in names:
                counts = pooled(own.counts[metric] for _, own in chosen)
                is_estimate = is_guessed and METRICS[metric].reads_times
                scores[metric] = score_of(metric, counts, signatures[metric], is_estimate=is_estimate)
            return {metric: scores[metric] for metric in listed}

        scored = list(zip(pairs, outcomes, strict=True))
        explanations = [own.explanation for own in outcomes if own.explanation]
        return Scores(
            name=job.name,
            reference_digest=job.reference_digest,
            recipe=job.recipe,
            metrics=pool(scored),
            left_out={metric: Score(signature=signatures[metric], reason=why) for metric, why in left_out.items()},
            recordings={pair.recording: pool([(pair, own)]) for pair, own in scored},
            tags={
                tag: pool([(pair, own) for pair, own in scored if tag in pair.tags])
                for tag in sorted({tag for pair in pairs for tag in pair.tags})
            },
            inputs={pair.recording: _inputs(pair) for pair in pairs},
            findings=[
                *job.findings,
                *(_error("not-computed", f"{metric} was not computed: {why}") for metric, why in refused.items()),
                *([] if listed else [_error("not-computed", "these inputs support no metric")]),
                *caveats(pairs, names, self.settings),
                *self._remarks(scored, names),
            ],
            explanation=summary(explanations) if explanations else None,
            cross_check=[asdict(check) for own in outcomes for check in own.checks]
            if self.settings.cross_check
            else None,
        )

    def _outcomes(self, pairs: list[Pair], names: list[str]) -> list[Outcome]:
        if self.settings.cross_check:
            if not set(names) & set(CHECKED):
                raise UsageError(f"the cross-check covers {listing(CHECKED)}, and none of them is computed")
            if {"der", "jer"} & set(names):
                require_extra("crosscheck", "pyannote.metrics", "checking DER and JER")
        work = partial(score_recording, names=names, settings=self.settings)
        outcomes = []
        for outcome in (self.executor.map if self.executor else map)(work, pairs):
            outcomes.append(outcome)
            if self.progress:
                self.progress(len(outcomes), len(pairs))
        return outcomes

    def _remarks(self, scored: list[tuple[Pair, Outcome]], names: list[str]) -> Iterator[Notice]:
        for side in "reference", "hypothesis":
            if ids := [pair.recording for pair, own in scored if side in own.self_overlap]:
                message = f"a speaker's own turns overlap in the {side} of {some(ids)}; that time counts once"
                yield Notice(rule="self-overlap", message=message)
        for name in names:
            if ids := [pair.recording for pair, own in scored if own.counts[name].is_upper_bound]:
                yield Notice(
                    rule="upper-bound",
                    message=f"{name} is an upper bound: the exact search is too large in {some(ids)}",
                )
        for _, own in scored:
            for check in (check for check in own.checks if check.status == "disagrees"):
                ours = own.counts[check.metric]
                numbers = f"{ours.errors:g} of {ours.total:g} here, {check.errors:g} of {check.total:g} by {check.peer}"
                yield _error("cross-check", f"{check.metric} of {some([check.recording])} differs: {numbers}")


def choose_metrics(metrics: Iterable[str] | None) -> tuple[list[str], bool]:
    """The metrics that are named, and whether the default ones are wanted too."""
    names = [DEFAULT] if metrics is None else [metrics] if isinstance(metrics, str) else list(metrics)
    if not names:
        raise UsageError("name at least one metric, or give None for those that the inputs support")
    for name in names:
        check_choice("metric", name, [*METRICS, DEFAULT])
    return [name for name in METRICS if name in names], DEFAULT in names


def _inputs(pair: Pair) -> dict[str, object]:
    offset = pair.hypothesis.offset
    return {
        "reference": pair.reference.path,
        "hypothesis": pair.hypothesis.path,
        "offset_s": None if offset is None else offset / SECOND,
        "tags": list(pair.tags),
    }


def _error(rule: str, message: str) -> Notice:
    return Notice(severity="error", rule=rule, message=message)
