"""Speaking scripts with Piper voices."""
