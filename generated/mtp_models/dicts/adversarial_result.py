# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, TypedDict

from .common import Text
from .proof_manifest import AdversarialCase, AdversarialClass

InvariantCheck = TypedDict(
    "InvariantCheck",
    {
        "class": AdversarialClass,
        "invariant": Text,
        "passed": bool,
        "message": str,
    },
)


class AdversarialResult(TypedDict):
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
