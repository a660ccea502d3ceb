# Written by `make generate` from contracts/. Do not edit.


from typing import NotRequired

from typing_extensions import TypedDict

from .common import Finding


class FileResult(TypedDict):
    """
    The verdict on one input.
    """

    path: str | None
    """
    The path as given, or `<stdin>`. Null when the library was given no path.
    """
    contract: str | None
    """
    The contract that was applied; null when none could be chosen.
    """
    lane: str | None
    """
    The lane of a proof manifest; otherwise null.
    """
    valid: bool
    """
    Whether there is no error.
    """
    recomputation: NotRequired[str | None]
    """
    For a proof manifest: `done`, `absent` or `skipped`, as in a report.
    """
    findings: list[Finding]
    """
    Every finding, in file order.
    """


class ValidationResult(TypedDict):
    """
    What `mtp validate --format json` prints.
    """

    valid: bool
    """
    Whether every file is valid.
    """
    files: list[FileResult]
    """
    One entry per input, in the order given.
    """
