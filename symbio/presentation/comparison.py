"""Pathways compared by their graphlets, and the graphlets themselves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import nlargest

from symbio import graphlets
from symbio.graphlets import Catalogue, Comparison, OrbitCounts, Pair
from symbio.graphlets.net import REVERSE_MARK
from symbio.presentation.blocks import APPENDIX, Block, Finding, Table
from symbio.presentation.names import Names
from symbio.wording.phrases import counted, listed

_MOST_IN_FULL, _MOST_PAIRS = 10, 1000
_SHAPES = "* is the orbit's node, and (A) is only read."


def _score(value: float) -> str:
    """Only equal distributions are shown as 1."""
    return f"{value if value > 1 - 1e-12 else min(value, 0.999):.3f}"


def with_names(result: Comparison, names: Names) -> Comparison:
    """Return the comparison with each node called what its own pathway calls it."""
    if not result.pathways:
        return result
    a, b = (Names(pathway, names.labels) for pathway in result.pathways)
    orbits = (
        one._replace(carriers_a=_named(one.carriers_a, one.kind, a), carriers_b=_named(one.carriers_b, one.kind, b))
        for one in result.orbits
    )
    species = (one._replace(a=a.species(one.a), b=b.species(one.b)) for one in result.species)
    return replace(result, orbits=tuple(orbits), species=tuple(species))


def _named(counts: dict[str, int], kind: str, names: Names) -> dict[str, int]:
    if kind == "species":
        return {names.species(key): count for key, count in counts.items()}
    parted = ((*key.partition(REVERSE_MARK), count) for key, count in counts.items())
    return {names.reaction(key) + mark + rest: count for key, mark, rest, count in parted}


def comparison(result: Comparison, names: Names) -> Iterator[Block]:
    result = with_names(result, names)
    few, pairs = len(result.nets) <= _MOST_IN_FULL, nlargest(_MOST_PAIRS, result.pairs, lambda pair: pair.gdda_present)
    yield _finding(result, pairs[0])
    if result.nearest_to is not None:
        yield _pairs(f"The pathways most like {result.nearest_to}", result.pairs, None)
    else:
        title = f"The most alike of {len(result.pairs):,} pairs" if len(result.pairs) > 1 else "Scores"
        yield _pairs(title, pairs, None if few else 10)
        if few and len(result.nets) > 2:
            matrix = enumerate(zip(result.names, result.matrix(), strict=True), 1)
            header = ("", "net", *map(str, range(1, len(result.nets) + 1)))
            yield Table("gdda_present", header, [(n, name, *map(_score, row)) for n, (name, row) in matrix])
    yield Table(
        "The orbits that differ most",
        ("orbit", "shape", "distance", "counts in a", "counts in b"),
        [(o.orbit, o.shape, f"{o.distance:.3f}", *map(_carriers, (o.carriers_a, o.carriers_b))) for o in result.orbits],
        f"These are {sum(orbit.share for orbit in result.orbits):.0%} of the disagreement. {_SHAPES}",
        most=None,
    )
    changed = [one for one in result.species if one.distance]
    yield Table(
        f"Shared species: {len(result.species):,}, of which {len(changed):,} have different surroundings",
        ("species", "matched by", "distance", "arcs in a", "arcs in b"),
        [(s.a if s.a == s.b else f"{s.a} = {s.b}", s.matched_by, f"{s.distance:.3f}", *s[-2:]) for s in changed],
        most=10,
    )
    if not few:
        yield APPENDIX
    yield Table("Pathways", ("net", "places", "transitions", "arcs", "read arcs"), [net[:5] for net in result.nets])
    yield Table("Files that gave no net", ("file", "reason"), list(result.skipped.items()))


def _finding(result: Comparison, best: Pair) -> Finding:
    which = f"{best.a} and {best.b}, the most alike," if len(result.pairs) > 1 else f"{best.a} and {best.b}"
    text = f"{which} agree in their local wiring to {_score(best.gdda_present)}, on a scale from 0 to 1."
    if not best.significance:
        return Finding(text, "That was not tested against chance.")
    mean, _, _, p = best.significance["gdda_present"]
    verdict = "more alike than chance" if p <= 0.05 else "no more alike than chance"
    return Finding(
        text,
        f"{counted(result.random_pairs, 'random pair')} of nets with the same degrees agree to {mean:.3f} on average, "
        f"so these two are {verdict} (p = {p:.2g}).",
    )


def _pairs(title: str, pairs: Sequence[Pair], most: int | None) -> Table:
    rows = []
    for pair in pairs:
        row = [pair.a, pair.b, _score(pair.gdda_present), _score(pair.gdda), f"{pair.rgf_distance:.1f}"]
        row.append(f"{pair.orbits_present} of {pair.orbits}")
        if pair.significance:
            mean, sd, z, p = pair.significance["gdda_present"]
            row += [f"{mean:.3f} ± {sd:.3f}", "-" if z is None else f"{z:+.1f}", f"{p:.2g}"]
        rows.append(row)
    header = ("a", "b", "gdda_present", "gdda", "rgf_distance", "orbits", "random", "z", "p")[: len(rows[0])]
    caption = (
        "A graphlet is a small pattern of species and reactions, and an orbit one position in it. gdda_present is the "
        "agreement over the orbits that either pathway has, and gdda over all. rgf_distance compares how often each "
        "graphlet occurs; 0 is alike."
    )
    return Table(title, header, rows, caption, most)


def _carriers(counts: dict[str, int]) -> str:
    return listed((f"{name}: {count:,}" for name, count in counts.items()), 2, quote="") or "absent"


def catalogue(result: Catalogue, _: Names) -> Iterator[Block]:
    yield Finding(f"{len(result.graphlets)} graphlets, {len(result.orbits):,} orbits.")
    yield Table.of("Orbits", result.rows(), _SHAPES, most=None)


def orbit_counts(result: OrbitCounts, _: Names) -> Iterator[Block]:
    found, known = result.graphlet_counts(), graphlets.catalogue(read_arcs=True).graphlets
    yield Finding(
        f"Among {result.net.places:,} places and {result.net.transitions:,} transitions, {len(found)} graphlets occur, "
        f"{sum(found.values()):,} times in all. --csv has every node's orbit counts."
    )
    rows = [(number, known[number].describe(), found[number]) for number in sorted(found, key=lambda n: -found[n])]
    yield Table("The commonest first", ("graphlet", "shape", "count"), rows)
