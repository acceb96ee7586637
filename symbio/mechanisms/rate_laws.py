"""Saturating rate laws for a pathway's structure, with priors on their constants.

Concentrations are folds of the baseline. A rate is mass action, forwards less backwards, times one factor for each
reactant and regulator. With z = fold^hill, the factor is

    ((1 - share + share z) / (1 - bound + bound z))^power,    bound = share x saturation.

For a reactant, share is 1, which is Hill's law, and power is its order. For an activator power is 1, and for an
inhibitor -1; share is how much of the enzyme heeds the regulator at the baseline. So a sign can never turn.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from symbio.mechanisms.banded import summed_by
from symbio.mechanisms.courses import Courses, Floats
from symbio.mechanisms.mechanism import Hypothesis
from symbio.pathway.influence import ACTIVATOR, INHIBITOR, PRODUCT, SUBSTRATE

Key = tuple[object, ...]
"""Names a constant, so that a fit can start from another hypothesis's: its kind, then a reaction or species id."""
_CROWD = 8
"""More activators or inhibitors of one reaction than this share their constants."""
_LARGEST_EXPONENT = 30


class Prior(NamedTuple):
    """Student's t, on the log or logit of a constant."""

    centre: float
    scale: float
    degrees: float = 100.0


class Priors(NamedTuple):
    turnover: Prior = Prior(np.log(6), 3.0)
    """How often a reaction turns over the scarcest of its species, within the typical time of sampling."""
    pool: Prior = Prior(0.0, 0.5, 2.0)
    """A species' amount against its concentration. The tail allows for compartments, and for peak areas."""
    unknown_pool: Prior = Prior(0.0, 2.0)
    saturation: Prior = Prior(-2.0, 2.0)
    known_saturation: Prior = Prior(0.0, 0.7, 3.0)
    """About what the Km and the baseline give."""
    inhibitor_saturation: Prior = Prior(-3.0, 2.0)
    reactant_hill: Prior = Prior(0.0, 0.15, 3.0)
    regulator_hill: Prior = Prior(0.0, 0.4, 3.0)
    share: Prior = Prior(0.0, 2.0)
    lone_activator_share: Prior = Prior(2.5, 2.0)
    enzyme_change: Prior = Prior(0.0, 1.0)
    """On the log of the size of the log fold change, so that its direction is kept."""
    imbalance: Prior = Prior(0.0, 0.15, 4.0)
    """Production against consumption, at the baseline."""
    step_error: float = 0.04
    """How far one step in time may stray from the rate laws, as a share of its size."""


PRIORS = Priors()
_CLAIMED_SHARE = Prior(0.5, 1.0)
_ROLES = {"activator": ACTIVATOR, "inhibitor": INHIBITOR}
_STEADY_SPEED = np.log(10)
"""A steady state is taken as a time by which most reactions have turned over."""


@dataclass(frozen=True, eq=False)
class Setting:
    """What all hypotheses about one set of data share."""

    courses: Courses
    pools: Mapping[str, float]
    """The log of the baseline concentration, where that is known on one scale."""
    concentrations: Mapping[str, float]
    """The baseline in the unit of the pathway's Km values, where that is known."""
    repeats: float = 1.0
    """How many measurements lie behind a baseline."""
    haste: float = 1.0
    """How many times as fast all reactions are as the times of sampling suggest."""


class _Link(NamedTuple):
    reaction: int
    species: int
    role: int
    power: float
    key: Key


class Rates(NamedTuple):
    """[point, reaction]"""

    forward: Floats
    backward: Floats

    @property
    def net(self) -> Floats:
        return self.forward - self.backward


class RateLaws:
    """The constants are one vector, in the order of `keys`. `parts` says where each kind lies."""

    def __init__(self, hypothesis: Hypothesis, setting: Setting) -> None:
        self.hypothesis, self.setting, self.courses = hypothesis, setting, setting.courses
        pathway, courses = hypothesis.pathway, setting.courses
        rows = [pathway.species_index[key] for key in courses.species]
        self.stoichiometry = pathway.stoichiometry[rows]
        self.fixed = np.array([pathway.species[row].fixed for row in rows])
        self.reversible = np.flatnonzero([reaction.reversible for reaction in pathway.reactions])

        self._speed = np.log(setting.haste) + (_STEADY_SPEED if courses.steady else -np.log(courses.typical_time))
        self.turnover = np.exp(PRIORS.turnover.centre + self._speed)
        """Of a typical reaction, in the data's unit of time."""

        links = list(self._links())
        self._reaction, self._species, self._role = (np.array([link[k] for link in links], int) for k in range(3))
        self._power = np.array([link.power for link in links])
        self._order = self._power * (self._role <= PRODUCT)
        self._acts = np.nonzero(self.stoichiometry[:, self._reaction])
        """Each species that a link acts on, and that link."""
        leaders = list({link.key: link for link in links}.values())
        place = {link.key: number for number, link in enumerate(leaders)}
        self._leader = np.array([place[link.key] for link in links], int)
        self._regulating = np.flatnonzero([link.role > PRODUCT for link in leaders])

        self._changed = np.array([pathway.reaction_index[each.reaction] for each in hypothesis.changes], int)
        self._change_signs = np.zeros((len(courses.times), len(hypothesis.changes)))
        for column, change in enumerate(hypothesis.changes):
            within = courses.spans[courses.conditions.index(change.condition or "")]
            self._change_signs[within, column] = 1 if change.kind == "enzyme_up" else -1

        self._declare(self._constants(links, leaders))

    def _links(self) -> Iterator[_Link]:
        pathway, index = self.hypothesis.pathway, self.courses.index
        for column, (reaction, terms) in enumerate(zip(pathway.reactions, pathway.influence.terms, strict=True)):
            alike = Counter(term.role for term in terms)
            for row, role, coefficient in terms:
                if (key := pathway.species[row].id) in index:
                    order = min(coefficient, 4) if coefficient == int(coefficient) else 1
                    name = None if role > PRODUCT and alike[role] > _CROWD else key
                    yield _Link(column, index[key], role, -1 if role == INHIBITOR else order, (reaction.id, name, role))

    def _constants(self, links: list[_Link], leaders: list[_Link]) -> dict[str, list[tuple[Key, int, Prior]]]:
        """Return each constant's name, its reaction's number (or -1) and its prior, by kind."""
        courses, known = self.courses, self.setting.pools
        typical = float(np.median(list(known.values()))) if known else 0.0
        pools = np.array([known.get(key, typical) for key in courses.species])
        with np.errstate(divide="ignore"):
            scarcest = (pools[:, None] - np.log(np.abs(self.stoichiometry))).min(0)
        speed = self._speed
        fluxes = [
            ((reaction.id,), column, _moved(PRIORS.turnover, (pool if np.isfinite(pool) else typical) + speed))
            for column, (reaction, pool) in enumerate(zip(self.hypothesis.pathway.reactions, scarcest, strict=True))
        ]
        sharing = Counter(link.key for link in links)
        activators = Counter(link.reaction for link in links if link.role == ACTIVATOR)

        claimed = self.hypothesis.claimed
        claimed_key = claimed and (claimed.reaction, claimed.species, _ROLES.get(claimed.kind))

        def share(link: _Link) -> Prior:
            if link.key == claimed_key:
                return _CLAIMED_SHARE
            if link.role == ACTIVATOR and activators[link.reaction] == 1:
                return PRIORS.lone_activator_share
            return _moved(PRIORS.share, -np.log(sharing[link.key]))

        def hill(link: _Link) -> Prior:
            return PRIORS.regulator_hill if link.role > PRODUCT else PRIORS.reactant_hill

        return {
            "forward": [*fluxes],
            "backward": [(*fluxes[column][:2], _moved(fluxes[column][2], -0.3)) for column in self.reversible],
            "pool": [
                ((key,), -1, _moved(PRIORS.pool if key in known else PRIORS.unknown_pool, pool))
                for key, pool in zip(courses.species, pools, strict=True)
            ],
            "baseline": [
                ((courses.species[row],), -1, Prior(0.0, courses.noise[row] / np.sqrt(self.setting.repeats)))
                for row in courses.seen
            ],
            "saturation": [(link.key, link.reaction, self._saturation(link)) for link in leaders],
            "hill": [(link.key, link.reaction, hill(link)) for link in leaders],
            "share": [(link.key, link.reaction, share(link)) for link in leaders if link.role > PRODUCT],
            "change": [
                ((change.reaction, change.condition, change.kind), column, PRIORS.enzyme_change)
                for change, column in zip(self.hypothesis.changes, self._changed, strict=True)
            ],
        }

    def _saturation(self, link: _Link) -> Prior:
        if link.role > PRODUCT:
            return PRIORS.inhibitor_saturation if link.role == INHIBITOR else PRIORS.saturation
        key = self.courses.species[link.species]
        km = dict(self.hypothesis.pathway.reactions[link.reaction].km).get(key)
        concentration = self.setting.concentrations.get(key)
        return (
            _moved(PRIORS.known_saturation, np.log(concentration / km)) if km and concentration else PRIORS.saturation
        )

    def _declare(self, constants: dict[str, list[tuple[Key, int, Prior]]]) -> None:
        self.keys: list[Key] = []
        self.parts: dict[str, slice] = {}
        for kind, entries in constants.items():
            self.parts[kind] = slice(len(self.keys), len(self.keys) + len(entries))
            self.keys += [(kind, *key) for key, _, _ in entries]
        self.fluxes = slice(self.parts["backward"].stop)
        flat = [entry for entries in constants.values() for entry in entries]
        self.reaction_of = np.array([column for _, column, _ in flat])
        self.centres, self.scales, self.degrees = np.array([prior for _, _, prior in flat]).T

    def start(self, values: Mapping[Key, float]) -> Floats:
        """Return these values as a vector. The other constants are at the centres of their priors."""
        return np.array([values.get(key, centre) for key, centre in zip(self.keys, self.centres, strict=True)])

    def baselines(self, constants: Floats) -> Floats:
        """Return by species how far the log of the measured baseline is off."""
        errors = np.zeros(len(self.courses.species))
        errors[self.courses.seen] = constants[self.parts["baseline"]]
        return errors

    def resting(self, constants: Floats) -> Rates:
        """Return the rates at the baseline, by reaction."""
        backward = np.zeros(self.stoichiometry.shape[1])
        backward[self.reversible] = np.exp(constants[self.parts["backward"]])
        return Rates(np.exp(constants[self.parts["forward"]]), backward)

    def imbalances(self, constants: Floats) -> tuple[Floats, Floats]:
        """Return how far production is from consumption at the baseline, in prior scales, and its slopes by flux."""
        forward, backward = self.resting(constants)
        one_way = np.hstack([self.stoichiometry * forward, -(self.stoichiometry * backward)[:, self.reversible]])
        one_way = one_way[(one_way > 0).any(1) & (one_way < 0).any(1)]
        made, used = one_way.clip(min=0).sum(1, keepdims=True), -one_way.clip(max=0).sum(1, keepdims=True)
        slopes = one_way / np.where(one_way > 0, made, used)
        return np.log(made / used)[:, 0] / PRIORS.imbalance.scale, slopes / PRIORS.imbalance.scale

    def effects(self, constants: Floats) -> Floats:
        """Return [species, reaction]: the change in a species' fold for each unit of flux."""
        return self.stoichiometry * np.exp(-constants[self.parts["pool"]])[:, None]

    def rates(self, constants: Floats, changes: Floats) -> tuple[Rates, _Factors]:
        """Return the rates at these log fold changes, and the factors that their derivatives need."""
        share = np.ones(len(constants[self.parts["hill"]]))
        share[self._regulating] = expit(constants[self.parts["share"]])
        saturation, hill = expit(constants[self.parts["saturation"]]), np.exp(constants[self.parts["hill"]])
        share, saturation, hill = share[self._leader], saturation[self._leader], hill[self._leader]
        logs = changes[:, self._species]
        rise = np.expm1((hill * logs).clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT))
        above, below = 1 + share * rise, 1 + share * saturation * rise
        enzymes = self._change_signs * np.exp(constants[self.parts["change"]])

        mass_action, count = self._order * logs, self.stoichiometry.shape[1]
        common = summed_by(self._reaction, self._power * np.log(above / below) - mass_action, count)
        common += summed_by(self._changed, enzymes, count)
        sides = summed_by(self._reaction + count * (self._role == PRODUCT), mass_action, 2 * count)
        forward, backward = (
            flux * np.exp((common + side).clip(max=_LARGEST_EXPONENT))
            for flux, side in zip(self.resting(constants), (sides[:, :count], sides[:, count:]), strict=True)
        )
        elasticity = self._power * hill * (1 + rise) * share * (1 / above - saturation / below)
        return Rates(forward, backward), _Factors(logs, rise, above, below, share, saturation, elasticity, enzymes)

    def by_changes(self, constants: Floats, rates: Rates, factors: _Factors) -> Floats:
        """Return [point, species, species]: how the speed of each fold depends on each log fold change."""
        one_way = np.where(
            self._role == SUBSTRATE, rates.forward[:, self._reaction], -rates.backward[:, self._reaction]
        )
        slopes = rates.net[:, self._reaction] * (factors.elasticity - self._order) + self._order * one_way
        (rows, links), count = self._acts, len(self.courses.species)
        terms = self.effects(constants)[rows, self._reaction[links]] * slopes[:, links]
        return summed_by(rows * count + self._species[links], terms, count**2).reshape(-1, count, count)

    def by_constants(self, constants: Floats, rates: Rates, factors: _Factors) -> Floats:
        """Return [point, constant]: the derivative of the rate of the constant's reaction, less the resting rate's."""
        logs, rise, above, below, share, saturation, elasticity, enzymes = factors
        net, resting, at_rest = rates.net[:, self._reaction], self.resting(constants), self.courses.at_rest[:, None]
        by_bound = -self._power * rise / below
        of_links = {
            "saturation": net * by_bound * share * saturation * (1 - saturation),
            "hill": net * elasticity * logs,
            "share": net * (self._power * rise / above + by_bound * saturation) * share * (1 - share),
        }
        count = len(constants[self.parts["hill"]])
        found = {kind: summed_by(self._leader, slopes, count) for kind, slopes in of_links.items()}
        found["share"] = found["share"][:, self._regulating]
        found["forward"] = rates.forward - at_rest * resting.forward
        found["backward"] = (at_rest * resting.backward - rates.backward)[:, self.reversible]
        found["change"] = rates.net[:, self._changed] * enzymes
        derivatives = np.zeros((len(logs), len(constants)))
        for kind, slopes in found.items():
            derivatives[:, self.parts[kind]] = slopes
        return derivatives


class _Factors(NamedTuple):
    """The terms of the formula above, as [point, link] or [link]."""

    logs: Floats
    rise: Floats
    above: Floats
    below: Floats
    share: Floats
    saturation: Floats
    elasticity: Floats
    enzymes: Floats
    """[point, changed enzyme]: the log of its fold change."""


def _moved(prior: Prior, by: float) -> Prior:
    return prior._replace(centre=prior.centre + by)
