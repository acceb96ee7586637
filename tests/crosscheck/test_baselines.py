from dataclasses import replace

import pandas as pd

import symbio
from symbio.abduction.wording import level_atom
from symbio.crosscheck.baselines import resting_on_assumptions
from symbio.pathway import Pathway, Reaction, Species

STEPS = [Reaction(a + b, ((a, 1),), ((b, 1),), reversible=True) for a, b in ("AB", "BC", "CD")]
DATA = pd.DataFrame({"time (s)": [0, 5, 20], "A (mM)": [0.2, 0.5, 0.4], "B (mM)": [3, 3.3, 3.5]})


def pool(**initial):
    return Pathway("pool", tuple(Species(key, initial=initial.get(key)) for key in "ABCD"), tuple(STEPS), unit="mM")


def test_only_levels_that_a_changed_baseline_moves_are_named():
    """The oracle abduces again, with the one baseline a fifth lower and a fifth higher."""
    edge = symbio.abduction.prepare(pool(), DATA, scale="absolute").levels.edges[0]
    for start, rests in ((edge, True), (edge * 100, False)):
        problem = symbio.abduction.prepare(pool(C=start, D=start), DATA, scale="absolute")
        own = [one for one in resting_on_assumptions(problem, (), []) if one.species == one.baseline == "C"]
        again = (symbio.abduce(pool(C=start * x, D=start), DATA, scale="absolute").marginals for x in (0.8, 1.2))
        levels = {next(one.level for one in each if (one.species, one.step) == ("C", 0)) for each in again}
        assert (len(levels) > 1) == any(0 in one.steps for one in own) == rests


def test_an_accepted_fact_that_follows_the_bulk_of_a_closed_pool_comes_first():
    fact = level_atom("C", 1, 2)
    result = symbio.cross_check(pool(C=0.001, D=500), DATA, scale="absolute", known=[fact])
    first = result.reliances[0]
    assert (first.species, first.baseline, first.source) == ("C", "D", "initial concentration")
    assert first.accepted == (str(fact),)
    assert result.to_dict()["assumed_baselines"][0]["p_robust"] < 0.5


def test_fold_changes_rest_on_nothing_assumed_when_time_0_was_measured():
    assert symbio.cross_check(pool(C=1, D=500), DATA, scale="relative").reliances == ()
    heavy = pool(A=0.01, B=500, C=0.01, D=0.01)
    late = symbio.cross_check(replace(heavy, unit=None), DATA.assign(**{"time (s)": [2, 5, 20]}), scale="relative")
    assert {(one.baseline, one.source) for one in late.reliances} == {("B", "first time point")}
