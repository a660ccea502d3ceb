"""Word errors estimated from a few clips that a person has transcribed."""
