"""Which species of a pathway a measured name is. A name that is ambiguous or merely similar is never guessed."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING

from symbio.chemistry import compounds
from symbio.chemistry.compounds import Compound, database_id, normalise
from symbio.errors import unknown_name

if TYPE_CHECKING:
    from symbio.pathway.model import Pathway, Species

HOWS = ("map", "id", "annotation", "name", "synonym")
"""The ways to match, surest first."""

_OUTSIDE = "extracellular"
_COMPARTMENTS = {
    _OUTSIDE: "e|e0|ex|ext|out|o|ec|extracellular|extracellular space|extraorganism|external|medium|supernatant",
    "cytosol": "c|c0|cy|cyt|cyto|cytosol|cytosolic|cytoplasm|cytoplasmic",
    "intracellular": "i|in|int|ic|intracellular|internal|cell",
    "mitochondrion": "m|mit|mito|mitochondrion|mitochondria|mitochondrial",
    "periplasm": "p|periplasm|periplasmic",
    "nucleus": "n|nuc|nucleus|nuclear",
    "glycosome": "glycosome|glycosomal",
    "chloroplast": "ch|chl|chloroplast|stroma|plastid",
    "vacuole": "vac|vacuole|vacuolar",
}
_COMPARTMENT_OF = {word: name for name, words in _COMPARTMENTS.items() for word in words.split("|")}
_POOLS = (
    r"[23]/?[23]-?pga?|hex(ose)?s?-?(6-?)?(p|phosphates?)|pent(ose)?s?-?(5-?)?(p|phosphates?)|triose-?(p|phosphates?)"
)
_MOST_SUGGESTIONS = 5


@dataclass(frozen=True)
class Match:
    name: str
    species: str
    how: str
    """One of HOWS."""


@dataclass(frozen=True)
class Unmatched:
    name: str
    reason: str
    suggestions: tuple[str, ...] = ()


def _compartment_named(text: str) -> str | None:
    return _COMPARTMENT_OF.get(text.casefold().replace("_", " "))


def split_compartment(name: str) -> tuple[str, str | None]:
    """Part g6p_c, "glc[e]", "Extracellular glucose" or GLCi into a name and a compartment."""
    for pattern in (r"(.+?)\s*[(\[]([\w ]+)[)\]]", r"(.+?)[\s_.,]+([a-zA-Z]+0?)", r"(.+[A-Z\d])(i|o|e|ex|ext|in|out)"):
        found = re.fullmatch(pattern, name)
        if not found or not (compartment := _compartment_named(found[2])):
            continue
        # X_p and X_i are also the phosphorylated and the inactive X, so one letter counts only after a metabolite.
        if len(found[2]) > 1 or name.startswith("M_") or _known(found[1]):
            return found[1], compartment
    first, _, rest = name.partition(" ")
    return (rest, _compartment_named(first)) if rest and len(first) > 4 and _compartment_named(first) else (name, None)


def _known(name: str) -> bool:
    return bool(compounds.compounds_named(name) or compounds.compound_with_id(f"bigg:{name}"))


def _pooled_parts(name: str) -> list[str]:
    parts = [part.strip() for part in re.split(r"(?<=[\w+)\s])[+/&](?=\s*[\w(])| and | or ", name)]
    if len(parts) > 1:
        return parts
    return [name] if re.fullmatch(_POOLS, name.casefold().replace(" ", "-")) or "(P)" in name else []


def _compounds_of(species: Species) -> list[Compound]:
    """Return what a species is, going by its annotations, else its name, else its id."""
    ids = [one for one in map(database_id, (*species.annotations, species.id)) if one]
    annotated = list(dict.fromkeys(filter(None, map(compounds.compound_with_id, ids))))
    if any(annotation.startswith("uniprot") for annotation in species.annotations):
        return []  # a protein, though perhaps bound to a metabolite
    name = compounds.without_anomer(split_compartment(species.name)[0])
    stem = split_compartment(species.id)[0]
    named = compounds.compounds_named(name)
    if len(annotated) > 1:  # a pool, a complex or a slip, which only the name can settle
        return [one for one in named or compounds.compounds_named(stem) if one in annotated][:1]
    if annotated:
        return annotated if not named or annotated[0] in named else []
    if stem.startswith("M_") and (bigg := compounds.compound_with_id(f"bigg:{stem[2:]}")):
        return [bigg]
    return named or ([] if ids else compounds.compounds_named(stem))


class Matcher:
    """The indexes of one pathway, each built when first needed."""

    def __init__(self, pathway: Pathway, compartment: str | None = None) -> None:
        self.pathway = pathway
        self.preferred = compartment and (_compartment_named(compartment) or compartment)
        if compartment and self.preferred not in set(self._where.values()):
            known = {species.compartment for species in pathway.species} | set(filter(None, self._where.values()))
            raise unknown_name("compartment", compartment, pathway.name, known)

    def _index(self, keys: Iterable[Iterable[object]]) -> dict[object, list[str]]:
        index = defaultdict(list)
        for species, own in zip(self.pathway.species, keys, strict=True):
            for key in set(own) - {"", None}:
                index[key].append(species.id)
        return dict(index)

    @cached_property
    def _where(self) -> dict[str, str | None]:
        several = len({species.compartment for species in self.pathway.species}) > 1
        return {
            species.id: split_compartment(species.name)[1]
            or (several and _compartment_named(species.compartment))
            or split_compartment(species.id)[1]
            or (species.compartment if several else None)
            for species in self.pathway.species
        }

    @cached_property
    def _by_id(self) -> dict[object, list[str]]:
        return self._index([one.id.casefold(), one.id.removeprefix("M_").casefold()] for one in self.pathway.species)

    @cached_property
    def _by_annotation(self) -> dict[object, list[str]]:
        return self._index(map(database_id, (*one.annotations, one.id)) for one in self.pathway.species)

    @cached_property
    def _by_name(self) -> dict[object, list[str]]:
        return self._index([normalise(one.name), normalise(one.id)] for one in self.pathway.species)

    @cached_property
    def _by_stem(self) -> dict[object, list[str]]:
        stems = ((split_compartment(one.name)[0], split_compartment(one.id)[0]) for one in self.pathway.species)
        return self._index([normalise(name), normalise(stem.removeprefix("M_"))] for name, stem in stems)

    @cached_property
    def _by_compound(self) -> dict[object, list[str]]:
        return self._index(map(_compounds_of, self.pathway.species))

    @cached_property
    def _by_doubtful_name(self) -> dict[object, list[str]]:
        """The species whose own name, such as GLY or G6P_g, might mean a compound."""
        labels = (split_compartment(one.name or one.id)[0] for one in self.pathway.species)
        return self._index(
            [*compounds.compounds_perhaps(label), *compounds.compounds_named(label.rpartition("_")[0])]
            for label in labels
        )

    def _being(self, kinds: Iterable[Compound]) -> list[str]:
        return list(dict.fromkeys(species for kind in kinds for species in self._by_compound.get(kind, ())))

    def _candidates(self, name: str) -> tuple[list[str], str]:
        """Return the species that a name without a compartment could be, and how they were found."""
        if identifier := database_id(name):
            compound = compounds.compound_with_id(identifier)
            found = self._by_annotation.get(identifier) or self._being([compound] if compound else [])
            if compound and identifier in compound.anomers and identifier not in self._by_annotation:
                found = [one for one in found if not self._is_anomer(one, compound)]
            return found, "annotation"
        if compounds.compounds_perhaps(name):
            by_bigg = self._by_annotation.get(f"bigg:{name}", [])
            return (by_bigg, "annotation") if by_bigg else (self._being(compounds.compounds_named(name)), "synonym")
        spelt = self._by_stem.get(normalise(name), [])
        meant = self._being(compounds.compounds_named(name))
        return list(dict.fromkeys([*spelt, *meant])), "name" if spelt else "synonym"

    def _is_anomer(self, species_id: str, compound: Compound) -> bool:
        return any(species_id in self._by_annotation.get(anomer, ()) for anomer in compound.anomers)

    def _in(self, candidates: list[str], compartment: str) -> list[str]:
        exact = [one for one in candidates if self._where[one] == compartment]
        if exact or compartment not in ("cytosol", "intracellular"):
            return exact
        inside = (None, "cytosol", "intracellular")
        return [one for one in candidates if self._where[one] in inside]

    def find(self, name: str) -> Match | Unmatched:
        if name in self.pathway.species_index:
            return Match(name, name, "id")
        bare = name[1:-1] if re.fullmatch(r"\[[^\[\]]+\]", name) else name
        if bare in self.pathway.species_index:
            return Match(name, bare, "id")
        stem, compartment = split_compartment(bare)
        stem = stem.removeprefix("M_")
        rivals = self._being(compounds.compounds_perhaps(stem))
        for found, how in ((self._by_id.get(bare.casefold()), "id"), (self._by_name.get(normalise(bare)), "name")):
            if found and len(found) == 1 and not set(rivals) - set(found) and "(P)" not in bare:
                return Match(name, found[0], how)
        if parts := _pooled_parts(bare):
            members = [one for part in parts for one in self._candidates(part)[0]]
            return self._unmatched(name, "a pool or ratio of several compounds", members)
        candidates, how = self._candidates(stem)
        if how == "synonym" and rivals:
            meanings = [*compounds.compounds_named(stem), *compounds.compounds_perhaps(stem)]
            reason = "ambiguous: it can mean " + " or ".join(compound.name for compound in meanings)
            return self._unmatched(
                name, reason if len(meanings) > 1 else "an unclear abbreviation", candidates + rivals
            )
        if not candidates:
            return self._by_parts(name, bare)
        wanted = compartment or self.preferred
        placed = self._in(candidates, wanted) if wanted else candidates
        if not placed:
            return self._unmatched(name, f"the pathway has no {wanted} form of it", candidates)
        if len(placed) == 1:
            return Match(name, placed[0], how)
        several = len({self._where[one] for one in placed}) > 1
        return self._unmatched(name, f"ambiguous: several {'compartments' if several else 'species'} fit", placed)

    def _by_parts(self, name: str, bare: str) -> Match | Unmatched:
        """Match a name such as "Pyruvate (C00022)", whose two parts must agree."""
        if found := re.fullmatch(r"(.+?)\s+[(\[]([^()\[\]]+)[)\]]", bare):
            first, second = self.find(found[1]), self.find(found[2])
            matches = [one for one in (first, second) if isinstance(one, Match)]
            agree = len(matches) == 2 and matches[0].species == matches[1].species
            if agree or (matches == [second] and database_id(found[2])):
                return Match(name, matches[-1].species, matches[-1].how)
            if matches:
                reason = f'"{found[2]}" is no known unit or compartment, nor another name for "{found[1]}"'
                return self._unmatched(name, reason, [one.species for one in matches])
        reason = "not in the pathway"
        if meant := compounds.compounds_named(split_compartment(bare)[0]):
            abbreviated = [species for compound in meant for species in self._by_doubtful_name.get(compound, ())]
            return self._unmatched(name, reason, abbreviated + self._similar(bare, 0.8))
        words = [one for word in re.split(r"[\s_]+", bare)[:6] if len(word) > 1 for one in self._candidates(word)[0]]
        return self._unmatched(name, reason, words + self._similar(bare, 0.7))

    @cached_property
    def _by_trigram(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for key in map(str, self._by_stem):
            for trigram in _trigrams(key):
                index[trigram].append(key)
        return index

    def _similar(self, name: str, cutoff: float) -> list[str]:
        key = normalise(name)
        shared = Counter(other for trigram in _trigrams(key) for other in self._by_trigram.get(trigram, ())[:200])
        close = get_close_matches(key, [other for other, _ in shared.most_common(12)], 3, cutoff)
        return [species for other in close for species in self._by_stem[other]]

    @staticmethod
    def _unmatched(name: str, reason: str, suggestions: Iterable[str]) -> Unmatched:
        return Unmatched(name, reason, tuple(dict.fromkeys(suggestions))[:_MOST_SUGGESTIONS])


def _trigrams(key: str) -> list[str]:
    padded = f" {key} "
    return [padded[n : n + 3] for n in range(len(key))]
