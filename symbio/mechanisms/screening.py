"""Score every candidate at once, from one fit.

To first order a mechanism adds strength x effect to the step equations, where the effect is a course of rates along
one reaction. With all courses and constants integrated out, the data give that strength a Gaussian likelihood, whose
precision is effect' P effect, with P = S^-1 - S^-1 B H^-1 B' S^-1. Against a half-normal prior the Bayes factor then
has a closed form. It misses whatever needs the constants to move far, so the best candidates are fitted again.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr

from symbio.mechanisms.courses import Floats
from symbio.mechanisms.fitting import Fit
from symbio.mechanisms.mechanism import ENZYME_CHANGES, REGULATORS, Mechanism
from symbio.mechanisms.rate_laws import RateLaws

_SHAPES = (np.expm1, np.positive, lambda y: -np.expm1(-y), lambda y: 2 * np.tanh(y / 2), lambda y: np.expm1(2 * y) / 2)
"""How a rate may follow a regulator's log fold: linear, logarithmic, reciprocal, saturating and cooperative."""
_SHAPE_PRIORS = {"activator": (0.45, 0.2, 0.05, 0.2, 0.1), "inhibitor": (0.1, 0.25, 0.25, 0.35, 0.05)}
_USUAL_STRENGTH, _GREAT_STRENGTH, _P_GREAT = 0.7, 5.0, 0.15
_SLOW = np.exp(-2)
"""A slow reaction, against the centre of the prior on its flux."""


class Places(NamedTuple):
    """Mechanisms as numbers. Each array has a value for each."""

    kinds: NDArray[np.str_]
    rows: NDArray[np.intp]
    """The reaction acted on, or a new one's substrate."""
    columns: NDArray[np.intp]
    """The regulator, the condition, or a new reaction's product. A drain has -1."""

    @classmethod
    def of(cls, mechanisms: Sequence[Mechanism], laws: RateLaws) -> Places:
        species, reactions = laws.courses.index, laws.hypothesis.pathway.reaction_index

        def place(each: Mechanism) -> tuple[int, int]:
            if each.kind == "reaction":
                return species[each.species or ""], species[each.product] if each.product else -1
            column = species[each.species] if each.species else laws.courses.conditions.index(each.condition or "")
            return reactions[each.reaction], column

        rows, columns = np.array([place(each) for each in mechanisms]).T
        return cls(np.array([each.kind for each in mechanisms]), rows, columns)


class Screen:
    def __init__(self, fit: Fit) -> None:
        self._fit, self._laws, self._courses = fit, fit.laws, fit.courses
        absorbed, gradient = fit.absorbed
        count = len(self._courses.species)
        self._precisions, parts = [], []
        for span in self._courses.spans:
            shape = (span.stop - span.start, count)
            inverse = fit.covariance.whiten(np.eye(shape[0] * count).reshape(*shape, -1), span.start)
            scaled = inverse * fit.steps[span].ravel()
            self._precisions.append((scaled.T @ scaled).reshape(*shape, *shape))
            parts.append((scaled.T @ absorbed[span.start * count : span.stop * count]).reshape(*shape, -1))
        self._absorbed = np.concatenate(parts)
        self._pulls = fit.steps * fit.multipliers - self._absorbed @ gradient

        self._changes = fit.best_changes
        self._rates = self._laws.rates(fit.constants, self._changes)[0].net
        self._effects = self._laws.effects(fit.constants)

    def log_bayes_factors(self, places: Places) -> Floats:
        found = np.zeros(len(places.kinds))
        for kind, table in {**self._of_reactions(), "reaction": self._of_conversions()}.items():
            own = places.kinds == kind
            found[own] = table[places.rows[own], places.columns[own]]
        return np.nan_to_num(found)

    def _of_reactions(self) -> dict[str, Floats]:
        """Return [reaction, species] for each kind of regulator, and [reaction, condition] for each enzyme change."""
        courses, shapes = self._courses, np.stack([shape(self._changes) for shape in _SHAPES], 2)
        drives = np.hstack([shapes.reshape(len(shapes), -1), np.eye(len(courses.conditions))[courses.condition]])
        precisions, pulls = np.zeros((2, self._rates.shape[1], drives.shape[1]))
        for column, effect in enumerate(self._effects.T):
            rows, rates = np.flatnonzero(effect), drives * self._rates[:, column, None]
            for span, whole in zip(courses.spans, self._precisions, strict=True):
                along = effect[rows] @ (whole[:, rows][..., rows] @ effect[rows])
                precisions[column] += (rates[span] * (along @ rates[span])).sum(0)
            absorbed = effect[rows] @ self._absorbed[:, rows]
            precisions[column] -= (rates * np.linalg.multi_dot([absorbed, absorbed.T, rates])).sum(0)
            pulls[column] = self._pulls @ effect @ rates

        # Where a regulator is missing the fit may have all but stopped its reaction, so it must be able to restart it.
        fluxes = self._laws.parts["forward"]
        great = np.maximum(_GREAT_STRENGTH, _SLOW * np.exp(self._laws.centres - self._fit.constants)[fluxes])[:, None]
        tables, regulating = {}, shapes[0].size
        for kinds, columns in ((REGULATORS, slice(regulating)), (ENZYME_CHANGES, slice(regulating, None))):
            for kind, sign in zip(kinds, (1, -1), strict=True):
                found = _evidence(precisions[:, columns], sign * pulls[:, columns], great)
                if kind in REGULATORS:
                    found = np.logaddexp.reduce(found.reshape(-1, *shapes.shape[1:]) + np.log(_SHAPE_PRIORS[kind]), 2)
                tables[kind] = found
        return tables

    def _of_conversions(self) -> Floats:
        """Return [substrate, product]. The last column is for a drain."""
        rates, (used, made) = self._first_order_rates, self._conversions
        absorbed = np.tensordot(rates.T, self._absorbed, 1)
        # Of a substrate's rate along each species: its precision, and what it shares with that along the substrate.
        own = -np.einsum("sip,sip->si", absorbed, absorbed)
        shared = -np.einsum("sip,sp->si", absorbed, np.einsum("ssp->sp", absorbed))
        for span, whole in zip(self._courses.spans, self._precisions, strict=True):
            pairs = rates[span, None] * rates[span]
            own += np.tensordot(pairs, np.einsum("tiui->tui", whole), ((0, 1), (0, 1)))
            shared += np.einsum("tus,tsui->si", pairs, whole)
        own, shared, pulls = (np.pad(each, ((0, 0), (0, 1))) for each in (own, shared, rates.T @ self._pulls))
        precisions = used**2 * own.diagonal()[:, None] + made**2 * own - 2 * used * made * shared
        return _evidence(precisions, made * pulls - used * pulls.diagonal()[:, None], np.array(10 * _GREAT_STRENGTH))

    @cached_property
    def _first_order_rates(self) -> Floats:
        """[point, substrate]"""
        return np.exp(self._changes) - self._courses.at_rest[:, None]

    @cached_property
    def _conversions(self) -> tuple[Floats, Floats]:
        """[substrate, product]: how fast a slow reaction lowers the fold of the one, and raises that of the other."""
        pools = np.exp(self._fit.constants[self._laws.parts["pool"]])
        products = np.append(pools, np.inf)
        fluxes = _SLOW * self._laws.turnover * np.minimum(pools[:, None], products)
        return fluxes / pools[:, None], fluxes / products

    def likeness(self, places: Places, numbers: Sequence[int]) -> Floats:
        """Return the cosine between each two effects, of what is left once the constants have taken up their share."""
        effects = np.array([self._effect(places.kinds[k], places.rows[k], places.columns[k]) for k in numbers])
        absorbed = np.tensordot(effects, self._absorbed, 2)
        gram = -absorbed @ absorbed.T
        for span, whole in zip(self._courses.spans, self._precisions, strict=True):
            gram += np.tensordot(np.tensordot(effects[:, span], whole, 2), effects[:, span], ((1, 2), (1, 2)))
        sizes = np.sqrt(gram.diagonal().clip(1e-300))
        return gram / sizes / sizes[:, None]

    def _effect(self, kind: str, row: int, column: int) -> Floats:
        if kind == "reaction":
            direction, (used, made) = np.zeros(len(self._effects)), self._conversions
            direction[column] = made[row, column]
            direction[row] -= used[row, column]
            return np.outer(self._first_order_rates[:, row], direction)
        drive = self._changes[:, column] if kind in REGULATORS else self._courses.condition == column
        sign = 1 if kind in ("activator", "enzyme_up") else -1
        return np.outer(sign * self._rates[:, row] * drive, self._effects[:, row])


def _evidence(precisions: Floats, pulls: Floats, great: Floats) -> Floats:
    """Return the log Bayes factor of a positive strength, which is either usual or great."""
    parts = []
    for scale, probability in ((_USUAL_STRENGTH, 1 - _P_GREAT), (great, _P_GREAT)):
        sharpening = 1 + precisions.clip(0) * scale**2
        z = pulls * scale / np.sqrt(sharpening)
        parts.append(np.log(2 * probability) + z**2 / 2 + log_ndtr(z) - np.log(sharpening) / 2)
    return np.logaddexp(*parts)
