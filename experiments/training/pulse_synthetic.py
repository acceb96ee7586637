"""Simulate pulses under drawn, nonlinear kinetics, on real wirings that are changed at random."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numba
import numpy as np
from numpy.random import Generator

from experiments.training.pulse_corpus import MOST_REACTIONS, SEARCH, around_widest_response, draw_fold
from symbio.linear_response import Priors, sample_kinetics
from symbio.linear_response.structure import Floats, Mask, Structure
from symbio.pathway import Pathway, Reaction
from symbio.pathway.influence import ACTIVATOR, INHIBITOR

SETTLING = 10.0 ** np.arange(-2, 6.1, 0.5)
FLOOR = 1e-14
Law = tuple[Any, ...]


def rewire(pathway: Pathway, random: Generator) -> Pathway:
    """Drop, add and change a few reactions and regulators, and free or fix a few species."""
    rate, ids = random.choice([0, 0.04, 0.12]), list(pathway.species_index)
    reactions = []
    for reaction in pathway.reactions:
        drop, flip, split, regulate, plain = random.random(5) < rate
        if regulate and random.random() < 0.5:
            role = random.choice(["activators", "inhibitors"])
            more: Any = tuple({*getattr(reaction, role), ids[random.integers(len(ids))]})
            reaction = replace(reaction, **{role: more})
        if plain:
            reaction = replace(reaction, inhibitors=())
        if flip:
            reaction = replace(reaction, reversible=not reaction.reversible)
        if split and reaction.reversible:
            reaction = replace(reaction, reversible=False)
            reactions.append(replace(reaction.turned(), id=f"{reaction.id} back"))
        if not drop:
            reactions.append(reaction)
    # Many published wirings have dead ends, where nothing is steady. Open those.
    made = {s for r in reactions for s, change in r.net_changes.items() if change > 0 or r.reversible}
    used = {s for r in reactions for s, change in r.net_changes.items() if change < 0 or r.reversible}
    opening = random.choice([0, 0.8])
    for one in ids:
        if random.random() < (opening if one in used - made else rate / 2):
            reactions.append(Reaction(f"make {one}", products=((one, 1),)))
        if random.random() < (opening if one in made - used else rate / 2):
            reactions.append(Reaction(f"lose {one}", substrates=((one, 1),)))
    species = tuple(replace(s, fixed=s.fixed != (random.random() < rate / 3)) for s in pathway.species)
    return Pathway(pathway.name, species, tuple(reactions[:MOST_REACTIONS]) or pathway.reactions)


def draw_priors(random: Generator, metabolic: bool) -> Priors:
    if metabolic:
        return Priors(
            flux_spread=random.uniform(0.5, 2),
            exchange=random.uniform(2, 5.5),
            concentration_spread=random.uniform(0.8, 2),
            flux_coupling=random.uniform(0, 0.4),
            mass_action=0.15,
            max_saturation=random.choice([0.6, 0.9]),
            currency_saturation=random.uniform(0, 0.9),
        )
    return Priors(
        flux_spread=random.uniform(0.7, 3.5),
        exchange=random.uniform(0, 2.5),
        drive_spread=random.uniform(1, 3),
        concentration_spread=random.uniform(0.8, 2.6),
        flux_coupling=random.uniform(0.2, 0.9),
        mass_action=0.55,
        max_saturation=random.choice([0.6, 0.9, 0.99]),
        currency_saturation=random.uniform(0, 0.9),
        imbalance=10 ** random.uniform(-7, -3),
    )


def courses(pathway: Pathway, random: Generator, draws: int = 4, pulses: int = 4) -> Iterator[tuple[int, Floats]]:
    """Yield a stimulus (-1 for a change of some rate) and its course, [species, GRID]."""
    # In metabolism most reversible reactions are near equilibrium, and pulses are large and last.
    reversible = float(np.mean([reaction.reversible for reaction in pathway.reactions]))
    metabolic = random.random() < min(reversible, 0.3) + 0.35 * bool(pathway.currency)
    kinetics = sample_kinetics(pathway, draws, priors=draw_priors(random, metabolic), seed=int(random.integers(2**31)))
    structure, fixed = kinetics.structure, np.array([one.fixed for one in pathway.species])
    wiring = (
        np.searchsorted(structure.term_reaction, np.arange(structure.reaction_count + 1)),
        structure.term_species.copy(),
        np.searchsorted(structure.change_reaction, np.arange(structure.reaction_count + 1)),
        structure.change_species.copy(),
        structure.change_amount.copy(),
    )
    net = pathway.stoichiometry
    for draw in range(len(kinetics)):
        orders = np.array([kinetics.forward_order[draw], kinetics.backward_order[draw], kinetics.hill[draw]], int)
        rates = np.array([kinetics.forward[draw], kinetics.backward[draw]])
        capacity, state = kinetics.concentrations[draw], np.ones(len(fixed))
        law = (*wiring, orders, _weaken(structure, kinetics.saturation[draw], random))
        present = structure.made | structure.used
        if not metabolic and random.random() < 0.55:
            # Draw the constants and let the steady state follow, rather than the other way round.
            rates = _draw_constants(structure, random) * (rates > 0)
            capacity = random.lognormal(0, random.uniform(0.3, 2), len(fixed))
            levels = integrate(law, rates, 1 / capacity, np.zeros((2, len(fixed))), state, SETTLING)
            state = levels[:, -1].copy()
            present &= (state > 1e-9) & (np.abs(levels[:, -2] / state - 1) < 0.2)
        if not np.isfinite(state).all() or present.sum() < 4:
            continue
        flows = one_way_rates(law, rates, state, np.zeros(len(structure.term_species)))
        excess = net @ (flows[0] - flows[1])
        if random.random() < 0.7:
            present &= np.abs(excess) < 0.02 * (np.abs(net) @ flows.sum(0))
        # A feed or a leak takes up what does not balance.
        outside = np.array([np.maximum(-excess, 0), np.maximum(excess, 0) / state])
        for _ in range(pulses if present.sum() >= 4 else 0):
            stimulus, pulsed = _disturb(random, metabolic, net, fixed, present, rates, 1 / capacity, outside, state)
            changes = np.log(integrate(law, *pulsed, SEARCH) / state[:, None])
            if np.isfinite(changes).all():
                changes[~present & (~fixed | (random.random() < 0.7)) & (np.arange(len(fixed)) != stimulus)] = np.nan
                course = around_widest_response(changes, stimulus)
                if course is not None:
                    yield stimulus, course


def _weaken(structure: Structure, saturation: Floats, random: Generator) -> Floats:
    """In half of the draws, make regulators matter less: most that models name do little at the steady state."""
    strength = random.random(len(saturation)) ** random.choice([0, 0, 1, 2.5])
    weakened = np.where(structure.term_role == INHIBITOR, saturation * strength, saturation)
    return np.where((structure.term_role == ACTIVATOR) & (saturation > 0), 1 - (1 - saturation) * strength, weakened)


def _draw_constants(structure: Structure, random: Generator) -> Floats:
    """Draw forward and backward constants, alike for reactions of the same shape."""
    shapes = [hash((len(r.substrates), len(r.products), bool(r.activators))) for r in structure.pathway.reactions]
    kinds = np.unique(shapes, return_inverse=True)[1]
    alike = random.lognormal(0, random.uniform(0, 2), (2, kinds.max() + 1))
    return alike[:, kinds] * random.lognormal(0, random.uniform(0.1, 2.3), (2, len(kinds)))


def _disturb(
    random: Generator,
    metabolic: bool,
    net: Floats,
    fixed: Mask,
    present: Mask,
    rates: Floats,
    speed: Floats,
    outside: Floats,
    state: Floats,
) -> tuple[int, tuple[Floats, Floats, Floats, Floats]]:
    rates, speed, outside, raised = rates.copy(), speed.copy(), outside.copy(), state.copy()
    stimuli = []
    for _ in range(1 + (random.random() < 0.06)):
        kind = random.choice(
            ["pulse", "held", "fixed", "rate"], p=(0.45, 0.2, 0.15, 0.2) if metabolic else (0.76, 0.08, 0.1, 0.06)
        )
        species = random.choice(np.flatnonzero(fixed if kind == "fixed" and fixed.any() else present))
        stimuli.append(-1 if kind == "rate" else species)
        size = random.uniform(2, 6) if kind != "pulse" and random.random() < 0.35 else draw_fold(random)
        if kind == "rate":
            uptakes = np.flatnonzero((net >= 0).all(0))
            if len(uptakes) and random.random() < 0.6:
                rates[0, random.choice(uptakes)] *= np.exp(min(size, 3))
            else:
                rates[:, random.integers(rates.shape[1])] *= np.exp(size * random.choice([-1, 1]))
            continue
        raised[species] *= np.exp(size)
        if kind == "held":
            speed[species] *= 10 ** random.uniform(-7, -1)
        if fixed[species] and random.random() < 0.5:
            speed[species], outside[:, species] = random.lognormal(-2, 2), (state[species], 1)
    return stimuli[0], (rates, speed, outside, raised)


@numba.njit(cache=True, error_model="numpy")
def one_way_rates(law: Law, rates: Floats, state: Floats, damping: Floats) -> Floats:
    """Return forward and backward rates, and fill in how much saturation lowers each term's order."""
    term_starts, term_species, _, _, _, orders, saturation = law
    flows = rates.copy()
    for reaction in range(rates.shape[1]):
        for term in range(term_starts[reaction], term_starts[reaction + 1]):
            level = state[term_species[term]]
            bound = saturation[term] * level ** orders[2, term]
            divisor = 1 - saturation[term] + bound
            damping[term] = orders[2, term] * bound / divisor
            flows[0, reaction] *= level ** orders[0, term] / divisor
            flows[1, reaction] *= level ** orders[1, term] / divisor
    return flows


@numba.njit(cache=True, error_model="numpy")
def _slopes(law: Law, rates: Floats, speed: Floats, outside: Floats, state: Floats, jacobian: Floats) -> Floats:
    """Return the rate of change of the state. Fill in the Jacobian too, unless it is empty."""
    term_starts, term_species, change_starts, change_species, change_amount, orders, _ = law
    damping = np.empty(len(term_species))
    flows = one_way_rates(law, rates, state, damping)
    slopes = (outside[0] - outside[1] * state) * speed
    jacobian[:] = 0
    for row in range(len(jacobian)):
        jacobian[row, row] = -outside[1, row] * speed[row]
    for reaction in range(rates.shape[1]):
        for change in range(change_starts[reaction], change_starts[reaction + 1]):
            row = change_species[change]
            scale = change_amount[change] * speed[row]
            slopes[row] += scale * (flows[0, reaction] - flows[1, reaction])
            for term in range(term_starts[reaction], term_starts[reaction + 1] if len(jacobian) else 0):
                slope = flows[0, reaction] * (orders[0, term] - damping[term])
                slope -= flows[1, reaction] * (orders[1, term] - damping[term])
                jacobian[row, term_species[term]] += scale * slope / state[term_species[term]]
    return slopes


@numba.njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract"})
def _factor(matrix: Floats) -> None:
    for pivot in range(len(matrix)):
        for row in range(pivot + 1, len(matrix)):
            if matrix[row, pivot] != 0:
                matrix[row, pivot] /= matrix[pivot, pivot]
                ratio = matrix[row, pivot]
                for column in range(pivot + 1, len(matrix)):
                    matrix[row, column] -= ratio * matrix[pivot, column]


@numba.njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract"})
def _solve(factors: Floats, right: Floats) -> Floats:
    for row in range(len(right)):
        total = right[row]
        for column in range(row):
            total -= factors[row, column] * right[column]
        right[row] = total
    for row in range(len(right) - 1, -1, -1):
        total = right[row]
        for column in range(row + 1, len(right)):
            total -= factors[row, column] * right[column]
        right[row] = total / factors[row, row]
    return right


@numba.njit(cache=True, error_model="numpy")
def integrate(law: Law, rates: Floats, speed: Floats, outside: Floats, state: Floats, times: Floats) -> Floats:
    """Return [species, time] by a two-stage Rosenbrock method; NaN if it takes too many steps."""
    size, gamma = len(state), 1 - 0.5**0.5
    levels, jacobian, nothing = np.full((size, len(times)), np.nan), np.empty((size, size)), np.empty((0, 0))
    small, now, step, done = 1e-4 * state, 0.0, times[0] / 100, 0
    for _ in range(600):
        span = min(step, times[done] - now)
        slopes = _slopes(law, rates, speed, outside, state, jacobian)
        jacobian *= -gamma * span
        for row in range(size):
            jacobian[row, row] += 1
        _factor(jacobian)
        first = _solve(jacobian, slopes)
        middle = np.maximum(state + 0.5 * span * first, FLOOR)
        second = _solve(jacobian, _slopes(law, rates, speed, outside, middle, nothing) - first) + first
        reached = state + span * second
        error = np.max((span * np.abs(second - first) - np.minimum(reached, 0)) / (state + small)) / 0.03
        if error <= 1:
            state, now = np.maximum(reached, np.maximum(state / 100, FLOOR)), now + span
            if now >= times[done] * (1 - 1e-12):
                levels[:, done] = state
                done += 1
                if done == len(times):
                    break
        if span == step or not error <= 1:
            step = span * (min(4.0, 0.85 / (error + 1e-9) ** 0.5) if error < 20 else 0.2)
    return levels
