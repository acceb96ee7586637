"""The whole job in one call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from symbio.abduction.enhancement import Selection
from symbio.abduction.preparation import prepare
from symbio.abduction.problem import Scale
from symbio.abduction.ranking import Ranking
from symbio.abduction.result import Abduction
from symbio.abduction.solver import solve
from symbio.encoding import Sources
from symbio.measurements import Data
from symbio.pathway import PathwayLike
from symbio.progress import Deadline


def abduce(
    pathway: PathwayLike,
    measurements: Data | None = None,
    *,
    encoding: Sources | None = None,
    scale: Scale | None = None,
    stimulus: str | None = None,
    baseline: Data | None = None,
    levels: int | None = None,
    steps: int = 10,
    name_map: Path | Mapping[str, str] | None = None,
    unit: str | None = None,
    compartment: str | None = None,
    experiment: str | None = None,
    currency: Sequence[str] = (),
    not_currency: Sequence[str] = (),
    focus: Sequence[str] = (),
    top: int = 10,
    learn: bool = True,
    ranking: Ranking = "tied",
    restarts: int = 10_000,
    selection: Selection = "greedy",
    seed: int = 0,
    timeout: float | None = None,
) -> Abduction:
    """Infer the levels that were not measured. `Abduction` describes the result and its columns.

    measurements  Time courses, conditions or fold changes. With none, the pathway's own observed/3 facts are used.
    encoding      Bundled names or files, read as one program. By default "kinetic", which a file
                  of further rules adds to.
    scale         "absolute" levels of concentration, or "relative" ones of fold change. By default the units decide.
    stimulus      The species that was pulsed.
    baseline      The values before the stimulus, if the table has no rows at time 0.
    levels        How many levels there are. By default the data decide, or on the relative scale 7.
    steps         The most time steps. Further times are pooled.
    name_map      The species for each of the table's names, where matching fails.
    unit          The unit of the values that name none.
    compartment   Where the names that give no compartment were measured. By default, in the whole cell.
    experiment    The one condition to answer for. By default all are answered.
    currency      Species to treat as currency; `not_currency` are those not to.
    focus         In a large pathway, further species to apply the rules to; "all" for every one.
    top           How many hypotheses to list.
    learn         Whether to fit the rules' probabilities to the data, or keep the encoding's priors.
    ranking       "tied", or the paper's "independent" atoms, averaged over `restarts` random starts.
    selection     How hypotheses are chosen for a knowledge base: "greedy" or "bic".
    seed          Changes the random draws.
    timeout       Seconds after which to give up with a LimitError.
    """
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
        unit=unit,
        compartment=compartment,
        experiment=experiment,
        currency=currency,
        not_currency=not_currency,
        focus=focus,
        seed=seed,
        deadline=deadline,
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
