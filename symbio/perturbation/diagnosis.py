"""Which gene or reaction changed, given how metabolites differ from a reference."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from symbio.errors import require_choice
from symbio.pathway import PathwayLike
from symbio.perturbation.measured import Measured, read_measured
from symbio.perturbation.samples import FEWEST_IN_A_COHORT, standardised
from symbio.perturbation.setting import prepared
from symbio.perturbation.suspects import DIRECTIONS, Cohort, Diagnosis
from symbio.progress import Progress, silently
from symbio.wording.phrases import counted, listed
from symbio.wording.remarks import Routine

if TYPE_CHECKING:
    from symbio.encoding import Sources
    from symbio.measurements import Data
    from symbio.measurements.matching import NameMap
    from symbio.pathway.medium import Pairs

_EXPLAINED, _EXPLAINED_IN_A_COHORT = 50, 10
_SAMPLES_A_JOB = 25


def diagnose(
    pathway: PathwayLike,
    changes: Data,
    *,
    direction: str | None = None,
    name_map: NameMap = None,
    compartment: str | None = None,
    medium: Pairs | None = None,
    fluxes: Pairs | None = None,
    encoding: Sources | None = None,
    background: bool = True,
    scheduler: str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Diagnosis | Cohort:
    """Rank genes and reactions by the probability that a change in that one caused the measured changes.

    It is for research, not for clinical use.

    Args:
        pathway: Its rate laws, if it has any, are not read.
        changes: Any table that `read_measurements` takes: fold changes, z-scores, replicates of several conditions
            or a list of hits. A mapping or Series is of fold changes, and a set of hits.
        direction: "up" or "down", when the activity is known to have gone that way.
        name_map: Names of the table, and the species that they mean.
        compartment: Where the names that give none were measured. By default, in the whole cell.
        medium, fluxes: Tables or mappings that override the model's uptakes, and give measured fluxes.
        encoding: Rules, whose regulators, reactions and other facts are laid over the pathway.
        background: With five or more conditions, discount what many of them share.
        scheduler: The address of a Dask scheduler, whose workers then weigh the samples.
        seed: Of the sampled kinetics.
        progress: Called with the samples done, and their total.

    Returns:
        A `Diagnosis`, with `p_nothing`, `p_other`, and a row for each `reaction` and then each `gene`: its `rank`,
        `probability` and likelier `direction`, and for the likeliest, the measurements `for` and `against` it.
        For a table of several strains, samples or times, a `Cohort`, whose `samples` has a `Diagnosis` of each.
    """
    from symbio.perturbation.examining import Examiner
    from symbio.simulation.cluster import each

    require_choice("direction", direction, (None, *DIRECTIONS))
    pathway, notes = prepared(pathway, encoding, medium, fluxes)
    measured, advance = read_measured(pathway, changes, name_map, compartment), progress or silently
    labels, groups = measured.labels, np.unique(measured.conditions, return_inverse=True)[1]
    as_cohort = background and groups.max() + 1 >= FEWEST_IN_A_COHORT
    samples = standardised(measured.logs, measured.errors, groups if as_cohort else None)
    advance(0, len(labels))
    examiner = Examiner(pathway, measured, samples, direction, seed)
    notes += (*measured.notes, *examiner.notes, *_assumptions(measured, as_cohort))

    if len(labels) == 1:
        return replace(examiner.examine([0], _EXPLAINED, None)[0], pathway=pathway, notes=notes)
    columns, size, most = range(len(labels)), _SAMPLES_A_JOB if scheduler else 1, _EXPLAINED_IN_A_COHORT
    jobs = ((columns[start : start + size], most, most) for start in columns[::size])
    diagnoses: list[Diagnosis] = []
    for part in each(examiner.examine, jobs, scheduler):
        diagnoses += (replace(one, pathway=pathway) for one in part)
        advance(len(diagnoses), len(labels))
    notes += (Routine(f"Each sample keeps every gene, and its {most} likeliest reactions."),)
    return Cohort(dict(zip(labels, diagnoses, strict=True)), pathway, notes)


def _assumptions(measured: Measured, as_cohort: bool) -> Iterator[str]:
    if as_cohort:
        yield (
            f"The {counted(len(set(measured.conditions)), 'sample')} are one another's background, so what many of "
            "them share counts for less. If they share their cause, use `background=False`."
        )
    if empty := [label for label, logs in zip(measured.labels, measured.logs.T, strict=True) if np.isnan(logs).all()]:
        yield f"These samples have no value that matches a species: {listed(empty)}."
    if np.isfinite(measured.errors).any():
        yield Routine("A change counts for less the more its replicates scatter.")
