"""A map's reactions: the direction comes from the map, and the full equation from the reaction's record."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from xml.etree.ElementTree import Element

from symbio.pathway.anomers import substance
from symbio.pathway.currency import find_currency
from symbio.pathway.kegg.drawing import Entry, bare, compound, compound_id
from symbio.pathway.kegg.records import Record
from symbio.pathway.merging import Reactions, facing
from symbio.pathway.parts import Amounts, Gene, Reaction, Species
from symbio.wording.remarks import Remarks


def reaction_ids(element: Element) -> list[str]:
    """One element may stand for several reactions."""
    return [bare(name) for name in element.get("name", "").split()]


def read_metabolism(
    root: Element, entries: dict[str, Entry], records: Mapping[str, Record], remarks: Remarks
) -> tuple[list[Species], list[Reaction]]:
    enzymes = {key: entry for entry in reversed(entries.values()) for key in entry.reactions}
    elements = root.findall("reaction")
    every_id = [key for element in elements for key in reaction_ids(element)]
    reactions = Reactions(remarks, every_id)
    circles = [entry for entry in reversed(entries.values()) if entry.kind == "compound" and entry.names]
    # A drug or glycan that is drawn with a compound's id is that compound wherever it is named.
    same = {bare(name): compound_id(e.names) for e in circles for name in e.names if not bare(name).startswith("C")}
    drawings = [(one, (_side(one, "substrate", same), _side(one, "product", same))) for one in elements]
    carriers = find_currency(Species(key) for _, sides in drawings for side in sides for key, _ in side)
    # An overview map draws a reaction in pieces. The fullest comes first, and the others are fitted to it.
    for element, sides in sorted(drawings, key=lambda one: -len(dict(one[1][0] + one[1][1]).keys() - carriers)):
        keys = reaction_ids(element)
        for key in keys:
            box = entries.get(element.get("id", ""))
            box = box if box and key in box.reactions else enzymes.get(key)
            reaction = Reaction(key, *sides, reversible=element.get("type") == "reversible")
            if record := records.get(key):
                reaction = _completed(reaction, record, len(keys) > 1, remarks)
            if reaction.substrates and reaction.products:
                annotations = (f"kegg:{key}", *(f"ec:{number}" for number in (record.enzymes if record else ())))
                name, position = (box.symbol, box.position) if box else ("", None)
                reactions.add(replace(reaction, name=name, annotations=annotations, position=position), "this map")
    for key in every_id:
        if key not in reactions.by_id:
            remarks.about(key, "Reactions drawn with no substrate or no product are left out")
    drawn = {compound_id(entry.names): entry for entry in sorted(circles, key=lambda entry: len(entry.names))}
    names = {key: name for record in records.values() for key, name in record.names.items()}
    kept = [reactions.by_id[key] for key in dict.fromkeys(every_id) if key in reactions.by_id]
    used = dict.fromkeys(key for reaction in kept for key in reaction.participants)
    return [compound(key, names.get(key, ""), drawn.get(key)) for key in used], kept


def with_genes(reactions: list[Reaction], entries: Iterable[Entry]) -> tuple[list[Reaction], list[Gene]]:
    """Give each reaction the genes and EC numbers of its boxes. KGML lists subunits as it does isozymes."""
    boxes = [entry for entry in entries if entry.reactions]
    kind = "gene" if any(box.kind == "gene" for box in boxes) else "ortholog"
    symbols: dict[str, list[str]] = {}
    listed_in: dict[tuple[str, str], list[str]] = defaultdict(list)
    for box in boxes:
        for key in box.reactions:
            listed_in[key, box.kind] += box.names
        if box.kind == "gene" and box.names and box.symbol != bare(box.names[0]):  # only its first gene's are given
            symbols[box.names[0]] = [symbol.strip().removesuffix("...") for symbol in box.label.split(",")]
    genes = []
    for name in dict.fromkeys(name for one in reactions for name in listed_in[one.id, kind]):
        symbol, *synonyms = symbols.get(name, [""])
        genes.append(Gene(bare(name), symbol, (f"kegg:{name}", *(f"synonym:{one}" for one in synonyms if one))))
    described = [
        replace(
            one,
            enzymes=tuple((gene,) for gene in dict.fromkeys(map(bare, listed_in[one.id, kind]))),
            annotations=tuple(dict.fromkeys((*one.annotations, *listed_in[one.id, "enzyme"]))),
        )
        for one in reactions
    ]
    return described, list({gene.id: gene for gene in genes}.values())


def _side(element: Element, tag: str, same: Mapping[str, str]) -> Amounts:
    keys = (compound_id(names) for part in element.iterfind(tag) if (names := part.get("name", "").split()))
    return tuple({same.get(key, key): 1.0 for key in keys}.items())


def _completed(drawn: Reaction, record: Record, shared: bool, remarks: Remarks) -> Reaction:
    """Return the record's equation in the drawing's direction. A `shared` drawing stands for other reactions too."""
    if record.equation is None:
        remarks.about(drawn.id, "The record has no fixed coefficients, so these stay as drawn")
        return drawn
    full = record.equation if drawn.reversible and not drawn.participants else facing(record.equation, drawn)
    if full:
        pairs = (full.substrates, drawn.substrates), (full.products, drawn.products)
        sides = [_in_drawn_forms(*pair) for pair in pairs]
        found = [[key in dict(side) for key, _ in shown] for side, (_, shown) in zip(sides, pairs, strict=True)]
        if all((any if shared else all)(flags) for flags in found if flags):
            return replace(drawn, substrates=sides[0], products=sides[1])
    remarks.about(drawn.id, "The record does not have the compounds that the map draws, so these stay as drawn")
    return drawn


def _in_drawn_forms(side: Amounts, drawn: Amounts) -> Amounts:
    """A record may name a sugar where the map names its anomer. The map's id keeps the map connected."""
    spare = {substance(key): key for key, _ in drawn if key not in dict(side)}
    return tuple((key if key in dict(drawn) else spare.pop(substance(key), key), count) for key, count in side)


def records_note(keys: set[str], records: Mapping[str, Record], source: str) -> str:
    """Say where the stoichiometry came from, since the cache's content changes the pathway."""
    way_out = f"`symbio fetch {source}` downloads"
    if not records:
        return (
            f"KGML has no stoichiometry and no cofactors: every coefficient is 1. {way_out} the records that have them."
        )
    digest = hashlib.sha256("".join(records[key].text for key in sorted(records)).encode()).hexdigest()[:12]
    used = f"Stoichiometry and cofactors come from {len(records)} cached reaction records (sha256 {digest})"
    missing = len(keys) - len(records)
    return f"{used}; the other {missing} reactions have neither. {way_out} their records." if missing else f"{used}."
