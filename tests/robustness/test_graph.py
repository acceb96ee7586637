import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

from symbio.arrays import NO_PATH
from symbio.pathway import load
from symbio.robustness.graph import FAR, Graph, distances
from symbio.robustness.subgraphs import INHIBITOR, PROMOTER, PetriNet


@pytest.mark.parametrize("seed", range(40))
def test_distances_follow_the_influence_graph(random_pathway, seed):
    pathway = random_pathway(seed)
    links = np.array([[other in targets for other in range(7)] for targets in pathway.influence.targets], float)
    expected = np.nan_to_num(shortest_path(links, unweighted=True), posinf=NO_PATH)
    assert (Graph.of(pathway).distances[0] == expected).all()


def test_a_long_chain_stays_connected():
    lengths = distances(300, np.arange(299), np.arange(1, 300))
    assert (lengths[0, 5], lengths[0, 299], lengths[299, 0]) == (5, FAR, NO_PATH)


@pytest.mark.parametrize(
    ("pair", "species", "reactions", "regulators"),
    [("AB", "AB", 2, []), ("CF", "CDEF", 3, []), ("AH", "ABCDEFGH", 7, [PROMOTER, INHIBITOR])],
)
def test_subgraphs_of_the_papers_figure_4(pair, species, reactions, regulators):
    pathway = load("bove_example")
    features, edges, types = PetriNet.of(Graph.of(pathway)).subgraph(*map(pathway.species_index.get, pair))
    assert features[:, 0].tolist() == [1] * len(species) + [0] * reactions
    assert [species[column] for column in features[:, 1:].argmax(axis=0)] == list(pair)
    assert sorted(types[types > 0]) == regulators
    assert (features[edges[0], 0] != features[edges[1], 0]).all()


def test_a_subgraph_keeps_the_original_edges_only():
    pathway = load("bove_example")
    _, edges, _ = PetriNet.of(Graph.of(pathway)).subgraph(*map(pathway.species_index.get, "CF"))
    assert edges.shape[1] == 7  # C + D -> E, E -> F and F -> E
