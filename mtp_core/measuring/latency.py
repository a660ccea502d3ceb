"""Latencies and failure rates, from timestamped events."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime

import polars as pl

from mtp_core.base.files import PathLike
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import Notice, refusal
from mtp_core.base.wording import counted, quote
from mtp_core.measuring.block import Block
from mtp_core.measuring.reading import Loaded, read_table

LATENCIES = {
    "end_of_turn_latency_ms": ("speech_end", "turn_detected"),
    "barge_in_latency_ms": ("barge_in", "audio_stop"),
    "end_to_end_latency_ms": ("speech_end", "audio_start"),
    "ttfa_ms": ("request", "audio_start"),
    "final_transcript_latency_ms": ("speech_end", "final_transcript"),
    "first_note_latency_ms": ("meeting_end", "first_note"),
}

_SCOPE = ("session", "id")
_OUTCOMES = ["success", "failure"]
_EVENT = pl.col("event")


def measure_latency(events: PathLike, *, columns: Mapping[str, str] | None = None) -> JsonObject:
    """A `measurement` of events, with those that could not be paired. `columns` gives other headings."""
    table = read_table(events, "EventRow", columns, is_only_table=True)
    frame, block, unpaired = _timed(table), Block(), []
    ends_used: list[pl.Series] = []
    for name, (start, end) in LATENCIES.items():
        pairs = _pairs(frame, start, [end])
        done, is_logged = pairs.drop_nulls("end_line"), end in frame["event"]
        why = (
            f"no `{start}` is followed by `{end}`"
            if is_logged and pairs.height
            else f"there is no `{end if pairs.height else start}` event"
        )
        block.mean(name, done["elapsed"] / 1000, why, percentiles=(50, 95))
        block.counts[f"{name.removesuffix('_ms')}_pairs"] = done.height
        ends_used.append(done["end_line"])
        unpaired += [(line, start, end) for line in pairs.filter(pl.col("end_line").is_null())["line"] if is_logged]
    frame = _without_retried_failures(frame)
    requests = _pairs(frame, "request", _OUTCOMES)
    if frame["event"].is_in([*_OUTCOMES, "retry"]).any():
        unpaired += [
            (line, "request", "success or failure") for line in requests.filter(pl.col("end_line").is_null())["line"]
        ]
    used = pl.concat([*ends_used, requests["end_line"].drop_nulls(), _rates(block, frame, requests)])
    starts = {end: start for start, end in LATENCIES.values()} | dict.fromkeys([*_OUTCOMES, "retry"], "request")
    left = frame.filter(_EVENT.is_in(list(starts)), ~pl.col("line").is_in(used.to_list()))
    unpaired += [(line, event, starts[event]) for line, event in left.select("line", "event").iter_rows()]
    _dropouts(block, table)
    block.counts |= {"events": table.frame.height, "unpaired_events": len({line for line, _, _ in unpaired})}
    findings = list(table.findings)
    if unpaired:
        count = counted(int(block.counts["unpaired_events"]), "event")
        message = f"{count} could not be paired; the slowest cases may be among them"
        findings.append(Notice(rule="unpaired", path=table.path, line=min(unpaired)[0], message=message))
    rows = [{"line": line, "event": event, "lacks": lacks} for line, event, lacks in sorted(unpaired)]
    return block.to_measurement("latency", findings) | {"unpaired": rows}


def _timed(table: Loaded) -> pl.DataFrame:
    """In microseconds and in time order. At one instant an event that starts something comes first."""
    if len({"time_ms", "time_s", "at"} & set(table.headings)) != 1:
        message = (
            "give the times in one column, `time_ms`, `time_s` or `at` (ISO 8601); `--column time_ms=HEADING` names it"
        )
        raise refusal(table.path, "columns", message)
    moments = [_moment(text) for text in table.frame["at"]]
    is_zoned = pl.Series([moment and moment.tzinfo is not None for moment in moments], dtype=pl.Boolean)
    if is_zoned.any():
        table.refuse(table.frame.filter(~is_zoned), lambda row: f"{quote(row['at'])} has no time zone, but others have")
    instants = pl.Series(
        [moment and moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1e6 for moment in moments],
        dtype=pl.Float64,
    )
    time = pl.coalesce(pl.col("time_ms") * 1e3, pl.col("time_s") * 1e6, instants).round().cast(pl.Int64, strict=False)
    frame = table.frame.with_columns(pl.col(_SCOPE).fill_null(""), time=time)
    table.refuse(
        frame.filter(pl.col("time").is_null()),
        lambda row: f"{quote(row['at'])} is not ISO 8601" if row["at"] else "the time is missing",
    )
    rank = (
        pl.when(_EVENT.is_in([start for start, _ in LATENCIES.values()]))
        .then(0)
        .when(_EVENT == "retry")
        .then(1)
        .otherwise(2)
    )
    return frame.sort(*_SCOPE, "time", rank, "event", "line")


def _moment(text: str | None) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text or "")
    return None


def _without_retried_failures(frame: pl.DataFrame) -> pl.DataFrame:
    """A failure that is retried ends an attempt, not the request."""
    steps = frame.filter(_EVENT.is_in(["request", "retry", *_OUTCOMES]))
    ends_later = pl.when(_EVENT != "retry").then(_EVENT).backward_fill().shift(-1).is_in(_OUTCOMES)
    retried = steps.filter(((_EVENT == "failure") & (_EVENT.shift(-1) == "retry") & ends_later).over(_SCOPE))
    return frame.filter(~pl.col("line").is_in(retried["line"].to_list()))


def _pairs(frame: pl.DataFrame, start: str, ends: list[str]) -> pl.DataFrame:
    """Each start, with the end that follows it before any other start of its session and id."""
    is_paired = _EVENT.shift(-1).is_in(ends) & pl.all_horizontal(
        pl.col(name).shift(-1) == pl.col(name) for name in _SCOPE
    )
    following = {
        "end_line": pl.col("line").shift(-1),
        "end": _EVENT.shift(-1),
        "elapsed": pl.col("time").diff().shift(-1),
    }
    relevant = frame.filter(_EVENT.is_in([start, *ends]))
    return relevant.with_columns(**{name: pl.when(is_paired).then(own) for name, own in following.items()}).filter(
        start == _EVENT
    )


def _rates(block: Block, frame: pl.DataFrame, requests: pl.DataFrame) -> pl.Series:
    """Returns the lines of the retries that belong to a finished request."""
    finished = requests.drop_nulls("end_line")
    opened = pl.when(_EVENT == "request").then("line").when(_EVENT.is_in(_OUTCOMES)).then(0).forward_fill().over(_SCOPE)
    retries = frame.with_columns(opened=opened).filter(
        _EVENT == "retry", pl.col("opened").is_in(finished["line"].to_list())
    )
    failures, why = int((finished["end"] == "failure").sum()), "no `request` ends in `success` or `failure`"
    total = finished.height
    if total and min(requests.height, frame["event"].is_in(_OUTCOMES).sum()) > total:
        total, why = 0, "both requests and outcomes are left unpaired; give requests that overlap an `id` each"
    block.share("failure_rate", failures, total, why)
    block.share("retry_rate", retries["opened"].n_unique(), total, why)
    block.share("retry_count", retries.height, total, why)
    block.counts |= {"finished_requests": finished.height, "failures": failures, "retries": retries.height}
    return retries["line"]


def _dropouts(block: Block, table: Loaded) -> None:
    stretches = table.frame.filter(_EVENT.is_in(["audio", "dropout"]))
    table.refuse(
        stretches.filter(pl.col("duration_ms").is_null()), lambda row: f"`{row['event']}` needs a `duration_ms`"
    )
    due, lost = (
        float(stretches.filter(kind == _EVENT)["duration_ms"].sort().to_numpy().sum()) for kind in ("audio", "dropout")
    )
    why = "the dropouts are longer than the audio" if due else "there is no `audio` event with the length that was due"
    block.share("dropout_rate", lost, due if lost <= due else 0, why)
    block.counts |= {"audio_ms": due, "dropout_ms": lost}
