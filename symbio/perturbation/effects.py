"""What changing a gene or a reaction does to each species."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError, require_choice
from symbio.linear_response.structure import Floats, Mask, Structure
from symbio.pathway import Pathway, PathwayLike
from symbio.perturbation.changes import Change, Targets, planned
from symbio.perturbation.cofactors import with_cofactors_held
from symbio.perturbation.ensemble import STRONGEST_FOLD, bounded, default_draws, fixed_draws
from symbio.perturbation.outcomes import SMALLEST_CHANGE
from symbio.perturbation.setting import describes_a_cell, prepared
from symbio.progress import Progress, silently
from symbio.reference.orientation import oriented
from symbio.results import Result
from symbio.wording.phrases import listed
from symbio.wording.remarks import Routine

if TYPE_CHECKING:
    from symbio.encoding import Sources
    from symbio.pathway.medium import Pairs

METHODS = ("cell", "ensemble", "propagation")
VERDICTS = ("down", "none", "up")
MOST_EFFECTS = 6_000_000
_RULED_OUT = (None, "not down", "not up", "none")


class Effect(NamedTuple):
    reaction: str
    """The name of the change: a reaction's id, a gene's symbol, or several joined by " + "."""
    species: str
    p_up: float
    p_none: float
    p_down: float
    verdict: str
    """The likeliest of "up", "none" and "down"."""
    proved: str | None
    """What holds at all times under any kinetics: "none", "not up" or "not down"."""
    estimate: float | None
    """The median fold change. It is 1 unless a move one way is more likely than not."""
    interval: tuple[float, float] | None
    """The central 80% of outcomes."""
    if_settled: str | None
    """Like `proved`, but only if both states are isolated steady states in which no species has run out."""


_COLUMNS = (*(name for name in Effect._fields if name != "interval"), "low", "high")


@dataclass(frozen=True, eq=False)
class Perturbation(Result):
    pathway: Pathway
    """With any cofactors that were held constant marked as fixed."""
    changes: tuple[Change, ...]
    fold: float
    threshold: float
    method: str
    probabilities: Floats
    """[change, species, (down, none, up)], with species in the pathway's order."""
    sizes: Floats | None
    """[change, species, (estimate, low, high)]. Propagation gives none."""
    impossible: Mask
    """[change, species, (down, up)]: what the structure rules out."""
    unsettling: Mask
    """Likewise, what it rules out if the pathway settles."""
    notes: tuple[str, ...] = ()

    @property
    def reactions(self) -> tuple[str, ...]:
        """The names of the changes."""
        return tuple(change.name for change in self.changes)

    @cached_property
    def effects(self) -> tuple[Effect, ...]:
        """One for each change and each species that is not fixed."""
        return tuple(map(Effect._make, _with_intervals(self._lists())))

    def effect(self, change: int, species: int) -> Effect:
        """Return one effect, by its places in `changes` and in the pathway's species."""
        return Effect._make(next(_with_intervals([[column.item(change, species)] for column in self._columns])))

    def rows(self) -> list[dict[str, Any]]:
        return [dict(zip(_COLUMNS, row, strict=True)) for row in zip(*self._lists(), strict=True)]

    @cached_property
    def _columns(self) -> tuple[NDArray[Any], ...]:
        """The table's columns, each [change, species]."""
        down, none, up = np.moveaxis(self.probabilities.astype(float).round(6), 2, 0)
        sizes = np.full((1, 1, 3), None) if self.sizes is None else self.sizes.astype(float).round(4)
        estimate, low, high = np.moveaxis(sizes, 2, 0)
        proved, if_settled = (np.array(_RULED_OUT)[one @ (1, 2)] for one in (self.impossible, self.unsettling))
        verdict = np.array(VERDICTS, object)[self.probabilities.argmax(2)]
        changes, species = np.array(self.reactions, object)[:, None], np.array(list(self.pathway.species_index), object)
        return np.broadcast_arrays(changes, species, up, none, down, verdict, proved, estimate, if_settled, low, high)

    def _lists(self) -> list[list[Any]]:
        free = [not species.fixed for species in self.pathway.species]
        return [column[:, free].ravel().tolist() for column in self._columns]

    def to_dict(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "fold": self.fold,
            "threshold": self.threshold,
            "changes": [{"name": change.name, "reactions": change.folds} for change in self.changes],
            "effects": [dict(zip(Effect._fields, row, strict=True)) for row in _with_intervals(self._lists())],
        }


def _with_intervals(columns: list[list[Any]]) -> Iterator[tuple[Any, ...]]:
    """Turn the table's columns into the fields of each `Effect`."""
    *first, if_settled, low, high = columns
    return zip(*first, zip(low, high, strict=True) if low[0] else low, if_settled, strict=True)


class _Prediction(NamedTuple):
    pathway: Pathway
    probabilities: Floats
    sizes: Floats | None
    notes: tuple[str, ...]
    ruled_out: tuple[Mask, Mask] | None = None


def perturb(
    pathway: PathwayLike,
    reactions: Targets | None = None,
    fold: float = 2,
    *,
    genes: Targets | None = None,
    together: bool = False,
    threshold: float = SMALLEST_CHANGE,
    medium: Pairs | None = None,
    fluxes: Pairs | None = None,
    encoding: Sources | None = None,
    method: str | None = None,
    draws: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Perturbation:
    """Predict where each species ends when genes or reactions are made more or less active.

    Args:
        pathway: Its rate laws, if it has any, are not read. `check_perturbation` sets simulation or data beside this.
        reactions: A name, several, or a mapping from names to folds. With no `genes` either, all of them.
        fold: 2 doubles the activity, 0.5 halves it and 0 knocks it out.
        genes: Likewise. All of a gene's reactions change at once, each by the share of its isozymes that need it.
        together: Make all the changes at once, and not each in turn.
        threshold: The fold, either way, that counts as a change.
        medium, fluxes: Tables or mappings that override the model's uptakes, and give measured fluxes.
        encoding: Rules, whose regulators, reactions and other facts are laid over the pathway.
        method: "cell", which learned from measured cells; "ensemble", which learned from simulations; or De Paolis and
            Milazzo's "propagation". By default, "cell" for a pathway with an objective, a medium, fluxes or many genes.
        draws: How many kinetics or weights the last two draw from the seed. By default the ensemble has up to 1,024,
            nearly all of which are the same for every seed.
        seed: Of the draws.
        progress: Called with the changes done, and their total.

    Returns:
        A row for each change, named in `reaction`, and each `species`: `p_up`, `p_none`, `p_down`, the likeliest as
        `verdict`, the median fold change as `estimate` with its 80% interval from `low` to `high`, and what is
        `proved`, or holds `if_settled`.
    """
    require_choice("method", method, (None, *METHODS))
    if not SMALLEST_CHANGE <= threshold < np.inf:
        raise InputError(f"`threshold=` is {threshold:g}. Give a fold of at least 1.01; 2 means doubled or halved.")
    if draws is not None and draws < 1:
        raise InputError(f"`draws=` is {draws}. It must be at least 1.")
    pathway, notes = prepared(pathway, encoding, medium, fluxes)
    changes, advance = planned(pathway, reactions, genes, fold, together), progress or silently
    if len(changes) * len(pathway.species) > MOST_EFFECTS:
        raise InputError(f"That is over {MOST_EFFECTS:,} effects. Choose some with `reactions=` or `genes=`.")
    if off := [key for change in changes for key in change.folds if pathway.get_reaction(key).off]:
        notes += (f"These reactions are bounded at zero, so changing them does nothing: {_labels(pathway, off)}.",)

    method = method or ("cell" if describes_a_cell(pathway) else "ensemble")
    if method == "cell":
        found = _in_a_cell(pathway, changes, threshold, seed, advance)
    elif method == "ensemble":
        found = _by_votes(pathway, changes, threshold, draws, seed, advance)
    else:
        found = _by_propagation(pathway, changes, threshold, draws, seed, advance)
    proved, settled = found.ruled_out or (np.zeros((*found.probabilities.shape[:2], 2), bool),) * 2
    notes += found.notes
    return Perturbation(
        found.pathway, changes, fold, threshold, method, found.probabilities, found.sizes, proved, settled, notes
    )


def _labels(pathway: Pathway, names: list[str]) -> str:
    return listed((pathway.get_reaction(key).label if key in pathway.reaction_index else key for key in names), 4)


def _in_a_cell(
    pathway: Pathway, changes: tuple[Change, ...], threshold: float, seed: int, progress: Progress
) -> _Prediction:
    from symbio.perturbation.cell.effects import cell_weights, predict
    from symbio.perturbation.cell.network import Cell
    from symbio.perturbation.cell.responses import responses

    cell, parts = Cell(pathway), [part for change in changes for part in change.parts]
    shares, folds = cell.shares(part.shares for part in parts), np.array([part.fold for part in parts], float)
    outcomes = predict(cell, shares, folds, cell_weights(), responses(cell, shares, seed), progress)
    if len(parts) > len(changes):
        outcomes = outcomes.together()[None]
    notes = [*cell.state.notes, Routine("A compound has one prediction, for the whole cell, in all its compartments.")]
    if (folds > 1).any():
        notes.append("Only losses of activity were learned from. A gain is taken as a loss reversed, half as large.")
    if not folds.all():
        notes.append("Knock-downs were learned from. A knock-out is taken as a strong one whose products run out.")
    if len(parts) > len(changes):
        notes.append("Changes by different folds are taken to act each as it would alone.")
    running, routed = np.abs(cell.state.fluxes).sum(0), set(cell.conversions.changes[0].tolist())
    columns = {one.name: [pathway.reaction_index[key] for key in one.folds] for one in changes}
    if idle := [name for name, own in columns.items() if not running[own].any()]:
        notes.append(f"No reference state has flux through {_labels(pathway, idle)}, which makes effects less likely.")
    if lumped := [name for name, own in columns.items() if running[own].any() and routed.isdisjoint(own)]:
        notes.append(f"A reaction of so many compounds is unlike those learned from: {_labels(pathway, lumped)}.")
    rows = cell.conversions.compound_of
    return _Prediction(pathway, outcomes.past(threshold)[:, rows], outcomes.summary()[:, rows], tuple(notes))


def _by_votes(
    pathway: Pathway, changes: tuple[Change, ...], threshold: float, draws: int | None, seed: int, progress: Progress
) -> _Prediction:
    from symbio.perturbation.features import Evidence
    from symbio.perturbation.voting import vote

    pathway, held = with_cofactors_held(pathway)
    standard = oriented(pathway)
    count, index = draws or 2 * default_draws(pathway), standard.pathway.reaction_index
    evidence = Evidence(standard.pathway, count, seed, 0 if draws else fixed_draws(count))
    folds = [{index[key]: fold for key, fold in change.folds.items()} for change in changes]
    outcomes, proved, implied = vote(evidence, folds, progress)
    rows = [standard.pathway.species_index[key] for key in pathway.species_index]
    found = outcomes[:, rows]
    notes = *held, *standard.notes, *evidence.ensemble.kinetics.notes, *_assumptions(evidence.wiring.structure, folds)
    return _Prediction(pathway, found.past(threshold), found.summary(), notes, (proved[:, rows], implied[:, rows]))


def _assumptions(structure: Structure, folds: list[dict[int, float]]) -> Iterator[str]:
    if any(fold and bounded(fold) != fold for change in folds for fold in change.values()):
        yield f"A change of over {STRONGEST_FOLD:g}-fold, short of a knock-out, is taken as {STRONGEST_FOLD:g}-fold."
    if any(len(change) > 1 or not all(change.values()) for change in folds):
        yield "For a knock-out, or several reactions at once, the probabilities are the draws' votes, and are rough."
    for species, kind, meaning in (
        (structure.made & ~structure.used, "made", "the amount that accumulates"),
        (structure.used & ~structure.made, "used", "the amount that is left"),
    ):
        if species.any():
            names = listed(structure.pathway.species[row].label for row in np.flatnonzero(species))
            yield Routine(f"Only {kind}, so the prediction is for {meaning}: {names}.")


def _by_propagation(
    pathway: Pathway, changes: tuple[Change, ...], threshold: float, draws: int | None, seed: int, progress: Progress
) -> _Prediction:
    from symbio.perturbation.propagation import propagate

    folds = [fold for change in changes for fold in change.folds.values()]
    if len(folds) > len(changes) or len({fold > 1 for fold in folds}) > 1 or threshold != SMALLEST_CHANGE:
        raise InputError('`method="propagation"` changes one reaction at a time, all one way, and has no `threshold=`.')
    pathway, held = with_cofactors_held(pathway)
    columns = np.array([pathway.reaction_index[key] for change in changes for key in change.folds])
    shares = propagate(pathway, columns, folds[0], draws=draws, seed=seed, progress=progress)
    note = "Propagation gives shares of its draws, which are not calibrated, and reads only the fold's side."
    return _Prediction(pathway, shares, None, (*held, note))
