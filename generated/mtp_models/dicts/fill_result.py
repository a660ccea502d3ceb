# Written by `make generate` from contracts/. Do not edit.


from typing import Any, Literal

from typing_extensions import TypedDict

from .common import Finding


class FilledValue(TypedDict):
    """
    One value.
    """

    pointer: str
    """
    Its place in the manifest.
    """
    was: Any
    """
    What stood there; null if nothing did.
    """
    now: Any
    """
    What stands there now.
    """


class FillResult(TypedDict):
    """
    What `mtp fill --format json` prints.
    """

    kind: Literal["mtp.fill_result.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    valid: bool
    """
    Whether the filled manifest is valid.
    """
    changes: list[FilledValue]
    """
    Each value that was written.
    """
    results: list[str]
    """
    The results that rows cite and that were written anew, by their paths in the bundle.
    """
    remarks: list[str]
    """
    Why a number could not be written, and what the readers said of the evidence.
    """
    findings: list[Finding]
    """
    What is still at fault.
    """
