"""Joins several pathways into one. Species are the same when their ids are; every disagreement goes into the notes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from symbio.chemistry.compounds import compound_with_id
from symbio.chemistry.units import conversion, is_concentration
from symbio.errors import InputError
from symbio.pathway.anomers import substance, with_anomers_joined
from symbio.pathway.model import Pathway
from symbio.pathway.naming import Ids
from symbio.pathway.parts import Amounts, Reaction, Species
from symbio.wording.phrases import listed
from symbio.wording.remarks import Remarks

_GAP_BETWEEN_DRAWINGS = 100
Value = TypeVar("Value")
Item = TypeVar("Item", Species, Reaction)


def has_directions(pathway: Pathway) -> bool:
    """KEGG's global and overview maps may call every reaction reversible, which then says nothing."""
    is_global = re.fullmatch(r"[a-z]+01[12]\d\d", pathway.name)
    return not (is_global and all(reaction.reversible for reaction in pathway.reactions))


def facing(reaction: Reaction, model: Reaction) -> Reaction | None:
    """Return a reaction, turned if need be to run as another does; None when its species do not tell how."""

    def shared(candidate: Reaction) -> tuple[int, int]:
        pairs = (candidate.substrates, model.substrates), (candidate.products, model.products)
        loosely = sum(len({substance(key) for key, _ in a} & {substance(key) for key, _ in b}) for a, b in pairs)
        return loosely, sum(len(dict(a).keys() & dict(b).keys()) for a, b in pairs)

    turned = reaction.turned()
    straight, crossed = shared(reaction), shared(turned)
    if straight == crossed:
        return reaction if (reaction.substrates, reaction.products) == (model.substrates, model.products) else None
    return reaction if straight > crossed else turned


class Reactions:
    """Reactions by id, where a second account of one is joined to the first."""

    def __init__(self, remarks: Remarks, all_ids: Iterable[str]) -> None:
        self.by_id: dict[str, Reaction] = {}
        self._remarks, self._ids = remarks, Ids(all_ids)
        self._namesakes: dict[str, list[str]] = defaultdict(list)
        self._directed_by: dict[str, str] = {}

    def add(self, reaction: Reaction, source: str, directed: bool = True) -> None:
        for key in self._namesakes[reaction.id]:
            if again := _as_same(reaction, self.by_id[key]):
                joined = self._joined(self.by_id[key], again)
                self.by_id[key] = (
                    self._direction(joined, again is not reaction, reaction, source) if directed else joined
                )
                break
        else:
            if self._namesakes[reaction.id] and _is_keggs(reaction):
                cause = "A second drawing of these shares no compound with the first, and is left out"
                return self._remarks.about(reaction.id, cause)
            key = self._ids.fresh(reaction.id) if self._namesakes[reaction.id] else reaction.id
            if key != reaction.id:
                self._remarks.about(key, "An id stands for different reactions, so the later ones are numbered")
            self._namesakes[reaction.id].append(key)
            self.by_id[key] = replace(reaction, id=key)
        if directed:
            self._directed_by.setdefault(key, source)

    def _direction(self, known: Reaction, turned: bool, later: Reaction, source: str) -> Reaction:
        if (earlier := self._directed_by.get(known.id)) is None:
            return (known.turned() if turned else known).with_reversible(later.reversible)
        if known.reversible == later.reversible and (known.reversible or not turned):
            return known
        if earlier == source:
            how = f"between two drawings in {source}"
        elif known.reversible == later.reversible:
            how = f"opposite ways in {earlier} and {source}"
        else:
            both, one = (earlier, source) if known.reversible else (source, earlier)
            how = f"reversible in {both}, one-way in {one}"
        self._remarks.about(known.id, f"Conflict of direction ({how}); taken as reversible")
        self._directed_by[known.id] = earlier if known.reversible else f"{earlier} with {source}"
        return known.with_reversible(True)

    def _joined(self, first: Reaction, second: Reaction) -> Reaction:
        def union(what: str, ours: Amounts, theirs: Amounts) -> Amounts:
            if any(dict(ours).get(key, value) != value for key, value in theirs):
                self._remarks.about(first.id, f"The sources differ in {what}, and the first stands")
            held = {substance(key) for key, _ in ours}
            return ours + tuple(pair for pair in theirs if substance(pair[0]) not in held)

        joined = replace(
            _described(first, second),
            substrates=union("a coefficient", first.substrates, second.substrates),
            products=union("a coefficient", first.products, second.products),
            activators=tuple(dict.fromkeys(first.activators + second.activators)),
            inhibitors=tuple(dict.fromkeys(first.inhibitors + second.inhibitors)),
            enzymes=tuple(dict.fromkeys(first.enzymes + second.enzymes)),
            objective=first.objective or second.objective,
            flux=second.flux if first.flux is None else first.flux,
            gibbs=second.gibbs if first.gibbs is None else first.gibbs,
        )
        if first.bounds and second.bounds and first.bounds != second.bounds:
            self._remarks.about(first.id, "The sources differ in the bounds, and the first stand")
        elif second.bounds and second.bounds[1] > 0 and first.reversible == second.reversible:
            joined = replace(joined, bounds=second.bounds)
        km = union("a Km", first.km, second.km)
        levels = union("a Km level", first.km_levels, second.km_levels)
        return replace(
            joined,
            km=tuple(pair for pair in km if pair[0] in joined.participants),
            km_levels=tuple((key, int(level)) for key, level in levels if key in joined.participants),
        )


def _is_keggs(reaction: Reaction) -> bool:
    """Such an id means one reaction everywhere, however little of it a map draws."""
    return f"kegg:{reaction.id}" in reaction.annotations


def _as_same(later: Reaction, known: Reaction) -> Reaction | None:
    """Return a namesake facing the known reaction, if it is the same: one account may leave species out."""
    again = facing(later, known)
    if again is None or _is_keggs(later) or _is_keggs(known):
        return again
    for ours, theirs in ((known.substrates, again.substrates), (known.products, again.products)):
        a, b = dict(ours).keys(), dict(theirs).keys()
        if bool(a) != bool(b) or not (a <= b or b <= a):
            return None
    return again


def _described(first: Item, second: Item) -> Item:
    return replace(
        first,
        name=first.name or second.name,
        annotations=tuple(dict.fromkeys(first.annotations + second.annotations)),
        position=first.position or second.position,
    )


def in_unit(pathway: Pathway, unit: str | None, remarks: Remarks) -> Pathway:
    """Restate initial values, Km values and level edges in a unit, or leave them out where they do not convert."""
    numbers = pathway.level_edges or any(s.initial for s in pathway.species) or any(r.km for r in pathway.reactions)
    if unit == pathway.unit or not numbers:
        return replace(pathway, unit=unit)
    if pathway.unit is None:
        remarks.notes.append(f"{pathway.name} names no unit, so its values are taken to be in {unit}.")
        return replace(pathway, unit=unit)
    factor = conversion(pathway.unit, unit)
    if factor is None:
        remarks.notes.append(f"The values of {pathway.name} are left out: {pathway.unit} does not convert to {unit}.")
    return replace(
        pathway,
        unit=unit,
        species=tuple(
            replace(s, initial=None if s.initial is None else factor and s.initial * factor) for s in pathway.species
        ),
        reactions=tuple(
            replace(r, km=tuple((key, km * factor) for key, km in r.km if factor)) for r in pathway.reactions
        ),
        level_edges=tuple(edge * factor for edge in pathway.level_edges if factor),
    )


def merge(pathways: Sequence[Pathway]) -> Pathway:
    """Return the union. A reaction whose sources disagree on its direction becomes reversible."""
    remarks = Remarks([type(note)(f"{one.name}: {note}") for one in pathways for note in one.notes])
    units = [one.unit for one in pathways if one.unit]
    unit = next(filter(is_concentration, units), units[0] if units else None)
    parts = _side_by_side([in_unit(one, unit, remarks) for one in pathways])
    species: dict[str, Species] = {}
    reactions = Reactions(remarks, (one.id for part in parts for one in part.reactions))
    for part in parts:
        if species and species.keys().isdisjoint(part.species_index):
            remarks.about(part.name, "No species id is shared with the earlier pathways, so nothing joins them to")
        for one in part.species:
            species[one.id] = _joined_species(species[one.id], one, remarks) if one.id in species else one
        directed = has_directions(part)
        for reaction in part.reactions:
            reactions.add(reaction, part.name, directed)
        if part.sbml:
            remarks.about(part.name, "A merged pathway is not simulated, so the kinetics of these go unused")
    _remark_on_twins(parts, remarks)
    edges = {tuple(float(f"{edge:.12g}") for edge in part.level_edges) for part in parts if part.level_edges}
    encodings = {part.encoding for part in parts if part.encoding}
    if len(edges) > 1 or len(encodings) > 1:
        what = "level edges" if len(edges) > 1 else "encodings"
        raise InputError(f"{listed(part.name for part in parts)} name different {what}. Keep those of one.")
    merged = Pathway(
        "+".join(dict.fromkeys(part.name for part in parts)),
        tuple(species.values()),
        tuple(reactions.by_id.values()),
        observed=tuple(dict.fromkeys(one for part in parts for one in part.observed)),
        unit=unit,
        level_edges=next(iter(edges), ()),
        encoding=next(iter(encodings), None),
        notes=remarks.all(),
        genes=tuple(_firsts((gene.id, gene) for part in parts for gene in part.genes).values()),
        compartment_names=tuple(_firsts(pair for part in parts for pair in part.compartment_names).items()),
        title=" + ".join(dict.fromkeys(part.title for part in parts)) if all(part.title for part in parts) else "",
    )
    return with_anomers_joined(merged)


def _firsts(pairs: Iterable[tuple[str, Value]]) -> dict[str, Value]:
    firsts: dict[str, Value] = {}
    for key, value in pairs:
        firsts.setdefault(key, value)
    return firsts


def _joined_species(first: Species, second: Species, remarks: Remarks) -> Species:
    if first.compartment and second.compartment and first.compartment != second.compartment:
        remarks.about(first.id, "The sources differ in a compartment, and the first stands")
    if first.initial is not None and second.initial not in (None, first.initial):
        remarks.about(first.id, "The sources differ in an initial value, and the first stands")
    if first.fixed != second.fixed:
        remarks.about(first.id, "Fixed in only some sources, and kept fixed")
    return replace(
        _described(first, second),
        compartment=first.compartment or second.compartment,
        fixed=first.fixed or second.fixed,
        initial=second.initial if first.initial is None else first.initial,
        currency=second.currency if first.currency is None else first.currency,
        formula=first.formula or second.formula,
        charge=second.charge if first.charge is None else first.charge,
    )


def _remark_on_twins(parts: Sequence[Pathway], remarks: Remarks) -> None:
    """Name the species that the sources spell differently, which the merge leaves apart."""
    earlier: dict[object, dict[str, None]] = defaultdict(dict)
    seen: set[str] = set()
    for part in parts:
        marks = {
            one.id: {one.id.casefold(), *filter(None, map(compound_with_id, one.annotations))} for one in part.species
        }
        for key in (key for key in marks if key not in seen):
            twins = {twin for mark in marks[key] for twin in earlier[mark] if twin not in marks}
            for twin in sorted(twin for twin in twins if substance(twin) != substance(key)):
                remarks.about(f"{twin} and {key}", "These seem to be one compound, but have two ids and stay apart")
        for key, own in marks.items():
            seen.add(key)
            for mark in own:
                earlier[mark][key] = None


def _side_by_side(pathways: Sequence[Pathway]) -> list[Pathway]:
    """Move each drawing to the right of those before it."""

    def moved(items: tuple[Item, ...], by: float) -> tuple[Item, ...]:
        return tuple(replace(one, position=one.position and (one.position[0] + by, one.position[1])) for one in items)

    placed, edge = [], None
    for one in pathways:
        xs = [item.position[0] for items in (one.species, one.reactions) for item in items if item.position]
        shift = edge + _GAP_BETWEEN_DRAWINGS - min(xs) if xs and edge is not None else 0.0
        placed.append(replace(one, species=moved(one.species, shift), reactions=moved(one.reactions, shift)))
        edge = max(xs) + shift if xs else edge
    return placed
