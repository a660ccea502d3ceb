"""How each format says that a recording's speech is synthetic."""

SYNTHETIC_RULE = "synthetic-speech"
SYNTHETIC_MESSAGE = "the speech is synthetic, so scores on it may not hold for real speech"

SYNTHETIC_KEY = "synthetic_speech"
"""A member of a SegLST row, a column of CSV, and a list of recordings in Parquet's metadata."""
SYNTHETIC_COMMENT = ";;mtp:speech=synthetic"
"""In STM and RTTM. The recording's id follows, so that files can be joined."""
SYNTHETIC_NOTE = "NOTE mtp:speech=synthetic"
"""In WebVTT."""
