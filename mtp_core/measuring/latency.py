"""Latencies and failure rates, from timestamped events."""

import math
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Unpack

import numpy as np
import polars as pl

from mtp_core.base.files import PathLike
from mtp_core.base.findings import Finding, refusal
from mtp_core.base.options import option
from mtp_core.base.wording import counted, quote
from mtp_core.measuring.reading import LoadedTable, read_table
from mtp_core.measuring.reported_metrics import MetricBlock
from mtp_core.metrics.intervals import basis_of, mean_basis, percentile_basis
from mtp_core.results.gating import GateOptions, prepare_gates
from mtp_core.results.kinds import MEASURE
from mtp_models.dicts.measurement import Measurement, UnpairedEvent

# Each latency runs from the first event to the second.
LATENCIES = {
    "end_of_turn_latency_ms": ("speech_end", "turn_detected"),
    "barge_in_latency_ms": ("barge_in", "audio_stop"),
    "end_to_end_latency_ms": ("speech_end", "audio_start"),
    "ttfa_ms": ("request", "audio_start"),
    "final_transcript_latency_ms": ("speech_end", "final_transcript"),
    "first_note_latency_ms": ("meeting_end", "first_note"),
}

# Events are paired only if these columns are equal.
_SCOPE = ("session", "id")
_OUTCOMES = ["success", "failure"]
_PERCENTILES = (50, 95)
_EVENT = pl.col("event")
_NEXT_IS_IN_SCOPE = pl.all_horizontal(pl.col(name).shift(-1) == pl.col(name) for name in _SCOPE)
# A turn's transcript may come in parts, and is final with the last. Any other wait is over at its first end.
_COMES_IN_PARTS = "final_transcript"
# These may come before the annotated end of their turn. Sound that early may be a greeting, and no reply.
_MAY_BE_EARLY = ("turn_detected", "final_transcript")
_MOST_EARLY_US = 60_000_000
"""An end that is earlier still is on another clock, or answers only the opening of the turn."""
_NO_REPLY = "turn_detected"


def measure_latency(
    events: PathLike,
    *,
    columns: Mapping[str, str] | None = None,
    lenient: bool = False,
    encoding: str | None = None,
    **gates: Unpack[GateOptions],
) -> Measurement:
    """Measure latencies and the rates of failures, retries and dropouts, and list the events that have no partner.

    Args:
        events: A table with an `event` and its time in each row.
        columns: For a column's usual name, its heading in the file.
        lenient: Pair each end with the latest start, and leave out what has no partner. This flatters a slow system.
        encoding: The encoding of a file that is not Unicode.
        gates: `at_most`, `at_least`, `baseline` and `tolerance`.
    """
    gating = prepare_gates(MEASURE, **gates)
    table = read_table(events, "EventRow", columns, encoding=encoding, is_only_table=True)
    frame = _in_time_order(table)
    block = MetricBlock()
    unpaired: list[UnpairedEvent] = []
    paired_lines: list[pl.Series] = []
    unanswered: list[tuple[int, int]] = []
    doubts: list[str] = []
    answered: set[str] = set()
    for name, (start, end) in LATENCIES.items():
        steps = frame.filter(_EVENT.is_in([start, end]))
        is_end_logged = end in steps["event"]
        if end in _MAY_BE_EARLY and not lenient:
            steps = _with_early_ends_at_their_start(steps, start)
        if end == _COMES_IN_PARTS and not lenient:
            is_part = (end == _EVENT) & (_EVENT.shift(-1) == end) & _NEXT_IS_IN_SCOPE & (pl.col("id") != "")
            paired_lines.append(steps.filter(is_part)["line"])
            steps = steps.filter(~is_part.fill_null(False))
        pairs = _pair(steps, start, [end])
        waits_ms = pairs["elapsed"] / 1000
        block.counts[f"{name.removesuffix('_ms')}_pairs"] = waits_ms.count()
        paired_lines.append(pairs["end_line"].drop_nulls())
        if waits_ms.count() and end != _NO_REPLY:
            answered.add(start)
        if is_end_logged:
            unpaired += _starts_without_end(pairs, start, end)
        if not waits_ms.count():
            _set_latency(block, name, waits_ms.clear(), _why_no_pair(pairs, start, end, is_end_logged=is_end_logged))
        elif not lenient and (doubt := _doubt_about(steps, pairs, start, end)):
            _set_latency(block, name, waits_ms.clear(), doubt)
            doubts.append(doubt)
        else:
            unanswered.append((waits_ms.null_count(), len(waits_ms)))
            reason = f"{waits_ms.null_count():,} of {len(waits_ms):,} `{start}` events got no `{end}`"
            _set_latency(block, name, waits_ms.drop_nulls() if lenient else waits_ms, reason)
    if not lenient:
        doubts += _starts_with_no_reply(frame, answered)
    _set_unanswered_rate(block, unanswered, doubts)

    frame = _without_retried_failures(frame)
    requests = _pair(frame, "request", _OUTCOMES)
    if frame["event"].is_in([*_OUTCOMES, "retry"]).any():
        unpaired += _starts_without_end(requests, "request", "success or failure")
    retries = _retries_of_finished(frame, requests)
    _set_request_rates(block, frame, requests, retries, lenient=lenient)
    paired_lines += [requests["end_line"].drop_nulls(), retries["line"]]
    unpaired += _ends_without_start(frame, pl.concat(paired_lines))
    _set_dropout_rate(block, table)

    unpaired.sort(key=lambda row: (row["line"], row["event"], row["lacks"]))
    unpaired_count = len({row["line"] for row in unpaired})
    block.counts |= {"events": table.frame.height, "unpaired_events": unpaired_count}
    findings = list(table.findings)
    if unpaired:
        message = f"{counted(unpaired_count, 'event')} could not be paired"
        findings.append(Finding(rule="unpaired", path=table.path, line=unpaired[0]["line"], message=message))
    result = block.to_measurement("latency", findings)
    result["unpaired"] = unpaired
    if lenient:
        result["lenient"] = True
    return gating.apply(result)


def _in_time_order(table: LoadedTable) -> pl.DataFrame:
    """The events, with a `time` in microseconds. At one instant, an event that starts something comes first."""
    if len({"time_ms", "time_s", "at"} & set(table.headings)) != 1:
        column = option("columns", {"time_ms": "HEADING"}, flag="--column")
        message = f"give the times in one column, `time_ms`, `time_s` or `at` (ISO 8601); {column} names it"
        raise refusal(table.path, "columns", message)
    time = pl.coalesce(pl.col("time_ms") * 1e3, pl.col("time_s") * 1e6, _iso_microseconds(table))
    frame = table.frame.with_columns(pl.col(_SCOPE).fill_null(""), time=time.round().cast(pl.Int64, strict=False))
    table.refuse(
        frame.filter(pl.col("time").is_null()),
        lambda row: f"{quote(row['at'])} is not ISO 8601" if row["at"] else "the time is missing",
    )
    if _are_rounded_by_a_spreadsheet(frame["time"]):
        message = "every time is rounded to thousands of seconds, as a spreadsheet does; use the log as it was written"
        raise refusal(table.path, "damaged", message)
    is_start = _EVENT.is_in([start for start, _ in LATENCIES.values()])
    rank = pl.when(is_start).then(0).when(_EVENT == "retry").then(1).otherwise(2)
    return frame.sort(*_SCOPE, "time", rank, "event", "line")


def _are_rounded_by_a_spreadsheet(times_us: pl.Series) -> bool:
    """A spreadsheet saves milliseconds since 1970 as `1.79888E+12`. No logged times are all so large and so round."""
    step_us = 10**9
    return not times_us.is_empty() and (times_us // step_us > 1000).all() and (times_us % step_us == 0).all()


def _iso_microseconds(table: LoadedTable) -> pl.Series:
    """The column `at`, since the epoch; null where it is no ISO 8601. All of its times need a zone, or none."""
    moments = [_parse_iso(text) for text in table.frame["at"]]
    is_zoned = pl.Series([moment and moment.tzinfo is not None for moment in moments], dtype=pl.Boolean)
    if is_zoned.any():
        table.refuse(table.frame.filter(~is_zoned), lambda row: f"{quote(row['at'])} has no time zone, but others have")
    microseconds = [moment and moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1e6 for moment in moments]
    return pl.Series(microseconds, dtype=pl.Float64)


def _parse_iso(text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _pair(frame: pl.DataFrame, start: str, ends: list[str]) -> pl.DataFrame:
    """Each start, with the end that follows it before any other start of its session and id, or else with nulls."""
    if_paired = pl.when(_EVENT.shift(-1).is_in(ends) & _NEXT_IS_IN_SCOPE)
    return (
        frame.filter(_EVENT.is_in([start, *ends]))
        .with_columns(
            end_line=if_paired.then(pl.col("line").shift(-1)),
            end=if_paired.then(_EVENT.shift(-1)),
            elapsed=if_paired.then(pl.col("time").diff().shift(-1)),
        )
        .filter(event=start)
    )


def _with_early_ends_at_their_start(steps: pl.DataFrame, start: str) -> pl.DataFrame:
    """An `id` with one start, which comes after all its ends, was answered with no wait."""
    is_start = _EVENT.eq(start)
    is_late_start = is_start & ~_NEXT_IS_IN_SCOPE.fill_null(False) & _NEXT_IS_IN_SCOPE.shift(1) & (pl.col("id") != "")
    if steps.filter(is_late_start).is_empty():
        return steps
    is_near = pl.col("time").diff().last() <= _MOST_EARLY_US
    is_early = ((is_start.sum() == 1) & is_start.last() & is_near).over(_SCOPE) & (pl.col("id") != "")
    time = pl.when(is_early).then(pl.col("time").last().over(_SCOPE)).otherwise("time")
    return steps.with_columns(time=time).sort(*_SCOPE, "time", ~is_start, maintain_order=True)


def _starts_with_no_reply(frame: pl.DataFrame, answered: set[str]) -> Iterator[str]:
    """A product that never replies leaves the same log as a product whose replies are not logged."""
    logged = set(frame["event"].unique())
    if logged.intersection(_OUTCOMES):
        answered = answered | {"request"}  # `failure_rate` accounts for each.
    for start in sorted(logged.intersection(start for start, _ in LATENCIES.values()) - answered):
        yield f"no `{start}` got a reply; log the replies, with the same `session` and `id`"
    # Only a product that speaks can be interrupted. Any other may rightly answer with text alone.
    if "audio_start" not in logged and logged.intersection(("barge_in", "audio_stop")):
        yield "the product was interrupted, but there is no `audio_start`; log when its replies begin"


def _why_no_pair(pairs: pl.DataFrame, start: str, end: str, *, is_end_logged: bool) -> str:
    if pairs.is_empty():
        return f"there is no `{start}` event"
    if not is_end_logged:
        return f"there is no `{end}` event"
    return f"no `{start}` is followed by `{end}` with the same `session` and `id`, on one clock"


def _doubt_about(steps: pl.DataFrame, pairs: pl.DataFrame, start: str, end: str) -> str | None:
    """Why the order of the events does not tell which start an end belongs to. A late end looks like a prompt one."""
    advice = "give the events of each turn their own `id`"
    is_open = pl.col("end_line").is_null()
    overtaken = pairs.filter(is_open, ~is_open.shift(-1), _NEXT_IS_IN_SCOPE)
    if overtaken.height:
        return f"the `{start}` of line {overtaken['line'].min()!s} is followed by another before any `{end}`; {advice}"
    # A spare end is usual: a greeting has no `speech_end`. Beside a spare start, it shows that the pairs are shifted.
    suspects = pairs if end == _COMES_IN_PARTS else pairs.filter(is_open)
    ends = steps.filter(event=end, id="").join(suspects, on=_SCOPE, how="semi")
    spare = ends.join(pairs, left_on="line", right_on="end_line", how="anti")
    if spare.height:
        return f"the `{end}` of line {spare['line'].min()!s} has no `{start}` of its own; {advice}"
    return None


def _set_latency(block: MetricBlock, name: str, waits_ms: pl.Series, reason: str) -> None:
    """A null is a wait that never ended. It leaves no mean, and no percentile that reaches it."""
    waits_ms = waits_ms.fill_null(math.inf)
    block.set_mean(name, waits_ms, reason, percentiles=_PERCENTILES)
    in_order = waits_ms.sort().to_numpy()
    if block.metrics[name] is not None:
        block.bases[name] = mean_basis(in_order, "event pair")
    for percent in _PERCENTILES:
        basis = percentile_basis(in_order, percent, "event pair")
        if math.inf in (basis["interval"] or ()):
            basis = basis_of(len(in_order), "event pair", "it may reach the replies that never came")
        block.bases[f"p{percent}_{name}"] = basis


def _set_unanswered_rate(block: MetricBlock, counts: list[tuple[int, int]], doubts: list[str]) -> None:
    """`counts` has the unanswered starts and all starts of each latency. Pooling them would hide the worst."""
    if doubts:
        block.set_missing("unanswered_rate", doubts[0])
        return
    unanswered, starts = max(counts, key=lambda count: (count[0] / count[1], count[1]), default=(0, 0))
    block.set_share("unanswered_rate", unanswered, starts, "event", "no latency has a pair of events")


def _starts_without_end(pairs: pl.DataFrame, start: str, end: str) -> list[UnpairedEvent]:
    lines = pairs.filter(pl.col("end_line").is_null())["line"]
    return [UnpairedEvent(line=line, event=start, lacks=end) for line in lines]


def _ends_without_start(frame: pl.DataFrame, paired_lines: pl.Series) -> list[UnpairedEvent]:
    start_of = {end: start for start, end in LATENCIES.values()} | dict.fromkeys([*_OUTCOMES, "retry"], "request")
    left_over = frame.filter(_EVENT.is_in(list(start_of)), ~pl.col("line").is_in(paired_lines.to_list()))
    return [
        UnpairedEvent(line=line, event=event, lacks=start_of[event])
        for line, event in left_over.select("line", "event").iter_rows()
    ]


def _without_retried_failures(frame: pl.DataFrame) -> pl.DataFrame:
    """A failure that is retried ends an attempt, not the request."""
    steps = frame.filter(_EVENT.is_in(["request", "retry", *_OUTCOMES]))
    ends_later = pl.when(_EVENT != "retry").then(_EVENT).backward_fill().shift(-1).is_in(_OUTCOMES)
    retried = steps.filter(((_EVENT == "failure") & (_EVENT.shift(-1) == "retry") & ends_later).over(_SCOPE))
    return frame.filter(~pl.col("line").is_in(retried["line"].to_list()))


def _retries_of_finished(frame: pl.DataFrame, requests: pl.DataFrame) -> pl.DataFrame:
    """The retries that belong to a finished request, with that request's line as `request_line`."""
    finished_lines = requests.drop_nulls("end_line")["line"].to_list()
    # 0 means that no request is open.
    open_request = pl.when(_EVENT == "request").then("line").when(_EVENT.is_in(_OUTCOMES)).then(0)
    frame = frame.with_columns(request_line=open_request.forward_fill().over(_SCOPE))
    return frame.filter(_EVENT == "retry", pl.col("request_line").is_in(finished_lines))


def _set_request_rates(
    block: MetricBlock, frame: pl.DataFrame, requests: pl.DataFrame, retries: pl.DataFrame, *, lenient: bool
) -> None:
    finished = requests.drop_nulls("end_line")
    failures = int((finished["end"] == "failure").sum())
    outcomes = frame["event"].is_in(_OUTCOMES).sum()
    total, reason = finished.height, "no `request` ends in `success` or `failure`"
    if total and requests.height > total and outcomes > total:
        total, reason = 0, "both requests and outcomes are left unpaired; give requests that overlap an `id` each"
    unfinished = requests.height - total if total and not lenient else 0
    if unfinished and "success" not in frame["event"]:
        block.set_missing("failure_rate", f"no `success` is logged, and {unfinished:,} of the requests have no outcome")
    else:
        block.set_share("failure_rate", failures + unfinished, total + unfinished, "request", reason)
    block.set_share("retry_rate", retries["request_line"].n_unique(), total, "request", reason)
    block.set_ratio("retry_count", retries.height, total, reason)
    per_request = retries["request_line"].unique_counts().cast(pl.Float64).sort().to_numpy()
    block.bases["retry_count"] = mean_basis(np.pad(per_request, (finished.height - len(per_request), 0)), "request")
    block.counts |= {"finished_requests": finished.height, "failures": failures, "retries": retries.height}


def _set_dropout_rate(block: MetricBlock, table: LoadedTable) -> None:
    stretches = table.frame.filter(_EVENT.is_in(["audio", "dropout"]))
    table.refuse(
        stretches.filter(pl.col("duration_ms").is_null()), lambda row: f"`{row['event']}` needs a `duration_ms`"
    )

    def total_ms(event: str) -> float:
        # Sorted, so that the order of the rows cannot change the sum.
        return float(stretches.filter(event=event)["duration_ms"].sort().to_numpy().sum())

    audio_ms, dropout_ms = total_ms("audio"), total_ms("dropout")
    if not audio_ms:
        block.set_missing("dropout_rate", "there is no `audio` event with the length that was due")
    elif dropout_ms > audio_ms:
        block.set_missing("dropout_rate", "the dropouts are longer than the audio")
    else:
        block.set_ratio("dropout_rate", dropout_ms, audio_ms, "")
        block.bases["dropout_rate"] = basis_of(audio_ms / 1000, "second", "seconds are not independent cases")
    block.counts |= {"audio_ms": audio_ms, "dropout_ms": dropout_ms}
