"""Draws positive one-way rates, and moves them as little as possible until every species balances."""

import numpy as np

from symbio.linear_response.matrices import Matrices
from symbio.linear_response.priors import Priors
from symbio.linear_response.structure import Floats, Mask, Structure, sum_into

_TOLERANCE = 1e-8
_TINY = 1e-200
_MOST_STEPS = 60
_LONGEST_STEP = 4.0
_RESTRAINT = 0.1


def draw_fluxes(structure: Structure, draws: int, priors: Priors, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Return forward and backward rates, each [draw, reaction]."""
    shape, reversible = (draws, structure.reaction_count), structure.reversible
    level = random.normal(0, priors.flux_spread, shape) + priors.exchange * reversible
    drive = random.normal(priors.drive, priors.drive_spread, shape)
    drive[np.ix_(random.random(draws) < priors.detailed_balance, ~_open_reactions(structure))] = 0
    drive *= reversible / 2
    return balance(structure, np.exp(level + drive), np.exp(level - drive) * reversible, priors.imbalance)


def _open_reactions(structure: Structure) -> Mask:
    """Tell which reactions exchange matter with the outside."""
    species = structure.pathway.get_species
    return np.array(
        [
            not (reaction.substrates and reaction.products) or any(species(s).fixed for s in reaction.net_changes)
            for reaction in structure.pathway.reactions
        ],
        bool,
    )


def balance(structure: Structure, forward: Floats, backward: Floats, imbalance: float) -> tuple[Floats, Floats]:
    """Return the balanced rates nearest to the given ones in relative entropy.

    Each species has a potential, and each rate is scaled by the exponential of the potential that it releases.
    Newton's method finds the potentials. A slow leak and feed of every species make a solution exist whatever the
    structure. Species that are only made, or only used, need not balance.
    """
    size, reactions, species = structure.species_count, structure.change_reaction, structure.change_species
    amounts = structure.change_amount * (structure.made & structure.used)[species]
    left, right = structure.pairs(reactions)
    forward, backward = forward.copy(), backward.copy()
    potential = np.zeros((len(forward), size))
    active = np.arange(len(forward))
    for _ in range(_MOST_STEPS):
        net, total = (forward - backward)[active], (forward + backward)[active]
        leak = imbalance * np.cosh(potential[active])
        excess = sum_into(species, net[:, reactions] * amounts, size) - imbalance * np.sinh(potential[active])
        throughput = sum_into(species, total[:, reactions] * np.abs(amounts), size) + leak
        unsettled = (np.abs(excess) > _TOLERANCE * throughput).any(1)
        active = active[unsettled]
        if not len(active):
            break
        curvature = total[unsettled][:, reactions[left]] * (amounts[left] * amounts[right])
        # A species far from balance holds itself back, so that it does not shorten the step of all the others.
        restraint = (leak + _RESTRAINT * np.abs(excess))[unsettled]
        solve = Matrices(size, species[left], species[right], curvature).solver(restraint)
        step = solve(excess[unsettled, :, None])[..., 0]
        shift = sum_into(reactions, step[:, species] * amounts, structure.reaction_count)
        # Only rates that grow can overshoot, and a slow one has room to.
        rates = np.hstack([forward[active], backward[active]])
        room = _LONGEST_STEP + np.log1p(imbalance / (rates + _TINY))
        strain = np.maximum((np.hstack([-shift, shift]) / room).max(1), np.abs(step).max(1) / _LONGEST_STEP / 2)
        damping = 1 / np.maximum(strain, 1)[:, None]
        potential[active] += damping * step
        forward[active] *= np.exp(-damping * shift)
        backward[active] *= np.exp(damping * shift)
    return forward, backward
