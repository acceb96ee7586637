"""Predict which outputs of a pathway are robust to which inputs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from symbio.errors import InputError
from symbio.progress import Progress
from symbio.results import Result
from symbio.robustness.graph import Array, Graph
from symbio.robustness.model import Model

if TYPE_CHECKING:
    from symbio.pathway import Pathway

NETWORK, NO_PATH, HELD, RULE = "network", "no path", "fixed", "rule"
LARGEST = 10_000
"""The most species. Some arrays have an entry for each pair."""
_REMOVAL_BUDGET, _FEWEST_REMOVALS = 20_000, 3
"""The reactions that are taken out in turn, times the pathway's nodes."""


class Prediction(NamedTuple):
    input: str
    output: str
    p_robust: float | None
    basis: str
    """NETWORK; NO_PATH, which is robust by structure; HELD, a species that no reaction changes, against itself;
    or RULE, an output that a rule of the model sets, about which the reactions say nothing."""


class Influence(NamedTuple):
    reaction: str
    p_without: float
    """The prediction once this reaction is taken out of the pathway."""
    effect: float
    """What the reaction adds to the probability of being robust."""


@dataclass(frozen=True)
class Robustness(Result):
    pairs: tuple[Prediction, ...]
    method: str
    unusual: tuple[str, ...] = ()
    """How the pathway is unlike the training data."""
    influences: tuple[Influence, ...] = ()
    """When one pair was asked for: the reactions that move its prediction, most first."""
    notes: tuple[str, ...] = ()

    def rows(self) -> list[dict[str, Any]]:
        return [pair._asdict() for pair in self.pairs]

    def about(self) -> dict[str, Any]:
        """Return the JSON document, less its pairs."""
        return {
            "method": self.method,
            "unusual": self.unusual,
            "influences": [one._asdict() for one in self.influences],
        }

    def to_dict(self) -> dict[str, Any]:
        return self.about() | {"pairs": self.rows()}


def predict_robustness(
    pathway: Pathway,
    inputs: Iterable[str] | str | None = None,
    outputs: Iterable[str] | str | None = None,
    *,
    model: Model | str | Path | None = None,
    explain: bool = True,
    progress: Progress | None = None,
) -> Robustness:
    """Return, from structure alone, the probability that each output is robust to each input; by default, for all.

    Robust means that changing the input's initial concentration by ±20% moves the output by less than half as much.

    Args:
        pathway: Only its structure is read.
        inputs: Species whose initial concentration is changed.
        outputs: Species that are read.
        model: One that `symbio train` made, or its file. By default, the shipped one.
        explain: For a single pair, find the reactions that move its prediction most.
        progress: Called with the groups of inputs done, and their total.

    Returns:
        A row for each `input` and `output`: `p_robust`, and its `basis` ("network", "no path", "fixed" or "rule").
    """
    if not 0 < len(pathway.species) <= LARGEST:
        raise InputError(f"{pathway.name} has {len(pathway.species):,} species. Prediction takes 1 to {LARGEST:,}.")
    model = model if isinstance(model, Model) else Model.open(model)
    rows, columns = (_indices(pathway, chosen) for chosen in (inputs, outputs))
    graph = Graph.of(pathway)
    wanted = np.array(np.meshgrid(rows, columns, indexing="ij"), int).reshape(2, -1).T
    p, basis = _judge(graph, wanted, model, progress)
    basis = np.where(_set_by_rule(pathway)[wanted[:, 1]], RULE, basis)
    ids = list(pathway.species_index)
    pairs = tuple(
        Prediction(ids[source], ids[target], None if why == RULE else value, why)
        for source, target, value, why in zip(*wanted.T.tolist(), p.tolist(), basis.tolist(), strict=True)
    )

    notes, unusual = [], model.oddities(graph) if NETWORK in basis else []
    if unusual:
        notes.append(
            f"This pathway is unlike the training data, so trust the probabilities less: {'; '.join(unusual)}."
        )
    if model.method == "bove":
        notes.append("The published network is trained on balanced classes, so its probabilities are not calibrated.")
    if RULE in basis:
        notes.append("Outputs that a rule of the model sets have no prediction: the reactions do not decide them.")
    influences: list[Influence] = []
    if explain and basis.tolist() == [NETWORK]:
        influences, cut = _influences(pathway, graph, model, rows[0], columns[0], float(p[0]))
        notes += cut
    return Robustness(pairs, model.method, tuple(unusual), tuple(influences), tuple(notes))


def _judge(graph: Graph, wanted: Array, model: Model, progress: Progress | None = None) -> tuple[Array, Array]:
    """Return each pair's probability and its basis. Only the structure gives 0 or 1."""
    sources, targets = wanted.T
    changed = np.isin(targets, graph.arcs[graph.changes != 0, 0])
    basis = np.select([~graph.connected[sources, targets], ~changed], [NO_PATH, HELD], NETWORK)
    p = (basis == NO_PATH).astype(float)
    p[basis == NETWORK] = model.predict(graph, wanted[basis == NETWORK], progress).clip(1e-4, 1 - 1e-4).round(4)
    return p, basis


def _indices(pathway: Pathway, chosen: Iterable[str] | str | None) -> list[int]:
    return [pathway.species_index[key] for key in pathway.species_ids(chosen)]


def _set_by_rule(pathway: Pathway) -> Array:
    ruled: set[str] = set()
    if pathway.sbml and any(species.fixed for species in pathway.species):
        from symbio.pathway.sbml.source import Source

        source = Source.of(pathway)
        ruled = {*source.assignment_rules, *source.rate_rules}
    return np.array([species.fixed and species.id in ruled for species in pathway.species])


def _influences(
    pathway: Pathway, graph: Graph, model: Model, source: int, target: int, p: float
) -> tuple[list[Influence], list[str]]:
    """Take out each reaction that lies between the two species, those on the shortest paths first."""
    species, reactions = graph.arcs.T
    steps = np.where(graph.connected, graph.distances[0], np.inf)
    before, after = np.full((2, len(pathway.reactions)), np.inf)
    np.minimum.at(before, reactions, steps[source, species])
    np.minimum.at(after, reactions, np.where(graph.changes != 0, steps[species, target], np.inf))
    between = np.argsort(before + after, kind="stable")[: np.isfinite(before + after).sum()].tolist()
    most = max(_REMOVAL_BUDGET // (graph.size + len(pathway.reactions)), _FEWEST_REMOVALS)
    found = []
    for column in between[:most]:
        rest = Graph.of(replace(pathway, reactions=pathway.reactions[:column] + pathway.reactions[column + 1 :]))
        without = _judge(rest, np.array([[source, target]]), model)[0].item()
        found.append(Influence(pathway.reactions[column].id, without, round(p - without, 4)))
    cut = (
        f"Of the {len(between):,} reactions between the two species, only the {most} nearest were tested for influence."
    )
    return sorted(found, key=lambda one: -abs(one.effect)), [cut] * (len(between) > most)
