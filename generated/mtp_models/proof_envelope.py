# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from mtp_models._base import Document, is_absent


class EnvelopeSignature(Document):
    """
    One signature.
    """

    keyid: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    A hint for finding the key. `mtp` leaves it empty, and ignores it.
    """
    sig: str
    """
    In base64: Ed25519, or ECDSA with SHA-256 as DER.
    """


class ProofEnvelope(Document):
    """
    The DSSE envelope that `mtp report --sign` writes beside the report. Only `mtp verify --key` checks its signature.
    """

    payload_type: Annotated[Literal["application/vnd.in-toto+json"], Field(alias="payloadType")]
    """
    Says that the payload is an in-toto statement.
    """
    payload: str
    """
    A `proof_statement`, in base64.
    """
    signatures: list[EnvelopeSignature]
    """
    The signatures over the payload and its type.
    """
