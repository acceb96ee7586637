"""Names, abbreviations, formulas and database ids of metabolites.

>>> [compound.bigg for compound in compounds_named("Lactic acid")], compound_with_id("hmdb:243").name
(['lac__L', 'lac__D'], 'pyruvate')
"""

import re
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from symbio.chemistry.spelling import Spelling, folded, spelling, spellings
from symbio.patterns import lazy

_DATABASE_ID = lazy(
    r"""(?:kegg(?:\.compound)?[:_\ ]|cpd[:_])?(?P<kegg>C\d{5})
      | chebi[:_\ ]+(?:chebi:)?(?P<chebi>\d+)
      | (?:hmdb:)?HMDB0*(?P<hmdb>\d+)
      | (?:pubchem(?:[._\ ](?:compound|cid))?[:_\ ]+(?:cid[:_\ ]*)?|cid[:_\ ]*)(?P<pubchem>\d+)
      | (?:inchi_?key[:=])?(?P<inchikey>[A-Z]{14}-[A-Z]{10})-[A-Z]
      | (?:seed:)?(?P<seed>cpd\d{5})
      | bigg(?:\.metabolite)?:(?P<bigg>\w+)""",
    re.IGNORECASE | re.VERBOSE,
)
_ANOMER = lazy(r"(alpha|beta|α|β|a|b)[-_ ]+(?=d[-_ ])|(alpha|beta|α|β)[-_ ]+", re.IGNORECASE)
_BETWEEN_DIGITS = lazy(r"[\s_,.-](?<=\d.)[\s_,.-]*(?=\d)", re.DOTALL)
_PUNCTUATION = lazy(r"[^\w*'+/§]")
_SUFFIXED = lazy(r"([A-Z\d]{3,})_?[a-z]")
_AMINO_ACIDS = ("ine", "glutamate", "aspartate")
"""Endings of the compounds that are taken to be L when a name gives no hand."""
_FOLDER = Path(__file__).parent


class Compound(NamedTuple):
    name: str
    """Empty for a compound that is known only by its ids."""
    bigg: str
    anomers: tuple[str, ...]
    """KEGG ids of forms that a measurement of the compound would include."""
    formula: str = ""
    """Of the uncharged compound, where it is known."""


class _Entry(NamedTuple):
    compound: Compound
    ids: list[str]
    names: list[str]


@lru_cache(maxsize=65536)
def normalise(name: str) -> str:
    """Drop case and punctuation, but keep what tells ERK* from ERK, A+B from AB and S1_2 from S12."""
    return _PUNCTUATION.sub("", _BETWEEN_DIGITS.sub("§", folded(name)).replace("_", ""))


def database_id(text: str) -> str | None:
    """Return "kegg:C00092" for C00092 or cpd:C00092, and likewise for ChEBI, HMDB, PubChem, InChIKey, SEED and BiGG.

    An InChIKey loses its last letter, which only counts protons.
    """
    found = _DATABASE_ID.fullmatch(text)
    if not found or not (database := found.lastgroup):
        return None
    return f"{database}:{found[database] if database == 'bigg' else found[database].upper()}"


def table_rows(name: str) -> list[list[str]]:
    """Return the cells of one of this folder's tables, without its comments and header."""
    header, *rows = (line.split("\t") for line in (_FOLDER / name).read_text("utf-8").splitlines() if line[0] != "#")
    return [row + [""] * (len(header) - len(row)) for row in rows]


@cache
def _entries() -> list[_Entry]:
    """Join the written table of names to the generated one of cross-references, by the first of their ids."""
    generated = {key: rest for key, *rest in table_rows("cross_references.tsv")}
    entries = []
    for name, bigg, kegg, chebi, synonyms in table_rows("compounds.tsv"):
        ids = [f"bigg:{one}" for one in bigg.split()] + [f"kegg:{one}" for one in kegg.replace("|", " ").split()]
        formula, more_ids, _ = generated.pop(ids[0], ("", "", ""))
        anomers = tuple(f"kegg:{one}" for one in kegg.partition("|")[2].split())
        coded = [one for one in bigg.split() if one.isalnum() and not one.isalpha() and f"?{one}" not in synonyms]
        entries.append(
            _Entry(
                Compound(name, bigg.partition(" ")[0], anomers, formula),
                [*ids, *(f"chebi:{one}" for one in chebi.split()), *more_ids.split()],
                [name, *coded, *filter(None, synonyms.split("; "))],
            )
        )
    for key, (formula, more_ids, name) in generated.items():
        compound = Compound(name, key.removeprefix("bigg:"), (), formula)
        entries.append(_Entry(compound, [key, *more_ids.split()], [name] if name else []))
    return entries


@cache
def _by_id() -> dict[str, Compound]:
    return {identifier: entry.compound for entry in _entries() for identifier in entry.ids}


@cache
def _by_name() -> dict[str, list[tuple[Spelling, Compound]]]:
    """Each skeleton's compounds. The skeleton of a doubtful abbreviation starts with "?"."""
    named = [(name, entry.compound) for entry in _entries() for name in entry.names]
    marks: dict[Compound, Spelling] = {}
    index = defaultdict(list)
    for (name, compound), spelt in zip(named, spellings(name for name, _ in named), strict=True):
        # A compound has one hand, whichever of its names states it.
        known = marks.get(compound, spelt)
        marks[compound] = Spelling("", known.hands or spelt.hands, known.centres or spelt.centres)
        index[f"?{spelt.skeleton}" if name[0] == "?" else spelt.skeleton].append(compound)
    return {key: [(marks[compound], compound) for compound in dict.fromkeys(found)] for key, found in index.items()}


@cache
def _pools() -> dict[str, list[Compound]]:
    return {
        _pool_key(name, spelling(name)): [_by_id()[f"bigg:{member}"] for member in members.split()]
        for names, members in table_rows("pools.tsv")
        for name in names.split("; ")
    }


def _pool_key(name: str, spelt: Spelling) -> str:
    """Brackets count here, as they alone tell NAD(H) from NADH."""
    return name.casefold().replace(" ", "") if name.upper().startswith("NAD") else spelt.skeleton.rstrip("s")


def compound_with_id(identifier: str) -> Compound | None:
    return _by_id().get(identifier)


def _compounds_spelt(spelt: Spelling) -> list[Compound]:
    """Return the compounds with a spelling: one, none, or both hands of a name such as lactate."""
    found = [(marks, compound) for marks, compound in _by_name().get(spelt.skeleton, ()) if marks.allows(spelt)]
    if len(found) > 1 and spelt.hands:
        found = [(marks, compound) for marks, compound in found if marks.hands] or found
    elif len(found) > 1 and not spelt.centres and all(compound.name.endswith(_AMINO_ACIDS) for _, compound in found):
        found = [(marks, compound) for marks, compound in found if marks.hands == "l"] or found
    return [compound for _, compound in found]


def compounds_named(name: str, spelt: Spelling | None = None) -> list[Compound]:
    """Return the compounds that go by a name or abbreviation. `spelt` saves spelling it again."""
    if "_" in name and (compound := compound_with_id(f"bigg:{name}")):
        return [compound]
    if (suffixed := _SUFFIXED.fullmatch(name)) and suffixed[1].lower() in _by_name():
        return []  # ADP_g and GLCn are ADP and glucose in some compartment, not ADPG and gluconate
    spelt = spelt or spelling(name)
    if spelt.skeleton not in _by_name():
        return []
    doubtful = [] if spelt.hands else compounds_perhaps(name, spelt)  # D-Ala-D-Ala is sure, and Ala-Ala is not
    return [compound for compound in _compounds_spelt(spelt) if compound not in doubtful]


def compounds_perhaps(name: str, spelt: Spelling | None = None) -> list[Compound]:
    """Return the compounds that a name sometimes stands for, as GLU does for glucose."""
    spelt = spelt or spelling(name)
    return [compound for marks, compound in _by_name().get(f"?{spelt.skeleton}", ()) if marks.allows(spelt)]


def pool_named(name: str, spelt: Spelling) -> list[Compound]:
    """Return the compounds that a name such as hexose-P or NAD(H) may sum."""
    return _pools().get(_pool_key(name, spelt), [])


def without_anomer(name: str) -> str:
    """Return "D-glucose" for "alpha-D-glucose". Only sugars have anomers: beta-alanine is no form of alanine."""
    rest = name[found.end() :] if (found := _ANOMER.match(name)) else ""
    sugars = (
        compound for compound in compounds_named(rest) if compound.name.startswith("D-") and "ose" in compound.name
    )
    return rest if rest and any(sugars) else name
