"""Flux states that the unperturbed cell may be in.

Each is the cheapest way to do the cell's work, under its own random price for every enzyme. One optimum would call
most bypasses idle; together the states say how often each is used.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from symbio.errors import LimitError
from symbio.pathway import Pathway, PathwayLike, as_pathway
from symbio.reference.orientation import in_order
from symbio.reference.programme import Floats, Programme, Wish
from symbio.reference.tasks import Task, choose_task
from symbio.wording.phrases import listed

PRICE_SPREAD = 0.9
"""The standard deviation of the log of an enzyme's price."""
_MOST_STATES, _FEWEST_STATES = 24, 12
_PRICE_OF_A_MISFIT = 1e4
_MISFIT = 0.1
_UPHILL = 20.0
"""kJ/mol at 1 mM that real concentrations can overcome. Beyond it, a reaction's price climbs."""
_NO_FLUX = 1e-9


@dataclass(frozen=True, eq=False)
class ReferenceState:
    fluxes: Floats
    """[state, reaction], in the pathway's order and with its signs."""
    basis: str
    """What drives the fluxes: "growth", a "diet" that is burnt, or only the "structure"."""
    notes: tuple[str, ...]


def reference_state(pathway: PathwayLike) -> ReferenceState:
    """Return steady fluxes that fit the pathway's bounds, medium, objective, measured fluxes and Gibbs energies.

    They depend neither on the order of its lines nor on the way that a reversible reaction is written.
    """
    return _solved(as_pathway(pathway))


@lru_cache(maxsize=2)
def _solved(pathway: Pathway) -> ReferenceState:
    ordered, turned = in_order(pathway, by_spelling=True)
    programme, notes = Programme.of(ordered), []
    measured = [
        Wish(column, reaction.flux, _PRICE_OF_A_MISFIT)
        for column, reaction in enumerate(ordered.reactions)
        if reaction.flux is not None
    ]
    task = choose_task(ordered, programme, measured)
    states = list(_states(task, ordered.gibbs_energies, measured))
    if not states:
        notes.append("No steady state meets the least fluxes that the bounds demand, so those are dropped.")
        relaxed = replace(programme, lower=programme.lower.clip(max=0), upper=programme.upper.clip(min=0))
        task = choose_task(ordered, relaxed, measured)
        states = list(_states(task, ordered.gibbs_energies, measured))
    if not states:
        raise LimitError(f"The solver found no steady fluxes for {pathway.name}. Check its bounds and coefficients.")
    fluxes = np.where(np.abs(states) > _NO_FLUX, states, 0)

    fitted = fluxes.mean(0)
    if missed := [w for w in measured if abs(fitted[w.reaction] - w.flux) > _MISFIT * abs(w.flux) + _NO_FLUX]:
        names = listed(ordered.reactions[wish.reaction].id for wish in missed)
        notes.append(f"The given fluxes do not balance, so the nearest that do are used. Off by over 10%: {names}.")
    columns = [ordered.reaction_index[key] for key in pathway.reaction_index]
    signs = [-1 if key in turned else 1 for key in pathway.reaction_index]
    fluxes = fluxes[:, columns] * signs + 0.0
    fluxes.flags.writeable = False
    return ReferenceState(fluxes, task.basis, (*task.notes, *notes))


def _states(task: Task, energies: Floats, measured: list[Wish]) -> Iterator[Floats]:
    count = int(np.clip(70_000 // max(len(energies), 1), _FEWEST_STATES, _MOST_STATES))
    forwards, backwards = (1 + np.nan_to_num(side * energies - _UPHILL).clip(min=0) / 2 for side in (1, -1))
    for number in range(count):
        random = np.random.default_rng(number)
        prices = random.lognormal(0, PRICE_SPREAD, len(energies))
        programme, wishes = task.draw(random)
        costs = prices * forwards + task.forward_cost, prices * backwards + task.backward_cost
        if (fluxes := programme.cheapest(*costs, [*measured, *wishes])) is not None:
            yield fluxes
