"""The span frame, one reader per format, and the writers."""
