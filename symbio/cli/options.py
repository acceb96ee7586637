"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

import typer

Pathways = Annotated[
    list[str],
    typer.Option(
        "--pathway",
        metavar="SOURCE",
        help="A bundled name, a file, kegg:ID or biomodels:ID. Repeat it to merge several.",
    ),
]
Data = Annotated[
    list[Path] | None, typer.Option("--data", metavar="FILE", help="A table of measurements. Repeat it for several.")
]
NameMap = Annotated[
    Path | None,
    typer.Option("--map", metavar="FILE", help="A table that says which species each measured name is."),
]
Unit = Annotated[
    str | None, typer.Option("--unit", help="The unit of columns that name none, such as mM, fold, log2FC or z.")
]
Samples = Annotated[
    Path | None,
    typer.Option("--samples", metavar="SHEET.csv", help="A sheet of each sample's condition and time; see `match`."),
]
Reference = Annotated[
    str | None, typer.Option("--reference", metavar="CONDITION", help="The condition that others are compared with.")
]
Levels = Annotated[int | None, typer.Option("--levels", min=1, max=15, help="The number of levels.")]
Steps = Annotated[int, typer.Option("--steps", min=2, help="The most time steps; further times are pooled.")]
Top = Annotated[int, typer.Option("--top", min=1, max=100_000, help="How many of the best to list.")]
Seed = Annotated[int, typer.Option("--seed", min=0, help="The seed of all random draws.")]
Simulate = Annotated[
    bool, typer.Option("--simulate/--no-simulate", help="Also simulate, where the pathway has kinetics.")
]
Jobs = Annotated[int, typer.Option("--jobs", min=1, help="The number of local processes.")]
Currency = Annotated[
    list[str] | None, typer.Option("--currency", metavar="SPECIES", help="Also treat this species as currency.")
]
NotCurrency = Annotated[
    list[str] | None, typer.Option("--not-currency", metavar="SPECIES", help="Do not treat this species as currency.")
]
TimeLimit = Annotated[
    float, typer.Option("--time-limit", metavar="SECONDS", help="The processor time that one simulation may take.")
]
Compartment = Annotated[
    str | None, typer.Option(help="Where the names that give no compartment were measured. Default: the whole cell.")
]
