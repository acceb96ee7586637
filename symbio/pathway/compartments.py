"""Where each species lies, and which species are one compound in several compartments.

>>> place_named("Extra_organism"), place_named("mitochondrial matrix"), place_named("c0")
('extracellular', 'mitochondrion', 'cytosol')
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from symbio.chemistry.compounds import compounds_named
from symbio.pathway.naming import plain_id
from symbio.pathway.parts import Species
from symbio.patterns import lazy

CYTOSOL, EXTRACELLULAR = "cytosol", "extracellular"
OUTSIDE = ("periplasm", EXTRACELLULAR, "boundary")
_PLACES = {
    CYTOSOL: r"c0?|cy|cyto?|cytosol(ic)?|cytoplasm(ic)?",
    "intracellular": r"i|int?|ic|intracellular|internal|cell",
    EXTRACELLULAR: r"e0?|ext?|out|o|ec|extra ?(cellular|organism)( \w+)?|external|outside|medium|supernatant",
    "periplasm": r"p0?|periplasm(ic)?( space)?",
    "mitochondrion": r"m0?|mito?|mitochondri(on|a|al)( matrix)?",
    "nucleus": r"n|nuc|nucleus|nuclear|nucleoplasm",
    "glycosome": r"glycosom(e|al)",
    "chloroplast": r"chl?|chloroplast|stroma|plastid",
    "vacuole": r"vac|vacuole|vacuolar",
    "boundary": r"b|boundary",
}
_SUFFIX = lazy(r"(.*\S)\s*(?:\[([\w ]+)\]|\(([\w ]+)\))|(.*[^\s_.,])(?:[\s_.,]+|-)([a-zA-Z]+\d?)")
_LETTERED = lazy(r".+(?:[\s_-][a-z]|\[[a-z]\]|\([a-z]\))")
_GLUED = lazy(r"(.+[A-Z\d])(i|o|e|ex|ext|in|out)")


class Located(NamedTuple):
    stem: str
    """The id without SBML's prefix and without its compartment: "g6p" for M_g6p_c."""
    name: str
    """The name without its compartment."""
    place: str


@lru_cache(maxsize=4096)
def place_named(text: str) -> str | None:
    """Return the usual name of a compartment, from any common spelling or abbreviation of it."""
    spelling = text.casefold().replace("_", " ").replace("-", " ").strip()
    return next((place for place, spellings in _PLACES.items() if re.fullmatch(spellings, spelling)), None)


def _split_suffix(text: str) -> tuple[str, str]:
    found = _SUFFIX.fullmatch(text)
    return (found[1] or found[4], found[found.lastindex or 0]) if found else (text, "")


def split_compartment(text: str, own: Container[str | None] = (), lettered: bool = False) -> tuple[str, str]:
    """Part g6p_c, "glc[e]", "glucose (medium)" or GLCi into a stem and its compartment as written, which may be empty.

    `own` are words that are known to be compartments. X_p and X_i are also the phosphorylated and the inactive X, so
    one letter counts only in square brackets, after a metabolite, or where `lettered` says that ids end in one.
    """
    stem, suffix = _split_suffix(text)
    if len(suffix) != 1:
        is_place = place_named(suffix) is not None
    else:
        may_be = place_named(suffix) is not None and not text.endswith((" p", "-p"))  # glycerol-p is a phosphate
        is_place = suffix.islower() and (lettered or text[-1] == "]" or (may_be and bool(compounds_named(stem))))
    if suffix and (is_place or suffix in own):
        return stem, suffix
    glued = _GLUED.fullmatch(text)
    return (glued[1], glued[2]) if glued and compounds_named(glued[1]) else (text, "")


def locate(species: Sequence[Species], compartment_names: Mapping[str, str]) -> dict[str, Located]:
    """Place each species by its compartment, or where there is only one, by the ending of its id or name."""
    places = {key: _place(key, compartment_names.get(key, "")) for key in {one.compartment for one in species}}
    ids = [plain_id(one.id, "species") for one in species]
    lettered = sum(map(bool, map(_LETTERED.fullmatch, ids))) > 0.8 * len(species)
    located = {}
    for one, key in zip(species, ids, strict=True):
        own = (one.compartment, compartment_names.get(one.compartment))
        stem, suffix = split_compartment(key, own, lettered or one.id.startswith("M_"))
        name, label = _split_suffix(one.name)
        if not (label and (label in own or (len(label) > 1 and place_named(label)))):
            name, label = one.name, ""
        said = label or suffix
        unclear = len(places) == 1 or not one.compartment or (label and places[one.compartment] not in _PLACES)
        told = said and said not in own and unclear
        located[one.id] = Located(stem, name, _place(said, "") if told else places[one.compartment])
    return located


def _place(key: str, name: str) -> str:
    """A name outranks a letter: in Recon3D, "i" is the inner mitochondrial compartment."""
    return place_named(name) or (name if len(key) <= 2 else "") or place_named(key) or name or key


def forms_of(located: Mapping[str, Located]) -> dict[str, tuple[str, ...]]:
    """Group species by the stem of their ids, or where ids are only serial numbers, by name. The main form leads."""
    by_stem = defaultdict(list)
    for key, one in located.items():
        by_stem[one.stem].append(key)
    by_name = defaultdict(list)
    for stem, (key, *others) in by_stem.items():
        if not others and stem == plain_id(key, "species") and located[key].name:
            by_name[located[key].name.casefold()].append(key)
    # Namesakes in one compartment are states or isomers, not forms.
    namesakes = [keys for keys in by_name.values() if len({located[key].place for key in keys}) == len(keys) > 1]
    rank = {CYTOSOL: -1} | {place: number for number, place in enumerate(OUTSIDE, 1)}
    forms: dict[str, tuple[str, ...]] = {}
    for keys in (*by_stem.values(), *namesakes):
        ordered = sorted(keys, key=lambda key: (rank.get(located[key].place, 0), key))
        forms |= dict.fromkeys(keys, tuple(ordered))
    return forms
