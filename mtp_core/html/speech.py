"""What the page of a score result shows. Its timelines and word diffs come from the transcripts, read again."""

import math
from pathlib import PurePath
from typing import cast

from mtp_core.base.errors import MtpError
from mtp_core.base.json_values import JsonObject
from mtp_core.base.options import option
from mtp_core.base.wording import quote
from mtp_core.html.charts import top_of_rates
from mtp_core.html.conditions import condition_sections
from mtp_core.html.excerpts import playable_excerpts
from mtp_core.html.presenting import SAVED_NAME
from mtp_core.html.transcript_details import transcript_details
from mtp_core.html.verdicts import verdicts
from mtp_core.html.view import PageOptions, View
from mtp_core.results.coverage import coverage_remark, placement_note
from mtp_core.results.metrics import METRICS
from mtp_core.results.recipes import locate_inputs
from mtp_core.results.saved import Saved
from mtp_core.scoring.planning import corpus_of_recipe
from mtp_core.scoring.scorers import SCORERS
from mtp_models.dicts.score_result import ScoreRecipe

# Real transcripts nearly always give these warnings. They are folded away, so that the scores come first.
_MINOR_RULES = ("self-overlap", "zero-length")


def _prepare(saved: Saved, options: PageOptions) -> JsonObject:
    systems = saved.systems
    cards, tops, all_scores = {}, {}, []
    for name, metric in METRICS.items():
        if not any(name in system["metrics"] for system in systems):
            continue
        scores = [(system["name"], _score_or_reason(system, name)) for system in systems]
        cards[name] = metric, scores
        all_scores += [score for _, score in scores]
        highest = max(max([score["rate"] or 0, *(score.get("interval") or ())]) for _, score in scores)
        tops[name] = 1 if metric.higher_is_better else top_of_rates(highest)
    ranked_by = _leading_metric(systems)
    rows = [(recording, system) for system in systems for recording in system["recordings"]]
    findings = saved.value["findings"]
    return {
        "verdicts": verdicts(systems),
        "findings": [finding for finding in findings if not _is_minor(finding)],
        "minor_findings": [finding for finding in findings if _is_minor(finding)],
        "cards": cards,
        "parts": {system["name"]: coverage_remark(system["inputs"].values()) for system in systems},
        "notes": {system["name"]: _notes_by_recording(system) for system in systems},
        **_card_groups(cards),
        "scores": all_scores,
        "tops": tops,
        "ranked_by": METRICS.get(ranked_by),
        "recordings": sorted(rows, key=lambda row: _worst_first(row[1]["recordings"][row[0]], ranked_by)),
        "conditions": condition_sections(systems),
        "sources": len({inputs.get("source_recording", name) for name, inputs in systems[0]["inputs"].items()}),
        "details": [_details(system, saved, options) for system in systems],
    }


def _notes_by_recording(system: JsonObject) -> dict[str, str]:
    return {name: note for name, inputs in system["inputs"].items() if (note := placement_note([inputs]))}


def _card_groups(cards: JsonObject) -> JsonObject:
    """The metrics that `--keywords` and `--explain` add come after the errors that they count."""
    filled = [name for name, (_, scores) in cards.items() if any(score["rate"] is not None for _, score in scores)]
    main = [name for name in filled if name not in SCORERS or not SCORERS[name].added_by]
    # With no number at all, the cards' reasons are the page's news.
    leading = main or filled or list(cards)
    return {
        "leading_cards": leading,
        "lesser_cards": [name for name in filled if name not in leading],
        "empty_cards": [name for name in cards if name not in filled and name not in leading],
    }


def _is_minor(finding: JsonObject) -> bool:
    return finding["severity"] != "error" and finding["rule"] in _MINOR_RULES


def _leading_metric(systems: list[JsonObject]) -> str:
    """The metric by which recordings are ranked, or "" if nothing was counted."""
    for name in "wer", "der", *METRICS:
        if any(system["metrics"].get(name, {}).get("errors") is not None for system in systems):
            return name
    return ""


def _worst_first(scores: JsonObject, metric: str) -> tuple[float, float]:
    """A sort key. Errors against a silent reference have no rate, and are worse than any."""
    score = scores.get(metric, {})
    errors, total = score.get("errors"), score.get("total")
    if errors is None:
        return math.inf, 0
    if errors and not total:
        return -math.inf, -errors
    return -errors / (total or 1), -errors


def _score_or_reason(system: JsonObject, metric: str) -> JsonObject:
    scores: dict[str, JsonObject] = system["metrics"]
    return scores.get(metric) or {"rate": None, "reason": system["left_out"].get(metric, "it was not asked for")}


def _details(system: JsonObject, saved: Saved, options: PageOptions) -> JsonObject:
    """The recordings with the worst rates; or, as `unavailable`, why they cannot be drawn."""
    if not system.get("recipe"):
        return {"unavailable": "the result does not record its input files"}
    try:
        located = locate_inputs(system["recipe"], saved.folder, options.bundle)
        for file, change in located.changed_files():
            bundle = option("bundle")
            return {"unavailable": f"{quote(PurePath(file).name)} {change}. If the files were moved, give {bundle}"}
        scorer, corpus = corpus_of_recipe(system[SAVED_NAME], cast(ScoreRecipe, located.recipe))
    except (MtpError, OSError) as error:
        return {"unavailable": str(error).partition("\n")[0]}
    counted = [name for name, score in system["metrics"].items() if score["errors"] is not None and name in SCORERS]
    pairs = [pair for pair in corpus.pairs if pair.recording in system["recordings"]]
    ranked_by = _leading_metric([system])
    pairs.sort(key=lambda pair: _worst_first(system["recordings"][pair.recording], ranked_by))
    has_words = scorer.reads_words and any(SCORERS[name].reads_words for name in counted)
    excerpts = [row for row in saved.value.get("run", {}).get("excerpts", ()) if row["system"] == system[SAVED_NAME]]
    return transcript_details(pairs, scorer.settings, options.recordings, has_words=has_words) | {
        "excerpts": list(playable_excerpts(excerpts, saved.folder, pairs, scorer.settings, has_words=has_words)),
        "ranked_by": METRICS.get(ranked_by),
    }


VIEW = View(
    title="Transcript scores",
    template="score.html",
    prepare=_prepare,
    overview_heading="Speech",
    uses_script=True,
)
