"""How long work tells its caller how far it is."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Is called with the number of steps that are done, and the number of all steps."""
