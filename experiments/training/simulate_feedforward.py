"""Write kb/feedforward_example/pulses.csv. The constants are invented.

python -m experiments.training.simulate_feedforward
"""

import numpy as np
from scipy.integrate import solve_ivp

from symbio.files.bundled import KNOWLEDGE_BASES
from symbio.files.writing import write_text
from symbio.mechanisms.courses import Floats

SPECIES = ("g6p", "f6p", "fbp", "pg3", "pep", "pyr")
MEASURED = ("g6p", "fbp", "pep", "pyr")
SUGARS = ("glucose", "fructose", "glycerol")
TIMES = (0, 2, 4, 7, 12, 20, 35, 60, 100)
NOISE = 0.04


def speeds(_: float, state: Floats, medium: Floats, kinase: float = 1.0) -> list[float]:
    """In mM/s. `kinase` multiplies the activity of pyruvate kinase."""
    g6p, f6p, fbp, pg3, pep, pyr = state
    glucose, fructose, glycerol = np.array([0.2, 0.12, 0.4]) * medium / (4 + medium)
    isomerase, enolase = 0.5 * (g6p - f6p / 0.4), 0.6 * (pg3 - pep / 0.5)
    pfk, aldolase = 0.4 * f6p / (2 + f6p), 0.6 * fbp / (4 + fbp)
    pk = kinase * 4 * pep / (2 + pep) * fbp**2 / (1 + fbp**2)
    balances = [glucose - isomerase, isomerase - pfk, pfk + fructose - aldolase, 2 * aldolase + glycerol - enolase]
    return [*balances, enolase - pk, pk - 1.2 * pyr / (4 + pyr)]


def course(medium: Floats, kinase: float = 1.0) -> Floats:
    """Return [species, TIMES] after a change from the steady state."""
    rest = solve_ivp(speeds, (0, 1e4), np.ones(6), "LSODA", args=(np.ones(3),), rtol=1e-8).y[:, -1]
    return solve_ivp(speeds, (0, TIMES[-1]), rest, "LSODA", TIMES, args=(medium, kinase), rtol=1e-8).y


def main() -> None:
    random = np.random.default_rng(0)
    lines = ["# SIMULATED with invented constants. At time 0 one carbon source is raised five-fold."]
    lines.append(",".join(["condition", "stimulus", "time (s)", *(f"{key} (mM)" for key in MEASURED)]))
    for sugar, medium in zip(SUGARS, 1 + 4 * np.eye(3), strict=True):
        values = course(medium)[[SPECIES.index(key) for key in MEASURED]]
        for time, row in zip(TIMES, (values * random.lognormal(0, NOISE, values.shape)).T, strict=True):
            lines.append(",".join([f"{sugar} pulse", sugar, str(time), *(f"{value:.3g}" for value in row)]))
    write_text(KNOWLEDGE_BASES / "feedforward_example" / "pulses.csv", "\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
