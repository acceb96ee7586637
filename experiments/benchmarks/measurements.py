"""Whether every species id is read back from a table's header, and how fast large tables are read and matched.

The argument "ids" or "speed" runs one part.
"""

import contextlib
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.data import PUBLIC
from experiments.timing import run_process
from symbio.errors import InputError
from symbio.files.writing import write_csv
from symbio.measurements import match, read_measurements
from symbio.pathway import load

NAMES, SAMPLES = 5000, 500


def ids(folder):
    outcomes = Counter()
    for path in sorted((PUBLIC / "biomodels").glob("*.xml.gz")):
        with contextlib.suppress(InputError):
            model = load(path)
            expected = {species.id: [n + 0.5, n + 1.5] for n, species in enumerate(model.species)}
            rows = [{"time (s)": 5 * row} | {key: values[row] for key, values in expected.items()} for row in (0, 1)]
            write_csv(rows, table := folder / "ids.csv")
            found = {}
            with contextlib.suppress(InputError):
                found = {
                    one.name: one.values.tolist() for one in match(read_measurements(table), model).measurements.series
                }
            if lost := [key for key, values in expected.items() if found.get(key) != values]:
                print(path.name, lost[:8])
            outcomes.update(right=len(expected) - len(lost), all=len(expected), models=1)
    print(f"Columns headed by a species id, read back as that species: {dict(outcomes)}")


def large_tables():
    random = np.random.default_rng(0)
    values = random.lognormal(size=(NAMES, SAMPLES))
    names = pd.Index(["pyruvate", "PEP", "citrate", *(f"compound {n}" for n in range(NAMES - 3))], name="metabolite")
    yield "names by times", pd.DataFrame(values.round(4), names, [f"{n} min" for n in range(SAMPLES)])
    yield "times by names", pd.DataFrame(values.round(4), columns=list(names[:SAMPLES])).rename_axis("time")
    groups = [f"{group}_{n + 1}" for group in ("WT", "KO") for n in range(SAMPLES // 2)]
    gappy = np.where(random.random(values.shape) < 0.1, np.nan, values)
    yield "two groups, 17 digits, gaps", pd.DataFrame(gappy, names, groups)
    long = pd.DataFrame(values[:2500, :200].round(4), columns=names[:200]).rename_axis("time").stack()
    yield "long, 500,000 rows", long.rename("value").to_frame()


def speed(folder):
    def seconds(*words):
        return min(run_process(sys.executable, *words).seconds for _ in range(2))

    print(f"{'layout':30} pandas.read_csv (s)  match / pandas  match --json / pandas")
    for layout, frame in large_tables():
        frame.to_csv(path := folder / "table.csv")
        peer = seconds("-c", f"import pandas; pandas.read_csv({str(path)!r})")
        command = ("-m", "symbio", "match", "--pathway", PUBLIC / "genome_scale" / "e_coli_core.xml", "--data", path)
        print(f"{layout:30} {peer:19.2f} {seconds(*command) / peer:15.1f} {seconds(*command, '--json') / peer:22.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if "speed" not in sys.argv:
            ids(Path(scratch))
        if "ids" not in sys.argv:
            speed(Path(scratch))
