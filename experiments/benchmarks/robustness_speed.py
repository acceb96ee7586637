"""Time robustness predictions: all pairs against the paper's one subgraph at a time, and the command at three sizes.

python -m experiments.benchmarks.robustness_speed
"""

import numpy as np

from experiments.data import PUBLIC
from experiments.timing import SYMBIO, cpu_seconds, run_process
from symbio.pathway import load
from symbio.robustness import predict_robustness
from symbio.robustness.graph import Graph
from symbio.robustness.subgraphs import PetriNet

SAMPLE = 200
"""The published network is timed on so many pairs, and scaled to all."""


def one_at_a_time(graph):
    # Imported late, since a child process would count this one's memory as its own.
    import torch
    from torch_geometric.data import Batch

    from experiments.training.robustness_accuracy import CHOSEN_BY_GRID
    from symbio.learned.torch_backend import TorchBackend
    from symbio.robustness import published

    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    net, pairs = PetriNet.of(graph), np.argwhere(graph.connected)
    layers, width, readout = CHOSEN_BY_GRID
    network = published.PublishedNetwork(TorchBackend(1, torch.device("cpu"), 0), layers, width, [readout])
    sample = np.random.default_rng(0).choice(pairs, SAMPLE)

    def score():
        return [network(Batch.from_data_list([published.subgraph_data(net, *pair)])) for pair in sample]

    return cpu_seconds(score, 2)[0] * len(pairs) / SAMPLE, len(pairs)


def main():
    genome = PUBLIC / "genome_scale"
    for words in (
        ["ecoli_glycolysis"],
        [genome / "e_coli_core.xml"],
        [PUBLIC / "kegg/kgml/eco01100.xml"],
        [genome / "iJO1366.xml.gz", "--input", "M_glc__D_e"],
    ):
        done = run_process(SYMBIO, "robustness", "--json", "--pathway", *words)
        print(*words, f"{done.seconds:.2f} s, {done.megabytes:.0f} MB")
    for name in ("BIOMD0000000019", "BIOMD0000000667"):
        pathway = load(PUBLIC / f"biomodels/{name}.xml.gz")
        ours, _ = cpu_seconds(lambda pathway=pathway: predict_robustness(pathway), 2)
        theirs, pairs = one_at_a_time(Graph.of(pathway))
        print(f"{name}, {len(pathway.species)} species, {pairs} connected pairs: {ours:.2f} s against {theirs:.1f} s")


if __name__ == "__main__":
    main()
