"""The forward and backward passes of many hidden Markov chains at once.

Both passes are one recursion: weigh a message by a point's densities, and send it through the transitions. So each
series is two lanes, the second reversed and with transposed transitions, and all lanes take each step together.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

_STRETCH = 24
_FEW_LANES = 200
_SETTLED = 1e-12


class Lanes:
    """Where each point of some series, laid end to end, stands in the two passes."""

    def __init__(self, lengths: Indices) -> None:
        count, longest = len(lengths), int(lengths.max())
        self.firsts = np.cumsum(lengths) - lengths
        series = np.repeat(np.arange(count), lengths)
        position = np.arange(len(series)) - self.firsts[series]
        # A few long series are cut into stretches that run side by side, as each step has a fixed cost.
        self.stretches = max(1, longest // _STRETCH) if 2 * count < _FEW_LANES else 1
        self.steps = -(-longest // self.stretches)
        self.width = 2 * count * self.stretches

        def cells(position: Indices, lane: Indices) -> Indices:
            return position % self.steps * self.width + position // self.steps * 2 * count + lane

        self.forward = cells(position, series)
        self.backward = cells(lengths[series] - 1 - position, count + series)
        self.points = np.zeros(self.steps * self.width, np.intp)  # past a series' end, any point serves
        self.points[self.forward] = self.points[self.backward] = np.arange(len(series))
        self.padded = np.minimum(self.firsts[:, None] + np.arange(longest), len(series) - 1)
        self.has_move = np.arange(1, longest) < lengths[:, None]


def forward_backward(lanes: Lanes, starts: Floats, moves: Floats, densities: Floats) -> tuple[float, Floats, Floats]:
    """Return the log likelihood, each point's share in each level, and each series' expected moves.

    `starts` is [series, level], `moves` is [series, level left, level entered] and `densities` is [level, point].
    """
    levels = len(densities)
    frames = densities.take(lanes.points, axis=1).reshape(levels, lanes.steps, lanes.width)
    both_ways = np.concatenate([moves.transpose(1, 2, 0), moves.transpose(2, 1, 0)], axis=2)
    first = np.ones((levels, lanes.width))
    first[:, : len(starts)] = starts.T
    messages = _messages(first, np.tile(both_ways, lanes.stretches), frames, 2 * len(starts)).reshape(levels, -1)

    expected, ahead = messages.take(lanes.forward, axis=1), messages.take(lanes.backward, axis=1)
    filtered = expected * densities
    likelihoods = filtered.sum(axis=0)
    filtered /= likelihoods
    ahead *= densities
    ahead /= np.einsum("kp,kp->p", expected, ahead)
    left = filtered.T[lanes.padded[:, :-1]] * lanes.has_move[..., None]
    pairs = left.transpose(0, 2, 1) @ ahead.T[lanes.padded[:, 1:]]
    return float(np.log(likelihoods).sum()), (expected * ahead).T, moves * pairs


def _messages(first: Floats, moves: Floats, frames: Floats, whole_lanes: int) -> Floats:
    """Return [level, step, lane]: what each lane expects before it sees that step's densities.

    A later stretch starts from a guess, and runs again from where the one before it ended until that no longer moves.
    Chains forget their start quickly, so twice is usually enough, and once for each stretch always is.
    """
    messages = np.empty_like(frames)
    for _ in range(frames.shape[2] // whole_lanes):
        message = first
        for step in range(frames.shape[1]):
            messages[:, step] = message
            weighed = message * frames[:, step]
            weighed /= weighed.sum(axis=0)
            message = np.einsum("il,ijl->jl", weighed, moves)
        ends = message[:, :-whole_lanes]
        if not (np.abs(first[:, whole_lanes:] - ends) > _SETTLED * ends).any():
            break
        first[:, whole_lanes:] = ends
    return messages
