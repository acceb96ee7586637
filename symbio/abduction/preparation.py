"""From a pathway and measurements to a problem: match names, choose the scale, discretize, write the facts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from symbio.abduction.focus import EVERYTHING
from symbio.abduction.problem import Problem, Scale, Setup
from symbio.abduction.scaling import choose_scale, from_levels, put_on_scale, with_baselines
from symbio.discretization import Levels, Observation, TimeSteps
from symbio.encoding import Encoding, Sources, apply_rules, read_encoding
from symbio.errors import InputError, require_choice, unknown_name
from symbio.measurements import (
    Data,
    Matching,
    Measurements,
    as_courses,
    match,
    read_baseline,
    read_measurements,
)
from symbio.measurements.matching import NameMap, species_named
from symbio.pathway import Pathway, PathwayLike, as_pathway
from symbio.progress import Deadline
from symbio.wording.phrases import listed
from symbio.wording.remarks import Routine

_FOLD_OF_ONE_Z, _FOLD_OF_A_HIT = 1.3, 2.0


def prepare(
    pathway: PathwayLike,
    measurements: Data | None = None,
    *,
    encoding: Sources | None = None,
    scale: Scale | None = None,
    stimulus: str | None = None,
    baseline: Data | None = None,
    levels: int | Levels | None = None,
    steps: int = 10,
    time_steps: TimeSteps | None = None,
    name_map: NameMap = None,
    unit: str | None = None,
    compartment: str | None = None,
    experiment: str | None = None,
    currency: Sequence[str] = (),
    not_currency: Sequence[str] = (),
    focus: Sequence[str] = (),
    forecast: bool = True,
    seed: int = 0,
    deadline: Deadline | None = None,
) -> Problem:
    """Set up a problem, from the arguments that `abduce` describes.

    `time_steps` from an earlier problem are kept for as long as they hold every sampled time. Without `forecast` the
    data are only matched and put on levels, which is quick.
    """
    require_choice("scale", scale, (None, *get_args(Scale)))
    pathway = as_pathway(pathway)
    encoding = whole_encoding(encoding, pathway, has_data=measurements is not None)
    if scale and encoding.needs_scale not in (None, scale):
        raise InputError(f"{encoding.name} needs the {encoding.needs_scale} scale. Leave out `scale=`, or `encoding=`.")
    as_read, pathway = pathway, apply_rules(pathway, encoding, deadline)
    if currency or not_currency:
        pathway = pathway.with_currency(add=currency, remove=not_currency)
    stimulus = species_named(pathway, stimulus, name_map)
    if measurements is None:
        if baseline is not None or experiment:
            raise InputError("`baseline=` and `experiment=` describe time courses. Give those with `measurements=`.")
        count = levels.count if isinstance(levels, Levels) else levels
        return with_baselines(from_levels(pathway, encoding, scale, count, stimulus))

    def matched(table: Measurements) -> Matching:
        return match(table, pathway, name_map, compartment=compartment).require_any()

    table = _with_sizes(read_measurements(measurements, unit=unit))
    matching = matched(as_courses(table))
    before = None if baseline is None else matched(as_baseline(baseline, unit)).measurements
    notes = [*_reader_notes(as_read), *(note for note in pathway.notes if note not in as_read.notes), *matching.notes]
    if pathway.observed:
        notes.append(Routine(replaced_levels_note(pathway)))
    if scale is None:
        scale, why = choose_scale(pathway, matching.measurements, encoding)
        notes.append(Routine(f"The scale is {scale}, because {why}."))
    names = matching.measurements.experiments
    if experiment not in (None, *names):
        raise unknown_name("experiment", str(experiment), "the data", names)
    stimuli = {name: species_named(pathway, table.stimuli.get(name), name_map) or stimulus for name in names}
    focus = [focus] if isinstance(focus, str) else focus
    wanted = frozenset(key if key == EVERYTHING else pathway.get_species(key).id for key in focus)
    setup = Setup(pathway, encoding, matching, before, stimuli, experiment, scale, levels, steps, wanted, seed, notes)
    return _posed(setup, time_steps, forecast)


def without(problem: Problem, hidden: Collection[str]) -> Problem:
    """Return the problem as if these species had been measured in no condition. Only the time steps are kept.

    The other conditions inform the forecast, and are then dropped.
    """
    if not (setup := problem.setup) or not problem.discretization:
        left = tuple(each for each in problem.observed if each[0] not in hidden)
        pathway = replace(problem.pathway, observed=left)
        return with_baselines(replace(problem, observed=left, pathway=pathway))

    def rest(table: Measurements) -> Measurements:
        return replace(table, series=tuple(series for series in table.series if series.name not in hidden))

    matches = tuple(one for one in setup.matching.matches if one.species not in hidden)
    matching = replace(setup.matching, measurements=rest(setup.matching.measurements), matches=matches)
    baseline = setup.baseline and rest(setup.baseline)
    setup = replace(setup, matching=matching, baseline=baseline, experiment=problem.experiment)
    return replace(_posed(setup, problem.discretization.time_steps), others=())


def _posed(setup: Setup, time_steps: TimeSteps | None, forecast: bool = True) -> Problem:
    """Put the data on levels, and make a problem of each condition. The one to answer for holds the others."""
    table, scaled = setup.matching.measurements, put_on_scale(setup, time_steps)
    found, names = scaled.discretization, table.experiments
    chosen = names[0] if setup.experiment is None else setup.experiment
    notes = [*setup.notes, *scaled.notes, *found.notes]
    if setup.matching.pools and not setup.encoding.mentions("forecast"):
        notes.append(
            f"These rules cannot use a sum of compounds: {listed(pool.name for pool in setup.matching.pools)}."
        )
    if len(names) > 1 and setup.experiment is None:
        notes.append(
            f'The data hold {len(names)} conditions. Whatever is shown for only one is for "{chosen}"; '
            "`experiment=` chooses another."
        )
    shared = Problem(
        pathway=scaled.pathway,
        encoding=setup.encoding,
        scale=setup.scale,
        level_count=found.levels.count,
        levels=found.levels,
        times=(None, None) if table.steady else tuple(found.times),
        observed=(),
        matching=setup.matching,
        discretization=found,
        changes=scaled.changes,
        setup=setup,
        focus=setup.focus,
        notes=tuple(dict.fromkeys(notes)),
    )
    observations = defaultdict(list)
    for each in found.observations:
        observations[each.experiment].append(each)
    problems = [with_baselines(_observing(shared, name, setup.stimuli[name], observations[name])) for name in names]
    if forecast and scaled.changes and setup.encoding.mentions("forecast"):
        from symbio.abduction.forecasting import with_forecasts

        problems = with_forecasts(problems, setup.seed)
    return replace(problems.pop(names.index(chosen)), others=tuple(problems))


def as_baseline(table: Any, unit: str | None = None) -> Measurements:
    """Read a baseline, unless it has been read. `unit` is that of the series that name none."""
    return (read_measurements if isinstance(table, Measurements) else read_baseline)(table, unit=unit)


def _with_sizes(table: Measurements) -> Measurements:
    """Give z-scores and hits the size of a usual change, since the rules work with fold changes."""
    if table.kind == "z-scores":
        note = f"A z-score has no size, so one of 1 is taken as a {_FOLD_OF_ONE_Z}-fold change. Trust directions only."
        folds = [_FOLD_OF_ONE_Z ** (2 * np.arcsinh(series.values / 2)) for series in table.series]
    elif table.kind == "hits":
        if not all(series.values.all() for series in table.series):
            raise InputError("A list of hits must say which rose and which fell, or no level follows from it.")
        note = f"A hit has no size, so each is taken as a {_FOLD_OF_A_HIT}-fold change. Trust directions only."
        folds = [_FOLD_OF_A_HIT**series.values for series in table.series]
    else:
        return table
    series = tuple(replace(one, values=own, sd=None, unit=None) for one, own in zip(table.series, folds, strict=True))
    return replace(table, series=series, kind="folds", notes=(*table.notes, note))


def _observing(problem: Problem, experiment: str, stimulus: str | None, seen: Sequence[Observation]) -> Problem:
    return replace(
        problem,
        experiment=experiment,
        stimulus=stimulus,
        observed=tuple((each.species, each.level, each.step) for each in seen),
        values={(each.species, each.step): each.value for each in seen},
    )


def whole_encoding(sources: Sources | None, pathway: Pathway, has_data: bool) -> Encoding:
    """Read rules. Those that declare nothing to abduce are added to the default encoding.

    The encoding that a pathway asks for goes with its own levels, and so not with data.
    """
    encoding = read_encoding(sources or ())
    if not encoding.outline.is_fragment:
        return encoding
    return read_encoding([(None if has_data else pathway.encoding) or "kinetic", *encoding.files])


def replaced_levels_note(pathway: Pathway) -> str:
    return f"The data take the place of the {len(pathway.observed)} levels that {pathway.name} carries."


def _reader_notes(pathway: Pathway) -> Sequence[str]:
    """A kinetic model can bring a dozen notes, which would bury those about this run."""
    if pathway.sbml is None or len(pathway.notes) < 3:
        return pathway.notes
    return [
        f"`symbio info` lists {len(pathway.notes)} notes on what was assumed or left out in reading {pathway.name}."
    ]
