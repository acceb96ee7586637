from collections import Counter
from functools import cache
from itertools import combinations, permutations, product
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbio.errors import InputError, LimitError
from symbio.graphlets import pairs
from symbio.graphlets.catalogue import catalogue
from symbio.graphlets.counting import count_orbits
from symbio.graphlets.net import CONSUMED, PRODUCED, Net


def net_of(matrix):
    place, transition = np.nonzero(matrix)
    return Net(*matrix.shape, np.array([place, transition + len(matrix), matrix[place, transition]]))


def as_dict(counts):
    return dict(zip(zip(counts.node.tolist(), counts.orbit.tolist(), strict=True), counts.count.tolist(), strict=True))


@cache
def labelled_graphlets():
    """Every numbering of every graphlet's nodes, with the orbits of its places and transitions."""
    found = {}
    for one in catalogue(read_arcs=True).graphlets:
        places, transitions = one.orbits
        for rows, columns in product(permutations(range(len(places))), permutations(range(len(transitions)))):
            matrix = tuple(tuple(one.arcs[row][column] for column in columns) for row in rows)
            orbits = (*(places[row] for row in rows), *(transitions[column] for column in columns))
            assert found.setdefault(matrix, orbits) == orbits
    return found


def brute_force(matrix, max_nodes=5):
    places, cells, counts = len(matrix), matrix.tolist(), Counter()
    for size in range(2, max_nodes + 1):
        for nodes in combinations(range(sum(matrix.shape)), size):
            induced = tuple(tuple(cells[p][t - places] for t in nodes if t >= places) for p in nodes if p < places)
            counts.update(zip(nodes, labelled_graphlets().get(induced, ()), strict=False))
    return dict(counts)


def random_matrix(seed, read_arcs):
    random = np.random.default_rng(seed)
    shape = random.integers(1, 8, 2)
    density = random.random() * random.random((shape[0], 1)) * 2
    return random.integers(1, 3 + read_arcs, shape) * (random.random(shape) < density)


@pytest.mark.parametrize(
    ("read_arcs", "graphlets", "orbits"),
    [(False, [2, 6, 23, 120], [4, 14, 72, 486]), (True, [3, 12, 74, 682], [6, 30, 254, 3048])],
)
def test_catalogue_sizes(read_arcs, graphlets, orbits):
    listed = catalogue(read_arcs=read_arcs)
    assert list(Counter(one.nodes for one in listed.graphlets).values()) == graphlets
    assert list(Counter(one.nodes for one in listed.orbits.values()).values()) == orbits
    assert list(listed.orbits) == list(range(sum(orbits)))
    assert len({row["shape"] for row in listed.rows()}) == sum(orbits)


def test_catalogue_holds_exactly_the_connected_nets():
    connected = set()
    for places, transitions in ((p, t) for p in range(1, 5) for t in range(1, 6 - p)):
        for cells in product(range(4), repeat=places * transitions):
            matrix = np.reshape(cells, (places, transitions))
            if matrix.any(axis=0).all() and np.linalg.matrix_power(matrix @ matrix.T, 3).all():
                connected.add(tuple(map(tuple, matrix.tolist())))
    assert labelled_graphlets().keys() == connected


@given(st.integers(0, 10**6), st.booleans(), st.integers(2, 5))
def test_counts_equal_brute_force(seed, read_arcs, max_nodes):
    matrix = random_matrix(seed, read_arcs)
    assert as_dict(count_orbits(net_of(matrix), max_nodes)) == brute_force(matrix, max_nodes)


@pytest.mark.parametrize("seed", range(40))
def test_counts_equal_brute_force_around_hubs_and_across_blocks(seed, monkeypatch):
    monkeypatch.setattr(pairs, "LEAST_HUB_DEGREE", 2)
    monkeypatch.setattr(pairs, "_BLOCK", 40)
    matrix = random_matrix(seed, seed % 2)
    matrix = np.hstack((matrix, matrix[:, :2]))
    assert as_dict(count_orbits(net_of(matrix))) == brute_force(matrix)


def test_counts_past_53_bits_are_exact():
    spokes = 30_001
    counts = count_orbits(net_of(np.full((1, spokes), CONSUMED)))
    assert list(counts.graphlet_counts().values()) == [comb(spokes, leaves) for leaves in (1, 2, 3, 4)]
    assert counts.count.max() == comb(spokes, 4) > 2**53


def test_two_hubs_with_many_shared_reactions():
    shared = 5000
    counts = count_orbits(net_of(np.repeat([[CONSUMED], [PRODUCED]], shared, axis=1)))
    by_shape = {catalogue().graphlets[number].describe(): n for number, n in counts.graphlet_counts().items()}
    assert by_shape["[A -> B] [A -> B] [A -> B]"] == comb(shared, 3)


def test_counts_that_could_overflow_are_refused():
    star = net_of(np.full((1, 130_000), CONSUMED))
    with pytest.raises(LimitError, match="130,000 neighbours"):
        count_orbits(star)
    assert count_orbits(star, 3).count.max() == comb(130_000, 2)


def test_other_sizes_are_refused():
    with pytest.raises(InputError, match="2 to 5 nodes"):
        catalogue(6)
    with pytest.raises(LimitError, match="limit is 200,000"):
        count_orbits(Net(200_000, 1, np.array([[0], [200_000], [CONSUMED]])))
