"""`score_dataset`: a system's outputs on a prepared data set."""

import hashlib
import json
import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from mtp_core.base.files import PathLike
from mtp_core.base.progress import Progress
from mtp_core.base.version import __version__
from mtp_core.base.wording import counted, listing
from mtp_core.datasets.catalog import adapter_of
from mtp_core.datasets.metrics import MetricTally, TextMetrics, tally_speech
from mtp_core.datasets.scenarios import LoadedScenario, load_scenarios, open_prepared, read_outputs
from mtp_core.notes.checkers import Checker
from mtp_core.notes.checkers.choice import choose_checker, warnings_of
from mtp_core.results.gates import check
from mtp_core.results.gating import prepare_gates
from mtp_core.results.kinds import DATASET
from mtp_core.results.measurements import PRODUCT
from mtp_core.results.metrics import SPEECH, computed_as, get_metric, metrics_of
from mtp_core.results.ranges import Verdicts, ends_of_span, pooled_verdicts, why_no_value
from mtp_core.transcripts.transcript import Transcript
from mtp_core.validation.documents import DocumentSource
from mtp_core.validation.lanes import is_real_provider
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.dataset_review import DatasetReview
from mtp_models.dicts.dataset_score import DatasetMetric, DatasetScore, ScenarioScore

if TYPE_CHECKING:
    from mtp_core.judging.judge import Judge

_EXAMPLES = 2


def score_dataset(
    prepared: PathLike,
    outputs: PathLike,
    *,
    reference: PathLike | None = None,
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
    baseline: DocumentSource | None = None,
    tolerance: float = 0,
    checker: "str | Checker | Judge" = "lexical",
    judge: "Judge | None" = None,
    journal: PathLike | None = None,
    provider_mode: str | None = None,
    review: DocumentSource | None = None,
    require_publishable: bool = False,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> DatasetScore:
    """Score a system's outputs by the metrics of the data set's contract.

    Args:
        prepared: The folder that `prepare_dataset` wrote.
        outputs: JSON Lines, with a `dataset_output` for each scenario.
        reference: The truth that the data set lacks, in the same form.
        at_most: For some metrics, the highest value that passes.
        at_least: For some metrics, the lowest value that passes.
        baseline: An earlier result, or its path; no value may be worse. A `.jsonl` file is another system's outputs,
            whose transcripts stand beside these in place of the data set's own.
        tolerance: How much worse than an earlier result still passes.
        checker: Checks the summary's claims, as in `score_notes`.
        judge: Scores the answers, and the topics and action items that have no reference.
        journal: A file that keeps the judge's replies, so that a second run does not ask for them again.
        provider_mode: What made the outputs, as a manifest names it. A mock is never publishable.
        review: A `dataset_review` of the scenarios that an earlier run listed, or its path.
        require_publishable: Adds a gate that fails unless the run is publishable.
        encoding: The encoding of outputs that are not Unicode.
        progress: Is called with the number of checks that are done, and the number of all checks.
    """
    other_outputs = None
    if isinstance(baseline, str | os.PathLike) and Path(baseline).suffix.lower() != ".json":
        other_outputs, baseline = baseline, None
    gating = prepare_gates(DATASET, at_most=at_most, at_least=at_least, baseline=baseline, tolerance=tolerance)
    lock, rows = open_prepared(Path(prepared))
    scenarios = load_scenarios(Path(prepared), rows, outputs, reference, encoding)
    valid_review: DatasetReview | None = None
    if review is not None:
        valid_review = valid_value(review, "dataset_review")
    _, adapter = adapter_of(lock["terms"]["dataset"])
    text_names, speech_ids = _split_metrics(adapter["score_json"]["metrics"])
    text_metrics = TextMetrics(
        checker=choose_checker(checker, None, journal),
        judge=judge,
        journal=None if journal is None else Path(journal),
        progress=progress,
    )
    tallies: dict[str, list[MetricTally]] = {name: getattr(text_metrics, name)(scenarios) for name in text_names}
    baseline_transcripts = _baseline_transcripts(scenarios, other_outputs, encoding)
    baseline_values = {}
    for name, metric_id in speech_ids.items():
        tallies[name] = [tally_speech(metric_id, scenario, scenario.output.transcript) for scenario in scenarios]
        pairs = zip(scenarios, baseline_transcripts, strict=True)
        baseline_values[name] = _rate([tally_speech(metric_id, scenario, transcript) for scenario, transcript in pairs])

    scenario_scores = [
        ScenarioScore(
            id=scenario.row["id"],
            has_output=not scenario.output.is_empty,
            metrics={name: _rate([tallies[name][index]]) for name in tallies},
        )
        for index, scenario in enumerate(scenarios)
    ]
    failures, successes = _worst_and_best(scenario_scores)
    warnings = [*text_metrics.findings, *warnings_of(text_metrics.checker)]
    result = DatasetScore(
        kind="mtp.dataset_score.v1",
        mtp_version=__version__,
        terms=lock["terms"],
        source_revision=lock["source_revision"],
        run_sha256=_run_sha256(Path(outputs), scenarios, scenario_scores),
        provider_mode=provider_mode,
        judge_model=judge.model if judge else None,
        metrics={name: _pooled_metric(name, tallies[name], baseline_values.get(name)) for name in tallies},
        scenarios=scenario_scores,
        failures=failures,
        successes=successes,
        reviewer=valid_review["reviewer"] if valid_review else None,
        publishable=False,
        not_publishable_reasons=[],
        findings=[notice.to_dict() for notice in dict.fromkeys(warnings)],
    )
    result["not_publishable_reasons"] = _not_publishable_reasons(result, valid_review)
    result["publishable"] = not result["not_publishable_reasons"]
    result["passed"] = all(scenario["has_output"] for scenario in scenario_scores)
    checks = []
    if require_publishable:
        found = "the run is publishable" if result["publishable"] else "the run is not publishable"
        checks.append(check(provider_mode or PRODUCT, "require_publishable", passed=result["publishable"], found=found))
    return gating.apply(result, checks)


def _split_metrics(names: Iterable[str]) -> tuple[list[str], dict[str, str]]:
    """The metrics of text; and those that `mtp score` computes, each with its id there."""
    text_names, speech_ids = [], {}
    for name in names:
        metric_id = computed_as(name)
        if metric_id in metrics_of(SPEECH):
            speech_ids[name] = metric_id
        else:
            text_names.append(name)
    return text_names, speech_ids


def _baseline_transcripts(
    scenarios: list[LoadedScenario], baseline: PathLike | None, encoding: str | None
) -> list[Transcript | None]:
    if baseline is None:
        return [scenario.transcript for scenario in scenarios]
    ids = [scenario.row["id"] for scenario in scenarios]
    transcripts = {
        scenario_id: output.transcript for scenario_id, output in read_outputs(baseline, ids, encoding).items()
    }
    return [transcripts.get(scenario_id) for scenario_id in ids]


def _missing_reason(tallies: list[MetricTally]) -> str | None:
    """One scenario that could not be measured leaves the pooled metric without a value."""
    for tally in tallies:
        if tally.reason:
            return tally.reason
    if not any(tally.total for tally in tallies):
        return "there is nothing to count"
    return None


def _rate(tallies: list[MetricTally]) -> float | None:
    if _missing_reason(tallies):
        return None
    return _verdicts(tallies).rate(higher_is_better=True)


def _verdicts(tallies: list[MetricTally]) -> Verdicts:
    """Its rate is the share of hits, whichever way is better."""
    return pooled_verdicts(
        Verdicts(tally.total - tally.hits - tally.unclear, tally.total, tally.unclear, tally.suspected)
        for tally in tallies
    )


def _pooled_metric(name: str, tallies: list[MetricTally], baseline: float | None) -> DatasetMetric:
    higher_is_better = get_metric(name).higher_is_better
    value, reason = _rate(tallies), _missing_reason(tallies)
    total = basis = improvement = span = None
    if not reason:
        total = math.fsum(tally.total for tally in tallies)
        basis = "; ".join(dict.fromkeys(tally.basis for tally in tallies if tally.basis))
        span = _verdicts(tallies).range(higher_is_better=True)
    if value is not None and baseline is not None:
        improvement = round(value - baseline, 6)
        if not higher_is_better:
            improvement = -improvement
    metric = DatasetMetric(
        value=value,
        total=total,
        basis=basis,
        reason=why_no_value(ends_of_span(span)) if span and value is None else reason,
        higher_is_better=higher_is_better,
        baseline=baseline,
        improvement=improvement,
    )
    if span:
        metric["range"] = span
    return metric


def _worst_and_best(scores: list[ScenarioScore]) -> tuple[list[str], list[str]]:
    """The ids of the scenarios that a person should review."""
    worst_first = [score["id"] for score in sorted(scores, key=_mean_quality)]
    worst = worst_first[: min(_EXAMPLES, (len(worst_first) + 1) // 2)]
    best = [scenario_id for scenario_id in reversed(worst_first) if scenario_id not in worst]
    return worst, best[:_EXAMPLES]


def _mean_quality(score: ScenarioScore) -> float:
    """The mean of a scenario's metrics, with each error rate turned into an accuracy."""
    qualities = []
    for name, value in score["metrics"].items():
        if value is None:
            continue
        if get_metric(name).higher_is_better:
            qualities.append(value)
        else:
            qualities.append(1 - value)
    return fmean(qualities or [0])


def _not_publishable_reasons(result: DatasetScore, review: DatasetReview | None) -> list[str]:
    reasons = []
    if not is_real_provider(result["provider_mode"]):
        reasons.append("the provider is a mock, or is not named")
    if not result["judge_model"]:
        reasons.append("no judge model was used")
    reasons += _review_problems(result, review)
    if without_output := sum(not scenario["has_output"] for scenario in result["scenarios"]):
        reasons.append(f"there is no output for {counted(without_output, 'scenario')}")
    if unmeasured := [name for name, metric in result["metrics"].items() if metric["value"] is None]:
        reasons.append(f"there is no value for {listing(unmeasured)}")
    return reasons


def _review_problems(result: DatasetScore, review: DatasetReview | None) -> list[str]:
    if review is None:
        return ["nobody has reviewed the listed successes and failures"]
    problems = []
    verdicts = review["verdicts"]
    if review["run_sha256"] != result["run_sha256"]:
        problems.append("the review is of other outputs or other scores")
    if unreviewed := [id_ for id_ in result["failures"] + result["successes"] if id_ not in verdicts]:
        problems.append(f"the review lacks {listing(unreviewed)}")
    if disputed := [id_ for id_, verdict in verdicts.items() if verdict != "agree"]:
        problems.append(f"the reviewer disagrees with the scores of {listing(disputed)}")
    return problems


def _run_sha256(outputs: Path, scenarios: list[LoadedScenario], scores: list[ScenarioScore]) -> str:
    """Hash all that a reviewer sees: the outputs, the transcripts that they name, and their scores."""
    digest = hashlib.sha256(outputs.read_bytes() + json.dumps(scores).encode())
    for scenario in scenarios:
        if transcript := scenario.output.transcript:
            digest.update(transcript.frame.select("speaker", "start", "end", "text").write_csv().encode())
    return digest.hexdigest()
