"""How likely each compound is to rise or fall after a block, and by how much."""

from __future__ import annotations

from typing import Any

import numpy as np

from symbio.learned import Backend, Features, NumpyBackend, Tensor, Weights, shipped
from symbio.linear_response.structure import Floats
from symbio.perturbation.cell.network import TRUST, Cell
from symbio.perturbation.cell.responses import DAMPING, PRIORS, Responses
from symbio.perturbation.cell.routes import WAYS, Routes
from symbio.perturbation.graph import in_chunks
from symbio.perturbation.networks import softmax
from symbio.perturbation.outcomes import Outcomes
from symbio.progress import Progress, silently
from symbio.reference.states import PRICE_SPREAD

CELL_PRIORS = {"kinetics": PRIORS, "damping": DAMPING, "trust": TRUST, "price spread": PRICE_SPREAD}
TYPICAL_FOLD = 0.1
"""What the knock-downs and inborn errors that were learned from are taken to have left of their enzyme."""
_STRONGEST = 1.6
_SURE_TO_RUN_OUT, _SIZE_OF_RUNNING_OUT = 0.85, 2.3
_EXCESS = 0.5
"""Most enzymes are in excess already, so a rise counts for this share of a fall."""


def cell_weights() -> Weights:
    return shipped("cell", CELL_PRIORS)


def effect_features(cell: Cell, shares: Any, kinetic: Responses) -> Features:
    """Return features of [cause, compound]."""
    of_causes = {name: values[:, None] for name, values in cell.of_causes(shares).items()}
    of_compounds, up = cell.of_compounds, kinetic.up.toarray()
    return {
        "always": 1,
        "kinetic rise": np.sqrt(up),
        "strong kinetic rise": up,
        "kinetic fall": np.sqrt(kinetic.down.toarray()),
        "own product": cell.sides(shares, 1).toarray(),
        "own substrate": cell.sides(shares, -1).toarray(),
        "needed": of_causes["needed"],
        "idle": of_causes["idle"],
        "both have flux": of_causes["needed"] * of_compounds["has flux"],
        "neither has flux": of_causes["idle"] * of_compounds["has no flux"],
        **of_compounds,
        **{f"{name} in growth": of_compounds[name] * cell.growing for name in ("size", "has no flux", "precursors")},
    }


def effect_scores(ops: Backend, costs: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
    """Return what the routes say, and what all else does. They add up to [..., (down, up), (log odds, log size)]."""
    beyond = ops.weights["effect horizon"] - costs
    by_routes = ops.xp.log(1 + ops.xp.exp(beyond)) @ ops.weights["effect routes"]
    shape = (*by_routes.shape[:-1], 2, 2)
    return by_routes.reshape(shape), (features @ ops.weights["effect"]).reshape(shape)


def predict(
    cell: Cell, shares: Any, folds: Floats, weights: Weights, kinetic: Responses, progress: Progress = silently
) -> Outcomes:
    """Return [cause, compound]: what follows when each cause's enzymes are multiplied by its fold."""
    routes, parts = Routes(cell, shares, weights), []
    strengths = np.log(folds.clip(min=1e-9)) / np.log(TYPICAL_FOLD)
    strengths = np.minimum(np.abs(strengths), _STRONGEST) * np.where(folds > 1, _EXCESS, 1)
    for causes in in_chunks(np.arange(len(folds)), routes.size + 8 * len(WAYS) * cell.size):
        features = weights.inputs("effect", effect_features(cell, shares[causes], kinetic[causes]))
        by_routes, rest = effect_scores(NumpyBackend(weights.arrays), routes.from_causes(causes), features)
        strength = strengths[causes, None, None]
        # A weaker change moves as much, by less. One beyond the typical also makes what lies near surer to move.
        odds = by_routes[..., 0] * strength.clip(min=1) + rest[..., 0]
        sizes = np.exp((by_routes + rest)[..., 1]) * strength
        chances = softmax(np.insert(odds, 1, 0, axis=2))
        # Towards a knock-out, what the stopped reactions supplied runs out.
        if (stopped := ((strength - 1) / (_STRONGEST - 1)).clip(min=0)).any():
            gone = _SURE_TO_RUN_OUT * stopped * cell.starved(shares[causes] == 1)[..., None]
            chances = (1 - gone) * chances + gone * (1, 0, 0)
            sizes[..., :1] = np.maximum(sizes[..., :1], gone * _SIZE_OF_RUNNING_OUT)
        risen = folds[causes, None, None] > 1
        parts.append([np.where(risen, one[..., ::-1], one).astype(np.float32) for one in (chances, sizes)])
        progress(causes[-1] + 1, len(folds))
    chances, sizes = map(np.concatenate, zip(*parts, strict=True))
    return Outcomes(chances, sizes, np.broadcast_to(np.exp(weights.arrays["effect spread"]), sizes.shape))
