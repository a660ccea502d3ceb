"""The tables of `score` and `run`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from mtp_core.base.wording import counted, printable
from mtp_core.results import metrics
from mtp_core.results.conditions import CLEAN, CONDITION_COLUMN, condition_tags, value_of
from mtp_core.results.coverage import coverage_remark, placement_note, shift_remark
from mtp_core.results.measurements import ALL
from mtp_core.results.metrics import METRICS
from mtp_core.views import wording
from mtp_core.views.live import live_tables
from mtp_core.views.score_errors import error_tables, summary
from mtp_core.views.tables import Cell, Change, Figure, Label, Table, TableOptions, cell_text, percentage_text
from mtp_core.views.winners import best_of, worst_conditions
from mtp_models.dicts.score_result import MetricScore, ScoreResult, ScoresByMetric, SystemScores

_DETAIL_COLUMNS = (
    *("system", "scope", "key", "metric", "rate", "errors", "total", "is_estimate", "is_upper_bound", "reason"),
    *("signature", "interval_low", "interval_high", "difference", "difference_low", "difference_high", "p_value"),
    "note",
)
_LEGEND = {
    "interval": "(low to high): the 95 % bootstrap interval over recordings",
    "is_estimate": "~ an estimate: it rests on guessed times",
    "is_upper_bound": "≤ an upper bound: the exact search was too large",
}


def score_tables(result: ScoreResult, options: TableOptions) -> list[Table]:
    return _tables(result, options, tags=[by_tag(result["systems"])], resources=[])


def run_tables(result: ScoreResult, options: TableOptions) -> list[Table]:
    """A run's only tags are its conditions, which have their own tables."""
    of_the_run = [*live_tables(result), resources_table(result), failures_table(result["systems"])]
    return _tables(result, options, tags=[], resources=of_the_run)


def detail_table(result: ScoreResult) -> Table:
    """Each metric of each system: pooled, in each tag and in each recording, with its paired test."""
    resumed = _resumed(result)
    rows: list[list[Cell]] = []
    for system in result["systems"]:
        scopes = {"pooled": {"": system["metrics"]}, "tag": system["tags"], "recording": system["recordings"]}
        for scope, groups in scopes.items():
            for key, scores in groups.items():
                inputs = [system["inputs"][name] for name in _recordings_in(system, scope, key)]
                remarks = placement_note(inputs), resumed.get(system["name"])
                note = "; ".join(filter(None, remarks))
                for metric_id, score in scores.items():
                    rows.append([system["name"], scope, key, metric_id, *_csv_cells(score), note])
    return Table(_DETAIL_COLUMNS, rows)


def _recordings_in(system: SystemScores, scope: str, key: str) -> list[str]:
    if scope == "recording":
        return [key] if key in system["inputs"] else []
    return [name for name, inputs in system["inputs"].items() if scope == "pooled" or key in inputs["tags"]]


def _resumed(result: ScoreResult) -> dict[str, str]:
    """By system: what a resumed run kept from its earlier start."""
    return {finding["system"]: finding["message"] for finding in result["findings"] if finding["rule"] == "resumed-run"}


def _csv_cells(score: MetricScore) -> list[Cell]:
    cells: list[Cell] = [score["rate"], score["errors"], score["total"]]
    cells += [score["is_estimate"], score["is_upper_bound"], score["reason"], score["signature"]]
    cells += _ends(score.get("interval"))
    if versus := score.get("against_first"):
        return [*cells, versus["difference"], *_ends(versus["interval"]), versus["p_value"]]
    return [*cells, None, None, None, None]


def _ends(interval: list[float] | None) -> Sequence[float | None]:
    return interval or (None, None)


def _tables(result: ScoreResult, options: TableOptions, *, tags: list[Table], resources: list[Table]) -> list[Table]:
    systems = result["systems"]
    tables = [summary(system, system["explanation"]) for system in systems if system["explanation"]]
    if len(systems) == 1:
        tables.append(_one_system(systems[0]))
    else:
        tables.append(_side_by_side(systems))
        if len(systems[0]["recordings"]) > 1:
            tables.append(_differences(systems))
    details = list(tags)
    for metric_id in condition_metrics(systems):
        notes = [sentence for system in systems for sentence in worst_conditions(system, metric_id, percentage_text)]
        details.append(replace(by_condition(systems, metric_id), notes=notes))
    if options.in_detail:
        rows = [(recording, system) for system in systems for recording in system["recordings"]]
        details.append(by_recording(systems, sorted(rows, key=lambda row: row[0]), anchors={}))
    tables += [table for table in (*details, *resources) if table.rows]
    for system in systems:
        tables += error_tables(system)
    tables.append(Table(notes=list(_footnotes(systems))))
    if resumed := _resumed(result):
        tables.append(Table(notes=[f"{name}: {message}" for name, message in resumed.items()]))
    if alignments := "\n\n".join(_alignments(systems)):
        tables.append(Table(title="Alignments", preformatted=alignments))
    return tables


def _alignments(systems: list[SystemScores]) -> Iterator[str]:
    for system in systems:
        if system["explanation"]:
            for recording, drawing in system["explanation"]["alignments"].items():
                yield f"{printable(system['name'])} on {printable(recording)}\n{drawing}"


def _titles(systems: list[SystemScores]) -> dict[str, str]:
    """The heading of each metric that some system has."""
    scores = {metric_id: score for system in systems for metric_id, score in system["metrics"].items()}
    return {metric_id: _title(metric_id, scores[metric_id]) for metric_id in METRICS if metric_id in scores}


def _title(metric_id: str, score: MetricScore) -> str:
    title = METRICS[metric_id].title
    if "unit:char" not in score["signature"] or metric_id == "cer":
        return title
    if metric_id in ("wer", "wder"):
        return f"{title} (characters)"
    return title.replace("WER", "CER")


def _one_system(system: SystemScores) -> Table:
    rows: list[list[Cell]] = []
    for metric_id, title in _titles([system]).items():
        score = system["metrics"][metric_id]
        parts = ", ".join(_part_text(kind, count) for kind, count in score["parts"].items())
        rows.append([title, _pooled_rate(system, metric_id), score["errors"], score["total"], parts])
    heading = f"{system['name']}, {counted(len(system['recordings']), 'recording')}"
    return Table(["Metric", "Rate", "Errors", "Total", "Of which"], rows, heading)


def _part_text(kind: str, count: float) -> str:
    label = kind.replace("_", " ")
    if count == 1 and kind in ("substitutions", "deletions", "insertions"):
        label = label.removesuffix("s")
    return f"{cell_text(count)} {label}"


def _side_by_side(systems: list[SystemScores]) -> Table:
    rows: list[list[Cell]] = []
    for metric_id, title in _titles(systems).items():
        rows.append([title, *(_pooled_rate(system, metric_id) for system in systems)])
    names = [system["name"] for system in systems]
    return Table(["Metric", *names], rows, notes=best_of(systems, percentage_text), system_columns=len(systems))


def _differences(systems: list[SystemScores]) -> Table:
    first, *others = systems
    rows: list[list[Cell]] = []
    for metric_id, title in _titles(systems).items():
        rows.append([title, *(_difference(system["metrics"], first["metrics"], metric_id) for system in others)])
    names = [system["name"] for system in others]
    return Table(["Metric", *names], rows, f"Percentage points against {first['name']}", system_columns=len(others))


def _difference(scores: ScoresByMetric, first: ScoresByMetric, metric_id: str) -> Change:
    if metric_id not in scores or not scores[metric_id].get("against_first"):
        return Change(None)
    is_rough = _mark(scores[metric_id]) or _mark(first[metric_id])
    return Change(scores[metric_id]["against_first"], "~" if is_rough else "")


def by_tag(systems: list[SystemScores]) -> Table:
    titles = _titles(systems)
    rows: list[list[Cell]] = []
    for tag in sorted({tag for system in systems for tag in system["tags"]}):
        for system in systems:
            rows.append([tag, system["name"], *(_rate(system["tags"].get(tag, {}), name) for name in titles)])
    return Table(["Tag", "System", *titles.values()], rows)


def by_recording(
    systems: list[SystemScores], order: Sequence[tuple[str, SystemScores]], anchors: Mapping[tuple[str, str], str]
) -> Table:
    """A row for each recording and system in `order`. `anchors` has, by the same two, where a page draws it."""
    titles = _titles(systems)
    rows: list[list[Cell]] = []
    for recording, system in order:
        label = Label(recording, anchor=anchors.get((recording, system["name"]), ""))
        note = placement_note([system["inputs"][recording]]) if recording in system["inputs"] else ""
        rows.append([label, system["name"], *(_rate(system["recordings"][recording], name) for name in titles), note])
    header = ["Recording", "System", *titles.values()]
    if any(row[-1] for row in rows):
        return Table([*header, "Note"], rows)
    return Table(header, [row[:-1] for row in rows])


def condition_metrics(systems: list[SystemScores]) -> list[str]:
    """The headline metrics, if the result has conditions."""
    if len(condition_tags(systems[0]["tags"])) < 2:
        return []
    rated = [name for name in METRICS if any(_rate(system["metrics"], name).value is not None for system in systems)]
    return [name for name in ("wer", "der") if name in rated] or rated[:1]


def by_condition(systems: list[SystemScores], metric_id: str) -> Table:
    """Clean audio comes first, and then the first system's worst condition."""
    first, title = systems[0], _titles(systems)[metric_id]

    def order(tag: str) -> tuple[bool, float]:
        rate = _rate(first["tags"][tag], metric_id).value or 0
        return value_of(tag) != CLEAN, rate if METRICS[metric_id].higher_is_better else -rate

    rows: list[list[Cell]] = []
    for tag in sorted(condition_tags(first["tags"]), key=order):
        for system in systems:
            scores = system["tags"][tag]
            if score := scores.get(metric_id):
                rate = _rate(scores, metric_id)._replace(interval=score.get("interval"))
                changes = Change(score.get("against_clean")), _difference(scores, first["tags"][tag], metric_id)
                rows.append([tag.removeprefix(f"{CONDITION_COLUMN}="), system["name"], rate, *changes])
    header = ["Condition", "System", title, "Points against clean", f"Points against {first['name']}"]
    if len(systems) == 1:
        header, rows = header[:-1], [row[:-1] for row in rows]
    return Table(header, rows, f"{title} by condition")


def resources_table(result: ScoreResult) -> Table:
    used = metrics.metrics_of(metrics.RUN)
    values = {(row["system"], row["metric"]): row["value"] for row in result["measurements"] if row["scope"] == ALL}
    rows: list[list[Cell]] = []
    notes = []
    for system in result["systems"]:
        name, resources = system["name"], system["resources"]
        rows.append([name, *(Figure(values.get((name, id_)), id_) for id_ in used), len(system["failures"])])
        notes += [f"{name}: {remark}" for remark in (resources["reason"], resources.get("timing_caveat")) if remark]
    return Table(
        ["System", *(Label(wording.title(id_), wording.bare_title(id_)) for id_ in used), "Failed items"],
        rows,
        notes=notes,
    )


def failures_table(systems: list[SystemScores]) -> Table:
    rows = [[system["name"], failure["id"], failure["reason"]] for system in systems for failure in system["failures"]]
    return Table(["System", "Item", "Failure"], rows)


def _footnotes(systems: list[SystemScores]) -> Iterator[str]:
    scores = [score for system in systems for score in system["metrics"].values()]
    for key, meaning in _LEGEND.items():
        if any(score.get(key) for score in scores):
            yield meaning
    yield from _missing_metrics(systems)
    for system in systems:
        if remark := shift_remark(system["inputs"].values()):
            yield f"{system['name']}: {remark}, to the reference's clock; --offset 0 turns that off"
        yield from _cross_check(system)
    if settings := dict.fromkeys(part for score in scores for part in score["signature"].split("|")[1:]):
        version_last = sorted(settings, key=lambda part: part.startswith("mtp:"))
        yield f"Settings: {' '.join(version_last)}"


def _missing_metrics(systems: list[SystemScores]) -> Iterator[str]:
    by_reason: dict[str, list[str]] = defaultdict(list)
    for system in systems:
        reasons = system["left_out"] | {metric_id: score["reason"] for metric_id, score in system["metrics"].items()}
        for metric_id, reason in reasons.items():
            if reason and metric_id not in by_reason[reason]:
                by_reason[reason].append(metric_id)
    for reason, metric_ids in by_reason.items():
        yield f"No {', '.join(metric_ids)}: {reason}"


def _cross_check(system: SystemScores) -> Iterator[str]:
    if not (checks := system["cross_check"]):
        return
    statuses = [check["status"] for check in checks]
    checked = ", ".join(dict.fromkeys(check["metric"] for check in checks))
    tally = ", ".join(f"{status}: {statuses.count(status)}" for status in ("agrees", "explained", "disagrees"))
    yield f"Cross-check of {system['name']} ({checked}): {tally}"
    yield from dict.fromkeys(f"Explained: {check['explanation']}" for check in checks if check["explanation"])


def _mark(score: MetricScore) -> str:
    return ("≤" if score["is_upper_bound"] else "") + ("~" if score["is_estimate"] else "")


def _rate(scores: ScoresByMetric, metric_id: str) -> Figure:
    if score := scores.get(metric_id):
        return Figure(score["rate"], metric_id, _mark(score))
    return Figure(None, metric_id)


def _pooled_rate(system: SystemScores, metric_id: str) -> Figure:
    interval = system["metrics"][metric_id]["interval"] if metric_id in system["metrics"] else None
    part = coverage_remark(system["inputs"].values())
    return _rate(system["metrics"], metric_id)._replace(interval=interval, note=part)
