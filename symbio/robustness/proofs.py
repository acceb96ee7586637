"""What the structure proves about robustness, whatever the rate constants."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import block_array, coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from symbio.linear_response import Structure
from symbio.pathway import Pathway
from symbio.pathway.influence import ACTIVATOR, INHIBITOR, directions
from symbio.robustness.courses import given_amounts
from symbio.robustness.graph import Array

ABSOLUTE = "absolute robustness"
ABSOLUTE_ASSUMES = (
    "Absolute robustness (Shinar and Feinberg 2010) assumes mass action, with each activator as a catalyst, and that "
    "the pathway reaches a steady state with every species present. It does not hold against a fixed species."
)
_Complex = frozenset[tuple[int, float]]


class Total(NamedTuple):
    """A sum that no reaction changes, under any kinetics and at any time.

    If an input holds a share s of it, then some member has r ≤ 1 − s against that input, as the sum must follow.
    """

    members: dict[str, float]
    """Each species, and how often it counts."""
    shares: dict[str, float] | None
    """Of the total at the start, when all its amounts are known."""


def conserved_totals(pathway: Pathway, inputs: Sequence[int]) -> tuple[Total, ...]:
    """Return small totals, so that each input that is part of any is in one."""
    from scipy.optimize import linprog

    structure, amounts = Structure.of(pathway), given_amounts(pathway)
    changing = np.flatnonzero(structure.made | structure.used)
    net = csr_array(structure.stoichiometry)[changing].T
    held = changing[_support(net)]
    net, totals, covered = csr_array(structure.stoichiometry)[held].T, [], set[int]()
    for place in np.flatnonzero(np.isin(held, inputs)).tolist():
        if place in covered:
            continue
        bounds = [(float(other == place), None) for other in range(len(held))]
        counts = linprog(np.ones(len(held)), A_eq=net, b_eq=np.zeros(net.shape[0]), bounds=bounds).x
        if counts is None:
            continue
        places = np.flatnonzero(counts > 1e-9)
        covered.update(places.tolist())
        ids, counts = [pathway.species[row].id for row in held[places]], counts[places] / counts[places].min()
        parts = counts * amounts[held[places]]
        shares = dict(zip(ids, (parts / parts.sum()).round(4).tolist(), strict=True)) if parts.sum() > 0 else None
        totals.append(Total(dict(zip(ids, counts.round(6).tolist(), strict=True)), shares))
    return tuple(totals)


def _support(matrix: Any) -> Array:
    """Tell which entries can be above zero in a vector with none below zero that the matrix sends to zero."""
    from scipy.optimize import linprog

    rows, count = matrix.shape
    if not count:
        return np.zeros(0, bool)
    # The vector is a part of at most 1, whose sum is as large as can be, and a rest.
    bounds = [(0, 1)] * count + [(0, None)] * count
    found = linprog(np.repeat([-1, 0], count), A_eq=block_array([[matrix, matrix]]), b_eq=np.zeros(rows), bounds=bounds)
    return np.zeros(count, bool) if found.x is None else found.x[:count] > 0.5


def absolutely_robust(pathway: Pathway) -> set[int]:
    """Return the species whose level is the same in every positive steady state under mass action.

    Between two such states, the ratio of two complexes' monomials stays if both are nonterminal in a network of
    deficiency one, or are linked in one of deficiency zero. A species is robust if it is a product of such ratios.
    """
    found: set[int] = set()
    for steps in _independent_networks(pathway):
        complexes = {one: number for number, one in enumerate(dict.fromkeys(one for step in steps for one in step))}
        species = {row: k for k, row in enumerate(dict.fromkeys(row for one in complexes for row, _ in one))}
        sources, targets = np.array([[complexes[one] for one in step] for step in steps]).T
        graph = coo_array((np.ones(len(steps)), (sources, targets)), shape=(len(complexes),) * 2)
        independent = len(complexes) - connected_components(graph, connection="weak")[0]
        if independent > len(species) + 1:
            continue
        contents = np.zeros((len(complexes), len(species)))
        for one, number in complexes.items():
            contents[number, [species[row] for row, _ in one]] = [amount for _, amount in one]
        changes = contents[targets] - contents[sources]
        deficiency = independent - np.linalg.matrix_rank(changes)
        classes = connected_components(graph, connection="strong")[1]
        nonterminal = contents[np.isin(classes, classes[sources[classes[sources] != classes[targets]]])]
        ratios = changes if deficiency == 0 else nonterminal[1:] - nonterminal[:1]
        if deficiency > 1 or not len(ratios):
            continue
        spanned = np.isclose(np.diag(np.linalg.pinv(ratios, 1e-10) @ ratios), 1)
        # With no positive flux that balances, there is no such steady state, and nothing to prove.
        if spanned.any() and _support(csr_array(changes.T)).all():
            found.update(row for row, k in species.items() if spanned[k])
    return found


def _independent_networks(pathway: Pathway) -> Iterator[list[tuple[_Complex, _Complex]]]:
    """Yield the one-way reactions of each connected part that mass action can describe.

    Fixed species are part of the rate constants, and end products that act on nothing are left out.
    """
    influence, index = pathway.influence, pathway.species_index
    kept = [bool(acts and changed) for acts, changed in zip(influence.acts_on, influence.changed_by, strict=True)]
    links = np.array([(a, b) for a, row in enumerate(influence.targets) for b in row if kept[a] and kept[b]], int)
    graph = coo_array((np.ones(len(links)), links.reshape(-1, 2).T), shape=(len(kept),) * 2)
    part = connected_components(graph, connection="weak")[1]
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
