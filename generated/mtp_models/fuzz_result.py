# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document, is_absent

from .common import Count
from .result import FindingRows, GateRows, MeasurementRows

FuzzFault = TypeAliasType("FuzzFault", Literal["crash", "hang", "wrong answer", "accepted bad input"])
"""
How a program failed.
"""


class FuzzFailure(Document):
    """
    The smallest input that was found to fail.
    """

    fault: FuzzFault
    """
    How the program failed.
    """
    message: str
    """
    What it did, and what it should have done.
    """
    saved_as: str
    """
    The input's path inside the folder of failures.
    """
    bytes: Count
    """
    The input's size.
    """
    replayed: bool
    """
    Whether an earlier run saved it.
    """


class FuzzSearch(Document):
    """
    A search for an input on which the program fails. It ends at the first.
    """

    valid: bool
    """
    Whether the inputs were valid, or else had to be refused.
    """
    tried: Count
    """
    How many different inputs the program got, with the saved ones and without those of shrinking.
    """
    out_of_time: bool
    """
    Whether the time budget ended the search, or the shrinking.
    """
    failure: FuzzFailure | None
    """
    The failure, or null.
    """


class FuzzResult(Document):
    """
    What `mtp adversarial fuzz --format json` prints.
    """

    kind: Literal["mtp.fuzz_result.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    passed: bool
    """
    Whether the program was right on every input, and every gate passed.
    """
    target: str
    """
    What the program was given, such as `zoom_vtt`.
    """
    seed: Count
    """
    The seed of the inputs.
    """
    searches: list[FuzzSearch]
    """
    One for the valid inputs, and one for the bad inputs if there were any.
    """
    measurements: Annotated[MeasurementRows | None, Field(exclude_if=is_absent)] = None
    """
    Every number, as rows.
    """
    gates: Annotated[GateRows | None, Field(exclude_if=is_absent)] = None
    """
    Every limit and check, with its verdict.
    """
    findings: Annotated[FindingRows | None, Field(exclude_if=is_absent)] = None
    """
    Errors and warnings.
    """
