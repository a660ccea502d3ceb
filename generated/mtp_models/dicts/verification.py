# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired, TypedDict

from .common import Count


class Change(TypedDict):
    """
    One difference.
    """

    what: Literal["file", "value", "finding", "unchecked"]
    """
    A file; a value of the report; a fault that the manifest now has; or something that could not be rechecked.
    """
    name: str
    """
    The file's path, or a JSON Pointer.
    """
    message: str
    """
    What it was, and what it is.
    """


class Verification(TypedDict):
    """
    What `mtp verify --format json` prints.
    """

    kind: Literal["mtp.verification.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    passed: bool
    """
    Whether everything was rechecked, and nothing differs.
    """
    contract: str
    """
    The contract of the report or the result.
    """
    bundle: str | None
    """
    The folder in which its files were looked for.
    """
    files: Count
    """
    How many files were hashed again.
    """
    numbers: Count
    """
    How many numbers and verdicts were computed again.
    """
    verified: bool | None
    """
    Whether it passed, and is a proof report that is `verified`. Null for a result.
    """
    is_elsewhere: NotRequired[bool]
    """
    Whether a report was moved away from its bundle, so that the one at its first place was checked.
    """
    changes: list[Change]
    """
    What differs, or could not be rechecked.
    """
