"""Numbers a net's nodes by its structure alone, so that seeded draws do not depend on names or on a file's order."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from symbio.graphlets.net import Net

Colours = NDArray[np.uint64]


def canonical(net: Net) -> Net:
    """Refine colours by the neighbours' colours, and single out one node wherever a tie remains.

    Tied nodes are nearly always symmetric, and then it does not matter which. The exceptions are very regular nets.
    """
    node, other = np.hstack((net.arcs[:2], net.arcs[1::-1]))
    kind = np.tile(net.arcs[2], 2).astype(np.uint64)
    colours, classes = _first_colours(net), 0
    while classes < net.nodes:
        around = colours.copy()
        np.add.at(around, node, _scrambled(colours[other] + kind))
        colours = _scrambled(around)
        values, sizes = np.unique(colours, return_counts=True)
        if len(values) == classes:
            colours[np.argmax(colours == values[np.argmax(sizes > 1)])] ^= np.uint64(4)
        classes = len(values)
    number = np.lexsort((colours, np.arange(net.nodes) >= net.places)).argsort()
    arcs = np.vstack((number[net.arcs[:2]], net.arcs[2]))
    return Net(net.places, net.transitions, arcs[:, np.lexsort(arcs[:2])])


def _first_colours(net: Net) -> Colours:
    """Nodes with the same arcs are interchangeable, so they are all told apart at once."""
    ends: list[set[tuple[int, int]]] = [set() for _ in range(net.nodes)]
    for place, transition, kind in net.arcs.T.tolist():
        ends[place].add((transition, kind))
        ends[transition].add((place, kind))
    twins, colours = Counter[object](), []
    for node, own in enumerate(ends):
        key = (is_place := node < net.places), frozenset(own)
        twins[key] += 1
        colours.append(2 * twins[key] + is_place)
    return _scrambled(np.array(colours, np.uint64))


def _scrambled(values: Colours) -> Colours:
    """The mixing function of SplitMix64."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values = (values ^ (values >> np.uint64(shift))) * np.uint64(factor)
    return values ^ (values >> np.uint64(31))
