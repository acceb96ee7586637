"""Compare `perturb` with COBRApy's flux-variability prediction of biomarkers, for accuracy and processor time.

    python -m experiments.benchmarks.biomarkers [--limit GENES]     (needs: pip install cobra)

The peer follows Shlomi et al. 2009. A compound is predicted to rise by how far the range of its secretion moves up,
from a cell that must use the enzyme to one that lacks it. One with no exchange gets a demand. The cases and figures
are those of measured.py. The shipped weights learned from these cases: experiments.training.cell_learn scores them
out of fold. Neither side's time includes loading the model.
"""

import argparse
import gzip
import json
from collections import defaultdict
from functools import partial

import cobra
import numpy as np
from cobra.flux_analysis import flux_variability_analysis
from scipy.stats import rankdata

import symbio
from experiments.benchmarks.measured import compound
from experiments.data import PUBLIC
from experiments.timing import cpu_seconds


def by_variability(model, gene, panel):
    """Return how far each compound's range of secretion moves up, as a share of its width."""
    reactions = sorted({r for one in model.genes if one.name == gene for r in one.reactions}, key=lambda r: r.id)
    with model:
        ways_out = []
        for name in panel:
            if f"EX_{name}_e" in model.reactions:
                ways_out.append(f"EX_{name}_e")
            else:
                inside = min((one for one in model.metabolites if one.id[:-2] == name), key=lambda one: one.id)
                ways_out.append(model.add_boundary(inside, "demand", f"OUT_{name}").id)

        def ranges():
            return flux_variability_analysis(model, ways_out, fraction_of_optimum=0, processes=1).to_numpy()

        with model:
            limits = flux_variability_analysis(model, reactions, fraction_of_optimum=0, processes=1)
            busiest = limits.abs().max(axis=1).idxmax()
            least, most = limits.loc[busiest]
            model.reactions.get_by_id(busiest).bounds = (most / 2, most) if most >= -least else (least, least / 2)
            healthy = ranges()
        for reaction in reactions:
            reaction.knock_out()
        lacking = ranges()
    return ((lacking - healthy).sum(1) / (np.abs(healthy).sum(1) + np.abs(lacking).sum(1) + 1e-3)).round(4)


def by_symbio(pathway, gene, panel, threshold):
    effects = symbio.perturb(pathway, genes=gene, fold=0.1, threshold=threshold).effects
    p_up = {compound(effect.species): effect.p_up for effect in effects}
    return np.array([p_up[name] for name in panel])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--limit", type=int, default=3, help="how many genes of each study, evenly spread")
    limit, studies = parser.parse_args().limit, defaultdict(dict)
    with gzip.open(PUBLIC / "cases/knockdown.jsonl.gz") as lines:
        for case in map(json.loads, lines):
            if case["genes"] and max(case["values"].values()) > case["risen"]:
                studies[case["study"], case["model"]].setdefault(case["genes"][0], case)
    for (study, name), cases in studies.items():
        path, found = PUBLIC / f"genome_scale/{name}.xml.gz", defaultdict(list)
        model, pathway = cobra.io.read_sbml_model(str(path)), symbio.load(path)
        for gene, case in list(cases.items())[:: max(1, len(cases) // limit)][:limit]:
            panel = case["panel"] or list(case["values"])
            risen = np.array([case["values"].get(one, 0) > case["risen"] for one in panel])
            for side, call in (
                ("symbio", partial(by_symbio, pathway, gene, panel, case["risen"] if case["measure"] == "fold" else 2)),
                ("flux variability", partial(by_variability, model, gene, panel)),
            ):
                seconds, scores = cpu_seconds(call)
                above = rankdata(scores)[risen].sum() - risen.sum() * (risen.sum() + 1) / 2
                found[side].append((rankdata(-scores)[risen].min() <= 3, above / risen.sum() / (~risen).sum(), seconds))
        for side, figures in found.items():
            top, auroc, seconds = np.mean(figures, 0)
            print(f"{study}, {side}: top three {top:.2f}, AUROC {auroc:.2f}, {seconds:.1f} s a gene", flush=True)


if __name__ == "__main__":
    main()
