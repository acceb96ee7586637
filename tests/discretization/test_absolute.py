from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbio.discretization import Levels, choose_baseline, discretize, discretize_changes
from symbio.errors import InputError
from symbio.measurements import Measurements, Series
from symbio.pathway import Pathway, Reaction, Species
from tests.oracles.markov_chains import as_measurements, generate


def table(*rows, unit="mM"):
    columns = (np.array(values, dtype=float) for values in rows)
    return Measurements(tuple(Series(f"m{i}", np.arange(len(v), dtype=float), v, unit) for i, v in enumerate(columns)))


@pytest.mark.parametrize("method", ["vb", "bic", "cs"])
@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_recovers_generated_levels(count, method):
    logs, states = generate(count, 25, 25, seed=count)
    result = discretize(as_measurements(logs), method=method)
    assert result.levels.count == count
    assert list(result.scores) == list(range(1, 9))
    assert np.mean([series.levels for series in result.series] == states) > 0.97


def test_a_linear_scale_takes_negative_values():
    logs, states = generate(3, 20, 20)
    result = discretize(table(*logs), log=False)
    assert result.levels.centres == pytest.approx([logs[states == level].mean() for level in range(3)], abs=0.03)
    assert result.levels.centres[0] < 0


def test_gaps_and_times_of_their_own():
    logs, states = generate(3, 20, 30)
    random = np.random.default_rng(0)
    kept = random.random(logs.shape) > 0.3
    series = (
        replace(one, times=(one.times + random.random())[keep], values=one.values[keep])
        for one, keep in zip(as_measurements(logs).series, kept, strict=True)
    )
    result = discretize(Measurements(tuple(series)))
    means = [logs[kept & (states == level)].mean() for level in range(3)]
    assert np.log(result.levels.centres) == pytest.approx(means, abs=0.05)


def test_replicates_unit_order_and_seed_change_nothing():
    measurements = as_measurements(generate(3, 8, 12)[0])
    plain = discretize(measurements)
    first, *others = measurements.series
    repeated = replace(first, times=first.times.repeat(2), values=np.outer(first.values, [0.9, 1.1]).ravel())
    micromolar = [replace(one, values=one.values * 1000, unit="µM") for one in reversed(others)]
    varied = discretize(Measurements((repeated, *micromolar)), seed=9)
    assert varied.levels.edges == pytest.approx(plain.levels.edges)
    assert sorted(found[:4] for found in varied.observations) == sorted(found[:4] for found in plain.observations)


def test_a_fixed_count_gives_the_levels_that_choosing_it_would():
    measurements = as_measurements(generate(3, 8, 12)[0])
    assert discretize(measurements, levels=3).levels == discretize(measurements).levels
    assert discretize(measurements, min_levels=5).levels.count >= 5


@given(
    st.lists(
        st.lists(st.sampled_from([1e-4, 0.5, 0.51, 2, 7e4]) | st.floats(0.01, 99), min_size=1, max_size=9),
        min_size=1,
        max_size=3,
    ),
    st.none() | st.integers(1, 10),
    st.booleans(),
)
def test_any_small_table_gets_ordered_levels(rows, count, log):
    result = discretize(table(*rows), levels=count, log=log, steps=4)
    levels = result.levels
    assert count in (None, levels.count)
    assert [levels.level_of(centre) for centre in levels.centres] == list(range(levels.count))
    assert len({levels.describe(level) for level in range(levels.count)}) == levels.count
    for found in result.observations:
        first, last = result.windows[found.step]
        assert found.value == pytest.approx(np.mean(rows[int(found.species[1:])][int(first) : int(last) + 1]))
        assert found.level == sum(found.value >= edge for edge in levels.edges)


def test_differences_within_measurement_error_make_no_levels():
    assert discretize(table([1.0] * 30, [1.01] * 30)).levels.count == 1
    assert discretize(table([1.0] * 30, [1.5] * 30)).levels.count == 2


def test_levels_without_data_are_said_to_be_assumed():
    result = discretize(table([2, 2, 2]), levels=3)
    assert {found.level for found in result.observations} == {1}
    assert "assumed" in result.notes[-1]


def test_a_best_count_at_the_limit_is_noted():
    assert "the most that were tried" in discretize(as_measurements(generate(10, 20, 40)[0])).notes[-1]


def test_a_zero_is_lowest_on_a_log_scale():
    result = discretize(table([0, 1, 1.1, 9, 10]), levels=2)
    assert [found.level for found in result.observations] == [0, 0, 0, 1, 1]
    assert result.notes


def test_given_levels_convert_the_data():
    result = discretize(table([100, 900, 5000], unit="µM"), levels=Levels.from_edges([0.7, 2], "mM"))
    assert [found[3:] for found in result.observations] == [(0, pytest.approx(0.1)), (1, pytest.approx(0.9)), (2, 5)]


def test_both_scales_can_share_steps():
    measurements = as_measurements(generate(3, 5, 30)[0])
    changes = discretize_changes(measurements, choose_baseline(measurements), steps=4)
    result = discretize(measurements, time_steps=changes.time_steps)
    assert [found[:3] for found in result.observations] == [found[:3] for found in changes.observations]


@pytest.mark.parametrize(("unit", "placed"), [("µM", [("R", "m0", 1, 8.0)]), (None, []), ("µmol/gDW", [])])
def test_km_is_placed_only_in_a_unit_that_converts(unit, placed):
    pathway = Pathway("toy", (Species("m0"),), (Reaction("R", (("m0", 1),), km=(("m0", 0.008),)),), unit="mM")
    result = discretize(table([1, 1.1, 9, 10], unit=unit), levels=2).with_km(pathway)
    assert list(result.km) == placed
    assert any("Km" in note for note in result.notes) != bool(placed)


@pytest.mark.parametrize(
    ("measurements", "options", "message"),
    [
        (Measurements(()), {}, "no values"),
        (table([1, 2]), {"levels": 0}, "at least 1"),
        (table([1, 2]), {"method": "aic"}, 'one of "vb"'),
        (table([1, 2, 3]), {"steps": 1}, "steps=2"),
        (table([1, 2], unit=None), {"levels": Levels.from_edges([1], "mM")}, "unit="),
        (Measurements(table([1]).series + table([1], unit="peak area").series), {}, 'scale="relative"'),
    ],
)
def test_bad_input(measurements, options, message):
    with pytest.raises(InputError, match=message):
        discretize(measurements, **options)


def test_smoothing_finds_more_true_levels_and_rounds_their_mean():
    logs, states = generate(4, 30, 30)
    plain, smooth = (discretize(as_measurements(logs), levels=4, smooth=flag) for flag in (False, True))
    right = [np.mean([series.levels for series in result.series] == states) for result in (plain, smooth)]
    assert right[1] > right[0] > 0.9
    for found in smooth.observations:
        series = smooth.series[int(found.species[1:])]
        assert abs(found.level - series.levels[series.steps == found.step].mean()) <= 0.5


def test_a_path_or_a_data_frame_serves_as_the_table():
    frame = pd.DataFrame({"time": [0, 1, 2, 3], "g6p (mM)": [1.0, 1.1, 9.0, 9.5]})
    assert [each.level for each in discretize(frame, levels=2).observations] == [0, 0, 1, 1]
    assert discretize("ecoli_glycolysis/pulse.csv", levels=3).levels.count == 3


def test_values_whose_squares_overflow_are_refused_on_a_linear_scale():
    with pytest.raises(InputError, match="only on a log scale"):
        discretize(pd.DataFrame({"time": [0, 1, 2], "a (mM)": [1e300, 3e300, 5e300]}), log=False)
