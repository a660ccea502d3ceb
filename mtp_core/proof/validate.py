"""`validate` and the loaders: a contract, with the rules of every package."""

from dataclasses import replace
from typing import TYPE_CHECKING

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.events.logs import Replay
from mtp_core.proof.recompute.rule import Recomputation
from mtp_core.validation.contracts import ARTIFACT, MANIFEST
from mtp_core.validation.documents import Document, DocumentSource, read_document
from mtp_core.validation.engines import DEFAULT_ENGINE
from mtp_core.validation.lanes import SCOPED_LANE
from mtp_core.validation.limit import MAX_FINDINGS
from mtp_core.validation.results import ValidationResult
from mtp_core.validation.validator import check_document, valid_value, value_if_valid

if TYPE_CHECKING:
    from mtp_models.meeting_artifact import MeetingArtifact
    from mtp_models.proof_manifest import ProofManifest


def validate(
    source: DocumentSource,
    *,
    contract: str | None = None,
    lane: str | None = None,
    strict: bool = False,
    engine: str = DEFAULT_ENGINE,
    base_dir: PathLike | None = None,
    recompute: bool = True,
    max_findings: int | None = MAX_FINDINGS,
) -> ValidationResult:
    """Check a document against its contract. An event log is also replayed.

    Args:
        source: A path, an open file, bytes, parsed JSON or a generated model. A string is always a path.
        contract: The contract's name. By default it is detected.
        lane: The lane of a proof manifest. By default it follows `provider_mode`.
        strict: Treat warnings as errors.
        engine: `jsonschema-rs` or `jsonschema`. Both give the same findings.
        base_dir: Where a manifest's relative paths start: by default its folder. Input that is not a path has no
            folder, so no file is read, and a manifest that needs its files is not valid.
        recompute: Recompute a manifest's numbers from the evidence that its `recompute` section names.
        max_findings: The most findings to list, or None for all. One more finding then says that the list was cut.

    Raises:
        OSError: The file cannot be opened. Damaged content gives findings instead.
        UsageError: The contract, lane or engine does not exist, or the manifest's checker is not on this machine.
    """
    document = read_document(source, base_dir)
    return check_fully(
        document,
        Recomputation(recompute),
        contract=contract,
        lane=lane,
        strict=strict,
        engine=engine,
        max_findings=max_findings,
        check_spelling=True,
    )


def check_fully(
    document: Document,
    recomputation: Recomputation,
    *,
    contract: str | None = MANIFEST,
    lane: str | None = None,
    strict: bool = False,
    engine: str = DEFAULT_ENGINE,
    max_findings: int | None = None,
    check_spelling: bool = False,
) -> ValidationResult:
    """Validate with the rules of the higher layers too. `recomputation` keeps the numbers that it computes."""
    rules = Replay(), recomputation
    result = check_document(
        document,
        contract=contract,
        lane=lane,
        strict=strict,
        engine=engine,
        later_rules=rules,
        max_findings=max_findings,
        check_spelling=check_spelling,
    )
    return replace(result, recomputation=recomputation.status)


def load_artifact(source: DocumentSource, *, strict: bool = False) -> "MeetingArtifact":
    """Validate a meeting artifact, and return it as a pydantic model.

    Args:
        source: A path, an open file, bytes, parsed JSON or a generated model.
        strict: Treat warnings as errors.

    Raises:
        InvalidDocument: The artifact is not valid.
    """
    from mtp_models._base import already_checked
    from mtp_models.meeting_artifact import MeetingArtifact

    artifact = valid_value(source, ARTIFACT, strict=strict)
    with already_checked():
        return MeetingArtifact.model_validate(artifact)


def load_manifest(
    source: DocumentSource,
    *,
    lane: str | None = None,
    strict: bool = False,
    recompute: bool = True,
    base_dir: PathLike | None = None,
) -> "ProofManifest":
    """Validate a proof manifest, and return it as a pydantic model.

    Args:
        source: A path, an open file, bytes, parsed JSON or a generated model.
        lane: The lane to check it in. By default it follows `provider_mode`.
        strict: Treat warnings as errors.
        recompute: Recompute its numbers from the evidence that its `recompute` section names.
        base_dir: Where its relative paths start, as for `validate`.

    Raises:
        InvalidDocument: The manifest is not valid.
        UsageError: It is of the scoped lane, which has another model.
    """
    from mtp_models._base import already_checked
    from mtp_models.proof_manifest import ProofManifest

    document = read_document(source, base_dir)
    result = check_fully(document, Recomputation(recompute), lane=lane, strict=strict, max_findings=MAX_FINDINGS)
    manifest = value_if_valid(document, result)
    if result.lane == SCOPED_LANE:
        raise UsageError("this manifest lists claims; its model is `mtp_models.proof_manifest.ScopedManifest`")
    with already_checked():
        return ProofManifest.model_validate(manifest)
