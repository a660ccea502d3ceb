# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document

from .common import NonNegative, Ratio, Text

BundlePath = TypeAliasType("BundlePath", Text)
"""
The path of a file or a folder, from the manifest's folder and inside it.
"""


class SpeechSource(Document):
    """
    As for `mtp score`. Each side is a file or a folder.
    """

    reference: BundlePath
    """
    What was said.
    """
    hypothesis: BundlePath
    """
    The product's transcript.
    """
    normalize: Literal["basic", "english", "none", "whisper_english"] | None = None
    """
    What counts as the same word. By default `basic`.
    """
    unit: Literal["word", "char"] | None = None
    """
    The token of the word metrics. By default `word`.
    """
    collar_total_s: NonNegative | None = None
    """
    DER's whole collar. By default 0.
    """
    skip_overlap: bool | None = None
    """
    Leave overlap out of DER. By default false.
    """
    uem: BundlePath | None = None
    """
    The regions that the time metrics score.
    """
    word_collar_s: NonNegative | None = None
    """
    The collar of `overlap_aware_wer`. By default 5.
    """
    offset_s: int | float | None = None
    """
    Seconds to add to the transcript's times.
    """
    speaker_map: dict[str, Text] | None = None
    """
    The reference's name for each of the transcript's speakers.
    """


class NotesSource(Document):
    """
    As for `mtp notes`.
    """

    generated: BundlePath
    """
    The product's notes.
    """
    transcript: BundlePath
    """
    What was said.
    """
    reference: BundlePath | None = None
    """
    The true notes, which six of the metrics need.
    """
    checker: Literal["lexical", "model"] | None = None
    """
    By default `lexical`. `model` is the default checkpoint, which must already be on the machine.
    """
    threshold: Annotated[int | float | None, Field(gt=0.0, le=1.0)] = None
    """
    In place of the checker's own.
    """


class LatencySource(Document):
    """
    As for `mtp measure latency`.
    """

    events: BundlePath
    """
    The table of events.
    """
    columns: dict[str, Text] | None = None
    """
    Other headings, as `--column` gives them.
    """


class AudioVisualSource(Document):
    """
    As for `mtp measure av`.
    """

    truth: Annotated[list[BundlePath], Field(min_length=1)]
    """
    AVA rows and a frame table.
    """
    predictions: Annotated[list[BundlePath], Field(min_length=1)]
    """
    The same kinds, as predicted.
    """
    threshold: int | float | None = None
    """
    The lowest score of a face that speaks. By default 0.5.
    """
    columns: dict[str, Text] | None = None
    """
    Other headings, as `--column` gives them.
    """


class VoiceSource(Document):
    """
    As for `mtp measure voice`.
    """

    trials: BundlePath
    """
    The table of trials.
    """
    threshold: int | float
    """
    The lowest score that is accepted.
    """
    columns: dict[str, Text] | None = None
    """
    Other headings, as `--column` gives them.
    """


class AdversarialSource(Document):
    """
    As for `mtp adversarial check`.
    """

    cases: BundlePath
    """
    The scenarios' folder.
    """
    outputs: BundlePath
    """
    The folder of the product's outputs.
    """


class EarlierRun(Document):
    """
    The run that a route is compared with.
    """

    hypothesis: BundlePath | None = None
    """
    Its transcript.
    """
    offset_s: int | float | None = None
    """
    Seconds to add to the transcript's times.
    """
    events: BundlePath | None = None
    """
    Its latency events.
    """


class BaselineSource(Document):
    """
    The row's `eliza_artifact` and `baseline_artifact` are the two transcripts. These members are the other system's; the product's are those of `speech`, `notes` and `latency`.
    """

    reference: BundlePath | None = None
    """
    Its own reference transcript. By default, that of `speech`.
    """
    offset_s: int | float | None = None
    """
    Seconds to add to the transcript's times.
    """
    speaker_map: dict[str, Text] | None = None
    """
    The reference's name for each of the transcript's speakers.
    """
    notes: BundlePath | None = None
    """
    Its notes.
    """
    events: BundlePath | None = None
    """
    Its latency events.
    """


class ComputedMetric(Document):
    """
    One metric of both systems. What could not be computed is null.
    """

    product: float | None
    """
    The product's.
    """
    baseline: float | None
    """
    The other system's.
    """
    regression: bool | None
    """
    Whether the product is worse by more than the tolerance.
    """
    reason: str | None = None
    """
    Why something is null.
    """


class RouteSource(Document):
    """
    One route's run. Its transcript gives the error rates; its events give the latencies, failures, retries and dropouts.
    """

    hypothesis: BundlePath | None = None
    """
    Its transcript.
    """
    offset_s: int | float | None = None
    """
    Seconds to add to the transcript's times.
    """
    events: BundlePath | None = None
    """
    Its latency events.
    """
    reference: BundlePath | None = None
    """
    Its own reference transcript. By default, that of `speech`.
    """
    baseline: EarlierRun | None = None
    """
    The run that decides `baseline.regression`.
    """


ComputedMetrics = TypeAliasType("ComputedMetrics", dict[str, ComputedMetric])
"""
A baseline row's `computed_metrics`: for each of its `metrics`, the product beside the other system.
"""


class Recompute(Document):
    """
    Which evidence and settings stand behind which numbers. Each member is optional; what none covers stays declared.
    """

    speech: SpeechSource | None = None
    """
    Behind the six speech metrics. All its settings but `offset_s` and `speaker_map` also serve `routes` and `baselines`.
    """
    notes: NotesSource | None = None
    """
    Behind the ten metrics of notes, and the `deterministic` score rows.
    """
    latency: LatencySource | None = None
    """
    Behind the three latencies.
    """
    audio_visual: AudioVisualSource | None = None
    """
    Behind the nine audio-visual metrics.
    """
    voice: VoiceSource | None = None
    """
    Behind the two rates of voice profiles.
    """
    logs: Annotated[list[BundlePath] | None, Field(min_length=1)] = None
    """
    The capture and speaker logs behind each QA row's `machine_verdict`.
    """
    adversarial: AdversarialSource | None = None
    """
    Behind each adversarial row's `seed` and `passed`.
    """
    datasets: dict[str, BundlePath] | None = None
    """
    By the id of a data set: the file or folder behind its `checksum`.
    """
    routes: dict[str, RouteSource] | None = None
    """
    By the id of a parity row: what stands behind its numbers.
    """
    baselines: dict[str, BaselineSource] | None = None
    """
    By the id of a baseline row: what is compared beside its two artifacts.
    """
    regression_tolerance: Ratio | None = None
    """
    The loss that is no regression yet: a difference of ratios, or a share of any other quantity. By default 0.01.
    """
