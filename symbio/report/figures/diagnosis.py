"""The likeliest causes of measured changes, and the measurements around each."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from symbio.discretization import fold_levels
from symbio.perturbation import Cohort, Diagnosis
from symbio.presentation.diagnosis import Suspect, reading, suspects_of
from symbio.presentation.names import Names
from symbio.report import charts
from symbio.report.colours import BLUE, DOWN_TO_UP, FAINT, ORANGE, Scale, fold_scale
from symbio.report.plans import Chart, Detail, Frame, Map, Mark, Plan, first_of
from symbio.wording.phrases import percent

_MOST_CAUSES, _MOST_MAPS, _MOST_REACTIONS = 15, 5, 4
_CLEAR_Z = 2
_CAUSES = Scale("", ("less active", "more active", "neither"), (DOWN_TO_UP[0], DOWN_TO_UP[-1], FAINT))
_OUTCOMES = Scale(
    "", ("the likeliest cause", "another one", "none of these", "nothing changed"), (BLUE, "#a6d4ee", ORANGE, FAINT)
)


def diagnosis(result: Diagnosis, names: Names) -> Iterator[Plan]:
    best = list(islice(suspects_of(result, names), _MOST_CAUSES))
    rows = [(one.name, int(one.direction == "up"), one.probability) for one in best]
    rows += [("none of these", 2, result.p_other), ("nothing changed", 2, result.p_nothing)]
    lengths = [[chance if kind == part else 0.0 for _, kind, chance in rows] for part in range(3)]
    yield Chart(
        "candidates",
        "The likeliest causes",
        '"None of these" is a change that no single cause explains.',
        lambda: charts.bars([name for name, _, _ in rows], _CAUSES, lengths, "Probability of being the cause"),
    )
    if names.pathway:
        yield _map(result, best[:_MOST_MAPS], names)


def cohort(result: Cohort, names: Names) -> Iterator[Plan]:
    found = [(sample, one, next(suspects_of(one, names))) for sample, one in result.samples.items()]
    found = sorted(found, key=lambda row: -row[2].probability)[: charts.MOST_CELLS]
    shares = [
        (best.probability, max(1 - best.probability - one.p_other - one.p_nothing, 0), one.p_other, one.p_nothing)
        for _, one, best in found
    ]
    labels = [f"{sample}: {best.name}" for sample, _, best in found]
    yield Chart(
        "candidates",
        "The likeliest cause in each sample",
        first_of(len(found), len(result.samples), "samples with the clearest cause"),
        lambda: charts.bars(labels, _OUTCOMES, list(zip(*shares, strict=True)), "Probability"),
    )


def _map(result: Diagnosis, best: Sequence[Suspect], names: Names) -> Map:
    levels, folds = fold_levels(), result.kind == "folds"
    sides = Scale("Measured", ("down", "not clearly changed", "up"), DOWN_TO_UP[::3])

    def level(value: float) -> int:
        clear = result.kind == "hits" or abs(value) >= _CLEAR_Z
        return levels.level_of(value) if folds else 1 + int(math.copysign(clear, value))

    drawn = {
        key: value for key, value in result.measured.items() if names.pathway and key in names.pathway.species_index
    }
    marks = {key: Mark(level(value), "heavy", reading(result, key)) for key, value in drawn.items()}
    sizes = {key: math.tanh(abs(math.log(value) if folds else value / 4)) for key, value in drawn.items()}
    frames, details = list[Frame](), {}
    for rank, one in enumerate(best, 1):
        own, focus, key = dict(marks), {species: size / 5 for species, size in sizes.items()}, one.reactions[0]
        key = key if all(key != frame.key for frame in frames) else one.name
        for sign, side, clues in (("✓", "for", one.supporting), ("✗", "against", one.opposing)):
            for clue in (clue for clue in clues if clue.species in marks):
                own[clue.species], focus[clue.species] = marks[clue.species].signed(sign), 1
                place = f" It lies {clue.place.replace('side', 'on a side')}." if clue.place else ""
                details[clue.species, key] = Detail(f"This measurement speaks {side} {one.name}.{place}")
        how = "less" if one.direction == "down" else "more"
        title = f"{rank}. {one.name} {how} active (probability {percent(one.probability)})"
        reactions = dict.fromkeys(one.reactions[:_MOST_REACTIONS], "the candidate")
        frames.append(Frame(key, title, defaultdict(Mark, own).__getitem__, reactions, focus))
    return Map(
        "The measurements, with each of the likeliest causes in turn.",
        names,
        frames,
        fold_scale(levels) if folds else sides,
        {"heavy": "measured", "none": "not measured"},
        lambda *_: details,
        slider="Candidate",
        signs={"✓": "speaks for it", "✗": "speaks against it"},
    )
