"""De Paolis and Milazzo's synthetic pathways, and their evaluation.

    python -m experiments.training.perturbation_synthetic [--pathways N] [--write FOLDER]

The paper gives three size classes, at most three species a side, widely spread equilibrium constants, and a hundredfold
change of one constant. It does not give its distributions, so those here are assumed.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from experiments.training.perturbation_cases import Case, score
from symbio.pathway import Pathway, Reaction, Species

SIZES = {"small": (2, 5), "medium": (6, 10), "large": (11, 30)}
FOLD = 100
_SIDE_SIZES = (0.6, 0.35, 0.05)
_NEW_SPECIES = 0.7


def generate(size: str, random: np.random.Generator) -> Pathway:
    """Return a closed, connected mass-action pathway. Each reversible reaction is a forward and a reverse one."""
    count, sides = 0, []
    for _ in range(random.integers(*SIZES[size], endpoint=True)):
        left, right = random.choice((1, 2, 3), 2, p=_SIDE_SIZES)
        old = min(count, 1 + random.binomial(left + right - 1, 1 - _NEW_SPECIES))
        members = [*random.choice(count, old, replace=False), *range(count, count + left + right - old)]
        count += left + right - old
        names = [(f"S{number}", 1) for number in random.permutation(members)]
        sides.append((tuple(names[:left]), tuple(names[left:])))
    species = tuple(Species(f"S{number}", initial=10 ** random.uniform(-1, 1)) for number in range(count))
    reactions, constants = [], []
    for number, (left, right) in enumerate(sides):
        reactions += [Reaction(f"R{number}f", left, right), Reaction(f"R{number}r", right, left)]
        speed, ratio = 10 ** random.uniform(-1, 2), 10 ** random.uniform(-2, 2)
        constants += [speed * ratio**0.5, speed / ratio**0.5]
    return Pathway(size, species, tuple(reactions), sbml=_as_sbml(species, reactions, constants))


def _as_sbml(species: Sequence[Species], reactions: Sequence[Reaction], constants: Sequence[float]) -> str:
    import libsbml

    document = libsbml.SBMLDocument(2, 4)
    model = document.createModel()
    cell = model.createCompartment()
    cell.setId("cell")
    cell.setSize(1)
    for one in species:
        entry = model.createSpecies()
        entry.setId(one.id)
        entry.setCompartment("cell")
        entry.setInitialConcentration(one.initial)
    for reaction, constant in zip(reactions, constants, strict=True):
        entry = model.createReaction()
        entry.setId(reaction.id)
        entry.setReversible(False)
        for create, side in ((entry.createReactant, reaction.substrates), (entry.createProduct, reaction.products)):
            for name, _ in side:
                create().setSpecies(name)
        law = " * ".join([str(constant), *dict(reaction.substrates)])
        entry.createKineticLaw().setMath(libsbml.parseL3Formula(law))
    return libsbml.writeSBMLToString(document)


def simulated_cases(count: int, seed: int, folds: Sequence[float] = (FOLD,)) -> Iterator[Case]:
    """Yield `count` pathways of each size, each with six of its constants changed in turn."""
    from symbio.simulation import reaction_effects

    random = np.random.default_rng(seed)
    for number, size in enumerate(list(SIZES) * count):
        pathway, fold = generate(size, random), float(random.choice(folds))
        chosen = random.permutation(list(pathway.reaction_index))[:6].tolist()
        effects = reaction_effects(pathway, chosen, fold, time_limit=2).effects
        case = Case.of("generated", f"{size}{number}", pathway, fold, effects)
        if case.moves:
            yield case


def main() -> None:
    from symbio.perturbation import perturb
    from symbio.perturbation.propagation import propagate

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pathways", type=int, default=20, help="how many of each size")
    parser.add_argument("--write", type=Path, help="save the pathways in this folder, as SBML")
    options = parser.parse_args()
    methods = {
        "propagation, weights from -0.2": lambda c: propagate(c.pathway, c.reactions, FOLD, weights=(-0.2, 0.2)),
        "propagation, weights from 0": lambda c: propagate(c.pathway, c.reactions, FOLD),
        "default": lambda c: perturb(c.pathway, [c.pathway.reactions[r].id for r in c.reactions], FOLD).probabilities,
    }
    cases = list(simulated_cases(options.pathways, seed=1))
    for case in cases if options.write else ():
        options.write.mkdir(parents=True, exist_ok=True)
        (options.write / f"{case.family}.xml").write_text(case.pathway.sbml)
    print("method, size: the paper's accuracy (unchanged counts as down); direction among species that moved by 1%")
    for name, method in methods.items():
        for size in SIZES:
            figures = []
            for case in (case for case in cases if case.pathway.name == size):
                truth, found = case.known(method(case))
                as_published = ((found[:, 2] > found[:, 0]) == (truth > 0)).mean()
                figures.append((as_published, score(truth, found)["direction"]))
            print(f"{name}, {size} ({len(figures)}):", *np.mean(figures, 0).round(3))


if __name__ == "__main__":
    main()
