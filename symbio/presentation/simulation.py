"""Simulated time courses, and the labels of many models."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from symbio.presentation.blocks import APPENDIX, Block, Finding, Table, Text
from symbio.presentation.names import Names
from symbio.simulation import Batch, Labels, Simulation
from symbio.simulation.batch import FAILURES_FILE
from symbio.wording.phrases import with_unit

_MOST_MODELS, _WIDEST_MATRIX = 30, 15


def simulation(result: Simulation, names: Names, values: bool = True) -> Iterator[Block]:
    yield Finding(
        f"The {result.kind} of {len(result.species)} species, from the model's own kinetics.",
        "The row at time 0 is the steady state before the pulse." if result.kind == "pulse" else "",
    )
    if not values:
        yield APPENDIX
    labels = [with_unit(names.species(key), unit) for key, unit in zip(result.species, result.units, strict=True)]
    rows = [[None if value is None else f"{value:.5g}" for value in row.values()] for row in result.rows()]
    if result.kind == "steady state":
        yield Table("Values", ("species", "steady state"), list(zip(labels, rows[0][1:], strict=True)), most=None)
    else:
        yield Table("Values", (with_unit("time", result.time_unit), *labels), rows, most=None)


def batch(result: Batch, _: Names) -> Iterator[Block]:
    models, families = result.models, {one.family for one in result.models}
    pairs, robust, effects = (sum(getattr(one, key) for one in models) for key in ("pairs", "robust", "effects"))
    earlier = f" ({result.resumed:,} from an earlier run)" if result.resumed else ""
    yield Finding(
        f"Models in {result.folder}: {len(models):,}{earlier}. Families: {len(families):,}.",
        f"Pairs with a value: {pairs:,} ({robust:,} robust). Effects with a value: {effects:,}.",
    )
    if len(models) == 1 and pairs and len((labels := next(result.labels())).species) <= _WIDEST_MATRIX:
        yield from _matrix(labels)
    else:
        yield Table("", ("model", "family", "pairs", "robust", "effects", "settled"), models, most=_MOST_MODELS)
    yield Table(
        f"Undetermined as a whole ({len(result.failures):,}; all are in {result.folder / FAILURES_FILE})",
        ("model", "part", "reason"),
        sorted(result.failures, key=lambda failure: failure.part == "effects"),
        most=_MOST_MODELS,
    )


def _matrix(labels: Labels) -> Iterator[Block]:
    cells = defaultdict(list)
    for pair in labels.pairs():
        cells[pair.input].append(None if pair.r is None else f"{pair.r:.2f}" + ("" if pair.settled else "*"))
    yield Table(
        f"Robustness r of each output at time {labels.settings['until']:g}",
        ("input", *labels.species),
        [(key, *row) for key, row in cells.items()],
        "Robust is above 0.5; * is not settled.",
    )
    reasons = dict.fromkeys(pair.reason for pair in labels.pairs() if pair.reason)
    yield Text("", [f"Undetermined where {reason}." for reason in reasons])
