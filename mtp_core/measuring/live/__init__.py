"""Every number of a live run, computed from its logs and their references."""
