"""The SVG of a chart, against Matplotlib's own placing of the same points."""

import re
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbio.report import charts
from symbio.report.scenes import axes
from symbio.report.scenes.figure import as_figure
from symbio.report.scenes.scene import Plot
from symbio.report.scenes.svg import as_svg

TIMES = [0, 0.5, 2, 5, 30, 600]


def paths(scene, colour):
    found = ElementTree.fromstring(as_svg(scene)).iterfind(f".//{{*}}path[@stroke='{colour}']")
    return [each.get("d") for each in found]


@pytest.mark.parametrize(
    ("axis", "values"),
    [
        (axes.spanning([-3, 40]), [-3, 0, 40]),
        (axes.logarithmic([0.02, 900]), [0.02, 1, 900]),
        (axes.of_times(TIMES), TIMES),
        (axes.of_names("abc", downward=True), [0, 1, 2]),
    ],
)
def test_a_point_lies_where_matplotlib_puts_it(axis, values):
    scene = charts.sheet(Plot(axis, axis, list(charts.Pen("#123456", width=1)(values, values[::-1])), size=300 + 200j))
    figure = as_figure(scene)
    figure.set_dpi(96)
    x, y = figure.axes[0].transData.transform(np.column_stack([values, values[::-1]])).T
    (path,) = paths(scene, "#123456")
    drawn = np.array(re.findall(r"([\d.]+),([\d.]+)", path), float)
    assert drawn == pytest.approx(np.column_stack([x, scene.size.imag - y]), abs=0.06)


def test_a_line_breaks_at_a_gap_and_a_fall_to_nothing_lies_on_the_edge():
    line = charts.Pen("#123456", width=1)(range(5), [1, 2, np.nan, 1, 0])
    scene = charts.sheet(Plot(axes.spanning([0, 4]), axes.of_folds([0, 2]), list(line), size=300 + 200j))
    (path,) = paths(scene, "#123456")
    assert path.count("M") == 2 and float(path.rpartition(",")[2]) == scene.plots[0].corner.imag + 200


@given(st.lists(st.floats(-1e30, 1e30) | st.just(np.nan), min_size=1, max_size=7))
def test_an_axis_holds_its_values_and_its_ticks_say_where_they_are(values):
    known = [value for value in values if not np.isnan(value)]
    sizes = [value for value in known if value > 1e-30]
    times = [0, *sizes]
    for axis, held in ((axes.spanning(values), known), (axes.logarithmic(sizes), sizes), (axes.of_times(times), times)):
        assert all(axis.start < value < axis.end for value in held)
        assert 1 <= len(axis.ticks) <= 7
        assert all(before + 0.08 < after for before, after in pairwise(axis.shares(list(axis.ticks))))
        read = [float(label.replace("−", "-")) for label in axis.ticks.values()]
        assert axis.shares(read) == pytest.approx(axis.shares(list(axis.ticks)), abs=1e-3)


@pytest.mark.parametrize("values", [[5e-324, 1], [1e-300, 1e300]])
def test_a_logarithmic_axis_takes_a_decay_to_almost_nothing(values):
    low, high = axes.logarithmic(values).shares(values)
    assert 0 <= low < high <= 1
