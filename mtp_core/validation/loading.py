"""Valid documents as typed models."""

from typing import Any

from mtp_core.validation.contracts import ARTIFACT, MANIFEST
from mtp_core.validation.documents import read_document
from mtp_core.validation.findings import InvalidDocument
from mtp_core.validation.oddities import scrubbed
from mtp_core.validation.validator import check_document
from mtp_models.meeting_artifact import MeetingArtifact
from mtp_models.proof_manifest import ProofManifest


def load_artifact(source: Any, *, strict: bool = False) -> MeetingArtifact:
    """The meeting artifact in a source that `validate` takes. Raises InvalidDocument if it is not valid."""
    return MeetingArtifact.model_validate(_valid_value(source, ARTIFACT, None, strict))


def load_manifest(source: Any, *, lane: str | None = None, strict: bool = False) -> ProofManifest:
    """The proof manifest in a source that `validate` takes. Raises InvalidDocument if it is not valid."""
    return ProofManifest.model_validate(_valid_value(source, MANIFEST, lane, strict))


def _valid_value(source: Any, contract: str, lane: str | None, strict: bool) -> Any:
    document = read_document(source)
    result = check_document(document, contract=contract, lane=lane, strict=strict)
    if not result.valid:
        raise InvalidDocument(result)
    # pydantic cannot hold a lone surrogate in a key or in a constrained string.
    return scrubbed(document.value) if document.oddities.surrogates else document.value
