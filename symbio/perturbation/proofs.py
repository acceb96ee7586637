"""What the structure rules out: whatever happens, and only if the pathway settles.

Both give [reaction, species, (down, up)], and take each rate to rise with its substrates and activators, and to fall
with its inhibitors and a reversible reaction's products.
"""

from __future__ import annotations

import numpy as np

from symbio.arrays import NO_PATH, path_lengths
from symbio.linear_response.structure import Indices, Mask, Structure
from symbio.pathway.influence import ACTIVATOR
from symbio.perturbation.graph import changes, in_chunks, term_signs
from symbio.perturbation.signs import impossible_directions, must_stall
from symbio.perturbation.zeros import zero_effects
from symbio.reference.orientation import MOST_SPECIES_FOR_SIGNS


def never(structure: Structure, reactions: Indices) -> Mask:
    """Return what a rise in rate cannot bring about at any time, under any kinetics.

    A species cannot fall if every chain of influence from the reaction to it has a positive sign, as the part of the
    system that leads to it is then monotone (Angeli and Sontag 2003). With no chain at all it cannot move.
    """
    if "listOfEvents" in (structure.pathway.sbml or ""):  # an event can do anything to any species
        return np.zeros((len(reactions), structure.species_count, 2), bool)
    size, (change, term) = structure.species_count, structure.pairs(structure.term_reaction)
    source, target = structure.term_species[term], structure.change_species[change]
    agrees = term_signs(structure)[term] * structure.change_amount[change] > 0
    # A regulator of a reversible reaction speeds it whichever way it happens to run.
    either = (structure.term_role >= ACTIVATOR)[term] & structure.reversible[structure.term_reaction[term]]
    links = [
        (source[kept] + size * side, target[kept] + size * (side ^ flips))
        for flips, kept in enumerate((source != target) & (either | one) for one in (agrees, ~agrees))
        for side in (0, 1)
    ]
    sources, targets = map(np.concatenate, zip(*links, strict=True))
    found = []
    for part in in_chunks(reactions, 2 * size):
        net = changes(structure, part)
        both = (net != 0) & structure.reversible[part]
        found.append(path_lengths(sources, targets, np.vstack([both | (net < 0), both | (net > 0)])) == NO_PATH)
    return np.hstack(found).reshape(2, size, -1).T


def not_if_settled(structure: Structure, reactions: Indices) -> Mask:
    """Return what a rise in rate cannot bring about between two isolated steady states at which no species is zero.

    That is nothing if there is no such state, as when a substrate must run out; or if the pathway is too large to tell.
    """
    if structure.species_count > MOST_SPECIES_FOR_SIGNS or must_stall(structure):
        return np.zeros((len(reactions), structure.species_count, 2), bool)
    zero = never(structure, reactions).all(2).T | zero_effects(structure, reactions)
    return (zero[..., None] | impossible_directions(structure, reactions, zero)[..., ::-1]).swapaxes(0, 1)
