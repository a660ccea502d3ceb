"""The callback through which a long job reports its progress."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the number of finished steps and the total number of steps."""
