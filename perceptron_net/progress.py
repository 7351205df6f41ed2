"""The one callback through which long work reports."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the work done so far and the total, in any one measure."""


def silent(done: int, total: int) -> None:
    """Report nothing."""
