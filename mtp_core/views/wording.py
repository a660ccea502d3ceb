"""How numbers and the names of metrics are written for a reader."""

import math
import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from mtp_core.base.wording import counted
from mtp_core.results.metrics import find_metric, get_metric

if TYPE_CHECKING:
    from mtp_models.dicts.proof_report import ReportNumber

MISSING = "–"
SEVERITY_COLOURS = {"error": "red", "warning": "yellow"}
ABOUT_ALL_SYSTEMS = ("few-recordings", "shared-meetings")
"""The findings that are filed under one system, and are about all."""

_UNWRITTEN_UNITS = ("ratio", "count", "points", "×")
_NO_PERCENTAGES = ("ssim", "vif")
_DECIMALS_BY_UNIT = {"bytes": 0, "MB": 0, "ms": 0, "%": 1}
# These three spell the ids that are no metrics: scenarios, routes, kinds of evidence and rubrics.
_TITLES = {"transcript_sharing_export_delete": "Transcript sharing, export and deletion"}
_WORDS = {
    **{word: word.upper() for word in "wer asr llm tts stt cpu qa ssim psnr vif vmaf av ava misp vad".split()},
    "ms": "(ms)",
    "mb": "(MB)",
    "usd": "(USD)",
    "kbps": "(kbit/s)",
    "db": "(dB)",
    "f1": "F1",
    "map": "mAP",
    "meet": "Meet",
}
_COMPOUNDS = re.compile(
    r"speaker_attributed|overlap_aware|barge_in|end_of_turn|end_to_end|one_way|off_screen|audio_video|visual_acoustic|"
    r"bot_free|far_field|on_device|self_consistency"
)


class Remark(NamedTuple):
    """A line for a terminal."""

    text: str
    colour: str | None = None


def number(value: object, digits: int | None = None) -> str:
    if value is True:
        return "yes"
    if value is False:
        return "no"
    if isinstance(value, str):
        return value
    if not isinstance(value, int | float):
        return MISSING
    if digits is None:
        digits = _decimals_for(abs(value))
    return f"{value:,.{digits}f}".replace("-", "−")


def _decimals_for(size: float) -> int:
    """Three for a ratio, and fewer as the number grows. Only zero is written as zero."""
    if 0 < size < 0.0005:
        return min(1 - math.floor(math.log10(size)), 12)
    if size < 10:
        return 3
    if size < 100:
        return 1
    return 0


def percent(rate: object, digits: int | None = None) -> str:
    if not isinstance(rate, int | float):
        return MISSING
    if digits is None:
        digits = _decimals_of_percentage(abs(100 * rate))
    return f"{number(100 * rate, digits)}\u00a0%"


def signed(points: float) -> str:
    """A difference between two percentages."""
    return f"{points:+.{_decimals_of_percentage(abs(round(points, 9)))}f}".replace("-", "−")


def _decimals_of_percentage(size: float) -> int:
    """One, or below 1 % as many as show two digits, less a zero at the end."""
    if not 0 < size < 1:
        return 1
    written = f"{size:.{min(1 - math.floor(math.log10(size)), 12)}f}"
    return max(len(written.partition(".")[2].rstrip("0")), 1)


def is_percentage(metric_id: str) -> bool:
    metric = find_metric(metric_id)
    return metric is not None and metric.unit == "ratio" and not any(name in metric_id for name in _NO_PERCENTAGES)


def unit_metric(command: str, name: str) -> str:
    """The metric whose unit a measurement has. A judge's rubric may have any name, and is in points."""
    if command == "judge":
        return "overall_score"
    return name.partition("@")[0]


def quantity(value: object, metric_id: str) -> str:
    """A metric's value with its unit. A rate is a percentage, as on the page of a score."""
    metric = find_metric(str(metric_id))
    if metric is None or type(value) not in (int, float):
        return number(value)
    if is_percentage(metric_id):
        return percent(value)
    if metric.unit == "count" and isinstance(value, int | float) and value % 1 == 0:
        return number(value, 0)
    digits = _DECIMALS_BY_UNIT.get(metric.unit)
    if digits == 0 and isinstance(value, float) and abs(value) < 10 and value % 1:
        digits = 1 if abs(value) >= 1 else None  # A jitter of 0.4 ms is not 0.
    written = number(value, digits)
    if metric.unit in _UNWRITTEN_UNITS:
        return written
    return f"{written}\u00a0{metric.unit}"


def amount(entry: "ReportNumber") -> str:
    """The denominator of a report's number."""
    total, unit = entry["total"] or 0, entry.get("total_unit") or "case"
    if unit == "second" and total >= 600:
        total, unit = total / 60, "minute"
    return counted(round(total), unit)


def spelled_out(metric_id: str) -> str:
    metric = find_metric(str(metric_id))
    if metric is None:
        return title(metric_id)
    if metric.same_as and not metric.short:
        metric = get_metric(metric.same_as)
    if metric.short:
        return f"{metric.label} ({metric.short})"
    return metric.label


def in_sentence(metric_id: str) -> str:
    name = spelled_out(metric_id).partition(" (")[0]
    name = re.sub(r"^P(\d+) ", r"\1th percentile of the ", name)
    return name[:1].lower() + name[1:]


def direction(metric_id: str) -> str:
    if metric := find_metric(str(metric_id)):
        return f"{metric.better} is better"
    return ""


def bare_title(id_: str) -> str:
    """Without the unit, for a value that has its own."""
    metric = find_metric(str(id_))
    return metric.title if metric else title(id_)


@lru_cache(maxsize=1024)
def title(id_: str) -> str:
    """An id as a reader would say it. A metric's title comes from the table of metrics, with its unit."""
    metric = find_metric(str(id_))
    if metric is None:
        return _TITLES.get(id_) or _in_words(str(id_))
    if metric.unit in _UNWRITTEN_UNITS:
        return metric.title
    return f"{metric.title} ({metric.unit})"


def _in_words(id_: str) -> str:
    hyphenated = _COMPOUNDS.sub(lambda match: match[0].replace("_", "-"), id_)
    words = " ".join(_WORDS.get(word, word) for word in hyphenated.split("_"))
    # A route names its three stages: "Local ASR, cloud LLM, local TTS".
    return capitalised(re.sub(r"(?<=ASR|LLM) ", ", ", words))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
