"""Proofs: writing a manifest, recomputing its numbers, reporting on it, and verifying the report."""
