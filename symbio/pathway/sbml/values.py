"""The values that a model's names take: at the start, and in states around it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import cached_property

import numpy as np

from symbio.pathway.sbml.evaluation import State, Value, evaluate
from symbio.pathway.sbml.mathml import Formula, FormulaError, names_in
from symbio.pathway.sbml.notes import Finding
from symbio.pathway.sbml.source import Source


class Values:
    """Use it with NumPy's floating-point warnings off."""

    def __init__(self, source: Source, variables: Collection[str], findings: Mapping[Finding, list[str]]) -> None:
        self.source, self.variables, self.findings = source, variables, findings
        self.start = State(source.start, _undefined)
        self._leaves: dict[str, list[str]] = {}

    def initial(self, formula: Formula) -> float:
        return float(evaluate(formula, self.start))

    def size_of(self, variable: str) -> float:
        """Return the factor from a variable's concentration to its value in formulas."""
        compartment = self.source.species[variable].get("compartment") if variable in self.source.species else None
        if compartment not in self.source.compartments or not self.source.is_amount(variable):
            return 1.0
        size = self.initial(compartment or "")
        return size if size > 0 else 1.0

    def leaves(self, formula: Formula) -> list[str]:
        """Return the names that a formula depends on, through rules too."""
        found = []
        for name in names_in(formula):
            if name not in self._leaves:
                definition = self.source.definitions.get(name)
                self._leaves[name] = [name] if definition is None else [name, *self.leaves(definition)]
            found += self._leaves[name]
        return list(dict.fromkeys(found))

    @cached_property
    def _small(self) -> float:
        """What stands in for a variable that starts at zero."""
        positive = [value for name in self.variables if 0 < (value := self.initial(name)) < np.inf]
        return 0.1 * min([1.0, *sorted(positive)[len(positive) // 2 :]])

    def typical(self, name: str) -> Value:
        value = self.start[name]
        if name in self.variables:
            return value if value and np.isfinite(value) else np.float64(self._small)
        if np.isnan(value):
            self.findings[Finding.UNVALUED].append(name)
            return np.float64(1)
        return value

    def state(self, values: Mapping[str, Value]) -> State:
        state = State(self.source.definitions, self.typical)
        state.update(values)
        return state

    def is_free(self, variable: str) -> bool:
        """Whether a variable can be set by itself: it has no rule, or one that uses no other variable."""
        return not any(name in self.variables for name in self.leaves(variable)[1:])


def _undefined(name: str) -> Value:
    raise FormulaError(f'uses "{name}", which the model does not define')
