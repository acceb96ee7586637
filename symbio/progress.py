"""How slow work says how far it has come."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Takes how much is done, and the total."""


def silently(done: int, total: int) -> None:
    """Tell no one."""
