# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired

from typing_extensions import TypedDict

from .common import Sha256


class SignedDigest(TypedDict):
    """
    A digest, by its algorithm.
    """

    sha256: Sha256
    """
    Of the file's bytes.
    """


class SignedFiles(TypedDict):
    """
    The name of each subject.
    """

    report: str
    """
    The report, which has the digests of all the evidence.
    """
    page: NotRequired[str]
    """
    Its page, if one was written.
    """
    manifest: str
    """
    The manifest.
    """


class SignedFile(TypedDict):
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


class ProofPredicate(TypedDict):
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


class ProofStatement(TypedDict):
    """
    The in-toto statement in a `proof_envelope`: the digests of a report, its page and its manifest.
    """

    _type: Literal["https://in-toto.io/Statement/v1"]
    """
    Names in-toto's format.
    """
    subject: list[SignedFile]
    """
    The signed files.
    """
    predicateType: Literal["urn:mtp:proof-report:v1"]
    """
    Says that the files are a proof of mtp.
    """
    predicate: ProofPredicate
    """
    What the files are.
    """
