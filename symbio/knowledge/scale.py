"""What the levels and steps of a knowledge base mean. It is stored, so that new data cannot shift them unnoticed."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from clingo import Function, Symbol

from symbio.abduction.wording import level_atom, level_in
from symbio.discretization import Levels, TimeSteps
from symbio.knowledge.facts import Fact

if TYPE_CHECKING:
    from symbio.abduction import Problem


@dataclass(frozen=True)
class Scale:
    count: int
    levels: Levels | None
    """None when levels were given with no edges."""
    steps: TimeSteps | None
    """None when steps were given with no times."""
    experiment: str = ""

    @classmethod
    def of(cls, problem: Problem) -> Scale:
        found = problem.discretization
        steps = TimeSteps(tuple(found.times), tuple(found.windows)) if found else None
        return cls(problem.level_count, problem.levels, steps, problem.experiment)

    @property
    def relative(self) -> bool:
        return self.levels is not None and self.levels.baseline_level is not None

    def meaning(self, level: int, step: int, time_unit: str | None, steady: bool) -> str:
        """Return what a level means, such as "0.73 to 2.0 mM at t=5 s"."""
        words = [self.levels.describe(level)] if self.levels and 0 <= level < self.count else []
        if steady:
            words.append(f"in {self.experiment}" if step else "in the reference")
        elif self.steps and 0 <= step < len(self.steps.times):
            first, last = self.steps.windows[step]
            words += [f"at t={first:g}" if first == last else f"at t={first:g} to {last:g}", time_unit or ""]
        return " ".join(words).strip()

    def _level_key(self, level: int) -> object:
        return (self.relative, self.levels.unit, self.levels.bounds(level)) if self.levels else (level, self.count)

    def _step_keys(self) -> list[object]:
        """A window that ends at time 0 is the baseline, however early it starts."""
        return [window if window[1] else 0 for window in self.steps.windows] if self.steps else []

    def carried(self, atom: Symbol, new: Scale) -> Symbol | None:
        """Return the atom that says on a new scale what this one said, if there is one."""
        if new == self:
            return atom
        if not (found := level_in(atom)) or new.experiment != self.experiment:
            return None
        species, level, step = found
        if self.steps or new.steps:
            steps, own = new._step_keys(), self._step_keys()[step : step + 1]
            if not own or own[0] not in steps:
                return None
            step = steps.index(own[0])
        levels = [new._level_key(each) for each in range(new.count)]
        key = self._level_key(level) if 0 <= level < self.count else None
        return level_atom(species, levels.index(key), step) if key in levels else None

    def restated(self, fact: Fact, new: Scale) -> Fact | None:
        """Return a fact and its support on a new scale, if that can express it."""

        def cited(term: Symbol) -> Symbol | None:
            if term.name not in ("explains", "with", "from"):
                return term
            atom = self.carried(term.arguments[0], new)
            return None if atom is None else Function(term.name, [atom])

        given = fact.origin == "measured" and not (self.steps or new.steps)
        if (atom := fact.atom if given else self.carried(fact.atom, new)) is None:
            return None
        return replace(fact, atom=atom, support=tuple(each for each in map(cited, fact.support) if each is not None))

    def to_dict(self) -> dict[str, Any]:
        levels, steps = self.levels, self.steps
        return {
            "level_count": self.count,
            "edges": levels and levels.edges,
            "centres": levels and levels.centres,
            "unit": levels and levels.unit,
            "baseline_level": levels and levels.baseline_level,
            "times": steps and steps.times,
            "windows": steps and steps.windows,
            "experiment": self.experiment,
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Scale:
        """Raises KeyError, TypeError or ValueError where the entry is malformed."""
        count, levels, steps = int(stored["level_count"]), None, None
        if stored["edges"] is not None:
            edges, centres = tuple(map(float, stored["edges"])), tuple(map(float, stored["centres"]))
            baseline = stored["baseline_level"]
            if not len(centres) == len(edges) + 1 == count or baseline not in (None, count // 2):
                raise ValueError("the numbers of levels, edges and centres disagree")
            if not all(0 < low < edge < high for low, edge, high in zip(centres, edges, centres[1:], strict=False)):
                raise ValueError("edges and centres must be positive, and ascend in turn")
            levels = Levels(centres, edges, unit=stored["unit"] and str(stored["unit"]), baseline_level=baseline)
        if stored["times"] is not None:
            times = tuple(map(float, stored["times"]))
            windows = tuple((float(first), float(last)) for first, last in stored["windows"])
            sequence = [t for time, (first, last) in zip(times, windows, strict=True) for t in (first, time, last)]
            if not sequence or sequence != sorted(sequence):
                raise ValueError("times and windows must ascend")
            steps = TimeSteps(times, windows)
        return cls(count, levels, steps, str(stored["experiment"]))
