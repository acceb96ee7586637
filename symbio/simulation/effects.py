"""What multiplying a reaction's rate does to the steady state."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from symbio.errors import InputError
from symbio.pathway import Pathway, PathwayLike, as_pathway
from symbio.progress import Progress
from symbio.results import Result
from symbio.simulation.equations import approximations
from symbio.simulation.isolation import TIME_LIMIT, UndeterminedError, each_row, isolated
from symbio.simulation.model import NO_KINETICS, Model
from symbio.simulation.steady import SteadyState, steady_state

FOLD = 2.0
Row = list[float | str]
"""One reaction's effects, in the order of the species. A text stands for one that is undetermined, and says why."""


class Effect(NamedTuple):
    reaction: str
    species: str
    log_fold: float | None
    """The natural log of the new steady state over the old."""
    reason: str | None = None
    """Why `log_fold` is None."""


@dataclass(frozen=True)
class ReactionEffects(Result):
    effects: tuple[Effect, ...]
    fold: float
    notes: tuple[str, ...] = ()

    def rows(self) -> list[dict[str, Any]]:
        return [effect._asdict() for effect in self.effects]

    def to_dict(self) -> dict[str, Any]:
        return {"fold": self.fold, "effects": self.rows()}


def reaction_effects(
    pathway: PathwayLike,
    reactions: Iterable[str] | None = None,
    fold: float = FOLD,
    *,
    time_limit: float = TIME_LIMIT,
    progress: Progress | None = None,
) -> ReactionEffects:
    """Multiply each reaction's whole rate in turn, and compare the steady state with the unchanged model's.

    Both start from the initial state, as a mutant and its wild type do. A failure gives reasons, not an exception.

    Args:
        pathway: One with kinetics.
        reactions: By default, all.
        fold: 2 doubles the rate, 0.5 halves it and 0 knocks the reaction out.
        time_limit: In seconds of processor time.
        progress: Called with the reactions done, and their total.

    Returns:
        A row for each `reaction` and `species`: the natural `log_fold` of the steady state, or the `reason` for none.
    """
    pathway = as_pathway(pathway)
    check_fold(fold)
    chosen = pathway.reaction_index if reactions is None else [reactions] if isinstance(reactions, str) else reactions
    keys = list(dict.fromkeys(pathway.get_reaction(key).id for key in chosen))
    notes = list(approximations(pathway))
    try:
        if not pathway.sbml:
            raise UndeterminedError(NO_KINETICS)
        rows = isolated(measure, pathway, keys, fold, time_limit=time_limit, progress=progress)
    except UndeterminedError as error:
        rows = dict.fromkeys(keys, str(error))
        notes.append(f"Simulation gave no effects: {error}.")
    species = list(pathway.species_index)
    effects = tuple(effect for key, row in rows.items() for effect in effects_of(key, species, row))
    return ReactionEffects(effects, fold, tuple(notes))


def check_fold(fold: float) -> None:
    if not 0 <= fold < math.inf:
        raise InputError(f"`fold=` is {fold:g}. It must be a number from 0 up: 2 doubles and 0.5 halves.")


def effects_of(reaction: str, species: Sequence[str], row: Row | str) -> list[Effect]:
    values = [row] * len(species) if isinstance(row, str) else row
    return [
        Effect(reaction, key, None, value) if isinstance(value, str) else Effect(reaction, key, value)
        for key, value in zip(species, values, strict=True)
    ]


def measure(
    pathway: Pathway, reactions: Sequence[str], fold: float, progress: Progress | None = None
) -> dict[str, Row | str]:
    model = Model(pathway, multiplied=reactions)
    before = steady_state(model, model.restart)

    def change(reaction: str) -> None:
        model.restart()
        model.multiply_rate(reaction, fold)

    def row(reaction: str) -> Row:
        after = steady_state(model, partial(change, reaction), before.peaks)
        return [_log_fold(before, after, index) for index in range(len(pathway.species))]

    return each_row(row, reactions, progress)


def _log_fold(before: SteadyState, after: SteadyState, index: int) -> float | str:
    old, new = before.values[index], after.values[index]
    if before.drifting[index] or after.drifting[index]:
        return "it has no steady state"
    if not old or not new:
        return "it falls to zero" if old else "it rises from zero" if new else "its steady state is zero"
    return round(math.log(new / old), 5) + 0.0 if new / old > 0 else "it changes sign"
