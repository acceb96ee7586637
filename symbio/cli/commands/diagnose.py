"""symbio diagnose: which enzyme changed?"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, print_table, progress

if TYPE_CHECKING:
    from symbio.perturbation import Clue, Diagnosis

_MOST_CLUES = 4


def register(app: typer.Typer) -> None:
    app.command()(analysis(diagnose))


def diagnose(
    pathway: options.Pathways,
    data: Annotated[
        Path,
        typer.Option(metavar="FILE", help="Fold changes, their logs, or levels in a reference and a changed state."),
    ],
    direction: Annotated[
        Literal["up", "down"] | None,
        typer.Option(help="The way that the rate changed, if known: down for a knock-down."),
    ] = None,
    name_map: options.NameMap = None,
    top: options.Top = 10,
    currency: options.Currency = None,
    not_currency: options.NotCurrency = None,
    seed: options.Seed = 0,
) -> Answer:
    """Rank the reactions, and directions, that explain fold changes between two conditions.

    --top shortens the printed table; --json and --csv have every candidate.

    Example: symbio diagnose --pathway ecoli_glycolysis --data changes.csv
    """
    from symbio import perturbation
    from symbio.pathway import load, source_files

    loaded = load(pathway).with_currency(currency or (), not_currency or ())
    with progress("Screening reactions") as advance:
        result = perturbation.diagnose(
            loaded, data, direction=direction, name_map=name_map, seed=seed, progress=advance
        )
    return Answer(result, lambda: _show(result, top), loaded, source_files(pathway))


def _show(result: "Diagnosis", top: int) -> None:
    from symbio.wording.phrases import listed

    shown, rest = result.candidates[:top], result.candidates[top:]
    print(f"Measured species: {len(result.measured):,}. The reactions that best explain their changes:")
    rows = (
        [one.rank, one.reaction, f"{one.probability:.2f}", one.direction, _clues(one.supporting), _clues(one.opposing)]
        for one in shown
    )
    print_table(["rank", "reaction", "probability", "rate", "for", "against"], rows)
    if rest:
        print(f"  ... and {len(rest):,} more, with a probability of {sum(one.probability for one in rest):.2f} in all.")
    told: list[set[str]] = []
    for one in shown:
        group = (one.reaction, *one.indistinguishable)
        if one.indistinguishable and not any(earlier.issuperset(group) for earlier in told):
            print(f"These measurements cannot tell {one.reaction} from {listed(one.indistinguishable, quote='')}.")
            told.append(set(group))


def _clues(clues: Sequence["Clue"]) -> str:
    from symbio.wording.phrases import listed

    return listed((f"{clue.species} x{clue.fold:.3g}" for clue in clues), _MOST_CLUES, "") or "-"
