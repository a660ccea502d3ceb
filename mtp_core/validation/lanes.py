"""The lanes of a proof manifest, and which of them a manifest means."""

import re
from collections.abc import Mapping
from typing import Any

from mtp_core.validation.contracts import MANIFEST, get_contract, lists_claims

MOCK_LANE = "mocked_plumbing"
REAL_LANE = "real_product"
SCOPED_LANE = "scoped_product"
LANES = (MOCK_LANE, REAL_LANE, SCOPED_LANE)


def is_real_provider(name: str | None) -> bool:
    """Stricter than the real lane, which only warns of a name that sounds like a stand-in."""
    provider = get_contract(MANIFEST).definition("RealProvider")
    return not any(re.search(part["not"]["pattern"], name or "") for part in (provider, *provider["allOf"]))


def declared_score(metrics: Mapping[str, Any]) -> float:
    """The lowest quality that a manifest of the real lane declares."""
    return min(float(metrics[name]) for name in get_contract(MANIFEST).vocabulary("QualityMetrics"))


def infer_lane(manifest: Any) -> str:
    """The scoped lane for a manifest that lists claims; else the lane that accepts its `provider_mode`."""
    if not isinstance(manifest, dict):
        return MOCK_LANE
    if lists_claims(manifest):
        return SCOPED_LANE
    provider = manifest.get("provider_mode")
    contract = get_contract(MANIFEST)
    if isinstance(provider, str):
        if re.search(contract.definition("MockProvider")["pattern"], provider):
            return MOCK_LANE
        if not re.search(contract.definition("RealProvider")["not"]["pattern"], provider):
            return REAL_LANE
    # Neither lane takes this provider. Choose the one in which that is the only finding.
    return REAL_LANE if "evidence" in manifest else MOCK_LANE
