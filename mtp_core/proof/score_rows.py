"""A manifest's `generated_artifact_scores` rows, with the files that prove them."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mtp_core.base.files import PathLike, json_text, permissions_of_files, write_atomically
from mtp_core.judging.exchange import Request
from mtp_core.judging.journal import JOURNAL_NAME
from mtp_core.notes.checkers import Checker
from mtp_core.results.metrics import get_metric
from mtp_core.results.ranges import ends_of_span
from mtp_core.results.recipes import files_read
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_models.dicts.judge_overall import JudgeOverall
from mtp_models.dicts.notes_result import NotesResult
from mtp_models.dicts.proof_manifest import NotesScore

GENERATED_ARTIFACT_SCORE_IDS = get_contract(MANIFEST).vocabulary("ScoreId")
ROWS_NAME = "generated_artifact_scores.json"

_DEFAULT_THRESHOLDS = dict(zip(GENERATED_ARTIFACT_SCORE_IDS, (0.9, 0.85, 0.85, 0.8, 0.9, 0.05, 0.1, 0.95), strict=True))
_RUBRIC_OF = {
    "summary_factuality": "factual_accuracy",
    "action_item_owner_date": "action_items",
    "decision_extraction": "decisions",
    "hallucination_rate": "hallucination",
    "omission_rate": "completeness",
}


class _ProofFile(NamedTuple):
    name: str
    content: str | bytes


def write_judge_rows(
    folder: Path,
    result: JudgeOverall,
    floors: Mapping[str, float],
    *,
    journal: PathLike,
    requests: Iterable[Request],
    summary: PathLike,
    encoding: str | None = None,
) -> list[str]:
    """Write a judge's rows and their proof into `folder`, which lies in the manifest's folder.

    Returns the ids that have no score, and so no row.
    """
    from mtp_core.transcripts.text_files import read_text

    scores = _from_rubrics({name: metric["score"] for name, metric in result["metrics"].items()})
    files = _live_proof(journal, requests, read_text(summary, encoding).text, result)
    return _write_rows(folder, scores, _from_rubrics(floors), files, [Path(journal, JOURNAL_NAME)])


def write_notes_rows(
    folder: Path, result: NotesResult, thresholds: Mapping[str, float], checker: Checker | None
) -> list[str]:
    """As `write_judge_rows`, for the result that `checker` gave."""
    from mtp_core.notes.checkers.judge import JudgeChecker

    files = {"score_report": _ProofFile("result.json", json_text(result))}
    if isinstance(checker, JudgeChecker) and checker.journal and checker.asked:
        rows = [
            {"section": item["section"], "text": item["text"], "owner": item["owner"], "due": item["due"]}
            for item in result["items"]
            if item["verdict"] != "omitted"
        ]
        files = _live_proof(checker.journal, checker.asked, json_text(rows), result)
    scores = {id_: score["rate"] for id_, score in result["metrics"].items()}
    open_ends = {id_: ends_of_span(span) for id_, span in result["ranges"].items()}
    open_ends |= {id_: result["metrics"][id_]["interval"] or [] for id_ in result.get("estimates", ())}
    for id_ in open_ends.keys() & GENERATED_ARTIFACT_SCORE_IDS:
        ends = open_ends[id_]
        # A row must say whether it passed, which the unclear rows or a sample may leave open.
        if len({score_row(id_, end, {}, thresholds.get(id_))["passed"] for end in ends}) > 1:
            scores[id_] = None
    return _write_rows(folder, scores, thresholds, files, files_read(result))


def _live_proof(
    journal: PathLike, requests: Iterable[Request], judged_text: str, result: JudgeOverall | NotesResult
) -> dict[str, _ProofFile]:
    """The files that a `live_model` row needs, by their keys in its `proof`."""
    lines = []
    for request in requests:
        prompt = {"sha256": request.prompt_sha256, "system": request.system, "user": request.context + request.question}
        lines.append(json.dumps(prompt) + "\n")
    return {
        "model_trajectory_jsonl": _ProofFile("replies.jsonl", Path(journal, JOURNAL_NAME).read_bytes()),
        "raw_prompt": _ProofFile("prompts.jsonl", "".join(dict.fromkeys(lines))),
        "model_output": _ProofFile("judged.txt", judged_text),
        "judge_output": _ProofFile("result.json", json_text(result)),
    }


def _from_rubrics(points_by_rubric: Mapping[str, float | None]) -> dict[str, float]:
    """A rubric named after a score gives that score; so do five built-in rubrics. 100 points are always the best."""
    scores = {}
    for id_ in GENERATED_ARTIFACT_SCORE_IDS:
        rubric = id_
        if id_ not in points_by_rubric:
            rubric = _RUBRIC_OF.get(id_, id_)
        points = points_by_rubric.get(rubric)
        if points is None:
            continue
        if not get_metric(id_).higher_is_better:
            points = 100 - points
        scores[id_] = round(points / 100, 6)
    return scores


def score_row(id_: Any, score: float, proof: Mapping[str, str], threshold: float | None = None) -> NotesScore:
    """`id_` is one of `GENERATED_ARTIFACT_SCORE_IDS`."""
    if threshold is None:
        threshold = _DEFAULT_THRESHOLDS[id_]
    threshold = min(threshold, 1)
    higher_is_better = get_metric(id_).higher_is_better
    return {
        "id": id_,
        "judge_mode": "deterministic" if "score_report" in proof else "live_model",
        "observed_score": score,
        "threshold": threshold,
        "higher_is_better": higher_is_better,
        # The manifest's validator compares exactly, so a gate's allowance for rounding would make the row invalid.
        "passed": score >= threshold if higher_is_better else score <= threshold,
        "proof": dict(proof),
    }


def _write_rows(
    folder: Path,
    scores: Mapping[str, float | None],
    thresholds: Mapping[str, float],
    files: dict[str, _ProofFile],
    sources: Iterable[PathLike],
) -> list[str]:
    proof, permissions = {}, permissions_of_files(sources)
    for key, file in files.items():
        write_atomically(folder / file.name, file.content, permissions)
        proof[key] = f"{folder.name}/{file.name}"
    rows = []
    left_out = []
    for id_ in GENERATED_ARTIFACT_SCORE_IDS:
        if (score := scores.get(id_)) is None:
            left_out.append(id_)
        else:
            rows.append(score_row(id_, score, proof, thresholds.get(id_)))
    write_atomically(folder / ROWS_NAME, json_text(rows))
    return left_out
