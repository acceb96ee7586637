"""Recognises currency metabolites: carriers of energy, electrons and groups that join otherwise distant reactions."""

from __future__ import annotations

import re
from collections.abc import Iterable

from symbio.pathway.parts import Species

# KEGG compound, ChEBI ids, and spellings in lower case without punctuation (BiGG's id first).
_CURRENCY = (
    ("C00001", "15377", "h2o water"),
    ("C00002", "15422 30616", "atp mgatp adenosinetriphosphate adenosine5triphosphate"),
    ("C00003", "15846 57540 13389", "nad nad+ nicotinamideadeninedinucleotide"),
    ("C00004", "16908 57945", "nadh nadh2 nicotinamideadeninedinucleotidereduced"),
    ("C00005", "16474 57783", "nadph nadph2 nicotinamideadeninedinucleotidephosphatereduced"),
    ("C00006", "18009 58349", "nadp nadp+ nicotinamideadeninedinucleotidephosphate"),
    ("C00007", "15379", "o2 oxygen dioxygen"),
    ("C00008", "16761 456216", "adp mgadp adenosinediphosphate adenosine5diphosphate"),
    ("C00009", "18367 26078 43474 26020", "pi phosphate orthophosphate inorganicphosphate phos"),
    ("C00010", "15346 57287", "coa coash coenzymea"),
    ("C00011", "16526", "co2 carbondioxide"),
    ("C00013", "18361 29888 33019", "ppi diphosphate pyrophosphate"),
    ("C00014", "16134", "nh3 ammonia"),
    ("C00015", "17659 58223", "udp"),
    ("C00016", "16238 57692", "fad"),
    ("C00020", "16027 456215", "amp adenosinemonophosphate adenosine5monophosphate"),
    ("C00035", "17552 58189", "gdp"),
    ("C00044", "15996 37565", "gtp"),
    ("C00063", "17677 37563", "ctp"),
    ("C00075", "15713 46398", "utp"),
    ("C00080", "15378 24636", "h h+ proton"),
    ("C00112", "17239 58069", "cdp"),
    ("C00288", "17544", "hco3 bicarbonate"),
    ("C00390", "17976 61682", "q8h2 qh2 ubiquinol ubiquinol8"),
    ("C00399", "16389 61683", "q8 ubiquinone ubiquinone8"),
    ("C01342", "28938", "nh4 nh4+ ammonium"),
    ("C01352", "17877 58307", "fadh2"),
)
_SPELLINGS = {word for kegg, _, words in _CURRENCY for word in (kegg.lower(), *words.split())}
_ANNOTATIONS = {
    annotation
    for kegg, chebi, words in _CURRENCY
    for annotation in (f"kegg:{kegg}", f"bigg:{words.split()[0]}", *(f"chebi:{number}" for number in chebi.split()))
}
# In a model of anything but metabolism these mean something else: H a host, PI a phosphoinositide, O2 a state.
_AMBIGUOUS = {"h", "pi", "o2", "q8", "fad", "phos", "gdp", "amp", "ctp", "cdp", "ppi"}
_PLACES = "cytosol|cytoplasm|cyto?|mitochondria|mitochondrion|mito?|matrix|extracellular|ext?|out|int?|nuc|chl|per|gly"
_DECORATION = re.compile(
    rf"^(?:m_|s_|cpd:)|\s*\[[^\]]*\]$|\s*\((?:[a-z]|{_PLACES})\)$|\(\d?-\)$|_[a-z]0?$|[_ ](?:{_PLACES})$"
)
_ATTACHED_PLACE = re.compile(rf"^c(?=atp|adp|nad)|(?<=...)(?:[cmei]|{_PLACES})$")


def find_currency(species: Iterable[Species]) -> frozenset[str]:
    """Return the ids of currency metabolites. What a species says of itself in `currency` comes first."""
    sure, ambiguous, declared = set[str](), set[str](), set[str]()
    for one in species:
        if one.currency is not None:
            declared |= {one.id} if one.currency else set()
        elif not _ANNOTATIONS.isdisjoint(one.annotations):
            sure.add(one.id)
        elif not any(annotation.startswith(("kegg:C", "uniprot:")) for annotation in one.annotations):
            words = {_spelling(one.id), _spelling(one.name)} & _SPELLINGS
            if words:
                (ambiguous if words <= _AMBIGUOUS else sure).add(one.id)
    return frozenset(declared | sure | (ambiguous if sure else set()))


def is_solvent(species: Species) -> bool:
    """Whether a species is water or a proton, whose levels a transformed Gibbs energy already allows for."""
    marks = {*species.annotations, _spelling(species.id), _spelling(species.name)}
    return not marks.isdisjoint(("kegg:C00001", "kegg:C00080", "h2o", "water", "h", "h+", "proton"))


def _spelling(text: str) -> str:
    bare = re.sub(r"[^a-z0-9+]", "", _DECORATION.sub("", text.lower()))
    if bare in _SPELLINGS:
        return bare
    detached = _ATTACHED_PLACE.sub("", bare)
    return bare if detached in _AMBIGUOUS else detached
