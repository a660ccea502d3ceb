"""What stands beside a rate: the part of a meeting that the hypothesis covers, and a clock that was moved."""

from collections.abc import Collection, Iterable

from mtp_core.base.wording import clock, counted
from mtp_models.dicts.score_result import CoveredPart, RecordingInputs


def describe_part(part: CoveredPart) -> str:
    if part["start_s"] is not None and part["end_s"] is not None:
        return f"{clock(part['start_s'])} to {clock(part['end_s'])}"
    if part["start_share"] == 0:
        return f"the first {100 * part['end_share']:.0f} %"
    if part["end_share"] == 1:
        return f"the last {100 * (1 - part['start_share']):.0f} %"
    return f"{100 * part['start_share']:.0f} % to {100 * part['end_share']:.0f} %"


def coverage_remark(recordings: Iterable[RecordingInputs]) -> str:
    """Empty if every recording is covered whole."""
    parts = [inputs.get("covered") for inputs in recordings]
    if len(parts) == 1 and parts[0]:
        return f"covers only {describe_part(parts[0])}"
    if partial := sum(part is not None for part in parts):
        return f"covers only part of {counted(partial, 'recording')}"
    return ""


def shift_remark(recordings: Iterable[RecordingInputs]) -> str:
    """Empty if no offset was found."""
    offsets = [inputs["offset_s"] or 0 for inputs in recordings if inputs.get("is_offset_found")]
    if not offsets:
        return ""
    low, high = f"{min(offsets):+g} s", f"{max(offsets):+g} s"
    return f"times moved by {low if low == high else f'{low} to {high}'}"


def placement_note(recordings: Collection[RecordingInputs]) -> str:
    return "; ".join(filter(None, (coverage_remark(recordings), shift_remark(recordings))))
