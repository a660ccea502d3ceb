"""`score_dataset`: a system's outputs on a prepared data set."""

import hashlib
import json
import math
from pathlib import Path
from typing import Any

from mtp_core.base.files import PathLike
from mtp_core.base.json_values import JsonObject
from mtp_core.base.progress import Progress
from mtp_core.base.version import __version__
from mtp_core.base.wording import counted, listing
from mtp_core.datasets.catalog import adapter_of
from mtp_core.datasets.measures import Measure, Measurer
from mtp_core.datasets.scenarios import Scenario, load_scenarios, open_prepared, read_outputs
from mtp_core.notes.checkers.choice import choose_checker
from mtp_core.scoring.api import score
from mtp_core.transcripts.transcript import Transcript
from mtp_core.validation.contracts import kind_of
from mtp_core.validation.lanes import is_real_provider
from mtp_core.validation.validator import valid_value

_SPEECH = {
    "transcript_word_error_rate": "wer",
    "diarization_error_rate": "der",
    "speaker_attribution_accuracy": "speaker_attribution_accuracy",
}
_EXAMPLES = 2


def score_dataset(
    prepared: PathLike,
    outputs: PathLike,
    *,
    reference: PathLike | None = None,
    baseline: PathLike | None = None,
    checker: Any = "lexical",
    judge: Any = None,
    journal: PathLike | None = None,
    provider_mode: str | None = None,
    review: Any = None,
    progress: Progress | None = None,
) -> JsonObject:
    """The contract's metrics for a system's outputs: a `dataset_score`.

    Args:
        prepared: The folder that `prepare_dataset` wrote.
        outputs: JSON Lines, with a `dataset_output` for each scenario.
        reference: The truth that the data set lacks, in the same form.
        baseline: Another system's transcripts, in the same form. By default, the data set's own.
        checker: Checks the summary's claims, as in `score_notes`.
        judge: A Judge. It scores the answers, and what has no reference.
        provider_mode: What made the outputs, as a manifest names it. A mock is never publishable.
        review: A `dataset_review` of the scenarios that an earlier run listed, or its path.
    """
    lock, rows = open_prepared(Path(prepared))
    scenarios = load_scenarios(Path(prepared), rows, outputs, reference)
    reviewed = None if review is None else valid_value(review, "dataset_review")
    names = adapter_of(lock["terms"]["dataset"])[1]["score_json"]["metrics"]
    measurer = Measurer(
        checker=choose_checker(checker, None, journal),
        judge=judge,
        journal=None if journal is None else Path(journal),
        progress=progress,
    )
    measures = {name: getattr(measurer, name)(scenarios) for name in names if name not in _SPEECH}
    others = None if baseline is None else read_outputs(baseline, [row["id"] for row in rows])
    baselines = {}
    for name in (name for name in names if name in _SPEECH):
        measures[name] = [_speech(name, own, own.output.get("transcript")) for own in scenarios]
        heard = [
            own.transcript if others is None else others.get(own.row["id"], {}).get("transcript") for own in scenarios
        ]
        baselines[name] = _pooled([_speech(name, *pair) for pair in zip(scenarios, heard, strict=True)])["value"]
    metrics = {
        name: _pooled(own) | {"higher_is_better": not name.endswith("error_rate")} for name, own in measures.items()
    }
    for name, metric in metrics.items():
        ours, theirs = metric["value"], baselines.get(name)
        gain = (
            None
            if ours is None or theirs is None
            else round((ours - theirs) * (1 if metric["higher_is_better"] else -1), 6)
        )
        metric |= {"baseline": theirs, "improvement": gain}
    by_scenario = [
        {
            "id": own.row["id"],
            "has_output": any(value for key, value in own.output.items() if key != "id"),
            "metrics": {name: _pooled([measures[name][n]])["value"] for name in measures},
        }
        for n, own in enumerate(scenarios)
    ]
    result = {
        "kind": kind_of("dataset_score"),
        "mtp_version": __version__,
        "terms": lock["terms"],
        "source_revision": lock["source_revision"],
        "run_sha256": _digest(Path(outputs), scenarios, by_scenario),
        "provider_mode": provider_mode,
        "judge_model": judge and judge.model,
        "metrics": metrics,
        "scenarios": by_scenario,
        **_examples(by_scenario, metrics),
        "reviewer": reviewed and reviewed["reviewer"],
    }
    reasons = _why_not_publishable(result, reviewed)
    return result | {"publishable": not reasons, "not_publishable_reasons": reasons}


def _speech(name: str, scenario: Scenario, heard: Transcript | None) -> Measure:
    if not (truth := scenario.truth.get("transcript")):
        return Measure(reason="the data set's transcript is machine output; give a reference with a true `transcript`")
    scored = score(truth, heard or [], metrics=[_SPEECH[name]])[_SPEECH[name]]
    if scored.errors is None or scored.total is None or scored.is_estimate:
        return Measure(reason=scored.reason or "the times are only estimates")
    return Measure(
        scored.total - scored.errors if scored.higher_is_better else scored.errors, scored.total, "your reference"
    )


def _pooled(measures: list[Measure]) -> JsonObject:
    total = math.fsum(own.total for own in measures)
    reason = next((own.reason for own in measures if own.reason), None if total else "there is nothing to count")
    return {
        "value": None if reason else round(math.fsum(own.hits for own in measures) / total, 6),
        "total": None if reason else total,
        "basis": None if reason else "; ".join(dict.fromkeys(own.basis for own in measures if own.basis)),
        "reason": reason,
    }


def _examples(scenarios: list[JsonObject], metrics: JsonObject) -> JsonObject:
    """The scenarios with the best and the worst mean of their metrics."""

    def quality(scenario: JsonObject) -> float:
        own = [
            value if metrics[name]["higher_is_better"] else 1 - value
            for name, value in scenario["metrics"].items()
            if value is not None
        ]
        return math.fsum(own) / len(own) if own else 0

    ranked = [scenario["id"] for scenario in sorted(scenarios, key=quality)]
    failures = ranked[: min(_EXAMPLES, (len(ranked) + 1) // 2)]
    return {"failures": failures, "successes": [id_ for id_ in reversed(ranked) if id_ not in failures][:_EXAMPLES]}


def _why_not_publishable(result: JsonObject, review: JsonObject | None) -> list[str]:
    verdicts = review["verdicts"] if review else {}
    unseen = [id_ for id_ in (*result["failures"], *result["successes"]) if id_ not in verdicts]
    disputed = [id_ for id_, verdict in verdicts.items() if verdict != "agree"]
    absent = sum(not scenario["has_output"] for scenario in result["scenarios"])
    unmeasured = [name for name, metric in result["metrics"].items() if metric["value"] is None]
    reasons = [
        not is_real_provider(result["provider_mode"]) and "the provider is a mock, or is not named",
        not result["judge_model"] and "no judge model was used",
        not review and "nobody has reviewed the listed successes and failures",
        review and review["run_sha256"] != result["run_sha256"] and "the review is of other outputs or other scores",
        review and unseen and f"the review lacks {listing(unseen)}",
        disputed and f"the reviewer disagrees with the scores of {listing(disputed)}",
        absent and f"there is no output for {counted(absent, 'scenario')}",
        unmeasured and f"there is no value for {listing(unmeasured)}",
    ]
    return [reason for reason in reasons if isinstance(reason, str)]


def _digest(outputs: Path, scenarios: list[Scenario], scores: list[JsonObject]) -> str:
    """Of all that a reviewer sees: the outputs, the transcripts that they name, and their scores."""
    content = hashlib.sha256(outputs.read_bytes() + json.dumps(scores).encode())
    for transcript in filter(None, (own.output.get("transcript") for own in scenarios)):
        content.update(transcript.frame.select("speaker", "start", "end", "text").write_csv().encode())
    return content.hexdigest()
