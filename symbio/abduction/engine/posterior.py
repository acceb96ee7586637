"""The probabilities of a problem's atoms, over its accepted worlds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
from clingo import Symbol

from symbio.abduction.engine.grounding import symbols_of
from symbio.abduction.engine.learning import Parameters
from symbio.abduction.engine.worlds import Worlds
from symbio.asp import quote


class Posterior(Mapping[Symbol, float]):
    """Maps each abducible and each level to its probability."""

    def __init__(self, worlds: Worlds, parameters: Parameters) -> None:
        self.worlds, self.weights = worlds, worlds.weights(parameters)
        self.of_literals = worlds.inference.run(self.weights)[1]
        self._flat, self._bases = self.of_literals.tolist(), worlds.inference.bases.tolist()

    def of_atom(self, atom: int) -> float:
        """Take a level by its number in the ground program."""
        if (test := self.worlds.network.tests.get(atom)) is None:
            return float(self.worlds.network.always(atom))
        base = self._bases[test[0]]
        return min(1.0, sum([self._flat[base + value] for value in test[1]]))

    @cached_property
    def of_terms(self) -> dict[str, float]:
        """The whole mapping, with the atoms as they are written."""
        program = self.worlds.program
        abducibles = zip(program.groups, self._bases, strict=False)
        found = {term: self._flat[at] for group, base in abducibles for at, term in enumerate(group.terms, base)}
        for (species, step), atoms in program.levels.items():
            found |= {f"conc({quote(species)},{level},{step})": self.of_atom(atom) for level, atom in atoms.items()}
        return found

    @cached_property
    def untouched(self) -> set[int]:
        """The groups whose probabilities are still those of their kind: the data say nothing about them."""
        moved = np.bincount(self.worlds.inference.owner, np.abs(self.of_literals - self.weights) >= 1e-9).tolist()
        return {index for index, group in enumerate(self.worlds.program.groups) if group.kind and not moved[index]}

    def __getitem__(self, atom: Symbol) -> float:
        return self.of_terms[str(atom)]

    def __iter__(self) -> Iterator[Symbol]:
        return iter(symbols_of(self.of_terms))

    def __len__(self) -> int:
        return len(self.of_terms)
