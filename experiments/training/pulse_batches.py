"""Turn simulated courses into experiments as people run them, and pack those into batches to learn from."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from experiments.training.pulse_corpus import GRID, MOST_SPECIES, Model
from experiments.training.pulse_synthetic import courses, rewire
from symbio.learned import stacked
from symbio.linear_response.forecast.features import ROLES, Wiring, describe, likely_sources
from symbio.linear_response.forecast.network import FEWEST_TIMES
from symbio.linear_response.structure import Floats
from symbio.pathway import Pathway

NODES = MOST_SPECIES
"""A row of a batch holds several pathways, with up to this many species and as many reactions in all."""
PATHWAYS = 16
MEASURED_WEIGHT = 0.15


@dataclass
class Prepared:
    wiring: Wiring
    responses: np.ndarray
    """[pulsed species, draw, delay, species]"""

    @classmethod
    def of(cls, pathway: Pathway, seed: int) -> Prepared:
        wiring = Wiring.of(pathway, seed)
        responses = wiring.responses(np.eye(len(pathway.species))[None])
        return cls(wiring, np.ascontiguousarray(responses.transpose(3, 0, 1, 2), np.float32))


@dataclass
class Example:
    wiring: Wiring
    names: dict[str, tuple[str, ...]]
    features: dict[str, np.ndarray]
    measured: np.ndarray
    truth: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, prepared: Prepared, times: Floats, changes: Floats, stimulus: int | None, truth: Floats) -> Example:
        draws = prepared.responses.shape[1]
        responses = prepared.responses[likely_sources(changes, stimulus, draws), np.arange(draws)]
        features = describe(prepared.wiring, responses, times, changes, stimulus)
        counted = np.isfinite(truth) & (np.diff(times, prepend=0) > 0)
        hidden = counted & ~features["species"]["measured"][:, None]
        weight = hidden / max(hidden.sum(), 8) + MEASURED_WEIGHT * (counted & ~hidden) / max(counted.sum() / 2, 1)
        names = {group: tuple(named) for group, named in features.items()}
        arrays = {group: stacked(named) for group, named in features.items()}
        return cls(prepared.wiring, names, arrays, features["species"]["measured"], np.where(counted, truth, 0), weight)


def draw_times(random: np.random.Generator, length: int) -> Floats:
    """Draw sampling times: doubling, even or irregular, and mostly around the widest response."""
    count = length if random.random() < (0.85 if length == FEWEST_TIMES else 0.3) else random.integers(1, length + 1)
    count = max(count, FEWEST_TIMES + 1) if length > FEWEST_TIMES else count
    design = random.random()
    if design < (0.7 if length == FEWEST_TIMES else 0.25):
        times = (2.0 if count <= 6 else 1.5) ** np.arange(1 - count, 1)
    elif design < 0.85:
        times = np.arange(1, count + 1) / count
    else:
        times = random.lognormal(np.arange(count) * random.uniform(0, 0.5), 0.7).cumsum()
        times /= times[-1]
    aimed = random.random() < (0.65 if length == FEWEST_TIMES else 0.2)
    end = 2 * (random.lognormal(0, 0.2) if aimed else random.lognormal(0.25 * count**0.7, 1.4))
    return (times * np.clip(end, 0.3, GRID[-1]))[np.minimum(np.arange(length), count - 1)]


def read_at(course: Floats, times: Floats) -> Floats:
    place = np.interp(np.log(times), np.log(GRID), np.arange(len(GRID)))
    left = np.minimum(place.astype(int), len(GRID) - 2)
    return course[:, left] + (place - left) * (course[:, left + 1] - course[:, left])


def draw_experiment(
    random: np.random.Generator, course: Floats, stimulus: int, length: int
) -> tuple[Floats, Floats, int | None, Floats]:
    """Return times, measured changes, the named stimulus and the truth."""
    times = draw_times(random, length)
    named = None if stimulus < 0 or random.random() < 0.12 else stimulus
    if named is None and random.random() < 0.3:
        late = times[0] * random.uniform(0.3, 1.5)
        truth = read_at(course, times + late) - read_at(course, np.array([late]))
    else:
        truth = read_at(course, times)
    plain = random.random() < (0.7 if length == FEWEST_TIMES else 0.25)
    seen = random.random(len(course)) < (random.uniform(0.35, 0.6) if plain else random.uniform(0.05, 0.95))
    if stimulus >= 0:
        seen[stimulus] = plain or random.random() < 0.6
    noise = (
        random.uniform(0.02, 0.04)
        if plain
        else 0.08 * random.lognormal(0, 0.9) * random.lognormal(0, 0.3, (len(course), 1))
    )
    errors = random.normal(size=(len(course), length + 1)) * noise
    changes = truth + errors[:, 1:] - errors[:, :1] * (plain or random.random() < 0.7)
    changes[~seen] = np.nan
    if not plain and random.random() < 0.5:
        # Values go missing at random, some times more than others, and some series end early.
        missing = random.random(changes.shape) < random.uniform(0, 0.8) * random.random(length) ** 0.5
        changes[missing | (np.arange(length) > length * random.uniform(0.3, 3, (len(course), 1)))] = np.nan
    return times, changes[:, np.searchsorted(times, times)], named, truth


class Source:
    """Endless examples from the given models: their own courses, and courses under drawn kinetics."""

    def __init__(self, models: Sequence[Model], prepared: Mapping[str, list[Prepared]], seed: int) -> None:
        self.random, self.models, self.prepared = np.random.default_rng(seed), models, prepared
        family_sizes = Counter(model.family for model in models)
        shares = np.array([family_sizes[model.family] ** -0.8 for model in models])
        sizes = np.array([sum(not one.fixed for one in model.pathway.species) for model in models])
        shares *= np.minimum(sizes / 12, 1) ** 2 * np.minimum(50 / np.maximum(sizes, 1), 1)
        self.course_shares = [np.cumsum((1 + 2 * m.original) * (0.4 + 0.6 * m.steady)) for m in models]
        worth = np.array([one.max(initial=0) for one in self.course_shares])
        self.wiring_shares, self.real_shares = shares.cumsum(), (shares * np.minimum(worth, 150)).cumsum()
        self.recent: deque[tuple[Prepared, int, Floats]] = deque(maxlen=3000)
        self.owed = 150.0

    def _choose(self, shares: Floats) -> int:
        return int(np.searchsorted(shares, self.random.random() * shares[-1]))

    def real(self) -> tuple[Prepared, int, Floats]:
        number = self._choose(self.real_shares)
        model, course = self.models[number], self._choose(self.course_shares[number])
        variants = self.prepared[model.pathway.name]
        return variants[self.random.integers(len(variants))], model.stimuli[course], model.course(course)

    def synthetic(self, uses: int = 8) -> tuple[Prepared, int, Floats]:
        self.owed += 1 / uses
        while self.owed > 0:
            pathway = rewire(self.models[self._choose(self.wiring_shares)].pathway, self.random)
            try:
                found = [*courses(pathway, self.random), *courses(pathway, self.random)]
                if found:
                    prepared = Prepared.of(pathway, int(self.random.integers(2**31)))
                    self.recent.extend((prepared, *one) for one in found)
            except np.linalg.LinAlgError:
                continue
            self.owed -= len(found)
        return self.recent[self.random.integers(len(self.recent))]

    def examples(self, length: int, real_share: float) -> Iterator[Example]:
        while True:
            prepared, stimulus, course = self.real() if self.random.random() < real_share else self.synthetic()
            yield Example.of(prepared, *draw_experiment(self.random, course, stimulus, length))


def pack(examples: Iterable[Example], rows: int) -> tuple[dict[str, np.ndarray], list[tuple[int, slice]]]:
    """Fill the rows of one batch until four examples have not fitted. Return it, and each example's row and species."""
    batch: dict[str, np.ndarray] = {}
    used, places, arcs, misses = np.zeros((rows, 3), int), [], [], 0
    for example in examples:
        wiring, features = example.wiring, example.features
        sizes = np.array([len(features["species"]), len(features["reactions"]), 1])
        fits = (used + sizes <= (NODES, NODES, PATHWAYS)).all(1)
        row = int(fits.argmax())
        if not fits[row]:
            misses += 1
            if misses == 4:
                break
            continue
        species, reactions, slot = (slice(a, a + b) for a, b in zip(used[row], sizes, strict=True))
        used[row] += sizes
        for name, place, values in (
            ("species", species, features["species"]),
            ("courses", species, features["courses"]),
            ("truth", species, example.truth),
            ("weight", species, example.weight),
            ("species_slot", species, np.column_stack([np.full(sizes[0], slot.stop), example.measured])),
            ("reactions", reactions, features["reactions"]),
            ("reaction_slot", reactions, np.full((sizes[1], 2), (slot.stop, 1))),
            ("times", slot, features["times"][None]),
        ):
            if name not in batch:
                batch[name] = np.zeros((rows, PATHWAYS if name == "times" else NODES, *values.shape[1:]), np.float32)
            batch[name][row, place] = values
        s, r = wiring.arc_species + species.start, wiring.arc_reaction + reactions.start
        ends = ((row * NODES + np.array([s, r])) * ROLES + wiring.arc_role) * NODES + np.array([r, s])
        arcs.append((ends, np.array([wiring.to_species, wiring.to_reaction], np.float32)))
        places.append((row, species))
    batch["arc_places"], batch["arc_weights"] = (np.hstack(column) for column in zip(*arcs, strict=True))
    return batch, places
