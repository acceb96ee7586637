"""symbio compare: how alike pathways are, and where they differ."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from symbio.cli import options
from symbio.cli.nets import NetOptions
from symbio.cli.output import Answer, analysis, print_table, progress

if TYPE_CHECKING:
    from symbio.graphlets import Comparison, Pair

_MOST_IN_FULL = 10
_CARRIERS = 2


def register(app: typer.Typer) -> None:
    app.command()(analysis(compare))


def compare(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="A B [C...]", help="Bundled names, files, kegg:ID, biomodels:ID or folders of files."),
    ],
    nets: NetOptions,
    nearest: Annotated[
        int | None, typer.Option(min=1, metavar="K", help="List the K pathways that are most like the first.")
    ] = None,
    random: Annotated[
        int | None,
        typer.Option(min=0, max=100_000, metavar="N", help="Test against N random pairs. Two small nets get 99."),
    ] = None,
    top: options.Top = 10,
    seed: options.Seed = 0,
) -> Answer:
    """Compare pathways by their Petri-net graphlets.

    Example: symbio compare ecoli_glycolysis bove_example
    """
    from symbio import graphlets
    from symbio.graphlets.sources import entries
    from symbio.pathway import source_files

    with progress("Comparing") as advance:
        result = graphlets.compare(
            sources,
            max_nodes=nets.max_nodes,
            nearest=nearest,
            random=random,
            top=top,
            seed=seed,
            progress=advance,
            **nets.reading(),
        )
    files = source_files([name for entry in entries(sources) if (name := str(entry.source)) not in result.skipped])
    return Answer(result, lambda: _show(result, top), inputs=files)


def _score(value: float) -> str:
    """Only equal distributions are shown as 1."""
    return f"{value if value > 1 - 1e-12 else min(value, 0.999):.3f}"


def _show(result: "Comparison", top: int) -> None:
    few = len(result.nets) <= _MOST_IN_FULL
    if result.nearest_to is not None:
        print(f"The pathways most like {result.nearest_to}:")
        _show_pairs(result.pairs)
    elif few:
        print_table(("net", "places", "transitions", "arcs", "read arcs"), (net[:5] for net in result.nets))
        print()
        _show_pairs(sorted(result.pairs, key=lambda pair: -pair.gdda_present))
        if len(result.nets) > 2:
            print("\ngdda_present:")
            rows = enumerate(zip(result.names, result.matrix(), strict=True), 1)
            numbers = map(str, range(1, len(result.nets) + 1))
            print_table(("", "net", *numbers), ((n, name, *map(_score, row)) for n, (name, row) in rows))
    else:
        print(f"{len(result.nets):,} pathways. The most alike of {len(result.pairs):,} pairs (--csv writes all):")
        _show_pairs(sorted(result.pairs, key=lambda pair: -pair.gdda_present)[:top])
    if result.random_pairs:
        print(
            f"\nrandom, z and p are for gdda_present, against {result.random_pairs:,} pairs of nets with the same "
            "degrees. A small p means more alike than chance."
        )
    if result.orbits:
        _show_orbits(result)
    if result.species:
        _show_species(result, top)


def _show_pairs(pairs: "Sequence[Pair]") -> None:
    rows = []
    for pair in pairs:
        row = [pair.a, pair.b, _score(pair.gdda_present), _score(pair.gdda), f"{pair.rgf_distance:.1f}"]
        row.append(f"{pair.orbits_present} of {pair.orbits}")
        if pair.significance:
            mean, sd, z, p = pair.significance["gdda_present"]
            row += [f"{mean:.3f} ± {sd:.3f}", "-" if z is None else f"{z:+.1f}", f"{p:.2g}"]
        rows.append(row)
    print_table(("a", "b", "gdda_present", "gdda", "rgf_distance", "orbits", "random", "z", "p")[: len(rows[0])], rows)


def _carriers(counts: dict[str, int]) -> str:
    shown = ", ".join(f"{name} {count:,}" for name, count in islice(counts.items(), _CARRIERS))
    return shown + (f", {len(counts) - _CARRIERS:,} more" if len(counts) > _CARRIERS else "") or "absent"


def _show_orbits(result: "Comparison") -> None:
    share = sum(orbit.share for orbit in result.orbits)
    print(f"\nThe orbits that differ most ({share:.0%} of the disagreement). * is the orbit's node, (A) is only read:")
    rows = [
        (one.orbit, one.shape, f"{one.distance:.3f}", _carriers(one.carriers_a), _carriers(one.carriers_b))
        for one in result.orbits
    ]
    print_table(("orbit", "shape", "distance", "counts in a", "counts in b"), rows)


def _show_species(result: "Comparison", top: int) -> None:
    changed = [one for one in result.species if one.distance]
    print(f"\nShared species: {len(result.species):,}, of which {len(changed):,} have different surroundings.")
    rows = [
        (one.a if one.a == one.b else f"{one.a} = {one.b}", one.matched_by, f"{one.distance:.3f}", *one[-2:])
        for one in changed[:top]
    ]
    if rows:
        print_table(("species", "matched by", "distance", "arcs in a", "arcs in b"), rows)
    if len(changed) > top:
        print(f"  ... and {len(changed) - top:,} more, which --json and --top list.")
