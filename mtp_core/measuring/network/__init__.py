"""The network and video quality of calls."""
