"""The options that set up an abduction problem, for every command that works on one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import typer

from symbio.cli import options
from symbio.errors import InputError

if TYPE_CHECKING:
    from clingo import Symbol

    from symbio.abduction import Problem
    from symbio.pathway import Pathway
    from symbio.progress import Deadline

Timeout = Annotated[float | None, typer.Option("--timeout", min=0, help="Give up after this many seconds.")]
SomePathways = Annotated[list[str] | None, get_args(options.Pathways)[1]]
Baseline = Annotated[Path | None, typer.Option(metavar="FILE", help="The values before the stimulus.")]
Encodings = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME|FILE", help="The rules: kinetic, michaelis_menten or a file. Repeat it to add rules."),
]
Selection = Annotated[Literal["greedy", "bic"], typer.Option(help="How hypotheses are chosen for the knowledge base.")]
SETTINGS = ("scale", "stimulus", "levels", "steps", "experiment", "seed")


@dataclass(frozen=True)
class SetupOptions:
    pathway: SomePathways = None
    data: options.Data = None
    scale: Annotated[
        Literal["absolute", "relative"] | None,
        typer.Option(help="Levels of concentration, or of fold change. By default the data's units decide."),
    ] = None
    stimulus: Annotated[str | None, typer.Option(metavar="SPECIES", help="The species that was pulsed.")] = None
    baseline: Baseline = None
    encoding: Encodings = None
    levels: options.Levels = None
    steps: options.Steps = 10
    name_map: options.NameMap = None
    compartment: options.Compartment = None
    unit: options.Unit = None
    samples: options.Samples = None
    reference: options.Reference = None
    experiment: Annotated[str | None, typer.Option(help="The one condition to answer for. Default: all.")] = None
    currency: options.Currency = None
    not_currency: options.NotCurrency = None
    seed: options.Seed = 0

    def tables(self) -> "dict[str, Any]":
        """Return what a knowledge base takes as additions."""
        tables = read_tables(self.data, self.baseline, self.unit, self.samples, self.reference)
        return {**tables, "name_map": self.name_map, "compartment": self.compartment, "encoding": self.encoding}


def read_tables(
    data: list[Path] | None, baseline: Path | None, unit: str | None, samples: Path | None, reference: str | None
) -> dict[str, Any]:
    from symbio.measurements import read_baseline, read_measurements

    return {
        "data": read_measurements(data, unit=unit, samples=samples, reference=reference) if data else None,
        "baseline": read_baseline(baseline, unit=unit) if baseline else None,
    }


@dataclass(frozen=True)
class ProblemOptions(SetupOptions):
    kb: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Work on a knowledge base. --data and --encoding are then tried out on top."),
    ] = None
    focus: Annotated[
        list[str] | None,
        typer.Option(metavar="SPECIES|all", help="In a large pathway, apply the rules to this species too."),
    ] = None

    def prepare(self, deadline: "Deadline | None" = None, forecast: bool = True) -> "Problem":
        if self.kb is not None:
            if self.focus:
                raise InputError("--focus does not apply to a knowledge base.")
            return self._from_knowledge_base[0]
        from symbio.abduction import prepare

        if not self.data and (self.baseline or self.experiment):
            raise InputError("--baseline and --experiment describe time courses. Give those with --data.")
        pathway, tables = self.load(), self.tables()
        settings = {name: getattr(self, name) for name in SETTINGS}
        return prepare(
            pathway,
            tables.pop("data"),
            **tables,
            **settings,
            focus=self.focus or (),
            forecast=forecast,
            deadline=deadline,
        )

    @property
    def known(self) -> "Sequence[Symbol]":
        """The atoms that the knowledge base has accepted, for `solve`."""
        return () if self.kb is None else self._from_knowledge_base[1]

    def load(self) -> "Pathway":
        from symbio.pathway import load

        if not self.pathway:
            raise InputError("Give a pathway with --pathway, or a knowledge base with --kb.")
        return load(self.pathway).with_currency(add=self.currency or (), remove=self.not_currency or ())

    @cached_property
    def _from_knowledge_base(self) -> "tuple[Problem, Sequence[Symbol]]":
        from symbio.knowledge import KnowledgeBase

        folder = self.kb
        assert folder is not None
        problem, known, state = KnowledgeBase(folder).setup(self.experiment, **self.tables())
        found = {"scale": problem.scale, "levels": problem.level_count, "experiment": problem.experiment}
        for name in SETTINGS:
            stored = found.get(name, getattr(state.settings, name))
            if getattr(self, name) not in (stored, getattr(SetupOptions, name)):
                raise InputError(
                    f"{folder} has its own --{name} ({stored}). Leave the option out, or edit its kb.json."
                )
        if self.pathway or self.currency or self.not_currency:
            stored = state.pathway
            given = self.load() if self.pathway else None
            if not given or (given.species, given.reactions) != (stored.species, stored.reactions):
                raise InputError(
                    f"{folder} has its own pathway, which differs. Leave out --pathway and --currency, "
                    "or edit its pathway.lp."
                )
        return problem, known

    def inputs(self, problem: "Problem") -> dict[str, Path]:
        """Return the files that were read and that no option names in full, for the provenance."""
        from symbio.measurements import data_files
        from symbio.pathway import source_files

        rules = {file.name: file.path for file in problem.encoding.files if file.path}
        tables = data_files([*(self.data or ()), self.baseline, self.name_map, self.samples])
        if self.kb is None:
            return {**source_files(self.pathway or []), **tables, **rules}
        from symbio.knowledge import KnowledgeBase

        return {**KnowledgeBase(self.kb).files(), **tables}
