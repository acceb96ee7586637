"""How far the seed, the order of lines and the written direction move `abduce`'s probabilities."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np

import symbio
from experiments.training.kinetic_defaults import measurements
from experiments.training.pulse_cases import read_cases
from symbio.linear_response.forecast import pulse


def probabilities(pathway, data, stimulus, seed=0):
    result = symbio.abduce(pathway, data, stimulus=stimulus, scale="relative", top=0, seed=seed)
    ordered = sorted(result.marginals, key=lambda each: (each.species, each.step))
    return np.array([(*each.probabilities, each.p_up, each.p_down) for each in ordered])


def with_other_draws(pathway, data, stimulus, seed):
    """The forecast always draws the same kinetics. This shows how much rests on which those are."""
    with patch.object(pulse, "SEED", seed):
        return probabilities(replace(pathway, name=f"draws {seed}"), data, stimulus)


def largest_moves(pathway, data, stimulus):
    backwards = replace(pathway, species=pathway.species[::-1], reactions=pathway.reactions[::-1])
    turned = replace(pathway, reactions=tuple(one.turned() if one.reversible else one for one in pathway.reactions))
    variants = {
        "seed": [probabilities(pathway, data, stimulus, seed=1)],
        "other draws": [with_other_draws(pathway, data, stimulus, seed) for seed in (1, 2)],
        "order": [probabilities(backwards, data, stimulus)],
        "direction": [probabilities(turned, data, stimulus)],
    }
    first = probabilities(pathway, data, stimulus)
    return {name: round(float(np.abs(others - first).max()), 3) for name, others in variants.items()}


def main():
    for name, stimulus in (("yeast_glycolysis", "glc_ext"), ("ecoli_glycolysis", "glucose")):
        print(name, largest_moves(symbio.load(name), symbio.read_measurements(f"{name}/pulse.csv"), stimulus))
    moves = [largest_moves(case["pathway"], measurements(case), case["stimulus"]) for case in read_cases()[::20]]
    for name in moves[0]:
        own = [each[name] for each in moves]
        print(f"{len(own)} simulated pulses, {name}: median {np.median(own):.3f}, largest {max(own):.3f}")


if __name__ == "__main__":
    main()
