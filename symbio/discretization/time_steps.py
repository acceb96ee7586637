"""Time steps: windows of real time that all series share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from symbio.errors import InputError

Floats = NDArray[np.float64]

_WIDTHS = 24
_ALIGNMENTS = 8


@dataclass(frozen=True)
class TimeSteps:
    times: tuple[float, ...]
    """The median of the times sampled in each step; always a time that was sampled."""
    windows: tuple[tuple[float, float], ...]
    """The first and last time sampled in each step."""
    spacing: Literal["sampled", "linear", "log"] = "sampled"
    """Whether each sampled time is its own step, or windows are equally wide in time or in log time."""

    def step_of(self, times: Floats) -> NDArray[np.intp]:
        """Return each time's step. A time outside all windows joins the nearest one on its own side of time 0."""
        firsts, lasts = np.array(self.windows).T
        borders = np.where((lasts[:-1] <= 0) & (firsts[1:] > 0), 0, (lasts[:-1] + firsts[1:]) / 2)
        return np.searchsorted(borders, times)

    def hold(self, times: Floats) -> bool:
        """Whether each time lies within a window."""
        firsts, lasts = np.array(self.windows)[self.step_of(times)].T
        return bool(((firsts <= times) & (times <= lasts)).all())

    def led_by(self, window: tuple[float, float]) -> TimeSteps:
        """Return these steps behind one more, which stands at the end of its window."""
        return TimeSteps((window[1], *self.times), (window, *self.windows), self.spacing)


def choose_time_steps(series: Sequence[tuple[Floats, Floats]], steps: int) -> TimeSteps:
    """Pool the times of some (times, values) series into at most `steps` windows, none empty.

    The best width and alignment leave the least squared deviation of the values from their series' window means.
    A series counts for no more than the median one, so that a few large swings do not take all the steps.
    """
    if steps < 1:
        raise InputError("Too few time steps to tell before from after. Use `steps=2` or more.")
    sampled = np.unique(np.concatenate([times for times, _ in series]))
    if len(sampled) <= steps:
        return _from_labels(sampled, np.arange(len(sampled)), "sampled")
    if sampled[0] <= 0 < sampled[-1]:
        before = (float(sampled[0]), float(sampled[sampled <= 0][-1]))
        return choose_time_steps([(t[t > 0], values[t > 0]) for t, values in series], steps - 1).led_by(before)

    places = np.searchsorted(sampled, np.concatenate([times for times, _ in series]))
    rows = np.repeat(np.arange(len(series)) * steps, [len(times) for times, _ in series])
    centred = [values - values.mean() for _, values in series if len(values)]
    spreads = np.array([values.std() for values in centred])
    typical = float(np.median(spreads[spreads > 0])) if spreads.any() else 1.0
    values = np.concatenate([values / max(spread, typical) for values, spread in zip(centred, spreads, strict=True)])

    def explained(labels: NDArray[np.intp]) -> float:
        cells = rows + labels[places]
        return float((np.bincount(cells, values) ** 2 / np.maximum(np.bincount(cells), 1)).sum())

    axes: dict[Literal["linear", "log"], Floats] = {"linear": sampled}
    if sampled[0] > 0:
        axes["log"] = np.log(sampled)
    candidates = ((labels, spacing) for spacing, axis in axes.items() for labels in _equal_windows(axis, steps))
    # Rounding lets the earlier, plainer candidate win a tie; among equal fits, more steps are better.
    total = float(values @ values) or 1.0
    labels, spacing = max(candidates, key=lambda pair: (round(explained(pair[0]) / total, 9), pair[0][-1]))
    return _from_labels(sampled, labels, spacing)


def _equal_windows(axis: Floats, steps: int) -> Iterator[NDArray[np.intp]]:
    """Yield the step of each time under windows of one width. Windows with no time in them do not count."""
    position = (axis - axis[0]) / (axis[-1] - axis[0]) * (1 - 1e-9)
    counts = [steps, *np.linspace(max(steps - 1, 1), steps, _ALIGNMENTS + 1), *np.geomspace(steps, 4 * steps, _WIDTHS)]
    alignments, seen = np.arange(_ALIGNMENTS)[:, None] / _ALIGNMENTS, set()
    for count in counts:
        windows = np.floor(position * count + alignments)
        labels = (np.diff(windows, prepend=windows[:, :1]) > 0).cumsum(1)
        for own in labels[labels[:, -1] < steps]:
            if own.tobytes() not in seen:
                seen.add(own.tobytes())
                yield own


def _from_labels(sampled: Floats, labels: NDArray[np.intp], spacing: Literal["sampled", "linear", "log"]) -> TimeSteps:
    groups = [group.tolist() for group in np.split(sampled, np.flatnonzero(np.diff(labels)) + 1) if len(group)]
    times = tuple(group[(len(group) - 1) // 2] for group in groups)
    return TimeSteps(times, tuple((group[0], group[-1]) for group in groups), spacing)
