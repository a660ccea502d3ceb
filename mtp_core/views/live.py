"""The tables of a live run."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from mtp_core.base.wording import counted
from mtp_core.measuring.live.measurements import BYTES, LATENCIES, LATENESS, RATES, with_percentiles
from mtp_core.results.conditions import CLEAN, condition_tags, value_of
from mtp_core.results.measurements import ALL
from mtp_core.views import wording
from mtp_core.views.tables import Cell, Figure, Table, without_empty_columns
from mtp_models.dicts.result import MeasurementRow
from mtp_models.dicts.score_result import ScoreResult, SystemScores

_COLUMNS = {
    "first_word_latency_ms": "First word",
    "final_transcript_latency_ms": "Final",
    "p50_final_transcript_latency_ms": "P50 final",
    "p95_final_transcript_latency_ms": "P95 final",
    "end_of_turn_latency_ms": "End of turn",
    "ttfa_ms": "First audio",
    "missed_turn_rate": "Missed",
    "false_cutoff_rate": "Cutoffs",
    "dropout_rate": "Dropout",
    "lost_word_rate": "Words lost",
}
_EARLY = "!"
_TEXT_LATENCIES = ("first_word_latency_ms", "final_transcript_latency_ms", "end_of_turn_latency_ms")


class LiveRows:
    """The live measurements of a result, by their place."""

    def __init__(self, result: ScoreResult) -> None:
        self.systems = [system for system in result["systems"] if system.get("live")]
        self._rows = {(row["system"], row["metric"], row["scope"]): row for row in result["measurements"]}

    def row(self, system: SystemScores, metric: str, scope: str = ALL) -> MeasurementRow | None:
        return self._rows.get((system["name"], metric, scope))

    def figure(self, system: SystemScores, metric: str, scope: str = ALL, *, counts: bool = False) -> Figure | None:
        row = self.row(system, metric, scope)
        if row is None or (value := row["value"]) is None:
            return None
        note = ""
        if counts and row["errors"] is not None and wording.is_percentage(metric):
            note = f"{row['errors']:,.6g} of {counted(round(row['total'] or 0), RATES[metric][0])}"
        if metric.endswith("_ms"):
            value = round(value)
        return Figure(value, metric, _EARLY if row["caveat"] else "", note=note)

    def is_given(self, metric: str) -> bool:
        """Whether any system gave such an answer at all."""
        stored = "ttfa_ms" if metric == "end_to_end_latency_ms" else metric
        waits = (item["waits"].get(stored) for system in self.systems for item in system["live"].values())
        if metric == "barge_in_latency_ms":
            return any(part["ms"] for part in waits if part)
        return metric in _TEXT_LATENCIES or any(ms is not None for part in waits if part for ms in part["ms"])


def live_tables(result: ScoreResult) -> list[Table]:
    rows = LiveRows(result)
    if not rows.systems:
        return []
    return [latency_table(rows), rate_table(rows), condition_table(rows)]


def latency_table(live: LiveRows) -> Table:
    rows: list[list[Cell]] = []
    shown = list(filter(live.is_given, LATENCIES))
    for name in shown:
        for system in live.systems:
            figures = [live.figure(system, metric) for metric in with_percentiles(name)]
            rows.append([wording.bare_title(name), system["name"], *figures])
    notes = list(_reasons(live, shown))
    if any(isinstance(cell, Figure) and cell.mark for row in rows for cell in row):
        notes.append(f"{_EARLY} the product answered before the speaker had finished, so this passes no gate")
    if absent := [wording.in_sentence(name) for name in LATENCIES if name not in shown]:
        notes.append(f"No product gave what these need: {', '.join(absent)}")
    notes += _lateness(live)
    return Table(["Latency", "System", "Mean", "P50", "P95"], rows, "Live latency, in ms", notes)


def _reasons(live: LiveRows, names: Sequence[str]) -> Iterator[str]:
    for system in live.systems:
        by_reason = defaultdict(list)
        for name in names:
            if (row := live.row(system, name)) and row["reason"]:
                by_reason[row["reason"]].append(wording.in_sentence(name))
        for reason, titles in by_reason.items():
            yield f"{system['name']}: no mean {', '.join(titles)}: {reason}"


def _lateness(live: LiveRows) -> Iterator[str]:
    late = [ms for system in live.systems for item in system["live"].values() for ms, *_ in item["late_ms"]]
    rows = [live.row(system, f"p95_{LATENESS}") for system in live.systems]
    if late:
        worst = max((row["value"] or 0 for row in rows if row), default=0)
        yield f"mtp itself sent 95 % of the audio within {worst:,.0f} ms of its time, and all within {max(late):,} ms"


def rate_table(live: LiveRows) -> Table:
    rows: list[list[Cell]] = []
    for name in RATES:
        figures = [live.figure(system, name, counts=True) for system in live.systems]
        if any(figures):
            rows.append([wording.title(name), *figures])
    for name in BYTES[1:]:
        amounts = [row["value"] if (row := live.row(system, name)) else None for system in live.systems]
        if any(amount is not None for amount in amounts):
            rows.append([wording.title(name), *(None if amount is None else round(amount) for amount in amounts)])
    notes = [
        f"{system['name']}: its traffic was compressed"
        for system in live.systems
        if any(item["compression"] for item in system["live"].values())
    ]
    names = [system["name"] for system in live.systems]
    return Table(["Metric", *names], rows, "Live turns, text and connections", notes, system_columns=len(names))


def condition_table(live: LiveRows) -> Table:
    tags = sorted(condition_tags(live.systems[0]["tags"]), key=lambda tag: (value_of(tag) != CLEAN, tag))
    if len(tags) < 2:
        return Table()
    rows: list[list[Cell]] = [
        [value_of(tag), system["name"], *(live.figure(system, name, tag) for name in _COLUMNS)]
        for tag in tags
        for system in live.systems
    ]
    header = ["Condition", "System", *_COLUMNS.values()]
    notes = [
        sentence for system in live.systems for sentence in _worst(live, system, system.get("worst_conditions", {}))
    ]
    return without_empty_columns(Table(header, rows, "Live, by condition; latencies in ms", notes))


def _worst(live: LiveRows, system: SystemScores, worst: Mapping[str, str]) -> Iterator[str]:
    for name in "final_transcript_latency_ms", "ttfa_ms":
        row, whole = live.row(system, name, worst.get(name, ALL)), live.row(system, name)
        if name in worst and row and whole and (row["value"] is None or row["value"] != whole["value"]):
            found = row["reason"] or f"{row['value']:,.0f} ms"
            yield f"{system['name']}: the {wording.in_sentence(name)} is worst in {value_of(worst[name])}: {found}"
