"""The metrics of one recording: arrays in, counts out. Nothing here reads a file or knows of a corpus."""
