"""Explanations and findings in a biologist's words."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from symbio.abduction import abduce, derivations, explain
from symbio.abduction.facts import facts_of
from symbio.abduction.wording import level_in
from symbio.encoding import RuleFile
from symbio.errors import InputError
from symbio.measurements import read_measurements
from symbio.pathway import Pathway, Reaction, Species, load

CHAIN = Pathway(
    "chain",
    (Species("x", fixed=True), Species("a", "Alpha"), Species("b", "Beta"), Species("y", fixed=True)),
    (
        Reaction("in", (("x", 1),), (("a", 1),)),
        Reaction("R", (("a", 1),), (("b", 1),), name="Convertase"),
        Reaction("out", (("b", 1),), (("y", 1),), name="Drain"),
    ),
)


@pytest.fixture(scope="module")
def pulse():
    return abduce(load("ecoli_glycolysis"), "ecoli_glycolysis/pulse.csv", scale="relative")


def test_a_derivation_reads_as_biology_and_says_what_the_forecast_gave(pulse):
    (found,) = explain(pulse, "Dihydroxyacetone phosphate", 3).derivations
    assert str(found.sentences[0]) == (
        "Fructose 1,6-bisphosphate rose 3.8-fold (measured), so Aldolase makes Dihydroxyacetone phosphate faster."
    )
    weights = [int(w) for w in re.findall(r'forecast\("dhap",[123],3,(\d+)\)', facts_of(pulse.problem))]
    assert found.reliance.direction == "up" and found.reliance.with_rules == found.marginal.p_up
    assert found.reliance.forecast == pytest.approx(sum(weights) / 1e6, abs=1e-4)


def test_on_the_absolute_scale_it_is_the_shown_change_that_is_explained():
    result = abduce(load("ecoli_glycolysis"), "ecoli_glycolysis/pulse.csv", steps=3, top=0)
    bands, moves, checked = result.problem.changes.levels, result.problem.moves, 0
    for found in derivations(result).values():
        marginal = found.marginal
        if not any(ends[bands.level_of(marginal.fold)] == marginal.level for ends in moves(marginal.species).values()):
            continue  # the band lies across an edge between levels, and its centre on the other side
        own = (
            [s.atom for s in found.root.walk() if s.how == "assumed" and s.atom.name == "change"] if found.root else []
        )
        for atom in (
            a for a in own if (a.arguments[0].string, a.arguments[2].number) == (marginal.species, marginal.step)
        ):
            assert atom.arguments[1].number == bands.level_of(marginal.fold) - bands.count // 2
            checked += 1
    assert checked > 10


def test_a_users_rule_speaks_through_its_template_or_its_comment():
    rule = 'reaches("fdp",0,T+1) :- conc(S,2,T), applies("fdp",T), S = "amp".'
    for comment, said in (
        ("% say: {S:level T}, which drains it.", "AMP is above 2.0 mM at step 0 (inferred"),
        ("% AMP drains it.", "AMP drains it."),
    ):
        rules = ["michaelis_menten", RuleFile("mine.lp", f'{comment}\n{rule}\n:- conc("fdp",0,0).')]
        (found,) = explain(abduce(load("ecoli_glycolysis"), encoding=rules), "fdp", 1).derivations
        assert any(str(sentence).startswith(said) for sentence in found.sentences)


@pytest.mark.parametrize(
    "template, message", [("{Q} is high.", "uses Q"), ("{S:rise T}", "is no field"), ("{S.x}", "is no field")]
)
def test_a_wrong_template_is_refused_with_its_line(template, message):
    rules = RuleFile("mine.lp", f"\n% say: {template}\nreaches(S,0,T+1) :- conc(S,2,T), applies(S,T).")
    with pytest.raises(InputError, match=f"mine.lp:2:1: .*{message}"):
        abduce(load("ecoli_glycolysis"), encoding=["michaelis_menten", rules])


def test_a_change_against_the_pathway_is_a_surprise_with_its_remedies():
    def surprises(beta):
        table = pd.DataFrame({"time": [0, 1, 2], "a": [1, 3, 3], "b": beta})
        return [each for each in abduce(CHAIN, table, stimulus="a", top=0).surprises if each.probability]

    assert not surprises([1, 2, 3])
    (found,) = surprises([1, 0.5, 0.2])
    assert (found.species, found.steps) == ("b", (1, 2)) and str(found.sentence).startswith("Beta moved")
    assert [str(way).split(" than")[0] for way in found.remedies] == [
        "Drain runs faster",
        "Convertase runs more slowly",
    ]


def test_each_alternative_differs_from_the_best_in_substance(pulse):
    best, *others = ({level.cell: level.level for level in map(level_in, h.symbols)} for h in pulse.hypotheses)
    marginals = {(each.species, each.step): each for each in pulse.marginals}
    assert others
    for levels, hypothesis in zip(others, pulse.hypotheses[1:], strict=True):
        species, step, allowed, chance = hypothesis.departure
        assert levels[species, step] in allowed and abs(levels[species, step] - best[species, step]) >= 2
        assert chance == pytest.approx(sum(marginals[species, step].probabilities[level] for level in allowed))
        assert chance >= 0.1 and hypothesis.score <= pulse.hypotheses[0].score


@pytest.mark.parametrize("species", ["dhap", "e4p", "pep", "atp"])
def test_the_neighbourhood_gives_the_account_that_the_whole_pathway_gives(pulse, species):
    near = explain(pulse, species).derivations
    whole = [each for (key, _), each in derivations(pulse).items() if key == species]
    assert [each.root.atom for each in near] == [each.root.atom for each in whole]
    assert [each.sentences[:1] for each in near] == [each.sentences[:1] for each in whole]


def test_a_measurement_far_from_its_held_out_prediction_is_a_surprise():
    table = read_measurements("ecoli_glycolysis/pulse.csv")
    series = tuple(
        replace(s, values=s.values * np.where(s.times > 0, 50, 1)) if s.name == "f6p" else s for s in table.series
    )
    first = abduce(load("ecoli_glycolysis"), replace(table, series=series), scale="relative", steps=3, top=0).surprises[
        0
    ]
    assert first.species == "f6p" and "far above" in str(first.sentence)
    assert any(str(way).startswith("Phosphofructokinase runs more slowly") for way in first.remedies)
