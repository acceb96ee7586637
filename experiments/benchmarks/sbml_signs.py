"""Set the SBML reader's directions and regulator signs beside libRoadRunner's finite differences, on all BioModels.

The states are the initial one and those that a simulation reaches. A sign counts where the reaction runs forward.
Usage: python -m experiments.benchmarks.sbml_signs [CACHE_FOLDER]
"""

import multiprocessing
import pickle
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
import roadrunner

from experiments.data import PUBLIC
from symbio.errors import InputError
from symbio.pathway import load
from symbio.pathway.influence import EITHER

TIMES = (1, 30, 1000)
SECONDS_PER_MODEL = 30


def observe(sbml, path):
    """Write, for each reaction, the signs of its rate and of the rate's derivatives that libRoadRunner shows."""
    import libsbml

    roadrunner.Logger.setLevel(roadrunner.Logger.LOG_FATAL)
    document = libsbml.readSBMLFromString(sbml)
    declared = document.getModel()
    ruled = [s.id for s in declared.species if declared.getAssignmentRule(s.id)]
    free = [s.id for s in declared.species if s.id not in ruled]
    runner = roadrunner.RoadRunner(sbml)
    model, reactions = runner.model, runner.model.getReactionIds()
    concentrations = [name for name in ruled if model[name] >= 0]
    signed = {name for name in free if model[name] < 0}  # for the others, a value below 0 is the integrator's error
    rates, slopes = defaultdict(set), defaultdict(list)

    def rates_at(values):
        before = {name: model[name] for name in values}
        for name, value in values.items():
            model[name] = value
        real = all(model[name] >= 0 for name in concentrations)
        result = model.getReactionRates() if real else np.full(len(reactions), np.nan)
        for name, value in before.items():
            model[name] = value
        return result

    def look():
        state = {name: model[name] for name in free}
        floor = 1e-6 * np.median([abs(value) for value in state.values() if value] or [1])
        lifted = {name: value if value > floor * 1e-3 or name in signed else floor for name, value in state.items()}
        for name, value in lifted.items():
            model[name] = value
        base = rates_at({})
        for name, value in lifted.items():
            change = rates_at({name: value + 1e-4 * abs(value)}) - base
            longer = rates_at({name: value + 1e5 * floor}) - base  # for a species too scarce to show its effect
            change = np.where(np.abs(change) > 1e-10 * np.abs(base), change, longer)
            for column in np.flatnonzero(np.abs(change) > 1e-10 * np.abs(base)):
                slopes[reactions[column], name].append((np.sign(base[column]), np.sign(change[column])))
        for column, key in enumerate(reactions):
            net = Counter()
            for sign, side in ((-1, declared.getReaction(key).reactants), (1, declared.getReaction(key).products)):
                net.update({reference.species: sign * reference.stoichiometry for reference in side})
            sides = {name: np.sign(change) for name, change in net.items() if name in lifted and change}
            pushed = [
                rates_at(
                    {
                        name: (max(lifted[name], floor * 1e6) if side * power > 0 else lifted[name])
                        * 10.0 ** (side * power)
                        for name, side in sides.items()
                    }
                )[column]
                for power in (-10, -2, 2, 10)
            ]
            rates[key] |= {int(np.sign(rate)) for rate in (base[column], *pushed) if rate > 0 or rate < 0}
        for name, value in state.items():
            model[name] = value
        path.write_bytes(pickle.dumps((dict(rates), dict(slopes))))

    with np.errstate(all="ignore"), suppress(RuntimeError):
        look()
        for start, end in zip((0, *TIMES), TIMES, strict=False):
            runner.simulate(start, end, 2)
            look()


def observed(pathway, cache):
    """Observe in another process, since some models hang or kill libRoadRunner."""
    path = cache / pathway.name
    if not path.exists():
        path.touch()
        child = multiprocessing.get_context("fork").Process(target=observe, args=(pathway.sbml, path))
        child.start()
        child.join(SECONDS_PER_MODEL)
        child.kill()
    return pickle.loads(path.read_bytes()) if path.stat().st_size else None


def verdicts(pathway, rates, slopes):
    """Yield the kind, the verdict and the place of each case."""
    import libsbml

    document = libsbml.readSBMLFromString(pathway.sbml)
    for reaction, signs in zip(pathway.reactions, pathway.influence.rates, strict=True):
        seen = rates.get(reaction.id)
        if not seen:
            continue
        written = {r.species for r in document.getModel().getReaction(reaction.id).reactants}
        substrates, products = dict(reaction.substrates), dict(reaction.products)
        forward = -1 if written != substrates.keys() and written == products.keys() else 1
        claimed = {-1, 1} if reaction.reversible else {forward}
        verdict = "agree" if seen == claimed else "reversible only in other states" if seen < claimed else "wrong"
        yield "direction", verdict, reaction.id
        for row, species in enumerate(pathway.species):
            regulator = (species.id in reaction.activators) - (species.id in reaction.inhibitors)
            if species.id in substrates or (species.id in products and reaction.reversible):
                continue
            found = [forward * slope for rate, slope in slopes.get((reaction.id, species.id), ()) if forward * rate > 0]
            if found:
                assert signs.get(row, EITHER) == regulator
                same = {sign == regulator for sign in found}
                verdict = "agree" if same == {True} else "sign changes with the state" if True in same else "wrong"
                yield "sign", "missed" if not regulator else verdict, f"{reaction.id} {species.id}"
            elif regulator:
                yield "regulators with no verdict", "no effect at these states", f"{reaction.id} {species.id}"


def main(cache):
    places, models = defaultdict(list), 0
    for file in sorted((PUBLIC / "biomodels").glob("*.xml.gz")):
        with suppress(InputError):
            pathway = load(file, details=False)
            if pathway.sbml and "<reaction " in pathway.sbml and (seen := observed(pathway, cache)):
                models += 1
                for kind, verdict, place in verdicts(pathway, *seen):
                    places[kind, verdict].append((pathway.name, place))
    print(f"{models} models")
    for (kind, verdict), cases in sorted(places.items()):
        share = len(cases) / sum(len(other) for (same, _), other in places.items() if same == kind)
        examples = "" if verdict == "agree" else "; ".join(f"{m[-4:]} {p}" for m, p in list(dict(cases).items())[:12])
        print(f"{kind}: {verdict}: {len(cases)} ({share:.2%}) in {len(dict(cases))} models  {examples}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
