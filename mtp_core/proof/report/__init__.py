"""The proof report: what a valid manifest claims, and the evidence behind it."""
