from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbio.pathway import Pathway, Reaction, Species, load
from symbio.report.colours import DOWN_TO_UP, LOW_TO_HIGH, SENSITIVE_TO_ROBUST
from symbio.report.scenes.svg import as_svg
from tests.oracles.maps import crossings, draw, overlaps


def step(key, substrates, products, **rest):
    return Reaction(key, tuple((s, 1) for s in substrates), tuple((p, 1) for p in products), **rest)


def chain(count):
    names = [f"link_{n}" for n in range(count)]
    steps = (step(f"v{n}", [a], [b]) for n, (a, b) in enumerate(pairwise(names)))
    return Pathway("chain", tuple(map(Species, names)), tuple(steps))


@pytest.mark.parametrize(
    ("name", "column", "most_crossings"),
    [
        ("ecoli_glycolysis", "glucose g6p f6p fdp gap pg3 pep pyr accoa", 3),  # 1 to 3, by the processor's rounding
        ("yeast_glycolysis", "glc_ext glc g6p f6p fdp gap bpg pg3 pg2 pep pyr acald etoh", 0),
    ],
)
def test_glycolysis_runs_straight_down(name, column, most_crossings):
    pathway = load(name)
    drawing = draw(pathway)
    for above, below in pairwise(drawing.places[key] for key in column.split()):
        assert above.real == below.real and above.imag < below.imag
    assert set(drawing.network.aside) == pathway.currency
    assert crossings(drawing) <= most_crossings
    assert not overlaps(drawing)


def test_any_long_run_goes_straight_down():
    drawing = draw(chain(7))
    assert len({drawing.places[f"link_{n}"].real for n in range(7)}) == 1


def test_a_tree_is_drawn_with_no_crossing():
    steps = tuple(step(f"v{n}", [f"s{n // 2}"], [f"s{n}"]) for n in range(2, 20))
    drawing = draw(Pathway("tree", tuple(Species(f"s{n}") for n in range(1, 20)), steps))
    assert crossings(drawing) == 0


@st.composite
def pathways(draw):
    names = draw(
        st.lists(
            st.text(min_size=1, max_size=30) | st.sampled_from(["atp", "adp"]), min_size=1, max_size=7, unique=True
        )
    )
    some = st.lists(st.sampled_from(names), max_size=3, unique=True)
    spot = st.tuples(st.integers(0, 5), st.integers(0, 5)) if draw(st.booleans()) else st.none()
    reactions = [
        step(f"v{n}", draw(some), draw(some), reversible=draw(st.booleans()), inhibitors=tuple(draw(some)))
        for n in range(draw(st.integers(0, 5)))
    ]
    return Pathway("any", tuple(Species(name, position=draw(spot)) for name in names), tuple(reactions))


@settings(max_examples=25)
@given(pathways())
def test_a_small_pathway_is_drawn_whole_with_no_overlap(pathway):
    drawing = draw(pathway)
    scene = drawing.scene(0)
    assert sorted(drawing.species) == sorted(pathway.species_index)
    assert len(ElementTree.fromstring(as_svg(scene)).findall(".//*[@class='species']")) == len(pathway.species)
    assert all(0 < at.real < scene.size.real and 0 < at.imag < scene.size.imag for at in drawing.places.values())
    assert not overlaps(drawing)


def test_the_sources_coordinates_are_kept():
    spots = [(0, 0), (200, 0), (200, 100), (0, 300)]
    pathway = chain(4)
    pathway = replace(
        pathway, species=tuple(replace(s, position=at) for s, at in zip(pathway.species, spots, strict=True))
    )
    drawing = draw(pathway)
    first, *rest = (drawing.places[key] for key in pathway.species_index)
    factors = [(at - first) / complex(*spot) for at, spot in zip(rest, spots[1:], strict=True)]
    assert factors == pytest.approx([abs(factors[0])] * 3)
    assert "source's" in drawing.remark


def test_a_large_pathway_shows_a_neighbourhood_and_says_so():
    drawing = draw(chain(400), focus={"link_200": 1, "link_206": 1})
    assert {f"link_{n}" for n in range(200, 207)} <= set(drawing.species)
    assert f"{len(drawing.species)} of 400 species" in drawing.remark
    assert "(a part)" in as_svg(drawing.scene(0))


def test_a_kegg_map(public):
    drawing = draw(load(public / "kegg/kgml/eco00010.xml"))
    assert drawing.network.from_source
    assert ">pyruvate<" in as_svg(drawing.scene(0))
    assert not overlaps(drawing)


@pytest.mark.parametrize("ramp", [DOWN_TO_UP[:4], DOWN_TO_UP[:2:-1], LOW_TO_HIGH[::-1], SENSITIVE_TO_ROBUST[:5]])
def test_lightness_alone_orders_each_ramp(ramp):
    greys = [sum(w * c for w, c in zip((0.21, 0.72, 0.07), bytes.fromhex(colour[1:]), strict=True)) for colour in ramp]
    assert all(dark + 10 < light for dark, light in pairwise(greys))
