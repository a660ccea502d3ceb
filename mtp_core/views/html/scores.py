"""What the page of `score` or `run` shows. Its timelines and word diffs come from the transcripts, read again."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple, cast

from mtp_core.base.errors import MtpError
from mtp_core.base.options import option
from mtp_core.base.wording import quote
from mtp_core.results.conditions import CLEAN, condition_tags, value_of
from mtp_core.results.coverage import coverage_remark
from mtp_core.results.kinds import RUN
from mtp_core.results.metrics import METRICS
from mtp_core.results.recipes import locate_inputs
from mtp_core.results.saved import Saved
from mtp_core.scoring.planning import corpus_of_recipe
from mtp_core.scoring.scorers import SCORERS
from mtp_core.views import score_errors
from mtp_core.views import scores as score_tables
from mtp_core.views.html.charts import COLOURS, Line, line_chart, top_of_rates
from mtp_core.views.html.recordings import Details, playable_excerpts, transcript_details
from mtp_core.views.html.view import SAVED_NAME, Context, PageOptions, View
from mtp_core.views.tables import Table
from mtp_core.views.winners import best_of, duels, worst_conditions
from mtp_core.views.wording import percent
from mtp_models.dicts.result import FindingRow
from mtp_models.dicts.score_result import ScoreRecipe, ScoreResult, ScoresByMetric, SystemScores

# Real transcripts nearly always give these warnings. They are folded away, so that the scores come first.
_MINOR_RULES = ("self-overlap", "zero-length")
_MOST_ERROR_ROWS = 10
_GRADED = re.compile(r"(?P<kind>[^:+]+):(?P<level>-?\d+(?:\.\d+)?)")
_RATIO = "signal-to-noise ratio, dB"
# For each kind: what its level measures, and whether a higher level is the milder one.
_LEVELS = {
    "noise": (_RATIO, True),
    "music": (_RATIO, True),
    "babble": (_RATIO, True),
    "overlap": (_RATIO, True),
    "opus": ("kbit/s", True),
    "room": ("seconds of reverberation", False),
    "loss": ("% of packets", False),
    "clipping": ("% of samples", False),
}


class _ErrorCard(NamedTuple):
    heading: str
    note: str
    table: Table


def _prepare(saved: Saved, options: PageOptions) -> Context:
    result = cast(ScoreResult, saved.value)
    systems = result["systems"]
    names = [name for name in METRICS if any(name in system["metrics"] for system in systems)]
    details = [
        _details(system, its[SAVED_NAME], saved, options) for system, its in zip(systems, saved.systems, strict=True)
    ]
    ranked_by = _leading_metric(systems)
    return {
        "best": best_of(systems, percent),
        "duels": duels(systems),
        "findings": [finding for finding in saved.findings if not _is_minor(finding)],
        "minor_findings": [finding for finding in saved.findings if _is_minor(finding)],
        "cards": {name: _card(systems, name) for name in names},
        **_card_groups(systems, names),
        "parts": {system["name"]: coverage_remark(system["inputs"].values()) for system in systems},
        "scores": [score for system in systems for score in system["metrics"].values()],
        "errors": [(system["name"], list(_error_cards(system))) for system in systems],
        "conditions": [_condition_section(systems, name) for name in score_tables.condition_metrics(systems)],
        "resources": score_tables.resources_table(result) if saved.kind is RUN else None,
        "failures": score_tables.failures_table(systems) if saved.kind is RUN else None,
        "tags": score_tables.by_tag(systems),
        "ranked_by": METRICS.get(ranked_by),
        "recordings": _recording_table(systems, details, ranked_by),
        "sources": len({inputs.get("source_recording", name) for name, inputs in systems[0]["inputs"].items()}),
        "details": details,
    }


def _card(systems: list[SystemScores], name: str) -> Context:
    highest = 0.0
    scores: list[tuple[str, object]] = []
    for system in systems:
        if score := system["metrics"].get(name):
            highest = max(highest, score["rate"] or 0, *(score.get("interval") or ()))
        absent = {"rate": None, "reason": system["left_out"].get(name, "it was not asked for")}
        scores.append((system["name"], score or absent))
    metric = METRICS[name]
    return {"metric": metric, "scores": scores, "top": 1 if metric.higher_is_better else top_of_rates(highest)}


def _card_groups(systems: list[SystemScores], names: list[str]) -> Context:
    """The metrics that `--keywords` and `--explain` add come after the errors that they count."""
    filled = [name for name in names if any(_rate(system["metrics"], name) is not None for system in systems)]
    main = [name for name in filled if name not in SCORERS or not SCORERS[name].added_by]
    # With no number at all, the cards' reasons are the page's news.
    leading = main or filled or names
    return {
        "leading_cards": leading,
        "lesser_cards": [name for name in filled if name not in leading],
        "empty_cards": [name for name in names if name not in filled and name not in leading],
    }


def _is_minor(finding: FindingRow) -> bool:
    return finding["severity"] != "error" and finding["rule"] in _MINOR_RULES


def _rate(scores: ScoresByMetric, name: str) -> float | None:
    return scores[name]["rate"] if name in scores else None


def _error_cards(system: SystemScores) -> Iterator[_ErrorCard]:
    """What `--keywords` and `--explain` found. It is in the result, so it is there when the transcripts are not."""
    most = _MOST_ERROR_ROWS
    if keywords := system.get("keywords"):
        said, hits = sum(row["said"] for row in keywords), sum(row["hits"] for row in keywords)
        note = f"{said - hits:,} missed, of {said:,} said" if said else "the reference has none of them"
        yield _ErrorCard("Keywords", note, score_errors.keyword_table(keywords, most))
    explanation = system["explanation"]
    if not explanation or "as_written" not in explanation:
        return
    for label, name, confusions in score_errors.word_classes(explanation["as_written"]):
        score = system["metrics"].get(name)
        note = f"{score['errors']:,.0f} wrong, of {score['total']:,.0f} said" if score and score["total"] else ""
        if confusions:
            yield _ErrorCard(label, note, score_errors.confusion_table(confusions[:most]))
    if len(speakers := explanation.get("pooled_speakers", [])) > 1:
        yield _ErrorCard("Speakers", "the most errors first", score_errors.speaker_table(speakers, most))
    if changes := explanation.get("against_first"):
        if fixed := changes["most_fixed"][:most]:
            note = f"{changes['fixed']:,} of the errors of {changes['system']}"
            yield _ErrorCard("Fixed", note, score_errors.confusion_table(fixed))
        if broken := changes["most_broken"][:most]:
            note = f"{changes['broken']:,} that {changes['system']} has right"
            yield _ErrorCard("Broken", note, score_errors.confusion_table(broken))
    if stretches := explanation.get("stretches"):
        yield _ErrorCard(
            "Invented and dropped speech", "the longest first", score_errors.stretch_table(stretches, most)
        )


def _condition_section(systems: list[SystemScores], name: str) -> Context:
    return {
        "metric": METRICS[name],
        "worst": [sentence for system in systems for sentence in worst_conditions(system, name, percent)],
        "table": score_tables.by_condition(systems, name),
        "charts": list(_severity_charts(systems, name)),
    }


def _severity_charts(systems: list[SystemScores], name: str) -> Iterator[Context]:
    """One chart for each kind of condition, from clean to the most severe level. All have the same scale.

    A system's colour follows from its place among all systems, so it is the same in the charts that lack another.
    """
    tags = condition_tags(systems[0]["tags"])
    levels: dict[str, dict[str, str]] = defaultdict(dict)
    for tag in tags:
        if graded := _GRADED.fullmatch(value_of(tag)):
            levels[graded["kind"]][tag] = graded["level"]
    clean = {tag: CLEAN for tag in tags if value_of(tag) == CLEAN}
    charted = [*clean, *(tag for by_tag in levels.values() for tag in by_tag)]
    highest = max((_rate(system["tags"].get(tag, {}), name) or 0 for system in systems for tag in charted), default=1)
    top = top_of_rates(highest)
    for kind, by_tag in levels.items():
        unit, higher_is_milder = _LEVELS.get(kind, ("level", False))
        steps = clean | dict(sorted(by_tag.items(), key=lambda step: float(step[1]), reverse=higher_is_milder))
        lines = []
        for index, system in enumerate(systems):
            points = [(float(step), _rate(system["tags"].get(tag, {}), name)) for step, tag in enumerate(steps)]
            lines.append(Line(system["name"], f"voice{index % COLOURS}", points))
        if len(steps) > 1 and (chart := line_chart(kind, lines, metric=name, is_clock=False, top=top)):
            yield {"chart": chart, "unit": unit, "steps": list(steps.values())}


def _recording_table(systems: list[SystemScores], details: list[Details], ranked_by: str) -> Table:
    rows = [(recording, system) for system in systems for recording in system["recordings"]]
    rows.sort(key=lambda row: _worst_first(row[1]["recordings"][row[0]], ranked_by))
    anchors = {
        (recording, system["name"]): f"{index}-{rank}"
        for index, (system, its) in enumerate(zip(systems, details, strict=True))
        for recording, rank in its.ranks.items()
    }
    return score_tables.by_recording(systems, rows, anchors)


def _leading_metric(systems: list[SystemScores]) -> str:
    """The metric by which recordings are ranked, or "" if nothing was counted."""
    for name in "wer", "der", *METRICS:
        if any(name in system["metrics"] and system["metrics"][name]["errors"] is not None for system in systems):
            return name
    return ""


def _worst_first(scores: ScoresByMetric, name: str) -> tuple[float, float]:
    """A sort key. Errors against a silent reference have no rate, and are worse than any."""
    if name not in scores or (errors := scores[name]["errors"]) is None:
        return math.inf, 0
    total = scores[name]["total"]
    if errors and not total:
        return -math.inf, -errors
    return -errors / (total or 1), -errors


def _details(system: SystemScores, saved_name: str, saved: Saved, options: PageOptions) -> Details:
    """The recordings with the worst rates; or, as `unavailable`, why they cannot be drawn."""
    if not (recipe := system.get("recipe")):
        return Details(unavailable="the result does not record its input files")
    if options.why_unread:
        return Details(unavailable=options.why_unread)
    try:
        located = locate_inputs(dict(recipe), saved.folder, options.bundle)
        for file, change in located.changed_files():
            bundle = option("bundle")
            return Details(unavailable=f"{quote(PurePath(file).name)} {change}. If the files were moved, give {bundle}")
        scorer, corpus = corpus_of_recipe(saved_name, cast(ScoreRecipe, located.recipe), options.bundle)
    except (MtpError, OSError) as error:
        return Details(unavailable=str(error).partition("\n")[0])
    counted = [name for name, score in system["metrics"].items() if score["errors"] is not None and name in SCORERS]
    pairs = [pair for pair in corpus.pairs if pair.recording in system["recordings"]]
    ranked_by = _leading_metric([system])
    pairs.sort(key=lambda pair: _worst_first(system["recordings"][pair.recording], ranked_by))
    has_words = scorer.reads_words and any(SCORERS[name].reads_words for name in counted)
    details = transcript_details(pairs, scorer.settings, options.recordings, has_words=has_words)
    details.ranked_by = METRICS.get(ranked_by)
    if saved.kind is RUN:
        excerpts = [row for row in cast(ScoreResult, saved.value)["run"]["excerpts"] if row["system"] == saved_name]
        details.excerpts = list(playable_excerpts(excerpts, saved.folder, pairs, scorer.settings, has_words=has_words))
    return details


VIEW = View(
    title="Transcript scores",
    template="score.html",
    prepare=_prepare,
    overview_heading="Speech",
    uses_script=True,
)
