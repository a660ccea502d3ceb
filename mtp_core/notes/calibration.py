"""`calibrate`: a checker or a judge's metric, measured against people's labels."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import cast

import numpy as np

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.findings import Finding
from mtp_core.base.options import for_caller
from mtp_core.base.progress import Progress
from mtp_core.base.version import __version__
from mtp_core.base.wording import check_choice, counted
from mtp_core.metrics.assignment import Array
from mtp_core.notes import agreement
from mtp_core.notes.agreement import Estimate
from mtp_core.notes.calibration_labels import Labelled, read_labels
from mtp_core.notes.checkers import Check, Claim
from mtp_core.notes.checkers.choice import CheckerChoice, choose_checker, default_checker, warnings_of
from mtp_core.notes.evidence import IndexedTranscript, Passage
from mtp_core.transcripts.speaker_labels import split_prefix
from mtp_core.validation.contracts import get_contract
from mtp_models.dicts.calibration import Calibration, Intervals

_CONTRACT = "calibration"
_TOP_TWO_BANDS = 0.7


def calibrate(
    labels: PathLike | Sequence[PathLike],
    *,
    checker: "CheckerChoice | None" = None,
    metric: str | None = None,
    label: str | None = None,
    scale: tuple[float, float] | None = None,
    threshold: float | None = None,
    journal: PathLike | None = None,
    seed: int = 0,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Calibration:
    """Score each labelled row, and measure the agreement: a `calibration`.

    Args:
        labels: JSON Lines of `source`, `claim` and a label: yes or no, a grade, or a list of those by rater.
            Or a review of notes, or a list of several people's reviews.
        checker: As for `score_notes`: a checker's name, a Judge or a Checker.
        metric: With a Judge: measure this metric of its rubrics, and not its check of claims.
        label: The member that holds the label, such as `consistency` or `errors.hallucination`.
        scale: The lowest and the highest grade. By default, those in the file.
        threshold: In place of the checker's own.
        journal: With a Judge: the folder that keeps what was paid for.
        seed: The seed of the bootstrap.
        encoding: The encoding of a file that is not Unicode.
        progress: Is called with the number of checks that are done, and of all checks.
    """
    files = [labels] if isinstance(labels, str | os.PathLike) else list(labels)
    rows = read_labels(files, label, encoding)
    checker = checker or default_checker(row.source for row in rows)
    chosen = choose_checker(checker, threshold, journal)
    lowest, highest = min(min(row.ratings) for row in rows), max(max(row.ratings) for row in rows)
    if scale and not (scale[0] <= lowest and highest <= scale[1] and scale[0] < scale[1]):
        raise UsageError(f"the labels run from {lowest:g} to {highest:g}, which is not within that scale")
    is_binary = not scale and all(rating in (0, 1) for row in rows for rating in row.ratings)
    if metric is None:
        evidence = cache(_evidence)
        checks = chosen.check([Claim(text=row.text, evidence=evidence(row.source)) for row in rows], progress)
        checker_name, threshold = chosen.name, chosen.threshold
        findings = warnings_of(chosen)
    else:
        checks, findings = _by_rubric(checker, metric, rows, journal, progress)
        checker_name, threshold = f"{chosen.name}:{metric}", threshold or _TOP_TWO_BANDS
    scores = np.array([check.score for check in checks])
    if unscored := sum(check.score is None for check in checks):
        # The rows that a checker fails on are no random sample, so figures without them would flatter it.
        computed, why_not_computed = {}, f"{counted(unscored, 'row')} got no score"
    elif is_binary:
        computed, why_not_computed = _figures(rows, scores, threshold, None, seed), "the labels are yes or no"
    else:
        scale = scale or (lowest, highest)
        computed, why_not_computed = _figures(rows, scores, threshold, scale, seed), "the labels are grades"
    figures = {name: computed.get(name, Estimate()) for name in get_contract(_CONTRACT).vocabulary("Intervals")}
    missing = {}
    for name, figure in figures.items():
        if name not in computed:
            missing[name] = why_not_computed
        elif figure.value is None:
            missing[name] = "too few rows, raters, sources or distinct values"
    return {
        "kind": "mtp.calibration.v1",
        "mtp_version": __version__,
        "labels": os.fspath(files[0]),
        "checker": checker_name,
        "threshold": threshold,
        "label_kind": "binary" if is_binary else "graded",
        "sources": len({row.source for row in rows}),
        "roc_auc": figures["roc_auc"].value,
        "balanced_accuracy": figures["balanced_accuracy"].value,
        "suggested_threshold": figures["suggested_threshold"].value,
        "held_out_balanced_accuracy": figures["held_out_balanced_accuracy"].value,
        "spearman": figures["spearman"].value,
        "mean_absolute_error": figures["mean_absolute_error"].value,
        "rater_spearman": figures["rater_spearman"].value,
        "rater_alpha": figures["rater_alpha"].value,
        "intervals": cast(Intervals, {name: figure.interval for name, figure in figures.items()}),
        "missing": missing,
        "rows": [
            {"id": row.id, "score": check.score, "label": float(np.mean(row.ratings)), "reason": check.reason}
            for row, check in zip(rows, checks, strict=True)
        ],
        "findings": [notice.to_dict() for notice in dict.fromkeys(findings)],
    }


def _figures(
    rows: list[Labelled], scores: Array, threshold: float, scale: tuple[float, float] | None, seed: int
) -> dict[str, Estimate]:
    """The figures for graded labels on that scale, or without a scale for labels of yes and no."""
    sources = {source: index for index, source in enumerate(dict.fromkeys(row.source for row in rows))}
    groups, raters = np.array([sources[row.source] for row in rows]), max(len(row.ratings) for row in rows)
    ratings = np.array([row.ratings + [np.nan] * (raters - len(row.ratings)) for row in rows])
    means = np.nanmean(ratings, axis=1)
    statistics: dict[str, Callable[[Array], float]] = {
        "rater_alpha": lambda i: agreement.krippendorff_alpha(ratings[i])
    }
    if scale:
        graded = scale[0] + scores * (scale[1] - scale[0])
        statistics |= {
            "spearman": lambda i: agreement.spearman(scores[i], means[i]),
            "mean_absolute_error": lambda i: float(np.abs(graded[i] - means[i]).mean()),
            "rater_spearman": lambda i: agreement.rater_spearman(ratings[i]),
        }
    else:
        labels = means > 0.5
        held = agreement.held_out_verdicts(scores, labels, groups)

        def held_out_accuracy(i: Array) -> float:
            if held is None:
                return np.nan
            return agreement.balanced_accuracy(held[i], labels[i])

        statistics |= {
            "roc_auc": lambda i: agreement.roc_auc(scores[i], labels[i]),
            "balanced_accuracy": lambda i: agreement.balanced_accuracy(scores[i] >= threshold, labels[i]),
            "suggested_threshold": lambda i: agreement.best_threshold(scores[i], labels[i]),
            "held_out_balanced_accuracy": held_out_accuracy,
        }
    return agreement.with_intervals(statistics, groups, seed)


def _evidence(source: str) -> IndexedTranscript:
    lines = [split_prefix(line.strip()) for line in source.splitlines() if line.strip()]
    if 2 * sum(name is not None for name, _ in lines) < len(lines):
        lines = [(None, line.strip()) for line in source.splitlines() if line.strip()]
    return IndexedTranscript(
        Passage(f"line-{number}", name, text.strip()) for number, (name, text) in enumerate(lines, 1)
    )


def _by_rubric(
    judge: CheckerChoice, metric: str, rows: list[Labelled], journal: PathLike | None, progress: Progress | None
) -> tuple[list[Check], list[Finding]]:
    from mtp_core.judging.cases import Case
    from mtp_core.judging.judge import Judge
    from mtp_core.judging.rubrics import load_rubrics
    from mtp_core.notes.checkers.judge import score_by_rubric

    if not isinstance(judge, Judge):
        raise UsageError(
            f"only a judge has metrics; give {for_caller(command='--checker judge', library='checker=Judge(...)')}"
        )
    rubrics = {rubric.name: rubric for rubric in load_rubrics(judge.metrics, {}, judge.encoding)}
    check_choice("metric", metric, rubrics)
    uses_golden_notes = any("golden_notes" in need for need in rubrics[metric].needs)
    cases = []
    for row in rows:
        references = {"transcript": row.source}
        if row.reference and uses_golden_notes:
            references["golden_notes"] = row.reference
        cases.append(Case(meeting="", system="", text=row.text, references=references))
    findings: list[Finding] = []
    return score_by_rubric(judge, rubrics[metric], cases, journal, progress, findings), findings
