"""The pathway that a question is about, and which method suits it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symbio.pathway import Pathway, PathwayLike, as_pathway, with_fluxes, with_medium

if TYPE_CHECKING:
    from symbio.encoding import Sources
    from symbio.pathway.medium import Pairs

_FEWEST_REACTIONS_OF_A_CELL = 20


def prepared(
    pathway: PathwayLike, encoding: Sources | None, medium: Pairs | None, fluxes: Pairs | None
) -> tuple[Pathway, tuple[str, ...]]:
    """Return the pathway with the user's rules, medium and fluxes laid over it, and the notes that those added."""
    given = laid = as_pathway(pathway)
    if encoding:
        from symbio.encoding import apply_rules

        laid = apply_rules(laid, encoding)
    if medium is not None:
        laid = with_medium(laid, medium)
    if fluxes is not None:
        laid = with_fluxes(laid, fluxes)
    return laid, tuple(note for note in laid.notes if note not in given.notes)


def describes_a_cell(pathway: Pathway) -> bool:
    """Tell whether it says how a living cell runs: by an objective, a medium or fluxes, or as a map of genes."""
    return bool(
        pathway.objective
        or any(reaction.flux is not None for reaction in pathway.reactions)
        or any(pathway.get_reaction(key).bounds for key in pathway.exchanges)
        or (pathway.genes and len(pathway.reactions) >= _FEWEST_REACTIONS_OF_A_CELL and not pathway.sbml)
    )
