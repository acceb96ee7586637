"""Levels as facts, in one file with their pathway."""

from dataclasses import replace

from symbio.chemistry.units import conversion
from symbio.discretization.result import Discretization
from symbio.errors import InputError
from symbio.pathway import Pathway, Species, to_facts


def as_facts(result: Discretization, pathway: Pathway | None = None) -> str:
    """Return the pathway, or the bare species, with the result as `observed/3` facts under a legend.

    Whatever the pathway said in terms of its own levels is replaced, as the new ones mean something else.
    """
    experiments = list(dict.fromkeys(series.experiment for series in result.series))
    if len(experiments) > 1:
        raise InputError(
            f"observed/3 facts hold one experiment, and the data have {len(experiments)}: {', '.join(experiments)}. "
            "Give one at a time, or save a CSV table."
        )
    if pathway and result.scale == "relative":
        raise InputError(
            "A pathway's observed/3 facts are levels of concentration, and these are fold changes. "
            'Use `scale="absolute"` or a CSV table, or give the data to symbio abduce directly.'
        )
    levels = result.levels
    factor = conversion(levels.unit, pathway.unit) if pathway else 1.0
    edges = tuple(edge * factor for edge in levels.edges) if factor and result.scale == "absolute" else ()
    if pathway is None:
        species = tuple(Species(series.species) for series in result.series)
        pathway = Pathway("measurements", species, (), unit=levels.unit)

    km_levels: dict[str, list[tuple[str, int]]] = {reaction.id: [] for reaction in pathway.reactions}
    for km in result.with_km(pathway).km:
        km_levels[km.reaction].append((km.species, km.level))
    levelled = replace(
        pathway,
        reactions=tuple(replace(reaction, km_levels=tuple(km_levels[reaction.id])) for reaction in pathway.reactions),
        observed=tuple((found.species, found.level, found.step) for found in result.observations),
        level_edges=edges if min(edges, default=0) > 0 else (),
    )
    legend = [f"Level {level}: {levels.describe(level)}" for level in range(levels.count)]
    legend += [f"Step {step}: time {time:g} {result.time_unit or ''}" for step, time in enumerate(result.times)]
    # A unit is the user's text, and must not end its comment.
    return "".join(f"% {' '.join(line.split())}\n" for line in legend) + to_facts(levelled)
