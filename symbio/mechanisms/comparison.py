"""What two fits say of the measurements."""

from __future__ import annotations

import numpy as np

from symbio.mechanisms.courses import Courses
from symbio.mechanisms.fitting import Solution
from symbio.mechanisms.results import Course
from symbio.mechanisms.search import UNEXPLAINED

_MOST_COURSES = 6
_FOLLOWING = 0.4
"""The leverage past which a course is set by its own measurements more than by the pathway."""


def unexplained(courses: Courses, solution: Solution) -> tuple[str, ...]:
    """Return the measured species that the fit misses by well over their noise, or merely follows; worst first."""
    excess = np.maximum(solution.misfits / UNEXPLAINED, solution.leverages / _FOLLOWING) * courses.measured.any(0)
    return tuple(courses.species[row] for row in np.argsort(-excess, kind="stable") if excess[row] > 1)


def courses_of(courses: Courses, without: Solution, with_claim: Solution) -> tuple[Course, ...]:
    """Return the measured courses on which the two fits differ most."""
    differences = np.abs(with_claim.changes - without.changes) * courses.measured / courses.noise
    sizes = np.array([differences[span].sum(0) for span in courses.spans])
    found = []
    for flat in np.argsort(-sizes, axis=None, kind="stable")[: min(_MOST_COURSES, np.count_nonzero(sizes))]:
        condition, row = divmod(int(flat), sizes.shape[1])
        at = (courses.spans[condition], row)
        seen = zip(np.exp(courses.changes[at]).tolist(), courses.measured[at], strict=True)
        measured = tuple(fold if is_measured else None for fold, is_measured in seen)
        before, after = (tuple(np.exp(each.changes[at]).tolist()) for each in (without, with_claim))
        times = tuple(courses.times[at[0]].tolist())
        found.append(Course(courses.species[row], courses.conditions[condition], times, measured, before, after))
    return tuple(found)
