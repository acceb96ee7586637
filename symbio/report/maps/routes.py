"""Ways through a map: its main route, and the neighbourhood of a few species in a large pathway."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from symbio.pathway import Reaction

GLYCOLYSIS = ("glc__D", "g6p", "f6p", "fdp", "g3p", "13dpg", "3pg", "2pg", "pep", "pyr")
_LEAST_WORTH, _LONGEST_ROUTE = 2.5, 14
"""In simple steps, and in species."""
WORTH_DRAWING = 0.25
"""As a share of the interest of the most interesting species."""
_LARGEST_JUNCTION = 5
_CLOSE, _FARTHEST = 4.5, 6.5


@dataclass(frozen=True, eq=False)
class Junction:
    """One or more reactions, with those of their species that lines join them to."""

    reactions: tuple[Reaction, ...]
    substrates: tuple[str, ...]
    products: tuple[str, ...]
    reversible: bool
    regulators: tuple[tuple[str, int], ...] = ()
    """Each with its sign."""
    links: tuple[str, ...] = ()
    """The regulators that the layout keeps close."""

    @property
    def species(self) -> tuple[str, ...]:
        return *self.substrates, *self.products, *self.links

    @property
    def cost(self) -> float:
        """Few atoms pass from a given substrate to a given product where there are several of each."""
        pairs = max(len(self.substrates), 1) * max(len(self.products), 1)
        return 1 if pairs == 1 else 1.3 if pairs == 2 else 1.5 * pairs

    def without(self, keys: Collection[str]) -> Junction:
        substrates, products, links = (
            tuple(key for key in side if key not in keys) for side in (self.substrates, self.products, self.links)
        )
        return replace(self, substrates=substrates, products=products, links=links)


Route = tuple[str | Junction, ...]
Steps = Mapping[str, Sequence[tuple[float, Junction, str]]]


def _cheapest(
    steps: Steps, starts: Iterable[str], stops: Collection[str] = (), most: float = math.inf
) -> Iterator[tuple[float, Route]]:
    """Yield the cheapest route to each species, the cheapest first. None leads through one of `stops`.

    This is Dijkstra's search, but a route takes no junction twice, so it cannot step from one substrate to another.
    """
    order, seen = count(), set[str]()
    queue: list[tuple[float, int, str, Route]] = [(0.0, next(order), start, ()) for start in starts]
    while queue:
        cost, _, here, before = heapq.heappop(queue)
        if here not in seen:
            seen.add(here)
            yield cost, (*before, here)
            for step, junction, there in () if before and here in stops else steps.get(here, ()):
                if there not in seen and cost + step <= most and junction not in before:
                    heapq.heappush(queue, (cost + step, next(order), there, (*before, here, junction)))


def main_route(junctions: Sequence[Junction], compounds: Mapping[str, str]) -> list[str | Junction]:
    """Return what to draw straight down: glycolysis, as textbooks do, or else the longest run of simple steps.

    `compounds` has each species' BiGG id. The route is empty where none stands out.
    """
    steps = defaultdict(list)
    for each in junctions:
        for substrate in each.substrates:
            for product in each.products:
                steps[substrate].append((each.cost, each, product))
                if each.reversible:
                    steps[product].append((each.cost + 0.2, each, substrate))
    made = {key for each in junctions for key in each.products}
    route = list(_glycolysis(steps, compounds) or _longest_run(steps, made))
    while route and len(route) < 2 * _LONGEST_ROUTE - 1:
        onward = [(each, key) for cost, each, key in steps[str(route[-1])] if cost == 1 and key not in route]
        if len(onward) != 1:
            break
        route += onward[0]
    for each in junctions if route else ():
        sources = [key for key in each.substrates if key not in made and key not in route]
        if sources and route[0] in each.products and each not in route:
            return [sources[0], each, *route]
    return route


def _glycolysis(steps: Steps, compounds: Mapping[str, str]) -> Route:
    rank = {key: GLYCOLYSIS.index(compounds[key]) for key in compounds if compounds[key] in GLYCOLYSIS}

    def down_from(start: str) -> Route:
        later = [
            (rank[end] - rank[start], cost, found)
            for cost, found in _cheapest(steps, [start], rank, _CLOSE + 2)
            if 0 < rank.get(end := str(found[-1]), -1) - rank[start] <= 3
        ]
        if not later:
            return (start,)
        found = min(later, key=lambda each: each[:2])[2]
        return *found[:-1], *down_from(str(found[-1]))

    route = max(map(down_from, rank), key=lambda found: sum(key in rank for key in found), default=())
    return route if len(route) > len(GLYCOLYSIS) and len(set(route)) == len(route) else ()


def _longest_run(steps: Steps, made: Collection[str]) -> Route:
    """Only a route that has no short cut counts, and one from a source counts for more."""

    def worth(route: Route) -> float:
        taken = [
            (each, route[at - 1] in each.substrates) for at, each in enumerate(route) if isinstance(each, Junction)
        ]
        if not taken or not (taken[0][1] and taken[-1][1]) or len(taken) >= _LONGEST_ROUTE:
            return 0
        simple = sum((1 if forward else 0.6) / each.cost if each.cost < 2 else -1 for each, forward in taken)
        return simple * (1 if route[0] in made else 1.15)

    route = max((found for start in steps for _, found in _cheapest(steps, [start])), key=worth, default=())
    return route if worth(route) >= _LEAST_WORTH else ()


def neighbourhood(
    junctions: Sequence[Junction],
    focus: Sequence[str],
    interest: Mapping[str, float],
    wanted: Sequence[str],
    least: int,
    most: int,
) -> list[Junction]:
    """Return the wanted reactions, then the routes between the species in focus, then what lies nearest to them.

    Past the `least` number of species, only interesting ones are added.
    """
    steps: dict[str, list[tuple[float, Junction, str]]] = defaultdict(list)
    by_reaction = {reaction.id: each for each in junctions for reaction in each.reactions}
    for each in junctions:
        for key in each.species if len(each.species) <= _LARGEST_JUNCTION else ():
            across = each.products if key in each.substrates else each.substrates or each.products
            steps[key] += [(each.cost, each, other) for other in (*across, *each.links) if other != key]
    chosen: dict[Junction, None] = {}
    drawn: dict[str, None] = {}

    def take(more: Sequence[Junction]) -> None:
        species = drawn | dict.fromkeys(key for each in more for key in each.species)
        if not chosen or max(len(species), len(chosen) + len(more)) <= most:
            chosen.update(dict.fromkeys(more))
            drawn.update(species)

    for reaction in wanted:
        take([by_reaction[reaction]] if reaction in by_reaction else [])
    seeds = [key for key in focus if key in steps] or list(drawn)
    seeds = seeds or sorted(steps, key=lambda key: -len(steps[key]))[:1]
    joined = {seed: {seed} for seed in seeds}
    between = (
        found for seed in seeds for found in _cheapest(steps, [seed], joined, _FARTHEST) if found[1][-1] in joined
    )
    for cost, route in sorted(between, key=lambda found: found[0]):
        one, other = (joined[str(end)] for end in (route[0], route[-1]))
        if str(route[0]) < str(route[-1]) and (one is not other or cost <= _CLOSE):
            take([each for each in route if isinstance(each, Junction)])
            joined |= dict.fromkeys(one | other, one | other)

    distance = {found[-1]: cost for cost, found in _cheapest(steps, seeds, most=_FARTHEST)}

    def remoteness(each: Junction) -> float:
        new = [key for key in each.species if key not in drawn]
        return each.cost + max((distance.get(key, _FARTHEST) - 4 * interest.get(key, 0) for key in new), default=0)

    for seed in seeds:
        if seed not in drawn:
            take([min((each for _, each, _ in steps[seed]), key=remoteness)] if steps[seed] else [])
    tried, arms = set(chosen), defaultdict[str, int](int)
    bar = WORTH_DRAWING * max(interest.values(), default=0)
    while len(chosen) < most:
        frontier = [(key, each) for key in drawn for _, each, _ in steps.get(key, ()) if each not in tried]
        if len(drawn) >= least:
            frontier = [
                pair
                for pair in frontier
                if any(interest.get(key, 0) > bar for key in set(pair[1].species) - drawn.keys())
            ]
        if not frontier:
            break
        # Each arm makes the next from the same species dearer, so that no hub takes up the whole map.
        key, best = min(frontier, key=lambda pair: remoteness(pair[1]) + arms[pair[0]])
        tried.add(best)
        arms[key] += 1
        take([best])
    return list(chosen)
