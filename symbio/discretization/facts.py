"""Levels written into a pathway, so that one facts file carries both."""

from dataclasses import replace

from symbio.discretization.result import Discretization
from symbio.errors import InputError
from symbio.pathway import Pathway, Species
from symbio.units import conversion


def as_observed(result: Discretization, pathway: Pathway | None = None) -> Pathway:
    """Return the pathway, or the bare species, with the result as its `observed` levels.

    Whatever the pathway said in terms of its own levels is replaced, as the new ones mean something else.
    """
    experiments = list(dict.fromkeys(series.experiment for series in result.series))
    if len(experiments) > 1:
        raise InputError(
            f"observed/3 facts hold one experiment, and the data have {len(experiments)}: {', '.join(experiments)}. "
            "Give one at a time, or use --csv."
        )
    levels = result.levels
    if pathway is None:
        species = tuple(Species(series.species) for series in result.series)
        pathway = Pathway("measurements", species, (), unit=levels.unit)
    factor = 1.0 if levels.unit is None and not pathway.reactions else conversion(levels.unit, pathway.unit)
    edges = tuple(edge * factor for edge in levels.edges) if factor and result.scale == "absolute" else ()
    km_levels: dict[str, list[tuple[str, int]]] = {reaction.id: [] for reaction in pathway.reactions}
    for km in result.with_km(pathway).km:
        km_levels[km.reaction].append((km.species, km.level))
    return replace(
        pathway,
        reactions=tuple(replace(reaction, km_levels=tuple(km_levels[reaction.id])) for reaction in pathway.reactions),
        observed=tuple((found.species, found.level, found.step) for found in result.observations),
        level_edges=edges if min(edges, default=0) > 0 else (),
    )
