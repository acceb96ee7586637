"""A map's relations. Each box is a species, its active form; a relation makes its target, under a signed regulator."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import pairwise
from xml.etree.ElementTree import Element

from symbio.errors import InputError
from symbio.pathway.kegg.drawing import Entry, compound, compound_id
from symbio.pathway.naming import Ids
from symbio.pathway.parts import Reaction, Species
from symbio.wording.remarks import Remarks

_RESTATE_REACTIONS = ("ECrel", "maplink")
_ACTIVATING, _INHIBITING = {"activation", "expression"}, {"inhibition", "repression"}
_NO_EFFECT = {"binding/association", "dissociation", "missing interaction", "ubiquitination"}


class Signalling:
    def __init__(self, path: object, entries: Mapping[str, Entry], remarks: Remarks) -> None:
        self._path, self._entries, self._remarks = path, entries, remarks
        self._ids = Ids()
        self._by_names: dict[frozenset[str], Species] = {}
        self._reactions: dict[tuple[tuple[str, ...], str, bool], Reaction] = {}

    def read(self, root: Element) -> tuple[list[Species], list[Reaction]]:
        for relation in root.iterfind("relation"):
            if relation.get("type") not in _RESTATE_REACTIONS:
                self._add(relation)
        reactions = list(self._reactions.values())
        used = {key for reaction in reactions for key in reaction.participants}
        made = {target for _, target, _ in self._reactions}
        species = [one for one in self._by_names.values() if one.id in used]
        if reactions:
            self._remarks.notes.append(
                "Each relation is read as a reaction that makes the active target, with the source as its activator "
                "or inhibitor. Each target is assumed to decay."
            )
        return species, reactions + [Reaction(f"{s.id}_decay", ((s.id, 1.0),)) for s in species if s.id in made]

    def _add(self, relation: Element) -> None:
        subtypes = {one.get("name", ""): one.get("value", "") for one in relation.iterfind("subtype")}
        via = [subtypes["compound"]] if subtypes.get("compound") in self._entries else []
        chain = [self._members(key) for key in (relation.get("entry1", ""), *via, relation.get("entry2", ""))]
        label = " -> ".join("+".join(one.id for one in members) or "a map" for members in (chain[0], chain[-1]))
        up, down = subtypes.keys() & _ACTIVATING, subtypes.keys() & _INHIBITING
        if not all(chain):
            return self._remarks.about(label, "Relations with other maps are left out")
        if "missing interaction" in subtypes or (up and down) or (not up and not down and subtypes.keys() & _NO_EFFECT):
            return self._remarks.about(label, f"Relations with no clear effect ({', '.join(subtypes)}) are left out")
        if not up and not down:
            self._remarks.about(label, "Arrows with no sign, such as a phosphorylation, are taken as activating")
        for sources, targets in pairwise(chain):
            for target in targets:
                self._regulate(sources, target, inhibits=bool(down) and targets is chain[-1])

    def _regulate(self, sources: list[Species], target: Species, inhibits: bool) -> None:
        keys = tuple(one.id for one in sources)
        start, end = sources[0].position, target.position
        self._reactions[keys, target.id, inhibits] = Reaction(
            f"{'+'.join(keys)}_{'inhibits' if inhibits else 'activates'}_{target.id}",
            products=((target.id, 1.0),),
            activators=() if inhibits else keys,
            inhibitors=keys if inhibits else (),
            position=start and end and ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2),
        )

    def _members(self, key: str) -> list[Species]:
        """Return an entry's species: those of all its parts when it is a complex, and none when it is a map."""
        return list(dict.fromkeys(self._species(entry) for entry in self._parts(key) if entry.kind != "map"))

    def _parts(self, key: str) -> Iterator[Entry]:
        waiting, seen = [key], {key}
        for part in waiting:
            if part not in self._entries:
                raise InputError(f'{self._path}: a relation names the entry "{part}", which the map does not have.')
            entry = self._entries[part]
            if entry.names and entry.kind != "group":
                yield entry
            waiting += [inner for inner in entry.components if inner not in seen]
            seen.update(entry.components)

    def _species(self, entry: Entry) -> Species:
        """Boxes that list the same genes are one species, wherever they are drawn."""
        names = frozenset(entry.names)
        if names not in self._by_names:
            self._by_names[names] = (
                compound(self._ids.fresh(compound_id(entry.names)), drawn=entry)
                if entry.kind == "compound"
                else Species(
                    self._ids.fresh(entry.symbol),
                    "" if entry.label == entry.symbol else entry.label,
                    annotations=tuple(f"kegg:{name}" for name in entry.names),
                    position=entry.position,
                    currency=False,
                )
            )
        return self._by_names[names]
