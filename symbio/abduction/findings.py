"""What the data call for, and what the rules could not explain or use."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
from clingo import Symbol

from symbio.abduction.engine.circuit import Floats
from symbio.abduction.engine.grounding import GroundProgram
from symbio.abduction.engine.worlds import Worlds
from symbio.abduction.result import Unexplained
from symbio.abduction.wording import as_level, text_of

_SUPPORTED = 0.7


def assumptions_of(worlds: Worlds, weights: Floats, probabilities: Floats) -> tuple[tuple[Symbol, float], ...]:
    """Return the alternatives of learned kinds, other than levels, that the data turn from unlikely to likely."""
    groups, inference, found = worlds.program.groups, worlds.inference, []
    for literal in np.flatnonzero((weights < 0.5) & (probabilities > _SUPPORTED)).tolist():
        index = inference.owner[literal]
        group, value = groups[index], literal - inference.bases[index]
        if group.kind and value < len(group.symbols) and group.symbols[value].name != "conc":
            found.append((group.symbols[value], float(probabilities[literal])))
    return tuple(found)


def unexplained_of(worlds: Worlds) -> tuple[Unexplained, ...]:
    evidence, reasons = worlds.program.evidence, defaultdict(list)
    for subject, when, text in worlds.program.facts("reason", 3) if worlds.unexplained else ():
        reasons[text_of(subject), str(when)].append(text_of(text))

    def named(atom: Symbol, step: int | None) -> str:
        level = as_level(atom)
        if level is None:
            return str(atom)
        return f"{level.species}={level.level}" + ("" if level.step == step else f" at step {level.step}")

    found = []
    for index, rivals in sorted(worlds.unexplained.items()):
        species, level, step = as_level(evidence[index]) or (str(evidence[index]), None, None)
        if rivals is None:
            reason = (
                "; ".join(sorted(reasons[species, str(step)])) or "no rule leads there from what was measured before"
            )
        elif rivals:
            reason = "it cannot be explained together with " + ", ".join(
                named(evidence[other], step) for other in rivals
            )
        else:
            reason = "each explanation breaks a constraint, such as one level for a species at a time"
        found.append(Unexplained(species, level, step, reason))
    return tuple(sorted(found, key=lambda observation: (observation.species, observation.step or 0)))


def unused_of(program: GroundProgram) -> tuple[tuple[str, str], ...]:
    return tuple(sorted((text_of(reaction), text_of(reason)) for reaction, reason in program.facts("unused", 2)))
