"""The factors as clauses, for the questions of consistency that python-sat answers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

from pysat.examples.rc2 import RC2
from pysat.formula import WCNF
from pysat.solvers import Solver

from symbio.abduction.engine.circuit import starts_of
from symbio.abduction.engine.diagrams import Diagram
from symbio.abduction.engine.limits import Unsatisfiable
from symbio.abduction.engine.network import Factor
from symbio.progress import Deadline

SOLVER = "glucose4"
_CONFLICTS_A_SPELL = 2000
T = TypeVar("T")


class Clauses:
    """Each variable takes exactly one value. A factor is required outright, or when its selector is true."""

    def __init__(self, sizes: Sequence[int], required: Iterable[Factor]) -> None:
        self.clauses: list[list[int]] = []
        self._sizes = sizes
        *self._bases, self._last = starts_of(sizes).tolist()
        self._declared: set[int] = set()
        self._steps: dict[Diagram, tuple[int, list[tuple[int, int, int, int]]]] = {}
        for factor in required:
            if factor.scope or factor.diagram.impossible:
                self.clauses.append([self.selector(factor)])

    def literal(self, variable: int, value: int) -> int:
        first = self._bases[variable] + 1
        if variable not in self._declared:
            self._declared.add(variable)
            values = range(first, first + self._sizes[variable])
            self.clauses += [list(values), *([-a, -b] for a in values for b in range(first, a))]
        return first + value

    def fresh(self) -> int:
        self._last += 1
        return self._last

    def selector(self, factor: Factor) -> int:
        """Add a factor, and return the literal that switches it on. Each state of its diagram is one literal."""
        if factor.diagram not in self._steps:
            self._steps[factor.diagram] = _steps(factor.diagram)
        states, steps = self._steps[factor.diagram]
        root, firsts = self._last + 1, [self.literal(variable, 0) for variable in factor.scope]
        self._last += states
        self.clauses += [
            [-root - state, -firsts[at] - value] + ([root + following] if following >= 0 else [])
            for state, at, value, following in steps
        ]
        # A tautology makes the solver know the selector of a factor that always holds.
        self.clauses.append([-root] if factor.diagram.impossible else [root, -root])
        return root

    def solver(self) -> Solver:
        return Solver(SOLVER, bootstrap_with=self.clauses)

    def consistent(self, deadline: Deadline) -> bool:
        """CaDiCaL decides this several times faster than Glucose. It cannot be interrupted, so it works in spells."""
        with Solver("cadical153", bootstrap_with=self.clauses) as solver:
            verdict = None
            while verdict is None:
                deadline.check("checking consistency")
                solver.conf_budget(_CONFLICTS_A_SPELL)
                verdict = solver.solve_limited()
        return bool(verdict)

    def optimum(self, wishes: Sequence[tuple[int, int]], deadline: Deadline) -> set[int]:
        """Return the true literals of a model in which the wished literals that fail have the least total weight."""
        formula = WCNF()
        formula.nv, formula.hard = self._last, self.clauses
        for literal, weight in wishes:
            formula.append([literal], weight)
        with RC2(formula, solver=SOLVER) as maxsat:
            model = within(deadline, maxsat, lambda: maxsat.compute(expect_interrupt=True))
        if model is None:
            raise Unsatisfiable
        return set(model)


def _steps(diagram: Diagram) -> tuple[int, list[tuple[int, int, int, int]]]:
    """Return the number of states, and each (state, position, value, next state) that restricts anything."""
    steps, first = [], 0
    tables = diagram.tables()
    for position, table in enumerate(tables):
        following = first + len(table)
        steps += [
            (first + state, position, value, target if target < 0 else following + target)
            for state, row in enumerate(table.tolist())
            for value, target in enumerate(row)
            if target < 0 or position + 1 < len(tables)
        ]
        first = following
    return max(first, 1), steps


def within(deadline: Deadline, solver: Any, solve: Callable[[], T]) -> T:
    """Run an interruptible solver in a thread, so that this one can stop it on Ctrl-C or when time runs out."""
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(solve)
        try:
            while wait([answer], 0.05).not_done:
                deadline.check("checking consistency")
        finally:
            while not answer.done():
                solver.interrupt()
                wait([answer], 0.05)
    return answer.result()


def satisfiable(solver: Solver, assumptions: Sequence[int], deadline: Deadline) -> bool:
    return bool(within(deadline, solver, lambda: solver.solve_limited(assumptions, expect_interrupt=True)))


def conflicts(
    sizes: Sequence[int], required: Sequence[Factor], wished: Sequence[Factor], deadline: Deadline
) -> dict[int, list[int]]:
    """Give up the fewest wished factors. Return the index of each, with those of the kept ones that rule it out."""
    clauses = Clauses(sizes, required)
    selectors = [clauses.selector(factor) for factor in wished]
    model = clauses.optimum([(selector, 1) for selector in selectors], deadline)
    index = {selector: position for position, selector in enumerate(selectors)}
    kept = [selector for selector in selectors if selector in model]
    found = {}
    with clauses.solver() as solver:
        for selector in selectors:
            if selector not in model:
                solver.solve([selector, *kept])
                found[index[selector]] = sorted(index[other] for other in solver.get_core() or () if other != selector)
    return found


def solutions(
    sizes: Sequence[int], factors: Sequence[Factor], preferred: Mapping[int, int], deadline: Deadline
) -> Iterator[dict[int, int]]:
    """Yield distinct assignments of the variables in `preferred`, leaning towards those values."""
    clauses = Clauses(sizes, factors)
    firsts = {variable: clauses.literal(variable, 0) for variable in preferred}
    with clauses.solver() as solver:
        phases = [(f + v) * (1 if v == preferred[x] else -1) for x, f in firsts.items() for v in range(sizes[x])]
        solver.set_phases(phases)
        while satisfiable(solver, [], deadline):
            model = set(solver.get_model())
            found = {x: next(v for v in range(sizes[x]) if first + v in model) for x, first in firsts.items()}
            yield found
            solver.add_clause([-firsts[variable] - value for variable, value in found.items()])
            solver.set_phases(phases)
