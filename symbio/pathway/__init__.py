"""The fact base, and the readers and writers of pathway files.

>>> pathway = load("ecoli_glycolysis")
>>> pathway.get_reaction("PGI").km
(('g6p', 2.9), ('f6p', 0.266))
>>> to_facts(pathway, structure_only=True).splitlines()[0]
'species("glucose").'
"""

from symbio.asp import quote
from symbio.pathway.facts import to_facts
from symbio.pathway.formats import PathwayLike, as_pathway, bundled_names, load, save, source_files, with_table
from symbio.pathway.medium import with_fluxes, with_medium
from symbio.pathway.model import Pathway
from symbio.pathway.parts import Gene, Reaction, Species

__all__ = [
    "Gene",
    "Pathway",
    "PathwayLike",
    "Reaction",
    "Species",
    "as_pathway",
    "bundled_names",
    "load",
    "quote",
    "save",
    "source_files",
    "to_facts",
    "with_fluxes",
    "with_medium",
    "with_table",
]
