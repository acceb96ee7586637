"""A compiled model. It can hang or crash its process, so it is only made inside `isolated`."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from symbio.pathway import Pathway
from symbio.pathway.sbml.evaluation import State
from symbio.pathway.sbml.mathml import names_in
from symbio.pathway.sbml.source import Source
from symbio.simulation import document
from symbio.simulation.delays import Delays
from symbio.simulation.isolation import NO_SIMULATOR, UndeterminedError
from symbio.simulation.terms import add_term_multipliers

Array = NDArray[np.float64]
NO_KINETICS = "the pathway has no kinetics"
_INSTANT = 1e-12
_OPTIONS = {
    "RANDOM_SEED": 0,  # it breaks ties between simultaneous events
    "ROADRUNNER_DISABLE_PYTHON_DYNAMIC_PROPERTIES": True,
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

        self.pathway = pathway
        self.source = source = Source.of(pathway)
        root = document.bare_copy(source)
        document.fill_unread_parameters(root)
        document.add_multipliers(root, set(multiplied))
        if set(multiplied) - source.reactions.keys():
            add_term_multipliers(root, source, pathway, set(multiplied))
        self.has_fast_reactions = document.speed_up_fast_reactions(root)
        self.delays = Delays(root) if document.uses_symbol(root, "delay") else None
        self.has_events = root.find("model/listOfEvents/event") is not None
        self.reads_time = document.uses_symbol(root, "time")
        roadrunner.Logger.disableLogging()
        for option, value in _OPTIONS.items():
            roadrunner.Config.setValue(getattr(roadrunner.Config, option), value)
        try:
            self.runner = roadrunner.RoadRunner(document.as_text(root))
        except (RuntimeError, ValueError) as error:
            raise UndeterminedError(f"libRoadRunner cannot load the model ({_plain(error)})") from None
        self.values: Any = self.runner.model
        self.ids = [species.id for species in pathway.species]
        self.selections = [key if amounts or not self.has_volume(key) else f"[{key}]" for key in self.ids]
        self.runner.timeCourseSelections = self.selections
        self.time = 0.0
        present = [value for value in np.abs(self.read()) if 0 < value < math.inf]
        self._scale = float(np.clip(np.median(present), 1e-12, 1)) if present else 1.0
        self._accuracy: tuple[float, float, int] | None = None

    def has_volume(self, key: str) -> bool:
        if key not in self.source.species:
            return False
        compartment = self.source.compartments.get(self.source.species[key].get("compartment", ""))
        return compartment is not None and self.source.number(compartment, "spatialDimensions", 3) != 0

    def solve(self, action: Callable[[], T], tolerance: float, most_steps: int) -> T:
        """Return what an action gives at a relative tolerance. Where the solver stumbles, try others.

        libRoadRunner multiplies the absolute tolerance by each species' start. For a species that starts at 0 it does
        not, so the tolerance here also follows the model's scale: a nanomolar model is solved as well as any.
        """
        absolute = tolerance * 1e-6
        ladder = [
            (tolerance, absolute * self._scale),
            (tolerance / 10, absolute),
            (1e-6 if tolerance < 1e-6 else 1e-8, 1e-12),
        ]
        while True:
            self._set_accuracy((*ladder.pop(0), most_steps))
            try:
                return action()
            except SolverError as error:
                if not ladder or (isinstance(error, TooManyStepsError) and (len(ladder) < 2 or self._scale > 1e-3)):
                    raise

    def _set_accuracy(self, accuracy: tuple[float, float, int]) -> None:
        if accuracy != self._accuracy:
            self.restart()
            settings = ("relative_tolerance", "absolute_tolerance", "maximum_num_steps")
            for setting, value in zip(settings, accuracy, strict=True):
                self.runner.integrator.setValue(setting, value)
            self._accuracy = accuracy

    def read(self) -> Array:
        return np.array([self.values.getValue(selection) for selection in self.selections])

    def restart(self, starts: Mapping[str, float] | None = None) -> None:
        """Go back to time 0, with some initial values changed, and with them the initial assignments that use them."""
        self.runner.resetAll()
        self.time = 0.0
        if self.delays:
            self.delays.forget()
        if not starts:
            return
        for key, value in starts.items():
            self.set(key, value)
        if followers := {follower for key in starts for follower in self._followers(key)} - starts.keys():
            state = State(self.source.start, lambda name: np.float64(math.nan))
            state.update({key: np.float64(self.values.getValue(self._symbol(key))) for key in starts})
            for key in sorted(followers, key=lambda key: (key not in self.source.compartments, key)):
                with np.errstate(all="ignore"):
                    self.values.setValue(self._symbol(key), float(state[key]))

    def set(self, key: str, value: float) -> None:
        if key in self.source.assignment_rules:
            raise UndeterminedError("a rule sets its value, so it cannot be changed")
        selection = self.selections[self.pathway.species_index[key]]
        try:
            self.values.setValue(selection, value)
        except RuntimeError as error:
            raise UndeterminedError(f"it cannot be changed ({_plain(error)})") from None
        if not math.isclose(self.values.getValue(selection), value, rel_tol=1e-9):
            raise UndeterminedError("the change did not take effect")

    def multiply_rate(self, reaction: str, fold: float) -> None:
        """Multiply a reaction's whole rate from now on. The model needs a multiplier for it."""
        multiplier = document.multiplier_of(reaction)
        witness = reaction if reaction in self.source.reactions else multiplier
        before = self.values.getValue(witness)
        self.values.setValue(multiplier, fold)
        if math.isfinite(before) and not math.isclose(self.values.getValue(witness), fold * before, rel_tol=1e-9):
            raise UndeterminedError("the change of its rate did not take effect")

    def run(self, spans: Sequence[float] | Array) -> Array:
        """Advance by the last of the ascending `spans` of time. Return a row for now, and one after each span."""
        times = [self.time, *(self.time + float(span) for span in spans)]
        try:
            if self.has_fast_reactions and not self.time:
                self._equilibrate()
            if self.delays:
                rows = self.delays.run(self.runner, self.selections, times)
            else:
                rows = np.array(self.runner.simulate(times=times))
        except (RuntimeError, ValueError) as error:
            raise _solver_error(error) from None
        self.time = times[-1]
        return rows

    def keeps(self, key: str, value: float, first_row: Array) -> bool:
        """Whether a run began from the value that was set. An event at that moment can overwrite it."""
        found = first_row[self.pathway.species_index[key]]
        return self.has_fast_reactions or math.isclose(found, value, rel_tol=1e-6)

    def _equilibrate(self) -> None:
        """Give the fast reactions an instant in which nothing else moves."""
        self.values.setValue(document.SPEED, document.FAST / _INSTANT)
        self.runner.oneStep(0, _INSTANT)
        self.values.setValue(document.SPEED, document.FAST)
        self.values.setTime(0)

    def bookmark(self, start: Callable[[], object], replay: Callable[[], object]) -> Callable[[], None]:
        """Return a function that comes back to this moment. Events leave hidden state, so those models `replay`."""
        sizes_first = sorted(self.state_variables, key=lambda key: key not in self.source.compartments)
        saved = {key: self.values.getValue(key) for key in sizes_first}
        time = self.time if self.reads_time else 0.0  # far from 0, the clock is too coarse for fast changes

        def come_back() -> None:
            start()
            if self.has_events:
                replay()
                return
            self.time = time
            self.values.setTime(time)
            for key, value in saved.items():
                self.values.setValue(key, value)

        return come_back

    @cached_property
    def state_variables(self) -> list[str]:
        """What the solver integrates, in its order."""
        return [self.values.getStateVectorId(place) for place in range(len(self.runner.getRatesOfChange()))]

    def jacobian(self, keys: Sequence[str]) -> Array:
        """Return how the rate of change of each variable depends on each, by central differences."""
        places = [self.state_variables.index(key) for key in keys]
        columns = []
        for key in keys:
            value = self.values.getValue(key)
            step = 1e-5 * abs(value) or 1e-12
            rates = []
            for moved in (value + step, value - step):
                self.values.setValue(key, moved)
                rates.append(self.runner.getRatesOfChange())
            self.values.setValue(key, value)
            columns.append((rates[0] - rates[1])[places] / (2 * step))
        return np.array(columns).T

    def _symbol(self, key: str) -> str:
        """Return the selection for what an id means in formulas."""
        return f"[{key}]" if key in self.source.species and not self.source.is_amount(key) else key

    def _followers(self, key: str) -> list[str]:
        """Return the variables and constants whose initial value is worked out from that of `key`."""
        reached, stack = {key: None}, [key]
        while stack:
            new = [user for user in self._users.get(stack.pop(), ()) if user not in reached]
            reached |= dict.fromkeys(new)
            stack += new
        return [name for name in reached if name != key and name not in self.source.definitions]

    @cached_property
    def _users(self) -> dict[str, list[str]]:
        users: dict[str, list[str]] = {}
        for key, formula in self.source.start.items() if self.source.initial_assignments else ():
            for name in names_in(formula):
                users.setdefault(name, []).append(key)
        return users


def _plain(error: Exception) -> str:
    """Return libRoadRunner's message without its place in the C++ source."""
    return " ".join(re.split(r",? at \w[^(]*::|; In |\s+While roadrunner|, define ", str(error))[0].split()).rstrip(
        "."
    )[:200]


def _solver_error(error: Exception) -> SolverError:
    if "TOO_MUCH_WORK" in str(error):
        return TooManyStepsError("the solver failed (it took too many steps)")
    causes = {"CONV_FAILURE": "its steps did not converge", "ERR_FAILURE": "it could not keep to its tolerance"}
    cause = next((cause for code, cause in causes.items() if code in str(error)), _plain(error))
    return SolverError(f"the solver failed ({cause})")
