"""Reads a reaction's direction, regulators and Km values off its rate law, by evaluating the law on many states."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from symbio.pathway.parts import Reaction
from symbio.pathway.sbml.evaluation import Value
from symbio.pathway.sbml.mathml import TIME, Formula
from symbio.pathway.sbml.notes import Finding
from symbio.pathway.sbml.probe import STATES, Probe, spread
from symbio.pathway.sbml.saturation import half_saturation
from symbio.pathway.sbml.values import Values


class Kinetics(Values):
    """Use it with NumPy's floating-point warnings off."""

    def describe(
        self, reaction: Reaction, law: Formula, with_km: bool, name: Callable[[Reaction], str] | None = None
    ) -> Reaction:
        """Return the reaction with its law's direction and regulators in place of the declared ones.

        `name` gives it an id once its direction is known.
        """
        probe, trouble = self._probe(reaction, law)
        if probe.directions == {-1}:
            reaction = replace(reaction.turned(), backwards=not name)
            trouble = trouble or (None if name else Finding.TURNED)
        if name:
            reaction = replace(reaction, id=name(reaction))
        if trouble:
            self.findings[trouble].append(reaction.id)
        if not probe.is_defined:
            return reaction
        described = self._with_regulators(replace(reaction, reversible=len(probe.directions) == 2), probe)
        return replace(described, km=self._km(described, law, probe)) if with_km else described

    def _probe(self, reaction: Reaction, law: Formula) -> tuple[Probe, Finding | None]:
        names = self.leaves(law)
        used = [name for name in names if name in self.variables]
        probe = Probe(self, reaction, law, used, {})
        if later := self._later_values(names):
            probe = probe.with_later(Probe(self, reaction, law, used, later))
        if probe.directions:
            return probe, None
        zeros = {name: np.float64(1) for name in names if self._is_zero_parameter(name)}
        probe = Probe(self, reaction, law, used, zeros)
        return probe, Finding.IDLE if probe.is_defined else Finding.UNREADABLE

    def _later_values(self, names: Sequence[str]) -> dict[str, Value]:
        """Return values that time, and the parameters that events and rate rules change, take during a run."""
        values = {}
        for place, name in enumerate(name for name in names if name not in self.variables):
            if name == TIME:
                values[name] = 10 ** np.resize(np.linspace(-2, 5, 29), STATES)
            elif name in self.source.rate_rules:
                values[name] = (self.typical(name) or 1.0) * spread(-1 - place) ** 0.3
            elif name in self._event_values:
                choices = [self.typical(name), *self._event_values[name]]
                values[name] = np.random.default_rng(place).choice(choices, STATES)
        return values

    @cached_property
    def _event_values(self) -> dict[str, list[float]]:
        values: dict[str, list[float]] = {}
        for name, formula in self.source.event_assignments:
            values.setdefault(name, []).append(self.initial(formula))
        return values

    def varies(self, formula: Formula) -> bool:
        if isinstance(formula, float):
            return False
        names = self.leaves(formula)
        return any(name in self.variables for name in names) or bool(self._later_values(names))

    def _is_zero_parameter(self, name: str) -> bool:
        free = name not in self.variables and name not in self.source.definitions and name != TIME
        return free and self.start[name] == 0

    def _with_regulators(self, reaction: Reaction, probe: Probe) -> Reaction:
        implied = {species: -1 for species, _ in reaction.products if reaction.reversible}
        implied |= {species: 1 for species, _ in reaction.substrates}
        signs = {name: sign for name, sign in probe.signs.items() if sign != implied.get(name)}
        self.findings[Finding.TWO_FACED].extend(f"{name} in {reaction.id}" for name in probe.two_faced)
        for name in (*reaction.activators, *reaction.inhibitors):
            if name not in probe.signs and name not in implied:
                replaced = name in probe.used and not self.is_free(name)
                self.findings[Finding.REPLACED if replaced else Finding.NO_EFFECT].append(f"{name} in {reaction.id}")
        return replace(
            reaction,
            activators=tuple(name for name, sign in signs.items() if sign > 0),
            inhibitors=tuple(name for name, sign in signs.items() if sign < 0),
        )

    def _km(self, reaction: Reaction, law: Formula, probe: Probe) -> tuple[tuple[str, float], ...]:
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
