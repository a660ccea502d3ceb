# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document

from .dataset_adapter import LicenseAccess, RequiredHashes, RowSelection, TrainingSeparation

QoeMetric = TypeAliasType(
    "QoeMetric",
    Literal["one_way_latency_ms", "packet_loss_rate", "psnr_db", "rebuffer_ratio", "ssim", "throughput_kbps", "vif"],
)
"""
The metrics that every adapter reports.
"""


class QoeAdapter(Document):
    """
    One data set of calls.
    """

    id: Annotated[str, Field(min_length=1)]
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
    download_url: Any | None = None
    """
    Where the archive is.
    """
    per_sample_files: Any | None = None
    """
    How many files of each kind a run has.
    """
    transcription_usable: Any | None = None
    """
    Whether the data has audio to transcribe.
    """
    usability_note: Any | None = None
    """
    Free text.
    """


class NetworkQoeContract(Document):
    """
    How a data set of network and video quality in calls is selected, hashed and scored. Members without a type are only required to be present.
    """

    schema_: Annotated[Literal["elizaos.vc_network_qoe.v1"], Field(alias="schema")]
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
    adapters: Annotated[list[QoeAdapter], Field(min_length=1)]
    """
    One entry per data set.
    """
