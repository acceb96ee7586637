"""A compiled model. It can hang or crash its process, so it is only made inside `isolated`."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

import numpy as np
import roadrunner
from numpy.typing import NDArray

from symbio.pathway import Pathway
from symbio.pathway.sbml.evaluation import State
from symbio.pathway.sbml.mathml import names_in
from symbio.simulation import document
from symbio.simulation.isolation import UndeterminedError

Array = NDArray[np.float64]
NO_KINETICS = "the pathway has no kinetics"


class Model:
    """Values are concentrations in the model's own units, in the order of the pathway's species."""

    def __init__(self, pathway: Pathway, dials: Collection[str] = (), amounts: bool = False) -> None:
        self.pathway = pathway
        self.source = source = document.source_of(pathway)
        root = document.bare_copy(source)
        document.add_dials(root, dict.fromkeys(dials, 1.0))
        self.has_events = root.find("model/listOfEvents/event") is not None
        self.reads_time = any(symbol.get("definitionURL", "").endswith("/time") for symbol in root.iter("csymbol"))
        roadrunner.Logger.disableLogging()
        roadrunner.Config.setValue(roadrunner.Config.ROADRUNNER_DISABLE_PYTHON_DYNAMIC_PROPERTIES, True)
        roadrunner.Config.setValue(roadrunner.Config.RANDOM_SEED, 0)  # breaks ties between simultaneous events
        try:
            self.runner = roadrunner.RoadRunner(document.as_text(root))
        except (RuntimeError, ValueError) as error:
            raise UndeterminedError(f"libRoadRunner cannot load the model ({_plain(error)})") from None
        self.values = self.runner.model
        self.ids = [species.id for species in pathway.species]
        self.selections = [key if amounts or not self.has_volume(key) else f"[{key}]" for key in self.ids]
        self.runner.timeCourseSelections = self.selections
        self.time = 0.0
        self.notes: list[str] = []

    def has_volume(self, key: str) -> bool:
        if key not in self.source.species:
            return False
        compartment = self.source.compartments.get(self.source.species[key].get("compartment", ""))
        return compartment is not None and self.source.number(compartment, "spatialDimensions", 3) != 0

    def set_accuracy(self, relative: float, most_steps: int) -> None:
        """Set the tolerances. The absolute one follows each species' start, and the model's scale where that is 0."""
        self.restart()
        present = [value for value in np.abs(self.read()) if 0 < value < math.inf]
        scale = min(1.0, float(np.median(present))) if present else 1.0
        integrator = self.runner.integrator
        integrator.setValue("relative_tolerance", relative)
        integrator.setValue("absolute_tolerance", relative * 1e-6 * max(scale, 1e-12))
        integrator.setValue("maximum_num_steps", most_steps)

    def read(self) -> Array:
        return np.array([self.values.getValue(selection) for selection in self.selections])

    def restart(self, starts: Mapping[str, float] | None = None) -> None:
        """Go back to time 0, with some initial values changed, and with them the initial assignments that use them."""
        self.runner.resetAll()
        self.time = 0.0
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
        """Multiply a reaction's whole rate from now on. The model needs a dial for it."""
        if reaction not in self.source.rate_laws:
            raise UndeterminedError("it is a term of a differential equation, with no rate law of its own")
        before = self.values.getValue(reaction)
        self.values.setValue(document.dial_of(reaction), fold)
        if not math.isclose(self.values.getValue(reaction), fold * before, rel_tol=1e-9):
            raise UndeterminedError("the change of its rate did not take effect")

    def run(self, delays: Sequence[float] | Array) -> Array:
        """Advance by the last of the ascending `delays`. Return a row for now, and one after each delay."""
        times = [self.time, *(self.time + float(delay) for delay in delays)]
        try:
            rows = np.array(self.runner.simulate(times=times))
        except (RuntimeError, ValueError) as error:
            raise UndeterminedError(f"the solver failed ({_solver_failure(error)})") from None
        self.time = times[-1]
        return rows

    def bookmark(self, replay: Callable[[], object], restart: Callable[[], None]) -> Callable[[], object]:
        """Return a function that comes back to this moment: `replay` itself, where events leave hidden state."""
        if self.has_events:
            return replay
        changing = [*self.source.rate_rules, *self.values.getFloatingSpeciesIds()]
        free = [key for key in dict.fromkeys(changing) if key not in self.source.assignment_rules]
        free.sort(key=lambda key: key not in self.source.compartments)
        saved = {key: self.values.getValue(key) for key in free}
        time = self.time if self.reads_time else 0.0  # far from 0, the clock is too coarse for fast changes

        def come_back() -> None:
            restart()
            self.time = time
            self.values.setTime(time)
            for key, value in saved.items():
                self.values.setValue(key, value)

        return come_back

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
    return " ".join(re.split(r",? at \w[^(]*::|; In ", str(error))[0].split()).rstrip(".")[:200]


def _solver_failure(error: Exception) -> str:
    causes = {
        "TOO_MUCH_WORK": "it took too many steps",
        "CONV_FAILURE": "its steps did not converge",
        "ERR_FAILURE": "it could not keep to its tolerance",
    }
    return next((cause for code, cause in causes.items() if code in str(error)), _plain(error))
