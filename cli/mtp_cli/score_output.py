"""A score result as text, Markdown, CSV or JSON."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from mtp_cli.ci_formats import CI_FORMATS, render_for_ci
from mtp_cli.error_summary import summary
from mtp_cli.error_tables import error_tables
from mtp_cli.result_options import Format
from mtp_cli.tables import MISSING, Table, as_markdown, as_text, difference_text, gate_table, interval_text, number_text
from mtp_core.base.files import json_text
from mtp_core.base.tables import csv_text
from mtp_core.base.wording import counted, printable
from mtp_core.results.conditions import CLEAN, condition_tags, value_of
from mtp_core.results.coverage import coverage_remark, placement_note, shift_remark
from mtp_core.results.metrics import METRICS
from mtp_models.dicts.score_result import MetricScore, RecordingInputs, ScoreResult, ScoresByMetric, SystemScores

_CSV_HEADER = (
    *("system", "scope", "key", "metric", "rate", "errors", "total", "is_estimate", "is_upper_bound", "reason"),
    *("signature", "interval_low", "interval_high", "difference", "difference_low", "difference_high", "p_value"),
    "note",
)
_LEGEND = {
    "interval": "(low to high): the 95 % bootstrap interval over recordings",
    "is_estimate": "~ an estimate: it rests on guessed times",
    "is_upper_bound": "≤ an upper bound: the exact search was too large",
}


def render(result: ScoreResult, output_format: Format, *, per_recording: bool) -> str:
    if output_format == "json":
        return json_text(result)
    if output_format in CI_FORMATS:
        return render_for_ci("score_result", result, output_format)
    if output_format == "csv":
        return _csv(result)
    tables = [summary(system, system["explanation"]) for system in result["systems"] if system["explanation"]]
    tables += _tables(result["systems"], per_recording=per_recording)
    if resumed := _resumed(result):
        tables.append(Table([], [], notes=[f"{name}: {message}" for name, message in resumed.items()]))
    alignments = "".join(_alignments(result["systems"]))
    if output_format == "markdown":
        code_block = "".join(f"    {line}".rstrip() + "\n" for line in alignments.splitlines())
        if code_block:
            code_block = f"\n**Alignments**\n{code_block}"  # Straight after a list, it would be part of the list.
        return as_markdown([*tables, *gate_table(result["gates"])]) + code_block
    return as_text(tables) + alignments


def _csv(result: ScoreResult) -> str:
    rows, resumed = [], _resumed(result)
    for system in result["systems"]:
        scopes = {"pooled": {"": system["metrics"]}, "tag": system["tags"], "recording": system["recordings"]}
        for scope, groups in scopes.items():
            for key, scores in groups.items():
                inputs = [system["inputs"][name] for name in _recordings_in(system, scope, key)]
                remarks = placement_note(inputs), resumed.get(system["name"])
                note = "; ".join(filter(None, remarks))
                for metric_id, score in scores.items():
                    rows.append([system["name"], scope, key, metric_id, *_csv_cells(score), note])
    return csv_text(_CSV_HEADER, rows)


def _recordings_in(system: SystemScores, scope: str, key: str) -> list[str]:
    if scope == "recording":
        return [key] if key in system["inputs"] else []
    return [name for name, inputs in system["inputs"].items() if scope == "pooled" or key in inputs["tags"]]


def _resumed(result: ScoreResult) -> dict[str, str]:
    """By system: what a resumed run kept from its earlier start."""
    return {finding["system"]: finding["message"] for finding in result["findings"] if finding["rule"] == "resumed-run"}


def _csv_cells(score: MetricScore) -> list[object]:
    cells: list[object] = [score["rate"], score["errors"], score["total"]]
    cells += [score["is_estimate"], score["is_upper_bound"], score["reason"], score["signature"]]
    cells += _ends(score.get("interval"))
    if versus := score.get("against_first"):
        return [*cells, versus["difference"], *_ends(versus["interval"]), versus["p_value"]]
    return [*cells, None, None, None, None]


def _ends(interval: list[float] | None) -> Sequence[float | None]:
    return interval or (None, None)


def _alignments(systems: list[SystemScores]) -> Iterator[str]:
    for system in systems:
        if system["explanation"]:
            for recording, drawing in system["explanation"]["alignments"].items():
                lines = [f"{system['name']} on {recording}", *drawing.split("\n")]
                yield "\n" + "\n".join(map(printable, lines)) + "\n"


def _tables(systems: list[SystemScores], *, per_recording: bool) -> list[Table]:
    titles = _titles(systems)
    if len(systems) == 1:
        tables = [_one_system(systems[0], titles)]
    else:
        tables = [_side_by_side(systems, titles)]
        if len(systems[0]["recordings"]) > 1:
            tables.append(_differences(systems, titles))
    if "resources" not in systems[0]:  # A run's only tags are its conditions, which come next.
        tables += _by_group("Tag", {system["name"]: system["tags"] for system in systems}, titles)
    tables += _by_condition(systems, titles)
    if per_recording:
        tables += _by_recording(systems, titles)
    tables += _resources(systems)
    for system in systems:
        tables += error_tables(system)
    return [*tables, Table([], [], notes=list(_footnotes(systems)))]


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


def _one_system(system: SystemScores, titles: dict[str, str]) -> Table:
    rows = []
    for metric_id, title in titles.items():
        score = system["metrics"][metric_id]
        parts = ", ".join(f"{_count(count)} {kind.replace('_', ' ')}" for kind, count in score["parts"].items())
        rate = _with_part(_rate_and_interval(score), system["inputs"].values())
        rows.append([title, rate, _count(score["errors"]), _count(score["total"]), parts])
    heading = f"{system['name']}, {counted(len(system['recordings']), 'recording')}"
    return Table(["Metric", "Rate", "Errors", "Total", "Of which"], rows, heading)


def _side_by_side(systems: list[SystemScores], titles: dict[str, str]) -> Table:
    rows = []
    for metric_id, title in titles.items():
        rates = [_rate_and_interval(system["metrics"].get(metric_id)) for system in systems]
        rows.append([title, *map(_with_part, rates, (system["inputs"].values() for system in systems))])
    return Table(["Metric", *(system["name"] for system in systems)], rows)


def _differences(systems: list[SystemScores], titles: dict[str, str]) -> Table:
    first, *others = systems
    rows = []
    for metric_id, title in titles.items():
        rows.append([title, *(_difference(system["metrics"], first["metrics"], metric_id) for system in others)])
    return Table(["Metric", *(system["name"] for system in others)], rows, f"Percentage points against {first['name']}")


def _difference(scores: ScoresByMetric, first: ScoresByMetric, metric_id: str) -> str:
    if metric_id not in scores or not scores[metric_id]["against_first"]:
        return MISSING
    text = difference_text(scores[metric_id]["against_first"], 100)
    if any(score["is_estimate"] or score["is_upper_bound"] for score in (scores[metric_id], first[metric_id])):
        return f"~{text}"
    return text


def _by_group(
    heading: str, groups_by_system: Mapping[str, dict[str, ScoresByMetric]], titles: dict[str, str]
) -> Iterator[Table]:
    rows = []
    for key in sorted({key for groups in groups_by_system.values() for key in groups}):
        for system, groups in groups_by_system.items():
            scores = groups.get(key, {})
            rows.append([key, system, *(_rate(scores.get(metric_id)) for metric_id in titles)])
    if rows:
        yield Table([heading, "System", *titles.values()], rows)


def _by_recording(systems: list[SystemScores], titles: dict[str, str]) -> Iterator[Table]:
    remarks = {}
    for system in systems:
        for key, inputs in system["inputs"].items():
            remarks[key, system["name"]] = placement_note([inputs])
    for table in _by_group("Recording", {system["name"]: system["recordings"] for system in systems}, titles):
        if any(remarks.values()):
            yield Table([*table.header, "Note"], [[*row, remarks.get((row[0], row[1]), "")] for row in table.rows])
        else:
            yield table


def _by_condition(systems: list[SystemScores], titles: dict[str, str]) -> Iterator[Table]:
    """The headline metrics in each condition, with their statistics."""
    tags = sorted(condition_tags(systems[0]["tags"]), key=lambda tag: value_of(tag) != CLEAN)
    if len(tags) < 2:
        return
    first = systems[0]["name"]
    for metric_id in [metric_id for metric_id in ("wer", "der") if metric_id in titles] or list(titles)[:1]:
        rows, notes = [], []
        for tag in tags:
            for system in systems:
                if score := system["tags"][tag].get(metric_id):
                    differences = (difference_text(score[key], 100) for key in ("against_clean", "against_first"))
                    rows.append([value_of(tag), system["name"], _rate_and_interval(score), *differences])
        for system in systems:
            if worst := system["worst_conditions"].get(metric_id):
                rate = _rate(system["tags"][worst][metric_id])
                notes.append(f"Worst condition for {system['name']}: {value_of(worst)}, at {rate}")
        header = ["Condition", "System", titles[metric_id], "Points against clean", f"Points against {first}"]
        if len(systems) == 1:
            header, rows = header[:-1], [row[:-1] for row in rows]
        yield Table(header, rows, f"{titles[metric_id]} by condition", notes)


def _resources(systems: list[SystemScores]) -> Iterator[Table]:
    """Only the result of a run has these."""
    if "resources" not in systems[0]:
        return
    rows, notes, failures = [], [], []
    for system in systems:
        name, used = system["name"], system["resources"]
        figures = used["real_time_factor"], used["cpu_seconds"], used["peak_memory_mb"]
        rows.append([name, *map(number_text, figures), _count(len(system["failures"]))])
        notes += [f"{name}: {remark}" for remark in (used["reason"], used["timing_caveat"]) if remark]
        failures += [[name, failure["id"], failure["reason"]] for failure in system["failures"]]
    yield Table(["System", "Real-time factor", "CPU seconds", "Peak memory (MB)", "Failures"], rows, notes=notes)
    if failures:
        yield Table(["System", "Item", "Failure"], failures)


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


def _rate(score: MetricScore | None) -> str:
    if not score or score["rate"] is None:
        return MISSING
    text = f"{100 * score['rate']:.2f} %"
    if score["is_estimate"]:
        text = f"~{text}"
    if score["is_upper_bound"]:
        text = f"≤{text}"
    return text


def _rate_and_interval(score: MetricScore | None) -> str:
    if not score:
        return MISSING
    return _rate(score) + interval_text(score["interval"], 100)


def _with_part(rate: str, recordings: Iterable[RecordingInputs]) -> str:
    if rate != MISSING and (remark := coverage_remark(recordings)):
        return f"{rate}, {remark}"
    return rate


def _count(value: float | None) -> str:
    if value is None:
        return MISSING
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.2f}"
