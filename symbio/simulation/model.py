"""A compiled model. It can hang or crash its process, so it is only made inside `isolated`."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from statistics import median
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from symbio.pathway import Pathway
from symbio.pathway.sbml.evaluation import State, evaluate
from symbio.simulation.delays import History
from symbio.simulation.document import to_sbml
from symbio.simulation.equations import FAST, SPEED, Equations, multiplier_of
from symbio.simulation.isolation import NO_SIMULATOR, UndeterminedError

Array = NDArray[np.float64]
NO_KINETICS = "the pathway has no kinetics"
_INSTANT = 1e-12
_NOTHING = 1e-30
_FIRST_PATIENCE = 20_000
"""The steps after which to look whether the solver is stuck, before it gets all that are allowed."""
_OPTIONS = {
    "RANDOM_SEED": 0,  # it breaks ties between simultaneous events
    "ROADRUNNER_DISABLE_PYTHON_DYNAMIC_PROPERTIES": True,
    "PYTHON_ENABLE_NAMED_MATRIX": False,
    # This saves a third of the compiling, and leaves it to `Model` to reset values and to scale tolerances.
    "LOADSBMLOPTIONS_MUTABLE_INITIAL_CONDITIONS": False,
}
_FAILURES = {
    "CONV_FAILURE": "its steps did not converge",
    "ERR_FAILURE": "it could not keep to its tolerance",
    "LSETUP_FAIL": "its linear equations have no solution",
}
T = TypeVar("T")


class SolverError(UndeterminedError):
    """Other tolerances may succeed."""


class TooManyStepsError(SolverError):
    pass


class Model:
    """Values are concentrations in the model's own units, in the order of the pathway's species."""

    def __init__(self, pathway: Pathway, multiplied: Collection[str] = (), amounts: bool = False) -> None:
        try:
            import roadrunner  # only the child needs it
        except ImportError:
            raise UndeterminedError(NO_SIMULATOR) from None

        np.seterr(all="ignore")  # the process is this model's own
        self.pathway, self.ids = pathway, list(pathway.species_index)
        self.equations = equations = Equations(pathway, multiplied, amounts)
        self.source = equations.source
        ids = {name: f"v{place}" for place, name in enumerate((*equations.variables, *equations.definitions))}
        self._names = {key: name for name, key in ids.items()}
        self._selections = {name: f"[{key}]" if name in equations.diluted else key for name, key in ids.items()}
        roadrunner.Logger.disableLogging()
        for option, value in _OPTIONS.items():
            roadrunner.Config.setValue(getattr(roadrunner.Config, option), value)
        try:
            self._runner = cast(Any, roadrunner.RoadRunner(to_sbml(equations, ids)))
        except (RuntimeError, ValueError) as error:
            raise UndeterminedError(f"libRoadRunner cannot load the model ({self._plain(error)})") from None
        self._values = self._runner.model
        self._clock_and_events = roadrunner.SelectionRecord.TIME

        ruled = {self._names[key] for key in self._runner.getAssignmentRuleIds()}  # by algebraic rules too
        self._starts = {name: value for name, value in equations.variables.items() if name not in ruled}
        places = range(len(self._runner.getRatesOfChange()))
        self.state_variables = [self._names[self._values.getStateVectorId(place)] for place in places]
        self.select(equations.shown)
        self.restart()
        present = [value for value in np.abs(self.read()).tolist() if 0 < value < math.inf]
        self._scale = min(max(median(present), 1e-12), 1.0) if present else 1.0
        self._accuracy: tuple[float, float, int] | None = None
        self._patience = _FIRST_PATIENCE
        self._weights = np.array([self._weight(name) for name in self.state_variables])

    def _weight(self, name: str) -> float:
        """Return what a variable's absolute tolerance is a share of: its start, or else a concentration of 1."""
        value = abs(self.get(name))
        size = abs(self.equations.initial(self.equations.size(name))) or 1.0
        if name in self.equations.diluted:  # the solver holds its amount
            return size * (value if value > _NOTHING else 1.0)
        if value > _NOTHING:
            return value
        return size if name in self.source.species and self.source.is_amount(name) else 1.0

    def solve(self, action: Callable[[], T], tolerance: float, most_steps: int) -> T:
        """Return what an action gives at a relative tolerance. Where the solver stumbles, try others.

        The absolute tolerance follows the model's scale, for the sake of species that start at 0: a nanomolar model is
        solved as well as any.
        """
        absolute = tolerance * 1e-6
        ladder = [
            (tolerance, absolute * self._scale),
            (tolerance / 10, absolute),
            (1e-6 if tolerance < 1e-6 else 1e-8, 1e-12),
        ]
        while True:
            self._set_accuracy((*ladder[0], min(most_steps, self._patience)))
            try:
                return action()
            except SolverError as error:
                too_long = isinstance(error, TooManyStepsError)
                if too_long and self._patience < most_steps and not self._is_stuck():
                    self._patience = most_steps
                    continue
                del ladder[0]
                if not ladder or (too_long and (len(ladder) < 2 or self._scale > 1e-3)):
                    raise

    def _is_stuck(self) -> bool:
        """Whether the solver's steps are far too short to move the clock, as at a singularity."""
        now = self._statistics()
        return bool(now) and now["current_time"] + 1000 * now["current_step"] == now["current_time"]

    def _statistics(self) -> dict[str, Any]:
        """Before 2.12, which needs macOS 15, libRoadRunner gives none. A hopeless run then ends later."""
        return dict(getattr(self._runner.getIntegrator(), "getStatistics", dict)())

    def _set_accuracy(self, accuracy: tuple[float, float, int]) -> None:
        if accuracy != self._accuracy:
            self._accuracy = accuracy
            relative, absolute, most_steps = accuracy
            integrator = self._runner.getIntegrator()
            integrator.setValue("relative_tolerance", relative)
            integrator.setValue("absolute_tolerance", (absolute * self._weights).tolist() or absolute)
            integrator.setValue("maximum_num_steps", most_steps)

    def get(self, name: str) -> float:
        """Return what a name in the equations stands for now."""
        return self._values.getValue(self._selections[name])

    def put(self, values: Mapping[str, float]) -> None:
        for name, value in values.items():
            self._values.setValue(self._selections[name], value)

    def _restore(self, values: Mapping[str, float]) -> None:
        """A change of size changes the concentrations in a compartment, and rules can make sizes depend on those."""
        self.put(values)
        diluted = self.equations.diluted
        for _ in set(diluted.values()):
            self.put({name: value for name, value in values.items() if name in diluted})

    def select(self, names: Sequence[str]) -> None:
        """Choose the columns that `integrate` returns."""
        self._runner.timeCourseSelections = [self._selections[name] for name in names]

    def read(self) -> Array:
        return np.array([self.get(name) for name in self.equations.shown])

    def restart(self, starts: Mapping[str, float] | None = None) -> None:
        """Go back to time 0, with some initial values changed, and with them the initial assignments that use them."""
        self._set_time(0.0)
        self._restore(self._starts)
        if self.equations.events:
            self._runner.reset(self._clock_and_events)
        self._history = History(self.equations.delayed.values())
        if starts:
            kept, changed = {key: self.get(key) for key in self.equations.diluted if key in self._starts}, {}
            for key, value in starts.items():
                self.set(key, value)
                changed[key] = self.get(key)
            self._restore(kept | self.equations.following(changed) | changed)

    def _set_time(self, time: float) -> None:
        self._time = time
        self._values.setTime(time)

    def set(self, key: str, value: float) -> None:
        if key not in self._starts:
            raise UndeterminedError("a rule sets its value, so it cannot be changed")
        now = State({}, lambda name: self.get(name) if name in self._selections else self.equations.initial(name))
        self.put({key: float(evaluate(self.equations.in_formulas(key, value), now))})

    def multiply_rate(self, reaction: str, fold: float) -> None:
        """Multiply the whole rate of one of the `multiplied` reactions from now on."""
        self.put({multiplier_of(reaction): fold})

    def run(self, spans: Sequence[float] | Array) -> Array:
        """Advance by the last of the ascending `spans` of time. Return a row for now, and one after each span."""
        times = [self._time, *(self._time + float(span) for span in spans)]
        if SPEED in self._starts and not self._time:  # the fast reactions get an instant in which nothing else moves
            self.put({SPEED: FAST / _INSTANT})
            self.integrate([0.0, _INSTANT])
            self.put({SPEED: FAST})
            self._set_time(0.0)
        rows = self._history.run(self, times) if self.equations.delayed else self.integrate(times)
        self._time = times[-1]
        return rows

    def integrate(self, times: list[float]) -> Array:
        try:
            return np.array(self._runner.simulate(times=times))
        except (RuntimeError, ValueError) as error:
            if "TOO_MUCH_WORK" in str(error):
                raise TooManyStepsError("the solver failed (it took too many steps)") from None
            cause = next((cause for code, cause in _FAILURES.items() if code in str(error)), self._plain(error))
            raise SolverError(f"the solver failed ({cause})") from None

    def steps(self) -> int:
        """Return how many steps the solver has taken so far."""
        return self._statistics().get("num_steps", 0)

    def keeps(self, key: str, value: float, first_row: Array) -> bool:
        """Whether a run began from the value that was set. An event at that moment can overwrite it."""
        return SPEED in self._starts or math.isclose(first_row[self.pathway.species_index[key]], value, rel_tol=1e-6)

    def bookmark(self, start: Callable[[], object], replay: Callable[[], object]) -> Callable[[], None]:
        """Return a function that comes back to this moment. Events leave hidden state, so those models `replay`."""
        saved = {name: self.get(name) for name in self._starts}
        time = self._time if self.equations.reads_time else 0.0  # far from 0, the clock is too coarse for fast changes

        def come_back() -> None:
            if self.equations.events:
                start()
                replay()
            else:
                self._set_time(time)
                self._restore(saved)

        return come_back

    def jacobian(self, names: Sequence[str]) -> Array:
        """Return how the rate of change of each of these `state_variables` depends on each, by central differences."""
        places = [self.state_variables.index(name) for name in names]
        columns = []
        for name in names:
            key = self._selections[name].strip("[]")  # as the solver holds it
            step = 1e-5 * abs(value := self._values.getValue(key)) or 1e-12
            above, below = self._rates_at(key, (value + step, value - step))
            columns.append((above - below)[places] / (2 * step))
        return np.array(columns).T

    def turning(self, span: tuple[float, float]) -> list[str]:
        """Return the species over whose span of factors some present rate of change turns back, as across a pole."""
        found, now = [], self._runner.getRatesOfChange()
        for name in self._starts.keys() & self.ids:
            value = self.get(name)
            low, high = self._rates_at(self._selections[name], [value * factor for factor in span])
            if ((low - now) * (high - now) > (0.01 * now) ** 2).any():
                found.append(name)
        return found

    def _rates_at(self, key: str, values: Sequence[float]) -> list[Array]:
        own, rates = self._values.getValue(key), []
        for value in values:
            self._values.setValue(key, value)
            rates.append(self._runner.getRatesOfChange())
        self._values.setValue(key, own)
        return rates

    def _plain(self, error: Exception) -> str:
        """Return libRoadRunner's message in the model's names, and without its place in the C++ source."""
        message = re.split(r",? at \w[^(]*::|; In |\s+While roadrunner|, define ", str(error))[0]
        message = re.sub(r"\bv\d+\b", lambda found: self._names.get(found[0], found[0]), message)
        return " ".join(message.split()).rstrip(".")[:200]
