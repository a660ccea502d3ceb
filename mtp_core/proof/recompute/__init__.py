"""Recomputing the numbers of a proof manifest from the evidence in its bundle."""
