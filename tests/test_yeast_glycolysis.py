import numpy as np
import pytest

import symbio
from symbio.discretization import Levels
from symbio.measurements import match

YEAST = symbio.load("yeast_glycolysis")
TABLE = {each.name: each for each in symbio.read_measurements("yeast_glycolysis/pulse.csv").series}


def test_the_carried_levels_are_those_of_the_table():
    levels = Levels.from_edges(YEAST.level_edges)
    in_mm = {name: series.values[[0, 1, -1]] / 2 for name, series in TABLE.items()}
    expected = {(name, levels.level_of(value), step) for name in in_mm for step, value in enumerate(in_mm[name])}
    assert {each for each in YEAST.observed if each[0] != "glc_ext"} == expected


def test_every_reaction_but_the_exchanges_keeps_its_phosphate():
    counts = {1: "g6p f6p dhap gap pg3 pg2 pep glyc3p g1p t6p amp pi", 2: "fdp bpg adp", 3: "atp"}
    phosphates = {name: count for count, names in counts.items() for name in names.split()}
    unbalanced = [r.id for r in YEAST.reactions if sum(phosphates.get(s, 0) * n for s, n in r.net_changes.items())]
    assert unbalanced == ["PI_vacuole", "AMP_salvage"]


def test_the_table_is_the_published_one(public):
    files = sorted(public.glob("timecourses/yeast_pulse/*.csv"))
    source = {each.name: each for each in match(symbio.read_measurements(files), YEAST).measurements.series}
    for name, series in TABLE.items():
        assert series.values == pytest.approx(
            np.interp(series.times, source[name].times, source[name].values), rel=0.01
        )


def test_it_runs_as_it_is(cli):
    marginals = cli("abduce", "--pathway", "yeast_glycolysis", "--json").json["marginals"]
    levels = [each["level"] for each in marginals if each["species"] == "pg2"]
    assert levels[1] < levels[0]  # between 3-phosphoglycerate and PEP, which both fall
