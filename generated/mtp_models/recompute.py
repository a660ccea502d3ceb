# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document, DocumentWithNulls, is_absent

from .common import NonNegative, Ratio, Text
from .score_result import NormalizerName, TokenUnit
from .vc_network_qoe import PacketFlow

BundlePath = TypeAliasType("BundlePath", Text)
"""
The path of a file or a folder, from the manifest's folder and inside it.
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
    reference: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    The true notes, which six of the metrics need.
    """
    reviews: Annotated[list[BundlePath] | None, Field(exclude_if=is_absent)] = None
    """
    Reviews of these notes, as `--review` gives them.
    """
    checker: Annotated[Literal["lexical", "model", "semantic"] | None, Field(exclude_if=is_absent)] = None
    """
    By default `lexical`. `model` and `semantic` use their default models, which must already be on the machine.
    """
    threshold: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    In place of the checker's own.
    """
    encoding: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The encoding of files that are not Unicode.
    """
    headings: Annotated[dict[str, Text] | None, Field(exclude_if=is_absent)] = None
    """
    Your own headings, each with its meaning, as `--heading` gives them.
    """
    date: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The day of the meeting, such as `2026-03-09`, for relative due dates.
    """


class AudioVisualSource(Document):
    """
    As for `mtp measure av`.
    """

    truth: list[BundlePath]
    """
    AVA rows and a frame table.
    """
    predictions: list[BundlePath]
    """
    The same kinds, as predicted.
    """
    threshold: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    The lowest score of a face that speaks. By default 0.5.
    """
    encoding: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The encoding of files that are not Unicode.
    """
    columns: Annotated[dict[str, Text] | None, Field(exclude_if=is_absent)] = None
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
    encoding: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The encoding of files that are not Unicode.
    """
    columns: Annotated[dict[str, Text] | None, Field(exclude_if=is_absent)] = None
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


class ComputedMetric(DocumentWithNulls):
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
    pairs: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    For a live run: the pairs file that names its references and transcripts. By default, the `pairs.csv` beside the result.
    """
    system: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The system, if the run has several. By default, the `system` of `speech`.
    """


class SpeechSource(DocumentWithNulls):
    """
    As for `mtp score`. Give `reference` and `hypothesis`, each a file or a folder; or `review` and `hypothesis`; or `pairs`.
    """

    reference: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    What was said.
    """
    review: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    A review of speech, in place of `reference`. It gives only `wer`, as an estimate.
    """
    hypothesis: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    The product's transcript. With `review`, it may be the folder of a run.
    """
    normalize: Annotated[NormalizerName | None, Field(exclude_if=is_absent)] = None
    """
    What counts as the same word. By default `basic`.
    """
    unit: Annotated[TokenUnit | None, Field(exclude_if=is_absent)] = None
    """
    The token of the word metrics. By default `word`, or with `auto` the one that suits the script.
    """
    equivalences: Annotated[list[list[Text]] | None, Field(exclude_if=is_absent)] = None
    """
    Groups of spellings that count as the same, such as `[["Kubernetes", "k8s"]]`.
    """
    hypothesis_alternatives: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    Take the best of a transcript's alternatives, and not the first. It is a lenient setting. By default false.
    """
    find_offsets: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    Move a transcript whose words show another clock, unless `mtp run` fed its system. By default true.
    """
    lenient: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    Score a transcript that seems misread. If one does, it is a lenient setting. By default false.
    """
    collar_total_s: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    DER's whole collar. By default 0.
    """
    skip_overlap: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    Leave overlap out of DER. By default false.
    """
    max_pause_s: float | None = None
    """
    A longer pause between timed words is silence. By default 0.75; null scores spans whole.
    """
    uem: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    The regions that the time metrics score.
    """
    word_collar_s: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    The collar of `overlap_aware_wer`. By default 5.
    """
    offset_s: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Seconds to add to the transcript's times.
    """
    format: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The format of the transcript, as `--from` gives it. By default it is detected.
    """
    speaker_map: Annotated[SpeakerMap | None, Field(exclude_if=is_absent)] = None
    """
    The reference's name for each of the transcript's speakers.
    """
    pairs: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    A pairs file, in place of `reference`, `hypothesis`, `offset_s` and `speaker_map`.
    """
    system: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The product's name in `pairs` or in that run, if it has several systems.
    """
    encoding: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The encoding of files that are not Unicode.
    """
    audio: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    The recording, or a folder with a file named after each recording.
    """
    keywords: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    A name or a phrase on each line, for `keyword_precision`, `keyword_recall` and `keyword_f1`.
    """
    optional_words: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    A word in round brackets may be left out. By default false.
    """


class LatencySource(Document):
    """
    A table of events, as for `mtp measure latency`; or a live run.
    """

    run: Annotated[RunSource | None, Field(exclude_if=is_absent)] = None
    """
    A live run, whose logs serve in place of `events`.
    """
    events: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    The table of events.
    """
    encoding: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The encoding of files that are not Unicode.
    """
    columns: Annotated[dict[str, Text] | None, Field(exclude_if=is_absent)] = None
    """
    Other headings, as `--column` gives them.
    """


class EarlierRun(Document):
    """
    The run that a route is compared with.
    """

    hypothesis: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    Its transcript.
    """
    offset_s: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Seconds to add to the transcript's times.
    """
    events: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    Its latency events.
    """
    run: Annotated[RunSource | None, Field(exclude_if=is_absent)] = None
    """
    A live run, in place of `events`.
    """


class BaselineSource(Document):
    """
    Another system's evidence. In the real lane, the row's `eliza_artifact` and `baseline_artifact` are the two transcripts.
    """

    reference: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    Its own reference transcript. By default, that of `speech`.
    """
    offset_s: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Seconds to add to the transcript's times.
    """
    format: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The format of the transcript, as `--from` gives it. By default it is detected.
    """
    speaker_map: Annotated[SpeakerMap | None, Field(exclude_if=is_absent)] = None
    """
    The reference's name for each of the transcript's speakers.
    """
    notes: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    Its notes.
    """
    review: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    Real lane: a review of both systems' speech or notes, behind the row's `manual_review_status`.
    """
    events: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    Its latency events.
    """
    hypothesis: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    Scoped lane: its transcript.
    """
    system: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    Scoped lane: its name in the `pairs` of `speech`, in the run that is its `hypothesis`, and in the `run` of `latency`.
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
    encoding: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The encoding of files that are not Unicode.
    """
    columns: Annotated[dict[str, Text] | None, Field(exclude_if=is_absent)] = None
    """
    Other headings, as `--column` gives them.
    """
    units: Annotated[dict[str, Text] | None, Field(exclude_if=is_absent)] = None
    """
    The units of times, as `--unit` gives them.
    """
    flow: Annotated[PacketFlow | None, Field(exclude_if=is_absent)] = None
    """
    The packets that count.
    """
    scenario: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The network scenario, where the folders' names do not give it.
    """


class RouteSource(Document):
    """
    One route's run. Its transcript gives the error rates; its events give the latencies, failures, retries and dropouts.
    """

    hypothesis: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    Its transcript.
    """
    offset_s: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Seconds to add to the transcript's times.
    """
    events: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    Its latency events.
    """
    reference: Annotated[BundlePath | None, Field(exclude_if=is_absent)] = None
    """
    Its own reference transcript. By default, that of `speech`.
    """
    baseline: Annotated[EarlierRun | None, Field(exclude_if=is_absent)] = None
    """
    The run that decides `baseline.regression`.
    """
    run: Annotated[RunSource | None, Field(exclude_if=is_absent)] = None
    """
    The run that gives its `cpu_percent` and `memory_mb`. A live run also gives `network_bytes`, and what `events` would.
    """


class Recompute(Document):
    """
    Which evidence and settings stand behind which numbers. Each member is optional; what none covers stays declared.
    """

    speech: Annotated[SpeechSource | None, Field(exclude_if=is_absent)] = None
    """
    Behind the six speech metrics. Its settings for scoring also serve `routes` and `baselines`.
    """
    notes: Annotated[NotesSource | None, Field(exclude_if=is_absent)] = None
    """
    Behind the ten metrics of notes, and the `deterministic` score rows.
    """
    latency: Annotated[LatencySource | None, Field(exclude_if=is_absent)] = None
    """
    Behind the three latencies.
    """
    audio_visual: Annotated[AudioVisualSource | None, Field(exclude_if=is_absent)] = None
    """
    Behind the nine audio-visual metrics.
    """
    voice: Annotated[VoiceSource | None, Field(exclude_if=is_absent)] = None
    """
    Behind the two rates of voice profiles.
    """
    logs: Annotated[list[BundlePath] | None, Field(exclude_if=is_absent)] = None
    """
    The capture and speaker logs behind each QA row's `machine_verdict`.
    """
    adversarial: Annotated[AdversarialSource | None, Field(exclude_if=is_absent)] = None
    """
    Behind each adversarial row's `seed` and `passed`.
    """
    datasets: Annotated[dict[str, BundlePath] | None, Field(exclude_if=is_absent)] = None
    """
    By the id of a data set: the file or folder behind its `checksum`.
    """
    routes: Annotated[dict[str, RouteSource] | None, Field(exclude_if=is_absent)] = None
    """
    By the id of a parity row: what stands behind its numbers.
    """
    baselines: Annotated[dict[str, BaselineSource] | None, Field(exclude_if=is_absent)] = None
    """
    By the id of a baseline row: what is compared beside its two artifacts. In the scoped lane, by any name: another system.
    """
    regression_tolerance: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    The loss that is no regression yet: a difference of ratios, or a share of any other quantity. By default 0.01.
    """
    stressors: Annotated[dict[str, list[Text]] | None, Field(exclude_if=is_absent)] = None
    """
    By a stressor's name: the ids of its recordings, or their tags in `pairs`. Each gets its own speech metrics. By default, the conditions in `pairs`.
    """
    network: Annotated[NetworkSource | None, Field(exclude_if=is_absent)] = None
    """
    Behind the metrics of calls.
    """
    run: Annotated[RunSource | None, Field(exclude_if=is_absent)] = None
    """
    The run that made the transcripts of `speech`. It gives the product's speed, CPU and memory.
    """
