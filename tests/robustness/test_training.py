from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("torch_geometric")

from torch_geometric.data import Batch  # noqa: E402

from symbio.errors import InputError  # noqa: E402
from symbio.learned import fitting  # noqa: E402
from symbio.learned.torch_backend import TorchBackend  # noqa: E402
from symbio.robustness import Dataset, Model, predict_robustness, published  # noqa: E402
from symbio.robustness.learner import DefaultLearner, Recipe  # noqa: E402
from symbio.robustness.model import calibrated, probability  # noqa: E402
from symbio.robustness.network import Shape  # noqa: E402
from symbio.robustness.subgraphs import PetriNet  # noqa: E402
from symbio.robustness.training import Settings, train  # noqa: E402

SMALL = Settings(folds=2, epochs=2, members=1, fold_members=1, shape=Shape(8, 1, 2, 1), recipe=Recipe(0.03))
CPU = torch.device("cpu")
NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
torch.set_num_threads(1)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NO_GPU)])
def test_batched_torch_agrees_with_numpy(toy_data, device):
    model, data = Model.open(), Dataset(toy_data.examples[:4])
    learner = DefaultLearner(data, np.ones((10, len(data.robust)), bool), torch.device(device), 0, Shape(), Recipe())
    learner.backend.load(model.weights)
    expected = np.concatenate([model.predict(one.graph.pathway(), one.graph, one.pairs) for one in data.examples])
    assert probability(calibrated(learner.log_odds(data).mean(axis=0), model.calibration)) == pytest.approx(
        expected, abs=2e-4
    )


def test_it_learns_a_rule_that_holds_in_unseen_families(toy_data, random_pathway, tmp_path):
    training = train(toy_data, replace(SMALL, epochs=10), output=tmp_path / "model", device="cpu")
    assert training.scores().auroc > 0.9
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert Model.open(tmp_path / "model").card["scores"]["auroc"] == training.scores().auroc
    pathway = random_pathway(99)
    for pair in predict_robustness(pathway, model=tmp_path / "model").pairs:
        if pair.basis == "network" and pair.input == pair.output:
            assert pair.p_robust < 0.5


def test_it_learns_from_amounts_what_structure_cannot_say(toy_data, tmp_path, monkeypatch):
    """Here a pair is robust when its input starts below its output."""
    monkeypatch.setattr("symbio.robustness.refiner_learner._STEPS", 60)
    monkeypatch.setattr("symbio.robustness.evidence._MOST_DRAWS", 8)
    random, examples = np.random.default_rng(0), []
    for one in toy_data.examples:
        graph = replace(one.graph, initial=random.lognormal(0, 2, one.graph.size))
        examples.append(replace(one, graph=graph, r=1.0 * (np.diff(graph.initial[one.pairs]) > 0)))
    training = train(Dataset(tuple(examples)), SMALL, output=tmp_path / "model", device="cpu")
    assert training.scores().auroc < 0.7 < 0.85 < training.scores(with_amounts=True).auroc
    result = predict_robustness(examples[0].graph.pathway(), model=tmp_path / "model", explain=False)
    assert result.used["initial amounts"] == 7


def test_a_member_learns_nothing_from_its_held_out_fold(toy_data):
    def odds_with(data):
        seen = np.array([data.families != 0, data.families >= 0])
        learner = DefaultLearner(data, seen, CPU, 0, SMALL.shape, SMALL.recipe)
        fitting.fit(learner, 1, 0)
        return learner.log_odds(data)

    flipped = Dataset(tuple(replace(one, r=1 - one.r) if one.family == "f0" else one for one in toy_data.examples))
    before, after = odds_with(toy_data), odds_with(flipped)
    assert np.array_equal(before[0], after[0])
    assert not np.allclose(before[1], after[1], atol=0.01)


def test_a_stopped_run_resumes_to_the_same_weights(toy_data, tmp_path, monkeypatch):
    def stop(done, total):
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr(fitting, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(toy_data, SMALL, output=tmp_path / "model", device="cpu", progress=stop)
    with pytest.raises(InputError, match="other data or settings"):
        train(toy_data, replace(SMALL, seed=1), output=tmp_path / "model", device="cpu")
    resumed = train(toy_data, SMALL, output=tmp_path / "model", device="cpu")
    assert "spared 1 epoch" in resumed.notes[0]
    np.testing.assert_equal(resumed.model.weights, train(toy_data, SMALL, device="cpu").model.weights)


def test_the_published_layer_is_the_papers_formula(toy_data):
    net = PetriNet.of(toy_data.examples[0].graph)
    pair = max(toy_data.examples[0].pairs, key=lambda pair: net.between(*pair).sum())
    nodes, edges, types = net.subgraph(*pair)
    backend = TorchBackend(1, CPU, 0)
    torch.manual_seed(0)
    found = published.PublishedNetwork(backend, 2, 16, ["sum"])(
        Batch.from_data_list([published.subgraph_data(net, *pair)])
    )
    weights, summary = {name: one[0].detach().numpy() for name, one in backend.weights.items()}, []
    for layer in range(2):
        total = 0
        for kind, matrix in enumerate(np.split(weights[f"layer{layer}"], 3)):
            senders = [edges[0, (edges[1] == node) & (types == kind)] for node in range(len(nodes))]
            total += (nodes + [nodes[some].sum(axis=0) / max(len(some), 1) for some in senders]) @ matrix
        nodes = np.maximum(total, 0)
        summary += nodes.sum(axis=0).tolist()
    hidden = np.maximum(np.maximum(summary @ weights["hidden0"], 0) @ weights["hidden1"], 0)
    assert found.item() == pytest.approx((hidden @ weights["verdict"]).item(), rel=1e-4)


def test_the_published_pipeline_oversamples_and_chooses_from_a_grid(toy_data, random_pathway):
    assert len(set(published.GRID)) == 48
    assert torch.cat([batch.y for batch in published.Oversampled(toy_data, CPU, 0).deals[0]]).mean() == 0.5
    grid = ((1, 8, "sum"), (1, 8, "max"), (2, 8, "mean"))
    training = train(toy_data, replace(SMALL, method="bove", split="pair", grid=grid, max_subgraph=12), device="cpu")
    assert tuple(training.model.shape.values()) in grid
    assert len(training.held_out) < len(toy_data.robust)
    assert "not calibrated" in predict_robustness(random_pathway(1), model=training.model).notes[-1]


def test_the_command_trains_from_a_data_set_file(cli, toy_data, tmp_path):
    toy_data.save(data := tmp_path / "data.npz")
    words = "train", data, "-o", tmp_path / "m.npz", "--folds", 2, "--epochs", 1, "--members", 1, "--device", "cpu"
    assert [row["fold"] for row in cli(*words, "--json").json["folds"]] == [1, 2, "all"]
    assert "--overwrite" in cli(*words).err
    assert (
        len(cli("robustness", "--pathway", "ecoli_glycolysis", "--model", tmp_path / "m.npz", "--json").json["pairs"])
        == 576
    )
    assert '"default", "bove"' in cli("train", data, "-o", tmp_path / "other", "--method", "gcn").err
