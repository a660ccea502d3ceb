# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from mtp_models._base import Document, is_absent

from .common import Sha256


class SignedDigest(Document):
    """
    A digest, by its algorithm.
    """

    sha256: Sha256
    """
    Of the file's bytes.
    """


class SignedFiles(Document):
    """
    The name of each subject.
    """

    report: str
    """
    The report, which has the digests of all the evidence.
    """
    page: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    Its page, if one was written.
    """
    manifest: str
    """
    The manifest.
    """


class SignedFile(Document):
    """
    One signed file.
    """

    name: str
    """
    Its path from the report's folder, when it was signed.
    """
    digest: SignedDigest
    """
    Its digest.
    """


class ProofPredicate(Document):
    """
    What the files are.
    """

    mtp_version: str
    """
    The release that signed.
    """
    files: SignedFiles
    """
    Which subject is which.
    """


class ProofStatement(Document):
    """
    The in-toto statement in a `proof_envelope`: the digests of a report, its page and its manifest.
    """

    field_type: Annotated[Literal["https://in-toto.io/Statement/v1"], Field(alias="_type")]
    """
    Names in-toto's format.
    """
    subject: list[SignedFile]
    """
    The signed files.
    """
    predicate_type: Annotated[Literal["urn:mtp:proof-report:v1"], Field(alias="predicateType")]
    """
    Says that the files are a proof of mtp.
    """
    predicate: ProofPredicate
    """
    What the files are.
    """
