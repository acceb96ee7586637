"""The PN-GDDA paper's studies on its kind of random net: graphlet size, net size and added subnets.

Also checks that the p-values, unlike the raw scores, do not drift with size. Give a number of nets a case (100).
"""

import sys
from itertools import pairwise, product

import numpy as np

from experiments.tables import print_table
from symbio.graphlets import Net
from symbio.graphlets.agreement import profiles, scores
from symbio.graphlets.net import CONSUMED, PRODUCED
from symbio.graphlets.significance import significance

SIZES = range(10, 51, 5)
ARCS_PER_NODE = 1.3
# Chains of arcs; "x" and "y" are places of the net that is extended. The paper draws its subnets and lists no arcs,
# so these follow what its text says of them: A to C are trees, D is a cycle, A has 9 nodes, F has 5 and two links.
SUBNETS = {
    "A": ["x t0 p0 t1 p1 t2 p2 t3 p3 t4"],
    "B": ["x t0 p0 t1 p1 t2 p2 t3", "t1 p3 t4 p4 t5"],
    "C": ["x t0 p0 t1 p1 t2 p2 t3", "t5 p4 t4 p3 t2"],
    "D": ["x t0 p0 t1 p1 t2 p2 t3 p3 t0"],
    "E": ["x t0 p0 t1 p1 t2", "t0 p2 t3 p3 t2"],
    "F": ["x t0 p0 t1 p1 t2 y"],
}


def random_net(places, transitions, random):
    """Return a connected net's matrix: 1.3 arcs a node, no read arcs, and both sources and sinks or neither."""
    while True:
        matrix, joined = np.zeros((places, transitions), np.int64), ([0], [0])
        matrix[0, 0] = 1
        for side in random.permutation([0] * (places - 1) + [1] * (transitions - 1)):
            new, old = len(joined[side]), random.integers(len(joined[1 - side]))
            matrix[(old, new) if side else (new, old)] = 1
            joined[side].append(new)
        extra = round(ARCS_PER_NODE * (places + transitions)) - matrix.sum()
        matrix.flat[random.choice(np.flatnonzero(matrix == 0), extra, replace=False)] = 1
        matrix *= random.choice((CONSUMED, PRODUCED), matrix.shape)
        if (matrix == CONSUMED).any(axis=0).all() == (matrix == PRODUCED).any(axis=0).all():
            return matrix


def extended(matrix, chains, random):
    places, transitions = matrix.shape
    names = {name for chain in chains for name in chain.split()}
    index = dict(zip("xy", random.choice(places, 2, replace=False), strict=True))
    index |= {name: int(name[1]) + (places if name[0] == "p" else transitions) for name in names - index.keys()}
    larger = np.pad(matrix, [(0, sum(name[0] == letter for name in names)) for letter in "pt"])
    for chain in map(str.split, chains):
        for start, end in pairwise(chain):
            place, transition, kind = (end, start, PRODUCED) if start[0] == "t" else (start, end, CONSUMED)
            larger[index[place], index[transition]] = kind
    return larger


def net_of(matrix):
    place, transition = np.nonzero(matrix)
    return Net(*matrix.shape, np.array([place, transition + len(matrix), matrix[place, transition]]))


def mean_scores(matrices, first, second, max_nodes=5):
    found = scores(list(profiles([net_of(one) for one in matrices], max_nodes)), first, second, max_nodes)
    return found.gdda.mean(), found.gdda_present.mean()


def sizes(count, random):
    cases, pairs = {}, np.triu_indices(count, 1)
    for shape in product(SIZES, SIZES):
        nets = [random_net(*shape, random) for _ in range(count)]
        cases[shape] = np.array([mean_scores(nets, *pairs, max_nodes) for max_nodes in (3, 4, 5)])
    print(f"Mean score of unrelated nets, {count} of each size")
    shown = [(10, 10), (20, 20), (30, 30), (40, 40), (50, 50), (10, 50), (50, 10)]
    header = ("places", "transitions", "gdda, 3 nodes", "4 nodes", "5 nodes", "gdda_present, 5 nodes")
    print_table(header, [(*shape, *cases[shape][:, 0], cases[shape][2, 1]) for shape in shown])
    falls = -np.diff([case[:, 0] for case in cases.values()], axis=1).T
    for step, fall, paper in zip(
        ("3 to 4", "4 to 5"), falls, ("0.081 (0.012 to 0.147)", "0.058 (0.022 to 0.095)"), strict=True
    ):
        print(
            f"From {step} nodes gdda falls by {fall.mean():.3f} ({fall.min():.3f} to {fall.max():.3f}); paper {paper}"
        )


def subnets(count, random):
    additions, rows = [*SUBNETS, "AA", "AAA"], []
    for size in (10, 30, 50):
        nets, row = [random_net(size, size, random) for _ in range(count)], []
        for addition in additions:
            grown = nets
            for name in addition:
                grown = [extended(net, SUBNETS[name], random) for net in grown]
            row.append(mean_scores(nets + grown, np.arange(count), np.arange(count) + count)[0])
        rows.append((2 * size, *row))
    print("\nMean gdda between a net and the same net with subnets added")
    print_table(("nodes", *additions), rows)


def calibration(count, random):
    rows, pair = [], (np.array([0]), np.array([1]))
    for size in (10, 30, 50):
        found = []
        for seed in range(count):
            net = random_net(size, size, random)
            for other in (random_net(size, size, random), extended(net, SUBNETS["F"], random)):
                nets = [net_of(net), net_of(other)]
                real = scores(list(profiles(nets, 5)), *pair, 5)
                tests = significance(nets, *pair, real, max_nodes=5, draws=19, seed=seed, progress=lambda *_: None)
                found.append((real.gdda_present[0], tests[0]["gdda_present"].p <= 0.05))
        rows.append((2 * size, *np.mean(found[::2], axis=0), *np.mean(found[1::2], axis=0)))
    print("\nMean gdda_present, and the share of pairs with p ≤ 0.05")
    print_table(("nodes", "unrelated", "significant", "with F added", "significant"), rows)


if __name__ == "__main__":
    for study in (sizes, subnets, calibration):
        study(int(sys.argv[1]) if sys.argv[1:] else 100, np.random.default_rng(0))
