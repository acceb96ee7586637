"""Evaluates one rate law on a fixed set of states, to see which way it runs and what speeds or slows it."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from symbio.pathway.parts import Reaction
from symbio.pathway.sbml.evaluation import Value, evaluate
from symbio.pathway.sbml.mathml import Call, Formula
from symbio.pathway.sbml.values import Values

# States are drawn in rings around the initial state, each so many decades wide. The nearest ring that shows an
# effect decides its sign. A variable is raised by the ring's step, in the last long enough to cross thresholds.
_WIDTHS = np.array([0.0, 0.3, 1.0, 3.0, 6.0])
_RING = np.repeat(np.arange(5), [1, 15, 16, 32, 32])
_STEPS = np.array([1e-5, 1e-4, 1e-3, 1.0, 100.0])[_RING]
_RING_STARTS = np.flatnonzero(np.diff(_RING, prepend=-1))
_NEAR = _RING <= 2
STATES = len(_RING)
_SPREADS = 10 ** (np.random.default_rng(0).uniform(-1, 1, (257, STATES)) * _WIDTHS[_RING])
# Substrates are lowered and products raised by these factors, and the other way, to see if the reaction turns round.
_RAISED = 10.0 ** np.resize([12, 0, 1, 3, 6], STATES)
_LOWERED = 10.0 ** -np.resize([12, 12, 0, 12, 3, 12, 30], STATES)
_STILL_ZERO = np.resize([1, 1, 1e-30], STATES)
_NEAR_AGAIN = np.resize(np.flatnonzero(_NEAR), STATES)
_ROUNDING = 1e-11


def spread(place: int) -> Value:
    """Return the factors by which the states scale the variable at a place."""
    return _SPREADS[place % len(_SPREADS)]


class Probe:
    """A law's directions, and the sign of each variable's effect while the reaction runs in its main direction."""

    def __init__(
        self, values: Values, reaction: Reaction, law: Formula, used: list[str], others: Mapping[str, Value]
    ) -> None:
        self.used = used
        self._free = [name for name in used if values.is_free(name)]
        self.signs: dict[str, int] = {}
        self.two_faced: list[str] = []
        if not others and _is_mass_action(law, values):  # half of all laws, and there is nothing to find out
            self.is_defined, self._turns_when_pushed, self.directions, self.forward = True, False, {1}, 1
            self.signs = dict.fromkeys(used, 1)
            return
        state = values.state({**others, **self._states(values, reaction)})
        rates = np.broadcast_to(evaluate(law, state), (len(self._free) + 3, STATES))
        for name in set(used).difference(self._free):
            if values.start[name] >= 0:
                rates = np.where(state[name] < 0, np.nan, rates)  # no real state has a negative concentration
        base, pushed = rates[0], rates[1:3]
        self.is_defined = bool(np.isfinite(base).any())
        self._turns_when_pushed = bool((np.sign(pushed[0]) * pushed[1] < 0).any())
        self.directions = {-1, 1} if self._turns_when_pushed else self._directions(base, pushed, reaction)
        self.forward = -1 if self.directions == {-1} else 1
        if self._free:
            self._vote(self.forward * base, self.forward * rates[3:])

    def _states(self, values: Values, reaction: Reaction) -> dict[str, Value]:
        """Row 0 has the drawn states, rows 1 and 2 the pushed ones, and each further row one variable raised."""
        changes = reaction.net_changes
        states = {}
        for place, name in enumerate(self._free):
            drawn = values.typical(name) * spread(place)
            rows = np.empty((len(self._free) + 3, STATES))
            rows[:] = drawn
            rows[1:3] = drawn[_NEAR_AGAIN]
            if name in changes:
                rows[1 if changes[name] > 0 else 2] *= _RAISED
                rows[2 if changes[name] > 0 else 1] *= _LOWERED
            elif values.start[name] == 0:
                rows[1:3] *= _STILL_ZERO
            rows[place + 3] += np.abs(drawn) * _STEPS
            states[name] = rows
        return states

    def _directions(self, base: Value, pushed: Value, reaction: Reaction) -> set[int]:
        """A law that ignores the products is seldom meant to run backwards: it must do so close to the start."""
        if any(product in self.used for product, _ in reaction.products):
            return _signs_among(np.append(base[_NEAR], pushed)) or _signs_among(base)
        return _signs_among(base[_RING <= 1]) or _signs_among(pushed) or _signs_among(base)

    def _vote(self, base: Value, raised: Value) -> None:
        change = raised - base
        effects = np.where(np.abs(change) > _ROUNDING * np.abs(base), np.sign(change), 0)
        running = np.add.reduceat(effects * (base >= 0), _RING_STARTS, axis=1).tolist()
        anywhere = effects.sum(axis=1).tolist()
        near = effects[:, _NEAR & (base > 0)]
        both = np.logical_and((near > 0).any(axis=1), (near < 0).any(axis=1))
        for name, votes, overall, mixed in zip(self._free, running, anywhere, both, strict=True):
            if vote := next(filter(None, [*votes, overall]), 0):
                self.signs[name] = 1 if vote > 0 else -1
            if mixed:
                self.two_faced.append(name)

    def with_later(self, later: Probe) -> Probe:
        """Add what shows only later in a run, such as the effect of an input that is switched on.

        A fitted function of time may go negative far beyond its range, so that alone makes nothing reversible.
        """
        if not self.directions or self.forward != later.forward == 1:
            later.directions |= self.directions
            return later
        if later.forward == self.forward:
            self.signs = later.signs | self.signs
        if later._turns_when_pushed:
            self.directions = {-1, 1}
        return self


def _is_mass_action(law: Formula, values: Values, may_vary: bool = True) -> bool:
    """Whether a law is a product of variables and positive constants, perhaps over such constants."""
    if isinstance(law, Call):
        return law.operator in ("times", "divide") and all(
            _is_mass_action(factor, values, may_vary and (law.operator == "times" or not place))
            for place, factor in enumerate(law.operands)
        )
    if not isinstance(law, str):
        return law > 0
    if law in values.source.definitions:
        return False
    return may_vary and values.typical(law) > 0 if law in values.variables else 0 < values.start[law] < np.inf


def _signs_among(rates: Value) -> set[int]:
    return {sign for sign, found in ((1, (rates > 0).any()), (-1, (rates < 0).any())) if found}
