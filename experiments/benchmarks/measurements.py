"""How well names are matched, and how fast tables are read. The argument "names" or "speed" runs one part."""

import contextlib
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from experiments.data import PUBLIC
from experiments.timing import cpu_seconds, run_process
from symbio.chemistry.compounds import all_compounds, compound_with_id
from symbio.errors import InputError
from symbio.measurements import match, match_names, read_measurements
from symbio.pathway import Pathway, Species, load


def curated_models():
    for path in sorted((PUBLIC / "biomodels").glob("*.xml.gz")):
        with contextlib.suppress(InputError):
            yield load(path)


def annotated_as(species):
    return {compound.name for compound in map(compound_with_id, species.annotations) if compound}


def names(models, folder):
    """Score the matching against the curators' annotations, which are hidden from it."""
    ids, common, wrong = Counter(), Counter(), []
    every_name = [compound.name for compound in all_compounds()]
    for model in models:
        header = [species.id for species in model.species]
        if not header:
            continue
        table = folder / "ids.csv"
        rows = [["time", *header], *([time, *(f"{n + time}.5" for n in range(len(header)))] for time in (0, 1))]
        table.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        found = {s.name: s.values.tolist() for s in match(read_measurements(table), model).measurements.series}
        for n, name in enumerate(header):
            ids[found.get(name) == [n + 0.5, n + 1.5]] += 1
            if found.get(name) != [n + 0.5, n + 1.5]:
                wrong.append(f"{model.name}: the column {name} was not read as that species")

        truth = {species.id: annotated_as(species) for species in model.species}
        bare = replace(model, species=tuple(replace(species, annotations=()) for species in model.species))
        present = {name for own in truth.values() if len(own) == 1 for name in own}
        if not present:
            continue
        matching = match_names(every_name, bare)
        for one in matching.matches:
            verdict = "right" if one.name in truth[one.species] else "other" if truth[one.species] else "unannotated"
            common[verdict] += 1
            if verdict != "right":
                species = model.get_species(one.species)
                wrong.append(f"{model.name}: {one.name} -> {species.id} ({species.name}) {truth[species.id] or ''}")
        for one in (one for one in matching.unmatched if one.name in present):
            common["suggested" if any(one.name in truth[other] for other in one.suggestions) else "missed"] += 1
    print("\n".join(wrong))
    print(f"Columns headed by a species id, read back as that species: {ids[True]} of {ids.total()}")
    print(f"Common names, against species with their annotations hidden ({common.total()}): {dict(common)}")


def speed(folder):
    import pandas as pd

    print("layout  names  times  symbio (s)  pandas.read_csv (s)  process, symbio (s)  process, pandas (s)")
    for layout in ("wide", "long", "transposed"):
        for width, length in ((20, 15), (200, 50), (2000, 50), (200, 5000)):
            values = np.random.default_rng(0).lognormal(size=(length, width)).round(4)
            frame = pd.DataFrame(values, columns=[f"m{n}" for n in range(width)]).rename_axis("time")
            frame = {"wide": frame, "transposed": frame.T}.get(layout, frame.melt(ignore_index=False))
            frame.to_csv(path := folder / "table.csv")
            calls = [cpu_seconds(lambda read=read: read(path), 2)[0] for read in (read_measurements, pd.read_csv)]
            programs = ("import symbio; symbio.read_measurements(%r)", "import pandas; pandas.read_csv(%r)")
            whole = [run_process(sys.executable, "-c", program % str(path)).seconds for program in programs]
            print(f"{layout:10} {width:5} {length:5}", *(f"{seconds:10.3f}" for seconds in (*calls, *whole)))
    for size in (1000, 10_000):
        pathway = Pathway("large", tuple(Species(f"M_s{n}_c", f"Compound {n}") for n in range(size)), ())
        asked = [f"compound-{n}" if n % 2 else f"unknown {n}" for n in range(size)]
        seconds, _ = cpu_seconds(lambda asked=asked, pathway=pathway: match_names(asked, pathway))
        print(f"Matching {size} names, half of them unknown, to {size} species: {seconds:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if "speed" not in sys.argv:
            names(curated_models(), Path(scratch))
        if "names" not in sys.argv:
            speed(Path(scratch))
