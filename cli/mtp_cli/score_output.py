"""A score result as tables and as CSV."""

from collections import defaultdict
from collections.abc import Iterator

from mtp_cli.tables import MISSING, Table, difference_text, interval_text
from mtp_core.base.json_values import JsonObject
from mtp_core.base.tables import csv_text
from mtp_core.base.wording import counted, printable
from mtp_core.scoring.settings import METRICS

_CSV_FIELDS = ("rate", "errors", "total", "is_estimate", "is_upper_bound", "reason", "signature")
_CSV_STATISTICS = ("interval_low", "interval_high", "difference", "difference_low", "difference_high", "p_value")
_ERROR_KINDS = ("substitutions", "deletions", "insertions")


def tables(result: JsonObject, *, per_recording: bool) -> list[Table]:
    systems = result["systems"]
    names = [name for name in METRICS if any(name in system["metrics"] for system in systems)]
    shown = [_one_system(systems[0], names) if len(systems) == 1 else _side_by_side(systems, names)]
    if len(systems) > 1 and len(systems[0]["recordings"]) > 1:
        shown.append(_differences(systems, names))
    for group, heading in [("tags", "Tag"), *([("recordings", "Recording")] if per_recording else [])]:
        rows = [
            [key, system["name"], *(_rate(system[group].get(key, {}).get(name)) for name in names)]
            for key in sorted({key for system in systems for key in system[group]})
            for system in systems
        ]
        shown += [Table([heading, "System", *(_title(name, systems) for name in names)], rows)] if rows else []
    for system in systems:
        shown += _explained(system) if system["explanation"] else []
    return [*shown, Table([], [], notes=list(_notes(systems, names)))]


def alignments(result: JsonObject) -> str:
    return "".join(
        f"{printable(system['name'])} on {printable(recording)}\n"
        + "\n".join(map(printable, drawing.split("\n")))
        + "\n\n"
        for system in result["systems"]
        for recording, drawing in (system["explanation"] or {"alignments": {}})["alignments"].items()
    )


def csv(result: JsonObject) -> str:
    rows = []
    for system in result["systems"]:
        groups = [("pooled", "", system["metrics"])]
        groups += [(scope, key, own) for scope in ("tag", "recording") for key, own in system[f"{scope}s"].items()]
        for scope, key, scores in groups:
            for name, score in scores.items():
                versus = score.get("against_first") or {}
                spread = [*(score.get("interval") or [None] * 2), versus.get("difference")]
                spread += [*(versus.get("interval") or [None] * 2), versus.get("p_value")]
                rows.append([system["name"], scope, key, name, *(score[field] for field in _CSV_FIELDS), *spread])
    return csv_text(["system", "scope", "key", "metric", *_CSV_FIELDS, *_CSV_STATISTICS], rows)


def _one_system(system: JsonObject, names: list[str]) -> Table:
    rows = []
    for name in names:
        score = system["metrics"][name]
        parts = ", ".join(f"{_count(count)} {kind.replace('_', ' ')}" for kind, count in score["parts"].items())
        rows.append(
            [
                _title(name, [system]),
                _rate(score) + _interval(score),
                _count(score["errors"]),
                _count(score["total"]),
                parts,
            ]
        )
    title = f"{system['name']}, {counted(len(system['recordings']), 'recording')}"
    return Table(["Metric", "Rate", "Errors", "Total", "Of which"], rows, title)


def _side_by_side(systems: list[JsonObject], names: list[str]) -> Table:
    rows = [
        [_title(name, systems), *(_rate(score := own["metrics"].get(name)) + _interval(score) for own in systems)]
        for name in names
    ]
    return Table(["Metric", *(system["name"] for system in systems)], rows)


def _differences(systems: list[JsonObject], names: list[str]) -> Table:
    def cell(system: JsonObject, name: str) -> str:
        score = system["metrics"].get(name)
        if not score or not (versus := score["against_first"]):
            return MISSING
        mark = (
            "~"
            if any(own["is_estimate"] or own["is_upper_bound"] for own in (score, systems[0]["metrics"][name]))
            else ""
        )
        return mark + difference_text(versus, 100)

    rows = [[_title(name, systems), *(cell(system, name) for system in systems[1:])] for name in names]
    return Table(
        ["Metric", *(own["name"] for own in systems[1:])], rows, f"Percentage points against {systems[0]['name']}"
    )


def _explained(system: JsonObject) -> list[Table]:
    confusions = [
        [row["reference"] or "(inserted)", row["hypothesis"] or "(deleted)", _count(row["count"])]
        for row in system["explanation"]["confusions"]
    ]
    speakers = [
        [row["recording"], row["speaker"] or "(unlabelled)", *(_count(row[key]) for key in ("words", *_ERROR_KINDS))]
        for row in system["explanation"]["speakers"]
    ]
    return [
        Table(
            ["Said", "Heard", "Times"],
            confusions,
            f"{system['name']}: the commonest errors{'' if confusions else ': none'}",
        ),
        Table(
            ["Recording", "Speaker", "Words", *map(str.title, _ERROR_KINDS)],
            speakers,
            f"{system['name']}: errors by speaker",
        ),
    ]


def _notes(systems: list[JsonObject], names: list[str]) -> Iterator[str]:
    scores = [score for system in systems for score in system["metrics"].values()]
    for key, meaning in [
        ("interval", "(low to high): the 95 % bootstrap interval over recordings"),
        ("is_estimate", "~ an estimate: it rests on guessed times"),
        ("is_upper_bound", "≤ an upper bound: the exact search was too large"),
    ]:
        if any(score[key] for score in scores):
            yield meaning
    reasons: dict[str, dict[str, None]] = defaultdict(dict)
    for system in systems:
        for name, reason in [*system["left_out"].items(), *((n, s["reason"]) for n, s in system["metrics"].items())]:
            if reason:
                reasons[reason][name] = None
    yield from (f"No {', '.join(own)}: {reason}" for reason, own in reasons.items())
    for system in (system for system in systems if system["cross_check"]):
        statuses = [check["status"] for check in system["cross_check"]]
        checked = ", ".join(dict.fromkeys(check["metric"] for check in system["cross_check"]))
        tally = ", ".join(f"{status}: {statuses.count(status)}" for status in ("agrees", "explained", "disagrees"))
        yield f"Cross-check of {system['name']} ({checked}): {tally}"
        yield from dict.fromkeys(f"Explained: {c['explanation']}" for c in system["cross_check"] if c["explanation"])
    if settings := dict.fromkeys(part for score in scores for part in score["signature"].split("|")[1:]):
        yield f"Settings: {' '.join(sorted(settings, key=lambda part: part.startswith('mtp:')))}"


def _title(name: str, systems: list[JsonObject]) -> str:
    signature = next(system["metrics"][name]["signature"] for system in systems if name in system["metrics"])
    title = METRICS[name].title
    if "unit:char" not in signature or name == "cer":
        return title
    return f"{title} (characters)" if name in ("wer", "wder") else title.replace("WER", "CER")


def _rate(score: JsonObject | None) -> str:
    if not score or score["rate"] is None:
        return MISSING
    return f"{'≤' * score['is_upper_bound']}{'~' * score['is_estimate']}{100 * score['rate']:.2f} %"


def _interval(score: JsonObject | None) -> str:
    return interval_text(score["interval"], 100) if score else ""


def _count(value: float | None) -> str:
    return MISSING if value is None else f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"
