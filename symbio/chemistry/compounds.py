"""Names, abbreviations and database ids of common metabolites."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

_GREEK = str.maketrans({"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "′": "'", "’": "'"})
_CHEMICAL_SPELLINGS = (
    (re.compile(r"\(\d?[+−-]\)$"), ""),
    (re.compile(r"(?<=\w)ic[\W_]*acid"), "ate"),
    (re.compile(r"(di|bi|bis)[\W_]?phosph"), "bisphosph"),
    (re.compile(r"(?<=\d)[\W_]*(bis[\W_]?p|bp|dp|p2)$"), "bisphosphate"),
    (re.compile(r"(?<=[\d\s-])p$"), "phosphate"),
    (re.compile(r"^(\d)[ -]p[ -]"), r"\1phospho"),
    (re.compile(r"\+$|[^\w*+/]|_"), ""),
)
_ANOMER = re.compile(r"(alpha|beta|a|b)[-_ ]+(?=d[-_ ])|(alpha|beta)[-_ ]+", re.I)
_DATABASE_IDS = {
    "kegg": re.compile(r"(?:kegg(?:\.compound)?[:_ ]|cpd[:_])?(C\d{5})", re.I),
    "chebi": re.compile(r"chebi[:_ ]+(?:chebi:)?(\d+)", re.I),
    "hmdb": re.compile(r"(?:hmdb:)?HMDB0*(\d+)", re.I),
    "bigg": re.compile(r"bigg(?:\.metabolite)?:(\w+)", re.I),
}


class Compound(NamedTuple):
    name: str
    bigg: str
    anomers: tuple[str, ...]
    """KEGG ids of forms that a measurement of the compound would include."""


class _Index(NamedTuple):
    by_id: dict[str, Compound]
    by_name: dict[str, list[Compound]]
    perhaps: dict[str, list[Compound]]


def normalise(name: str) -> str:
    """Drop case and punctuation, but keep what tells ERK* from ERK, A+B from AB and S1_2 from S12."""
    text = unicodedata.normalize("NFKC", name).casefold().translate(_GREEK)
    return re.sub(r"[^\w*'+/§]|_", "", re.sub(r"(?<=\d)[\s_,.-]+(?=\d)", "§", text))


def _chemical_key(name: str) -> str:
    text = unicodedata.normalize("NFKC", name).casefold().translate(_GREEK).strip()
    for pattern, replacement in _CHEMICAL_SPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def database_id(text: str) -> str | None:
    """Return "kegg:C00092" for C00092 or cpd:C00092, and likewise for ChEBI, HMDB and BiGG."""
    for database, pattern in _DATABASE_IDS.items():
        if found := pattern.fullmatch(text):
            return f"{database}:{found[1] if database == 'bigg' else found[1].upper()}"
    return None


@cache
def _index() -> _Index:
    index = _Index({}, defaultdict(list), defaultdict(list))
    lines = Path(__file__).with_name("compounds.tsv").read_text("utf-8").splitlines()
    for line in [line for line in lines if not line.startswith("#")][1:]:
        name, bigg, kegg, chebi, synonyms = [*line.split("\t"), ""][:5]
        compound = Compound(name, bigg, tuple(f"kegg:{one}" for one in kegg.partition("|")[2].split()))
        ids = [f"kegg:{one}" for one in kegg.replace("|", " ").split()] + [f"chebi:{one}" for one in chebi.split()]
        index.by_id.update(dict.fromkeys([f"bigg:{bigg}", *ids], compound))
        words = [word for word in synonyms.split("; ") if word]
        doubtful = {_chemical_key(word[1:]) for word in words if word[0] == "?"}
        hand, plain = (name[:2], name[2:]) if name[:2] in ("D-", "L-") else ("", name)
        spellings = [plain, *words] if "_" in bigg else [plain, bigg, *words]  # rib__D is no other spelling of ribD
        sure = [prefix + word for word in spellings if word[0] != "?" for prefix in ("", hand)]
        for key in dict.fromkeys(map(_chemical_key, sure)):
            if key not in doubtful:
                index.by_name[key].append(compound)
        for key in doubtful:
            index.perhaps[key].append(compound)
    return index


def all_compounds() -> list[Compound]:
    return list(dict.fromkeys(_index().by_id.values()))


def compound_with_id(identifier: str) -> Compound | None:
    return _index().by_id.get(identifier)


def compounds_named(name: str) -> list[Compound]:
    """Return the compounds that go by a name: one, none, or both hands of a name such as lactate."""
    by_name = _index().by_name
    if "_" in name and (compound := compound_with_id(f"bigg:{name}")):
        return [compound]
    if (suffixed := re.fullmatch(r"([A-Z\d]{3,})_?[a-z]", name)) and suffixed[1].lower() in by_name:
        return []  # ADP_g and GLCn are ADP and glucose in some compartment, not ADPG and gluconate
    return by_name.get(_chemical_key(name), [])


def compounds_perhaps(name: str) -> list[Compound]:
    """Return the compounds that a name sometimes stands for, as GLU does for glucose."""
    return _index().perhaps.get(_chemical_key(name), [])


def without_anomer(name: str) -> str:
    """Return "D-glucose" for "alpha-D-glucose". Only sugars have anomers: beta-alanine is no form of alanine."""
    text = name.translate(_GREEK)
    rest = text[found.end() :] if (found := _ANOMER.match(text)) else ""
    return rest if rest and any(compound.name.startswith("D-") for compound in compounds_named(rest)) else name
