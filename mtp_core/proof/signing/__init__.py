"""Signing a proof report: an in-toto statement in a DSSE envelope."""
