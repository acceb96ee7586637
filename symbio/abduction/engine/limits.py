"""The sizes and the time within which the engine works."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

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

T = TypeVar("T")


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
    def left(self) -> float | None:
        return None if self.seconds is None else max(0.0, self._end - time.monotonic())

    def run(self, work: Callable[[], T], stage: str) -> T:
        """clingo heeds no signal, so it works in a thread while this one stays free to notice Ctrl-C and the limit."""
        outcome: Future[T] = Future()

        def attempt() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

        self.check(stage)
        worker = Thread(target=attempt, name="clingo", daemon=True)
        worker.start()
        while worker.is_alive():
            self.check(stage)
            worker.join(0.05)
        return outcome.result()

    def check(self, stage: str) -> None:
        if time.monotonic() > self._end:
            raise LimitError(
                f"No answer within {self.seconds:g} s; time ran out while {stage}. "
                "Raise `timeout=`, or lower `steps=` or `levels=`."
            )
