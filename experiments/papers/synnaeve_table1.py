"""Set symbio's levels beside Table 1 of Synnaeve et al. 2011, and say where they differ.

The measured and smooth series need the public data.
"""

import numpy as np

from experiments.data import PUBLIC
from experiments.tables import print_table
from symbio.discretization import discretize
from symbio.measurements import Measurements, Series, read_measurements

# Each metabolite's steady-state concentration in mM, and the level that the paper gives it.
TABLE_1 = {
    "glucose": (0.055, 0), "g6p": (3.48, 2), "f6p": (0.6, 0), "fdp": (0.272, 0),
    "gap": (0.218, 0), "pep": (2.67, 2), "pyr": (2.67, 2), "6pg": (0.808, 1),
    "g1p": (0.653, 0), "amp": (0.955, 1), "adp": (0.595, 0), "atp": (4.27, 2),
    "nadp": (0.195, 0), "nadph": (0.062, 0), "nad": (1.47, 1), "nadh": (0.1, 0),
}  # fmt: skip


def sources():
    steady = (Series(name, np.zeros(1), np.array([value]), "mM") for name, (value, _) in TABLE_1.items())
    yield "table", Measurements(tuple(steady))
    yield "bundled", read_measurements("ecoli_glycolysis/pulse.csv")
    folder = PUBLIC / "timecourses/ecoli_pulse"
    if folder.is_dir():
        yield "smooth", read_measurements(folder / "smooth_series.csv", unit="mM")
        yield "measured", read_measurements(sorted(folder.glob("chass_exp_*.csv")), unit="mM")


def main():
    columns, summary = {}, []
    for source, measurements in sources():
        for log in (True, False):
            name = f"{source}, {'log' if log else 'linear'}"
            levels = discretize(measurements, levels=3, log=log).levels
            columns[name] = {species: levels.level_of(value) for species, (value, _) in TABLE_1.items()}
            differing = [species for species, level in columns[name].items() if level != TABLE_1[species][1]]
            chosen = [discretize(measurements, log=log, method=method).levels.count for method in ("vb", "bic", "cs")]
            agreeing = len(TABLE_1) - len(differing)
            summary.append([name, *chosen, levels.describe(1), agreeing, ", ".join(differing)])

    print("Table 1's concentrations on three levels learned from each source; * differs from the paper")
    rows = (
        [species, value, level, *(f"{ours[species]}{'*' * (ours[species] != level)}" for ours in columns.values())]
        for species, (value, level) in TABLE_1.items()
    )
    print_table(["metabolite", "mM", "paper", *columns], rows)
    print("\nThe number of levels that each score chooses (the paper: 3), and agreement with three")
    print_table(["source", "vb", "bic", "cs", "middle level", "agree, of 16", "differ"], summary)


if __name__ == "__main__":
    main()
