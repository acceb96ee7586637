"""Draws of kinetics around a steady state, and their linear responses. Every response is in natural logs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from symbio.linear_response.matrices import Matrices, Solver
from symbio.linear_response.structure import Floats, Mask, Structure, sum_into

HORIZON = 1e7
"""The time that stands for "in the end". The median species turns over in about one unit of time."""
DRAWN = ("forward", "backward", "concentrations", "forward_order", "backward_order", "hill", "saturation")
_STEPS = 8
_INSTANT = 1e-30
_GAMMA = 1 - 0.5**0.5


@dataclass(frozen=True, eq=False)
class Kinetics:
    """The first axis of every array is the draw.

    With x the fold change of a term's species, the term multiplies its reaction's forward rate by
    x^forward_order / (1 + saturation (x^hill - 1)), and likewise the backward rate.
    """

    structure: Structure
    forward: Floats
    """[draw, reaction]: one-way rates at the steady state."""
    backward: Floats
    concentrations: Floats
    """[draw, species]"""
    forward_order: Floats
    """[draw, term]"""
    backward_order: Floats
    hill: Floats
    saturation: Floats
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.forward)

    def __getitem__(self, draws: slice | ArrayLike) -> Kinetics:
        return replace(self, **{name: getattr(self, name)[draws] for name in DRAWN})

    def joined(self, more: Kinetics) -> Kinetics:
        arrays: dict[str, Any] = {name: np.vstack([getattr(self, name), getattr(more, name)]) for name in DRAWN}
        return replace(self, **arrays)

    def weakened(self, strength: Floats) -> Kinetics:
        """Return these kinetics with each term's exponents multiplied by its `strength`, [draw, term]."""
        hill, forward, backward = (one * strength for one in (self.hill, self.forward_order, self.backward_order))
        return replace(self, hill=hill, forward_order=forward, backward_order=backward)

    @property
    def fluxes(self) -> Floats:
        return self.forward - self.backward

    @cached_property
    def rate_slopes(self) -> Floats:
        """[draw, term]: the derivative of the net rate by the log of the term's species."""
        reactions, damping = self.structure.term_reaction, self.saturation * self.hill
        forward = self.forward[:, reactions] * (self.forward_order - damping)
        return forward - self.backward[:, reactions] * (self.backward_order - damping)

    @cached_property
    def restoring(self) -> Matrices:
        """Minus the derivative of each species' net production (rows) by the log of each species (columns)."""
        structure = self.structure
        changes, terms = structure.pairs(structure.term_reaction)
        values = -structure.change_amount[changes] * self.rate_slopes[:, terms]
        rows, columns = structure.change_species[changes], structure.term_species[terms]
        return Matrices(structure.species_count, rows, columns, values)

    @property
    def jacobians(self) -> Floats:
        """[draw, species, species], dense: d(ln x)/dt = J ln x near the steady state."""
        return -self.restoring.dense / self.concentrations[:, :, None]

    @cached_property
    def stable(self) -> Mask:
        """For each draw, whether no small change grows within the horizon."""
        growth = np.linalg.eigvals(self.jacobians)
        rounding = 1e-12 * np.abs(growth).max(1, initial=0)
        return growth.real.max(1, initial=0) < 0.1 / HORIZON + rounding

    def steady_response(self, forcing: Floats, horizon: float = HORIZON) -> Floats:
        """Return [draw, species, k]: the lasting change under constant extra production, [draw, species, k].

        Conserved sums stay as they are. A species that is only made, or only used, is set against all that is made
        or used of it within the horizon.
        """
        structure = self.structure
        flows = self.fluxes[:, structure.change_reaction] * structure.change_amount
        drift = np.abs(sum_into(structure.change_species, flows, structure.species_count))
        return self.restoring.solver(self.concentrations / horizon + drift * (structure.made ^ structure.used))(forcing)

    def rate_response(self, reactions: Sequence[int] | None = None, horizon: float = HORIZON) -> Floats:
        """Return [draw, species, reaction]: d ln(steady concentration) / d ln(the reaction's whole rate)."""
        chosen = slice(None) if reactions is None else list(reactions)
        net = self.structure.pathway.stoichiometry[:, chosen]
        return self.steady_response(net * self.fluxes[:, None, chosen], horizon)

    def initial_response(self, time: ArrayLike | None = None, inputs: Sequence[int] | None = None) -> Floats:
        """Return [draw, species, input]: d ln(concentration at `time`) / d ln(the input's initial concentration).

        `time` is one number, or one for each draw, or None for the limit.
        """
        start = np.eye(self.structure.species_count)[:, slice(None) if inputs is None else list(inputs)]
        start = np.broadcast_to(start, (len(self), *start.shape))
        if time is None:
            capacity = self.concentrations / HORIZON
            return self.restoring.solver(capacity)(capacity[:, :, None] * start)
        return self.advance(start, time)

    def pulse_response(self, species: int, times: Sequence[float]) -> Floats:
        """Return [draw, species, time]: the linear time course after one species is raised by one unit."""
        state = np.zeros((len(self), self.structure.species_count, 1))
        state[:, species] = 1
        course = []
        for duration in np.diff(times, prepend=0):
            state = self.advance(state, duration)
            course.append(state)
        return np.concatenate(course, axis=2)

    def advance(self, state: Floats, duration: ArrayLike) -> Floats:
        """Carry small changes, [draw, species, k], forward in time, by steps of an L-stable second-order method."""
        return self.propagator(duration)(state)

    def propagator(self, duration: ArrayLike) -> Solver:
        """Return `advance` for one duration. Making it is most of the work, so keep it for other states."""
        capacity = self.concentrations * (_STEPS / _GAMMA) / np.reshape(duration, (-1, 1)).clip(min=_INSTANT)
        solve, excess = self.restoring.solver(capacity), (1 - 2 * _GAMMA) / _GAMMA
        if self.structure.dense:
            implicit = solve(capacity[:, :, None] * np.eye(capacity.shape[1]))
            return partial(
                np.matmul, np.linalg.matrix_power((1 + excess) * implicit @ implicit - excess * implicit, _STEPS)
            )

        def stepped(state: Floats) -> Floats:
            for _ in range(_STEPS):
                once = solve(capacity[:, :, None] * state)
                state = (1 + excess) * solve(capacity[:, :, None] * once) - excess * once
            return state

        return stepped
