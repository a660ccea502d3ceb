"""The metrics of streams over time. What a counter gained between two samples is spread evenly between them."""

import math
from typing import NamedTuple

import numpy as np

from mtp_core.measuring.network.webrtc.spans import joined
from mtp_core.measuring.network.webrtc.stats import Sample
from mtp_core.measuring.network.webrtc.streams import Stream
from mtp_core.metrics.assignment import Array
from mtp_models.dicts.vc_network_qoe import QoeSecond, QualitySeries

_MOST_POINTS = 300
# Timers are late by a few milliseconds, which must not make a stretch of its own.
_LATENESS_S = 0.05


class Stretches(NamedTuple):
    """Equal parts of a call."""

    start: float
    width_s: int
    length: int

    @classmethod
    def between(cls, start: float, end: float, width_s: int) -> "Stretches":
        return cls(start, width_s, max(math.ceil((end - start - _LATENESS_S) / width_s), 1))

    @property
    def edges(self) -> Array:
        return self.start + self.width_s * np.arange(self.length + 1)


def per_second(streams: list[Stream], start: float, end: float) -> list[QoeSecond]:
    """The series of one direction."""
    if not streams:
        return []
    stretches = Stretches.between(start, end, 1)
    values = _over_time(streams, stretches)
    columns = zip(_listed(values["throughput_kbps"]), _listed(values["packet_loss_rate"]), strict=True)
    return [
        QoeSecond(second=second, offered_kbps=None, throughput_kbps=kbps, packet_loss_rate=loss, queue_delay_ms=None)
        for second, (kbps, loss) in enumerate(columns)
    ]


def call_series(
    streams: list[Stream], round_trip_times_ms: list[Sample], start: float, end: float
) -> QualitySeries | None:
    """Every metric that the streams have, in at most 300 stretches of whole seconds."""
    stretches = Stretches.between(start, end, max(math.ceil((end - start) / _MOST_POINTS), 1))
    values = _over_time(streams, stretches) | {"round_trip_time_ms": _means(round_trip_times_ms, stretches)}
    scores = {name: _listed(column) for name, column in values.items() if np.isfinite(column).any()}
    if not scores:
        return None
    starts = [float(number * stretches.width_s) for number in range(stretches.length)]
    return QualitySeries(axis="second", at=starts, scores=scores)


def _over_time(streams: list[Stream], stretches: Stretches) -> dict[str, Array]:
    """NaN stands where a metric has no value."""

    def gained(counter: str, *also: str) -> Array:
        return _sum([_gains(s.totals[counter], stretches) for s in streams if s.has(counter, *also)], stretches)

    def rate(counter: str) -> Array:
        return _sum([_rates(s.totals[counter], stretches) for s in streams if s.has(counter)], stretches)

    lost = np.maximum(gained("lost", "packets"), 0)
    offered = gained("packets", "lost")
    if any(stream.direction == "inbound" for stream in streams):
        offered = offered + lost
    freezes = [_seconds_frozen(stream) for stream in streams if stream.picture and stream.picture.seconds]
    frozen_s = _sum([_gains(totals, stretches) for totals in freezes], stretches)
    observed_s = _sum([_observed_s(totals, stretches) for totals in freezes], stretches)
    return {
        "throughput_kbps": rate("bytes") * 8 / 1000,
        "packet_loss_rate": _ratios(lost, np.maximum(offered, lost)),
        "jitter_ms": _means([sample for stream in streams for sample in stream.jitter_ms], stretches),
        "concealed_audio_ratio": _ratios(
            gained("concealed_samples", "audio_samples"), gained("audio_samples", "concealed_samples")
        ),
        "rebuffer_ratio": _ratios(frozen_s, observed_s),
        "frames_per_second": rate("frames"),
    }


def _observed_s(totals: list[Sample], stretches: Stretches) -> Array:
    """How much of each stretch lies between the first sample and the last."""
    seconds = np.diff(np.clip(stretches.edges, totals[0].time, totals[-1].time))
    return np.where(seconds > 0, seconds, np.nan)


def _gains(totals: list[Sample], stretches: Stretches) -> Array:
    times, values = zip(*totals, strict=True)
    gains = np.diff(np.interp(stretches.edges, times, values))
    return np.where(np.isnan(_observed_s(totals, stretches)), np.nan, gains)


def _rates(totals: list[Sample], stretches: Stretches) -> Array:
    return _ratios(_gains(totals, stretches), _observed_s(totals, stretches))


def _seconds_frozen(stream: Stream) -> list[Sample]:
    """A running total that rises while the picture stands still."""
    start, end = stream.sampled_span() or (0, 0)
    totals = [Sample(start, 0)]
    for still in joined(stream.picture.stills if stream.picture else ()):
        before = Sample(max(still.start, start), totals[-1].value)
        totals += [before, Sample(still.end, before.value + still.end - before.time)]
    return [*totals, Sample(max(end, totals[-1].time), totals[-1].value)]


def _means(samples: list[Sample], stretches: Stretches) -> Array:
    """A sample describes the time before it, so one on an edge belongs to the stretch that ends there."""
    times, values = np.array(samples, float).reshape(-1, 2).T
    offsets = times - stretches.start
    places = np.maximum(np.ceil((offsets - _LATENESS_S) / stretches.width_s) - 1, 0)
    is_inside = (offsets >= -_LATENESS_S) & (places < stretches.length)
    bins = places[is_inside].astype(int)
    sums = np.bincount(bins, values[is_inside], stretches.length)
    return _ratios(sums, np.bincount(bins, minlength=stretches.length))


def _sum(columns: list[Array], stretches: Stretches) -> Array:
    """NaN only where no column has a value."""
    table = np.array(columns, float).reshape(-1, stretches.length)
    return np.where(np.isnan(table).all(axis=0), np.nan, np.nansum(table, axis=0))


def _ratios(parts: Array, wholes: Array) -> Array:
    ratios: Array = parts / np.where(wholes > 1e-9, wholes, np.nan)
    return ratios


def _listed(column: Array) -> list[float | None]:
    return [None if math.isnan(value) else value for value in column.round(4).tolist()]
