import numpy as np
import pytest

from symbio.robustness.factoring import Pattern, factor, solve, sparsest_order


@pytest.mark.parametrize("seed", range(10))
def test_the_factors_solve_what_numpy_solves(seed):
    random = np.random.default_rng(seed)
    (rows, columns), entries, size = random.integers(15, size=(2, 40)), random.normal(size=40), 15
    pattern, places = Pattern.of(order := sparsest_order(size, rows, columns), rows, columns)
    dense, values = 8 * np.eye(size), np.bincount(places, entries, len(pattern.columns))
    np.add.at(dense, (rows, columns), entries)
    values[pattern.diagonal] += 8
    right = random.normal(size=(size, 3))
    assert factor(pattern, values, np.empty(size), 0)
    solve(pattern, values, found := right[order])
    assert found[pattern.rank] == pytest.approx(np.linalg.solve(dense, right))


def test_the_hub_of_a_star_goes_late_so_that_nothing_fills_in():
    hub, rim = np.zeros(9, int), np.arange(1, 10)
    entries = np.append(hub, rim), np.append(rim, hub)
    assert len(Pattern.of(sparsest_order(10, *entries), *entries)[0].columns) == 10 + 18
