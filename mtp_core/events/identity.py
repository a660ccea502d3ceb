"""When a name may be shown as a fact."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from mtp_core.base.json_values import JsonObject
from mtp_core.validation.contracts import MANIFEST, get_contract


@dataclass
class Speaker:
    """One voice in one meeting."""

    corrected_to: str | None = None
    signals: set[str] = field(default_factory=set)
    """Every signal ever logged for this speaker. An ambiguity lasts until the user corrects the name."""


def name_parts(name: str | None) -> frozenset[str]:
    """`Park, Mina` has the parts of `mina park`."""
    return frozenset(re.split(r"[\s,.]+", unicodedata.normalize("NFKC", name or "").casefold())) - {""}


def is_same_person(first: str | None, second: str) -> bool:
    return name_parts(first) <= name_parts(second) or name_parts(second) <= name_parts(first)


def confirmation_faults(
    recognition: JsonObject, speaker: Speaker, *, is_ambiguous: bool, is_unfounded: bool
) -> Iterator[tuple[str, str]]:
    """The rule and the message of each reason why a confirmed recognition should have been a suggestion."""
    confidence, least = recognition["confidence"], least_confidence()
    if confidence < least:
        yield "identity-low-confidence", f"a name is confirmed at a confidence of {confidence}, under {least}"
    if speaker.corrected_to:
        return
    if is_ambiguous or "same_first_name_ambiguity" in speaker.signals:
        yield "identity-ambiguous-name", "a name that fits several people is confirmed; ask the user"
    if "borrowed_device_guardrail" in speaker.signals:
        yield "identity-borrowed-device", "a speaker on a borrowed device is confirmed; ask the user"
    # A correction counts only where the log holds it.
    if set(recognition["signals"]) - {"user_correction"} == {"face_match"}:
        yield "identity-face-alone", "a name is confirmed from a face alone; ask the user"
    if is_unfounded:
        yield "identity-unfounded", "this name is confirmed, but neither its profile nor a correction in the log has it"


@cache
def least_confidence() -> float:
    """The confidence that the manifest's contract requires of a confirmed name."""
    (condition,) = get_contract(MANIFEST).definition("NameCase")["allOf"]
    return float(condition["then"]["properties"]["confidence"]["minimum"])
