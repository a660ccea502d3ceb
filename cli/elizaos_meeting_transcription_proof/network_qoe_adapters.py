"""The contract for the VCAPurdue data set of network and video quality."""

from typing import Any

from mtp_core.compat.adapters import adapter_errors, adapter_schema, format_name
from mtp_core.validation.contracts import get_contract
from mtp_core.validation.shipped import NETWORK_QOE, shipped_document

VC_QOE_ADAPTER_SCHEMA = format_name(NETWORK_QOE)
REQUIRED_QOE_ADAPTER_FIELDS: set[str] = set(adapter_schema(NETWORK_QOE)["required"])
REQUIRED_QOE_METRICS = set(get_contract(NETWORK_QOE).vocabulary("QoeMetric"))
QOE_ADAPTERS: tuple[dict[str, Any], ...] = tuple(shipped_document(NETWORK_QOE)["adapters"])


def build_qoe_adapter_contract() -> dict[str, Any]:
    """A fresh copy of the contract."""
    return shipped_document(NETWORK_QOE)


def validate_qoe_adapter_contract(contract: Any) -> list[str]:
    """Every error, each naming its field. An empty list means valid."""
    return adapter_errors(contract, NETWORK_QOE)
