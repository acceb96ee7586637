"""Predict which outputs of a pathway are robust to which inputs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from symbio.errors import InputError
from symbio.pathway import Pathway, PathwayLike, as_pathway
from symbio.progress import Progress
from symbio.results import Result, as_row
from symbio.robustness import given_laws
from symbio.robustness.courses import given_amounts
from symbio.robustness.doubts import Unknown, deciding_unknowns
from symbio.robustness.evidence import MOST_SPECIES
from symbio.robustness.graph import Array, Graph
from symbio.robustness.model import Model
from symbio.robustness.proofs import ABSOLUTE, ABSOLUTE_ASSUMES, Total, absolutely_robust, conserved_totals
from symbio.robustness.refiner import quantiles
from symbio.robustness.standard import in_standard_form

NETWORK, NO_PATH, HELD, RULE, ABSENT = "network", "no path", "fixed", "rule", "starts at zero"
LARGEST = 10_000
"""The most species. Some arrays have an entry for each pair."""
MOST_PAIRS, _PAIRS_NEAR_OUTPUTS = 1_000_000, 150_000
"""Inputs times species: the network reads every species for each input, whichever outputs are asked for."""
_WALK_STEPS = 6
_MOST_DOUBTS, _DOUBTFUL_WITHIN = 10, 0.3
_REMOVAL_BUDGET, _FEWEST_REMOVALS = 20_000, 3
"""The reactions that are taken out in turn, times the pathway's nodes. Time courses leave a tenth of that."""


class Prediction(NamedTuple):
    input: str
    output: str
    p_robust: float | None
    basis: str
    """NETWORK; NO_PATH, which is robust by structure; HELD, a species that no reaction changes, against itself;
    RULE, an output that a rule of the model sets; or ABSENT, an input with no amount to change."""
    estimate: float | None = None
    """The median of the robustness value r."""
    interval: tuple[float, float] | None = None
    """Its central 80%."""
    proof: str | None = None
    """ABSOLUTE, where the output's steady state cannot depend on the input under mass action."""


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
    used: dict[str, int] = field(default_factory=dict)
    """How many "initial amounts", "Km values" and "rate laws" the prediction rests on."""
    unknowns: tuple[Unknown, ...] = ()
    """What would settle the most doubtful pairs."""
    totals: tuple[Total, ...] = ()

    def rows(self) -> list[dict[str, Any]]:
        return list(map(as_row, self.pairs))

    def about(self) -> dict[str, Any]:
        """Return the JSON document, less its pairs."""
        lists: dict[str, Any] = {"influences": self.influences, "unknowns": self.unknowns, "totals": self.totals}
        plain = {name: [one._asdict() for one in each] for name, each in lists.items()}
        return {"method": self.method, "used": self.used, "unusual": self.unusual, **plain}

    def to_dict(self) -> dict[str, Any]:
        return self.about() | {"pairs": [pair._asdict() for pair in self.pairs]}


def predict_robustness(
    pathway: PathwayLike,
    inputs: Iterable[str] | str | None = None,
    outputs: Iterable[str] | str | None = None,
    *,
    model: Model | str | Path | None = None,
    explain: bool = True,
    simulate: bool = True,
    time_limit: float = 120.0,
    progress: Progress | None = None,
) -> Robustness:
    """Return the probability that each output is robust to each input; by default, for all.

    Robust means that changing the input's initial concentration by ±20% moves the output by less than half as much.

    Args:
        pathway: Its structure is read, and any initial amounts and Km values.
        inputs: Species whose initial concentration is changed. Above 1,000 species, by default those nearest to the
            `outputs`, and one of the two must be given.
        outputs: Species that are read.
        model: One that `symbio train` made, or its file. By default, the shipped one.
        explain: Find the unknowns that would settle doubtful pairs, and a single pair's most influential reactions.
        simulate: Use the rate laws of an SBML model that has only some. One with all is for `check_robustness`.
        time_limit: For that, in seconds of processor time.
        progress: Called with the inputs done, and their total.

    Returns:
        A row for each `input` and `output`: `p_robust`, its `basis` ("network", "no path", "fixed", "rule" or
        "starts at zero"), the `estimate` of r with its 80% interval from `low` to `high`, and any `proof`.
    """
    written = as_pathway(pathway)
    inputs = None if inputs is None else written.species_ids(inputs)
    _check_size(written, inputs, outputs)
    model, pathway = model if isinstance(model, Model) else Model.open(model), in_standard_form(written)
    rows, columns = ([pathway.species_index[key] for key in written.species_ids(one)] for one in (inputs, outputs))
    graph, notes = Graph.of(pathway), []
    if len(rows) * graph.size > MOST_PAIRS:
        rows = _nearest(graph, columns)[: _PAIRS_NEAR_OUTPUTS // graph.size].tolist()
        notes.append(
            f"Of {graph.size:,} species, the {len(rows)} nearest were taken as inputs. Name others with `inputs=`."
        )
    wanted = np.array(np.meshgrid(rows, columns, indexing="ij"), int).reshape(2, -1).T
    above, basis = _judge(pathway, graph, wanted, model, progress)
    basis[_set_by_rule(pathway)[wanted[:, 1]]] = RULE
    predicted, p = basis == NETWORK, above[:, 0]
    # An input that no reaction changes is part of the rate constants, which do move a steady state.
    proved = predicted & graph.changed[wanted[:, 0]] & np.isin(wanted[:, 1], list(absolutely_robust(pathway)))

    used = _used(pathway, model)
    unusual = model.oddities(graph) if predicted.any() else []
    notes += [*_remarks(pathway, model, used, unusual, basis), *([ABSOLUTE_ASSUMES] if proved.any() else [])]
    if simulate and pathway.partial_sbml and predicted.any():
        above[predicted] = _with_given_laws(pathway, wanted[predicted], above[predicted], time_limit, used, notes)
    influences: list[Influence] = []
    unknowns: list[Unknown] = []
    # The draws behind both explanations know no rate law.
    if explain and predicted.any() and "rate laws" not in used:
        if single := len(wanted) == 1:
            influences = _influences(pathway, graph, model, wanted, float(p[0]), notes)
        # Where every rate law is given, no unknown is left to settle a pair.
        if (single or used) and not (simulate and pathway.sbml):
            unknowns = deciding_unknowns(pathway, wanted if single else _most_doubtful(wanted[predicted], p[predicted]))
    in_a_law = (np.diag(graph.conserved) > 1e-6) & graph.changed
    totals = conserved_totals(pathway, rows) if in_a_law[rows].any() else ()
    pairs = _predictions(pathway, wanted, above, basis, proved)
    return Robustness(
        pairs, model.method, tuple(unusual), tuple(influences), tuple(notes), used, tuple(unknowns), totals
    )


def _check_size(pathway: Pathway, inputs: list[str] | None, outputs: object) -> None:
    size = len(pathway.species)
    if not 0 < size <= LARGEST:
        raise InputError(f"{pathway.name} has {size:,} species. Prediction takes 1 to {LARGEST:,}.")
    most = MOST_PAIRS // size
    if len(inputs or ()) > most or (inputs is None and outputs is None and size > most):
        raise InputError(
            f"{pathway.name} has {size:,} species, too many for so many pairs. Name up to {most:,} with `inputs=`, or "
            "name `outputs=` alone, which takes the nearest species as inputs."
        )


def _nearest(graph: Graph, outputs: list[int]) -> Array:
    """Rank the species by how often a short walk from the outputs is there, so that one past a hub counts as far."""
    species, reactions = graph.arcs.T
    here = np.isin(np.arange(graph.size), outputs).astype(float)
    visits = 2 * here
    for _ in range(_WALK_STEPS):
        passing = np.bincount(reactions, here[species] / np.bincount(species)[species])
        here = np.bincount(species, passing[reactions] / np.bincount(reactions)[reactions], graph.size)
        visits += here
    return np.argsort(-visits.round(12), kind="stable")


def _judge(
    pathway: Pathway, graph: Graph, wanted: Array, model: Model, progress: Progress | None = None
) -> tuple[Array, Array]:
    """Return [pair, threshold]: the probability that r is above it; and each basis. Only structure gives 0 or 1."""
    sources, targets = wanted.T
    cases = given_amounts(pathway)[sources] == 0, ~graph.connected[sources, targets], ~graph.changed[targets]
    basis = np.select(cases, [ABSENT, NO_PATH, HELD], NETWORK)
    predicted = model.predict(pathway, graph, wanted[basis == NETWORK], progress)
    above = np.repeat((basis == NO_PATH)[:, None].astype(float), predicted.shape[1], axis=1)
    above[basis == NETWORK] = predicted.clip(1e-4, 1 - 1e-4).round(4)
    return above, basis


def _most_doubtful(pairs: Array, p: Array) -> Array:
    doubt = np.where(pairs[:, 0] == pairs[:, 1], 1, np.abs(p - 0.5))
    return pairs[np.lexsort((*pairs.T, doubt))[: min(_MOST_DOUBTS, (doubt < _DOUBTFUL_WITHIN).sum())]]


def _with_given_laws(
    pathway: Pathway, pairs: Array, above: Array, time_limit: float, used: dict[str, int], notes: list[str]
) -> Array:
    from symbio.simulation.completing import lawless

    if not (missing := len(lawless(pathway))):
        return above
    if len(pathway.species) > given_laws.MOST_SPECIES:
        notes.append(f"Above {given_laws.MOST_SPECIES} species, a model's rate laws are used only if it has them all.")
        return above
    values = given_laws.drawn_values(pathway, pairs, time_limit)
    if not np.isfinite(values).any():
        notes.append("The given rate laws are not used: with the others drawn, simulation gave no robustness value.")
        return above
    used["rate laws"] = len(pathway.reactions) - missing
    notes.append(f"The given rate laws were simulated {len(values)} times, with drawn ones for the other {missing}.")
    return given_laws.with_draws(above, values, missing / len(pathway.reactions)).clip(1e-4, 1 - 1e-4).round(4)


def _predictions(pathway: Pathway, wanted: Array, above: Array, basis: Array, proved: Array) -> tuple[Prediction, ...]:
    answered, values = ~np.isin(basis, (RULE, ABSENT)), np.repeat(above[:, :1], 3, axis=1)
    if graded := above.shape[1] > 1:
        values[basis == NETWORK] = quantiles(above[basis == NETWORK])
    low, high = np.floor(values[:, 0] * 100) / 100, np.abs(np.ceil(values[:, 2] * 100 - 1e-6)) / 100
    intervals = np.fromiter(zip(low.tolist(), high.tolist(), strict=True), object, len(low))
    columns = (
        *np.array(list(pathway.species_index), object)[wanted.T],
        _only(answered, above[:, 0]),
        basis,
        _only(answered & graded, values[:, 1].round(2)),
        _only(answered & graded, intervals),
        _only(proved, ABSOLUTE),
    )
    return tuple(map(Prediction._make, zip(*(column.tolist() for column in columns), strict=True)))


def _only(chosen: Array, values: Array | str) -> Array:
    return np.where(chosen, values, np.array(None))


def _used(pathway: Pathway, model: Model) -> dict[str, int]:
    if not model.refines(pathway):
        return {}
    amounts = int(np.isfinite(given_amounts(pathway)).sum())
    return {"initial amounts": amounts, "Km values": sum(len(reaction.km) for reaction in pathway.reactions)}


def _remarks(pathway: Pathway, model: Model, used: dict[str, int], unusual: list[str], basis: Array) -> Iterator[str]:
    if unusual:
        yield f"This pathway is unlike the training data, so trust the probabilities less: {'; '.join(unusual)}."
    if model.method == "bove":
        yield "The published network is trained on balanced classes, so its probabilities are not calibrated."
    if not used and np.isfinite(given_amounts(pathway)).any():
        why = f"above {MOST_SPECIES:,} species" if model.refiner else "by this model, which learned from none"
        yield f"Initial amounts are not used {why}. They only say which inputs start at zero."
    elif not used and any(reaction.km for reaction in pathway.reactions):
        yield "The Km values are not used, as there are no initial amounts to set them against."
    if RULE in basis:
        yield "Outputs that a rule of the model sets have no prediction: the reactions do not decide them."


def _set_by_rule(pathway: Pathway) -> Array:
    ruled: set[str] = set()
    if "Rule" in (pathway.sbml or pathway.partial_sbml or "") and any(species.fixed for species in pathway.species):
        from symbio.pathway.sbml.source import Source

        source = Source.of(pathway)
        ruled = {*source.assignment_rules, *source.rate_rules}
    return np.array([species.fixed and species.id in ruled for species in pathway.species])


def _influences(
    pathway: Pathway, graph: Graph, model: Model, pair: Array, p: float, notes: list[str]
) -> list[Influence]:
    """Take out each reaction that lies between the two species, those on the shortest paths first."""
    if graph.size > MOST_SPECIES:
        notes.append(f"Above {MOST_SPECIES:,} species, the influence of each reaction on a pair is not tested.")
        return []
    (species, reactions), (source, target) = graph.arcs.T, pair[0]
    steps = np.where(graph.connected, graph.distances[0], np.inf)
    before, after = np.full((2, len(pathway.reactions)), np.inf)
    np.minimum.at(before, reactions, steps[source, species])
    np.minimum.at(after, reactions, np.where(graph.changes != 0, steps[species, target], np.inf))
    between = np.argsort(before + after, kind="stable")[: np.isfinite(before + after).sum()].tolist()
    budget = _REMOVAL_BUDGET // (10 if model.refines(pathway) else 1)
    most = max(budget // (graph.size + len(pathway.reactions)), _FEWEST_REMOVALS)
    if len(between) > most:
        notes.append(f"Of the {len(between):,} reactions between the two species, the {most} nearest were tested.")
    found = []
    for column in between[:most]:
        rest = in_standard_form(
            replace(pathway, reactions=pathway.reactions[:column] + pathway.reactions[column + 1 :])
        )
        without = _judge(rest, Graph.of(rest), pair, model)[0][0, 0].item()
        found.append(Influence(pathway.reactions[column].id, without, round(p - without, 4)))
    return sorted(found, key=lambda one: -abs(one.effect))
