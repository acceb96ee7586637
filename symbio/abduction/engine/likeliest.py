"""The hypotheses of a noisy encoding: the likeliest assignments of the unmeasured levels, with the noise summed out."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache
from itertools import islice

import numpy as np
from clingo import Function, Number, String, Symbol

from symbio.abduction.engine.circuit import Circuit, Floats, free_choice
from symbio.abduction.engine.elimination import eliminate
from symbio.abduction.engine.limits import Deadline
from symbio.abduction.engine.minimal import Ranked
from symbio.abduction.engine.network import by_variable
from symbio.abduction.engine.sat import solutions
from symbio.abduction.engine.worlds import Worlds

_SPARE_CANDIDATES = 10


def likeliest(
    worlds: Worlds,
    weights: Floats,
    probabilities: Floats,
    hidden: Collection[tuple[str, int]],
    limit: int,
    deadline: Deadline,
) -> tuple[list[Ranked], bool]:
    """Return assignments with their posterior probabilities, and whether they are proved to be the likeliest."""
    inference, network = worlds.inference, worlds.network
    keys = [key for key in network.level_variables if key in hidden]
    variables = {network.level_variables[key] for key in keys} - inference.fixed.keys()
    bases, sizes = inference.bases.tolist(), inference.sizes

    def assignment(literals: list[int]) -> dict[int, int]:
        return {v: x - bases[v] for v, x in zip(inference.owner[literals].tolist(), literals, strict=True)}

    def scored(values: dict[int, int]) -> tuple[float, dict[int, int]]:
        deadline.check("ranking the hypotheses")
        return inference.log_probability(values, weights, probabilities), values

    layers, too_wide = ([], True) if inference.beliefs else eliminate(sizes, inference.factors, deadline, variables)
    if too_wide:
        circuit = Circuit([free_choice(bases[variable], sizes[variable]) for variable in sorted(variables)])
        candidates = circuit.best(np.log(probabilities + 1e-300).round(10), limit + _SPARE_CANDIDATES)
        guesses = [assignment(literals) for _, literals in candidates]
        best = [scored(values) for values in guesses if inference.admits(values)]
        if not best:
            others = solutions(sizes, inference.factors, guesses[0], deadline)
            best = list(map(scored, islice(others, limit)))
    else:
        layers += [free_choice(bases[v], sizes[v]) for v in sorted(variables - by_variable(inference.factors).keys())]
        circuit = Circuit(layers)
        total = circuit.log_weight(weights)
        best = [(min(0.0, score - total), assignment(x)) for score, x in circuit.best(np.log(weights), limit)]
    best.sort(key=lambda entry: -round(entry[0], 8))

    known = set(worlds.known)

    @cache
    def atoms(key: tuple[str, int], value: int) -> list[Symbol]:
        levels = [level for level, atom in worlds.program.levels[key].items() if network.holds(atom, value)]
        symbols = (Function("conc", [String(key[0]), Number(level), Number(key[1])]) for level in levels)
        return [symbol for symbol in symbols if symbol not in known]

    def ranked(score: float, values: dict[int, int]) -> Ranked:
        return Ranked(float(score), tuple(a for key in keys for a in atoms(key, values[network.level_variables[key]])))

    return [ranked(score, values | inference.fixed) for score, values in best[:limit]], not too_wide
