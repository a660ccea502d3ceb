"""Scoring corpora: pairing recordings, pooling their counts, comparing systems and gating on the result."""
