"""Database ids in SBML's RDF annotations, and symbio's own annotation for what SBML has no place for."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from symbio.pathway.references import reference_at

RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
BIOLOGY = "{http://biomodels.net/biology-qualifiers/}"
OWN = "{urn:symbio:pathway}"

# Parts (hasPart) and relatives say nothing of what a species is: a complex that holds ATP is not ATP.
_SAME = {BIOLOGY + "is", BIOLOGY + "isVersionOf", "{http://biomodels.net/model-qualifiers/}is"}
_DESCRIPTION, _ITEM, _RESOURCE = RDF + "Description", RDF + "li", RDF + "resource"


def read_annotations(annotation: Element | None, of_gene: bool = False) -> tuple[str, ...]:
    if annotation is None:
        return ()
    addresses = [
        item.get(_RESOURCE, "")
        for description in annotation.iter(_DESCRIPTION)
        for qualifier in description
        if qualifier.tag in _SAME or (of_gene and qualifier.tag == BIOLOGY + "isEncodedBy")
        for item in qualifier.iter(_ITEM)
    ]
    others = [other.get("value", "") for other in annotation.iter(OWN + "annotation")]
    return tuple(dict.fromkeys([*others, *filter(None, map(reference_at, addresses))]))
