"""Time orbit counting against ORCA, and the matrix of BioModels against libSBML's parse. Needs `orbit-count`."""

import sys
from contextlib import suppress
from dataclasses import replace

import libsbml
import networkx as nx
import numpy as np

from experiments.data import PUBLIC
from experiments.timing import SYMBIO, cpu_seconds, run_process
from symbio.errors import InputError
from symbio.files.documents import read_bytes
from symbio.graphlets import catalogue, compare, count_orbits, petri_net
from symbio.pathway import Pathway, load

DATA = PUBLIC
GENOME = DATA / "genome_scale/iJO1366.xml.gz"


def undirected(places, transitions, arcs):
    graph = nx.empty_graph(places + transitions)
    graph.add_edges_from(arcs)
    return graph


def as_orca_counts(counts, orca):
    """Add up the Petri-net orbits that become one undirected orbit. ORCA itself says which, on each graphlet."""
    table, whole = np.zeros((counts.net.nodes, 73), np.int64), {}
    first = {2: 0, 3: 1, 4: 4, 5: 15}
    for one in catalogue(read_arcs=True).graphlets:
        places, transitions = np.nonzero(one.arcs)
        graph = undirected(*map(len, one.orbits), zip(places, transitions + len(one.arcs), strict=True))
        own = orca(graph, 5)[:, first[one.nodes] :].argmax(axis=1) + first[one.nodes]
        whole.update(zip(one.orbits[0] + one.orbits[1], own, strict=True))
    np.add.at(table, (counts.node, np.array([whole[n] for n in range(len(whole))])[counts.orbit]), counts.count)
    return table


def against_orca(pathway):
    from orbit_count import node_orbit_counts

    net = petri_net(pathway, reverse=False)
    graph = undirected(net.places, net.transitions, net.arcs[:2].T.tolist())
    theirs, expected = cpu_seconds(lambda: node_orbit_counts(graph, 5))
    print(f"ORCA on {pathway.name} with one transition a reaction ({net.nodes:,} nodes): {theirs:.1f} s")
    ours, counts = cpu_seconds(lambda: count_orbits(net), 3)
    summed = as_orca_counts(counts, node_orbit_counts)
    differing, wrapped = (np.count_nonzero(table != expected) for table in (summed, summed.astype(np.int32)))
    print(f"  symbio, same net: {ours:.2f} s, {theirs / ours:.0f} times as fast")
    print(f"  {differing} of ORCA's {expected.size:,} counts differ from the sums of symbio's; {wrapped} in 32 bits")
    ours, counts = cpu_seconds(lambda: count_orbits(pathway), 3)
    print(f"  symbio, reverse transitions too ({counts.net.nodes:,} nodes): {ours:.2f} s, {theirs / ours:.0f} times")


def community(pathway, copies):
    """Copies of a pathway that share their currency metabolites, so that the hubs grow with it."""

    def renamed(name, copy):
        return name if name in pathway.currency else f"{name}_{copy}"

    def side(amounts, copy):
        return tuple((renamed(name, copy), amount) for name, amount in amounts)

    species = {replace(one, id=renamed(one.id, n)): None for n in range(copies) for one in pathway.species}
    reactions = (
        replace(one, id=f"{one.id}_{n}", substrates=side(one.substrates, n), products=side(one.products, n))
        for n in range(copies)
        for one in pathway.reactions
    )
    return Pathway("community", tuple(species), tuple(reactions))


def growth(pathway):
    small, large = (petri_net(community(pathway, copies)) for copies in (1, 10))
    times = [cpu_seconds(lambda net=net: count_orbits(net), 2)[0] for net in (small, large)]
    print(f"Ten copies that share their currency ({large.nodes:,} nodes, degrees to {large.degrees.max():,}): ", end="")
    print(f"{times[1]:.1f} s, {times[1] / times[0]:.0f} times one copy")


def whole_command(*words):
    run = run_process(SYMBIO, "compare", *words)
    shown = " ".join(str(word).removeprefix(f"{DATA}/") for word in words)
    print(f"symbio compare {shown}: {run.seconds:.2f} s, {run.megabytes:.0f} MB")
    return run.seconds


def against_libsbml(command_seconds):
    files = sorted((DATA / "biomodels").glob("*.xml.gz"))
    texts = [read_bytes(file).decode() for file in files]
    parse = cpu_seconds(lambda: [libsbml.readSBMLFromString(text).getNumErrors() for text in texts])[0]
    print(f"libSBML parses the {len(files)} files, already unpacked, in {parse:.1f} s")
    print(f"  the whole command takes {command_seconds / parse:.2f} times that")
    pathways = []
    for file in files:
        with suppress(InputError):
            pathways += [one for one in [load(file, details=False)] if petri_net(one).arcs.size]
    seconds, result = cpu_seconds(lambda: compare(pathways))
    print(f"  of which counting {len(result.nets)} nets and scoring {len(result.pairs):,} pairs: {seconds:.1f} s")


def main():
    # A child's peak memory starts from its parent's, so the commands come first.
    whole_command("ecoli_glycolysis", "bove_example")
    whole_command(DATA / "graphlets/r1000_1.tsv", DATA / "graphlets/r500_1.tsv")
    whole_command(DATA / "petri/ber_a.pnt", DATA / "petri/ber_b.pnt")
    whole_command(DATA / "petri/ber_a.pnt", DATA / "petri/ber_b.pnt", "--random", 99)
    whole_command(GENOME, DATA / "genome_scale/e_coli_core.xml")
    against_libsbml(whole_command(DATA / "biomodels", "--json"))
    genome = load(GENOME)
    growth(genome)
    if "--no-orca" not in sys.argv:
        against_orca(genome)


if __name__ == "__main__":
    main()
