"""The adapter contracts that mtp ships as documents."""

import json

import mtp_fixtures
from mtp_core.base.json_values import JsonObject

DATASETS = "dataset_adapter"
NETWORK_QOE = "vc_network_qoe"


def shipped_document(contract: str) -> JsonObject:
    document: JsonObject = json.loads((mtp_fixtures.FOLDER / f"{contract}.json").read_bytes())
    return document
