"""A table of changes, matched to a pathway's compounds."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError
from symbio.linear_response.structure import Floats
from symbio.pathway import Pathway
from symbio.perturbation.samples import as_logs
from symbio.wording.phrases import listed

if TYPE_CHECKING:
    from symbio.measurements import Changes, Data
    from symbio.measurements.matching import NameMap

_TYPICAL_ERROR_COUNTS_FOR = 3
"""Degrees of freedom. Two or three replicates can agree by chance."""


@dataclass(frozen=True, eq=False)
class Measured:
    kind: str
    """What the values are: "folds", "z-scores" or "hits"."""
    names: tuple[str, ...]
    """A species' id, or the table's own name for a pool of compounds."""
    members: tuple[tuple[str, ...], ...]
    """For each name, the main species of each of its compounds."""
    labels: tuple[str, ...]
    """Of the columns, each of which is one comparison."""
    conditions: tuple[str, ...]
    values: Floats
    """[name, column]: a fold change, a z-score, or 1 or -1 for a hit. NaN where there is none."""
    logs: Floats
    """The same as natural logs of fold changes, or what stands for those."""
    errors: Floats
    censored: NDArray[np.int8]
    """-1 where the compound is below detection, and 1 where it was so in the reference. The value then stands in."""
    notes: tuple[str, ...]

    def column(self, index: int) -> dict[str, float]:
        values = self.values[:, index].tolist()
        return {name: value for name, value in zip(self.names, values, strict=True) if not math.isnan(value)}

    def censored_in(self, index: int) -> dict[str, int]:
        return {name: side for name, side in zip(self.names, self.censored[:, index].tolist(), strict=True) if side}


def read_measured(pathway: Pathway, data: Data, name_map: NameMap = None, compartment: str | None = None) -> Measured:
    """Return the changes of the species that reactions can change, in the order of their names."""
    from symbio.measurements import as_changes, match, read_measurements

    matching = match(read_measurements(data), pathway, name_map, compartment=compartment).require_any()
    assert matching.measurements
    pools = {pool.name: tuple(forms[0] for forms in pool.members) for pool in matching.pools}
    series = (*matching.measurements.series, *(one for pool in matching.pools for one in pool.series))
    changes = as_changes(replace(matching.measurements, series=series))
    changed_by, index = pathway.influence.changed_by, pathway.species_index
    members = [pools.get(name, (name,)) for name in changes.names]
    free = [any(changed_by[index[form]] for key in keys for form in pathway.forms[key]) for keys in members]
    constant = [name for name, changing in zip(changes.names, free, strict=True) if not changing]
    rows = sorted(np.flatnonzero(np.array(free) & np.isfinite(changes.values).any(1)), key=changes.names.__getitem__)
    if not rows:
        raise InputError(
            f"No reaction of {pathway.name} changes {listed(changes.names)}. Give species that are not fixed."
        )
    notes = [*matching.notes, *changes.notes]
    if constant:
        notes.append(f"No reaction changes these species, so they are left out: {listed(constant)}.")
    if changes.kind == "hits" and (changes.values == 0).any():
        notes.append("A hit with no direction is taken to have risen.")
    values = changes.values[rows]
    return Measured(
        changes.kind,
        tuple(changes.names[row] for row in rows),
        tuple(members[row] for row in rows),
        changes.labels,
        changes.conditions,
        np.exp(values) if changes.kind == "folds" else np.where(values == 0, changes.kind == "hits", values),
        as_logs(values, changes.kind),
        _moderated(changes)[rows] * (as_logs(np.ones(1), changes.kind) if changes.kind != "hits" else np.nan),
        changes.censored[rows],
        tuple(dict.fromkeys(notes)),
    )


def _moderated(changes: Changes) -> Floats:
    """Return the standard errors, each drawn towards the table's typical one."""
    known = np.isfinite(changes.errors)
    typical, degrees = np.median(changes.errors[known]) if known.any() else np.nan, changes.degrees.clip(min=1)
    variances = degrees * changes.errors**2 + _TYPICAL_ERROR_COUNTS_FOR * typical**2
    return np.sqrt(variances / (degrees + _TYPICAL_ERROR_COUNTS_FOR))
