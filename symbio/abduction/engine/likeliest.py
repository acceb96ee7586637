"""The hypotheses of a noisy encoding: the likeliest assignments of the unmeasured levels, with the noise summed out."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import cache

import numpy as np
from clingo import Function, Number, String, Symbol

from symbio.abduction.engine.circuit import Circuit, Floats, free_choice
from symbio.abduction.engine.inference import Inference
from symbio.abduction.engine.limits import Deadline
from symbio.abduction.engine.minimal import Ranked
from symbio.abduction.engine.sat import solutions
from symbio.abduction.engine.worlds import Worlds

_SPARE_CANDIDATES = 4
_MAX_CLIMBS = 12
_Scored = tuple[float, dict[int, int]]


def likeliest(
    worlds: Worlds,
    weights: Floats,
    probabilities: Floats | None,
    hidden: Collection[tuple[str, int]],
    limit: int,
    deadline: Deadline,
) -> tuple[list[Ranked], bool]:
    """Return assignments with their posterior probabilities, and whether they are proved to be the likeliest.

    `probabilities` are those of the last run of the inference, or None if that was under other weights.
    """
    inference, network = worlds.inference, worlds.network
    keys = [key for key in network.level_variables if key in hidden]
    variables = {network.level_variables[key] for key in keys} - inference.fixed.keys()
    bases, sizes = inference.bases.tolist(), inference.sizes

    def assignment(literals: list[int]) -> dict[int, int]:
        return {v: x - bases[v] for v, x in zip(inference.owner[literals].tolist(), literals, strict=True)}

    if (exact := inference.choosing(frozenset(variables), deadline)) is None:
        chances = inference.run(weights)[1] if probabilities is None else probabilities
        circuit = Circuit([free_choice(bases[variable], sizes[variable]) for variable in sorted(variables)])

        def scored(values: dict[int, int]) -> _Scored:
            deadline.check("ranking the hypotheses")
            return inference.log_probability(values, weights, chances), values

        def guesses(logs: Floats, count: int) -> list[dict[int, int]]:
            return [assignment(literals) for _, literals in circuit.best(logs.round(8), count)]

        (start,) = guesses(np.log(chances + 1e-300), 1)
        if not inference.admits(start):  # settle the assumed levels first, and let the derived ones follow
            assumed = {v: value for v, value in start.items() if v < len(worlds.program.groups)}
            (start,) = guesses(np.log(inference.supposing(assumed, weights) + 1e-300), 1)
        if not inference.admits(start):
            start = next(solutions(sizes, inference.factors, start, deadline))
        peak = _climb(inference, weights, scored(start), scored)
        nearby = guesses(inference.gains(peak[1], weights), limit + _SPARE_CANDIDATES)
        best = [peak, *(scored(values) for values in nearby if values != peak[1] and inference.admits(values))]
    else:
        total = exact.log_weight(weights)
        best = [(min(0.0, score - total), assignment(x)) for score, x in exact.best(np.log(weights), limit)]
    best.sort(key=lambda entry: -round(entry[0], 8))

    known = set(worlds.known)

    @cache
    def atoms(key: tuple[str, int], value: int) -> list[Symbol]:
        levels = [level for level, atom in worlds.program.levels[key].items() if network.holds(atom, value)]
        symbols = (Function("conc", [String(key[0]), Number(level), Number(key[1])]) for level in levels)
        return [symbol for symbol in symbols if symbol not in known]

    def ranked(score: float, values: dict[int, int]) -> Ranked:
        return Ranked(float(score), tuple(a for key in keys for a in atoms(key, values[network.level_variables[key]])))

    return [ranked(score, values | inference.fixed) for score, values in best[:limit]], exact is not None


def _climb(
    inference: Inference, weights: Floats, start: _Scored, scored: Callable[[dict[int, int]], _Scored]
) -> _Scored:
    """Change the levels that gain most, in ever smaller batches, for as long as the whole gets likelier."""
    best = start
    for _ in range(_MAX_CLIMBS):
        gains, bases = inference.gains(best[1], weights), inference.bases
        options = ((gains[bases[variable] : bases[variable + 1]], variable) for variable in best[1])
        moves = sorted(((-own.max(), variable, int(own.argmax())) for own, variable in options if own.max() > 1e-6))
        while moves and (trial := scored(best[1] | {variable: value for _, variable, value in moves}))[0] <= best[0]:
            moves = moves[: len(moves) // 2]
        if not moves:
            break
        best = trial
    return best
