"""When a name may be shown as a fact."""

import unicodedata
from collections.abc import Iterator
from functools import cache

from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_core.validation.findings import JsonObject


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def doubts(recognition: JsonObject, *, is_first_name_shared: bool, is_corrected: bool) -> Iterator[tuple[str, str]]:
    """The rule and the message of each reason why a confirmed recognition should have been a suggestion."""
    signals, confidence = set(recognition["signals"]), recognition["confidence"]
    if confidence < least_confidence():
        yield (
            "identity-low-confidence",
            f"a name is confirmed at a confidence of {confidence}, under {least_confidence()}",
        )
    if is_corrected:
        return
    if is_first_name_shared or "same_first_name_ambiguity" in signals:
        yield "identity-ambiguous-name", "a first name that several people share is confirmed; ask the user"
    if "borrowed_device_guardrail" in signals:
        yield "identity-borrowed-device", "a speaker on a borrowed device is confirmed; ask the user"
    # A correction counts only where the log holds it.
    if signals - {"user_correction"} == {"face_match"}:
        yield "identity-face-alone", "a name is confirmed from a face alone; ask the user"


@cache
def least_confidence() -> float:
    (condition,) = get_contract(MANIFEST).definition("NameCase")["allOf"]
    return float(condition["then"]["properties"]["confidence"]["minimum"])
