import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from symbio.errors import InputError
from symbio.learned import shipped_file
from symbio.pathway import Pathway, Reaction, Species, load
from symbio.robustness import Model, predict_robustness

SHIPPED = shipped_file("robustness")


def by_pair(result):
    return {(pair.input, pair.output): pair.p_robust for pair in result.pairs}


def without_amounts(pathway):
    return replace(pathway, species=tuple(replace(one, initial=None) for one in pathway.species))


def chain(length, reversible=False):
    steps = tuple(Reaction(f"R{n}", ((f"S{n}", 1),), ((f"S{n + 1}", 1),), reversible) for n in range(length - 1))
    return Pathway("chain", tuple(Species(f"S{n}") for n in range(length)), steps)


def test_the_features_are_those_that_the_shipped_weights_learned():
    """These figures change only with the weights. If a change of code moves them, train again."""
    found = by_pair(predict_robustness(without_amounts(load("bove_example"))))
    assert [found[tuple(pair)] for pair in ("AB", "CF", "AH", "GH", "CC")] == pytest.approx(
        [0.4878, 0.2456, 0.8142, 0.3739, 0.0972], abs=2e-3
    )
    with_amounts = by_pair(predict_robustness(load("bove_example"), explain=False))
    assert [with_amounts[tuple(pair)] for pair in ("AB", "CF", "AH")] == pytest.approx([0.35, 0.23, 0.83], abs=0.01)
    assert SHIPPED.stat().st_size < 5e6


def test_a_closed_pool_follows_its_input_and_an_open_one_forgets_it():
    closed = chain(3, reversible=True)
    flows = Reaction("in", products=(("S0", 1),)), Reaction("out", substrates=(("S2", 1),))
    opened = replace(closed, reactions=closed.reactions + flows)
    assert by_pair(predict_robustness(closed))["S0", "S2"] < 0.5 < by_pair(predict_robustness(opened))["S0", "S2"]


@pytest.mark.parametrize("seed", range(8))
def test_neither_the_order_of_the_file_nor_a_written_direction_matters(random_pathway, seed):
    pathway = random_pathway(seed)
    if seed % 2:
        species = (replace(one, initial=[None, 0, 1, 20][row % 4]) for row, one in enumerate(pathway.species))
        pathway = replace(pathway, species=tuple(species))
    turned = [replace(one.turned() if one.reversible else one, id=f"{one.id}'") for one in pathway.reactions]
    other = replace(pathway, species=pathway.species[::-1], reactions=tuple(turned[::-1]))
    assert sorted(predict_robustness(other).pairs) == sorted(predict_robustness(pathway).pairs)


def test_one_input_gets_the_same_answer_as_among_all():
    pathway = load("ecoli_glycolysis")
    every, one = by_pair(predict_robustness(pathway)), by_pair(predict_robustness(pathway, "pep"))
    assert one == pytest.approx({pair: p for pair, p in every.items() if pair[0] == "pep"}, abs=2e-4)


def test_the_groups_in_which_members_and_inputs_run_do_not_matter(monkeypatch):
    together = by_pair(predict_robustness("bove_example", explain=False))
    monkeypatch.setattr("symbio.robustness.inference._NODES_AT_ONCE", 30)
    monkeypatch.setattr("symbio.robustness.courses._PAIRS_AT_ONCE", 200)
    assert by_pair(predict_robustness("bove_example", explain=False)) == pytest.approx(together, abs=2e-4)


def test_only_the_structure_gives_certainty():
    pathway = replace(chain(3), species=(Species("S0", fixed=True), Species("S1"), Species("S2")))
    found = {pair[:2]: pair[2:4] for pair in predict_robustness(pathway).pairs}
    assert found["S2", "S1"] == found["S1", "S0"] == (1, "no path")
    assert found["S0", "S0"] == (0, "fixed")
    assert all(0 < p < 1 for p, basis in found.values() if basis == "network")
    assert by_pair(predict_robustness(chain(1))) == {("S0", "S0"): 0}


def test_an_unusual_pathway_is_named_as_such():
    assert not predict_robustness(load("ecoli_glycolysis"), "pep").unusual
    result = predict_robustness(chain(160), "S0")
    assert "number of species 160" in result.notes[0]
    assert len(result.pairs) == 160


def test_a_large_pathway_needs_inputs_or_takes_those_nearest_to_the_output(monkeypatch):
    every = by_pair(predict_robustness(pathway := chain(12, reversible=True), outputs="S5"))
    monkeypatch.setattr("symbio.robustness.prediction.MOST_PAIRS", 48)
    monkeypatch.setattr("symbio.robustness.prediction._PAIRS_NEAR_OUTPUTS", 36)
    for inputs in (None, ["S0", "S1", "S2", "S3", "S4"]):
        with pytest.raises(InputError, match="Name up to 4 with `inputs=`"):
            predict_robustness(pathway, inputs)
    near = predict_robustness(pathway, outputs="S5")
    assert by_pair(near) == pytest.approx({(key, "S5"): every[key, "S5"] for key in ("S4", "S5", "S6")}, abs=2e-4)
    assert "the 3 nearest" in near.notes[0]


def test_influence_is_the_change_when_a_reaction_is_taken_out():
    pathway = load("bove_example")
    result = predict_robustness(pathway, "C", "F")
    assert len(result.influences) == 3
    for one in result.influences:
        rest = replace(pathway, reactions=tuple(r for r in pathway.reactions if r.id != one.reaction))
        assert one.p_without == predict_robustness(rest, "C", "F", explain=False).pairs[0].p_robust
        assert one.effect == pytest.approx(result.pairs[0].p_robust - one.p_without)
    assert predict_robustness(chain(2), "S0", "S0").influences[0].p_without == 0


def test_a_file_that_is_no_model_is_refused(tmp_path):
    np.savez(tmp_path / "pickled.npz", header=np.array([{"format": 1}], object))
    (tmp_path / "cut.npz").write_bytes(SHIPPED.read_bytes()[:100_000])
    (tmp_path / "empty.npz").touch()
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="is not a robustness model"):
            Model.open(path)


def test_a_misshapen_layer_never_reaches_the_compiled_loops():
    model = Model.open()
    cut = model.weights | {"pair0.in.bias": model.weights["pair0.in.bias"][:1]}
    with pytest.raises(InputError, match="wrong shape"):
        predict_robustness("bove_example", model=replace(model, weights=cut))


def test_predicting_imports_no_torch():
    code = (
        "import symbio, sys; symbio.predict_robustness(symbio.load('bove_example')); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
