"""Grounded scores for generated notes, and the checkers of claims that they rest on."""
