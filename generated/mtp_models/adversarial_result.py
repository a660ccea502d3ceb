# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from mtp_models._base import Document

from .common import Text
from .proof_manifest import AdversarialCase, AdversarialClass


class InvariantCheck(Document):
    """
    The outcome of one invariant.
    """

    class_: Annotated[AdversarialClass, Field(alias="class")]
    """
    The class.
    """
    invariant: Text
    """
    The invariant's id.
    """
    passed: bool
    """
    Whether it holds. Missing or unreadable output holds none.
    """
    message: str
    """
    What broke it; or, if it holds, what it says.
    """


class AdversarialResult(Document):
    """
    What `mtp adversarial check --format json` prints.
    """

    kind: Literal["mtp.adversarial_result.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    passed: bool
    """
    Whether every invariant of every class that was checked holds.
    """
    checks: list[InvariantCheck]
    """
    One for each invariant of each class.
    """
    adversarial_cases: list[AdversarialCase]
    """
    A manifest's row for each class, with its outcome.
    """
