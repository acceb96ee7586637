"""Holds cofactors constant when the pathway, cut out of its cell, cannot regenerate them."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from symbio.linear_response import Structure
from symbio.linear_response.fluxes import balance
from symbio.pathway import Pathway
from symbio.wording.phrases import listed

_STALLED = 0.1


def with_cofactors_held(pathway: Pathway) -> tuple[Pathway, tuple[str, ...]]:
    """Return the pathway with some currency metabolites fixed, and a note that names them.

    Those that are only made or only used are fixed. All are, if their balance alone stalls a tenth of the reactions.
    A model with kinetics is taken to be complete.
    """
    structure = Structure.of(pathway)
    changed = structure.currency & (structure.made | structure.used)
    if pathway.sbml or not changed.any():
        return pathway, ()
    held = np.flatnonzero(changed).tolist()
    if _stalled(structure) - _stalled(Structure.of(_fixing(pathway, held))) < _STALLED:
        held = np.flatnonzero(changed & (structure.made ^ structure.used)).tolist()
    if not held:
        return pathway, ()
    names = listed(sorted(pathway.species[row].label for row in held))
    note = f"Cofactors that the pathway cannot balance are held constant (`not_currency=` frees one): {names}."
    return _fixing(pathway, held), (note,)


def _fixing(pathway: Pathway, rows: Collection[int]) -> Pathway:
    species = (replace(one, fixed=True) if row in rows else one for row, one in enumerate(pathway.species))
    return replace(pathway, species=tuple(species))


def _stalled(structure: Structure) -> float:
    """Return the share of reactions that are irreversible, yet carry no flux at any steady state."""
    rates = np.random.default_rng(0).uniform(1, 2, (2, 1, structure.reaction_count))
    forward, backward = balance(structure, rates[0], rates[1] * structure.reversible, 1e-9)
    return float(((np.abs(forward - backward) < 1e-5) & ~structure.reversible).mean())
