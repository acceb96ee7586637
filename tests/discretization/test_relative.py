import numpy as np
import pandas as pd
import pytest

from symbio.discretization import choose_baseline, discretize_changes
from symbio.errors import InputError
from symbio.measurements import Measurements, Series, read_baseline, read_measurements


def series(name, points, unit="mM", experiment=""):
    times, values = np.array(points, dtype=float).T
    return Series(name, times, values, unit, experiment)


def table(*all_series):
    return Measurements(all_series)


def folds(result, name):
    return {result.times[found.step]: found.value for found in result.observations if found.species == name}


PULSE = table(
    series("rows", [(-10, 1), (0, 3), (5, 4), (9, 1)]),
    series("file", [(5, 4), (9, 8)]),
    series("model", [(5, 4), (9, 8)]),
    series("first", [(5, 3), (5, 5), (9, 8)]),
)
SOURCES = {
    "baseline": table(series("rows", [(0, 99)]), series("file", [(0, 400), (0, 600)], "µM")),
    "initial": {"rows": 99, "file": 99, "model": 0.016},
    "initial_unit": "M",
}


def test_a_series_that_starts_late_is_measured_at_its_first_time_too():
    data = table(series("early", [(1, 2), (5, 4), (9, 8)]), series("late", [(5, 3), (9, 30)]))
    result = discretize_changes(data, choose_baseline(data))
    assert folds(result, "early") == {1: 1, 5: 2, 9: 4} and folds(result, "late") == {1: 1, 5: 1, 9: 10}


def test_each_metabolite_takes_the_first_source_that_it_has():
    baseline = choose_baseline(PULSE, **SOURCES)
    assert [(value.value, value.source) for value in baseline.values] == [
        (2, "time 0"),
        (0.5, "baseline file"),
        (16, "initial concentration"),
        (4, "first time point"),
    ]
    result = discretize_changes(PULSE, baseline)
    assert folds(result, "rows") == {0: 1, 5: 2, 9: 0.5}
    assert folds(result, "file") == {0: 1, 5: 8, 9: 16}
    assert folds(result, "model") == {0: 1, 5: 0.25, 9: 0.5}
    assert folds(result, "first") == {0: 1, 5: 1, 9: 2}
    assert [found.level for found in result.observations[:3]] == [3, 5, 1]
    assert any("first time point is the baseline of first," in note for note in result.notes)


def test_a_stimulus_refuses_the_first_time_point():
    with pytest.raises(InputError, match=r'No baseline for first: .* "glc".*`baseline=`'):
        choose_baseline(PULSE, **SOURCES, stimulus="glc")


@pytest.mark.parametrize(("unit", "initial_unit"), [(None, "mM"), ("mM", None), (None, None), ("µmol/gDW", "mM")])
def test_initial_concentrations_need_the_datas_unit(unit, initial_unit):
    baseline = choose_baseline(table(series("a", [(5, 4)], unit)), initial={"a": 1}, initial_unit=initial_unit)
    assert baseline.values[0].source == "first time point"


def test_a_baseline_in_another_kind_of_unit_is_refused():
    with pytest.raises(InputError, match="one unit"):
        choose_baseline(PULSE, baseline=table(series("file", [(0, 1)], "peak area")))


def test_a_first_time_point_that_all_share_is_step_zero():
    late = table(series("a", [(100, 4), (110, 8)]))
    assert folds(discretize_changes(late, choose_baseline(late)), "a") == {100: 1, 110: 2}


def test_experiments_keep_their_own_baselines():
    both = table(*(series("a", [(5, 4)], experiment=name) for name in ("wild", "mutant", "third")))
    given = table(series("a", [(0, 1)], experiment="wild"), series("a", [(0, 8)], experiment="mutant"))
    assert [value.value for value in choose_baseline(both, baseline=given).values] == [1, 8, 4]


def test_the_baseline_counts_among_the_steps_and_is_never_pooled():
    long = table(series("a", [(time, 1 + max(time, 0)) for time in range(-3, 40)]))
    result = discretize_changes(long, choose_baseline(long), steps=3)
    assert len(result.times) == 3
    assert (result.windows[0], result.windows[1][0]) == ((-3, 0), 1)
    assert result.observations[0][2:] == (0, 3, 1)


@pytest.mark.parametrize("before", [0, -1.7])
def test_a_rise_from_nothing_is_a_rise(before):
    rising = table(series("a", [(0, before), (1, 2), (2, 8)]))
    result = discretize_changes(rising, choose_baseline(rising))
    assert [np.sign(found.level - 3) for found in result.observations] == [0, 1, 1]
    assert result.notes


def test_a_baseline_alone():
    still = table(series("a", [(0, 2)]))
    assert folds(discretize_changes(still, choose_baseline(still)), "a") == {0: 1}


def test_a_failed_measurement_is_no_baseline():
    failed = table(series("a", [(0, -999), (1, 2), (2, 8)]))
    assert choose_baseline(failed).values[0][2:] == (2, "mM", "first time point")
    rescued = choose_baseline(failed, initial={"a": 4}, initial_unit="mM")
    assert folds(discretize_changes(failed, rescued), "a") == {0: 1, 1: 0.5, 2: 2}
    with pytest.raises(InputError, match="no usable baseline"):
        late = table(series("a", [(1, 2)]))
        discretize_changes(late, choose_baseline(late, baseline=table(series("a", [(0, -999)]))))


def test_zeros_against_a_baseline_from_elsewhere():
    data = table(series("gone", [(1, 0), (2, 0)]), series("new", [(1, 0), (2, 6)]), series("never", [(1, 0)]))
    result = discretize_changes(
        data, choose_baseline(data, initial={"gone": 1, "new": 0}, initial_unit="mM", stimulus="s")
    )
    assert (folds(result, "gone"), folds(result, "new")) == ({0: 1, 1: 0.1, 2: 0.1}, {0: 1, 1: 1, 2: 10})
    assert any('"never"' in note for note in result.notes)


def test_logarithms_are_undone_before_dividing():
    logged = read_measurements(pd.DataFrame({"time": [0, 1], "a (log2)": [-1, 2], "b (log2)": [None, 2]}))
    baseline = choose_baseline(logged, baseline=read_baseline(pd.DataFrame({"b (log2)": [3]})))
    result = discretize_changes(logged, baseline)
    assert (folds(result, "a"), folds(result, "b")) == ({0: 1, 1: 8}, {0: 1, 1: 0.5})
