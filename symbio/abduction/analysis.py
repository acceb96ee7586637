"""The whole job in one call."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from symbio.abduction.encoding import Encoding, Sources
from symbio.abduction.engine.limits import Deadline
from symbio.abduction.enhancement import Selection
from symbio.abduction.preparation import prepare
from symbio.abduction.problem import Scale
from symbio.abduction.result import Abduction
from symbio.abduction.solver import Ranking, solve
from symbio.measurements import Measurements
from symbio.pathway import Pathway

if TYPE_CHECKING:
    import pandas as pd


def abduce(
    pathway: Pathway,
    measurements: Measurements | pd.DataFrame | None = None,
    *,
    encoding: Encoding | Sources | None = None,
    scale: Scale | None = None,
    stimulus: str | None = None,
    baseline: Measurements | pd.DataFrame | Mapping[str, float] | None = None,
    levels: int | None = None,
    steps: int = 10,
    name_map: Path | Mapping[str, str] | None = None,
    experiment: str | None = None,
    top: int = 10,
    learn: bool = True,
    ranking: Ranking = "tied",
    restarts: int = 10_000,
    selection: Selection = "greedy",
    seed: int = 0,
    timeout: float | None = None,
) -> Abduction:
    """Infer the levels that were not measured. The arguments are the options of `symbio abduce`."""
    deadline = Deadline(timeout)
    problem = prepare(
        pathway,
        measurements,
        encoding=encoding,
        scale=scale,
        stimulus=stimulus,
        baseline=baseline,
        levels=levels,
        steps=steps,
        name_map=name_map,
        experiment=experiment,
        seed=seed,
    )
    return solve(
        problem,
        top=top,
        parameters=None if learn else {},
        ranking=ranking,
        restarts=restarts,
        selection=selection,
        seed=seed,
        deadline=deadline,
    )
