"""The sizes and the time within which the engine works."""

import math
import time

from symbio.errors import LimitError

MAX_GROUND_RULES = 10_000_000
MAX_DIAGRAM_NODES = 500_000
"""For the diagram of one species and step."""
MAX_NEIGHBOURS = 64
"""Variable elimination gives way to belief propagation when a variable has more neighbours than this, or when..."""
MAX_LAYER_EDGES = 400_000
"""...one variable has more combinations of a distinct context and a value than this, or when..."""
MAX_EDGES = 4_000_000
"""...all variables of a problem together have more than this."""


class TooWide(Exception):
    """Exact inference would pass one of the limits above."""


class Unsatisfiable(Exception):
    """No assignment satisfies all the factors."""


class Deadline:
    """Long loops call `check`, so that a time limit holds at every stage."""

    def __init__(self, seconds: float | None = None) -> None:
        self.seconds = seconds
        self._end = math.inf if seconds is None else time.monotonic() + seconds

    @property
    def passed(self) -> bool:
        return time.monotonic() > self._end

    def check(self, stage: str) -> None:
        if self.passed:
            raise LimitError(
                f"No answer within {self.seconds:g} s; time ran out while {stage}. "
                "Raise --timeout, or lower --steps or --levels."
            )
