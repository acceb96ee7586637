"""How slow work says how far it has come, and when it gives up."""

import math
import time
from collections.abc import Callable
from threading import Thread
from typing import TypeVar

from symbio.errors import LimitError

T = TypeVar("T")

Progress = Callable[[int, int], None]
"""Takes how much is done, and the total."""


def silently(done: int, total: int) -> None:
    """Tell no one."""


class Deadline:
    """Long loops call `check`, so that a time limit holds at every stage."""

    def __init__(self, seconds: float | None = None) -> None:
        self.seconds = seconds
        self._end = math.inf if seconds is None else time.monotonic() + seconds

    @property
    def left(self) -> float | None:
        return None if self.seconds is None else max(0.0, self._end - time.monotonic())

    def run(self, work: Callable[[], T], stage: str, watch: Callable[[], None] | None = None) -> T:
        """clingo heeds no signal, so it works in a thread while this one stays free to notice Ctrl-C and the limit."""
        from concurrent.futures import Future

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
            if watch:
                watch()
            worker.join(0.05)
        return outcome.result()

    def check(self, stage: str) -> None:
        if time.monotonic() > self._end:
            raise LimitError(
                f"No answer within {self.seconds:g} s; time ran out while {stage}. "
                "Raise `timeout=`, or lower `steps=` or `levels=`."
            )
