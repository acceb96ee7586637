"""Database ids in SBML's RDF annotations, and symbio's own annotation for what SBML has no place for."""

from __future__ import annotations

import re
from urllib.parse import unquote
from xml.etree.ElementTree import Element

RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
BIOLOGY = "{http://biomodels.net/biology-qualifiers/}"
OWN = "{urn:symbio:pathway}"

# Parts (hasPart) and relatives say nothing of what a species is: a complex that holds ATP is not ATP.
_SAME = {BIOLOGY + "is", BIOLOGY + "isVersionOf", "{http://biomodels.net/model-qualifiers/}is"}
_RESOURCE = re.compile(
    r"(?:identifiers\.org/|urn:miriam:)(?:obo\.)?(kegg|chebi|bigg|uniprot|ec|hmdb)(?:[.-]\w+)?[/:](?:chebi:)?(.+)", re.I
)
_KEGG_COLLECTIONS = {"C": "compound", "R": "reaction", "G": "glycan", "D": "drug", "K": "orthology"}


def read_annotations(annotation: Element | None) -> tuple[str, ...]:
    if annotation is None:
        return ()
    found = []
    for description in annotation.iter(RDF + "Description"):
        for qualifier in description:
            for item in qualifier.iter(RDF + "li") if qualifier.tag in _SAME else ():
                if match := _RESOURCE.search(unquote(item.get(RDF + "resource", ""))):
                    found.append(f"{match[1].lower()}:{match[2].strip()}")
    found += [other.get("value", "") for other in annotation.iter(OWN + "annotation")]
    return tuple(dict.fromkeys(found))


def resource_of(annotation: str, of_reaction: bool) -> str | None:
    """Return an annotation's address at identifiers.org, or None when it has none that reads back the same."""
    database, _, key = annotation.partition(":")
    collection = {
        "kegg": f"kegg.{_KEGG_COLLECTIONS.get(key[:1], 'genes')}/",
        "chebi": "chebi/CHEBI:",
        "bigg": "bigg.reaction/" if of_reaction else "bigg.metabolite/",
        "uniprot": "uniprot/",
        "ec": "ec-code/",
        "hmdb": "hmdb/",
    }.get(database)
    return f"https://identifiers.org/{collection}{key}" if collection and re.fullmatch(r"[\w.:-]+", key, re.A) else None
