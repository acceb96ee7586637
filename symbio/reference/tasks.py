"""What drives a cell's fluxes: its objective, a diet that it burns, or failing both, the pathway's structure."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from symbio.pathway import Pathway
from symbio.pathway.medium import is_inorganic
from symbio.reference.orientation import against_spelling, ranks_by_id
from symbio.reference.programme import Programme, cheapest
from symbio.wording.phrases import listed
from symbio.wording.remarks import Routine

_AMINO_ACIDS = "ala arg asn asp cys gln glu his ile leu lys met phe pro ser thr trp tyr val"
DIET = (*(f"{name}__L" for name in _AMINO_ACIDS.split()), "gly", "glc__D", "fru", "gal", "hdca", "ocdcea")
"""BiGG's ids of what a cell is taken to live on when its model allows almost any uptake."""
_FREE = ("o2", "h2o", "h", "pi", "na1", "k", "cl")
_WASTES = ("co2", "hco3", "urea", "so4")
_GROWTH = (0.7, 0.98)
_FEWEST_EXCHANGES = 10
_PRICE_OF_CARBON, _PRICE_OF_HUNGER, _PRICE_OF_IDLING, _REWARD_FOR_ATP = 60, 2000, 100, 16
_USUAL_CARBONS, _MOST_ATP = 5, 15
_LEAST_PRICE, _PRICE_OF_A_LEAK = 0.01, 30
_WISHED_SHARE = 0.3
_TIE = 1e-4


@dataclass(frozen=True, eq=False)
class Task:
    basis: str
    draw: Callable[[np.random.Generator], Programme]
    notes: tuple[str, ...]


def choose_task(pathway: Pathway, programme: Programme) -> Task:
    """The programme's wishes are the measured fluxes."""
    bounded = {key: end for key, end in sorted(pathway.exchanges.items()) if pathway.get_reaction(key).bounds}
    taken_up = {key: end for key, end in bounded.items() if _may_take_up(pathway, key, end[1])}
    whole_cell = len(bounded) >= _FEWEST_EXCHANGES
    no_medium = whole_cell and len(taken_up) > max(len(bounded) / 2, len(DIET))
    unit = float(np.median([abs(one.flux) for one in pathway.reactions if one.flux] or 1))

    task = _growth(pathway, programme, taken_up) if pathway.objective and not no_medium else None
    if task:
        return task
    task = _diet(pathway, programme, taken_up, no_medium, unit) if whole_cell else None
    task = task or _structure(pathway, programme, bool(taken_up), unit)
    if pathway.objective and not no_medium:
        failure = "The objective cannot be met on this medium, or has no limit, so it is not used."
        return replace(task, notes=(failure, *task.notes))
    return task


def _may_take_up(pathway: Pathway, key: str, sign: int) -> bool:
    return any(sign * bound > 0 for bound in pathway.get_reaction(key).flux_range)


def _known_as(pathway: Pathway, names: tuple[str, ...]) -> set[str]:
    return {form for name in names for key in pathway.find_species(name) for form in pathway.forms[key]}


def _is_food(pathway: Pathway, key: str) -> bool:
    return key not in pathway.currency and not is_inorganic(pathway.get_species(key))


def _growth(pathway: Pathway, programme: Programme, taken_up: dict[str, tuple[str, int]]) -> Task | None:
    gains = np.array([reaction.objective for reaction in pathway.reactions])
    # Of an objective's terms that would do equally well, the last by id is chosen.
    gains[gains != 0] *= 1 + _TIE * np.argsort(np.argsort(list(pathway.objective))) / len(pathway.objective)
    best = cheapest([replace(programme, costs=np.array([-gains, gains]))])
    if not best or gains @ best[0] < 1e-6:
        return None

    def draw(random: np.random.Generator) -> Programme:
        scaled = np.clip(best[0] * random.uniform(*_GROWTH), programme.lower, programme.upper)
        goal = np.where(programme.penalties > 0, best[0], scaled)  # a measured rate of growth is not scaled down
        lower = np.where(gains > 0, goal, programme.lower)
        return replace(programme, lower=lower, upper=np.where(gains < 0, goal, programme.upper))

    foods = (pathway.get_species(key).label for key, _ in taken_up.values() if _is_food(pathway, key))
    note = (
        f"The cell is taken to reach {_GROWTH[0]:.0%} to {_GROWTH[1]:.0%} of its greatest objective "
        f"on {listed(foods, 4, '') or 'what its bounds allow'}. `medium=` and `fluxes=` change that."
    )
    return Task("growth", draw, (note,))


def _diet(
    pathway: Pathway, programme: Programme, taken_up: dict[str, tuple[str, int]], no_medium: bool, unit: float
) -> Task | None:
    """The cell takes up every nutrient, gains by making ATP, and pays for all that it gives off but true wastes."""
    diet, free, wastes = (_known_as(pathway, names) for names in (DIET, _FREE, _WASTES))
    foods = {
        pathway.reaction_index[key]: sign
        for key, (species, sign) in taken_up.items()
        if (species in diet if no_medium else _is_food(pathway, species))
    }
    if not foods:
        return None
    lower, upper = programme.lower.copy(), programme.upper.copy()
    forward_cost, backward_cost = costs = np.zeros((2, len(lower)))
    for column, changes in enumerate(pathway.influence.changes):
        if len(changes) != 1 or column in foods:
            continue
        ((row, amount),) = changes.items()
        species = pathway.species[row]
        if species.id in free:
            continue
        if no_medium or pathway.reactions[column].id not in taken_up:
            (upper if amount > 0 else lower)[column] = 0
        if species.id not in wastes:
            carbons = species.atoms.get("C", 1) if species.formula else _USUAL_CARBONS
            (backward_cost if amount > 0 else forward_cost)[column] = _PRICE_OF_CARBON * carbons
    for column in _atp_demands(pathway)[:1]:
        forward_cost[column], upper[column] = -_REWARD_FOR_ATP, min(upper[column], _MOST_ATP * unit * len(foods))
    fed = replace(programme, lower=lower, upper=upper, costs=costs).relaxed()

    def draw(random: np.random.Generator) -> Programme:
        uptakes = unit * random.lognormal(0, 0.5, len(foods)) * list(foods.values())
        return fed.wishing(list(foods), uptakes, _PRICE_OF_HUNGER)

    note = (
        "The model sets no medium, so the cell is taken to burn amino acids, sugars and fatty acids."
        if no_medium
        else "With no objective, the cell is taken to burn what its medium holds."
    )
    return Task("diet", draw, (f"{note} `medium=` and `fluxes=` change that.",))


def _atp_demands(pathway: Pathway) -> list[int]:
    """Return the reactions that only split ATP, within one compartment."""
    atp, adp, small = (_known_as(pathway, names) for names in (("atp",), ("adp",), ("h2o", "h", "pi")))
    found = []
    for column, reaction in enumerate(pathway.reactions):
        if reaction.reversible or reaction.off or not any(key in atp for key, _ in reaction.substrates):
            continue
        net = reaction.net_changes
        rest = sorted(net.keys() - small, key=net.__getitem__)
        if len(rest) == 2 and rest[0] in atp and rest[1] in adp and len({pathway.places[key] for key in net}) == 1:
            found.append(column)
    return sorted(found, key=lambda column: (bool(pathway.reactions[column].genes), pathway.reactions[column].id))


def _structure(pathway: Pathway, programme: Programme, has_medium: bool, unit: float) -> Task:
    """Each state wishes for flux through some reactions. Cofactors and the pathway's loose ends need not balance."""
    net, lower, upper = programme.net, programme.lower, programme.upper
    makes, uses = (net > 0).astype(int), (net < 0).astype(int)
    made, used = makes @ (upper > 0) + uses @ (lower < 0), uses @ (upper > 0) + makes @ (lower < 0)
    alone = (makes + uses) @ (upper > lower) == 1
    currency = np.array([species.id in pathway.currency for species in pathway.species])
    given = programme.penalties.any()
    # A map may also be cut at a species that is no loose end. Unless fluxes are given, any may leak, at a price.
    lost = np.where(currency | alone | (used == 0), _LEAST_PRICE, np.inf if given else _PRICE_OF_A_LEAK)
    sources = (made == 0) | alone
    gained = np.where(currency | sources & (not has_medium), _LEAST_PRICE, np.inf)
    loose = replace(programme, leak_prices=np.array([lost, gained]))
    count, ranks = len(lower), ranks_by_id(pathway)
    by_id, turned = np.argsort(ranks), np.isin(list(pathway.reaction_index), list(against_spelling(pathway)))

    def draw(random: np.random.Generator) -> Programme:
        fluxes, flipped = unit * random.lognormal(0, 1, count)[ranks], random.random(count)[ranks] < 0.5
        fluxes *= np.where((lower < 0) & (flipped != turned), -1, 1)
        wished = by_id[random.random(count) < min(_WISHED_SHARE + 2 / count, 300 / count)]
        return loose.wishing(wished, fluxes[wished], _PRICE_OF_IDLING * random.uniform(0.5, 1, len(wished)))

    note = (
        f"With no objective, any route that the {'given fluxes' if given else 'medium' if has_medium else 'structure'} "
        "can feed is taken to carry flux. Cofactors and the pathway's loose ends need not balance."
    )
    return Task("structure", draw, (Routine(note) if given else note,))
