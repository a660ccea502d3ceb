"""The adapter contracts, and their faults as the original words them."""

import re
from typing import Any

from mtp_core.base.json_values import JsonObject
from mtp_core.validation.contracts import get_contract
from mtp_core.validation.documents import read_value
from mtp_core.validation.validator import check_document


def format_name(contract: str) -> str:
    return str(get_contract(contract).root["properties"]["schema"]["const"])


def adapter_schema(contract: str) -> JsonObject:
    schema: JsonObject = get_contract(contract).root["properties"]["adapters"]["items"]
    return schema


def adapter_errors(value: Any, contract: str) -> list[str]:
    """Each error, led by its field in the form `adapters[0].row_selection.row_count`."""
    result = check_document(read_value(value), contract=contract, lane=None)
    return [f"{_field_name(error.pointer)}: {error.message}" for error in result.errors]


def _field_name(pointer: str) -> str:
    return re.sub(r"/(\d+)(?=/|$)", r"[\1]", pointer).replace("/", ".").lstrip(".") or "contract"
