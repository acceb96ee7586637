"""The options that `symbio test` and `symbio discover` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from symbio.cli import options
from symbio.cli.problem import Baseline, SomePathways, read_tables
from symbio.errors import InputError


@dataclass(frozen=True)
class StudyOptions:
    pathway: SomePathways = None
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
    compartment: options.Compartment = None
    unit: options.Unit = None
    samples: options.Samples = None
    reference: options.Reference = None
    currency: options.Currency = None
    not_currency: options.NotCurrency = None
    kb: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Use a knowledge base's pathway, mechanisms and data.")
    ] = None

    def arguments(self) -> dict[str, Any]:
        """Return what `discover` and `weigh` both take."""
        from symbio.pathway import load

        tables = read_tables(self.data, self.baseline, self.unit, self.samples, self.reference)
        if self.kb is not None:
            from symbio.knowledge import KnowledgeBase

            if self.pathway or self.stimulus or self.currency or self.not_currency:
                raise InputError(f"{self.kb} has its own pathway and settings. Leave out the options that give them.")
            study = KnowledgeBase(self.kb).study(**tables, name_map=self.name_map, compartment=self.compartment)
            return {**study, "encoding": self.encoding}
        if not self.pathway or not self.data:
            raise InputError(
                "Give a pathway with --pathway and measurements with --data, or a knowledge base with --kb."
            )
        return {
            "pathway": load(self.pathway).with_currency(self.currency or (), self.not_currency or ()),
            "measurements": tables["data"],
            "baseline": tables["baseline"],
            **{name: getattr(self, name) for name in ("stimulus", "name_map", "compartment", "encoding")},
        }

    def inputs(self) -> dict[str, Path]:
        """Return the files that were read and that no option names in full, for the provenance."""
        from symbio.encoding import rule_paths
        from symbio.measurements import data_files
        from symbio.pathway import source_files

        given = {
            **data_files([*(self.data or ()), self.baseline, self.name_map, self.samples]),
            **rule_paths(self.encoding),
        }
        if self.kb is None:
            return {**source_files(self.pathway or []), **given}
        from symbio.knowledge import KnowledgeBase

        return {**KnowledgeBase(self.kb).files(), **given}
