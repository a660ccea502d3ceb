"""The parts of a manifest that recomputation reads and writes."""

SECTION = "recompute"
ROWS_OF = {"datasets": "dataset_sources", "routes": "parity_matrix", "baselines": "baseline_comparisons"}
