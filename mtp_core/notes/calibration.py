"""`calibrate`: a checker or a judge's metric, measured against people's labels."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.json_values import JsonObject
from mtp_core.base.progress import Progress
from mtp_core.base.version import __version__
from mtp_core.base.wording import check_choice, counted
from mtp_core.metrics.assignment import Array
from mtp_core.notes import agreement
from mtp_core.notes.checkers import Check, Claim
from mtp_core.notes.checkers.choice import choose_checker
from mtp_core.notes.evidence import IndexedTranscript, Passage
from mtp_core.notes.labels import Labelled, read_labels
from mtp_core.transcripts.labels import split_prefix
from mtp_core.validation.contracts import get_contract, kind_of

_CONTRACT = "calibration"
_TOP_TWO_BANDS = 0.7


def calibrate(
    labels: PathLike,
    *,
    checker: Any = "lexical",
    metric: str | None = None,
    label: str | None = None,
    scale: tuple[float, float] | None = None,
    threshold: float | None = None,
    journal: PathLike | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> JsonObject:
    """Score each labelled row, and measure the agreement: a `calibration`.

    Args:
        labels: JSON Lines of `source`, `claim` and a label: yes or no, a grade, or a list of those by rater.
        checker: `lexical`, `model`, `model:NAME`, a Judge or a Checker.
        metric: With a Judge: measure this metric of its rubrics, and not its check of claims.
        label: The member that holds the label, such as `consistency` or `errors.hallucination`.
        scale: The lowest and the highest grade. By default, those in the file.
        threshold: In place of the checker's own.
        journal: With a Judge: the folder that keeps what was paid for.
    """
    rows, chosen = read_labels(labels, label), choose_checker(checker, threshold, journal)
    lowest, highest = min(min(row.ratings) for row in rows), max(max(row.ratings) for row in rows)
    if scale and not (scale[0] <= lowest and highest <= scale[1] and scale[0] < scale[1]):
        raise UsageError(f"the labels run from {lowest:g} to {highest:g}, which is not within that scale")
    is_binary = not scale and all(rating in (0, 1) for row in rows for rating in row.ratings)
    if metric is None:
        evidence = cache(_evidence)
        checks = chosen.check([Claim(text=row.text, evidence=evidence(row.source)) for row in rows], progress)
    else:
        checks = _by_rubric(checker, metric, rows, journal, progress)
    limit = chosen.threshold if metric is None else threshold or _TOP_TWO_BANDS
    names = get_contract(_CONTRACT).vocabulary("Intervals")
    unscored = sum(check.score is None for check in checks)
    # The rows that a checker fails on are no random sample, so figures without them would flatter it.
    figures = (
        {}
        if unscored
        else _figures(
            rows,
            np.array([check.score for check in checks]),
            limit,
            None if is_binary else scale or (lowest, highest),
            seed,
        )
    )
    values = {name: figures.get(name, (None, None)) for name in names}
    other_kind = (
        f"{counted(unscored, 'row')} got no score"
        if unscored
        else f"the labels are {'yes or no' if is_binary else 'grades'}"
    )
    return {
        "kind": kind_of(_CONTRACT),
        "mtp_version": __version__,
        "labels": os.fspath(labels),
        "checker": chosen.name + (f":{metric}" if metric else ""),
        "threshold": limit,
        "label_kind": "binary" if is_binary else "graded",
        "sources": len({row.source for row in rows}),
        **{name: value for name, (value, _) in values.items()},
        "intervals": {name: ends for name, (_, ends) in values.items()},
        "missing": {
            name: "too few rows, raters, sources or distinct values" if name in figures else other_kind
            for name, (value, _) in values.items()
            if value is None
        },
        "rows": [
            {"id": row.id, "score": check.score, "label": float(np.mean(row.ratings)), "reason": check.reason}
            for row, check in zip(rows, checks, strict=True)
        ],
    }


def _figures(
    rows: list[Labelled], scores: Array, threshold: float, scale: tuple[float, float] | None, seed: int
) -> dict[str, tuple[float | None, list[float] | None]]:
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
        statistics |= {
            "roc_auc": lambda i: agreement.roc_auc(scores[i], labels[i]),
            "balanced_accuracy": lambda i: agreement.balanced_accuracy(scores[i] >= threshold, labels[i]),
            "suggested_threshold": lambda i: agreement.best_threshold(scores[i], labels[i]),
            "held_out_balanced_accuracy": lambda i: (
                np.nan if held is None else agreement.balanced_accuracy(held[i], labels[i])
            ),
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
    judge: Any, metric: str, rows: list[Labelled], journal: PathLike | None, progress: Progress | None
) -> list[Check]:
    from mtp_core.judging.cases import Case
    from mtp_core.judging.judge import Judge
    from mtp_core.judging.rubrics import load_rubrics
    from mtp_core.notes.checkers.judge import score_by_rubric

    if not isinstance(judge, Judge):
        raise UsageError("only a judge has metrics; give `--checker judge`")
    rubrics = {rubric.name: rubric for rubric in load_rubrics(judge.metrics, {})}
    check_choice("metric", metric, rubrics)
    cases = [
        Case(
            meeting="",
            system="",
            text=row.text,
            references={"transcript": row.source}
            | (
                {"golden_notes": row.reference}
                if row.reference and any("golden_notes" in need for need in rubrics[metric].needs)
                else {}
            ),
        )
        for row in rows
    ]
    return score_by_rubric(judge, rubrics[metric], cases, None if journal is None else Path(journal), progress)
