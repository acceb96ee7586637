"""What one level tells of the others, found by conditioning the accepted worlds on each outcome."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from symbio.abduction.engine.circuit import Floats
from symbio.abduction.engine.network import independent_parts
from symbio.abduction.result import Abduction
from symbio.abduction.wording import Cell
from symbio.progress import Deadline, Progress

_WORK = 30_000_000
"""The most values of variables that are passed over in all."""
_SWEEPS = 20
"""A run of belief propagation costs about this many exact ones."""
_UNLIKELY = 1e-6
_MOST_INFORMED = 5
_TIE = 1e-5
"""Amounts that differ by less than this share are equal, and the pathway's order decides."""


class Gain(NamedTuple):
    """What measuring one species is expected to tell of the others."""

    by_step: Floats
    """In bits."""
    informs: Sequence[int] = ()
    """The rows of the few species of which it tells most."""
    error_removed: Floats | None = None
    """By step, the share of the others' error that it is expected to remove, where that is known."""


def most_informed(told: Floats) -> list[int]:
    """Return the few species of which a measurement tells most. None gets under a tenth of what the first does."""
    few = min(_MOST_INFORMED, len(told))
    near = np.flatnonzero(told >= max(np.partition(told, -few)[-few] * (1 - _TIE), told.max() / 10, _UNLIKELY))
    return near[np.argsort(-np.rint(told[near] / (told.max() * _TIE)), kind="stable")[:few]].tolist()


def _surprisal(probabilities: Floats) -> Floats:
    """Return each probability's term of the entropy."""
    return -probabilities * np.log2(np.maximum(probabilities, 1e-300))


def conditioned_gains(
    result: Abduction, cells: Sequence[Cell], deadline: Deadline, progress: Progress
) -> dict[str, Gain]:
    """Return the gain of each species of `cells`, or of the likeliest to matter when there is too much to do."""
    worlds, problem = result.worlds, result.problem
    inference, variable_of = worlds.inference, worlds.network.level_variables
    weights = worlds.weights(result.fit.parameters)
    before, owner = inference.run(weights)[1], inference.owner
    by_step = {species: np.zeros(len(problem.times)) for species, _ in cells}
    by_species: dict[str, Floats] = defaultdict(lambda: np.zeros(len(problem.pathway.species)))
    if not len(weights):
        return {species: Gain(bits) for species, bits in by_step.items()}

    part_of = np.arange(len(inference.sizes))
    for part in independent_parts(inference.factors):
        part_of[[variable for factor in part for variable in factor.scope]] = part[0].scope[0]
    targets = defaultdict(list)
    for each in result.marginals:
        if not each.measured and (variable := variable_of.get((each.species, each.step))) is not None:
            targets[part_of[variable]].append((problem.pathway.species_index[each.species], variable))
    tables = {part: np.array(pairs).T for part, pairs in targets.items()}

    entropy = np.bincount(owner, _surprisal(before))
    links = np.bincount([v for factor in inference.factors for v in factor.scope], minlength=len(entropy))
    open_cells = defaultdict(list)
    for species, step in cells:
        variable = variable_of.get((species, step))
        if variable is not None and entropy[variable] > _UNLIKELY and len(targets[part_of[variable]]) > 1:
            open_cells[species].append((species, step, variable))
    most = _WORK // (len(weights) * problem.level_count * (_SWEEPS if inference.beliefs else 1))
    queues: dict[int, list[tuple[str, int, int]]] = defaultdict(list)
    for species in sorted(open_cells, key=lambda name: -sum(entropy[v] * (1 + links[v]) for *_, v in open_cells[name])):
        if any(len(queues[part_of[variable]]) > most for *_, variable in open_cells[species]):
            del by_step[species]
            continue
        for probe in open_cells[species]:
            queues[part_of[probe[2]]].append(probe)

    # Parts share no variable, so one pass answers a question in each of them.
    turns = [list(filter(None, turn)) for turn in zip_longest(*queues.values())]
    for done, turn in enumerate(turns, 1):
        deadline.check("weighing measurements")
        mixture, remaining = np.zeros((2, len(weights)))
        outcomes = [_outcomes(result, before, *probe) for probe in turn]
        for chosen in zip_longest(*outcomes):
            values, chance = {}, np.zeros(len(part_of))
            for variable, value, probability in filter(None, chosen):
                values[variable], chance[part_of[variable]] = value, probability
            after, share = inference.run(weights * inference.allowing(values))[1], chance[part_of[owner]]
            mixture += share * after
            remaining += share * _surprisal(after)
        told = np.bincount(owner, _surprisal(mixture) - remaining).clip(min=0)
        for species, step, variable in turn:
            rows, variables = tables[part_of[variable]]
            bits = told[variables] * (rows != problem.pathway.species_index[species])
            by_step[species][step] = bits.sum()
            np.add.at(by_species[species], rows, bits)
        progress(done, len(turns))
    return {
        species: Gain(bits, most_informed(by_species.pop(species, np.zeros(1)))) for species, bits in by_step.items()
    }


def _outcomes(
    result: Abduction, before: np.ndarray, species: str, step: int, variable: int
) -> list[tuple[int, int, float]]:
    """A measurement always finds a level, so the worlds in which the rules derive none are no outcome."""
    worlds = result.worlds
    tests, base = worlds.network.tests, worlds.inference.bases[variable]
    values = {
        value for atom in worlds.program.levels[species, step].values() if atom in tests for value in tests[atom][1]
    }
    chances = {value: before[base + value] for value in sorted(values) if before[base + value] > _UNLIKELY}
    return [(variable, value, chance / sum(chances.values())) for value, chance in chances.items()]
