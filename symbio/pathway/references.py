"""Database ids as the fact base spells them, such as "kegg:C00092", and their addresses at identifiers.org."""

from __future__ import annotations

import re
from functools import lru_cache
from urllib.parse import unquote

# Of each collection that is kept, the prefix of its ids here.
_PREFIXES = {
    **{name: name for name in ("kegg", "chebi", "bigg", "uniprot", "hmdb", "seed", "inchikey", "ncbigene", "ensembl")},
    **dict.fromkeys(("ec", "ec-code"), "ec"),
    "inchi_key": "inchikey",
    "pubchem.compound": "pubchem",
    "refseq_locus_tag": "locus",
    **dict.fromkeys(("refseq_name", "hgnc.symbol"), "symbol"),
    "refseq_synonym": "synonym",
}
_COLLECTIONS = {
    "chebi": "chebi/CHEBI:",
    "ec": "ec-code/",
    "pubchem": "pubchem.compound/",
    "locus": "refseq_locus_tag/",
    "symbol": "refseq_name/",
    "synonym": "refseq_synonym/",
    **{name: f"{name}/" for name in ("uniprot", "hmdb", "inchikey", "ncbigene", "ensembl")},
}
_KEGG_COLLECTIONS = {"C": "compound", "R": "reaction", "G": "glycan", "D": "drug", "K": "orthology"}
_ADDRESS = re.compile(r"(?:identifiers\.org/|urn:miriam:)(?:obo\.)?([\w.-]+)[/:](.+)", re.IGNORECASE)


@lru_cache(maxsize=256)
def _prefix(collection: str) -> str | None:
    return _PREFIXES.get(collection.lower()) or _PREFIXES.get(collection.lower().partition(".")[0])


def reference(collection: str, key: str) -> str | None:
    """Return "kegg:C00092" for kegg.compound and C00092; None for a collection that is not kept."""
    prefix = _prefix(collection)
    if prefix == "chebi":
        key = key.rpartition(":")[2]
    return f"{prefix}:{key.strip()}" if prefix and key.strip() else None


@lru_cache(maxsize=2**14)  # a compound has the same ones in each compartment
def reference_at(address: str) -> str | None:
    found = _ADDRESS.search(unquote(address) if "%" in address else address)
    return reference(found[1], found[2]) if found and _prefix(found[1]) else None


def address_of(annotation: str, of_reaction: bool) -> str | None:
    """Return an annotation's address, or None when it has none that reads back the same."""
    database, _, key = annotation.partition(":")
    collection = _COLLECTIONS.get(database) or {
        "kegg": f"kegg.{_KEGG_COLLECTIONS.get(key[:1], 'genes')}/",
        "bigg": "bigg.reaction/" if of_reaction else "bigg.metabolite/",
        "seed": "seed.reaction/" if of_reaction else "seed.compound/",
    }.get(database)
    return f"https://identifiers.org/{collection}{key}" if collection and re.fullmatch(r"[\w.:-]+", key, re.A) else None
