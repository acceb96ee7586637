"""What the structure proves about robustness, whatever the rate constants."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from symbio.arrays import NO_PATH
from symbio.linear_response.structure import Structure
from symbio.pathway import Pathway
from symbio.pathway.influence import ACTIVATOR, INHIBITOR, directions
from symbio.robustness.courses import given_amounts
from symbio.robustness.graph import Array, distances

ABSOLUTE = "absolute robustness"
ABSOLUTE_ASSUMES = (
    "Absolute robustness (Shinar and Feinberg 2010) assumes mass action, with each activator as a catalyst, and that "
    "the pathway reaches a steady state with every species present. One that oscillates never does."
)
_ZERO = 1e-9
_Complex = frozenset[tuple[int, float]]


class Total(NamedTuple):
    """A sum that no reaction changes, under any kinetics and at any time.

    If an input holds a share s of it, then some member has r ≤ 1 − s against that input, as the sum must follow.
    """

    members: dict[str, float]
    """Each species, and how often it counts."""
    shares: dict[str, float] | None
    """Of the total at the start, when all its concentrations are known and are of one compartment."""


def conserved_totals(pathway: Pathway, inputs: Iterable[int]) -> tuple[Total, ...]:
    """Return small totals, so that each input that is part of any is in one."""
    structure, amounts = Structure.of(pathway), given_amounts(pathway)
    changed = structure.made | structure.used
    in_a_law = np.flatnonzero((np.abs(structure.conservation_laws) > _ZERO).any(axis=0) & changed)
    inside = np.isin(structure.change_species, in_a_law)
    reactions, equations = np.unique(structure.change_reaction[inside], return_inverse=True)
    net = np.zeros((len(reactions), len(in_a_law)))
    net[equations, in_a_law.searchsorted(structure.change_species[inside])] = structure.change_amount[inside]
    totals, left = [], np.isin(in_a_law, list(inputs))
    for place in range(len(in_a_law)):
        if not left[place] or (weights := _least_balanced(net, np.arange(len(in_a_law)) == place)) is None:
            continue
        left &= weights < _ZERO
        rows, weights = in_a_law[weights > _ZERO], weights[weights > _ZERO]
        members, counts = [pathway.species[row] for row in rows], weights / weights.min()
        ids, parts = [one.id for one in members], counts * amounts[rows]
        comparable = parts.sum() > 0 and len({one.compartment for one in members}) == 1
        shares = dict(zip(ids, (parts / parts.sum()).round(4).tolist(), strict=True)) if comparable else None
        totals.append(Total(dict(zip(ids, counts.round(6).tolist(), strict=True)), shares))
    return tuple(totals)


def _least_balanced(matrix: Array, floors: Array) -> Array | None:
    """Return the vector of least sum, not under `floors`, that the matrix sends to zero, if there is one."""
    import highspy

    (size, count), (columns, rows) = matrix.shape, np.nonzero(matrix.T)
    by_column = len(rows), columns.searchsorted(np.arange(count)), rows, matrix[rows, columns]
    solver = highspy.Highs()
    solver.silent()
    solver.addRows(size, np.zeros(size), np.zeros(size), 0, [], [], [])
    solver.addCols(count, np.ones(count), floors, np.full(count, np.inf), *by_column)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    return np.array(solver.getSolution().col_value)


def _parts(count: int, links: Array) -> Array:
    """Label each node with the lowest one that [link, 2] joins it to, in either direction."""
    labels = np.arange(count)
    while (labels[links[:, 0]] != labels[links[:, 1]]).any():
        np.minimum.at(labels, labels[links], labels[links[:, ::-1]])
        while (labels != labels[labels]).any():
            labels = labels[labels]
    return labels


def absolutely_robust(pathway: Pathway) -> set[int]:
    """Return the species whose level is the same in every positive steady state under mass action.

    Between two such states, the ratio of two complexes' monomials stays if both are nonterminal in a network of
    deficiency one, or are linked in one of deficiency zero. A species is robust if it is a product of such ratios.
    """
    found: set[int] = set()
    for steps in _independent_networks(pathway):
        complexes = {one: number for number, one in enumerate(dict.fromkeys(one for step in steps for one in step))}
        species = {row: k for k, row in enumerate(dict.fromkeys(row for one in complexes for row, _ in one))}
        arrows = np.array([[complexes[one] for one in step] for step in steps])
        independent = len(complexes) - len(np.unique(_parts(len(complexes), arrows)))
        if independent > len(species) + 1:
            continue
        contents = np.zeros((len(complexes), len(species)))
        for one, number in complexes.items():
            contents[number, [species[row] for row, _ in one]] = [amount for _, amount in one]
        changes = contents[arrows[:, 1]] - contents[arrows[:, 0]]
        rank = np.linalg.matrix_rank(changes)
        if independent > rank + 1:
            continue
        reaches = distances(len(complexes), *arrows.T) != NO_PATH
        nonterminal = contents[(reaches & ~reaches.T).any(axis=1)]
        ratios = changes if independent == rank else nonterminal[1:] - nonterminal[:1]
        spanned = np.isclose(np.diag(np.linalg.pinv(ratios, 1e-10) @ ratios), 1)
        # With no positive flux that balances, there is no such steady state, and nothing to prove.
        if spanned.any() and _least_balanced(changes.T, np.ones(len(steps))) is not None:
            found.update(row for row, k in species.items() if spanned[k])
    return found


def _independent_networks(pathway: Pathway) -> Iterator[list[tuple[_Complex, _Complex]]]:
    """Yield the one-way reactions of each connected part that mass action can describe.

    Species that no reaction changes are part of the rate constants, and end products that act on nothing are left out.
    """
    influence, index = pathway.influence, pathway.species_index
    kept = [bool(acts and changed) for acts, changed in zip(influence.acts_on, influence.changed_by, strict=True)]
    links = np.column_stack(Structure.of(pathway).links)
    part = _parts(len(kept), links[np.take(kept, links).all(axis=1)]).tolist()
    networks: dict[int, list[tuple[_Complex, _Complex]]] = {}
    inhibited = set()
    for column, backwards in directions(reaction.reversible for reaction in pathway.reactions):
        reaction = pathway.reactions[column].turned() if backwards else pathway.reactions[column]
        terms = [term for term in influence.terms[column] if kept[term.species]]
        for own in {part[row] for row in influence.changes[column] if kept[row]}:
            if any(term.role == INHIBITOR for term in terms):
                inhibited.add(own)
            sides = [{index[key]: n for key, n in side} for side in (reaction.substrates, reaction.products)]
            for row in {term.species for term in terms if term.role == ACTIVATOR and term.species not in sides[0]}:
                sides = [side | {row: side.get(row, 0) + 1} for side in sides]
            used, made = (
                frozenset(one for one in side.items() if kept[one[0]] and part[one[0]] == own) for side in sides
            )
            networks.setdefault(own, []).append((used, made))
    return (steps for own, steps in networks.items() if own not in inhibited)
