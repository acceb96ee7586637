"""Write kb/ecoli_glycolysis/pulse.csv: the response of BIOMD0000000051 to its glucose pulse."""

import roadrunner

from experiments.data import PUBLIC
from symbio.files.bundled import KNOWLEDGE_BASES
from symbio.files.documents import read_bytes

TIMES = (1, 5, 15, 30, 60)
COLUMNS = {"glucose": "cglcex", "g6p": "cg6p", "f6p": "cf6p", "fdp": "cfdp", "gap": "cgap", "pep": "cpep"}
COLUMNS |= {"pyr": "cpyr", "6pg": "cpg", "g1p": "cg1p"}
GLUCOSE_BEFORE_THE_PULSE = 0.055  # Table 1 of Synnaeve et al. 2011


def main() -> None:
    model = roadrunner.RoadRunner(read_bytes(PUBLIC / "biomodels/BIOMD0000000051.xml.gz").decode())
    selections = [f"[{species}]" for species in COLUMNS.values()]
    rows = model.simulate(times=[0, *TIMES], selections=["time", *selections]).tolist()
    # The model starts from the measured steady state, except that its glucose has already been raised.
    rows[0][1] = GLUCOSE_BEFORE_THE_PULSE
    lines = [
        "# SIMULATED, not measured: BIOMD0000000051 after glucose is raised to 2 mM. Time 0 is the state before that.",
        ",".join(["time (s)", *(f"{name} (mM)" for name in COLUMNS)]),
        *(",".join(f"{value:.4g}" for value in row) for row in rows),
    ]
    (KNOWLEDGE_BASES / "ecoli_glycolysis/pulse.csv").write_text("\n".join(lines) + "\n")
    print("\n".join(lines))


if __name__ == "__main__":
    main()
