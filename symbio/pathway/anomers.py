"""KEGG gives each anomer of a sugar its own id. They interconvert fast and are measured as one, so they are joined."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from symbio.chemistry.compounds import Compound, compound_with_id
from symbio.pathway.model import Pathway
from symbio.pathway.parts import Amounts, Reaction, Species
from symbio.wording.phrases import listed
from symbio.wording.remarks import Routine


def _compound(key: str) -> Compound | None:
    return compound_with_id(f"kegg:{key}") if re.fullmatch(r"C\d{5}", key) else None


def substance(key: str) -> object:
    """Return one key for all of KEGG's ids of a compound, such as C00354 and its beta anomer C05378."""
    return _compound(key) or key


def with_anomers_joined(pathway: Pathway) -> Pathway:
    """Return a pathway in which the forms of a sugar are one species, under the lowest of their ids."""
    sugars: dict[Compound, list[Species]] = defaultdict(list)
    for one in pathway.species:
        if (compound := _compound(one.id)) and compound.anomers:
            sugars[compound].append(one)
    joined: dict[str, Species] = {}
    for compound, forms in sugars.items():
        if len(forms) > 1 and any(one.annotations for one in forms):
            # It is drawn where the form in most reactions is.
            drawn = max(forms, key=lambda one: len(pathway.influence.changed_by[pathway.species_index[one.id]]))
            annotations = tuple(sorted({text for one in forms for text in (f"kegg:{one.id}", *one.annotations)}))
            main = replace(drawn, id=min(one.id for one in forms), name=compound.name, annotations=annotations)
            joined |= {one.id: main for one in forms}
    if not joined:
        return pathway
    ids = {key: main.id for key, main in joined.items()}
    reactions = [(one, _renamed(one, ids)) for one in pathway.reactions]
    notes = [f"The anomers of each of these are one species: {listed(one.name for one in joined.values())}."]
    if idle := [old.id for old, new in reactions if old.net_changes and not new.net_changes]:
        notes.append(f"Reactions that then change nothing are left out: {listed(idle)}.")
    return replace(
        pathway,
        species=tuple(dict.fromkeys(joined.get(one.id, one) for one in pathway.species)),
        reactions=tuple(new for _, new in reactions if new.id not in idle),
        observed=tuple(dict.fromkeys((ids.get(key, key), level, step) for key, level, step in pathway.observed)),
        notes=(*pathway.notes, Routine(" ".join(notes))),
    )


def _renamed(reaction: Reaction, ids: Mapping[str, str]) -> Reaction:
    def summed(side: Amounts) -> Amounts:
        counts: dict[str, float] = defaultdict(float)
        for key, count in side:
            counts[ids.get(key, key)] += count
        return tuple(counts.items())

    if ids.keys().isdisjoint(reaction.participants):
        return reaction
    return replace(
        reaction,
        substrates=summed(reaction.substrates),
        products=summed(reaction.products),
        activators=tuple(dict.fromkeys(ids.get(key, key) for key in reaction.activators)),
        inhibitors=tuple(dict.fromkeys(ids.get(key, key) for key in reaction.inhibitors)),
        km=tuple({ids.get(key, key): km for key, km in reaction.km}.items()),
        km_levels=tuple({ids.get(key, key): level for key, level in reaction.km_levels}.items()),
    )
