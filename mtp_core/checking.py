"""Valid documents as typed models."""

from typing import Any

from mtp_core.validation.contracts import ARTIFACT, MANIFEST
from mtp_core.validation.validator import valid_value
from mtp_models.meeting_artifact import MeetingArtifact
from mtp_models.proof_manifest import ProofManifest


def load_artifact(source: Any, *, strict: bool = False) -> MeetingArtifact:
    """The meeting artifact in a source that `validate` takes. Raises InvalidDocument if it is not valid."""
    return MeetingArtifact.model_validate(valid_value(source, ARTIFACT, strict=strict))


def load_manifest(source: Any, *, lane: str | None = None, strict: bool = False) -> ProofManifest:
    """The proof manifest in a source that `validate` takes. Raises InvalidDocument if it is not valid."""
    return ProofManifest.model_validate(valid_value(source, MANIFEST, lane=lane, strict=strict))
