"""The contract for QMSum, MeetingBank and zoomGroupStats."""

from typing import Any

from mtp_core.compat.adapters import adapter_errors, adapter_schema, format_name
from mtp_core.validation.contracts import get_contract
from mtp_core.validation.shipped import DATASETS, shipped_document

ADAPTER_SCHEMA = format_name(DATASETS)
MEETING_ARTIFACT_SCHEMA: str = adapter_schema(DATASETS)["properties"]["output_schema"]["const"]
REQUIRED_ADAPTER_FIELDS: set[str] = set(adapter_schema(DATASETS)["required"])
REQUIRED_SCORE_METRICS = set(get_contract(DATASETS).vocabulary("DatasetMetric"))
ADAPTERS: tuple[dict[str, Any], ...] = tuple(shipped_document(DATASETS)["adapters"])


def build_adapter_contract() -> dict[str, Any]:
    """A fresh copy of the contract."""
    return shipped_document(DATASETS)


def validate_adapter_contract(contract: Any) -> list[str]:
    """Every error, each naming its field. An empty list means valid."""
    return adapter_errors(contract, DATASETS)
