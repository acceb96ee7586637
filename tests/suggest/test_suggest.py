import math
from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import symbio
from symbio.abduction import information, prepare
from symbio.abduction.wording import level_atom
from symbio.encoding import Encoding, RuleFile
from symbio.errors import InputError
from symbio.measurements import Measurements, read_measurements
from symbio.pathway import Pathway, Reaction, Species

NAMES = "ABCDE"
PRIOR = (1, 2, 3)
RULES = """
noisy.
conc(S,L,T) :- observed(S,L,T).
abducible(conc(S,L,T), at(S,T), L) :- species(S), level(L), step(T), not observed(S,_,T).
prior(at(S,T), L, L+1) :- abducible(_, at(S,T), L).
:- substrate(R,S,_), product(R,P,_), conc(S,L,T), conc(P,M,T), M > L.
"""


def never_uphill():
    return Encoding((RuleFile("never_uphill.lp", RULES),))


def network(links, level):
    reactions = tuple(Reaction(a + b, ((a, 1),), ((b, 1),)) for a, b in links)
    return Pathway("net", tuple(map(Species, NAMES)), reactions, observed=(("A", level, 1),))


def brute_force(links, fixed):
    """Return each free species' mutual information with the others at one step, by listing all worlds."""
    worlds = [dict(zip(NAMES, levels, strict=True)) for levels in product(range(3), repeat=len(NAMES))]
    worlds = [w for w in worlds if all(w[b] <= w[a] for a, b in links) and fixed.items() <= w.items()]

    def entropy(*names):
        weights = Counter()
        for world in worlds:
            weights[tuple(world[name] for name in names)] += math.prod(PRIOR[level] for level in world.values())
        return -sum(w / weights.total() * math.log2(w / weights.total()) for w in weights.values())

    return {a: sum(entropy(a) + entropy(b) - entropy(a, b) for b in NAMES if b != a) for a in NAMES}


@given(
    st.sets(st.sampled_from([(a, b) for a in NAMES for b in NAMES if a != b]), min_size=1, max_size=5),
    st.integers(0, 2),
)
def test_exact_gains_are_those_of_listing_all_worlds(links, level):
    result = symbio.suggest_measurement(network(sorted(links), level), encoding=never_uphill())
    steps = brute_force(links, {}), brute_force(links, {"A": level})
    assert result.exact
    assert {each.species: each.step_gains for each in result.suggestions} == {
        name: pytest.approx((steps[0][name], steps[1][name]), abs=1e-5) for name in NAMES
    }
    assert [each.gain for each in result.suggestions] == sorted(
        (each.gain for each in result.suggestions), reverse=True
    )


def test_accepted_levels_are_neither_offered_nor_informed():
    links = [("B", "C"), ("C", "D")]
    result = symbio.suggest_measurement(network(links, 1), encoding=never_uphill(), known=[level_atom("B", 1, 0)])
    first = {each.species: each.step_gains[0] for each in result.suggestions}
    assert first == pytest.approx(brute_force(links, {"B": 1}), abs=1e-5)


def test_a_shortlist_is_not_called_exact(monkeypatch):
    monkeypatch.setattr(information, "_WORK", 1)
    result = symbio.suggest_measurement(network([("B", "C"), ("C", "D")], 1), encoding=never_uphill())
    assert [each.species for each in result.suggestions if each.gain] == ["C"]
    assert not result.exact
    assert "2 were not" in result.notes[-1]


@pytest.fixture(scope="module")
def yeast():
    """Nothing is measured below the triose phosphates, nor in the trehalose cycle but at one end."""
    kept = ("g6p", "f6p", "fdp", "gap", "atp")
    series = (each for each in read_measurements("yeast_glycolysis/pulse.csv").series if each.name in kept)
    return {"pathway": symbio.load("yeast_glycolysis"), "measurements": Measurements(tuple(series)), "steps": 3}


def test_the_middle_of_an_unmeasured_stretch_tells_most(yeast):
    result = symbio.suggest_measurement(**yeast, stimulus="glc_ext", among=["glycerol", "pg2", "f26bp", "g6p"])
    best, *_, last = result.suggestions
    assert [each.species for each in result.suggestions] == ["pg2", "glycerol", "f26bp"]
    assert {"pg3", "pep"} <= set(best.informs)
    assert best.gain == pytest.approx(sum(best.step_gains), abs=1e-4)
    assert (last.gain, last.step, result.exact) == (0, None, False)
    assert 0 < best.error_removed < 1


def test_gains_are_rounded_and_none_is_a_negative_zero(yeast):
    rows = symbio.suggest_measurement(**yeast).suggestions
    gains = [gain for row in rows for gain in (row.gain, row.error_removed, *row.step_gains) if gain is not None]
    assert 0 in gains and all(math.copysign(1, gain) > 0 and gain == round(gain, 6) for gain in gains)


def test_the_pick_depends_on_what_matters(yeast):
    problem = prepare(**yeast, stimulus="glc_ext")
    picks = [symbio.suggest_measurement(problem, among=["pg2", "glycerol"], about=key) for key in ("pep", "glyc3p")]
    assert [each.suggestions[0].species for each in picks] == ["pg2", "glycerol"]


def test_refusals():
    pathway = symbio.load("ecoli_glycolysis")
    with pytest.raises(InputError, match='Did you mean "dhap"'):
        symbio.suggest_measurement(pathway, among=["dhapp"])
    with pytest.raises(InputError, match="measurements="):
        symbio.suggest_measurement(pathway, method="forecast")


def test_what_a_knowledge_base_was_told_is_no_longer_suggested(cli, tmp_path):
    assert cli("kb", "init", tmp_path / "kb", "--pathway", "ecoli_glycolysis").status == 0

    def gain():
        (found,) = cli("suggest", "--kb", tmp_path / "kb", "--among", "nadph", "--json").json["suggestions"]
        return found["step_gains"][0]

    assert gain() > 0
    assert cli("kb", "add", tmp_path / "kb", "--assume", "nadph=0@0").status == 0
    assert gain() == 0
