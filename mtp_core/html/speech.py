"""What the page of a score result shows. Its timelines and word diffs come from the transcripts, read again."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import cast

from mtp_core.base.errors import MtpError
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import quote
from mtp_core.html.charts import round_up
from mtp_core.html.conditions import condition_sections
from mtp_core.html.excerpts import playable_excerpts
from mtp_core.html.overview import rate_cells
from mtp_core.html.presenting import SAVED_NAME
from mtp_core.html.timelines import timeline_windows
from mtp_core.html.view import PageOptions, SystemSummary, View, gates_and_findings
from mtp_core.html.word_diff import diff_paragraphs
from mtp_core.results.metrics import METRICS
from mtp_core.results.recipes import locate_inputs
from mtp_core.results.saved import Saved
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.planning import corpus_of_recipe
from mtp_core.scoring.recording import Recording
from mtp_core.scoring.registry import SCORERS
from mtp_core.scoring.settings import ScoreSettings
from mtp_models.dicts.score_result import ScoreRecipe

_HEADLINE = ("wer", "cpwer", "der")


def _prepare(saved: Saved, options: PageOptions) -> JsonObject:
    systems = saved.systems
    cards, all_scores, error_rates = {}, [], []
    for name, metric in METRICS.items():
        if not any(name in system["metrics"] for system in systems):
            continue
        scores = [(system["name"], _score_or_reason(system, name)) for system in systems]
        cards[name] = metric, scores
        for _, score in scores:
            all_scores.append(score)
            if not metric.higher_is_better:
                error_rates += [score["rate"] or 0, *(score.get("interval") or ())]
    return {
        "cards": cards,
        "scores": all_scores,
        "top": round_up(max(error_rates, default=1)),
        "conditions": condition_sections(systems),
        "sources": len({inputs.get("source_recording", name) for name, inputs in systems[0]["inputs"].items()}),
        "details": [_details(system, saved, options) for system in systems],
    }


def _score_or_reason(system: JsonObject, metric: str) -> JsonObject:
    scores: dict[str, JsonObject] = system["metrics"]
    return scores.get(metric) or {"rate": None, "reason": system["left_out"].get(metric, "it was not asked for")}


def _details(system: JsonObject, saved: Saved, options: PageOptions) -> JsonObject:
    """The recordings with the most errors; or, as `unavailable`, why they cannot be drawn."""
    if not system.get("recipe"):
        return {"unavailable": "the result does not record its input files"}
    try:
        located = locate_inputs(system["recipe"], saved.folder, options.bundle)
        for file, change in located.changed_files():
            return {"unavailable": f"{quote(PurePath(file).name)} {change}. If the files were moved, give `--bundle`"}
        scorer, corpus = corpus_of_recipe(system[SAVED_NAME], cast(ScoreRecipe, located.recipe))
    except (MtpError, OSError) as error:
        return {"unavailable": str(error).partition("\n")[0]}
    counted = [name for name, score in system["metrics"].items() if score["errors"] is not None and name in SCORERS]
    pairs = [pair for pair in corpus.pairs if pair.recording in system["recordings"]]
    ranked_by = "name"
    if counted:
        ranked_by = METRICS[counted[0]].title
        pairs.sort(key=lambda pair: -(system["recordings"][pair.recording].get(counted[0], {}).get("errors") or 0))
    has_words = scorer.reads_words and any(SCORERS[name].reads_words for name in counted)
    excerpts = [row for row in saved.value.get("run", {}).get("excerpts", ()) if row["system"] == system[SAVED_NAME]]
    return {
        "excerpts": list(playable_excerpts(excerpts, saved.folder, pairs, scorer.settings, has_words=has_words)),
        "recordings": [_recording(pair, scorer.settings, has_words=has_words) for pair in pairs[: options.recordings]],
        "ranked_by": ranked_by,
        "left_out": len(pairs[options.recordings :]),
    }


def _recording(pair: Pair, settings: ScoreSettings, *, has_words: bool) -> JsonObject:
    recording, sides = Recording(pair, settings), (pair.reference, pair.hypothesis)
    separator = settings.token_separator
    is_timed = not any(side.lacks_times for side in sides) and any(len(side.speech.start) for side in sides)
    windows, turns = [], []
    if is_timed and not pair.reference.lacks_speakers:
        windows = timeline_windows(pair, recording)
    if has_words:
        turns = list(diff_paragraphs(*recording.wer_tokens, separator, is_timed=not pair.reference.lacks_times))
    return {
        "id": pair.recording,
        "gap": separator,
        "is_estimate": any(side.has_estimates for side in sides) or pair.has_unknown_offset,
        "windows": windows,
        "turns": turns,
    }


def _summarise(saved: Saved) -> Iterator[SystemSummary]:
    for system in saved.systems:
        yield SystemSummary("Speech", system["name"], rate_cells(system, _HEADLINE))


def _rows_naming_files(saved: Saved) -> list[JsonObject]:
    rows = gates_and_findings(saved)
    for system in saved.systems:
        rows += [system["left_out"], *system["metrics"].values()]
    return rows


VIEW = View(
    title="Transcript scores",
    template="score.html",
    prepare=_prepare,
    summarise=_summarise,
    rows_naming_files=_rows_naming_files,
)
