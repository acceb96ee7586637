"""Simulate pulses in the public BioModels, with their own and with scattered parameters, to learn from.

python -m experiments.training.pulse_corpus OUT.pickle.xz
"""

import csv
import lzma
import multiprocessing
import pickle
import re
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from numpy.random import Generator

from experiments.data import PUBLIC
from experiments.training.pulse_cases import MOVED, read_cases
from symbio.errors import SymbioError
from symbio.linear_response.structure import Floats
from symbio.pathway import Pathway, load

GRID = 2.0 ** (np.arange(-10, 13) / 2)
"""The times of a stored course, as multiples of the first time at which the most species have moved."""
SEARCH = 2.0 ** (np.arange(-34, 32) / 2)
QUANTUM = 1 / 200
UNDEFINED = -32000
LARGEST = 12.0
MOST_SPECIES, MOST_REACTIONS = 128, 128
SCATTERS = (0, *(0.5, 0.9, 1.3, 1.8) * 12)
EXPONENT = re.compile(r"(^|_)([nhm]\d?|nh|n_\w+)$|hill", re.IGNORECASE)
SECONDS_PER_MODEL = 2
State = dict[str, float]
Course = tuple[int, bool, bool, Floats]
"""One entry of each of a Model's arrays."""


@dataclass
class Model:
    pathway: Pathway
    family: str
    stimuli: np.ndarray
    """For each course, the species that was changed, or -1 for a parameter."""
    steady: np.ndarray
    """Whether the course starts from a steady state. If not, its changes are against an undisturbed run."""
    original: np.ndarray
    """Whether it has the model's own parameters."""
    courses: np.ndarray
    """[course, species, GRID]: log fold changes, in QUANTUM, as differences along time."""

    def course(self, number: int) -> Floats:
        steps = self.courses[number]
        return np.where(steps[:, :1] == UNDEFINED, np.nan, steps.cumsum(1) * QUANTUM)


def draw_fold(random: Generator) -> float:
    """Draw the log of a stimulus: mostly a rise, of a few fold."""
    size = np.clip(random.lognormal(0.45, random.choice([0.1, 0.6])), 0.3, 4.5)
    return size if random.random() < 0.9 else -size


def around_widest_response(changes: Floats, stimulus: int) -> Floats | None:
    """Cut [species, SEARCH] down to GRID. Return None if hardly anything moves."""
    moved = np.abs(np.nan_to_num(changes)) > MOVED
    if stimulus >= 0:
        moved[stimulus] = False
    counts = moved.sum(0)[int((GRID < 1).sum()) : -4]
    columns = np.minimum(counts.argmax() + np.arange(len(GRID)), len(SEARCH) - 1)
    return changes[:, columns].clip(-LARGEST, LARGEST) if counts.max() >= 2 else None


class Simulator:
    def __init__(self, document: str, pathway: Pathway) -> None:
        import libsbml
        import roadrunner

        roadrunner.Logger.setLevel(roadrunner.Logger.LOG_FATAL)
        parsed, promote = libsbml.readSBMLFromString(document), libsbml.ConversionProperties()
        promote.addOption("promoteLocalParameters", True)
        parsed.convert(promote)
        model = parsed.getModel()
        model.getListOfEvents().clear()
        ruled = {rule.getVariable() for rule in model.getListOfRules()}
        self.parameters = [
            p.getId() for p in model.getListOfParameters() if p.getId() not in ruled and not EXPONENT.search(p.getId())
        ]
        self.settable = [row for row, one in enumerate(pathway.species) if not model.getAssignmentRule(one.id)]
        self.runner: Any = roadrunner.RoadRunner(libsbml.writeSBMLToString(parsed))
        self.runner.integrator.relative_tolerance = 1e-5
        self.runner.integrator.maximum_num_steps = 1500
        self.runner.timeCourseSelections = [f"[{one.id}]" for one in pathway.species]
        self.ids = [one.id for one in pathway.species]
        self.variables = list({*(self.ids[row] for row in self.settable), *self.runner.getRateRuleIds()})
        self.fixed = np.array([one.fixed for one in pathway.species])

    def scatter(self, spread: float, random: Generator) -> State:
        self.runner.resetAll()
        for name in (*self.parameters, *(self.ids[row] for row in self.settable)) if spread else ():
            self.runner[name] *= random.lognormal(0, spread)
        sizes = np.abs(self.runner.model.getFloatingSpeciesAmounts())
        self.runner.integrator.absolute_tolerance = 1e-13 * min(sizes.max(initial=0) or 1, 1)
        return self.state()

    def state(self) -> State:
        return {name: self.runner[name] for name in self.variables}

    def run(self, state: State, times: Floats) -> Floats:
        for name, value in state.items():
            self.runner[name] = value
        self.runner.model.setTime(0)
        return np.array(self.runner.simulate(times=[0, *times])).T

    def settle(self, start: State) -> State | None:
        """Return a state in which most species are present and still, or None."""
        with suppress(RuntimeError):
            for end in (1e3, 1e4, 1e5, 1e6):
                levels = self.run(start, end * np.array([0.01, 0.1, 0.3, 0.5, 0.63, 0.8, 1]))[~self.fixed]
                still = np.ptp(levels[:, 4:], axis=1) < 1e-3 * levels[:, -1]
                gone = levels[:, -1] <= 1e-9 * levels.max(1)
                if (still | gone).mean() > (0.999 if end < 1e6 else 0.75):
                    return self.state() if (still & ~gone).sum() >= 4 else None
        return None

    def pulses(self, state: State, age: float | None, count: int, random: Generator) -> Iterator[tuple[int, Floats]]:
        """Yield a stimulus and its course, for up to `count` stimuli. A steady state has no age."""
        control = self._control(state, age)
        present = control[:, 0] > 1e-12 * np.abs(control[:, 0]).max()
        usable = present & (control > 0).all(1)
        if age is None:
            usable &= np.abs(np.log(control[:, -1] / control[:, 0])) < 0.5
        stimuli = [row for row in self.settable if usable[row] and (not self.fixed[row] or random.random() < 0.4)]
        for stimulus in random.permutation([*stimuli, *[-1] * bool(self.parameters)])[:count]:
            name = self.ids[stimulus] if stimulus >= 0 else random.choice(self.parameters)
            before = state.get(name, self.runner[name])
            with suppress(RuntimeError):
                raised = self.run(state | {name: before * np.exp(draw_fold(random))}, SEARCH[: control.shape[1] - 1])
                changes = np.log(np.maximum(raised / control, 1e-9))[:, 1:]
                changes = np.pad(changes, ((0, 0), (0, len(SEARCH) - changes.shape[1])), "edge")
                changes[~usable | self.fixed & (np.arange(len(usable)) != stimulus)] = np.nan
                course = around_widest_response(changes, stimulus)
                if course is not None and np.isfinite(course[:, 0]).sum() >= 4:
                    yield stimulus, course
            self.runner[name] = before

    def _control(self, state: State, age: float | None) -> Floats:
        """Run undisturbed; away from a steady state, only for as long as most species stay near where they began."""
        if age is None:
            return self.run(state, SEARCH)
        control = self.run(state, SEARCH[: np.searchsorted(SEARCH, 30 * age)])
        drift = np.abs(np.log(control / control[:, :1]))[~self.fixed]
        far = np.nanmean(drift > 1, axis=0) > 0.5
        return control[:, : far.argmax() + 2] if far.any() else control


def simulate(document: str, pathway: Pathway, seed: int) -> Iterator[Course]:
    random, simulator = np.random.default_rng(seed), Simulator(document, pathway)
    found = 0
    for spread in SCATTERS:
        with suppress(RuntimeError), np.errstate(all="ignore"):
            start = simulator.scatter(spread, random)
            state, age = simulator.settle(start), None
            steady = state is not None
            if state is None:
                if found > 80:
                    continue
                age = 10 ** random.uniform(0, 3)
                simulator.run(start, age * np.array([0.1, 0.5, 1]))
                state = simulator.state()
            for stimulus, course in simulator.pulses(state, age, 40 if steady and not spread else 8, random):
                found += 1
                yield stimulus, steady, not spread, course


def _send_courses(pipe: Connection, document: str, pathway: Pathway, seed: int) -> None:
    signal.setitimer(signal.ITIMER_PROF, SECONDS_PER_MODEL)
    with suppress(RuntimeError):
        for course in simulate(document, pathway, seed):
            pipe.send(course)


def simulate_apart(document: str, pathway: Pathway, seed: int) -> list[Course]:
    """Simulate in another process, as some models hang or crash, and keep what it found in time."""
    receive, send = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=_send_courses, args=(send, document, pathway, seed))
    child.start()
    send.close()
    courses = []
    with suppress(EOFError, OSError):
        while True:
            courses.append(receive.recv())
    child.join()
    return courses


def pack(pathway: Pathway, family: str, courses: Sequence[Course]) -> Model:
    stimuli, steady, original = (np.array([course[k] for course in courses], int) for k in range(3))
    changes = np.reshape([course[3] for course in courses], (-1, len(pathway.species), len(GRID)))
    steps = np.diff(np.round(np.nan_to_num(changes) / QUANTUM), axis=2, prepend=0)
    steps[np.isnan(changes).any(2)] = UNDEFINED
    bare = tuple(replace(s, name="", annotations=(), currency=s.id in pathway.currency) for s in pathway.species)
    pathway = Pathway(pathway.name, bare, pathway.reactions)
    return Model(pathway, family, stimuli, steady, original, steps.astype(np.int16))


def read_corpus(path: str) -> list[Model]:
    with lzma.open(path) as file:
        return [Model(**fields) for fields in pickle.load(file)]


def main(path: str) -> None:
    import roadrunner  # noqa: F401  Loaded once here, not in every child.

    folder, models = PUBLIC / "biomodels", []
    as_benchmarked = {case["name"].split(".")[0]: case["pathway"] for case in read_cases()}
    with (folder / "families.tsv").open() as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    for seed, row in enumerate(rows):
        with suppress(SymbioError):
            read = load(folder / f"{row['model']}.xml.gz", details=False)
            pathway = replace(as_benchmarked.get(row["model"], read), name=row["model"])
            if read.sbml and 4 <= len(pathway.species) <= MOST_SPECIES and 2 < len(pathway.reactions) <= MOST_REACTIONS:
                models.append(pack(pathway, row["family"], simulate_apart(read.sbml, pathway, seed)))
                print(row["model"], len(models[-1].steady), int(models[-1].steady.sum()), flush=True)
    with lzma.open(path, "wb", preset=2) as file:
        pickle.dump([vars(model) for model in models], file)


if __name__ == "__main__":
    main(sys.argv[1])
