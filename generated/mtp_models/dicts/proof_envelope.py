# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired

from typing_extensions import TypedDict


class EnvelopeSignature(TypedDict):
    """
    One signature.
    """

    keyid: NotRequired[str]
    """
    A hint for finding the key. `mtp` leaves it empty, and ignores it.
    """
    sig: str
    """
    In base64: Ed25519, or ECDSA with SHA-256 as DER.
    """


class ProofEnvelope(TypedDict):
    """
    The DSSE envelope that `mtp report --sign` writes beside the report. Only `mtp verify --key` checks its signature.
    """

    payloadType: Literal["application/vnd.in-toto+json"]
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
