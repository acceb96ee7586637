import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbio.discretization.time_steps import choose_time_steps


def test_few_times_are_each_a_step():
    steps = choose_time_steps([(np.array([-5.0, 0, 30]), np.zeros(3)), (np.array([0.5, 30]), np.zeros(2))], 4)
    assert steps.times == (-5, 0, 0.5, 30)
    assert steps.spacing == "sampled"


def test_windows_align_with_the_changes():
    times = np.arange(1.0, 61)
    values = np.array([0.0, 4, 1, 5])[np.searchsorted([10.5, 30.5, 50.5], times)]
    steps = choose_time_steps([(times, values)], 4)
    assert steps.windows == ((1, 10), (11, 30), (31, 50), (51, 60))
    assert (steps.times, steps.spacing) == ((5, 20, 40, 55), "linear")


def test_a_pulse_sampled_densely_at_first_is_pooled_in_log_time():
    times = np.geomspace(0.1, 1000, 40)
    steps = choose_time_steps([(times, np.log(times))], 4)
    assert steps.spacing == "log"
    assert np.bincount(steps.step_of(times)).tolist() == [10, 10, 10, 10]


def test_real_timestamps_count_and_row_numbers_do_not():
    times = np.array([1.0, 2, 3, 4, 5, 6, 100, 101])
    assert choose_time_steps([(times, np.ones(8))], 2).windows == ((1, 6), (100, 101))


def test_unsampled_times_keep_their_side_of_zero():
    steps = choose_time_steps([(np.array([-10.0, 1, 2]), np.zeros(3))], 3)
    assert steps.step_of(np.array([-99, 0, 0.1, 1.4, 1.6, 99])).tolist() == [0, 0, 1, 1, 2, 2]


@given(st.lists(st.sets(st.integers(-40, 400), min_size=1, max_size=30), min_size=1, max_size=4), st.integers(2, 12))
def test_steps_cover_the_times_in_order(table, most):
    series = [(np.array(sorted(times)) / 4, np.sin(sorted(times))) for times in table]
    steps = choose_time_steps(series, most)
    sampled = np.unique(np.concatenate([times for times, _ in series]))
    assert min(2, len(sampled)) <= len(steps.times) <= most
    for step, (first, last) in enumerate(steps.windows):
        inside = sampled[steps.step_of(sampled) == step]
        assert (inside[0], inside[-1]) == (first, last)
        assert steps.times[step] in inside
        assert not first <= 0 < last


@pytest.mark.parametrize("most", [2, 3, 7, 10])
def test_an_even_ramp_uses_every_step(most):
    times = np.arange(1.0, 12)
    assert len(choose_time_steps([(times, times)], most).times) == most


def test_one_large_late_swing_does_not_take_the_steps_from_early_changes():
    times = np.geomspace(0.1, 300, 30)
    early = [(times, 0.1 * np.sin(np.log(times) + shift)) for shift in range(5)]
    assert choose_time_steps([*early, (times, -times / 50)], 6).spacing == "log"
