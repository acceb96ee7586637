"""Fills in the rate laws that a model lacks with drawn ones, so that those which it has can be simulated."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from html import escape
from xml.etree.ElementTree import SubElement, fromstring, tostring

import numpy as np

from symbio.pathway import Pathway, Reaction
from symbio.pathway.sbml.evaluation import evaluate
from symbio.pathway.sbml.mathml import Formula, call
from symbio.pathway.sbml.source import Source
from symbio.pathway.sbml.values import Values
from symbio.simulation.document import as_math

_RATE_SPREAD, _KM_SPREAD = 2.0, 1.5
"""Standard deviations of natural logs."""
_MASS_ACTION = 0.6


def lawless(pathway: Pathway) -> list[Reaction]:
    """Return the reactions of a partly kinetic model that have no rate law."""
    if not pathway.partial_sbml:
        return []
    source = Source.of(pathway)
    missing = source.reactions.keys() - source.rate_laws.keys() if source.rate_laws else ()
    return [reaction for reaction in pathway.reactions if reaction.id in missing]


def completions(pathway: Pathway, count: int) -> Iterator[Pathway]:
    """Yield complete models. A drawn law turns its substrates over about as fast as the given laws do theirs."""
    source = Source.of(pathway)
    values, missing = Values(source, pathway.species_index, defaultdict(list)), lawless(pathway)
    with np.errstate(all="ignore"):
        typical = {key: abs(float(values.typical(key))) for key in pathway.species_index}

        def scarcest(reaction: Reaction) -> float:
            return min((typical[key] for key, _ in reaction.substrates or reaction.products), default=1)

        given = [reaction for reaction in pathway.reactions if reaction.id in source.rate_laws]
        state = values.state({})
        speeds = np.log([abs(evaluate(source.rate_laws[one.id], state)) / scarcest(one) for one in given])
    turnover = float(np.exp(np.median(speeds[np.isfinite(speeds)]))) if np.isfinite(speeds).any() else 1.0
    random = np.random.default_rng(0)
    for _ in range(count):
        root, saturating = deepcopy(source.root), random.random() > _MASS_ACTION
        elements = {element.get("id"): element for element in root.iter(source.namespace + "reaction")}
        for reaction in missing:
            speed = turnover * random.lognormal(0, _RATE_SPREAD)
            ways = [reaction, reaction.turned()] if reaction.reversible else [reaction]
            rates = [_one_way(way, speed * scarcest(way), typical, saturating, random) for way in ways]
            # The reader may have turned the reaction, and the document has it as it was written.
            law = call("times", -1.0 if reaction.backwards else 1.0, call("minus", *rates) if rates[1:] else rates[0])
            element = elements[reaction.id]
            element[:] = [child for child in element if child.tag != source.namespace + "kineticLaw"]
            SubElement(element, source.namespace + "kineticLaw").append(fromstring(as_math(law, escape)))
        yield replace(pathway, sbml=tostring(root, encoding="unicode"), partial_sbml=None)


def _one_way(
    reaction: Reaction, rate: float, typical: dict[str, float], saturating: bool, random: np.random.Generator
) -> Formula:
    """Return a law that gives about this rate at the typical amounts."""
    factors: list[Formula] = [rate * random.lognormal()]
    for key, order in (*reaction.substrates, *((key, 1) for key in reaction.activators)):
        level, km = call("divide", key, typical[key]), random.lognormal(0, _KM_SPREAD)
        level = call("divide", call("times", 1 + km, level), call("plus", km, level)) if saturating else level
        factors += [level] * (2 if order >= 2 else 1)
    for key in reaction.inhibitors:
        constant = typical[key] * random.lognormal(0, _KM_SPREAD)
        factors.append(call("divide", constant + typical[key], call("plus", constant, key)))
    return call("times", *factors)
