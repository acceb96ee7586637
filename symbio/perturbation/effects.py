"""What changing a reaction's rate does to each species, from structure alone."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from symbio.errors import InputError, require_choice
from symbio.learned import Features, NumpyBackend, Weights, shipped
from symbio.linear_response.structure import Floats, Indices, Mask, Structure
from symbio.pathway import Pathway
from symbio.perturbation import propagation
from symbio.perturbation.cofactors import with_cofactors_held
from symbio.perturbation.ensemble import STRONGEST_FOLD, bounded, default_draws
from symbio.perturbation.features import EFFECT_PRIORS, Evidence
from symbio.perturbation.graph import in_chunks
from symbio.perturbation.networks import effect_scores, softmax
from symbio.perturbation.proofs import ruled_out
from symbio.progress import Progress
from symbio.results import Result
from symbio.wording.phrases import listed

MOVED = 0.01
"""A species counts as up or down when the natural log of its fold change passes this."""
VERDICTS = ("down", "none", "up")
_PROOFS = (None, "not down", "not up", "none")
_NEVER_SURE = 0.002
"""Only a proof makes an outcome impossible."""


class Effect(NamedTuple):
    reaction: str
    species: str
    p_up: float
    p_none: float
    p_down: float
    verdict: str
    """The likeliest of "up", "none" and "down"."""
    proved: str | None
    """What holds under any kinetics: "none", "not up" or "not down"."""


@dataclass(frozen=True, eq=False)
class Perturbation(Result):
    pathway: Pathway
    """With any cofactors that were held constant marked as fixed."""
    reactions: tuple[str, ...]
    fold: float
    method: str
    probabilities: Floats
    """[reaction, species, (down, none, up)], with species in the pathway's order."""
    impossible: Mask
    """[reaction, species, (down, up)]: what the structure rules out."""
    notes: tuple[str, ...] = ()

    @cached_property
    def effects(self) -> tuple[Effect, ...]:
        """One for each reaction and each species that is not fixed."""
        free = [row for row, species in enumerate(self.pathway.species) if not species.fixed]
        names = [self.pathway.species[row].id for row in free]
        chances, proofs = self.probabilities[:, free], self.impossible[:, free] @ (1, 2)
        columns = chances.round(6).tolist(), chances.argmax(2).tolist(), proofs.tolist()
        return tuple(
            Effect(reaction, species, up, none, down, VERDICTS[verdict], _PROOFS[proof])
            for reaction, *row in zip(self.reactions, *columns, strict=True)
            for species, (down, none, up), verdict, proof in zip(names, *row, strict=True)
        )

    def rows(self) -> list[dict[str, Any]]:
        return [effect._asdict() for effect in self.effects]

    def about(self) -> dict[str, Any]:
        return {"method": self.method, "fold": self.fold, "threshold": MOVED}

    def to_dict(self) -> dict[str, Any]:
        return self.about() | {"effects": self.rows()}


def perturb(
    pathway: Pathway,
    reactions: str | Iterable[str] | None = None,
    fold: float = 2,
    *,
    method: str = "ensemble",
    draws: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Perturbation:
    """Predict where species end when a reaction's whole rate is multiplied.

    Args:
        pathway: Only its structure is read.
        reactions: Each is changed in turn. By default, all.
        fold: 2 doubles the rate, 0.5 halves it and 0 knocks the reaction out.
        method: "ensemble", or "propagation" for the algorithm of De Paolis and Milazzo (2025).
        draws: Of kinetics or of weights. By default, fewer for a larger pathway.
        seed: Of the draws.
        progress: Called with the reactions done, and their total.

    Returns:
        A row for each `reaction` and each `species` that is not fixed: `p_up`, `p_none` and `p_down`, the likeliest of
        these as `verdict`, and what is `proved` under any kinetics.
    """
    if not 0 <= fold < math.inf or fold == 1:
        raise InputError(f"`fold=` is {fold:g}. Give a number other than 1: 2 doubles, 0.5 halves and 0 knocks out.")
    if draws is not None and draws < 1:
        raise InputError(f"`draws=` is {draws}. It must be at least 1.")
    require_choice("method", method, ("ensemble", "propagation"))
    chosen = pathway.reaction_index if reactions is None else [reactions] if isinstance(reactions, str) else reactions
    pathway, notes = with_cofactors_held(pathway)
    keys = tuple(dict.fromkeys(pathway.get_reaction(key).id for key in chosen))
    if not keys or not any(pathway.influence.changes):
        raise InputError(f"There is no reaction to change in {pathway.name}, or no species that one changes.")
    columns, structure = np.array([pathway.reaction_index[key] for key in keys]), Structure.of(pathway)

    impossible, limits = ruled_out(structure, columns, fold)
    notes += limits
    if method == "propagation":
        probabilities = propagation.propagate(pathway, columns, fold, draws=draws, seed=seed, progress=progress)
        notes += ("Propagation gives shares of its draws, which are not calibrated, and reads only the fold's side.",)
    else:
        evidence = Evidence(pathway, draws or default_draws(pathway), seed)
        parts = []
        for part in in_chunks(columns, len(pathway.species) * max(len(evidence.ensemble.kinetics), 64)):
            parts.append(calibrated(shipped("effects", EFFECT_PRIORS), evidence.features(part, fold), fold))
            if progress:
                progress(sum(map(len, parts)), len(columns))
        probabilities = obeying(np.concatenate(parts), impossible)
        notes += (*evidence.ensemble.kinetics.notes, *_assumptions(structure, columns, fold))
    return Perturbation(pathway, keys, fold, method, probabilities, impossible, notes)


def calibrated(weights: Weights, features: dict[str, Features], fold: float) -> Floats:
    """Return [reaction, species, (down, none, up)]."""
    leans, context = (weights.inputs(group, features[group]).swapaxes(0, 1) for group in ("leans", "context"))
    chances = softmax(effect_scores(NumpyBackend(weights.arrays), leans, context)) * (1 - 3 * _NEVER_SURE) + _NEVER_SURE
    return chances if fold > 1 else chances[..., ::-1]


def obeying(probabilities: Floats, impossible: Mask) -> Floats:
    """Return the probabilities, given that what is impossible does not happen."""
    allowed = probabilities * ~np.insert(impossible, 1, False, axis=2)
    return allowed / allowed.sum(2, keepdims=True)


def _assumptions(structure: Structure, columns: Indices, fold: float) -> Iterable[str]:
    pathway = structure.pathway
    if bounded(fold) != fold:
        yield f"The prediction treats a fold of {fold:g} as a {STRONGEST_FOLD:g}-fold {'rise' if fold > 1 else 'fall'}."
    for species, kind, meaning in (
        (structure.made & ~structure.used, "made", "the amount that accumulates"),
        (structure.used & ~structure.made, "used", "the amount that is left"),
    ):
        if species.any():
            names = listed(pathway.species[row].id for row in np.flatnonzero(species))
            yield f"Only {kind}, so the prediction is for {meaning}: {names}."
    if structure.reversible[columns].any():
        yield "A reversible reaction changes in both directions alike, and more likely runs the way it is written."
