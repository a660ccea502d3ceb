"""The statement over a report's files, and the envelope that carries it with its signature."""

import base64
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from mtp_core.base.errors import DataError
from mtp_core.base.version import __version__
from mtp_core.validation.results import InvalidDocument
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.proof_envelope import ProofEnvelope
from mtp_models.dicts.proof_statement import ProofStatement, SignedFiles

if TYPE_CHECKING:
    from mtp_core.proof.signing.keys import PrivateKey, PublicKey


def envelope_beside(report_file: Path) -> Path:
    return report_file.with_suffix(".dsse.json")


def statement_of(files: SignedFiles, digests: Mapping[str, str]) -> ProofStatement:
    """`digests` has the SHA-256 of each of the files, by its name."""
    return {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [{"name": name, "digest": {"sha256": digest}} for name, digest in digests.items()],
        "predicateType": "urn:mtp:proof-report:v1",
        "predicate": {"mtp_version": __version__, "files": files},
    }


def sealed(statement: ProofStatement, key: "PrivateKey") -> ProofEnvelope:
    envelope: ProofEnvelope = {
        "payloadType": "application/vnd.in-toto+json",
        "payload": _to_base64(json.dumps(statement).encode()),
        "signatures": [],
    }
    signature = key.sign(_signed_bytes(envelope))
    envelope["signatures"].append({"keyid": "", "sig": _to_base64(signature)})
    return envelope


def read_envelope(file: Path) -> tuple[ProofEnvelope, ProofStatement]:
    """Raises DataError if either is damaged. No signature is checked."""
    try:
        envelope: ProofEnvelope = valid_value(file, "proof_envelope")
        for row in envelope["signatures"]:
            _from_base64(row["sig"])
        return envelope, valid_value(_from_base64(envelope["payload"]), "proof_statement")
    except InvalidDocument as error:
        finding = error.result.errors[0]
        raise DataError(f"{finding.pointer} {finding.message}".strip()) from None


def is_signed_by(envelope: ProofEnvelope, key: "PublicKey") -> bool:
    message = _signed_bytes(envelope)
    return any(key.has_signed(message, _from_base64(row["sig"])) for row in envelope["signatures"])


def _signed_bytes(envelope: ProofEnvelope) -> bytes:
    """DSSE's pre-authentication encoding, which binds the payload to its type."""
    payload_type, payload = envelope["payloadType"].encode(), _from_base64(envelope["payload"])
    return b"DSSEv1 %d %b %d %b" % (len(payload_type), payload_type, len(payload), payload)


def _to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _from_base64(text: str) -> bytes:
    """DSSE allows the standard alphabet and the one for URLs."""
    try:
        return base64.b64decode(text.replace("-", "+").replace("_", "/"), validate=True)
    except ValueError:
        raise DataError("a value is not base64") from None
