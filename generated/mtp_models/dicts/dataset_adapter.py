# Written by `make generate` from contracts/. Do not edit.


from typing import Any, Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict


class LicenseAccess(TypedDict):
    """
    The terms under which a data set is used.
    """

    repo_license: NotRequired[Any]
    """
    The licence of its repository.
    """
    raw_data_policy: Literal["downloaded-eval"]
    """
    Data is downloaded for evaluation only.
    """
    notes: NotRequired[Any]
    """
    Free text.
    """


class RowSelection(TypedDict):
    """
    Which rows of a data set are evaluated.
    """

    strategy: NotRequired[Any]
    """
    How the rows are picked.
    """
    row_count: int
    """
    How many rows.
    """
    row_id_fields: NotRequired[Any]
    """
    The fields that identify a row.
    """
    content_hash_fields: NotRequired[Any]
    """
    The fields that are hashed.
    """
    raw_rows_committed: Literal[False]
    """
    Raw rows are never committed.
    """


RequiredHashes: TypeAlias = list[Any]
"""
Names of hashes, among them that of the adapter's own settings.
"""


class TrainingSeparation(TypedDict):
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
    note: NotRequired[Any]
    """
    Free text.
    """


DatasetMetric: TypeAlias = Literal[
    "action_item_extraction",
    "agenda_topic_coverage",
    "query_answer_correctness",
    "quote_grounding",
    "summary_faithfulness",
]
"""
The metrics that every adapter reports.
"""


class ScorePlan(TypedDict):
    """
    What a run reports, and what it needs.
    """

    metrics: list[Any]
    """
    Names of the metrics.
    """
    requires_judge_model: NotRequired[Any]
    """
    Whether a judge model is needed.
    """
    requires_manual_review: NotRequired[Any]
    """
    Whether a person must review the run.
    """
    publishable_requires_real_provider: Literal[True]
    """
    A mock provider is never publishable.
    """
    primary_metrics: NotRequired[Any]
    """
    The metrics that decide.
    """
    baseline: NotRequired[Any]
    """
    The systems to compare with.
    """


class DatasetAdapter(TypedDict):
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
    task_family: NotRequired[Any]
    """
    The task, where it is not summarisation.
    """


class DatasetAdapterContract(TypedDict):
    """
    How public meeting data sets are selected, hashed and scored. Members without a type are only required to be present.
    """

    schema: Literal["elizaos.meeting_dataset_adapter.v1"]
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
