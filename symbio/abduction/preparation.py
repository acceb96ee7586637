"""From a pathway and measurements to a problem: match names, choose the scale, discretize, write the facts."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, get_args

from symbio.abduction.facts import with_facts
from symbio.abduction.problem import Problem, Scale
from symbio.abduction.scaling import choose_scale, from_levels, put_on_scale
from symbio.chemistry import units
from symbio.discretization import Discretization, Levels, TimeSteps
from symbio.encoding import Encoding, Sources, apply_rules, read_encoding
from symbio.errors import InputError, require_choice, unknown_name
from symbio.measurements import Measurements, match, match_names, read_baseline, read_measurements
from symbio.measurements.matching import NameMap
from symbio.pathway import Pathway
from symbio.progress import Deadline

if TYPE_CHECKING:
    import pandas as pd

Table: TypeAlias = "Measurements | pd.DataFrame | str | Path"


def prepare(
    pathway: Pathway,
    measurements: Table | None = None,
    *,
    encoding: Sources | None = None,
    scale: Scale | None = None,
    stimulus: str | None = None,
    baseline: Table | Mapping[str, float] | None = None,
    levels: int | Levels | None = None,
    steps: int = 10,
    time_steps: TimeSteps | None = None,
    name_map: NameMap = None,
    unit: str | None = None,
    experiment: str | None = None,
    currency: Sequence[str] = (),
    not_currency: Sequence[str] = (),
    seed: int = 0,
    deadline: Deadline | None = None,
) -> Problem:
    """Set up a problem, from the arguments that `abduce` describes.

    `time_steps` from an earlier problem are kept for as long as they hold every sampled time.
    """
    require_choice("scale", scale, (None, *get_args(Scale)))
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
        return with_facts(from_levels(pathway, encoding, scale, count, stimulus), seed)

    matching = match(_read(measurements, unit, read_measurements), pathway, name_map).require_any()
    notes = [*_reader_notes(as_read), *(note for note in pathway.notes if note not in as_read.notes), *matching.notes]
    if pathway.observed:
        notes.append(replaced_levels_note(pathway))
    if scale is None:
        scale, why = choose_scale(pathway, matching.measurements, encoding)
        notes.append(f"The scale is {scale}, because {why}.")
    before = None
    if baseline is not None:
        before = match(_read(baseline, unit, read_baseline), pathway, name_map).require_any().measurements
    scaled = put_on_scale(pathway, matching.measurements, before, stimulus, encoding, scale, levels, steps, time_steps)
    names = matching.measurements.experiments
    experiment, choice = _choose_experiment(names, experiment)
    notes += [*scaled.notes, *choice, *scaled.discretization.notes]
    shared = Problem(
        pathway=scaled.pathway,
        encoding=encoding,
        facts="",
        scale=scale,
        level_count=scaled.discretization.levels.count,
        levels=scaled.discretization.levels,
        times=tuple(scaled.discretization.times),
        observed=(),
        stimulus=stimulus,
        matching=matching,
        discretization=scaled.discretization,
        changes=scaled.changes,
        notes=tuple(dict.fromkeys(notes)),
    )
    problems = {name: with_facts(_observing(shared, scaled.discretization, name), seed) for name in names}
    return replace(problems.pop(experiment), other_facts=tuple(other.facts for other in problems.values()))


def _read(table: Any, unit: str | None, reader: Callable[..., Measurements]) -> Measurements:
    """Read a table, unless it has been read. `unit` is that of the series that name none."""
    if not isinstance(table, Measurements):
        return reader(table, unit=unit)
    if unit is None:
        return table
    return replace(table, series=tuple(replace(s, unit=s.unit or units.canonical(unit)) for s in table.series))


def _choose_experiment(names: Sequence[str], experiment: str | None) -> tuple[str, list[str]]:
    """Return the experiment to answer for, and a note if there was a choice."""
    if experiment is None:
        experiment = names[0]
    elif experiment not in names:
        raise unknown_name("experiment", experiment, "the data", names)
    if len(names) == 1:
        return experiment, []
    return experiment, [
        f'The answer is for "{experiment}", one of the experiments {", ".join(names)}. '
        "The others serve only to learn the rules' probabilities; `experiment=` chooses one."
    ]


def _observing(problem: Problem, discretization: Discretization, experiment: str) -> Problem:
    seen = [each for each in discretization.observations if each.experiment == experiment]
    return replace(
        problem,
        experiment=experiment,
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


def species_named(pathway: Pathway, name: str | None, name_map: NameMap) -> str | None:
    if name is None or name in pathway.species_index:
        return name
    named = match_names([name], pathway, name_map).species_of.get(name, ())
    return pathway.get_species(named[0] if named else name).id


def _reader_notes(pathway: Pathway) -> Sequence[str]:
    """A kinetic model can bring a dozen notes, which would bury those about this run."""
    if pathway.sbml is None or len(pathway.notes) < 3:
        return pathway.notes
    return [
        f"`symbio info` lists {len(pathway.notes)} notes on what was assumed or left out in reading {pathway.name}."
    ]
