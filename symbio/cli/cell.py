"""The options that `perturb` and `diagnose` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symbio.cli import options
from symbio.cli.problem import SomePathways
from symbio.errors import InputError

if TYPE_CHECKING:
    from symbio.knowledge import KnowledgeBase
    from symbio.measurements import Measurements


@dataclass(frozen=True)
class Setting:
    """The pathway, and what is laid over it."""

    pathway: SomePathways = None
    kb: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Use a knowledge base's pathway, with its rules and mechanisms.")
    ] = None
    medium: Annotated[
        Path | None, typer.Option(metavar="FILE", help="What the cell can take up, in place of the model's medium.")
    ] = None
    fluxes: Annotated[Path | None, typer.Option(metavar="FILE", help="Known fluxes of the unperturbed cell.")] = None
    encoding: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Rules to lay over the pathway, such as regulators.")
    ] = None
    currency: options.Currency = None
    not_currency: options.NotCurrency = None

    def arguments(self) -> dict[str, Any]:
        from symbio.pathway import load

        if bool(self.pathway) == bool(self.kb):
            raise InputError("Give a pathway with --pathway, or else a knowledge base with --kb.")
        loaded = _knowledge_base(self.kb).pathway() if self.kb else load(self.pathway or [])
        if self.currency or self.not_currency:
            loaded = loaded.with_currency(self.currency or (), self.not_currency or ())
        return {"pathway": loaded, "medium": self.medium, "fluxes": self.fluxes, "encoding": self.encoding}

    def files(self) -> dict[str, Path]:
        from symbio.pathway import source_files

        files = _knowledge_base(self.kb).files() if self.kb else source_files(self.pathway or [])
        if not self.encoding:
            return files
        from symbio.encoding import rule_paths

        return files | rule_paths(self.encoding)


def _knowledge_base(folder: Path) -> "KnowledgeBase":
    from symbio.knowledge import KnowledgeBase

    return KnowledgeBase(folder)


@dataclass(frozen=True)
class Table:
    """How to read --data."""

    name_map: options.NameMap = None
    compartment: options.Compartment = None
    unit: options.Unit = None
    samples: options.Samples = None
    reference: options.Reference = None

    def read(self, data: Path) -> "Measurements":
        from symbio.measurements import read_measurements

        return read_measurements(data, unit=self.unit, samples=self.samples, reference=self.reference)

    def arguments(self) -> dict[str, Any]:
        return {"name_map": self.name_map, "compartment": self.compartment}
