"""The table in which a user says which species each measured name is."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symbio.errors import InputError
from symbio.files.grids import read_grids
from symbio.files.tables import filled, word
from symbio.files.writing import as_typed, write_csv

if TYPE_CHECKING:
    from symbio.pathway.model import Pathway

_NAME_WORDS = ("name", "column", "measured", "measuredname", "metabolite", "from", "header", "data")
_SPECIES_WORDS = ("species", "speciesid", "id", "to", "model", "modelid", "pathway")
SUM = " + "
_LEAVE_OUT = ("", "-", "ignore", "skip", "none")


@dataclass
class Choices:
    species: dict[str, list[tuple[str, ...]]] = field(default_factory=dict)
    """The sums of species that each name is. An empty list leaves the name out."""
    used: set[str] = field(default_factory=set)

    def of(self, *spellings: str) -> list[tuple[str, ...]] | None:
        """Return the species chosen for a name, or None if the map is silent on it."""
        for spelling in spellings:
            if spelling in self.species:
                self.used.add(spelling)
                return self.species[spelling]
        return None

    def unused(self) -> list[str]:
        return [name for name, species in self.species.items() if species and name not in self.used]


def _entries(path: str | os.PathLike[str]) -> Iterator[tuple[str, str, str]]:
    """Yield each row's name, species and place."""
    grid = read_grids(path)[0]
    row = grid.find_header(lambda cells: all({*map(word, cells)} & {*words} for words in (_NAME_WORDS, _SPECIES_WORDS)))
    if row is None:
        if max(map(filled, grid.rows)) != 2:
            raise InputError(f'{path} is no map of names. It needs two columns, headed "name" and "species".')
        grid = replace(grid, rows=[["name", "species", *grid.rows[0][2:]], *grid.rows], lines=[0, *grid.lines])
    table = grid.headed(row or 0)
    name, species = table.column(*_NAME_WORDS) or 0, table.column(*_SPECIES_WORDS) or 0
    for row, cells in enumerate(table.rows):
        if cells[name]:
            yield as_typed(cells[name]), as_typed(cells[species]), table.place(row)


def read_map(source: str | os.PathLike[str] | Mapping[str, Any] | None, pathway: Pathway) -> Choices:
    if isinstance(source, Mapping):
        lists = {name: [chosen or ""] if isinstance(chosen, str | None) else chosen for name, chosen in source.items()}
        entries = [(name, species, "The map") for name, chosen in lists.items() for species in chosen]
    else:
        entries = list(_entries(source)) if source else []
    choices = Choices()
    for name, cell, place in entries:
        chosen = choices.species.setdefault(name, [])
        for text in [cell] if cell in pathway.species_index else map(str.strip, cell.split(";")):
            if text not in pathway.species_index and text.casefold() in _LEAVE_OUT:
                continue
            try:
                summed = tuple(dict.fromkeys(pathway.get_species(part.strip()).id for part in text.split(SUM)))
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
            chosen += [] if summed in chosen else [summed]
    return choices


def write_map(rows: Sequence[Mapping[str, Any]], path: Path) -> None:
    """Write a matching's rows as a map to edit. A file that is already there is never replaced."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"The map is written as CSV, so its name must end in .csv, not {path.name}.")
    if path.exists():
        raise InputError(f"{path} exists and may hold your edits. To build on it, pass it as --map and name a new -o.")
    write_csv(rows, path)
