import math

import pytest

from symbio.discretization import Levels, fold_levels
from symbio.errors import InputError


def meanings(levels):
    return [levels.describe(level) for level in range(levels.count)]


def test_levels_from_edges():
    levels = Levels.from_edges([0.71, 2], "mM")
    assert meanings(levels) == ["below 0.71 mM", "0.71 to 2.0 mM", "above 2.0 mM"]
    assert [levels.level_of(value) for value in (0, 0.7, 0.71, 1.99, 2, 1e9)] == [0, 0, 1, 1, 2, 2]
    assert levels.centres[1] == pytest.approx(math.sqrt(1.42))
    assert [levels.level_of(centre) for centre in levels.centres] == [0, 1, 2]
    assert Levels.from_edges([4]).centres == (2, 8)


@pytest.mark.parametrize(
    ("edges", "middle"),
    [([1.001, 1.004], "1.001 to 1.004"), ([0.0996, 1234], "0.10 to 1200"), ([2e-9, 3.14e7], "2.0e-09 to 3.1e+07")],
)
def test_edges_are_written_with_enough_digits(edges, middle):
    assert Levels.from_edges(edges).describe(1) == middle


@pytest.mark.parametrize("edges", [[], [0, 1], [2, 1], [1, 1], [math.nan]])
def test_bad_edges(edges):
    with pytest.raises(InputError, match="positive and ascending"):
        Levels.from_edges(edges)


def test_default_fold_levels():
    levels = fold_levels()
    assert [math.log(edge) for edge in levels.edges] == pytest.approx([-1, -0.35, -0.1, 0.1, 0.35, 1])
    assert meanings(levels)[:5] == [
        "down over 2.7-fold",
        "down 1.4 to 2.7-fold",
        "down 1.1 to 1.4-fold",
        "unchanged (within 1.1-fold)",
        "up 1.1 to 1.4-fold",
    ]


@pytest.mark.parametrize("count", range(3, 16, 2))
def test_fold_levels_mirror_about_one_band_of_no_change(count):
    levels = fold_levels(count)
    assert levels.bounds(levels.baseline_level) == pytest.approx((math.exp(-0.1), math.exp(0.1)))
    assert [levels.level_of(centre) for centre in levels.centres] == list(range(count))
    assert [1 / edge for edge in reversed(levels.edges)] == pytest.approx(levels.edges)
    assert len(set(meanings(levels))) == count


@pytest.mark.parametrize(("count", "advice"), [(1, "levels=3"), (2, "levels=3"), (6, "levels=5 or 7")])
def test_fold_levels_need_a_middle(count, advice):
    with pytest.raises(InputError, match=advice):
        fold_levels(count)
