"""Delay equations, which libRoadRunner lacks, by the method of steps.

Each delayed term becomes a cubic in time, which is fitted to the stored history before every short step.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import NDArray

from symbio.simulation.document import MATHML, add_parameter, apply, clock, listing, name, uses_symbol
from symbio.simulation.isolation import UndeterminedError

_STEPS_PER_DELAY = 10
_MOST_STEPS = 200_000
_SAMPLES = np.linspace(0, 1, 17)
_NODES = np.linspace(0, 1, 4)
_CUBIC_THROUGH_NODES = np.linalg.inv(np.vander(_NODES, increasing=True))
_START, _LENGTH = "symbio_step_start", "symbio_step_length"


class Delays:
    """Rewrites the document in place. Before time 0, each delayed term keeps the value that it has at 0."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self.terms: list[str] = []
        if any(uses_symbol(function, "delay") for function in root.iterfind("model/listOfFunctionDefinitions")):
            raise UndeterminedError("it has a delay inside a function definition, which cannot be simulated")
        add_parameter(root, _START, 0.0)
        add_parameter(root, _LENGTH, 1.0)
        for law in root.findall("model/listOfReactions/reaction/kineticLaw"):
            self._replace(law, {one.attrib["id"]: one.attrib["value"] for one in law.iterfind("*/*[@value]")})
        self._replace(root, {})
        self.forget()

    def forget(self) -> None:
        self.times: list[float] = []
        self.history: list[NDArray[np.float64]] = []

    def run(self, runner: Any, selections: list[str], times: Sequence[float]) -> NDArray[np.float64]:
        """Return a row of the selections for each time. The first time is now."""
        model, watched = runner.model, [f"{term}_now" for term in self.terms]
        runner.timeCourseSelections = [*watched, *selections]
        if not self.times:
            for term in self.terms:  # inner terms come first
                self._set_cubic(model, term, np.full(4, model.getValue(f"{term}_now")))
            self.times.append(times[0])
            self.history.append(np.array([model.getValue(key) for key in watched]))
        rows = [np.array([model.getValue(key) for key in selections])]
        for now, end in pairwise(times):
            while now < end:
                lags = [model.getValue(f"{term}_lag") for term in self.terms]
                step = min(lags) / _STEPS_PER_DELAY
                if not step * _MOST_STEPS > times[-1] - now:
                    raise UndeterminedError("its delays are too short for so long a simulation")
                stop = end if now + 1.001 * step > end else now + step
                model.setValue(_START, now)
                model.setValue(_LENGTH, stop - now)
                for column, (term, lag) in enumerate(zip(self.terms, lags, strict=True)):
                    past = [self._recall(column, now + node * (stop - now) - lag) for node in _NODES]
                    self._set_cubic(model, term, np.array(past))
                samples = (now + _SAMPLES * (stop - now)).tolist()
                block = np.array(runner.simulate(times=samples))
                self.times += samples[1:]
                self.history += list(block[1:, : len(watched)])
                now = stop
            rows.append(block[-1, len(watched) :])
        return np.array(rows)

    def _recall(self, column: int, time: float) -> float:
        after = min(bisect_left(self.times, time), len(self.times) - 1)
        around = (max(after - 1, 0), after)
        return float(np.interp(time, [self.times[i] for i in around], [self.history[i][column] for i in around]))

    @staticmethod
    def _set_cubic(model: Any, term: str, values: NDArray[np.float64]) -> None:
        for power, coefficient in enumerate((_CUBIC_THROUGH_NODES @ values).tolist()):
            model.setValue(f"{term}_{power}", coefficient)

    def _replace(self, parent: Element, local_values: dict[str, str]) -> None:
        for place, child in enumerate(list(parent)):
            self._replace(child, local_values)
            if child.tag == "apply" and child[0].tag == "csymbol" and uses_symbol(child[0], "delay"):
                for local in (one for one in child.iter("ci") if (one.text or "").strip() in local_values):
                    local.tag, local.text = "cn", local_values[(local.text or "").strip()]
                self.terms.append(term := f"symbio_delay_{len(self.terms)}")
                self._define(f"{term}_now", child[1])
                self._define(f"{term}_lag", child[2])
                parent[place] = self._cubic(term)

    def _cubic(self, term: str) -> Element:
        share = apply("divide", apply("minus", clock(), name(_START)), name(_LENGTH))
        cubic, *lower = (name(add_parameter(self.root, f"{term}_{power}", 0.0)) for power in (3, 2, 1, 0))
        for coefficient in lower:
            cubic = apply("plus", coefficient, apply("times", share, cubic))
        return cubic

    def _define(self, key: str, formula: Element) -> None:
        add_parameter(self.root, key, 0.0, constant=False)
        rule = SubElement(listing(self.root, "listOfRules"), "assignmentRule", variable=key)
        SubElement(rule, "math", xmlns=MATHML).append(formula)
