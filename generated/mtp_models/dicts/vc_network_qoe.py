# Written by `make generate` from contracts/. Do not edit.


from typing import Any, Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from .common import Count, Sha256
from .dataset_adapter import LicenseAccess, RequiredHashes, RowSelection, TrainingSeparation
from .result import FindingRow, MeasurementRows, ScoreGate
from .score_result import SharedMeetings, SystemNames

PacketFlow: TypeAlias = Literal["all", "udp", "rtp"]
"""
The packets that count.
"""


StreamDirection: TypeAlias = Literal["inbound", "outbound"]
"""
Whether a stream is received or sent.
"""


SeriesAxis: TypeAlias = Literal["second", "frame"]
"""
What the positions of a series count.
"""


RunSource: TypeAlias = Literal["capture", "ffmpeg", "libvmaf", "webrtc"]
"""
The kinds of input that a run is measured from.
"""


class QoeRecipe(TypedDict):
    """
    The arguments of `measure_qoe` that bear on the runs.
    """

    path: str
    """
    The file or the folder, as it was given.
    """
    columns: dict[str, str]
    """
    For a column's usual name, its heading in the files.
    """
    units: dict[str, str]
    """
    The unit of each column of times for which one was given.
    """
    flow: str | None
    """
    The packets that count, if they were chosen.
    """
    from_result: NotRequired[dict[str, str]]
    """
    Each input's path from the folder in which the result was saved, if the paths as given do not start there.
    """
    encoding: NotRequired[str]
    """
    The encoding of files that are not Unicode, if it was given.
    """
    as_logged: NotRequired[bool]
    """
    True if the browser's counts were left as they are.
    """
    app: str | None
    """
    The app, if it was given.
    """
    scenario: str | None
    """
    The scenario, if it was given.
    """


class QoeFreeze(TypedDict):
    """
    A time without a new frame, in seconds from the first frame.
    """

    start_s: float
    """
    When the frozen frame appeared.
    """
    end_s: float
    """
    When the next one did, or the log ended.
    """


class QoeOutage(TypedDict):
    """
    A time in which what was sent did not arrive, in seconds from the first snapshot.
    """

    start_s: float
    """
    The last snapshot at which a packet was new.
    """
    end_s: float
    """
    When packets came again, or the end of the log.
    """


class QualitySeries(TypedDict):
    """
    The mean scores of up to 300 equal stretches.
    """

    axis: SeriesAxis
    """
    What `at` counts.
    """
    at: list[float]
    """
    Where each stretch starts, from the first frame or snapshot.
    """
    scores: dict[str, list[float | None]]
    """
    For each metric, the mean in each stretch; null where it has no finite score.
    """
    peak_latency_ms: NotRequired[list[float | None]]
    """
    For a capture with latencies: the highest one-way latency in each stretch, since a mean would hide a spike.
    """


class QoeSecond(TypedDict):
    """
    One second. The last is only part of one.
    """

    second: Count
    """
    From 0.
    """
    offered_kbps: float | None
    """
    Into the queue.
    """
    throughput_kbps: float | None
    """
    Out of it.
    """
    packet_loss_rate: float | None
    """
    Of the RTP packets that entered in it.
    """
    queue_delay_ms: float | None
    """
    Their mean delay.
    """


class QoeHashes(TypedDict):
    """
    The hashes that the adapter requires.
    """

    source_revision: str
    """
    `sha256:` and a digest of every file of every run.
    """
    row_id: str
    """
    The app, scenario and capture.
    """
    traffic_csv_sha256: str | None
    """
    Of the traffic files' digests, in name order.
    """
    qoe_csv_sha256: str | None
    """
    Of the file of video quality.
    """
    buffer_log_sha256: str | None
    """
    Of the buffer logs' digests. They are not parsed.
    """
    webrtc_stats_sha256: NotRequired[str]
    """
    For WebRTC: of the dump or the log.
    """
    adapter_config_sha256: str
    """
    Of the adapter, and of the options that were given.
    """


class QoeComparison(TypedDict):
    """
    One app's mean over its runs in one scenario, beside another's. A length is that of the run which falls shortest.
    """

    app: str | None
    """
    The system.
    """
    scenario: str | None
    """
    The scenario.
    """
    conditions: str | None
    """
    Its parameters.
    """
    baseline_app: str | None
    """
    The app of the baseline.
    """
    metric: str | None
    """
    The metric; null if the baseline has nothing to compare with.
    """
    value: float | None
    """
    The system's.
    """
    baseline: float | None
    """
    The baseline's.
    """
    limit: NotRequired[float | None]
    """
    The worst value that passes; null if that is infinite.
    """
    gates: bool
    """
    Whether it bears on `passed`.
    """
    passed: bool
    """
    Whether it is no worse than the tolerance allows.
    """


QoeMetric: TypeAlias = Literal[
    "one_way_latency_ms", "packet_loss_rate", "psnr_db", "rebuffer_ratio", "ssim", "throughput_kbps", "vif"
]
"""
The metrics that every adapter reports.
"""


class QoeAdapter(TypedDict):
    """
    One data set of calls.
    """

    id: str
    """
    Unique name of the adapter.
    """
    source_url: Any
    """
    Where the data set is published.
    """
    license_access: LicenseAccess
    """
    The terms under which the data is used.
    """
    row_selection: RowSelection
    """
    Which rows are evaluated.
    """
    required_hashes: RequiredHashes
    """
    Names of the hashes that a run must record.
    """
    training_eval_separation: TrainingSeparation
    """
    The promise that the data is not trained on.
    """
    modality: Literal["network_qoe"]
    """
    What the data measures.
    """
    apps_covered: Any
    """
    The conferencing apps in the data.
    """
    scenarios: Any
    """
    The network conditions in the data.
    """
    metrics: list[Any]
    """
    Names of the metrics.
    """
    baseline: dict[str, Any]
    """
    What a system is compared with: `kind`, `reference`, `comparison` and `note`.
    """
    download_url: NotRequired[Any]
    """
    Where the archive is.
    """
    per_sample_files: NotRequired[Any]
    """
    How many files of each kind a run has.
    """
    transcription_usable: NotRequired[Any]
    """
    Whether the data has audio to transcribe.
    """
    usability_note: NotRequired[Any]
    """
    Free text.
    """


class QoeVideo(TypedDict):
    """
    The video of a call in time. For WebRTC, times count from the first snapshot, and `start_s` is null.
    """

    start_s: float | None
    """
    The first frame's time on the packets' clock; null if neither `time_received` nor `timestamp` puts the video among the packets.
    """
    duration_s: float
    """
    From the first frame to the last row.
    """
    freezes: list[QoeFreeze]
    """
    Each freeze that `rebuffer_ratio` counts, in order.
    """


class QoeStream(TypedDict):
    """
    One RTP stream of a WebRTC call. The loss and jitter of an outbound stream are what its receiver reported.
    """

    connection: str | None
    """
    Its peer connection, if the file names one.
    """
    id: str
    """
    The id of its stats object.
    """
    direction: StreamDirection
    """
    As the browser saw it.
    """
    kind: str | None
    """
    `audio` or `video`; null if the file does not tell.
    """
    metrics: dict[str, float | None]
    """
    Each metric, by the run's name for it.
    """
    counts: dict[str, float]
    """
    What the metrics rest on.
    """
    missing: dict[str, str]
    """
    Why each null metric is null.
    """
    series: QualitySeries | None
    """
    Its metrics over time; null without two timed snapshots.
    """


class QoeDirection(TypedDict):
    """
    One direction of the call. For WebRTC there is no queue, so `offered_kbps` and `queue_delay_ms` are null.
    """

    metrics: dict[str, float | None]
    """
    Each metric, by the manifest's name where it has one.
    """
    counts: dict[str, float]
    """
    What the metrics rest on.
    """
    missing: dict[str, str]
    """
    Why each null metric is null.
    """
    start_s: NotRequired[float]
    """
    For a capture: the time of the first packet, on the files' clock.
    """
    series: list[QoeSecond]
    """
    Each second from the first packet on.
    """


class QoeRun(TypedDict):
    """
    One call, or one log of video quality.
    """

    app: str | None
    """
    The app, if the folders name it.
    """
    scenario: str | None
    """
    The network scenario.
    """
    conditions: str | None
    """
    Its parameters, as the run's folder spells them.
    """
    capture_id: str
    """
    The run's folder, or the log's file.
    """
    source: RunSource
    """
    What was read. Video scores from different ones are not comparable.
    """
    flow: str | None
    """
    Which packets were counted.
    """
    metrics: dict[str, float | None]
    """
    Each metric, by the manifest's name where it has one.
    """
    counts: dict[str, float]
    """
    What the metrics rest on.
    """
    missing: dict[str, str]
    """
    Why each null metric is null.
    """
    quality: NotRequired[QualitySeries | None]
    """
    Video quality over time; null where there are no frames. For WebRTC: jitter, round-trip time, concealment and freezes.
    """
    video: NotRequired[QoeVideo]
    """
    Where frames or snapshots have times: when the video ran and froze.
    """
    outages: NotRequired[list[QoeOutage]]
    """
    For WebRTC: each time in which a stream was cut off, in order.
    """
    outbound: QoeDirection
    """
    From the client.
    """
    inbound: QoeDirection
    """
    To the client.
    """
    streams: NotRequired[list[QoeStream]]
    """
    For WebRTC: each RTP stream.
    """
    files: NotRequired[dict[str, Sha256]]
    """
    The SHA-256 of each file that was read, by its path below the folder that was given, or by its name if a file was given.
    """
    hashes: QoeHashes
    """
    What it was computed from.
    """


class NetworkQoeContract(TypedDict):
    """
    How a data set of network and video quality in calls is selected, hashed and scored. Members without a type are only required to be present.
    """

    schema: Literal["elizaos.vc_network_qoe.v1"]
    """
    Names this format.
    """
    raw_data_committed: Literal[False]
    """
    Raw data is downloaded for evaluation and never committed.
    """
    publishable_run_required: Literal[True]
    """
    A claim needs a run on the real data.
    """
    adapters: list[QoeAdapter]
    """
    One entry per data set.
    """
    runs: NotRequired[list[QoeRun]]
    """
    What `mtp qoe` measured.
    """
    comparisons: NotRequired[list[QoeComparison]]
    """
    Each metric beside that of each app of a baseline.
    """
    gates: NotRequired[list[ScoreGate]]
    """
    Each limit on each run. `system` is the run's `row_id`.
    """
    tolerance: NotRequired[float]
    """
    With a baseline: how much worse still passed, as a share of the baseline's value.
    """
    gate_systems: NotRequired[SystemNames]
    """
    The only systems that are gated, if some were chosen.
    """
    shared_meetings: NotRequired[SharedMeetings]
    """
    Present if the baseline has other calls.
    """
    passed: NotRequired[bool]
    """
    Whether every gate passed, and every comparison that gates.
    """
    recipe: NotRequired[QoeRecipe]
    """
    How to measure the runs again.
    """
    findings: NotRequired[list[FindingRow]]
    """
    What the reader should know.
    """
    measurements: NotRequired[MeasurementRows]
    """
    Every number, as rows.
    """
