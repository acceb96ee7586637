"""Where `discover` ranks the known regulators of the measured E. coli and yeast pulses, once they are taken out.

python -m experiments.benchmarks.mechanisms_measured
"""

import numpy as np

import symbio
from experiments.data import PUBLIC
from symbio.mechanisms.mechanism import REGULATORS, Hypothesis, Mechanism

COURSES = PUBLIC / "timecourses"


def studies():
    ecoli = symbio.read_measurements(sorted(COURSES.glob("ecoli_pulse/chass_exp_*.csv")), unit="mM")
    yield "ecoli_glycolysis", ecoli, {"stimulus": "glucose", "name_map": "ecoli_glycolysis/chassagnole_names.tsv"}
    yeast = symbio.read_measurements(sorted(COURSES.glob("yeast_pulse/vanheerden*.csv")), unit="µmol/gDW")
    # The column of external glucose is flat: its first value is already after the pulse.
    yield "yeast_glycolysis", yeast, {"stimulus": "glc_ext", "name_map": {"Glc_ext": None, "Tre6P_cc": None}}


def main():
    for name, data, options in studies():
        pathway = symbio.load(name)
        known = [
            Mechanism(kind, reaction.id, key)
            for reaction in pathway.reactions
            for kind in REGULATORS
            for key in getattr(reaction, f"{kind}s")
        ]
        bare = Hypothesis(pathway)
        for each in known:
            bare = bare.removing(each)
        found = symbio.discover(bare.pathway, data, **options)
        ranks = {claim.text: rank for rank, claim in enumerate(found.claims, 1)}
        print(f"{name}: {len(ranks)} candidates, none missing {found.p_nothing:.2f}, unexplained {found.unexplained}")
        for claim in found.claims[:5]:
            print(f"  {ranks[claim.text]:>5}  {claim.text}  {claim.probability:.2f}")
        print("  known:")
        for each in sorted(known, key=lambda each: ranks.get(each.text, np.inf)):
            print(f"  {ranks.get(each.text, 'none'):>5}  {each.text}")
        print(f"  median rank {np.median([ranks[each.text] for each in known if each.text in ranks]):g}")


if __name__ == "__main__":
    main()
