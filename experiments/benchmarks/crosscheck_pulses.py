"""Cross-check abduction on the measured glucose pulses of E. coli and yeast, under both encodings."""

from dataclasses import replace

import numpy as np

import symbio
from experiments.data import PUBLIC
from experiments.timing import cpu_seconds
from symbio.errors import SymbioError

COURSES = PUBLIC / "timecourses"
GLUCOSE_BEFORE_THE_PULSE = {"cglcex": 0.055}  # Table 1 of Synnaeve et al. 2011; the model starts with the pulse
MILLILITRES_PER_GRAM = 2


def ecoli():
    pathway = symbio.load(PUBLIC / "biomodels/BIOMD0000000051.xml.gz")
    data = symbio.read_measurements(sorted(COURSES.glob("ecoli_pulse/chass_exp_*.csv")), unit="mM")
    given = {"stimulus": "cglcex", "baseline": GLUCOSE_BEFORE_THE_PULSE}
    yield "kinetic, relative", pathway, data, given | {"scale": "relative"}
    yield "the same, glucose's baseline not given", pathway, data, {"stimulus": "cglcex", "scale": "relative"}
    yield "kinetic, absolute", pathway, data, given | {"levels": 3}

    # The published rules read no baseline, so it becomes a first row. All then judge changes from the same state.
    before = {each.id: each.initial for each in pathway.species} | GLUCOSE_BEFORE_THE_PULSE
    led = (replace(s, times=np.append(0, s.times), values=np.append(before[s.name], s.values)) for s in data.series)
    published = {"stimulus": "cglcex", "encoding": "michaelis_menten", "levels": 3}
    yield "published rules", pathway, replace(data, series=tuple(led)), published


def yeast():
    pathway = symbio.load(COURSES / "yeast_pulse/y3m1_gp.xml")
    data = symbio.read_measurements(sorted(COURSES.glob("yeast_pulse/*.csv")))
    given = {"stimulus": "GLCi", "start": 3000}  # the model adds its glucose at 3,000 s
    yield "kinetic, relative", pathway, data, given
    molar = (replace(each, values=each.values / MILLILITRES_PER_GRAM, unit="mM") for each in data.series)
    in_mm = replace(pathway, unit="mM"), replace(data, series=tuple(molar))
    yield "kinetic, absolute", *in_mm, given | {"levels": 3}
    yield "published rules", *in_mm, given | {"encoding": "michaelis_menten", "levels": 3}
    bundled = symbio.load("yeast_glycolysis"), symbio.read_measurements("yeast_glycolysis/pulse.csv")
    yield "bundled yeast_glycolysis", *bundled, {"stimulus": "glc_ext"}


def line(name, scores):
    figures = (
        " / ".join(f"{getattr(each, figure):.2f}" for each in scores.values())
        for figure in ("direction", "three_way", "level", "fold_error")
    )
    first = scores["abduced"]
    return f"| {name} | {first.values} ({first.moved}) | {' | '.join(figures)} |"


def main():
    print("Values (moved), direction, three-way, level and median error: abduced / no change / nearest / median")
    for organism in (ecoli, yeast):
        for name, pathway, data, options in organism():
            label = f"{organism.__name__}, {name}"
            try:
                seconds, result = cpu_seconds(lambda: symbio.cross_check(pathway, data, **options))  # noqa: B023
            except SymbioError as error:
                print(f"{label}: {error}")
                continue
            print(line(label, result.overall), f"{seconds:.1f} s", flush=True)
            print("    direction:", {name: one["abduced"].direction for name, one in result.by_species.items()})
            if simulated := result.simulated:
                print(line(f"  against {simulated.experiment}", simulated.overall))
                print(f"    {len(simulated.disagreements)} disagreements; the simulation itself: {simulated.fit}")


if __name__ == "__main__":
    main()
