from dataclasses import replace
from io import BytesIO

import numpy as np

from symbio.graphlets import catalogue, compare
from symbio.pathway import load
from symbio.report.graphlets import catalogue_figure, comparison_figure


def texts(figure):
    figure.savefig(BytesIO(), format="png", dpi=20)
    return [text.get_text() for axes in figure.axes for text in (*axes.texts, *axes.get_yticklabels())]


def test_the_catalogue_shows_every_graphlet_and_orbit():
    listed = catalogue(3, read_arcs=True)
    assert {*map(str, listed.orbits), *(f"G{one.number}" for one in listed.graphlets)} <= {
        *texts(catalogue_figure(listed))
    }


def test_the_heat_map_puts_like_pathways_together():
    a, b = load("bove_example"), load("ecoli_glycolysis")
    figure = comparison_figure(compare(a, b, replace(a, name=r"$\not math$"), b))
    assert r"$\not math$" in texts(figure)
    assert np.array_equal(figure.axes[0].images[0].get_array() == 1, np.kron(np.eye(2), np.ones((2, 2))))


def test_two_pathways_show_their_orbits_and_a_search_its_neighbours():
    result = compare("bove_example", "ecoli_glycolysis", random=0, top=2)
    assert {str(one.orbit) for one in result.orbits} < set(texts(comparison_figure(result)))
    assert "No orbit differs." in texts(comparison_figure(compare("bove_example", "bove_example", random=0)))
    assert "ecoli_glycolysis" in texts(
        comparison_figure(compare("bove_example", "ecoli_glycolysis", nearest=1, random=3))
    )
