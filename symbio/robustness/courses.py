"""Nonlinear time courses from a pathway's own starting state, under kinetics that are drawn wherever they are unknown.

Unlike linear responses about a steady state, these show saturation, titration and species that run out.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from symbio.linear_response.structure import Floats, Indices, Mask, Structure
from symbio.pathway import Pathway
from symbio.pathway.influence import ACTIVATOR, PRODUCT, SUBSTRATE
from symbio.robustness.factoring import Pattern
from symbio.robustness.graph import Array
from symbio.robustness.integration import Laws, Wiring, follow

TIMES: tuple[float, ...] = (0.03, 0.3, 3, 30, 300, 3000)
"""When a course is read, in turnover times. Which of them is the model's time 250 is unknown."""
RUN_OUT = 1e-7
"""The share of its typical amount under which a species has run out."""
_PAIRS_AT_ONCE = 50_000


@dataclass(frozen=True)
class CoursePriors:
    """Spreads are standard deviations of natural logs. A pair is a range, from which each draw takes its own value."""

    absent: float = 0.35
    """The chance that a species starts at zero, if its amount is unknown and a reaction makes it."""
    amount_spread: float = 1.5
    rate_spread: tuple[float, float] = (0.3, 1.5)
    shape_spread: float = 1.2
    """Of the factor that is common to all reactions of one shape."""
    turnover: float = 0.6
    """A rate goes with the scarcest substrate's typical amount, to this power."""
    slow_exchange: float = 1.5
    """How much slower, in logs, synthesis and decay are."""
    fast_binding: float = 1.0
    slow_backwards: float = 1.5
    mass_action: float = 0.6
    """Share of draws in which only inhibitors, and species with a given Km, saturate."""
    km_spread: float = 1.5
    cooperative: float = 0.2
    inessential: tuple[float, float] = (0.1, 0.6)
    """The chance that part of a rate ignores a regulator: where it has up to one activator, and where it has more."""


PRIORS: CoursePriors = CoursePriors()


class Courses(NamedTuple):
    levels: Floats
    """[draw, time, species], over each one's typical amount. NaN from where the run failed."""
    growth: Floats
    """The same over the initial amount, where that is above zero."""
    sensitivities: Array
    """[draw, time, output, input]: d ln(output) / d ln(the input's initial amount)."""
    present: Mask
    """[draw, input]: whether it started above zero."""

    @property
    def counts(self) -> Mask:
        """[draw, time, output, input]: a pair has a value only if its input was there and its output still is."""
        return self.present[:, None, None] & (self.levels > RUN_OUT)[..., None]


@dataclass(frozen=True, eq=False)
class Draws:
    """The first axis of every array is the draw."""

    structure: Structure
    initial: Floats
    typical: Floats
    """[draw, species]: the amounts at which `rates` and `saturation` hold."""
    rates: Floats
    """[draw, (forward, backward), reaction]"""
    hill: Indices
    saturation: Floats
    basal: Floats

    @classmethod
    def of(cls, pathway: Pathway, count: int, independent: bool = False) -> Draws:
        """With `independent`, reactions share no draw, so that none seems to matter for what a like one does."""
        structure, random = Structure.of(pathway), np.random.default_rng(0)
        given = given_amounts(pathway)
        given = given / np.exp(np.log(given[given > 0]).mean() if (given > 0).any() else 0)
        unit = next((one.initial / given[row] for row, one in enumerate(pathway.species) if given[row] > 0), np.nan)
        drawn = random.lognormal(0, PRIORS.amount_spread, (count, len(given)))
        drawn[(random.random(drawn.shape) < PRIORS.absent) & structure.made] = 0
        initial = np.where(np.isnan(given), drawn, given)

        # A typical amount lies between the species' own, the largest that can flow into it, and that of all species.
        own, pool = _pools(structure, initial)
        towards_pool, kept = random.random((2, count, 1))
        typical = (own * (pool / own) ** towards_pool) ** kept
        rates = _draw_rates(structure, typical, random, independent)

        role, shape = structure.term_role, (count, len(structure.term_role))
        km = given_constants(structure) / unit / typical[:, structure.term_species]
        linear = (
            (random.random(shape if independent else (count, 1)) < PRIORS.mass_action)
            & (role <= ACTIVATOR)
            & np.isnan(km)
        )
        km = np.where(np.isnan(km), random.lognormal(0, PRIORS.km_spread, shape), km)
        cooperative = (role >= ACTIVATOR) & ~linear & (random.random(shape) < PRIORS.cooperative)
        hill = np.where(cooperative, 2, np.minimum(structure.term_order, 2)).astype(np.intp)
        activators = np.bincount(structure.term_reaction, role == ACTIVATOR)[structure.term_reaction]
        inessential = (role >= ACTIVATOR) & (random.random(shape) < np.take(PRIORS.inessential, activators > 1))
        saturation = np.where(linear, 0, 1 / (1 + km**hill)).clip(max=1 - 1e-9)
        return cls(structure, initial, typical, rates, hill, saturation, inessential * random.random(shape))

    def courses(self, inputs: Indices, last: Indices | None = None) -> Iterator[Courses]:
        """Yield those of all draws, some at a time. `last` is the place in TIMES at which each draw may stop."""
        structure, role, count = self.structure, self.structure.term_role, len(self.initial)
        hubs_last = np.argsort(np.bincount(structure.links[0], minlength=structure.species_count), kind="stable")
        pattern, places = Pattern.of(hubs_last, *structure.links[::-1])
        reactions = np.arange(structure.reaction_count + 1)
        terms = structure.term_reaction.searchsorted(reactions), pattern.rank[structure.term_species]
        changes = structure.change_reaction.searchsorted(reactions), pattern.rank[structure.change_species]
        wiring = Wiring(pattern, *(part.astype(np.uint32) for part in (*terms, *changes, places)))
        sides = np.array([np.isin(role, (SUBSTRATE, ACTIVATOR)), np.isin(role, (PRODUCT, ACTIVATOR)), role >= 0])
        amounts = structure.change_amount / self.typical[:, structure.change_species]
        kinetics = amounts, sides * self.hill[:, None], self.saturation, self.basal, self.rates
        last = np.full(count, len(TIMES) - 1) if last is None else last
        at_once = max(_PAIRS_AT_ONCE // (len(inputs) * structure.species_count), 1)
        for part in (slice(first, first + at_once) for first in range(0, count, at_once)):
            initial, typical = self.initial[part], self.typical[part]
            laws = Laws(*(np.ascontiguousarray(one[part]) for one in kinetics))
            start = np.ascontiguousarray(initial / typical)
            levels, sensitivities = follow(wiring, laws, start, inputs, np.array(TIMES), last[part])
            growth = levels * np.divide(typical, initial, where=initial > 0, out=np.ones(initial.shape))[:, None]
            yield Courses(levels, growth, sensitivities, initial[:, inputs] > 0)


def given_amounts(pathway: Pathway) -> Floats:
    """Return each species' initial amount, or NaN. Where none is above zero, zeros only stand in for unknown ones."""
    amounts = np.array([species.initial for species in pathway.species], float)
    return np.where((amounts >= 0) & (amounts < np.inf) & (amounts > 0).any(), amounts, np.nan)


def given_constants(structure: Structure) -> Floats:
    """Return each term's Km, or NaN."""
    pathway, terms = structure.pathway, zip(structure.term_reaction, structure.term_species, strict=True)
    return np.array([dict(pathway.reactions[j].km).get(pathway.species[i].id) or np.nan for j, i in terms], float)


def _least(places: Indices, values: Floats, size: int) -> Floats:
    """Return [draw, place]: the least of the values at each place, or infinity."""
    least = np.full((size, len(values)), np.inf)
    np.minimum.at(least, places, values.T)
    return least.T


def _pools(structure: Structure, initial: Floats) -> tuple[Floats, Floats]:
    """Return each species' amount (for one that starts at zero, the first to reach it), and the most that reaches it.

    A reaction passes on the amount of its scarcest substrate. A source gives 1.
    """
    role, backwards = structure.term_role, structure.change_amount < 0
    sides, count = role <= PRODUCT, structure.reaction_count
    needed, needing = structure.term_species[sides], structure.term_reaction[sides] + count * role[sides]
    runs = ~backwards | structure.reversible[structure.change_reaction]
    made, making = structure.change_species[runs], (structure.change_reaction + count * backwards)[runs]
    own, pool = initial, initial
    while True:
        passed = _least(needing, pool[:, needed], 2 * count)[:, making]
        passed = np.where(np.isinf(passed), initial[:, made] == 0, passed)
        before, pool = pool, np.maximum(pool, -_least(made, -passed, structure.species_count))
        own = np.where(own > 0, own, pool)
        if np.array_equal(before, pool):
            return np.where(own > 0, own, 1), np.where(pool > 0, pool, 1)


def _draw_rates(structure: Structure, typical: Floats, random: np.random.Generator, independent: bool) -> Floats:
    reactions, count, draws = structure.change_reaction, structure.reaction_count, len(typical)
    amounts, sides = typical[:, structure.change_species], (structure.change_amount < 0, structure.change_amount > 0)
    scarcest = np.stack([_least(reactions[side], amounts[:, side], count) for side in sides], axis=1)
    scarcest = np.nan_to_num(np.where(np.isinf(scarcest), scarcest[:, ::-1], scarcest), posinf=1)
    used, made = (np.bincount(reactions[side], minlength=count).clip(max=2) for side in sides)
    activated = np.isin(np.arange(count), structure.term_reaction[structure.term_role == ACTIVATOR])
    shapes = used, made, activated, structure.reversible
    spread = random.uniform(*PRIORS.rate_spread, (draws, 1))
    speed = spread * random.normal(size=(draws, count))
    if independent:
        speed += random.normal(0, PRIORS.shape_spread, speed.shape)
    else:
        speed += random.normal(0, PRIORS.shape_spread, (draws, 3, 3, 2, 2))[:, *np.array(shapes, np.intp)]
    speed += PRIORS.fast_binding * (structure.reversible | (used > 1)) - PRIORS.slow_exchange * (used * made == 0)
    each_way = speed[:, None] + 0.6 * spread[:, None] * random.normal(size=scarcest.shape)
    each_way[:, 1] -= np.where(structure.reversible, PRIORS.slow_backwards, np.inf)
    return scarcest**PRIORS.turnover * np.exp(each_way)
