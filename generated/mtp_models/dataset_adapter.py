# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document, DocumentWithNulls


class LicenseAccess(DocumentWithNulls):
    """
    The terms under which a data set is used.
    """

    repo_license: Any | None = None
    """
    The licence of its repository.
    """
    raw_data_policy: Literal["downloaded-eval"]
    """
    Data is downloaded for evaluation only.
    """
    notes: Any | None = None
    """
    Free text.
    """


class RowSelection(DocumentWithNulls):
    """
    Which rows of a data set are evaluated.
    """

    strategy: Any | None = None
    """
    How the rows are picked.
    """
    row_count: int
    """
    How many rows.
    """
    row_id_fields: Any | None = None
    """
    The fields that identify a row.
    """
    content_hash_fields: Any | None = None
    """
    The fields that are hashed.
    """
    raw_rows_committed: Literal[False]
    """
    Raw rows are never committed.
    """


RequiredHashes = TypeAliasType("RequiredHashes", list[Any])
"""
Names of hashes, among them that of the adapter's own settings.
"""


class TrainingSeparation(DocumentWithNulls):
    """
    The promise that evaluation data is not trained on.
    """

    eval_only: Literal[True]
    """
    The data serves evaluation only.
    """
    training_allowed: Literal[False]
    """
    Training on it is not allowed.
    """
    note: Any | None = None
    """
    Free text.
    """


DatasetMetric = TypeAliasType(
    "DatasetMetric",
    Literal[
        "action_item_extraction",
        "agenda_topic_coverage",
        "query_answer_correctness",
        "quote_grounding",
        "summary_faithfulness",
    ],
)
"""
The metrics that every adapter reports.
"""


class ScorePlan(DocumentWithNulls):
    """
    What a run reports, and what it needs.
    """

    metrics: list[Any]
    """
    Names of the metrics.
    """
    requires_judge_model: Any | None = None
    """
    Whether a judge model is needed.
    """
    requires_manual_review: Any | None = None
    """
    Whether a person must review the run.
    """
    publishable_requires_real_provider: Literal[True]
    """
    A mock provider is never publishable.
    """
    primary_metrics: Any | None = None
    """
    The metrics that decide.
    """
    baseline: Any | None = None
    """
    The systems to compare with.
    """


class DatasetAdapter(DocumentWithNulls):
    """
    One data set.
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
    selected_split: Any
    """
    The `dataset`, its `split` and the `source_domains` used.
    """
    output_schema: Literal["elizaos.meeting_artifact.v1"]
    """
    A label for the output. It is spelt `elizaos.`, although an artifact itself says `eliza.`.
    """
    scenario_runner: Any
    """
    The runner's `kind`, `scenario_id_prefix`, `input_fields` and `expected_artifact_fields`.
    """
    score_json: ScorePlan
    """
    What a run reports.
    """
    task_family: Any | None = None
    """
    The task, where it is not summarisation.
    """


class DatasetAdapterContract(Document):
    """
    How public meeting data sets are selected, hashed and scored. Members without a type are only required to be present.
    """

    schema_: Annotated[Literal["elizaos.meeting_dataset_adapter.v1"], Field(alias="schema")]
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
    adapters: list[DatasetAdapter]
    """
    One entry per data set.
    """
