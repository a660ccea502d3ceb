"""The metrics that exist, the settings that they take, and the signature that records both."""

import math
from dataclasses import dataclass

from mtp_core.base.errors import UsageError
from mtp_core.base.version import signature_of
from mtp_core.base.wording import check_choice
from mtp_core.metrics.normalizers import NORMALIZERS
from mtp_core.transcripts.times import LATEST, SECOND

UNITS = ("word", "char")


@dataclass(frozen=True)
class Metric:
    title: str
    reads_words: bool = False
    reads_times: bool = False
    reads_speakers: bool = False
    """Whether the reference must tell its speakers apart."""
    is_slow: bool = False
    is_accuracy: bool = False
    """Whether the rate is the share that is right, so that higher is better."""


METRICS = {
    "wer": Metric("WER", reads_words=True),
    "cer": Metric("CER", reads_words=True),
    "sa_wer": Metric("SA-WER", reads_words=True, reads_speakers=True),
    "cpwer": Metric("cpWER", reads_words=True, reads_speakers=True),
    "tcpwer": Metric("tcpWER", reads_words=True, reads_times=True, reads_speakers=True),
    "orcwer": Metric("ORC-WER", reads_words=True, is_slow=True),
    "tcorcwer": Metric("tcORC-WER", reads_words=True, reads_times=True, is_slow=True),
    "wder": Metric("WDER", reads_words=True, reads_speakers=True),
    "der": Metric("DER", reads_times=True, reads_speakers=True),
    "jer": Metric("JER", reads_times=True, reads_speakers=True),
    "speaker_attribution_accuracy": Metric(
        "Attribution accuracy", reads_times=True, reads_speakers=True, is_accuracy=True
    ),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    normalize: str
    unit: str
    collar_total: int
    skip_overlap: bool
    word_collar: int
    region: str
    """`all`, or a digest of the UEM."""
    explain: bool = False
    cross_check: bool = False

    def __post_init__(self) -> None:
        check_choice("normaliser", self.normalize, NORMALIZERS)
        check_choice("unit", self.unit, UNITS)

    def signature(self, name: str) -> str:
        """Only what bears on this metric, so that another metric's option does not make two results incomparable."""
        metric = METRICS[name]
        if metric.reads_words:
            parts = [f"normalize:{self.normalize}", f"unit:{self.unit}"]
            parts += [f"word_collar:{_seconds(self.word_collar)}"] if metric.reads_times else []
        else:
            overlap = "skipped" if self.skip_overlap else "scored"
            parts = [] if name == "jer" else [f"collar_total:{_seconds(self.collar_total)}", f"overlap:{overlap}"]
            parts.append(f"region:{self.region}")
        return signature_of(name, *parts)


def microseconds(what: str, seconds: float, *, may_be_negative: bool = False) -> int:
    if not math.isfinite(seconds) or abs(seconds) * SECOND > LATEST or (seconds < 0 and not may_be_negative):
        raise UsageError(f"{what} must be a number of seconds{'' if may_be_negative else ', 0 or more'}, not {seconds}")
    return round(seconds * SECOND)


def _seconds(time: int) -> str:
    return f"{time / SECOND:.6f}".rstrip("0").removesuffix(".")
