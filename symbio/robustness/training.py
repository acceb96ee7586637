"""Cross-validate a predictor, calibrate it, and train it on everything."""

from __future__ import annotations

import hashlib
import itertools
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from symbio import __version__
from symbio.errors import InputError, import_extra, require_choice
from symbio.learned import Weights
from symbio.learned.fitting import Checkpoint, Learner, fit
from symbio.learned.torch_backend import choose_device, matrix_precision
from symbio.progress import Progress
from symbio.results import Result
from symbio.robustness.dataset import Dataset
from symbio.robustness.evaluation import SPLITS, Scores, assign_folds, calibration, scores
from symbio.robustness.features import traits
from symbio.robustness.graph import Array
from symbio.robustness.learner import DefaultLearner, Recipe
from symbio.robustness.model import METHODS, Model, calibrated, probability
from symbio.robustness.network import Shape
from symbio.robustness.refiner import refine
from symbio.robustness.refiner_learner import RefinerLearner
from symbio.robustness.subgraphs import up_to_nodes

_USUAL_PERCENTILES = (0.5, 99.5)


@dataclass(frozen=True)
class Settings:
    method: str = "default"
    """Or "bove", the published network."""
    split: str = "family"
    """Or "pair", the published protocol, under which one pathway is on both sides."""
    folds: int = 5
    epochs: int = 12
    members: int = 10
    """The size of the default method's ensemble."""
    fold_members: int = 2
    """The size of the ensemble that is tested on each fold."""
    max_subgraph: int | None = None
    """Use only the pairs whose subgraph is no larger."""
    grid: tuple[tuple[int, int, str], ...] | None = None
    """The layers, width and readout that the published network chooses from. By default, the paper's 48."""
    seed: int = 0
    shape: Shape = field(default_factory=Shape)
    recipe: Recipe = field(default_factory=Recipe)

    def __post_init__(self) -> None:
        require_choice("method", self.method, METHODS)
        require_choice("split", self.split, SPLITS)
        if self.folds < 2 or min(self.epochs, self.members, self.fold_members) < 1:
            raise InputError("`folds=` must be at least 2, and `epochs=` and `members=` at least 1.")


@dataclass(frozen=True, eq=False)
class Training(Result):
    model: Model
    data: Dataset
    folds: Array
    """For each pair of `data`."""
    odds: Array
    """[pair, threshold]: log odds by structure alone, from networks and a calibration that never saw its fold."""
    refined: Array | None = None
    """The same with initial amounts, if the data have them."""
    notes: tuple[str, ...] = ()

    @property
    def held_out(self) -> Array:
        """For each pair, the probability of being robust by structure alone."""
        return probability(self.odds[:, 0])

    def scores(self, fold: int | None = None, with_amounts: bool = False) -> Scores:
        """Score the held-out pairs of two species. No model counts for more than 300 pairs."""
        chosen = self.data.distinct & (True if fold is None else self.folds == fold)
        odds = self.refined if with_amounts and self.refined is not None else self.odds
        return scores(self.data.robust[chosen], probability(odds[chosen, 0]), self.data.weights[chosen])

    def rows(self) -> list[dict[str, Any]]:
        folds = np.unique(self.folds[self.data.distinct]).tolist()
        found = {**{fold + 1: self.scores(fold) for fold in folds}, "all": self.scores()}
        if self.refined is not None:
            found["all, with amounts"] = self.scores(with_amounts=True)
        return [{"fold": fold, **figures._asdict()} for fold, figures in found.items()]

    def to_dict(self) -> dict[str, Any]:
        return {**self.model.card, "folds": self.rows()}


class _Fitted(NamedTuple):
    odds: Array
    calibration: tuple[float, float]
    shape: dict[str, Any]
    weights: dict[str, Array]


@dataclass
class _Session:
    """What the runs of one training share."""

    data: Dataset
    settings: Settings
    folds: Array
    device: torch.device
    checkpoints: Path | None
    fingerprint: str
    progress: Progress | None
    done: int = 0
    spared: int = 0
    files: list[Path] = field(default_factory=list)

    def seen(self, in_each_fold: int, on_everything: int) -> Array:
        """[member, pair]: the members of each fold, and then those that see all."""
        left_out = [*np.repeat(np.arange(self.settings.folds), in_each_fold), *[-1] * on_everything]
        return self.folds != np.array(left_out)[:, None]

    def own_fold(self, odds: Array) -> Array:
        """From [fold, pair, ...], take each pair's own fold."""
        return odds[self.folds, np.arange(len(self.folds))]

    def fit(self, learner: Learner, runs: int = 1) -> dict[str, Array]:
        def advance(epochs: int) -> None:
            self.done += epochs
            if self.progress:
                self.progress(self.done, runs * self.settings.epochs)

        checkpoint = None
        if self.checkpoints:
            checkpoint = Checkpoint(self.checkpoints / f"run{len(self.files) + 1}.npz", self.fingerprint)
            self.files.append(checkpoint.path)
        self.spared += fit(learner, self.settings.epochs, self.settings.seed, checkpoint, advance)
        return learner.backend.arrays()


def train(
    data: Dataset | str | Path,
    settings: Settings | None = None,
    *,
    output: str | Path | None = None,
    device: str = "auto",
    folds: Array | None = None,
    progress: Progress | None = None,
) -> Training:
    """Cross-validate a predictor, calibrate it, and train it on all the data.

    Args:
        data: A data set, or its file.
        settings: The method, the split and the size of the run.
        output: Where the model is saved. A stopped run resumes from checkpoints beside it.
        device: "auto", "cpu" or "cuda".
        folds: Each pair's fold, in place of those that the split would draw.
        progress: Called with the epochs done, and their total.

    Returns:
        The `model`, and a row for each held-out `fold`: `pairs`, `auroc`, `mcc`, `accuracy`, the accuracy of the
        `majority` answer, and `calibration_error`.
    """
    settings, chosen = settings or Settings(), choose_device(device)
    data = data if isinstance(data, Dataset) else Dataset.open(data)
    data = up_to_nodes(data, settings.max_subgraph) if settings.max_subgraph else data
    if len(np.unique(data.robust[data.distinct])) < 2:
        raise InputError(
            "The data need both pairs of species that are robust and pairs that are not. Label more models."
        )
    digest = hashlib.sha256(repr([(one.name, one.family) for one in data.examples]).encode())
    for array in data.arrays().values():
        digest.update(array.tobytes())
    folds = assign_folds(data, settings.split, settings.folds, settings.seed) if folds is None else folds
    checkpoints = Path(f"{output}.checkpoints") if output else None
    session = _Session(data, settings, folds, chosen, checkpoints, f"{digest.hexdigest()} {settings}", progress)
    with matrix_precision("high" if chosen.type == "cuda" else "highest"):
        fitted = _fit_default(session) if settings.method == "default" else _fit_published(session)

    refiner, refined = None, None
    if settings.method == "default" and any((example.graph.initial > 0).any() for example in data.examples):
        refiner, refined = _fit_refiner(session, fitted.odds)

    notes = list(data.notes)
    if settings.split == "pair":
        notes.append("Pairs were split at random, so these scores and the calibration do not hold for new pathways.")
    if not fitted.calibration[0]:
        notes.append(
            "The network did no better than chance, so it gives every pair one probability. Label more models."
        )
    if session.spared:
        notes.append(f"Resumed from a checkpoint, which spared {session.spared} epoch(s).")
    card = {
        "data": data.to_dict() | {"sha256": digest.hexdigest()},
        "settings": asdict(settings) | {"shape": fitted.shape},
        "device": torch.cuda.get_device_name() if chosen.type == "cuda" else "cpu",
        "versions": {"symbio": __version__, "torch": str(torch.__version__)},
    }
    model = Model(settings.method, fitted.shape, fitted.weights, fitted.calibration, _usual_traits(data), card, refiner)
    training = Training(model, data, folds, fitted.odds, refined, tuple(notes))
    model = replace(model, card=card | {"scores": training.scores()._asdict()})
    if output and checkpoints:
        model.save(output)
        for file in session.files:
            file.unlink()
        if not any(checkpoints.iterdir()):
            checkpoints.rmdir()
    return replace(training, model=model)


def _fit_default(session: _Session) -> _Fitted:
    data, settings = session.data, session.settings
    seen = session.seen(settings.fold_members, settings.members)
    learner = DefaultLearner(data, seen, session.device, settings.seed, settings.shape, settings.recipe)
    weights = session.fit(learner)
    tested = learner.log_odds(data)[: -settings.members]
    odds = session.own_fold(tested.reshape(settings.folds, settings.fold_members, *tested.shape[1:]).mean(axis=1))

    def calibrated_on(pairs: Array) -> tuple[float, float]:
        pairs = pairs & data.distinct
        return calibration(odds[pairs, 0], data.robust[pairs], data.weights[pairs])

    scalings = [calibrated_on(session.folds != fold) for fold in range(settings.folds)]
    held_out = session.own_fold(np.array([calibrated(odds, scaling) for scaling in scalings]))
    final = {name: stacked[-settings.members :] for name, stacked in weights.items()}
    return _Fitted(held_out, calibrated_on(data.distinct), asdict(settings.shape), final)


def _fit_refiner(session: _Session, odds: Array) -> tuple[Weights, Array]:
    """Return the second stage, and its held-out log odds. It learns to weigh verdicts on families that were unseen."""
    settings, seen = session.settings, session.seen(session.settings.fold_members, session.settings.members)
    fit(learner := RefinerLearner(session.data, odds, seen, settings.seed), 1, settings.seed)
    of_folds = np.arange(len(seen) - settings.members).reshape(settings.folds, -1)
    held_out = np.array([refine(learner.weights(members), learner.given, odds) for members in of_folds.tolist()])
    return learner.weights(range(of_folds.size, len(seen))), session.own_fold(held_out)


def _fit_published(session: _Session) -> _Fitted:
    """Half of each held-out fold picks the setting by accuracy, and the other half is tested; then they swap."""
    import_extra("torch_geometric", "gnn")
    from symbio.robustness import published

    data, settings = session.data, session.settings
    grid = sorted(settings.grid or published.GRID)
    runs = {size: [readout for *_, readout in run] for size, run in itertools.groupby(grid, lambda one: one[:2])}
    batches = published.Oversampled(data, session.device, settings.seed)
    odds, finals = [], []
    for (layers, width), readouts in runs.items():
        learner = published.PublishedLearner(batches, session.seen(1, 1), session.device, layers, width, readouts)
        weights = session.fit(learner, len(runs))
        for number, own in enumerate(np.split(learner.log_odds(), len(readouts))):
            odds.append(session.own_fold(own))
            last = (number + 1) * len(own) - 1
            finals.append({name: stacked[[last]] for name, stacked in weights.items()})
    right = (np.array(odds) > 0) == data.robust
    units = data.families if settings.split == "family" else np.arange(len(data.robust))
    halves = np.random.default_rng(settings.seed).integers(2, size=units.max() + 1)[units]
    held_out = np.empty(len(data.robust))
    for fold, half in itertools.product(range(settings.folds), range(2)):
        tested, validating = ((session.folds == fold) & (halves == side) for side in (half, 1 - half))
        held_out[tested] = odds[right[:, validating].sum(axis=1).argmax()][tested]
    best = int(right.sum(axis=1).argmax())
    shape = dict(zip(("layers", "width", "readout"), grid[best], strict=True))
    return _Fitted(held_out[:, None], (1, 0), shape, finals[best])


def _usual_traits(data: Dataset) -> dict[str, tuple[float, float]]:
    each = [traits(example.graph) for example in data.examples]
    ranges = np.percentile([list(one.values()) for one in each], _USUAL_PERCENTILES, axis=0, method="nearest")
    return {name: (low, high) for name, (low, high) in zip(each[0], ranges.T.tolist(), strict=True)}
