"""The most that is scored. Past these sizes, scoring would take many minutes or gigabytes."""

MOST_RECORDINGS = 100_000
MOST_KEYWORDS = 100_000
MOST_EQUIVALENCES = 20_000
"""Spellings, in all groups."""
MOST_SPEAKERS = 5_000
"""On one side of a recording. A bad product may open a new speaker for each segment, and must get its bad rate."""
MOST_SPEAKER_PAIRS = 4_000_000
"""The speakers of one side times those of the other, since each is compared with each."""
