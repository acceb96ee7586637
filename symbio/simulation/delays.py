"""Delay equations, which libRoadRunner lacks, by the method of steps.

Each delayed term becomes a cubic in time, which is fitted to the stored history before every short step.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbio.pathway.sbml.mathml import TIME, Formula, call
from symbio.simulation.isolation import UndeterminedError

Array = NDArray[np.float64]
_STEPS_PER_DELAY = 10
_MOST_STEPS = 200_000
_SAMPLES = np.linspace(0, 1, 17)
_NODES = np.linspace(0, 1, 4)
_CUBIC_THROUGH_NODES = np.linalg.inv(np.vander(_NODES, increasing=True))
_START, _LENGTH = "(start of the step)", "(length of the step)"


def now(term: str) -> str:
    return f"{term} now"


def lag(term: str) -> str:
    return f"{term} lag"


def variables(term: str) -> dict[str, float]:
    return {_START: 0.0, _LENGTH: 1.0} | {f"{term} {power}": 0.0 for power in range(4)}


def cubic(term: str) -> Formula:
    share = call("divide", call("minus", TIME, _START), _LENGTH)
    formula: Formula = f"{term} 3"
    for power in (2, 1, 0):
        formula = call("plus", f"{term} {power}", call("times", share, formula))
    return formula


class History:
    """One run's past. Before time 0, each delayed term keeps the value that it has at 0."""

    def __init__(self, terms: Iterable[str]) -> None:
        self.terms = list(terms)
        self.times: list[float] = []
        self.values: list[Array] = []

    def run(self, model: Any, times: Sequence[float]) -> Array:
        """Return a row of what a `Model` shows for each time. The first time is now."""
        count = len(self.terms)
        model.select([*map(now, self.terms), *model.equations.shown])
        if not self.times:
            for term in self.terms:  # inner terms come first
                _set_cubic(model, term, np.full(4, model.get(now(term))))
            self.times.append(times[0])
            self.values.append(np.array([model.get(now(term)) for term in self.terms]))
        rows = [model.read()]
        for time, end in pairwise(times):
            while time < end:
                lags = [model.get(lag(term)) for term in self.terms]
                step = min(lags) / _STEPS_PER_DELAY
                if not step * _MOST_STEPS > times[-1] - time:
                    raise UndeterminedError("its delays are too short for so long a simulation")
                stop = end if time + 1.001 * step > end else time + step
                model.put({_START: time, _LENGTH: stop - time})
                for column, term in enumerate(self.terms):
                    past = [self._recall(column, time + node * (stop - time) - lags[column]) for node in _NODES]
                    _set_cubic(model, term, np.array(past))
                samples = (time + _SAMPLES * (stop - time)).tolist()
                block = model.integrate(samples)
                self.times += samples[1:]
                self.values += list(block[1:, :count])
                time = stop
            rows.append(block[-1, count:])
        return np.array(rows)

    def _recall(self, column: int, time: float) -> float:
        after = min(bisect_left(self.times, time), len(self.times) - 1)
        around = (max(after - 1, 0), after)
        return float(np.interp(time, [self.times[i] for i in around], [self.values[i][column] for i in around]))


def _set_cubic(model: Any, term: str, values: Array) -> None:
    model.put({f"{term} {power}": value for power, value in enumerate((_CUBIC_THROUGH_NODES @ values).tolist())})
