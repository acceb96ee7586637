"""Flux states that the unperturbed cell may be in.

Each is the cheapest way to do the cell's work, under its own random price for every enzyme. One optimum would call
most bypasses idle; together the states say how often each is used.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from symbio.errors import LimitError
from symbio.pathway import Pathway
from symbio.reference.orientation import ranks_by_id
from symbio.reference.programme import Floats, Programme, cheapest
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


@lru_cache(maxsize=2)
def reference_state(pathway: Pathway) -> ReferenceState:
    """Return steady fluxes that fit the pathway's bounds, medium, objective, measured fluxes and Gibbs energies.

    They depend neither on the order of its lines nor on the way that a reversible reaction is written.
    """
    given = {column: reaction.flux for column, reaction in enumerate(pathway.reactions) if reaction.flux is not None}
    programme, notes = Programme.of(pathway).wishing(list(given), list(given.values()), _PRICE_OF_A_MISFIT), []
    task = choose_task(pathway, programme)
    if not (states := _states(pathway, task)):
        notes.append("No steady state meets the least fluxes that the bounds demand, so those are dropped.")
        task = choose_task(pathway, programme.relaxed())
        states = _states(pathway, task)
    if not states:
        raise LimitError(f"The solver found no steady fluxes for {pathway.name}. Check its bounds and coefficients.")
    fluxes = np.where(np.abs(states) > _NO_FLUX, states, 0)
    fluxes.flags.writeable = False

    fitted = fluxes.mean(0)
    if missed := [at for at, flux in given.items() if abs(fitted[at] - flux) > _MISFIT * abs(flux) + _NO_FLUX]:
        names = listed(sorted(pathway.reactions[column].id for column in missed))
        notes.append(f"The given fluxes do not balance, so the nearest that do are used. Off by over 10%: {names}.")
    return ReferenceState(fluxes, task.basis, (*task.notes, *notes))


def _states(pathway: Pathway, task: Task) -> list[Floats]:
    energies, ranks = pathway.gibbs_energies, ranks_by_id(pathway)
    count = int(np.clip(70_000 // max(len(energies), 1), _FEWEST_STATES, _MOST_STATES))
    steepness = 1 + np.nan_to_num(np.array([energies, -energies]) - _UPHILL).clip(min=0) / 2
    programmes = []
    for number in range(count):
        random = np.random.default_rng(number)
        prices = random.lognormal(0, PRICE_SPREAD, len(energies))[ranks]
        programme = task.draw(random)
        programmes.append(replace(programme, costs=programme.costs + prices * steepness))
    return cheapest(programmes)
