"""A problem as variables and factors, and the simplifications that every use of it starts with."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from symbio.abduction.engine.diagrams import Diagram
from symbio.abduction.engine.limits import Unsatisfiable


class Factor(NamedTuple):
    """A condition that an assignment of the variables in `scope` must meet."""

    diagram: Diagram
    scope: tuple[int, ...]
    evidence: int | None = None
    """The index of the evidence that it requires, if it is not a constraint or the definition of a level."""

    @classmethod
    def over(
        cls, reduced: tuple[Diagram, tuple[int, ...]], scope: Sequence[int], evidence: int | None = None
    ) -> Factor:
        """Make a factor from a diagram and the positions in `scope` that it kept."""
        return cls(reduced[0], tuple([scope[position] for position in reduced[1]]), evidence)

    def given(self, values: Mapping[int, int]) -> Factor:
        fixed = tuple([(at, values[variable]) for at, variable in enumerate(self.scope) if variable in values])
        return Factor.over(self.diagram.given(fixed), self.scope, self.evidence) if fixed else self


def by_variable(factors: Sequence[Factor]) -> dict[int, list[int]]:
    """Return the indices of the factors that each variable is in."""
    touching = defaultdict(list)
    for index, factor in enumerate(factors):
        for variable in factor.scope:
            touching[variable].append(index)
    return touching


def propagate(factors: Iterable[Factor], values: Mapping[int, int]) -> tuple[dict[int, int], list[Factor]]:
    """Fix every variable that a factor forces. Return all fixed values, and the factors that still say something."""
    remaining, fixed = list(factors), dict(values)
    touching = by_variable(remaining)
    pending: Iterable[int] = range(len(remaining))
    while pending:
        changed = set()
        for index in pending:
            factor = remaining[index] = remaining[index].given(fixed)
            if factor.diagram.impossible:
                raise Unsatisfiable
            for position, value in factor.diagram.forced:
                fixed[factor.scope[position]] = value
                changed.update(touching[factor.scope[position]])
        pending = sorted(changed)
    return fixed, [factor for factor in remaining if factor.scope]


def independent_parts(factors: Sequence[Factor]) -> list[list[Factor]]:
    """Split factors into parts that share no variable."""
    touching, seen, parts = by_variable(factors), set(), []
    for start in range(len(factors)):
        if start not in seen:
            seen.add(start)
            part = [start]
            for index in part:
                for variable in factors[index].scope:
                    found = [other for other in touching.pop(variable, ()) if other not in seen]
                    seen.update(found)
                    part += found
            parts.append([factors[index] for index in part])
    return parts
