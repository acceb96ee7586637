"""The options that `symbio test` and `symbio discover` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from symbio.cli import options
from symbio.cli.problem import Baseline
from symbio.errors import InputError


@dataclass(frozen=True)
class StudyOptions:
    pathway: options.Pathways
    data: options.Data = None
    stimulus: Annotated[
        str | None, typer.Option(metavar="SPECIES", help="The species that was pulsed, where the data name none.")
    ] = None
    baseline: Baseline = None
    encoding: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Rules about the pathway or the candidates. Repeat it for several."),
    ] = None
    name_map: options.NameMap = None
    compartment: Annotated[str | None, typer.Option(help="Where names with no compartment were measured.")] = None
    unit: options.Unit = None
    samples: options.Samples = None
    reference: options.Reference = None
    currency: options.Currency = None
    not_currency: options.NotCurrency = None

    def arguments(self) -> dict[str, Any]:
        """Return what `discover` and `weigh` both take."""
        from symbio.measurements import read_baseline, read_measurements
        from symbio.pathway import load

        if not self.data:
            raise InputError("Mechanisms are weighed on measured values. Give a table with --data.")
        return {
            "pathway": load(self.pathway).with_currency(self.currency or (), self.not_currency or ()),
            "measurements": read_measurements(
                self.data, unit=self.unit, samples=self.samples, reference=self.reference
            ),
            "baseline": read_baseline(self.baseline, unit=self.unit) if self.baseline else None,
            **{name: getattr(self, name) for name in ("stimulus", "name_map", "compartment", "encoding")},
        }

    def inputs(self) -> dict[str, Path]:
        """Return the files that were read and that no option names in full, for the provenance."""
        from symbio.encoding import rule_paths
        from symbio.measurements import data_files
        from symbio.pathway import source_files

        tables = data_files([*(self.data or ()), self.baseline, self.name_map, self.samples])
        return {**source_files(self.pathway), **tables, **rule_paths(self.encoding)}
