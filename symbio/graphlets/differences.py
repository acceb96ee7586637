"""Where two nets differ: the orbits that disagree most, and the shared species whose surroundings do."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from symbio.chemistry.compounds import compound_with_id, normalise
from symbio.graphlets.agreement import Profile, orbit_distances
from symbio.graphlets.arrays import Integers, groups, sums
from symbio.graphlets.catalogue import catalogue, graphlet_of_orbit
from symbio.graphlets.counting import OrbitCounts
from symbio.graphlets.net import NODE_KINDS, TRANSITION
from symbio.pathway.model import Pathway, Species

_SERIAL_ID = re.compile(r"(s|species|x|y|p|m|c|place|node)?_?\d{1,4}", re.I)


class OrbitDifference(NamedTuple):
    orbit: int
    graphlet: int
    kind: str
    shape: str
    distance: float
    share: float
    """Its part of 1 - gdda_present, and equally of 1 - gdda."""
    carriers_a: dict[str, int]
    """Every species or reaction of the first net that lies in the orbit, with how often, most often first."""
    carriers_b: dict[str, int]


class SpeciesDifference(NamedTuple):
    a: str
    b: str
    matched_by: str
    distance: float
    """0 when both have the same counts in every orbit, and near 1 when they have no orbit in common."""
    degree_a: int
    degree_b: int


def differing_orbits(counts: Sequence[OrbitCounts], profiles: Sequence[Profile], top: int) -> list[OrbitDifference]:
    """Return the orbits of greatest distance. Ties, which are common, go to the greater gap in total count."""
    orbits, distances = orbit_distances(*profiles)
    a, b = (sums(one.orbit, one.count, len(graphlet_of_orbit()))[orbits] for one in counts)
    listed = []
    for n in np.lexsort((-np.abs(a - b), -distances.round(12)))[: min(top, np.count_nonzero(distances > 1e-12))]:
        orbit, distance = int(orbits[n]), float(distances[n])
        graphlet = catalogue(read_arcs=True).orbits[orbit]
        what = graphlet.number, NODE_KINDS[orbit in graphlet.orbits[TRANSITION]], graphlet.describe(orbit)
        carriers = (_carriers(one, orbit) for one in counts)
        listed.append(OrbitDifference(orbit, *what, distance, float(distance / distances.sum()), *carriers))
    return listed


def _carriers(counts: OrbitCounts, orbit: int) -> dict[str, int]:
    named = ((counts.net.names[node], count) for node, count in counts.of_orbit(orbit).items())
    return dict(sorted(named, key=lambda item: (-item[1], item[0])))


def differing_species(pathways: Sequence[Pathway], counts: Sequence[OrbitCounts]) -> list[SpeciesDifference]:
    """Rank the shared species by the signature distance of Milenković and Pržulj, over the orbits that either is in."""
    places = [{name: n for n, name in enumerate(one.net.names[: one.net.places])} for one in counts]
    matches = shared_species(
        *([one.get_species(name) for name in own] for one, own in zip(pathways, places, strict=True))
    )
    nodes = [np.array([own[match[side]] for match in matches], np.int64) for side, own in enumerate(places)]
    sides = [_signatures(one, own) for one, own in zip(counts, nodes, strict=True)]
    (match, orbit, count), split = np.hstack(sides), sides[0].shape[1]
    one, cell = groups((match, orbit))
    a, b = (np.bincount(cell[part], count[part], len(one)) for part in (slice(split), slice(split, None)))
    gaps = np.abs(np.log1p(a) - np.log1p(b)) / np.log(np.maximum(a, b) + 2)
    total, touched = (np.bincount(match[one], weights, len(matches)) for weights in (gaps, None))
    degrees = (one.net.degrees[own].tolist() for one, own in zip(counts, nodes, strict=True))
    found = zip(matches, (total / np.maximum(touched, 1)).tolist(), *degrees, strict=True)
    return sorted((SpeciesDifference(*match, *rest) for match, *rest in found), key=lambda one: (-one.distance, one.a))


def _signatures(counts: OrbitCounts, nodes: Integers) -> Integers:
    """Return the position among `nodes`, the orbit and the count of all their entries."""
    position = np.full(counts.net.nodes, -1)
    position[nodes] = np.arange(len(nodes))
    kept = position[counts.node] >= 0
    return np.array([position[counts.node[kept]], counts.orbit[kept], counts.count[kept]])


def _ids(species: Species) -> set[object]:
    """An id such as s1 says nothing of what a species is, so it holds only together with the name."""
    return {(species.id, _SERIAL_ID.fullmatch(species.id) and normalise(species.name or species.id))}


def _annotations(species: Species) -> set[object]:
    return {compound_with_id(one) or one for one in species.annotations}


def _names(species: Species) -> set[object]:
    texts = (text for text in (species.name, species.id) if not _SERIAL_ID.fullmatch(text))
    return {name for text in texts if (name := normalise(text))}


_MARKS: dict[str, Callable[[Species], set[object]]] = {"id": _ids, "annotation": _annotations, "name": _names}


def shared_species(a: Sequence[Species], b: Sequence[Species]) -> list[tuple[str, str, str]]:
    """Pair species by id, then by database annotation, then by name, wherever that leaves one choice on each side."""
    matches: list[tuple[str, str, str]] = []
    for means, marks in _MARKS.items():
        ours, theirs = (_sole_bearers(side, marks) for side in (a, b))
        found = {(ours[mark], theirs[mark]) for mark in ours.keys() & theirs.keys()}
        uses = [Counter(pair[side] for pair in found) for side in (0, 1)]
        sure = {one: other for one, other in found if uses[0][one] == uses[1][other] == 1}
        matches += [(one, other, means) for one, other in sure.items()]
        taken = set(sure.values())
        a, b = [one for one in a if one.id not in sure], [one for one in b if one.id not in taken]
    return sorted(matches)


def _sole_bearers(species: Sequence[Species], marks: Callable[[Species], set[object]]) -> dict[object, str]:
    borne = [(mark, one.id) for one in species for mark in marks(one)]
    bearers = Counter(mark for mark, _ in borne)
    return {mark: key for mark, key in borne if bearers[mark] == 1}
