import numpy as np
import pytest
from scipy.stats import multivariate_t

from symbio.errors import InputError
from symbio.perturbation import diagnose, likelihood


def best(result):
    return result.candidates[0].reaction, result.candidates[0].direction


@pytest.mark.parametrize(("fold", "direction"), [(3, "down"), (0.6, "up"), (50, "down")])
def test_the_step_whose_substrate_moved_is_found(chain, fold, direction):
    result = diagnose(chain, {"A": 1.01, "B": fold, "C": 0.98, "D": 1})
    assert best(result) == ("bc", direction)
    assert [clue.species for clue in result.candidates[0].supporting] == ["B"]
    assert not result.candidates[0].opposing
    assert sum(one.probability for one in result.candidates) == pytest.approx(1)
    feed = next(one for one in result.candidates if one.reaction == "feed")
    assert "A" in [clue.species for clue in feed.opposing]


def test_one_wild_measurement_does_not_hide_the_cause(build):
    steps = {f"R{number}": f"S{number} -> S{number + 1}" for number in range(7)}
    changes = {f"S{number}": 0.4 for number in range(8)} | {"S3": 1.5}
    result = diagnose(build(feed="-> S0", drain="S7 ->", **steps), changes)
    assert best(result) == ("feed", "down")
    assert [clue.species for clue in result.candidates[0].opposing] == ["S3"]


def test_opposed_reactions_are_told_apart_only_by_a_known_direction(build):
    pathway, changes = build(kinase="A -> B", phosphatase="B -> A"), {"A": 1.5, "B": 0.5}
    first, second = diagnose(pathway, changes).candidates
    assert first.indistinguishable == (second.reaction,)
    assert first.direction != second.direction
    assert first.probability < 0.7
    assert best(diagnose(pathway, changes, direction="down")) == ("kinase", "down")
    assert best(diagnose(pathway, changes, direction="up")) == ("phosphatase", "up")


def test_the_order_of_rows_does_not_matter(chain):
    changes = {"A": 1.2, "B": 2, "D": 0.9}
    assert diagnose(chain, changes) == diagnose(chain, dict(reversed(changes.items())))


def test_a_large_pathway_is_weighed_whole(build):
    steps = {f"R{number}": f"S{number} -> S{number + 1}" for number in range(160)}
    changes = {f"S{number}": 1.0 for number in range(0, 160, 2)} | {"S120": 4}
    result = diagnose(build(feed="-> S0", drain="S160 ->", **steps), changes)
    assert best(result) == ("R120", "down")
    assert len(result.candidates) == 162


def test_the_pattern_likelihood_of_a_sure_cause_is_a_t_density():
    predicted, changes = np.float32([0.6, -0.8, 0]), np.float32([0.8, -0.6, 0])
    found = likelihood.pattern_likelihood(np.tile(predicted[:, None, None, None], (1, 1, 1, 4)), changes)[:, 0, 0, 0]
    # One dimension is the size, which is judged apart, so the tail is that of a t with one degree of freedom less.
    shapes = (1.5 * np.diag(noise**2 + (0.05 * changes) ** 2 + 2e-4) for noise in likelihood.NOISE_LEVELS)
    expected = np.array([multivariate_t(predicted, shape, df=2).logpdf(changes) for shape in shapes])
    assert found - found[0] == pytest.approx(expected - expected[0], abs=1e-3)


def test_what_cannot_be_explained_is_named(build):
    pathway = build(fixed=["X"], feed="X -> A", drain="A ->")
    assert any('left out: "X"' in note for note in diagnose(pathway, {"A": 2, "X": 3}).notes)
    assert min(diagnose(pathway, {"A": fold}).p_nothing for fold in (1, 1.01)) > 0.9
    for changes, message in (({"X": 2}, "not fixed"), ({"Q": 2}, "Q")):
        with pytest.raises(InputError, match=message):
            diagnose(pathway, changes)
    with pytest.raises(InputError, match="`direction=` cannot"):
        diagnose(pathway, {"A": 2}, direction="sideways")
