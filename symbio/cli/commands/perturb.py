"""symbio perturb: what happens if this enzyme changes?"""

import math
from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, print_table, progress
from symbio.errors import InputError

if TYPE_CHECKING:
    from symbio.crosscheck.perturbation import CheckedPerturbation
    from symbio.perturbation import Effect

_MOST_ROWS, _MOST_TABLES, _MOST_NAMES = 40, 4, 6


def register(app: typer.Typer) -> None:
    app.command()(analysis(perturb))


def perturb(
    pathway: options.Pathways,
    reactions: Annotated[
        list[str] | None,
        typer.Option("--reaction", metavar="ID", help="The reaction to change. Repeat it to try several in turn."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Change each reaction in turn.")] = False,
    fold: Annotated[float, typer.Option(help="What multiplies the rate: 2 doubles, 0.5 halves, 0 knocks out.")] = 2.0,
    method: Annotated[
        Literal["ensemble", "propagation"],
        typer.Option(help="A calibrated ensemble of kinetics, or De Paolis and Milazzo's algorithm."),
    ] = "ensemble",
    simulate: options.Simulate = True,
    time_limit: options.TimeLimit = 120.0,
    currency: options.Currency = None,
    not_currency: options.NotCurrency = None,
    seed: options.Seed = 0,
) -> Answer:
    """Predict whether each species ends up, down or within 1% when a reaction's rate changes.

    The prediction uses structure alone. Where the pathway has kinetics, the change is simulated too.

    Example: symbio perturb --pathway ecoli_glycolysis --reaction PFK --fold 0.5
    """
    if bool(reactions) == everything:
        raise InputError("Give either --reaction ID or --all. `symbio info` lists the reactions.")
    from symbio import perturbation
    from symbio.crosscheck.perturbation import check_perturbation
    from symbio.pathway import load, source_files

    loaded = load(pathway).with_currency(currency or (), not_currency or ())
    with progress("Predicting") as advance:
        found = perturbation.perturb(loaded, reactions or None, fold, method=method, seed=seed, progress=advance)
    with progress("Simulating") as advance:
        result = check_perturbation(found, simulate=simulate, time_limit=time_limit, progress=advance)
    return Answer(result, lambda: _show(result), loaded, source_files(pathway))


def _show(result: "CheckedPerturbation") -> None:
    from symbio.pathway.summary import equation

    prediction, by_reaction = result.prediction, defaultdict(list)
    for effect in sorted(prediction.effects, key=lambda one: (one.proved == "none", -max(one.p_up, one.p_down))):
        by_reaction[effect.reaction].append(effect)
    if len(by_reaction) <= _MOST_TABLES:
        for number, key in enumerate(prediction.reactions):
            print("\n" * bool(number) + f"{key} x{prediction.fold:g}: {equation(prediction.pathway.get_reaction(key))}")
            _show_effects(result, by_reaction[key])
    else:
        print(f"Each rate x{prediction.fold:g} in turn. The likeliest changes come first; * marks a proved direction.")
        rows = ([key, *(_names(by_reaction[key], side) for side in ("up", "down"))] for key in prediction.reactions)
        print_table(["reaction", "up", "down"], rows)
        print("For the probabilities, use --reaction, --csv or --json.")
    if result.simulated:
        if result.outcomes:
            print(f"\n{result.describe_agreement()}")
        reasons = Counter(result.simulated[effect[:2]].reason for effect in prediction.effects)
        for reason, count in reasons.items():
            if reason:
                print(f"Simulation leaves {count} undetermined: {reason}.")


def _show_effects(result: "CheckedPerturbation", effects: list["Effect"]) -> None:
    header = ["species", "verdict", "p_up", "p_none", "p_down", "proved", "simulated"][: 6 + bool(result.simulated)]
    rows = []
    for effect in effects[:_MOST_ROWS]:
        log_fold, chances = result.log_fold(effect), (f"{p:.2f}" for p in (effect.p_up, effect.p_none, effect.p_down))
        simulated = None if log_fold is None else f"x{math.exp(log_fold):.3g}"
        rows.append([effect.species, effect.verdict, *chances, effect.proved or "", simulated][: len(header)])
    print_table(header, rows)
    if rest := Counter(effect.verdict for effect in effects[_MOST_ROWS:]):
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in rest.most_common())
        print(f"  ... and {rest.total():,} more ({counts}), which --csv and --json have.")


def _names(effects: list["Effect"], side: str) -> str:
    from symbio.wording.phrases import listed

    return (
        listed((one.species + "*" * bool(one.proved) for one in effects if one.verdict == side), _MOST_NAMES, "") or "-"
    )
