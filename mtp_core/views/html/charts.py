"""The geometry of charts, in a box of 1,000 by 100. Labels are HTML, so that they keep their size on a phone."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mtp_core.views.wording import is_percentage

WIDTH, HEIGHT = 1_000, 100
COLOURS = 8
"""The style sheet has this many, as `voice0` and so on."""

_MOST_POINTS = 600
_THINNEST = 0.1
_CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 180, 300, 600, 900, 1_800, 3_600, 7_200, 21_600)
_MOST_TICKS = 6


class Line(NamedTuple):
    label: str
    style: str
    points: Sequence[tuple[float, float | None]]


class Chart(NamedTuple):
    title: str
    lines: list[tuple[str, str, str]]
    """The label, the style and the SVG path of each."""
    top: float
    ticks: list[tuple[float, float]]
    is_clock: bool
    is_percentage: bool
    bands: str
    """The SVG path of the marked stretches, in a box that is 1 high."""


def line_chart(
    title: str,
    lines: Iterable[Line],
    *,
    metric: str = "",
    is_clock: bool = True,
    top: float | None = None,
    end: float = 0,
    bands: Iterable[tuple[float, float]] = (),
) -> Chart | None:
    """From zero up, so that a small change looks small, and at least to `end`. None if there is nothing to draw."""
    drawn = []
    points: list[tuple[float, float | None]] = []
    for line in lines:
        if any(y is not None for _, y in line.points):
            thinned = _thinned(line.points)
            drawn.append(line._replace(points=thinned))
            points += thinned
    if not drawn:
        return None
    end = max(end, *(x for x, _ in points)) or 1
    top = top or round_up(max(y or 0 for _, y in points))
    paths = [(line.label, line.style, _path(line.points, end, top)) for line in drawn]
    return Chart(
        title, paths, top, ticks(0, end, is_clock=is_clock), is_clock, is_percentage(metric), bars(bands, 0, end)
    )


def round_up(value: float) -> float:
    if not 1e-9 < value < 1e300:
        return 1
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 2, 3, 4, 5, 6, 8, 10) if step * unit >= value * (1 - 1e-9))


def top_of_rates(highest: float) -> float:
    """The end of a scale of rates. Above 100 %, the next round number would be 200 %, and would flatten everything."""
    if 1 < highest < 10:
        return math.ceil(5 * highest) / 5
    return round_up(highest)


def ticks(start: float, end: float, *, is_clock: bool = True) -> list[tuple[float, float]]:
    """Round values, each with its place in percent."""
    least = max((end - start) / _MOST_TICKS, 1)
    step = max(round_up(least), least)
    if is_clock:
        step = next((seconds for seconds in _CLOCK_STEPS if seconds >= least), step)
    values = (step * count for count in range(math.ceil(start / step), math.floor(end / step) + 1))
    return [(value, round(100 * (value - start) / (end - start), 2)) for value in values]


def bars(stretches: Iterable[tuple[float, float]], start: float, end: float) -> str:
    """One path for all the stretches that reach into the window. Those that touch become one bar."""
    scale = WIDTH / (end - start)
    joined: list[list[float]] = []
    for first, last in sorted(stretch for stretch in stretches if stretch[1] > start and stretch[0] < end):
        left, right = (max(first, start) - start) * scale, (min(last, end) - start) * scale
        if joined and left <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], right)
        else:
            joined.append([left, right])
    return "".join(f"M{left:.1f} 0h{max(right - left, _THINNEST):.1f}v1H{left:.1f}z" for left, right in joined)


def _thinned(points: Sequence[tuple[float, float | None]]) -> Sequence[tuple[float, float | None]]:
    """Each stretch keeps its lowest and its highest point, so that no outage is averaged away."""
    size = math.ceil(2 * len(points) / _MOST_POINTS)
    if size <= 2:
        return points
    kept: list[tuple[float, float | None]] = []
    for start in range(0, len(points), size):
        known = sorted((y, x) for x, y in points[start : start + size] if y is not None)
        if known:
            kept += sorted((x, y) for y, x in {known[0], known[-1]})
        else:
            kept.append(points[start])
    return kept


def _path(points: Sequence[tuple[float, float | None]], end: float, top: float) -> str:
    """A missing value is a gap, never a zero. `h0` lets a point that stands alone show as a dot."""
    steps, is_drawing = [], False
    for x, y in points:
        if y is not None:
            place = f"{WIDTH * x / end:.1f} {HEIGHT - HEIGHT * y / top:.1f}"
            if is_drawing:
                steps.append(f"L{place}")
            else:
                steps.append(f"M{place}h0")
        is_drawing = y is not None
    return "".join(steps)


def dots(scores: Iterable[float | None]) -> list[float]:
    """The single scores behind a mean. One alone would only repeat it."""
    known = [score for score in scores if score is not None]
    return known if len(known) > 1 else []
