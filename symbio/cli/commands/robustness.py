"""symbio robustness: does this output depend on that input's starting amount?"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from symbio.cli import options
from symbio.cli.output import Answer, analysis, print_table, progress

if TYPE_CHECKING:
    from symbio.crosscheck.robustness import CheckedPair, CheckedRobustness

_SHOWN, _WIDEST_MATRIX, _SHOWN_REACTIONS = 40, 12, 10


def register(app: typer.Typer) -> None:
    app.command()(analysis(robustness))


def robustness(
    pathway: options.Pathways,
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", metavar="SPECIES", help="The species whose initial amount varies. Default: each."),
    ] = None,
    outputs: Annotated[
        list[str] | None, typer.Option("--output", metavar="SPECIES", help="The species that is read. Default: each.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A model from `symbio train`, in place of the shipped one.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain/--no-explain", help="For a single pair, find the most influential reactions.")
    ] = True,
    simulate: options.Simulate = True,
    until: Annotated[float, typer.Option(help="The time at which simulation reads the output.")] = 250.0,
    time_limit: options.TimeLimit = 120.0,
    everything: Annotated[bool, typer.Option("--full", help=f"List every pair, not only the first {_SHOWN}.")] = False,
) -> Answer:
    """Predict whether each output is robust to a change of 20% in each input's initial concentration.

    Robust means that the output moves by less than half as much. The prediction uses structure alone. Where the
    pathway has kinetics, the robustness value r is simulated too.

    Example: symbio robustness --pathway ecoli_glycolysis --input glucose --output pyr
    """
    from symbio.crosscheck.robustness import check_robustness
    from symbio.pathway import load, source_files
    from symbio.robustness.model import SHIPPED

    loaded = load(pathway)
    with progress("Robustness") as advance:
        result = check_robustness(
            loaded,
            inputs,
            outputs,
            model=model,
            explain=explain,
            simulate=simulate,
            until=until,
            time_limit=time_limit,
            progress=advance,
        )
    files = source_files(pathway) | ({} if model else {"shipped model": SHIPPED})
    return Answer(result, lambda: _show(result, None if everything else _SHOWN), loaded, files)


def _show(result: "CheckedRobustness", limit: int | None) -> None:
    from symbio.robustness.prediction import NO_PATH

    pairs, simulated = result.pairs, result.until is not None
    apart = sum(pair.basis == NO_PATH for pair in pairs)
    sensitive = sum(pair.p_robust is not None and pair.p_robust <= 0.5 for pair in pairs)
    print(f"Pairs: {len(pairs):,}. Robust by structure (no path): {apart:,}. Likely not robust: {sensitive:,}.")
    outputs = list(dict.fromkeys(pair.output for pair in pairs))
    if limit and 1 < len(outputs) <= _WIDEST_MATRIX and 1 < len(pairs) / len(outputs) <= limit:
        print("\nProbability that each output is robust (= no path, so robust by structure)")
        _matrix(pairs, outputs, lambda pair: "=" if pair.basis == NO_PATH else _number(pair.p_robust))
        if simulated:
            print(f"\nSimulated r at time {result.until:g} (robust above 0.5; * not settled, - undetermined)")
            _matrix(pairs, outputs, _simulated)
    else:
        # That a species follows its own starting amount is seldom news, so those pairs come after the others.
        order = sorted(pairs, key=lambda p: (p.basis == NO_PATH, p.input == p.output, p.p_robust is None, p.p_robust))
        _listing("Least robust first" if len(pairs) > 1 else "Prediction", order, simulated, limit)
    for reason in dict.fromkeys(pair.reason for pair in pairs if pair.reason):
        print(f"Simulation is undetermined where {reason}.")
    if checked := sum(pair.agrees is not None for pair in pairs):
        wrong = result.disagreements
        print(f"\nSimulation agrees with the prediction on {checked - len(wrong):,} of {checked:,} pair(s).")
        if wrong and len(pairs) > 1:
            _listing("Disagreements", wrong, simulated, limit)
    if influences := result.prediction.influences[: limit and _SHOWN_REACTIONS]:
        print("\nReactions that most influence the prediction")
        rows = ((one.reaction, _number(one.p_without), f"{one.effect:+.2f}") for one in influences)
        print_table(["reaction", "p_robust without it", "its effect"], rows)


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def _simulated(pair: "CheckedPair") -> str:
    return _number(pair.simulated) + "*" * (pair.settled is False)


def _matrix(pairs: Sequence["CheckedPair"], outputs: list[str], text: Callable[["CheckedPair"], str]) -> None:
    rows = (pairs[first : first + len(outputs)] for first in range(0, len(pairs), len(outputs)))
    print_table(["input", *outputs], ([row[0].input, *map(text, row)] for row in rows))


def _listing(title: str, pairs: Sequence["CheckedPair"], simulated: bool, limit: int | None) -> None:
    shown = pairs[:limit]
    print(f"\n{title}" + " (* not settled)" * any(pair.settled is False for pair in shown))
    header = ["input", "output", "p_robust", "basis", "simulated r"][: 4 + simulated]
    rows = ([p.input, p.output, _number(p.p_robust), p.basis, _simulated(p)][: len(header)] for p in shown)
    print_table(header, rows)
    if len(pairs) > len(shown):
        print(f"  ... and {len(pairs) - len(shown):,} more (--full, --csv and --json give them)")
