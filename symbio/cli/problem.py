"""The options that set up an abduction problem, for every command that works on one."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from symbio.cli import options

if TYPE_CHECKING:
    from symbio.abduction import Problem
    from symbio.measurements import Measurements
    from symbio.pathway import Pathway

Timeout = Annotated[float | None, typer.Option("--timeout", min=0, help="Give up after this many seconds.")]


@dataclass(frozen=True)
class ProblemOptions:
    pathway: options.Pathways
    data: options.Data = None
    scale: Annotated[
        Literal["absolute", "relative"] | None,
        typer.Option(help="Levels of concentration, or of fold change. By default the data's units decide."),
    ] = None
    stimulus: Annotated[str | None, typer.Option(metavar="SPECIES", help="The species that was pulsed.")] = None
    baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="The values before the stimulus.")] = None
    encoding: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME|FILE", help="The rules: kinetic, michaelis_menten or a file. Repeat it to add rules."
        ),
    ] = None
    levels: options.Levels = None
    steps: options.Steps = 10
    name_map: options.NameMap = None
    unit: options.Unit = None
    experiment: Annotated[str | None, typer.Option(help="The condition to answer for, if the data have several.")] = (
        None
    )
    currency: options.Currency = None
    not_currency: options.NotCurrency = None
    seed: options.Seed = 0

    def read(self) -> "tuple[Pathway, Measurements | None, dict[str, Any]]":
        """Return the pathway, the measurements, and the keyword arguments of `prepare`."""
        from symbio.measurements import read_baseline, read_measurements
        from symbio.pathway import load

        pathway = load(self.pathway).with_currency(add=self.currency or (), remove=self.not_currency or ())
        measurements = read_measurements(self.data, unit=self.unit) if self.data else None
        names = ("encoding", "scale", "stimulus", "levels", "steps", "name_map", "experiment", "seed")
        baseline = read_baseline(self.baseline, unit=self.unit) if self.baseline else None
        return pathway, measurements, {name: getattr(self, name) for name in names} | {"baseline": baseline}

    def prepare(self) -> "Problem":
        from symbio.abduction import prepare

        pathway, measurements, settings = self.read()
        return prepare(pathway, measurements, **settings)

    def inputs(self, problem: "Problem") -> dict[str, Path]:
        """Return the bundled files that were read, for the provenance."""
        from symbio.pathway import source_files
        from symbio.tables import locate

        rules = {file.name: file.path for file in problem.encoding.files if file.path}
        return {**source_files(self.pathway), **{str(path): locate(path) for path in self.data or ()}, **rules}
