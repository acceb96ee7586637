"""What a map draws of a pathway: species joined by reactions, with currency and far-flung side pairs set aside."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from symbio.pathway import Reaction
from symbio.report.escher import bigg_id
from symbio.report.maps.routes import GLYCOLYSIS, WORTH_DRAWING, Junction, main_route, neighbourhood
from symbio.report.plans import Map

_WHOLE = (75, 100)
"""The most species, and the most junctions, that are laid out whole."""
_WHOLE_FROM_SOURCE = (250, 400)
_HUB, _BIOMASS, _CROWDED = 7, 8, 60
_MOST_LINKS, _LEAST_GLYCOLYTIC = 2, 4


@dataclass(frozen=True)
class Network:
    species: tuple[str, ...]
    junctions: tuple[Junction, ...]
    stubs: Mapping[tuple[str, bool], Sequence[Reaction]]
    """Reactions that only feed (True) or only drain (False), by species."""
    aside: tuple[str, ...]
    """Species that stand beside the map: currency, and those that no drawn reaction joins to another."""
    route: tuple[str | Junction, ...]
    """The main route, species and junctions in turn."""
    glycolytic: bool
    """Whether that route is glycolysis, which readers expect to run straight down."""
    from_source: bool
    whole: bool


class Wiring(NamedTuple):
    """All that could be drawn. The parts of a large pathway are chosen from one wiring."""

    joining: list[Junction]
    ends: list[Junction]
    from_source: bool
    whole: bool


def wiring_of(plan: Map) -> Wiring:
    pathway, standing_out = plan.pathway, {*plan.around, *(key for frame in plan.frames for key in frame.reactions)}
    reactions = [reaction for reaction in pathway.reactions if not reaction.off or reaction.id in standing_out]
    junctions = [_junction(reaction, pathway.currency) for reaction in reactions]
    if not any(len(each.species) > 1 for each in junctions):
        junctions = [_junction(reaction, ()) for reaction in reactions]
    junctions = _with_links(junctions)
    passed_on = _species_of(each for each in junctions if not _is_end(each))
    joining, ends = list[Junction](), list[Junction]()
    for each in junctions:
        loose = sum(key not in passed_on for key in each.species)
        (ends if _is_end(each) and (len(each.species) == 1 or loose < len(each.species) / 2) else joining).append(each)
    joined = _species_of(joining)
    placed = sum(pathway.get_species(key).position is not None for key in joined)
    from_source = placed > 0.9 * len(joined) and len({pathway.get_species(key).position for key in joined}) > placed / 2
    most = _WHOLE_FROM_SOURCE if from_source else _WHOLE
    if not from_source or len(joined) > most[0] or len(joining) > most[1]:
        joining = _without_carriers(joining, standing_out if len(joined) > most[0] else ())
    if len(joining) > (most[1] if from_source else _CROWDED):
        joining = _merged(joining, standing_out)
    return Wiring(joining, ends, from_source, len(joined) <= most[0] and len(joining) <= most[1] and not plan.around)


def network_of(plan: Map, wiring: Wiring | None = None) -> Network:
    """Choose what to draw. Of a large pathway that is the reactions that stand out, and what matters most."""
    (joining, ends, from_source, whole), pathway, seeds = wiring or wiring_of(plan), plan.pathway, _seeds(plan)
    if not whole:
        wanted = plan.around or [key for frame in plan.frames for key in frame.reactions]
        least = plan.around_size if plan.around or not plan.focus else plan.around_size // 2
        # A compound's forms in other compartments say little, and bring their transporters with them.
        interest = {key: -0.5 for key, forms in pathway.forms.items() if key != forms[0]}
        interest |= {key: weight for key, weight in plan.focus.items() if weight}
        joining, from_source = neighbourhood(joining, seeds, interest, wanted, least, plan.around_size), False

    compounds = {key: bigg_id(pathway.get_species(key)).rpartition("_")[0] for key in _species_of(joining)}
    route = [] if from_source else main_route(joining, compounds)
    shorn = {each: _without_far_pair(each, route) for each in route if isinstance(each, Junction)}
    joining = [shorn.get(each, each) for each in joining]
    route = [shorn.get(each, each) if isinstance(each, Junction) else each for each in route]

    species, stubs = _species_of(joining), defaultdict[tuple[str, bool], list[Reaction]](list)
    for end in ends:
        for key in filter(species.__contains__, end.species):
            stubs[key, key in end.products] += end.reactions
    aside = [key for key in (pathway.species_index if whole else seeds) if key not in species]
    whole &= len(aside) <= _WHOLE[0]
    glycolytic = sum(compounds[key] in GLYCOLYSIS for key in route if isinstance(key, str)) >= _LEAST_GLYCOLYTIC
    return Network(
        tuple(species), tuple(joining), stubs, tuple(aside[: _WHOLE[0]]), tuple(route), glycolytic, from_source, whole
    )


def _seeds(plan: Map) -> list[str]:
    """Return the species that a part of the pathway has to show."""
    if plan.around:
        return [key for key in plan.around if key not in plan.pathway.reaction_index]
    ranked = sorted(plan.focus, key=plan.focus.__getitem__, reverse=True)[: plan.around_size * 2 // 3]
    return [key for key in ranked if plan.focus[key] >= WORTH_DRAWING * plan.focus[ranked[0]] > 0]


def _species_of(junctions: Iterable[Junction]) -> dict[str, None]:
    return dict.fromkeys(key for each in junctions for key in each.species)


def _is_end(junction: Junction) -> bool:
    """Whether it only supplies or only drains, or takes so many species that it may as well, as biomass does."""
    return not (junction.links or (junction.substrates and junction.products)) or len(junction.species) > _BIOMASS


def _junction(reaction: Reaction, currency: Collection[str]) -> Junction:
    changes = reaction.net_changes
    catalysts = [key for key, _ in reaction.substrates if key not in changes]
    signs = dict.fromkeys((*catalysts, *reaction.activators), 1) | dict.fromkeys(reaction.inhibitors, -1)
    return Junction(
        (reaction,),
        tuple(key for key, change in changes.items() if change < 0 and key not in currency),
        tuple(key for key, change in changes.items() if change > 0 and key not in currency),
        reaction.reversible,
        regulators=tuple((key, sign) for key, sign in signs.items() if key not in currency and key not in changes),
    )


def _with_links(junctions: list[Junction]) -> list[Junction]:
    """Promote the rarest regulators that no flow of matter joins to their reaction, as in signalling, to links."""
    pool: dict[str, set[str]] = {}
    for each in junctions:
        pools = sorted((pool.setdefault(key, {key}) for key in each.species), key=len)
        for smaller in pools[:-1]:
            if smaller is not pools[-1]:
                pools[-1] |= smaller
                pool |= dict.fromkeys(smaller, pools[-1])
    uses = Counter(key for each in junctions for key, _ in each.regulators)

    def linked(each: Junction) -> Junction:
        apart = (key for key, _ in each.regulators if key not in pool[each.species[0]])
        return replace(each, links=tuple(sorted(apart, key=uses.__getitem__)[:_MOST_LINKS]))

    return [linked(each) if each.regulators else each for each in junctions if each.species]


def _without_carriers(junctions: list[Junction], spared: Collection[str]) -> list[Junction]:
    """Set aside a pair of hubs that only hands a group over, as glutamate and 2-oxoglutarate do."""
    degree = Counter(key for each in junctions for key in each.species)

    def shorn(each: Junction) -> Junction:
        if len(each.substrates) < 2 or len(each.products) < 2 or each.reactions[0].id in spared:
            return each
        pair = [max(side, key=degree.__getitem__) for side in (each.substrates, each.products)]
        return each.without(pair) if min(degree[key] for key in pair) >= _HUB else each

    return list(map(shorn, junctions))


def _without_far_pair(junction: Junction, route: Sequence[str | Junction]) -> Junction:
    """Set aside what a step of the main route takes from far along it, as the phosphotransferase system takes PEP."""
    here = route.index(junction)
    sides = (*junction.substrates, *junction.products)
    return junction.without([key for key in sides if key in route and abs(route.index(key) - here) > 3])


def _merged(junctions: list[Junction], wanted: Collection[str]) -> list[Junction]:
    """Draw isoenzymes as one, and a reaction and its opposite too. A wanted one stays itself."""
    merged: dict[object, Junction] = {}
    for each in junctions:
        key = frozenset((frozenset(each.substrates), frozenset(each.products))), each.links
        if each.reactions[0].id in wanted:
            merged[each] = each
            continue
        if first := merged.get(key):
            regulators = tuple(dict.fromkeys(first.regulators + each.regulators))
            both_ways = first.reversible or each.reversible or set(each.substrates) != set(first.substrates)
            each = replace(
                first, reactions=first.reactions + each.reactions, regulators=regulators, reversible=both_ways
            )
        merged[key] = each
    return list(merged.values())
