"""A manifest's `generated_artifact_scores` rows, with the files that prove them."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from mtp_core.base.files import json_text, write_atomically
from mtp_core.base.json_values import JsonObject
from mtp_core.judging.exchange import Request
from mtp_core.judging.journal import JOURNAL_NAME
from mtp_core.notes.tally import LOWER_IS_BETTER
from mtp_core.validation.contracts import MANIFEST, get_contract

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


def live_proof(journal: Path, requests: Iterable[Request], judged_text: str) -> dict[str, tuple[str, str | bytes]]:
    """The name and the content of each file that a `live_model` row needs besides the result."""
    prompts = (
        {"sha256": own.prompt_sha256, "system": own.system, "user": own.context + own.question} for own in requests
    )
    return {
        "model_trajectory_jsonl": ("replies.jsonl", (journal / JOURNAL_NAME).read_bytes()),
        "raw_prompt": ("prompts.jsonl", "".join(dict.fromkeys(json.dumps(prompt) + "\n" for prompt in prompts))),
        "model_output": ("judged.txt", judged_text),
    }


def from_rubrics(points: Mapping[str, float | None]) -> dict[str, float]:
    """A rubric named after a score gives that score; so do five built-in ones. 100 points are always the best."""
    found = {id_: points.get(id_ if id_ in points else _RUBRIC_OF.get(id_, "")) for id_ in GENERATED_ARTIFACT_SCORE_IDS}
    return {
        id_: round((100 - own if id_ in LOWER_IS_BETTER else own) / 100, 6)
        for id_, own in found.items()
        if own is not None
    }


def score_row(id_: str, score: float, proof: Mapping[str, str], threshold: float | None = None) -> JsonObject:
    threshold = _DEFAULT_THRESHOLDS[id_] if threshold is None else min(threshold, 1)
    return {
        "id": id_,
        "judge_mode": "deterministic" if "score_report" in proof else "live_model",
        "observed_score": score,
        "threshold": threshold,
        "higher_is_better": id_ not in LOWER_IS_BETTER,
        "passed": score <= threshold if id_ in LOWER_IS_BETTER else score >= threshold,
        "proof": dict(proof),
    }


def write_score_rows(
    bundle: Path,
    source: str,
    scores: Mapping[str, float | None],
    thresholds: Mapping[str, float],
    result: JsonObject,
    live: dict[str, tuple[str, str | bytes]] | None = None,
) -> list[str]:
    """Write `SOURCE/` inside the manifest's folder, and return the ids that have no score and so no row."""
    files = (live or {}) | {"judge_output" if live else "score_report": ("result.json", json_text(result))}
    for name, content in files.values():
        write_atomically(bundle / source / name, content)
    proof = {key: f"{source}/{name}" for key, (name, _) in files.items()}
    rows = [
        score_row(id_, score, proof, thresholds.get(id_))
        for id_ in GENERATED_ARTIFACT_SCORE_IDS
        if (score := scores.get(id_)) is not None
    ]
    write_atomically(bundle / source / ROWS_NAME, json_text(rows))
    return [id_ for id_ in GENERATED_ARTIFACT_SCORE_IDS if scores.get(id_) is None]
