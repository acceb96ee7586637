"""A result's words and figures together, as the page and the plots take them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from symbio.errors import InputError, unknown_name
from symbio.overview import Overview
from symbio.presentation import names_for, present, title_of
from symbio.presentation.blocks import Block
from symbio.presentation.names import Labels, Names
from symbio.report.figures import figures_of
from symbio.report.plans import PART_SIZE, Map, Plan
from symbio.results import Result

if TYPE_CHECKING:
    from symbio.pathway import Pathway

_PART_SIZES = range(2, 101)


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]
    figures: Sequence[Plan] = ()
    notes: Sequence[str] = ()
    names: Names = Names()


@dataclass(frozen=True)
class Choices:
    """What the user chose of the labels and of the part of the map."""

    pathway: Pathway | None = None
    labels: Labels = "names"
    around: Sequence[str] | str = ()
    around_size: int = PART_SIZE

    def __post_init__(self) -> None:
        if self.around_size not in _PART_SIZES:
            raise InputError(f"`around_size=` is a number of species from {_PART_SIZES[0]} to {_PART_SIZES[-1]}.")

    def sections(self, result: Result) -> Iterator[Section]:
        """Yield the section of a result or, for an overview, those of its parts and then its own."""
        names = names_for(result, self.pathway, self.labels)
        for part in _parts(result):
            figures = [plan for plan in self._figures(part, names) if isinstance(plan, Map) or plan.on_page]
            yield Section(title_of(part), list(present(part, names)), figures, part.notes, names)

    def figures(self, result: Result) -> list[Plan]:
        names = names_for(result, self.pathway, self.labels)
        return [plan for part in _parts(result) for plan in self._figures(part, names)]

    def _figures(self, result: Result, names: Names) -> list[Plan]:
        return [self._framed(plan) if isinstance(plan, Map) else plan for plan in figures_of(result, names)]

    def _framed(self, plan: Map) -> Map:
        wanted = [self.around] if isinstance(self.around, str) else self.around
        return replace(plan, around=[_id(plan.pathway, name) for name in wanted], around_size=self.around_size)


def _parts(result: Result) -> list[Result]:
    return [*result.results.values(), result] if isinstance(result, Overview) else [result]


def _id(pathway: Pathway, name: str) -> str:
    if name in pathway.reaction_index:
        return name
    if found := pathway.find_species(name) or pathway.find_reactions(name):
        return found[0]
    raise unknown_name("species or reaction", name, pathway.name, [*pathway.species_index, *pathway.reaction_index])
