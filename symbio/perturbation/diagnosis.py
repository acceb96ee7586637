"""Which reaction changed, given fold changes between two conditions."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from symbio.errors import InputError, require_choice
from symbio.files.tables import Source
from symbio.learned import NumpyBackend, shipped
from symbio.linear_response import Kinetics
from symbio.linear_response.structure import Floats, Indices, Mask
from symbio.pathway import Pathway
from symbio.perturbation.cofactors import with_cofactors_held
from symbio.perturbation.ensemble import Responses, default_draws, draw_ensemble
from symbio.perturbation.graph import distances, in_chunks
from symbio.perturbation.likelihood import CAUSE_PRIORS, Causes, rescaled
from symbio.perturbation.networks import cause_scores, softmax
from symbio.perturbation.screening import shortlist
from symbio.progress import Progress
from symbio.results import Result
from symbio.wording.phrases import listed

if TYPE_CHECKING:
    from symbio.measurements.matching import NameMap

DIRECTIONS = ("up", "down")
CLEAR_CHANGE = 0.05
_FOR, _AGAINST = 0.5, 0.2


class Clue(NamedTuple):
    species: str
    fold: float
    """As measured."""
    agreement: float
    """The share of the cause's sampled responses that show this."""


@dataclass(frozen=True)
class Candidate:
    rank: int
    reaction: str
    direction: str
    """The likelier change of its rate: "up" or "down"."""
    probability: float
    """That this is the reaction, in either direction."""
    p_up: float
    p_down: float
    supporting: tuple[Clue, ...]
    opposing: tuple[Clue, ...]
    indistinguishable: tuple[str, ...]
    """Reactions that move the measured species in the same proportions under every draw of kinetics."""


@dataclass(frozen=True)
class Diagnosis(Result):
    candidates: tuple[Candidate, ...]
    measured: dict[str, float]
    """The fold change of each species that was used."""
    notes: tuple[str, ...] = ()

    def rows(self) -> list[dict[str, Any]]:
        return [
            _fields(one)
            | {key: ", ".join(clue.species for clue in clues) for key, clues in _clues(one).items()}
            | {"indistinguishable": ", ".join(one.indistinguishable)}
            for one in self.candidates
        ]

    def to_dict(self) -> dict[str, Any]:
        candidates = [
            _fields(one)
            | {key: [clue._asdict() for clue in clues] for key, clues in _clues(one).items()}
            | {"indistinguishable": list(one.indistinguishable)}
            for one in self.candidates
        ]
        return {"candidates": candidates, "measured": self.measured}


def _fields(one: Candidate) -> dict[str, Any]:
    return {key: getattr(one, key) for key in ("rank", "reaction", "direction", "probability", "p_up", "p_down")}


def _clues(one: Candidate) -> dict[str, tuple[Clue, ...]]:
    return {"for": one.supporting, "against": one.opposing}


def diagnose(
    pathway: Pathway,
    changes: Source | Mapping[str, float],
    *,
    direction: str | None = None,
    name_map: NameMap = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Diagnosis:
    """Rank the reactions by the probability that a change in that one's rate caused the fold changes.

    Args:
        pathway: Only its structure is read.
        changes: A table of two conditions or of fold changes, or a mapping from names to folds.
        direction: "up" or "down", when the rate is known to have gone that way.
        name_map: Names of the table, and the species that they mean.
        seed: Of the sampled kinetics.
        progress: Called while a large pathway is screened.

    Returns:
        A row for each `reaction`, by `rank`: its `probability`, split into `p_up` and `p_down`, the likelier
        `direction`, the measurements `for` and `against` it, and the reactions that are `indistinguishable` from it.
    """
    require_choice("direction", direction, (None, *DIRECTIONS))
    pathway, held = with_cofactors_held(pathway)
    measured, notes = _matched(pathway, changes, name_map)
    species = np.array([pathway.species_index[key] for key in measured])
    logs = np.log(list(measured.values()))
    kinetics = draw_ensemble(pathway, 2 * default_draws(pathway), seed).kinetics
    notes += kinetics.notes

    possible = _with_a_path(kinetics, species[logs != 0])
    reactions, log_priors, kept = shortlist(kinetics, possible, species, logs, progress)
    if len(reactions) < len(possible) or len(kept) < len(logs):
        notes.append(
            f"A first screen on all the data chose {len(reactions)} of {len(possible)} reactions and {len(kept)} of "
            f"{len(logs)} measurements to weigh in full. The probabilities are rough, and assume one of those."
        )
    responses, weighed = Responses.of(kinetics, reactions), kept[np.argsort(-np.abs(logs[kept]), kind="stable")]
    causes = Causes(kinetics, responses, reactions, species[weighed])
    features, weights = causes.features(np.arange(len(weighed)), logs[weighed]), shipped("causes", CAUSE_PRIORS)
    of_causes, clues = (weights.inputs(group, features[group])[None] for group in ("causes", "clues"))
    scores = cause_scores(NumpyBackend(weights.arrays), of_causes, clues, np.ones((1, len(weighed), 1, 1, 1)))[0]
    scores[[direction not in (None, one) for one in DIRECTIONS]] = -np.inf

    names, keys = [pathway.reactions[column].id for column in reactions], list(measured)
    chances, agreement = softmax(scores + log_priors, None), _agreement(causes.log_folds, logs[weighed])
    alike = _indistinguishable(responses.slopes[:, species])
    candidates = []
    for rank, place in enumerate(np.argsort(-chances.sum(0), kind="stable").tolist(), 1):
        side, (up, down) = chances[:, place].argmax(), chances[:, place].tolist()
        found = [
            Clue(keys[row], measured[keys[row]], round(share, 3))
            for row, share in zip(weighed.tolist(), agreement[:, side, place].tolist(), strict=True)
        ]
        supporting = tuple(c for c in found if c.agreement >= _FOR and abs(math.log(c.fold)) > CLEAR_CHANGE)
        opposing = tuple(clue for clue in found if clue.agreement < _AGAINST)
        twins = tuple(names[other] for other in np.flatnonzero(alike[place]) if other != place)
        candidates.append(
            Candidate(rank, names[place], DIRECTIONS[side], up + down, up, down, supporting, opposing, twins)
        )
    return Diagnosis(tuple(candidates), measured, (*held, *notes, *_doubts(candidates[0], logs)))


def _matched(
    pathway: Pathway, source: Source | Mapping[str, float], name_map: NameMap
) -> tuple[dict[str, float], list[str]]:
    """Return the fold change of each species that reactions can change, in the pathway's order, and notes."""
    from symbio.measurements import as_changes, match_names, read_measurements

    read = as_changes(read_measurements(source))
    if read.kind != "folds" or len(read.conditions) > 1:
        raise InputError(
            f"The table has {read.kind} for {listed(read.labels)}. Give the fold changes of one condition."
        )
    changes = {name: math.exp(change) for name, change in read.column(0).items()}
    matching = match_names(changes, pathway, name_map).require_any()
    notes, found = [*read.notes, *matching.notes], defaultdict(list)
    for name, keys in matching.species_of.items():
        for key in keys:
            found[key].append(changes[name])
    changed_by, index = pathway.influence.changed_by, pathway.species_index
    if constant := [key for key in found if not changed_by[index[key]]]:
        notes.append(f"No reaction changes these species, so they are left out: {listed(constant)}.")
    if repeated := [key for key, folds in found.items() if len(folds) > 1]:
        notes.append(f"Several names mean each of these, so the geometric mean is used: {listed(repeated)}.")
    measured = {
        key: folds[0] if len(folds) == 1 else math.exp(fmean(map(math.log, folds)))
        for key, folds in sorted(found.items(), key=lambda item: index[item[0]])
        if key not in constant
    }
    if not measured:
        raise InputError(f"No reaction of {pathway.name} changes {listed(constant)}. Give species that are not fixed.")
    if all(abs(math.log(fold)) < 1e-6 for fold in measured.values()):
        raise InputError(f"Every fold change is 1 ({listed(measured)}), so there is nothing to explain.")
    return measured, notes


def _with_a_path(kinetics: Kinetics, species: Indices) -> Indices:
    structure = kinetics.structure
    parts = in_chunks(np.arange(structure.reaction_count), structure.species_count)
    return np.concatenate([part[np.isfinite(distances(structure, part)[species]).any(0)] for part in parts])


def _agreement(predicted: Floats, logs: Floats) -> Floats:
    """Return [measurement, direction, reaction]: the share of samples, scaled to the data, that show each change.

    A clear change is shown by a fifth of it or more, and any other by a change under twice the least clear one.
    """
    scaled, size_fit = rescaled(predicted, logs)
    observed = logs[:, None, None, None]
    shown = np.where(
        np.abs(observed) > CLEAR_CHANGE, scaled * observed > observed**2 / 5, abs(scaled) < 2 * CLEAR_CHANGE
    )
    return (shown * softmax(size_fit)).sum(-1)


def _indistinguishable(slopes: Floats) -> Mask:
    """Return [reaction, reaction]: whether two responses are felt in most draws, and parallel in all of those."""
    alike = np.ones((slopes.shape[2],) * 2, bool)
    compared, draws = np.zeros(alike.shape), slopes[:64].astype(float)
    for draw in draws:
        lengths = np.linalg.norm(draw, axis=0)
        felt = np.outer(lengths > 1e-5, lengths > 1e-5)
        alike &= ~felt | (np.abs(draw.T @ draw) >= (1 - 1e-5) * np.outer(lengths, lengths))
        compared += felt
    return alike & (compared > len(draws) / 2)


def _doubts(best: Candidate, logs: Floats) -> Iterator[str]:
    yield "The probabilities assume that exactly one reaction changed, and that both conditions are steady."
    if np.abs(logs).max() <= CLEAR_CHANGE:
        yield f"No measurement changed by more than {CLEAR_CHANGE:.0%}, so the ranking may be of noise."
    elif len(best.opposing) >= len(best.supporting):
        yield f"Even {best.reaction} has no more measurements for it than against, so the fit is poor."
