from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbio.graphlets import Net, compare, petri_net
from symbio.graphlets.canonical import canonical
from symbio.graphlets.significance import Rewiring, _opposites


def degrees(net):
    return Counter((node, kind) for *ends, kind in net.arcs.T.tolist() for node in ends)


@given(st.integers(0, 1000))
def test_rewiring_keeps_degrees_and_opposite_transitions(random_pathway, seed):
    rewiring = Rewiring(petri_net(random_pathway(seed, 12, regulated=True, reversible=0.4)))
    for net in rewiring.draw(2, np.random.default_rng(seed)):
        assert degrees(net) == degrees(rewiring.net)
        assert len(set(map(tuple, net.arcs[:2].T))) == net.arcs.shape[1]
        assert np.count_nonzero(_opposites(net) >= 0) >= np.count_nonzero(rewiring.opposite >= 0)
        assert set(map(tuple, net.arcs.T)) != set(map(tuple, rewiring.net.arcs.T))


def test_all_nets_with_the_degrees_are_equally_likely():
    rewiring = Rewiring(Net(3, 4, np.array([[0, 0, 1, 1, 2], [3, 4, 3, 5, 6], [1] * 5])))
    wanted = [sorted(rewiring.net.degrees[part]) for part in (slice(3), slice(3, None))]
    matrices = (np.reshape(cells, (3, 4)) for cells in product((0, 1), repeat=12))
    possible = sum([one.sum(1).tolist(), one.sum(0).tolist()] == wanted for one in matrices)
    drawn = Counter(frozenset(map(tuple, net.arcs.T)) for net in rewiring.draw(6000, np.random.default_rng(0)))
    assert len(drawn) == possible == 12
    assert list(drawn.values()) == pytest.approx([500] * 12, abs=80)


def test_symmetric_nets_have_one_canonical_form(typed):
    net = petri_net(typed("arms", *(f"Hub -> A{n}\nA{n} <-> B{n}\nHub ->" for n in range(4))))
    for seed in range(5):
        random = np.random.default_rng(seed)
        number = np.concatenate((random.permutation(net.places), net.places + random.permutation(net.transitions)))
        shuffled = Net(net.places, net.transitions, np.vstack((number[net.arcs[:2]], net.arcs[2])))
        assert np.array_equal(canonical(shuffled).arcs, canonical(net).arcs)


def test_a_copy_is_significant_and_unrelated_nets_seldom_are(random_pathway):
    same = compare(random_pathway(0, 15), random_pathway(0, 15)).pairs[0].significance
    assert [test.p for test in same.values()] == [0.01] * 3
    assert same["gdda_present"].z > 4 > -2 > same["rgf_distance"].z
    unrelated = compare([random_pathway(seed, 15) for seed in range(8)], random=19, max_nodes=4)
    assert 0.3 < np.mean([pair.significance["gdda_present"].p for pair in unrelated.pairs]) < 0.7


def test_nets_that_cannot_be_rewired_have_no_z(typed):
    test = compare(typed("a", "A -> B"), typed("b", "A + B -> C"), random=9).pairs[0].significance["gdda"]
    assert (test.sd, test.z, test.p) == (0, None, 1)


def test_the_seed_changes_only_the_random_nets(random_pathway):
    first, second = (compare(random_pathway(0), random_pathway(1), random=9, seed=seed).pairs[0] for seed in (0, 1))
    assert first[:7] == second[:7]
    assert first.significance != second.significance
