"""The predicted effects of changing a reaction, beside simulation."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from symbio.crosscheck.perturbation import CheckedPerturbation
from symbio.perturbation import Effect, Perturbation
from symbio.presentation.blocks import APPENDIX, Block, Finding, Table, Text
from symbio.presentation.names import Names
from symbio.wording.phrases import counted, fold, joined, percent

_MOST_TABLES = 4
_HEADER = ("metabolite", "likeliest", "probability up", "unchanged", "down", "proved", "simulated")
_TERMS = '"Unchanged" and "none" are within 1%. What is proved holds under any kinetics.'


def predicted(result: Perturbation, names: Names) -> Iterator[Block]:
    return checked(CheckedPerturbation(result), names)


def checked(result: CheckedPerturbation, names: Names) -> Iterator[Block]:
    prediction, by_reaction = result.prediction, defaultdict(list)
    for effect in sorted(prediction.effects, key=lambda one: (one.proved == "none", -max(one.p_up, one.p_down))):
        by_reaction[effect.reaction].append(effect)

    def moved(reaction: str, side: str) -> str:
        return joined((names.species(one.species) for one in by_reaction[reaction] if one.verdict == side), 4)

    trust = result.describe_agreement() if result.outcomes else "This is predicted from structure alone."
    first, *others = prediction.reactions
    if others:
        yield Finding(f"The rates of {counted(len(by_reaction), 'reaction')} ×{prediction.fold:g}, in turn.", trust)
    else:
        up, down = (moved(first, side) or "nothing" for side in ("up", "down"))
        yield Finding(f"With {names.reaction(first)} ×{prediction.fold:g}, expect up: {up}; down: {down}.", trust)
    if len(by_reaction) <= _MOST_TABLES:
        for key in prediction.reactions:
            title = f"{names.reaction(key)} ×{prediction.fold:g}: {names.equation(key)}"
            yield Table(title, _HEADER, _rows(result, by_reaction[key], names), _TERMS)
    else:
        rows = [(names.reaction(key), moved(key, "up"), moved(key, "down")) for key in prediction.reactions]
        yield Table("The likeliest changes", ("reaction", "up", "down"), rows, most=None)
    reasons = Counter(found.reason for found in result.simulated.values() if found.reason)
    yield Text("", [f"Simulation leaves {number} undetermined: {reason}." for reason, number in reasons.items()])
    yield APPENDIX
    if len(by_reaction) > _MOST_TABLES:
        effects = [effect for key in prediction.reactions for effect in by_reaction[key]]
        cells = zip(effects, _rows(result, effects, names), strict=True)
        named = [(names.reaction(effect.reaction), *row) for effect, row in cells]
        yield Table("Every effect", ("reaction", *_HEADER), named, _TERMS, frames=[each.reaction for each in effects])


def _rows(result: CheckedPerturbation, effects: Sequence[Effect], names: Names) -> list[tuple[object, ...]]:
    return [
        (
            names.species(effect.species),
            effect.verdict,
            *map(percent, (effect.p_up, effect.p_none, effect.p_down)),
            effect.proved,
            None if (log_fold := result.log_fold(effect)) is None else fold(math.exp(log_fold)),
        )
        for effect in effects
    ]
