"""The rows of a live run: the waits and the counts of its items, pooled."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mtp_core.base.findings import Finding
from mtp_core.base.wording import counted, quote
from mtp_core.measuring.reported_metrics import percentile
from mtp_core.metrics.intervals import basis_of, mean_basis, percentile_basis, share_basis
from mtp_core.results.conditions import worst_condition
from mtp_core.results.measurements import ALL, measurement
from mtp_core.results.metrics import get_metric
from mtp_models.dicts.measurement import MetricBasis
from mtp_models.dicts.result import MeasurementRow, RowCaveat, ScoreGate, WorstRow
from mtp_models.dicts.score_result import LiveItem, LiveWaits, SystemScores

Items = Mapping[str, LiveItem]

LATENCIES = {
    "first_word_latency_ms": ("turn", "no text that a final kept"),
    "final_transcript_latency_ms": ("turn", "no final"),
    "end_of_turn_latency_ms": ("turn", "no end of turn"),
    "ttfa_ms": ("turn", "no spoken reply"),
    "end_to_end_latency_ms": ("turn", "no spoken reply"),
    "barge_in_latency_ms": ("interruption", "no stop"),
    "first_note_latency_ms": ("item", "no note"),
}
"""What each waits on, and what a wait that never ended got."""
RATES = {
    "missed_turn_rate": ("turn", "the reference has no turn"),
    "dropped_turn_rate": ("turn", "the reference has no turn"),
    "false_cutoff_rate": ("turn", "the product ended no turn"),
    "missed_handover_rate": ("turn", "every change of speaker has a pause"),
    "missed_barge_in_rate": ("interruption", "nobody interrupted the product's speech"),
    "forced_final_rate": ("turn", "no turn got a final"),
    "erasure_rate": ("word", "the product gave no final text"),
    "speaker_revision_rate": ("word", "the product labelled no speaker"),
    "failure_rate": ("connection", "there was no connection"),
    "retry_rate": ("connection", "there was no connection"),
    "retry_count": ("item", "there was no connection"),
    "dropout_rate": ("second", "there was no audio"),
    "lost_word_rate": ("word", "the reference has no words"),
}
"""What each counts, and why it has no value if there is none of that."""
BYTES = (
    "network_bytes",
    "network_bytes_sent",
    "network_bytes_received",
    "payload_bytes_sent",
    "payload_bytes_received",
)
LATENESS = "send_lateness_ms"
PERCENTILES = (50, 95)

FROM_WORDS = (
    *("first_word_latency_ms", "final_transcript_latency_ms"),
    *("dropped_turn_rate", "forced_final_rate", "lost_word_rate"),
)
FROM_TIMES = (
    *("end_of_turn_latency_ms", "ttfa_ms", "barge_in_latency_ms"),
    *("missed_turn_rate", "false_cutoff_rate", "missed_handover_rate", "missed_barge_in_rate"),
)
"""These need a reference with words and times; and these, with times."""

# A live request is a spoken turn. To count from the product's own end of turn would let it choose its number.
_SAME_WAITS = {"end_to_end_latency_ms": "ttfa_ms"}
_NOT_SHARES = ("erasure_rate", "retry_count", "dropout_rate")
_MOST_UNANSWERED = 0.05
_MOST_SLIGHT = 0.25
_MOST_CUT_OFF = 0.5
_EARLY_MS = -100
_LATE_MS = 100
_MOST_LATE = 0.01


def with_percentiles(name: str) -> list[str]:
    return [name, *(f"p{percent}_{name}" for percent in PERCENTILES)]


LIVE_METRICS = {
    name: get_metric(name)
    for name in (
        *(id_ for base in LATENCIES for id_ in with_percentiles(base)),
        *RATES,
        *BYTES,
        *with_percentiles(LATENESS),
    )
}


@dataclass(frozen=True)
class Pooled:
    value: float | None = None
    reason: str | None = None
    basis: MetricBasis | None = None
    errors: float | None = None
    caveat: RowCaveat = None
    is_endless: bool = False
    """Whether it has no value because answers never came."""
    is_disturbed: bool = False


def pool(items: Items) -> dict[str, Pooled]:
    """Each of `LIVE_METRICS`, over all the waits and cases of these items."""
    pooled: dict[str, Pooled] = {}
    disturbance = next(filter(None, (disturbance_of(id_, item["late_ms"]) for id_, item in items.items())), None)
    for name in LATENCIES:
        stored = _SAME_WAITS.get(name, name)
        if reason := _why_missing(items, stored) or disturbance:
            pooled |= dict.fromkeys(with_percentiles(name), Pooled(reason=reason, is_disturbed=bool(disturbance)))
        else:
            pooled |= _latency(name, [item["waits"][stored] for item in items.values() if stored in item["waits"]])
    pooled |= {name: _rate(items, name) for name in RATES}
    for name in BYTES:
        amounts = [item["amounts"][name] for item in items.values() if name in item["amounts"]]
        pooled[name] = Pooled(reason="the product was not reached over a network, or its traffic was not counted")
        if amounts:
            pooled[name] = Pooled(sum(amounts), basis=basis_of(len(items), "item", "it is the sum of all"))
    return pooled | _lateness(items)


def by_scope(system: SystemScores, only: Collection[str] | None = None) -> dict[str, Items]:
    """The items of a system, or `only` these: all together, and those of each tag."""
    scopes: dict[str, dict[str, LiveItem]] = {}
    for item_id, item in system.get("live", {}).items():
        if only is None or item_id in only:
            tags = system["inputs"][item_id]["tags"] if item_id in system["inputs"] else []
            for scope in ALL, *tags:
                scopes.setdefault(scope, {})[item_id] = item
    return dict(scopes)


def worst_conditions(system: SystemScores) -> dict[str, str]:
    """By metric. Where answers that never came leave no latency, that condition is the worst.

    Otherwise no latency has a worst condition if one was disturbed, since it may have been that one.
    """
    pooled = {scope: pool(items) for scope, items in by_scope(system).items() if scope != ALL}
    worst = {}
    for name, metric in LIVE_METRICS.items():
        values = {tag: math.inf if rows[name].is_endless else rows[name].value for tag, rows in pooled.items()}
        if math.inf not in values.values() and any(rows[name].is_disturbed for rows in pooled.values()):
            continue
        if any(rows[name].value is not None for rows in pooled.values()) and (tag := worst_condition(values, metric)):
            worst[name] = tag
    return worst


def live_rows(system: SystemScores, data: str, only: Collection[str] | None = None) -> Iterator[MeasurementRow]:
    for scope, items in by_scope(system, only).items():
        yield from _rows(system["name"], items, scope, data)


def slowest_items(system: SystemScores) -> list[str]:
    """All items, by their mean wait for a final. A wait that never ended is the longest."""

    def wait(item_id: str) -> float:
        pooled = pool({item_id: system["live"][item_id]})["final_transcript_latency_ms"]
        return math.inf if pooled.is_endless else pooled.value or 0

    return sorted(system.get("live", {}), key=wait, reverse=True)


def worst_items(system: SystemScores, gate: ScoreGate) -> Iterator[WorstRow]:
    name = gate["metric"].partition("@")[0]
    items = by_scope(system).get(gate["scope"], {})
    pooled = {item_id: pool({item_id: item})[name] for item_id, item in items.items()}
    for item_id, row in pooled.items():
        if row.is_endless:
            yield {"name": f"{item_id}: {row.reason}"}
    values = {item_id: row.value for item_id, row in pooled.items() if row.value}
    for item_id in sorted(values, key=lambda item_id: -values[item_id]):
        yield {"name": f"{item_id}: {name} {values[item_id]:.6g}"}


def _rows(system: str, items: Items, scope: str, data: str) -> Iterator[MeasurementRow]:
    is_compressed = any(item["compression"] for item in items.values())
    for name, pooled in pool(items).items():
        signature = f"{name}|live"
        if name.startswith("network_bytes"):
            signature += f"|compression:{'on' if is_compressed else 'off'}"
        yield measurement(
            system,
            name,
            pooled.value,
            scope=scope,
            reason=pooled.reason,
            interval=pooled.basis["interval"] if pooled.basis else None,
            errors=pooled.errors,
            total=pooled.basis["total"] if pooled.basis else None,
            caveat=pooled.caveat,
            signature=signature,
            data=data,
        )


def live_findings(items: Items) -> Iterator[Finding]:
    if causes := [cause for id_, item in items.items() if (cause := disturbance_of(id_, item["late_ms"]))]:
        message = f"{len(causes):,} of {counted(len(items), 'item')} give no latency: {causes[0]}"
        yield Finding(rule="disturbed-run", message=f"{message}. Run fewer items at once, or on a quieter machine")
    if unread := {id_: item["unread_messages"] for id_, item in items.items() if item["unread_messages"]}:
        count, first = counted(sum(unread.values()), "message"), quote(next(iter(unread)))
        message = f"left out {count} that the protocol does not allow; see the private log of {first}"
        yield Finding(rule="unread-messages", message=message)


def disturbance_of(item_id: str, late_ms: Collection[Sequence[int]]) -> str | None:
    """`late_ms` has pairs of a lateness and a number of chunks."""
    chunks = sum(count for _, count, *_ in late_ms)
    late = sum(count for ms, count, *_ in late_ms if ms > _LATE_MS)
    if late > _MOST_LATE * chunks:
        return f"mtp itself sent {late:,} of the {chunks:,} chunks of {quote(item_id)} over {_LATE_MS} ms late"
    return None


def _why_missing(items: Items, name: str) -> str | None:
    return next(
        (f"in {quote(id_)}, {item['missing'][name]}" for id_, item in items.items() if name in item["missing"]), None
    )


def _latency(name: str, parts: list[LiveWaits]) -> dict[str, Pooled]:
    """A wait that never ended leaves no percentile that reaches it. Many of them leave no mean."""
    unit, lack = LATENCIES[name]
    answered = np.sort([wait for part in parts for wait in part["ms"] if wait is not None])
    total, slight = sum(len(part["ms"]) for part in parts), sum(part["slight"] for part in parts)
    if slight > _MOST_SLIGHT * (total + slight):
        total += slight
    unanswered = total - len(answered)
    reason = f"{unanswered:,} of {counted(total, unit)} got {lack}"
    if not total:
        reason = RATES["missed_barge_in_rate"][1] if unit == "interruption" else f"no {unit} calls for it"
    pooled = dict.fromkeys(with_percentiles(name), Pooled(reason=reason, is_endless=bool(total)))
    if not len(answered):
        return pooled

    is_early = (answered < _EARLY_MS).sum() > _MOST_UNANSWERED * total
    is_early |= sum(part["early"] for part in parts) > _MOST_CUT_OFF * total
    caveat: RowCaveat = "early" if is_early else None
    if unanswered <= _MOST_UNANSWERED * total:
        basis = mean_basis(answered, unit)
        if answered[0] < 0:
            basis = basis_of(len(answered), unit, "some waits are negative")
        pooled[name] = Pooled(round(math.fsum(answered) / len(answered), 3), None, basis, None, caveat)
    in_order = np.concatenate([answered, np.full(unanswered, math.inf)])
    for percent in PERCENTILES:
        if math.isfinite(value := percentile(in_order, percent)):
            basis = percentile_basis(in_order, percent, unit)
            if math.inf in (basis["interval"] or ()):
                basis = basis_of(total, unit, "it may reach the answers that never came")
            pooled[f"p{percent}_{name}"] = Pooled(round(value, 3), None, basis, None, caveat)
    return pooled


def _rate(items: Items, name: str) -> Pooled:
    unit, nothing = RATES[name]
    counts = [item["counts"][name] for item in items.values() if name in item["counts"]]
    errors, total = (round(math.fsum(count[side] for count in counts), 3) for side in ("errors", "total"))
    if reason := _why_missing(items, name) or (None if total else nothing):
        return Pooled(reason=reason)
    if name in _NOT_SHARES or unit == "word" or errors > total:
        basis = basis_of(total, unit, f"{unit}s are not independent cases")
    else:
        basis = share_basis(errors, total, unit)
    return Pooled(round(errors / total, 9), None, basis, errors)


def _lateness(items: Items) -> dict[str, Pooled]:
    chunks: Counter[int] = Counter()
    for item in items.values():
        chunks.update({ms: count for ms, count, *_ in item["late_ms"]})
    if not (total := chunks.total()):
        return dict.fromkeys(with_percentiles(LATENESS), Pooled(reason="no audio was sent"))
    in_order = sorted(chunks)
    reached = np.cumsum([chunks[ms] for ms in in_order], dtype=float)
    values = [round(sum(ms * count for ms, count in chunks.items()) / total, 3)]
    values += [in_order[int(np.searchsorted(reached, total * percent / 100))] for percent in PERCENTILES]
    basis = basis_of(total, "chunk", "every chunk was timed")
    return {name: Pooled(value, basis=basis) for name, value in zip(with_percentiles(LATENESS), values, strict=True)}
