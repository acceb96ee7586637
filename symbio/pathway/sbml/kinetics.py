"""Reads a reaction's direction, regulators and Km values off its rate law, by evaluating the law on many states."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from symbio.pathway.model import Reaction
from symbio.pathway.sbml.evaluation import State, Value, evaluate
from symbio.pathway.sbml.mathml import TIME, Formula, FormulaError, names_in
from symbio.pathway.sbml.notes import Finding
from symbio.pathway.sbml.saturation import half_saturation
from symbio.pathway.sbml.source import Source

# States are drawn in rings around the initial state, each so many decades wide. The nearest ring that shows an
# effect decides its sign. A variable is raised by the ring's step, in the last long enough to cross thresholds.
_WIDTHS = np.array([0.0, 0.3, 1.0, 3.0, 6.0])
_STEPS = np.array([0.01, 0.05, 0.2, 1.0, 100.0])
_RING = np.repeat(np.arange(5), [1, 15, 16, 32, 32])
_RING_STARTS = np.flatnonzero(np.diff(_RING, prepend=-1))
_SPREADS = 10 ** (np.random.default_rng(0).uniform(-1, 1, (257, len(_RING))) * _WIDTHS[_RING])
_NEAR = _RING <= 2
# Substrates are lowered and products raised by these factors, to see whether the reaction turns round.
_PUSHES = 10.0 ** np.resize([0, 1, -1, 3, -3, 6, -6, 12, -12], len(_RING))
_ROUNDING = 1e-11


class Kinetics:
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

    def _later_values(self, names: Sequence[str]) -> dict[str, Value]:
        """Return values that time, and the parameters that events and rate rules change, take during a run."""
        values = {}
        for place, name in enumerate(names):
            if name == TIME:
                values[name] = 10 ** np.resize(np.linspace(-2, 5, 29), len(_RING))
            elif name in self.source.rate_rules and name not in self.variables:
                values[name] = (self.typical(name) or 1.0) * _SPREADS[-1 - place % 256] ** 0.3
            elif name in self._event_values and name not in self.variables:
                choices = [self.typical(name), *self._event_values[name]]
                values[name] = np.random.default_rng(place).choice(choices, len(_RING))
        return values

    @cached_property
    def _event_values(self) -> dict[str, list[float]]:
        values: dict[str, list[float]] = {}
        for name, formula in self.source.event_assignments:
            values.setdefault(name, []).append(self.initial(formula))
        return values

    def describe(
        self, reaction: Reaction, law: Formula, with_km: bool, name: Callable[[Reaction], str] | None = None
    ) -> Reaction:
        """Return the reaction with its law's direction and regulators in place of the declared ones.

        `name` gives it an id once its direction is known.
        """
        probe, trouble = self._probe(reaction, law)
        if probe.directions == {-1}:
            reaction = reaction.turned()
            trouble = trouble or (None if name else Finding.TURNED)
        if name:
            reaction = replace(reaction, id=name(reaction))
        if trouble:
            self.findings[trouble].append(reaction.id)
        if not probe.is_defined:
            return reaction
        described = self._with_regulators(replace(reaction, reversible=len(probe.directions) == 2), probe)
        return replace(described, km=self._km(described, law, probe)) if with_km else described

    def _probe(self, reaction: Reaction, law: Formula) -> tuple[_Probe, Finding | None]:
        names = self.leaves(law)
        used = [name for name in names if name in self.variables]
        probe = _Probe(self, reaction, law, used, {})
        if not probe.is_complete and (later := self._later_values(names)):
            probe = probe.filled_from(_Probe(self, reaction, law, used, later))
        if probe.directions:
            return probe, None
        zeros = {name: np.float64(1) for name in names if self._is_zero_parameter(name)}
        probe = _Probe(self, reaction, law, used, zeros)
        return probe, Finding.IDLE if probe.is_defined else Finding.UNREADABLE

    def varies(self, formula: Formula) -> bool:
        names = [] if isinstance(formula, float) else self.leaves(formula)
        return any(name in self.variables for name in names) or bool(self._later_values(names))

    def _is_zero_parameter(self, name: str) -> bool:
        free = name not in self.variables and name not in self.source.definitions and name != TIME
        return free and self.start[name] == 0

    def _with_regulators(self, reaction: Reaction, probe: _Probe) -> Reaction:
        implied = {species: -1 for species, _ in reaction.products if reaction.reversible}
        implied |= {species: 1 for species, _ in reaction.substrates}
        catalysts = dict(reaction.substrates).keys() & dict(reaction.products).keys()
        signs = {
            name: sign
            for name, sign in probe.signs.items()
            if sign != implied.get(name) and not (reaction.reversible and name in catalysts)
        }
        self.findings[Finding.TWO_FACED].extend(f"{name} in {reaction.id}" for name in probe.two_faced)
        silent = [name for name in reaction.participants if name not in probe.signs and name not in implied]
        declared = {*reaction.activators, *reaction.inhibitors} - self.source.definitions.keys()
        self.findings[Finding.WITHOUT_EFFECT].extend(f"{name} in {reaction.id}" for name in silent if name in declared)
        return replace(
            reaction,
            activators=tuple(name for name, sign in signs.items() if sign > 0),
            inhibitors=tuple(name for name, sign in signs.items() if sign < 0),
        )

    def _km(self, reaction: Reaction, law: Formula, probe: _Probe) -> tuple[tuple[str, float], ...]:
        sides = [(probe.forward, dict(reaction.substrates), dict(reaction.products))]
        if reaction.reversible:
            sides.append((-1, dict(reaction.products), dict(reaction.substrates)))
        constants: dict[str, float] = {}
        for direction, side, other_side in sides:
            varied = [name for name in side if name in probe.used]
            absent = [name for name in (*other_side, *reaction.inhibitors) if name in probe.used and name not in side]
            for name in varied:
                partners = [other for other in varied if other != name]
                if name not in constants and (km := half_saturation(self, law, direction, name, partners, absent)):
                    constants[name] = km / self.size_of(name)
        return tuple(constants.items())


class _Probe:
    """A law's directions, and the sign of each variable's effect while the reaction runs in its main direction."""

    def __init__(
        self, kinetics: Kinetics, reaction: Reaction, law: Formula, used: list[str], others: Mapping[str, Value]
    ) -> None:
        self.used = used
        ruled = [name for name in used if name in kinetics.source.definitions]
        self._free = [name for name in used if name not in ruled]
        state = kinetics.state({**others, **self._states(kinetics, reaction)})
        rates = np.broadcast_to(evaluate(law, state), (len(self._free) + 2, len(_RING)))
        for name in ruled:
            if name in kinetics.source.species and kinetics.start[name] >= 0:
                rates = np.where(state[name] < 0, np.nan, rates)  # no real state has a negative concentration
        base, pushed = rates[0], rates[1]
        self.is_defined = bool(np.isfinite(base).any())
        self.directions = _signs_among(np.concatenate((base[_NEAR], pushed))) or _signs_among(base)
        self.forward = -1 if self.directions == {-1} else 1
        self.signs: dict[str, int] = {}
        self.two_faced: list[str] = []
        if self._free:
            self._vote(self.forward * base, self.forward * rates[2:])

    def _states(self, kinetics: Kinetics, reaction: Reaction) -> dict[str, Value]:
        """Row 0 has the drawn states, row 1 the pushed ones, and each further row has one variable raised."""
        changes = reaction.net_changes
        states = {}
        for place, name in enumerate(self._free):
            typical = kinetics.typical(name)
            drawn = typical * _SPREADS[place % len(_SPREADS)]
            rows = np.empty((len(self._free) + 2, len(_RING)))
            rows[:] = drawn
            near = typical * np.resize(_SPREADS[place % len(_SPREADS), _NEAR], len(_RING))
            rows[1] = near * _PUSHES ** np.sign(changes[name]) if name in changes else near
            rows[place + 2] += np.abs(drawn) * _STEPS[_RING]
            states[name] = rows
        return states

    def _vote(self, base: Value, raised: Value) -> None:
        change = raised - base
        effects = np.where(np.abs(change) > _ROUNDING * np.abs(base), np.sign(change), 0)
        running = np.add.reduceat(effects * (base >= 0), _RING_STARTS, axis=1).tolist()
        anywhere = effects.sum(axis=1).tolist()
        near = effects[:, _NEAR & (base > 0)]
        both = ((near > 0).any(axis=1) & (near < 0).any(axis=1)).tolist()
        for name, votes, overall, mixed in zip(self._free, running, anywhere, both, strict=True):
            if vote := next(filter(None, [*votes, overall]), 0):
                self.signs[name] = 1 if vote > 0 else -1
            if mixed:
                self.two_faced.append(name)

    @property
    def is_complete(self) -> bool:
        return bool(self.directions) and len(self.signs) == len(self._free)

    def filled_from(self, later: _Probe) -> _Probe:
        """Add what shows only later in a run, such as the effect of an input that is switched on."""
        if not self.directions:
            return later
        if later.forward == self.forward:
            self.signs = later.signs | self.signs
        return self


def _signs_among(rates: Value) -> set[int]:
    return {sign for sign, found in ((1, (rates > 0).any()), (-1, (rates < 0).any())) if found}


def _undefined(name: str) -> Value:
    raise FormulaError(f'uses "{name}", which the model does not define')
