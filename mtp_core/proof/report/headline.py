"""The report's measured headline, and its warnings in words."""

from collections.abc import Iterable

from mtp_core.base.json_values import JsonObject, value_at
from mtp_core.base.notices import Finding
from mtp_core.base.wording import printable
from mtp_core.proof.recompute.places import SCORE_ROWS
from mtp_core.proof.recompute.rule import Recomputation
from mtp_core.proof.report.numbers import NOT_COVERED
from mtp_core.results.claims import QUALITIES
from mtp_core.results.metrics import METRICS
from mtp_core.validation.lanes import SCOPED_LANE
from mtp_models.dicts.proof_report import ProofReport


def add_measured_quality(report: ProofReport, recomputation: Recomputation) -> None:
    found = recomputation.found.quality
    not_covered = NOT_COVERED[str(recomputation.status)]
    if report["lane"] == SCOPED_LANE and recomputation.status == "done":
        not_covered = "it is not claimed"
    reasons = {name: not_covered for name in QUALITIES if name not in found}
    unmeasurable = {name: str(quality.reason) for name, quality in found.items() if quality.value is None}
    reasons |= unmeasurable
    values = {name: quality.value for name, quality in found.items()}
    report["measured_quality"] = {
        "transcript_quality": values.get("transcript_quality"),
        "diarization_quality": values.get("diarization_quality"),
        "speaker_identity_quality": values.get("speaker_identity_quality"),
        "consent_retention_quality": values.get("consent_retention_quality"),
    }
    report["measured_score"] = None
    if unmeasurable:
        # Leaving that quality out could raise the score.
        reasons["measured_score"] = next(iter(unmeasurable.values()))
    elif values:
        report["measured_score"] = min(values.values())
    elif report["lane"] == SCOPED_LANE and recomputation.status == "done":
        reasons["measured_score"] = "none of the four qualities is claimed; `--max` and `--min` gate the other metrics"
    else:
        reasons["measured_score"] = not_covered
    report["not_measured_reasons"] = reasons


def warning_subjects(warnings: Iterable[Finding], manifest: JsonObject) -> dict[str, str]:
    """A report sorts its rows, so a pointer alone would not lead its reader to the row."""
    subjects = {}
    for warning in warnings:
        if subject := _subject_of(warning.pointer.split("/")[1:], manifest):
            subjects[warning.pointer] = printable(subject)
    return subjects


def _subject_of(steps: list[str], manifest: JsonObject) -> str | None:
    if len(steps) < 2:
        return None
    section, key = steps[:2]
    if section == "metrics":
        return _label(key)
    if not (isinstance(manifest.get(section), list) and key.isdecimal()):
        return None
    row = value_at(manifest, (section, int(key)))
    if not (isinstance(row, dict) and isinstance(row.get("id"), str)):
        return None
    if section == SCORE_ROWS:
        bound = "at least" if row["higher_is_better"] else "at most"
        value, threshold = 100 * row["observed_score"], 100 * row["threshold"]
        return f"{_label(row['id'])} is {value:.1f} %, where {bound} {threshold:.1f} % is wanted"
    return _label(row["id"])


def _label(id_: str) -> str:
    if id_ in METRICS:
        return METRICS[id_].label
    return id_
