"""Looks up a pathway's species by id, annotation, name and what compound each is."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from symbio.chemistry import compounds
from symbio.chemistry.compounds import Compound, database_id, normalise
from symbio.chemistry.spelling import Spelling, spellings, without_formula
from symbio.pathway.compartments import place_named
from symbio.patterns import lazy

if TYPE_CHECKING:
    from symbio.pathway.model import Pathway
    from symbio.pathway.parts import Species

_PLACED_NAMES = (
    lazy(r"(.+?)\s*\[([\w ]+)\]"),
    lazy(r"(.+?)\s*\(([a-z]|[\w ]{2,})\)"),
    lazy(r"(.+?)[\s_.,]+([a-z]0?|[a-zA-Z]{2,})"),  # a lone capital is no compartment: Glycerol P is a phosphate
    lazy(r"(.+[A-Z\d])(i|o|e|ex|ext|in|out)"),
)
_LEAST_SIMILARITY = 75
_COMPARISONS_AT_ONCE = 20_000_000


def split_compartment(name: str) -> tuple[str, str | None]:
    """Part g6p_c, "glc[e]", "Extracellular glucose" or GLCi into a name and a compartment."""
    for pattern in _PLACED_NAMES:
        found = pattern.fullmatch(name)
        if not found or not (place := place_named(found[2])):
            continue
        # X_p and X_i are also the phosphorylated and the inactive X, so one letter counts only after a metabolite.
        if len(found[2]) > 1 or name.startswith("M_") or name.endswith("]") or _is_metabolite(found[1]):
            return found[1], place
    first, _, rest = name.partition(" ")
    return (rest, place_named(first)) if rest and len(first) > 4 and place_named(first) else (name, None)


def _is_metabolite(name: str) -> bool:
    return bool(compounds.compound_with_id(f"bigg:{name}") or compounds.compounds_named(name))


def id_stem(text: str) -> str:
    """Spell glc__D, glc_D, glc-D and M_glc_DASH_D alike, as the generations of BiGG's ids differ in that."""
    return re.sub(r"_DASH_|__|-", "_", text.removeprefix("M_"))


class SpeciesIndex:
    """The indexes of one pathway, each built when first needed."""

    def __init__(self, pathway: Pathway) -> None:
        self.pathway = pathway
        self._stems = [pathway.located[species.id].stem for species in pathway.species]

    def _index(self, keys: Iterable[Iterable[Hashable]]) -> dict[Hashable, list[str]]:
        index = defaultdict(list)
        for species, own in zip(self.pathway.species, keys, strict=True):
            for key in set(own) - {"", None}:
                index[key].append(species.id)
        return dict(index)

    @cached_property
    def by_id(self) -> dict[Hashable, list[str]]:
        return self._index([one.id.casefold(), one.id.removeprefix("M_").casefold()] for one in self.pathway.species)

    @cached_property
    def by_stem(self) -> dict[Hashable, list[str]]:
        return self._index([id_stem(stem)] for stem in self._stems)

    @cached_property
    def by_annotation(self) -> dict[Hashable, list[str]]:
        ids = {text: database_id(text) for text in {text for one in self.pathway.species for text in one.annotations}}
        return self._index([database_id(one.id), *map(ids.get, one.annotations)] for one in self.pathway.species)

    @cached_property
    def by_name(self) -> dict[Hashable, list[str]]:
        """By the whole name or id, without case and punctuation."""
        return self._index([normalise(one.name), normalise(one.id)] for one in self.pathway.species)

    @cached_property
    def _bare_names(self) -> list[list[str]]:
        """Each species' names without formula and compartment. Some models give two, parted by a semicolon."""
        names = [self.pathway.located[one.id].name for one in self.pathway.species]
        parted = {name: without_formula(name).split("; ") for name in set(names)}
        return [parted[name] for name in names]

    @cached_property
    def by_bare_name(self) -> dict[Hashable, list[str]]:
        """By name without compartment; and by the id's stem, unless a name shows that to be a private abbreviation."""
        return self._index(
            [*map(normalise, names), *([] if _is_private(one, stem) else [normalise(stem)])]
            for one, names, stem in zip(self.pathway.species, self._bare_names, self._stems, strict=True)
        )

    @cached_property
    def by_private_id(self) -> dict[Hashable, list[str]]:
        return self._index([normalise(stem)] for stem in self._stems)

    @cached_property
    def _by_skeleton(self) -> dict[str, list[tuple[Spelling, str]]]:
        """Only species that are plainly chemicals: L-selectin is not selectin."""
        named = [
            (name, species.id)
            for species, names in zip(self.pathway.species, self._bare_names, strict=True)
            if species.formula
            or species.id.startswith("M_")
            or any(map(database_id, (*species.annotations, species.id)))
            for name in names
            if len(name) > 4
        ]
        unique = list({name for name, _ in named})
        spelt = dict(zip(unique, spellings(unique), strict=True))
        index = defaultdict(list)
        for name, species_id in named:
            index[spelt[name].skeleton].append((spelt[name], species_id))
        return dict(index)

    def spelt(self, spelling: Spelling) -> list[str]:
        """Return the species whose chemical name is this one, those with the same stereochemistry if there are any."""
        found = [(own, key) for own, key in self._by_skeleton.get(spelling.skeleton, ()) if own.allows(spelling)]
        return [key for own, key in found if own == spelling] or [key for _, key in found]

    @cached_property
    def _by_compound(self) -> dict[Hashable, list[str]]:
        return self._index(self.pathway.compounds.values())

    def being(self, kinds: Iterable[Compound]) -> list[str]:
        return list(dict.fromkeys(species for kind in kinds for species in self._by_compound.get(kind, ())))

    @cached_property
    def _by_doubtful_name(self) -> dict[Hashable, list[str]]:
        labels = (
            "" if self.pathway.compounds[one.id] or one.formula else split_compartment(one.name or one.id)[0]
            for one in self.pathway.species
        )
        return self._index(
            [*compounds.compounds_perhaps(label), *compounds.compounds_named(label.rpartition("_")[0])] if label else []
            for label in labels
        )

    def perhaps_being(self, kinds: Iterable[Compound]) -> list[str]:
        """Return the species whose own name, such as GLY or G6P_g, might mean one of the compounds."""
        return [species for kind in kinds for species in self._by_doubtful_name.get(kind, ())]

    def similar(self, names: Sequence[str]) -> list[list[str]]:
        """Return for each name the species whose names are nearly it, nearest first."""
        if not names or not self.pathway.species:
            return [[] for _ in names]
        import numpy as np
        from rapidfuzz import fuzz, process

        index = self.by_private_id | self.by_bare_name
        known, found = list(map(str, index)), []
        size = max(1, _COMPARISONS_AT_ONCE // max(1, len(known)))
        for start in range(0, len(names), size):
            asked = [normalise(name)[:64] for name in names[start : start + size]]
            for scores in process.cdist(
                asked, known, scorer=fuzz.ratio, score_cutoff=_LEAST_SIMILARITY, dtype=np.uint8
            ):
                near = np.flatnonzero(scores)
                nearest = near[np.argsort(~scores[near], kind="stable")[:3]]
                found.append([species for column in nearest for species in index[known[column]]])
        return found


def _is_private(species: Species, stem: str) -> bool:
    """BiGG's nac is nicotinate and its alaala is D-Ala-D-Ala, which is not what a lab means by NAC or Ala-Ala."""
    return bool(species.name) and species.id.startswith("M_") and stem.replace("_", "").isalpha()
