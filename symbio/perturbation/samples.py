"""Puts fold changes, z-scores and hits on one scale: how far each stands out from its background."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from symbio.linear_response.structure import Floats, Mask

LOG_FOLD_PER_Z = 0.25
"""The natural log of a fold change that one standard deviation among healthy people typically is."""
LOG_FOLD_OF_A_HIT = math.log(6)
FEWEST_IN_A_COHORT = 5
_USUAL_BACKGROUND = 0.22
_BACKGROUND_OF_REPLICATES = 0.12
_USUAL_COUNTS_FOR = 40
_MEDIAN_OF_ONE = 0.82
"""The median size of a value of scale 1, under the heavy tails of real data."""
_CLIP = 3


@dataclass(frozen=True, eq=False)
class Sample:
    """Arrays are over the measurements, and zero where one is absent."""

    logs: Floats
    surprises: Floats
    """The logs over their background."""
    present: Mask
    listed: bool
    """Only what changed is given, so what is absent probably did not."""

    @classmethod
    def of_versions(cls, versions: Sequence[Sample]) -> Sample:
        """Stack mirror images or shuffles of a sample, so that `logs` and `surprises` are [version, measurement]."""
        logs, surprises = np.array([one.logs for one in versions]), np.array([one.surprises for one in versions])
        return replace(versions[0], logs=logs, surprises=surprises)

    def mirrored(self) -> Sample:
        return replace(self, logs=-self.logs, surprises=-self.surprises)

    def shuffled(self, random: np.random.Generator) -> Sample:
        """Deal the values out anew among what was measured. A list's hits go to any of the measurements."""
        order, places = np.arange(len(self.logs)), np.flatnonzero(self.present | self.listed)
        order[places] = random.permutation(places)
        return Sample(self.logs[order], self.surprises[order], self.present[order], self.listed)


def as_logs(values: Floats, kind: str) -> Floats:
    """Return natural logs of fold changes. A hit with no direction counts as a rise, as most are."""
    if kind == "hits":
        return np.where(values == 0, 1, values) * LOG_FOLD_OF_A_HIT
    return values * LOG_FOLD_PER_Z if kind == "z-scores" else values


def standardised(logs: Floats, errors: Floats | None = None, groups: np.ndarray | None = None) -> list[Sample]:
    """Return a sample for each column of `logs`, which is NaN where nothing was measured.

    `errors` are the logs' standard errors, NaN where unknown. With `groups`, a number for each column, each is set
    against the columns of the other groups: a change that many of them share, or a volatile compound, counts for less.
    """
    errors = np.full(logs.shape, np.nan) if errors is None else errors
    present, logs = np.isfinite(logs), np.nan_to_num(logs)
    listed = np.array([_only_changes(column[known]) for column, known in zip(logs.T, present.T, strict=True)])
    noise = np.array([_background(*one) for one in zip(logs.T, present.T, errors.T, listed, strict=True)])
    noise = np.broadcast_to(noise, logs.shape)
    if groups is not None:
        counted = present | listed
        shared = np.ma.median(np.ma.masked_array(logs, ~counted), axis=1).filled(0)[:, None]
        # No more than this is taken off, so that a strong change survives even if the whole cohort has it.
        logs = present * (logs - shared.clip(-2 * noise, 2 * noise))
        others = (groups[:, None] != groups).astype(float)
        excess = (np.clip((logs / noise) ** 2, 1, _CLIP**2) - 1) * counted @ others
        spread = np.sqrt(1 + excess / (counted @ others + FEWEST_IN_A_COHORT))
        typical = np.where(listed, 1, np.ma.median(np.ma.masked_array(spread, ~present), axis=0).filled(1))
        logs = logs * typical / spread
    surprises = logs / np.hypot(noise, np.nan_to_num(errors))
    # A value that its own replicates hardly bear out counts as a smaller one.
    return [Sample(*one) for one in zip((surprises * noise).T, surprises.T, present.T, listed.tolist(), strict=True)]


def _only_changes(logs: Floats) -> bool:
    return bool(np.abs(logs).min(initial=np.inf) > 1.5 * _USUAL_BACKGROUND)


def _background(logs: Floats, present: Mask, errors: Floats, listed: bool) -> float:
    """Return the typical size of a change that has nothing to do with the cause."""
    usual = _BACKGROUND_OF_REPLICATES if np.isfinite(errors).any() else _USUAL_BACKGROUND
    count = 0 if listed else int(present.sum())
    own = min(float(np.median(np.abs(logs[present]))) / _MEDIAN_OF_ONE, 1) if count else 0
    weight = count**2 / (count**2 + _USUAL_COUNTS_FOR * (count + 10))
    return math.sqrt(weight * own**2 + (1 - weight) * usual**2)
