"""The levels of the data, and how they were chosen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from symbio.discretization import Discretization
from symbio.discretization.absolute import METHODS
from symbio.presentation.blocks import APPENDIX, Block, Finding, Table
from symbio.presentation.names import Names
from symbio.wording.phrases import counted, joined, with_unit

_NEAR_TIE = 3


def discretization(result: Discretization, names: Names) -> Iterator[Block]:
    levels, best = result.levels, max(result.scores.values(), default=0)
    if result.scale == "relative":
        kind = "of fold change against each metabolite's baseline"
    else:
        kind = f"that all share, learned on a {'log' if levels.log else 'linear'} scale"
    rivals = [str(n) for n, score in result.scores.items() if n != levels.count and best - score < _NEAR_TIE]
    yield Finding(
        f"The values of {counted(len({series.species for series in result.series}), 'metabolite')} at "
        f"{counted(len(result.times), 'time step')} fall into {counted(levels.count, 'level')} {kind}.",
        f"The data fit {joined(rivals)} levels nearly as well." if rivals else "",
    )
    points = Counter(level for series in result.series for level in series.levels.tolist())
    rows = [(level, levels.describe(level), levels.centres[level], points[level]) for level in range(levels.count)]
    yield Table("Levels", ("level", "meaning", "typical", "values"), rows)
    if result.method and len(result.scores) > 1:
        yield Table(
            "Support for each number of levels",
            ("levels", *map(str, result.scores)),
            [("score", *(f"{score - best:.1f}" for score in result.scores.values()))],
            f"By {METHODS[result.method]}: 0 is best, and within {_NEAR_TIE} is a near tie.",
        )
    time = with_unit("time", result.time_unit)
    if result.time_steps.spacing != "sampled":
        windows = enumerate(zip(result.times, result.windows, strict=True))
        yield Table(
            f"Time steps: windows of equal width in {'log ' if result.time_steps.spacing == 'log' else ''}time",
            ("step", time, "first sample", "last sample"),
            [(step, *(f"{each:g}" for each in (middle, *ends))) for step, (middle, ends) in windows],
        )
    courses = {(series.experiment, series.species): ["."] * len(result.times) for series in result.series}
    for found in result.observations:
        courses[found.experiment, found.species][found.step] = str(found.level)
    yield Table(
        f"Level at each {time}",
        ("experiment", "metabolite", *(f"{each:g}" for each in result.times)),
        [(experiment, names.species(key), *course) for (experiment, key), course in courses.items()],
        "A dot is a step with no sample." if any("." in course for course in courses.values()) else "",
        most=None,
    )
    before = result.baseline.values if result.baseline else ()
    baselines = [(one.experiment, names.species(one.species), one.value, one.unit, one.source) for one in before]
    yield Table("Baselines", ("experiment", "metabolite", "value", "unit", "from"), baselines, most=None)
    constants = [(names.reaction(km.reaction), names.species(km.species), km.value, km.level) for km in result.km]
    header = ("reaction", "metabolite", f"Km ({levels.unit})", "level")
    yield Table("Km values on these levels", header, constants, most=None)
    yield APPENDIX
    yield Table.of("Observations", (row | {"species": names.species(row["species"])} for row in result.rows()))
