"""The parts of a manifest that recomputation reads and writes."""

SECTION = "recompute"
SPEECH = (SECTION, "speech")
ROWS_OF = {"datasets": "dataset_sources", "routes": "parity_matrix", "baselines": "baseline_comparisons"}
"""For each member of `recompute` that is keyed by id: the section whose rows have those ids."""

SCORE_ROWS = "generated_artifact_scores"
QA_ROWS = "qa_review_checklist"
ADVERSARIAL_ROWS = "adversarial_cases"
