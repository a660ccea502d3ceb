"""Replaying the logs that a product emits, and the QA verdicts that follow from them."""
