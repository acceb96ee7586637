import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import symbio
from symbio.abduction import prepare
from symbio.abduction.facts import facts_of
from symbio.abduction.preparation import without
from symbio.crosscheck.recovery import METHODS, Comparison, Reading, score, scores, verdict
from symbio.errors import InputError
from symbio.linear_response.forecast import kinetic, pulse
from symbio.measurements import Measurements, Series
from symbio.pathway import Pathway, Reaction, Species

TIMES = np.array([0.0, 1, 2])
COURSES = {"A": [1, 5, 4], "B": [2, 4, 6], "C": [0.3, 0.2, 0.3], "D": [8, 8, 20]}


def chain(*names):
    reactions = [Reaction(f"{a}_{b}", ((a, 1),), ((b, 1),), km=((a, 1.0),)) for a, b in pairwise(names)]
    ends = Reaction("in", (), ((names[0], 1),)), Reaction("out", ((names[-1], 1),))
    return Pathway("chain", tuple(map(Species, names)), (*reactions, *ends), unit="mM")


def table(courses, experiment=""):
    return tuple(Series(name, TIMES, np.array(values, float), "mM", experiment) for name, values in courses.items())


CHAIN, DATA = chain("A", "B", "C", "D"), Measurements(table(COURSES))


@pytest.mark.parametrize(
    "settings", [{"scale": "relative"}, {"scale": "absolute"}, {"encoding": "michaelis_menten"}], ids=str
)
def test_a_hidden_metabolite_leaks_into_no_fact_of_any_experiment(settings):
    def hidden(values):
        courses = COURSES | {"C": values}
        problem = prepare(CHAIN, Measurements(table(courses, "one") + table(courses, "two")), **settings)
        return problem, without(problem, {"C"})

    (full, first), (other, second) = hidden([0.3, 0.2, 0.3]), hidden([90, 700, 0.001])
    assert facts_of(full) != facts_of(other)
    assert (facts_of(first), first.levels) == (facts_of(second), second.levels)


def test_hiding_is_abduction_without_the_column():
    result = symbio.cross_check(CHAIN, DATA, scale="relative", stimulus="A")
    rest = Measurements(table({name: values for name, values in COURSES.items() if name != "C"}))
    plain = symbio.abduce(CHAIN, rest, scale="relative", stimulus="A", top=0)
    expected = [each.estimate for each in plain.marginals if each.species == "C" and each.step]
    rows = [row for row in result.rows() if row["species"] == "C"]
    assert result.hidden == ("B", "C", "D")
    assert [row["abduced"] for row in rows] == pytest.approx(expected)
    assert [row["measured"] for row in rows] == pytest.approx([2 / 3, 1])
    assert [row["nearest_measured"] for row in rows] == pytest.approx([math.sqrt(2 * 1), math.sqrt(3 * 2.5)])
    assert result.overall["no_change"][:5] == (6, 4, 0.5, 2 / 6, 2 / 6)


def test_a_baseline_file_serves_each_turn():
    later = Measurements(tuple(replace(each, times=TIMES[1:], values=each.values[1:]) for each in DATA.series))
    baseline = {name: values[0] for name, values in COURSES.items()}
    given = symbio.cross_check(CHAIN, later, baseline=baseline, scale="relative", stimulus="A")
    assert given.rows() == symbio.cross_check(CHAIN, DATA, scale="relative", stimulus="A").rows()


def test_species_that_share_a_column_are_hidden_together():
    data = Measurements(table({"A": [1, 5, 4], "pool": [2, 1, 0.5]}))
    result = symbio.cross_check(CHAIN, data, name_map={"pool": ["C", "D"]}, scale="relative", stimulus="A")
    assert [row["nearest_measured"] for row in result.rows()] == pytest.approx([5, 4, 5, 4])


def test_currency_is_no_short_cut_to_the_nearest():
    pathway = chain("A", "B", "C", "D")
    kinase = Reaction("kinase", (("A", 1), ("atp", 1)), (("B", 1),))
    other = Reaction("other", (("D", 1), ("atp", 1)))
    pathway = replace(
        pathway, species=(*pathway.species, Species("atp")), reactions=(*pathway.reactions, kinase, other)
    )
    data = Measurements(table({"A": [1, 5, 4], "C": [1, 2, 3], "D": [1, 7, 7], "atp": [1, 0.5, 0.5]}))
    rows = symbio.cross_check(pathway, data, scale="relative").rows()
    assert [row["nearest_measured"] for row in rows if row["species"] == "A"] == pytest.approx([2, 3])


def test_groups_hide_every_metabolite_once_in_fewer_turns():
    turns = []
    result = symbio.cross_check(CHAIN, DATA, scale="relative", groups=2, progress=lambda *turn: turns.append(turn))
    assert (result.hidden, len(result.comparisons), turns) == (("A", "B", "C", "D"), 8, [(1, 2), (2, 2)])


def test_a_large_pathway_is_hidden_in_groups_by_default_and_says_so(monkeypatch):
    monkeypatch.setattr("symbio.crosscheck.abduction._CELL_TURNS", 3 * len(TIMES) * len(CHAIN.species))
    monkeypatch.setattr("symbio.crosscheck.abduction._FEWEST_TURNS", 2)
    result = symbio.cross_check(CHAIN, DATA, scale="relative")
    assert result.hidden == ("A", "B", "C", "D") and any("in 3 groups" in note for note in result.notes)


def test_turns_share_the_runs_of_the_network_that_hide_the_same_groups(monkeypatch):
    runs, run = [], pulse._run_network
    monkeypatch.setattr(pulse, "_run_network", lambda *given: runs.append(1) or run(*given))
    monkeypatch.setattr(kinetic, "_WORK", 0)
    courses = {name: [1, 1.5 + number, 2] for number, name in enumerate("ABCDEFGH")}
    pathway, settings = chain(*courses), {"scale": "relative", "stimulus": "A"}
    result = symbio.cross_check(pathway, Measurements(table(courses)), groups=3, **settings)
    assert len(runs) == 3 + 3

    pulse._mixtures.cache_clear()
    rest = Measurements(table({name: values for name, values in courses.items() if name not in "DG"}))
    plain = symbio.abduce(pathway, rest, top=0, **settings)
    expected = [each.estimate for each in plain.marginals if each.species in "DG" and each.step]
    assert [row["abduced"] for row in result.rows() if row["species"] in "DG"] == pytest.approx(expected)


def test_scores():
    up, down, same = Reading(2, 2.0, 0.7), Reading(0, 0.5, -0.7), Reading(1, 1.0, 0.0)
    found = score([(up, up), (up, down), (down, Reading()), (same, same), (up, Reading(1, 1.0, 0.01))])
    assert found == pytest.approx((5, 4, 2.5 / 4, 2 / 5, 2 / 5, math.sqrt(2), 4 / 5, None))


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (Measurements(table({"B": [1, 2, 3]})), {}, "nothing to hide"),
        (DATA, {"fold": 3}, "stimulus="),
        (DATA, {"fold": 3, "start": 0, "stimulus": "A"}, "either"),
        (DATA, {"start": 0}, "rate laws"),
    ],
)
def test_refusals_name_the_cause(data, options, cause):
    with pytest.raises(InputError, match=cause):
        symbio.cross_check(CHAIN, data, scale="relative", **options)


def test_given_levels_and_a_knowledge_base(cli, tmp_path):
    plain = cli("crosscheck", "--pathway", "ecoli_glycolysis", "--json").json
    # Only g6p, pep and pyr are at level 2, and all six start where they end.
    assert [row["measured_level"] for row in plain["values"]] == [2, 0, 0, 0, 2, 2]
    assert plain["overall"]["no_change"]["level"] == 1
    assert cli("kb", "init", tmp_path / "kb", "--pathway", "ecoli_glycolysis").status == 0
    assert cli("kb", "enhance", tmp_path / "kb").status == 0
    stored = cli("crosscheck", "--kb", tmp_path / "kb", "--json").json
    assert stored["overall"] == plain["overall"]
    assert any("left out" in note for note in stored["notes"])


@pytest.mark.parametrize(
    ("guesses", "outcome"), [([1, -1, 1, -1], "better"), ([3, -4, 5, -4], "worse"), ([1, -3, 1, -3], "undecided")]
)
def test_the_verdict_goes_by_the_error_and_not_by_the_direction(guesses, outcome):
    def reading(change):
        return Reading(0, math.exp(change), change)

    comparisons = [
        Comparison(name, 1, 1.0, reading(truth), dict(zip(METHODS, map(reading, (guess, 0, 9, 9)), strict=True)), None)
        for name, truth, guess in zip("ABCD", [1, -1, 1, -1], guesses, strict=True)
    ]
    assert scores(comparisons)["abduced"].direction == 1
    assert verdict(comparisons)[:2] == (outcome, "no_change")
