"""What a comparison of pathways returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from symbio.errors import InputError, require_choice
from symbio.graphlets.arrays import Floats
from symbio.graphlets.differences import OrbitDifference, SpeciesDifference
from symbio.graphlets.significance import Significance
from symbio.graphlets.sources import NetSummary
from symbio.pathway.model import Pathway
from symbio.results import Result


class Pair(NamedTuple):
    a: str
    b: str
    gdda_present: float
    """The mean agreement over the orbits that are present in either net."""
    gdda: float
    """PN-GDDA as published: the mean over the whole catalogue, where an orbit absent from both nets scores 1."""
    rgf_distance: float
    orbits_present: int
    orbits: int
    """The size of the pair's catalogue."""
    significance: dict[str, Significance] | None = None
    """By the name of the score."""

    def row(self) -> dict[str, Any]:
        row = self._asdict()
        for score, test in (row.pop("significance") or {}).items():
            row |= {f"{score}_random_mean": test.mean, f"{score}_random_sd": test.sd}
            row |= {f"{score}_z": test.z, f"{score}_p": test.p}
        return row


@dataclass(frozen=True)
class Comparison(Result):
    nets: tuple[NetSummary, ...]
    pairs: tuple[Pair, ...]
    """All pairs; or with `nearest_to`, that pathway and its neighbours, nearest first."""
    max_nodes: int
    random_pairs: int = 0
    nearest_to: str | None = None
    orbits: tuple[OrbitDifference, ...] = ()
    """For two pathways, the orbits that differ most."""
    species: tuple[SpeciesDifference, ...] = ()
    """For two pathways, all shared species, those with the most different surroundings first."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Files in folders that gave no net, with the reason."""
    notes: tuple[str, ...] = ()
    pathways: tuple[Pathway, ...] = field(default=(), repr=False, compare=False)
    """The two pathways that `orbits` and `species` speak of."""

    @property
    def names(self) -> list[str]:
        return [net.name for net in self.nets]

    def matrix(self, score: str = "gdda_present") -> Floats:
        """Return a score for all pairs, in the order of `names`."""
        if self.nearest_to is not None:
            raise InputError("A search for the nearest pathways has no matrix. Compare without `nearest=`.")
        require_choice("score", score, ("gdda_present", "gdda", "rgf_distance"))
        first, second = np.triu_indices(len(self.nets), 1)
        values = np.eye(len(self.nets)) * (score != "rgf_distance")
        values[first, second] = values[second, first] = [getattr(pair, score) for pair in self.pairs]
        return values

    @cached_property
    def tree(self) -> Floats:
        """Average-linkage clustering on 1 - gdda_present, as SciPy's linkage matrix."""
        from scipy.cluster.hierarchy import linkage

        return linkage(1 - self.matrix()[np.triu_indices(len(self.nets), 1)], "average")

    def rows(self) -> list[dict[str, Any]]:
        return [pair.row() for pair in self.pairs]

    def to_dict(self) -> dict[str, Any]:
        return {
            "pairs": self.rows(),
            "max_nodes": self.max_nodes,
            "random_pairs": self.random_pairs,
            "nearest_to": self.nearest_to,
            "nets": [net._asdict() for net in self.nets],
            "differing_orbits": [orbit._asdict() for orbit in self.orbits],
            "shared_species": [species._asdict() for species in self.species],
            "skipped": self.skipped,
        }
