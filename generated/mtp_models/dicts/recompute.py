# Written by `make generate` from contracts/. Do not edit.


from typing import Any, Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from .common import NonNegative, Ratio, Text
from .score_result import NormalizerName, TokenUnit
from .vc_network_qoe import PacketFlow

BundlePath: TypeAlias = Text
"""
The path of a file or a folder, from the manifest's folder and inside it.
"""


class NotesSource(TypedDict):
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
    reference: NotRequired[BundlePath]
    """
    The true notes, which six of the metrics need.
    """
    reviews: NotRequired[list[BundlePath]]
    """
    Reviews of these notes, as `--review` gives them.
    """
    checker: NotRequired[Literal["lexical", "model", "semantic"]]
    """
    By default `lexical`. `model` and `semantic` use their default models, which must already be on the machine.
    """
    threshold: NotRequired[float]
    """
    In place of the checker's own.
    """
    encoding: NotRequired[Text]
    """
    The encoding of files that are not Unicode.
    """
    headings: NotRequired[dict[str, Text]]
    """
    Your own headings, each with its meaning, as `--heading` gives them.
    """
    date: NotRequired[Text]
    """
    The day of the meeting, such as `2026-03-09`, for relative due dates.
    """


class AudioVisualSource(TypedDict):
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
    threshold: NotRequired[float]
    """
    The lowest score of a face that speaks. By default 0.5.
    """
    encoding: NotRequired[Text]
    """
    The encoding of files that are not Unicode.
    """
    columns: NotRequired[dict[str, Text]]
    """
    Other headings, as `--column` gives them.
    """


class VoiceSource(TypedDict):
    """
    As for `mtp measure voice`.
    """

    trials: BundlePath
    """
    The table of trials.
    """
    threshold: float
    """
    The lowest score that is accepted.
    """
    encoding: NotRequired[Text]
    """
    The encoding of files that are not Unicode.
    """
    columns: NotRequired[dict[str, Text]]
    """
    Other headings, as `--column` gives them.
    """


class AdversarialSource(TypedDict):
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


class ComputedMetric(TypedDict):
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
    reason: NotRequired[str | None]
    """
    Why something is null.
    """


SpeakerMap: TypeAlias = dict[str, str | dict[str, Any]]
"""
From a speaker's label to a name; or from a recording's id to such a map for that recording alone.
"""


class RunSource(TypedDict):
    """
    What `mtp run` recorded.
    """

    result: BundlePath
    """
    The run's `result.json`.
    """
    pairs: NotRequired[BundlePath]
    """
    For a live run: the pairs file that names its references and transcripts. By default, the `pairs.csv` beside the result.
    """
    system: NotRequired[Text]
    """
    The system, if the run has several. By default, the `system` of `speech`.
    """


class SpeechSource(TypedDict):
    """
    As for `mtp score`. Give `reference` and `hypothesis`, each a file or a folder; or `review` and `hypothesis`; or `pairs`.
    """

    reference: NotRequired[BundlePath]
    """
    What was said.
    """
    review: NotRequired[BundlePath]
    """
    A review of speech, in place of `reference`. It gives only `wer`, as an estimate.
    """
    hypothesis: NotRequired[BundlePath]
    """
    The product's transcript. With `review`, it may be the folder of a run.
    """
    normalize: NotRequired[NormalizerName]
    """
    What counts as the same word. By default `basic`.
    """
    unit: NotRequired[TokenUnit]
    """
    The token of the word metrics. By default `word`, or with `auto` the one that suits the script.
    """
    equivalences: NotRequired[list[list[Text]]]
    """
    Groups of spellings that count as the same, such as `[["Kubernetes", "k8s"]]`.
    """
    hypothesis_alternatives: NotRequired[bool]
    """
    Take the best of a transcript's alternatives, and not the first. It is a lenient setting. By default false.
    """
    find_offsets: NotRequired[bool]
    """
    Move a transcript whose words show another clock, unless `mtp run` fed its system. By default true.
    """
    lenient: NotRequired[bool]
    """
    Score a transcript that seems misread. If one does, it is a lenient setting. By default false.
    """
    collar_total_s: NotRequired[NonNegative]
    """
    DER's whole collar. By default 0.
    """
    skip_overlap: NotRequired[bool]
    """
    Leave overlap out of DER. By default false.
    """
    max_pause_s: NotRequired[float | None]
    """
    A longer pause between timed words is silence. By default 0.75; null scores spans whole.
    """
    uem: NotRequired[BundlePath]
    """
    The regions that the time metrics score.
    """
    word_collar_s: NotRequired[NonNegative]
    """
    The collar of `overlap_aware_wer`. By default 5.
    """
    offset_s: NotRequired[float]
    """
    Seconds to add to the transcript's times.
    """
    format: NotRequired[Text]
    """
    The format of the transcript, as `--from` gives it. By default it is detected.
    """
    speaker_map: NotRequired[SpeakerMap]
    """
    The reference's name for each of the transcript's speakers.
    """
    pairs: NotRequired[BundlePath]
    """
    A pairs file, in place of `reference`, `hypothesis`, `offset_s` and `speaker_map`.
    """
    system: NotRequired[Text]
    """
    The product's name in `pairs` or in that run, if it has several systems.
    """
    encoding: NotRequired[Text]
    """
    The encoding of files that are not Unicode.
    """
    audio: NotRequired[BundlePath]
    """
    The recording, or a folder with a file named after each recording.
    """
    keywords: NotRequired[BundlePath]
    """
    A name or a phrase on each line, for `keyword_precision`, `keyword_recall` and `keyword_f1`.
    """
    optional_words: NotRequired[bool]
    """
    A word in round brackets may be left out. By default false.
    """


class LatencySource(TypedDict):
    """
    A table of events, as for `mtp measure latency`; or a live run.
    """

    run: NotRequired[RunSource]
    """
    A live run, whose logs serve in place of `events`.
    """
    events: NotRequired[BundlePath]
    """
    The table of events.
    """
    encoding: NotRequired[Text]
    """
    The encoding of files that are not Unicode.
    """
    columns: NotRequired[dict[str, Text]]
    """
    Other headings, as `--column` gives them.
    """


class EarlierRun(TypedDict):
    """
    The run that a route is compared with.
    """

    hypothesis: NotRequired[BundlePath]
    """
    Its transcript.
    """
    offset_s: NotRequired[float]
    """
    Seconds to add to the transcript's times.
    """
    events: NotRequired[BundlePath]
    """
    Its latency events.
    """
    run: NotRequired[RunSource]
    """
    A live run, in place of `events`.
    """


class BaselineSource(TypedDict):
    """
    Another system's evidence. In the real lane, the row's `eliza_artifact` and `baseline_artifact` are the two transcripts.
    """

    reference: NotRequired[BundlePath]
    """
    Its own reference transcript. By default, that of `speech`.
    """
    offset_s: NotRequired[float]
    """
    Seconds to add to the transcript's times.
    """
    format: NotRequired[Text]
    """
    The format of the transcript, as `--from` gives it. By default it is detected.
    """
    speaker_map: NotRequired[SpeakerMap]
    """
    The reference's name for each of the transcript's speakers.
    """
    notes: NotRequired[BundlePath]
    """
    Its notes.
    """
    review: NotRequired[BundlePath]
    """
    Real lane: a review of both systems' speech or notes, behind the row's `manual_review_status`.
    """
    events: NotRequired[BundlePath]
    """
    Its latency events.
    """
    hypothesis: NotRequired[BundlePath]
    """
    Scoped lane: its transcript.
    """
    system: NotRequired[Text]
    """
    Scoped lane: its name in the `pairs` of `speech`, in the run that is its `hypothesis`, and in the `run` of `latency`.
    """


ComputedMetrics: TypeAlias = dict[str, ComputedMetric]
"""
A baseline row's `computed_metrics`: for each of its `metrics`, the product beside the other system.
"""


class NetworkSource(TypedDict):
    """
    As for `mtp qoe`. Each metric is that of the worst call.
    """

    calls: BundlePath
    """
    A call's file or folder, or a folder of calls.
    """
    encoding: NotRequired[Text]
    """
    The encoding of files that are not Unicode.
    """
    columns: NotRequired[dict[str, Text]]
    """
    Other headings, as `--column` gives them.
    """
    units: NotRequired[dict[str, Text]]
    """
    The units of times, as `--unit` gives them.
    """
    flow: NotRequired[PacketFlow]
    """
    The packets that count.
    """
    scenario: NotRequired[Text]
    """
    The network scenario, where the folders' names do not give it.
    """


class RouteSource(TypedDict):
    """
    One route's run. Its transcript gives the error rates; its events give the latencies, failures, retries and dropouts.
    """

    hypothesis: NotRequired[BundlePath]
    """
    Its transcript.
    """
    offset_s: NotRequired[float]
    """
    Seconds to add to the transcript's times.
    """
    events: NotRequired[BundlePath]
    """
    Its latency events.
    """
    reference: NotRequired[BundlePath]
    """
    Its own reference transcript. By default, that of `speech`.
    """
    baseline: NotRequired[EarlierRun]
    """
    The run that decides `baseline.regression`.
    """
    run: NotRequired[RunSource]
    """
    The run that gives its `cpu_percent` and `memory_mb`. A live run also gives `network_bytes`, and what `events` would.
    """


class Recompute(TypedDict):
    """
    Which evidence and settings stand behind which numbers. Each member is optional; what none covers stays declared.
    """

    speech: NotRequired[SpeechSource]
    """
    Behind the six speech metrics. Its settings for scoring also serve `routes` and `baselines`.
    """
    notes: NotRequired[NotesSource]
    """
    Behind the ten metrics of notes, and the `deterministic` score rows.
    """
    latency: NotRequired[LatencySource]
    """
    Behind the three latencies.
    """
    audio_visual: NotRequired[AudioVisualSource]
    """
    Behind the nine audio-visual metrics.
    """
    voice: NotRequired[VoiceSource]
    """
    Behind the two rates of voice profiles.
    """
    logs: NotRequired[list[BundlePath]]
    """
    The capture and speaker logs behind each QA row's `machine_verdict`.
    """
    adversarial: NotRequired[AdversarialSource]
    """
    Behind each adversarial row's `seed` and `passed`.
    """
    datasets: NotRequired[dict[str, BundlePath]]
    """
    By the id of a data set: the file or folder behind its `checksum`.
    """
    routes: NotRequired[dict[str, RouteSource]]
    """
    By the id of a parity row: what stands behind its numbers.
    """
    baselines: NotRequired[dict[str, BaselineSource]]
    """
    By the id of a baseline row: what is compared beside its two artifacts. In the scoped lane, by any name: another system.
    """
    regression_tolerance: NotRequired[Ratio]
    """
    The loss that is no regression yet: a difference of ratios, or a share of any other quantity. By default 0.01.
    """
    stressors: NotRequired[dict[str, list[Text]]]
    """
    By a stressor's name: the ids of its recordings, or their tags in `pairs`. Each gets its own speech metrics. By default, the conditions in `pairs`.
    """
    network: NotRequired[NetworkSource]
    """
    Behind the metrics of calls.
    """
    run: NotRequired[RunSource]
    """
    The run that made the transcripts of `speech`. It gives the product's speed, CPU and memory.
    """
