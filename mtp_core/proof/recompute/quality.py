"""The four qualities, as the evidence gives them."""

from collections.abc import Iterator
from dataclasses import replace

from mtp_core.base.json_values import JsonObject, value_at
from mtp_core.proof.recompute.speech import ANONYMOUS
from mtp_core.proof.recompute.values import Value, Values, complement, signature
from mtp_core.results.gates import at_most
from mtp_core.results.metrics import get_metric
from mtp_core.validation.results import Fault

_OVERSTATEMENT_ALLOWED = 0.05
_MEASURED_BY = {
    "transcript_quality": ("wer",),
    "diarization_quality": ("der",),
    "speaker_identity_quality": (
        "speaker_attributed_wer",
        "voice_profile_false_accept_rate",
        "voice_profile_false_reject_rate",
    ),
    "consent_retention_quality": ("qa_pass_rate",),
}


def measured_qualities(product: Values) -> Values:
    """Each quality for which some evidence is named. It is as low as the worst of its metrics."""
    qualities = {}
    for quality, names in _MEASURED_BY.items():
        parts = [_as_quality(name, product[name]) for name in names if name in product]
        if unknown := [part for part in parts if part.value is None]:
            qualities[quality] = unknown[0]
        elif parts:
            qualities[quality] = min(parts, key=lambda part: part.value)
    return qualities


def overstatements(manifest: JsonObject, qualities: Values) -> Iterator[Fault]:
    for name, quality in qualities.items():
        declared = value_at(manifest, ("metrics", name))
        if declared is None or quality.value is None:
            continue
        if not at_most(quality.value + _OVERSTATEMENT_ALLOWED).allows(declared):
            message = f"is declared as {declared:g}, but is measured as {quality.value:.3g}: {quality.reason}"
            yield Fault("quality-overstated", ("metrics", name), message)


def _as_quality(name: str, found: Value) -> Value:
    """Its `reason` says what it follows from."""
    if found.reason == ANONYMOUS:
        # Otherwise a product would gain by dropping its wrong names.
        return Value(value=0.0, signature=signature("no_names"), reason=ANONYMOUS)
    if found.value is None:
        return Value(reason=f"`{name}` was not recomputed: {found.reason}")
    reason = f"`{name}` is {found.value:.3g}"
    if found.sample:
        # A lucky sample must not raise the score.
        found = replace(found, value=max(found.likely_ends))
        reason += f", and may be {found.value:.3g}"
    if get_metric(name).higher_is_better:
        return replace(found, reason=reason)
    return replace(complement(found), signature=f"1-{found.signature}", reason=reason)
