# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document

from .common import NonNegative, Ratio, Text
from .score_result import NormalizerName, TokenUnit
from .vc_network_qoe import PacketFlow

StressorsAdditionalProperty = TypeAliasType("StressorsAdditionalProperty", Annotated[list[Text], Field(min_length=1)])


BundlePath = TypeAliasType("BundlePath", Text)
"""
The path of a file or a folder, from the manifest's folder and inside it.
"""


Equivalence = TypeAliasType("Equivalence", Annotated[list[Text], Field(min_length=2)])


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
    checker: Literal["lexical", "model", "semantic"] | None = None
    """
    By default `lexical`. `model` and `semantic` use their default models, which must already be on the machine.
    """
    threshold: Annotated[int | float | None, Field(gt=0.0, le=1.0)] = None
    """
    In place of the checker's own.
    """
    encoding: Text | None = None
    """
    The encoding of files that are not Unicode.
    """
    headings: dict[str, Text] | None = None
    """
    Your own headings, each with its meaning, as `--heading` gives them.
    """
    date: Text | None = None
    """
    The day of the meeting, such as `2026-03-09`, for relative due dates.
    """


class LatencySource(Document):
    """
    As for `mtp measure latency`.
    """

    events: BundlePath
    """
    The table of events.
    """
    encoding: Text | None = None
    """
    The encoding of files that are not Unicode.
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
    encoding: Text | None = None
    """
    The encoding of files that are not Unicode.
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
    encoding: Text | None = None
    """
    The encoding of files that are not Unicode.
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


SpeakerMap = TypeAliasType("SpeakerMap", dict[str, str | dict[str, Any]])
"""
From a speaker's label to a name; or from a recording's id to such a map for that recording alone.
"""


class RunSource(Document):
    """
    What `mtp run` recorded.
    """

    result: BundlePath
    """
    The run's `result.json`.
    """
    system: Text | None = None
    """
    The system, if the run has several. By default, the `system` of `speech`.
    """


class SpeechSource(Document):
    """
    As for `mtp score`. Give `reference` and `hypothesis`, each a file or a folder; or give `pairs`.
    """

    reference: BundlePath | None = None
    """
    What was said.
    """
    hypothesis: BundlePath | None = None
    """
    The product's transcript.
    """
    normalize: NormalizerName | None = None
    """
    What counts as the same word. By default `basic`.
    """
    unit: TokenUnit | None = None
    """
    The token of the word metrics. By default `word`, or with `auto` the one that suits the script.
    """
    equivalences: list[Equivalence] | None = None
    """
    Groups of spellings that count as the same, such as `[["Kubernetes", "k8s"]]`.
    """
    hypothesis_alternatives: bool | None = None
    """
    Take the best of a transcript's alternatives, and not the first. It is a lenient setting. By default false.
    """
    find_offsets: bool | None = None
    """
    Move a transcript whose words show another clock, unless `mtp run` fed its system. By default true.
    """
    lenient: bool | None = None
    """
    Score a transcript that seems misread. If one does, it is a lenient setting. By default false.
    """
    collar_total_s: NonNegative | None = None
    """
    DER's whole collar. By default 0.
    """
    skip_overlap: bool | None = None
    """
    Leave overlap out of DER. By default false.
    """
    max_pause_s: Annotated[float | None, Field(ge=0.0)] = None
    """
    A longer pause between timed words is silence. By default 0.75; null scores spans whole.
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
    format: Text | None = None
    """
    The format of the transcript, as `--from` gives it. By default it is detected.
    """
    speaker_map: SpeakerMap | None = None
    """
    The reference's name for each of the transcript's speakers.
    """
    pairs: BundlePath | None = None
    """
    A pairs file, in place of `reference`, `hypothesis`, `offset_s` and `speaker_map`.
    """
    system: Text | None = None
    """
    The product's name in `pairs`, if it has several systems.
    """
    encoding: Text | None = None
    """
    The encoding of files that are not Unicode.
    """
    audio: BundlePath | None = None
    """
    The recording, or a folder with a file named after each recording.
    """
    keywords: BundlePath | None = None
    """
    A name or a phrase on each line, for `keyword_precision`, `keyword_recall` and `keyword_f1`.
    """
    optional_words: bool | None = None
    """
    A word in round brackets may be left out. By default false.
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
    run: RunSource | None = None
    """
    The run that gives its `cpu_percent` and `memory_mb`.
    """


class BaselineSource(Document):
    """
    Another system's evidence. In the real lane, the row's `eliza_artifact` and `baseline_artifact` are the two transcripts.
    """

    reference: BundlePath | None = None
    """
    Its own reference transcript. By default, that of `speech`.
    """
    offset_s: int | float | None = None
    """
    Seconds to add to the transcript's times.
    """
    format: Text | None = None
    """
    The format of the transcript, as `--from` gives it. By default it is detected.
    """
    speaker_map: SpeakerMap | None = None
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
    hypothesis: BundlePath | None = None
    """
    Scoped lane: its transcript.
    """
    system: Text | None = None
    """
    Scoped lane: its name in the `pairs` of `speech`.
    """


ComputedMetrics = TypeAliasType("ComputedMetrics", dict[str, ComputedMetric])
"""
A baseline row's `computed_metrics`: for each of its `metrics`, the product beside the other system.
"""


class NetworkSource(Document):
    """
    As for `mtp qoe`. Each metric is that of the worst call.
    """

    calls: BundlePath
    """
    A call's file or folder, or a folder of calls.
    """
    encoding: Text | None = None
    """
    The encoding of files that are not Unicode.
    """
    columns: dict[str, Text] | None = None
    """
    Other headings, as `--column` gives them.
    """
    units: dict[str, Text] | None = None
    """
    The units of times, as `--unit` gives them.
    """
    flow: PacketFlow | None = None
    """
    The packets that count.
    """
    scenario: Text | None = None
    """
    The network scenario, where the folders' names do not give it.
    """


class Recompute(Document):
    """
    Which evidence and settings stand behind which numbers. Each member is optional; what none covers stays declared.
    """

    speech: SpeechSource | None = None
    """
    Behind the six speech metrics. Its settings for scoring also serve `routes` and `baselines`.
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
    By the id of a baseline row: what is compared beside its two artifacts. In the scoped lane, by any name: another system.
    """
    regression_tolerance: Ratio | None = None
    """
    The loss that is no regression yet: a difference of ratios, or a share of any other quantity. By default 0.01.
    """
    stressors: dict[str, StressorsAdditionalProperty] | None = None
    """
    By a stressor's name: the ids of its recordings, or their tags in `pairs`. Each gets its own speech metrics. By default, the conditions in `pairs`.
    """
    network: NetworkSource | None = None
    """
    Behind the metrics of calls.
    """
    run: RunSource | None = None
    """
    The run that made the transcripts of `speech`. It gives the product's speed, CPU and memory.
    """
