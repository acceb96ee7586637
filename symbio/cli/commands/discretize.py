"""The `discretize` command."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, print_table, progress
from symbio.errors import InputError

if TYPE_CHECKING:
    from symbio.discretization import Discretization
    from symbio.measurements import Measurements
    from symbio.pathway import Pathway


Scale = Literal["absolute", "relative"]


def register(app: typer.Typer) -> None:
    app.command()(analysis(discretize))


def discretize(
    data: options.Data = None,
    sources: Annotated[
        list[str] | None,
        typer.Option("--pathway", metavar="SOURCE", help="Match the names to this pathway, and place its Km values."),
    ] = None,
    name_map: options.NameMap = None,
    unit: options.Unit = None,
    scale: Annotated[
        Scale | None,
        typer.Option(help="Levels of concentration or of fold change. Relative with --baseline and for peak areas."),
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Values before the stimulus, for the relative scale.")
    ] = None,
    levels: options.Levels = None,
    steps: options.Steps = 10,
    linear: Annotated[bool, typer.Option("--linear", help="Fit the values themselves, not their logs.")] = False,
    method: Annotated[
        Literal["vb", "bic", "cs"],
        typer.Option(help="Choose the number of levels by free energy, BIC or the Cheeseman-Stutz score."),
    ] = "vb",
    smooth: Annotated[
        bool, typer.Option("--smooth", help="Let neighbouring times sway each level, as in Synnaeve et al. 2011.")
    ] = False,
    restarts: Annotated[int, typer.Option(min=0, max=1000, help="Random starts to try beside the fixed ones.")] = 0,
    seed: options.Seed = 0,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.lp", help="Write observed/3 facts, with the pathway.")
    ] = None,
) -> Answer:
    """Turn time courses into levels at time steps.

    Example: symbio discretize --data ecoli_glycolysis/pulse.csv --pathway ecoli_glycolysis --levels 3
    """
    from symbio import discretization
    from symbio.measurements import data_files, match, read_baseline, read_measurements
    from symbio.pathway import load, source_files

    if not data:
        raise InputError("Give a table of time courses with --data FILE.")
    if name_map and not sources:
        raise InputError("--map says which species each name is, so it needs --pathway.")
    pathway = load(sources) if sources else None
    measurements = read_measurements(data, unit=unit)
    reference = read_baseline(baseline, unit=unit) if baseline else None
    inputs = source_files(sources or []) | data_files([*data, baseline, name_map])
    if pathway:
        measurements = match(measurements, pathway, name_map).require_any().measurements
        reference = reference and match(reference, pathway, name_map).require_any().measurements
    if scale is None:
        scale, measurements = ("relative", measurements) if baseline else _scale_by_units(measurements)

    if scale == "relative":
        if linear or smooth or restarts or method != "vb":
            raise InputError(
                "--linear, --method, --smooth and --restarts are for concentrations. Add --scale absolute."
            )
        initial = pathway.initial if pathway else {}
        before = discretization.choose_baseline(
            measurements, baseline=reference, initial=initial, initial_unit=pathway.unit if pathway else None
        )
        result = discretization.discretize_changes(measurements, before, levels=levels, steps=steps)
    elif baseline:
        raise InputError("--baseline is for fold changes. Leave it out, or use --scale relative.")
    else:
        with progress("Fitting levels") as advance:
            result = discretization.discretize(
                measurements,
                levels=levels,
                steps=steps,
                log=not linear,
                method=method,
                smooth=smooth,
                restarts=restarts,
                seed=seed,
                progress=advance,
            )
    if pathway:
        result = result.with_km(pathway)
    if output:
        _write_facts(result, pathway, output, list(inputs.values()))
    return Answer(result, lambda: _show(result), pathway, inputs)


def _scale_by_units(measurements: "Measurements") -> tuple[Scale, "Measurements"]:
    from symbio.chemistry.units import kind

    for series in measurements.series:
        if kind(series.unit) in ("signal", "relative", "log"):
            note = f'Values in "{series.unit}" cannot be compared between metabolites, so the scale is relative.'
            return "relative", replace(measurements, notes=(*measurements.notes, note))
    return "absolute", measurements


def _write_facts(result: "Discretization", pathway: "Pathway | None", output: Path, inputs: list[Path]) -> None:
    from symbio.discretization.facts import as_facts

    if output.suffix.lower() != ".lp":
        raise InputError(f"{output}: -o writes facts, so the name ends in .lp. For a table, use --csv.")
    if output.exists() and any(output.samefile(path) for path in inputs):
        raise InputError(f"{output} is one of the inputs, and would be overwritten. Give -o another name.")
    output.write_text(as_facts(result, pathway), encoding="utf-8")


def _show(result: "Discretization") -> None:
    from symbio.discretization.absolute import METHODS

    levels = result.levels
    points = Counter(level for series in result.series for level in series.levels.tolist())
    print(f"Metabolites: {len({series.species for series in result.series})}. Time steps: {len(result.times)}.")

    if result.scale == "relative":
        print("\nLevels of fold change against each metabolite's baseline")
    else:
        print(f"\nLevels shared by all metabolites, learned on a {'log' if levels.log else 'linear'} scale")
    rows = ([level, levels.describe(level), levels.centres[level], points[level]] for level in range(levels.count))
    print_table(["level", "meaning", "typical", "values"], rows)
    if result.method and len(result.scores) > 1:
        print(f"\nSupport for each number of levels ({METHODS[result.method]}; 0 is best, within 3 is a near tie)")
        best = max(result.scores.values())
        scores = [f"{score - best:.1f}" for score in result.scores.values()]
        print_table(["levels", *map(str, result.scores)], [["score", *scores]])

    in_unit = f" ({result.time_unit})" if result.time_unit else ""
    if result.time_steps.spacing != "sampled":
        print(f"\nTime steps: windows of equal width in {'log ' * (result.time_steps.spacing == 'log')}time")
        windows = enumerate(zip(result.times, result.windows, strict=True))
        header = ["step", f"time{in_unit}", "first sample", "last sample"]
        print_table(header, ([step, *(f"{time:g}" for time in (middle, *ends))] for step, (middle, ends) in windows))
    _show_courses(result, in_unit)

    if result.baseline:
        print("\nBaselines")
        _print_by_experiment(
            ["metabolite", "value", "unit", "from"],
            [(one.experiment, [one.species, one.value, one.unit, one.source]) for one in result.baseline.values],
        )
    if result.km:
        print("\nKm values on these levels")
        header = ["reaction", "metabolite", f"Km ({levels.unit})", "level"]
        print_table(header, ([km.reaction, km.species, km.value, km.level] for km in result.km))


def _show_courses(result: "Discretization", in_unit: str) -> None:
    courses = {(series.experiment, series.species): ["."] * len(result.times) for series in result.series}
    for found in result.observations:
        courses[found.experiment, found.species][found.step] = str(found.level)
    gaps = "; a dot is a step with no sample" * any("." in course for course in courses.values())
    print(f"\nLevel at each time{in_unit}{gaps}")
    _print_by_experiment(
        ["metabolite", *(f"{time:g}" for time in result.times)],
        [(experiment, [species, *course]) for (experiment, species), course in courses.items()],
    )


def _print_by_experiment(header: list[str], rows: list[tuple[str, list[object]]]) -> None:
    if any(experiment for experiment, _ in rows):
        print_table(["experiment", *header], ([experiment, *row] for experiment, row in rows))
    else:
        print_table(header, (row for _, row in rows))
