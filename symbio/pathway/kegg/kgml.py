"""Reads a KEGG map, with those of its reaction records that are in the cache."""

import shlex
from dataclasses import replace

from symbio.errors import InputError
from symbio.files.documents import Document
from symbio.pathway.anomers import with_anomers_joined
from symbio.pathway.kegg.drawing import bare, read_entries
from symbio.pathway.kegg.metabolism import reaction_ids, read_metabolism, records_note, with_genes
from symbio.pathway.kegg.records import parse_record
from symbio.pathway.kegg.signalling import Signalling
from symbio.pathway.merging import has_directions
from symbio.pathway.model import Pathway
from symbio.pathway.remote.cache import cached_records, source_of
from symbio.wording.phrases import listed
from symbio.wording.remarks import Remarks, Routine


def reactions_named(document: Document) -> list[str]:
    return list(dict.fromkeys(key for element in document.xml.iterfind("reaction") for key in reaction_ids(element)))


def read_kgml(document: Document) -> Pathway:
    root, entries, keys = document.xml, read_entries(document), reactions_named(document)
    if not entries and not keys:
        raise InputError(f"{document.path} has the root <pathway> but no KGML entries. Download the map's KGML.")
    records = {key: parse_record(key, text) for key, text in cached_records(keys).items()}
    remarks = Remarks([records_note(set(keys), records, shlex.quote(source_of(document.path)))] if keys else [])
    compounds, conversions = read_metabolism(root, entries, records, remarks)
    conversions, genes = with_genes(conversions, entries.values())
    regulators, relations = Signalling(document.path, entries, remarks).read(root)
    if not conversions and not relations:
        raise InputError(f"{document.path} is only a drawing: it has no reactions and no signed or directed relations.")
    species = {one.id: one for one in (*regulators, *compounds)}
    annotated = {annotation for one in species.values() for annotation in one.annotations}
    idle = [
        entry.symbol
        for entry in entries.values()
        if entry.kind in ("compound", "gene") and entry.names and not entry.reactions
        if annotated.isdisjoint((f"kegg:{entry.names[0]}", f"kegg:{bare(entry.names[0])}"))
    ]
    if idle:
        remarks.notes.append(Routine(f"Drawn but in no reaction, and left out: {listed(idle)}."))
    if any(len(one.enzymes) > 1 for one in conversions):
        remarks.notes.append(Routine("KGML does not tell subunits from isozymes, so all genes are read as isozymes."))
    name = bare(root.get("name", "")) or document.name
    pathway = Pathway(
        name, tuple(species.values()), (*conversions, *relations), genes=tuple(genes), title=root.get("title", "")
    )
    if not has_directions(pathway):
        remarks.notes.append(
            "This overview map calls every reaction reversible. Merge it with specific maps for directions."
        )
    return with_anomers_joined(replace(pathway, notes=remarks.all()))
