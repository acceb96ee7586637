"""The charts draw the numbers of their results."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import symbio
from symbio.report import charts
from symbio.wording.phrases import percent
from tests.report.test_page import boxes_of, words_of


@pytest.fixture(scope="module")
def ecoli():
    return symbio.load("ecoli_glycolysis")


def points_of(axes):
    return sorted(
        tuple(point) for line in axes.lines if line.get_marker() in "ox" for point in line.get_xydata().tolist()
    )


def test_a_course_has_its_interval_as_a_band(pulse):
    (axes,) = (
        one for one in symbio.plot(pulse, "courses", labels="ids").figure().axes if one.get_title("left") == "dhap"
    )
    course, corners = (
        [each for each in pulse.marginals if each.species == "dhap"],
        axes.collections[0].get_paths()[0].vertices,
    )
    assert axes.lines[1].get_ydata() == pytest.approx([each.fold for each in course])
    for each in course[1:]:
        heights = corners[corners[:, 0] == each.time, 1]
        assert (heights.min(), heights.max()) == pytest.approx(each.interval)


def test_a_change_to_the_figure_is_saved(pulse, tmp_path):
    picture = symbio.plot(pulse, "held_out")
    picture.figure().axes[0].set_xlabel("My own label")
    picture.save(tmp_path / "mine.svg")
    assert "My own label" in (tmp_path / "mine.svg").read_text("utf-8")


def test_the_held_out_chart_has_every_hidden_value(pulse):
    drawn = points_of(symbio.plot(pulse, "held_out").figure().axes[0])
    frame = pulse.held_out.to_frame().dropna()
    assert np.array(drawn) == pytest.approx(np.array(sorted(zip(frame.measured, frame.predicted, strict=True))))


def test_with_data_perturbs_main_figure_is_prediction_against_measurement(ecoli):
    result = symbio.check_perturbation(symbio.perturb(ecoli, ["PFK"], 0.5), {"f6p": 2.1, "fdp": 0.5, "pyr": 1.1})
    picture = symbio.plot(result)
    assert picture.name == "measured"
    assert np.array(points_of(picture.figure().axes[0])) == pytest.approx(
        np.array(sorted((measured, effect.estimate) for effect, measured in result.compared))
    )


def test_the_causes_and_the_two_other_outcomes_have_their_probabilities(ecoli):
    result = symbio.diagnose(ecoli, {"f6p": 2.1, "g6p": 1.8, "fdp": 0.5})
    stacks = symbio.plot(result).figure().axes[0].collections
    widths = [bar.get_extents().width for stack in stacks for bar in stack.get_paths()]
    assert widths[-2:] == pytest.approx([result.p_other, result.p_nothing]) and sum(widths) == pytest.approx(
        1, abs=0.02
    )
    best = result.candidates[0]
    assert all("✓" in words_of(boxes_of(symbio.plot(result, "map"))[clue.species]) for clue in best.supporting)


def test_every_condition_has_its_map(ecoli):
    table = pd.DataFrame(
        {"metabolite": ["g6p", "fdp", "pep"], "A fold change": [2, 3, 0.5], "B fold change": [1, 0.25, 4]}
    )
    result = symbio.abduce(ecoli, table)
    other = result.others[0].problem.experiment
    assert words_of(boxes_of(symbio.plot(result))["fdp"]).endswith("×3.00")
    assert words_of(boxes_of(symbio.plot(result, f"map:{other}:1"))["fdp"]).endswith("×0.25")


def test_a_claim_has_its_fit_and_its_place(ecoli):
    data = symbio.read_measurements("ecoli_glycolysis/pulse.csv")
    result = symbio.weigh(ecoli, data, ['activator("PK","g6p")'], stimulus="glucose")
    (claim,) = result.claims
    without, with_claim, _ = symbio.plot(result).figure().axes[0].lines
    assert (tuple(without.get_ydata()), tuple(with_claim.get_ydata())) == claim.courses[0][-2:]
    picture = symbio.plot(result, "map")
    assert words_of(boxes_of(picture)["g6p"]).endswith("would activate")
    assert f"(probability {percent(claim.probability)})".replace("<", "&lt;").replace(">", "&gt;") in picture.svg()


def test_the_robustness_map_opens_on_an_input_that_has_answers():
    result = symbio.check_robustness(symbio.load("bove_example"), simulate=False)
    source = symbio.plot(result, "map", pathway="bove_example").svg().partition("robustness to ")[2][0]
    assert any(pair.p_robust is None for pair in result.pairs)
    assert all(pair.p_robust is not None for pair in result.pairs if pair.input == source)


def test_a_cut_heat_map_keeps_the_inputs_that_matter_most_even_if_all_are_likely_robust(monkeypatch):
    monkeypatch.setattr(charts, "MOST_CELLS", 2)
    result = symbio.check_robustness(symbio.load("bove_example"), simulate=False)
    pairs = [pair._replace(p_robust=0.6 if pair.input in "DG" else 0.99) for pair in result.pairs]
    axes = symbio.plot(replace(result, pairs=tuple(pairs)), "robustness").figure().axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["D", "G"]


def test_a_cut_heat_map_of_effects_has_what_its_own_changes_move(ecoli, monkeypatch):
    monkeypatch.setattr(charts, "MOST_CELLS", 1)
    result = symbio.perturb(ecoli)
    axes = symbio.plot(result, "effects", labels="ids").figure().axes[0]
    (change,), (species,) = (
        [each.get_text() for each in labels] for labels in (axes.get_yticklabels(), axes.get_xticklabels())
    )
    own = [effect for effect in result.effects if change.startswith(f"{effect.reaction} ")]
    assert species == max(own, key=lambda effect: abs(np.log(effect.estimate))).species
