"""Which species of a pathway a measured name is. A name that is ambiguous or merely similar is never guessed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from symbio.chemistry import compounds
from symbio.chemistry.compounds import Compound, database_id, normalise
from symbio.chemistry.spelling import Spelling, spelling, spellings, without_formula, without_method
from symbio.errors import unknown_name
from symbio.measurements import listed_names
from symbio.measurements.model import Series
from symbio.pathway.compartments import OUTSIDE, place_named, split_compartment
from symbio.patterns import lazy

if TYPE_CHECKING:
    from symbio.pathway.model import Pathway

ONLY_CANDIDATE = "only candidate"
HOWS = ("map", "id", "annotation", "name", "synonym", "listed id", ONLY_CANDIDATE)
"""The ways to match, surest first."""
ABSENT = "not in the pathway"

_IN_BRACKETS = lazy(r"\[[^\[\]]+\]")
_MOST_SUGGESTIONS = 5
_WHOLE_METABOLISM = 300
"""A pathway with this many species is taken to list every compound that the cell has in any amount."""
_AMINO_ACIDS = {"ala", "arg", "asn", "asp", "gln", "his", "ile", "leu", "lys", "phe", "ser", "thr", "trp", "val"}
_ORGANIC_ACIDS = {"akg", "a-kg", "2og", "fum", "icit", "isocit", "oaa", "pyr"}
_SETTLED_BY_COMPANY = (
    ("glu", "glutamate", _AMINO_ACIDS, 3),
    ("gly", "glycine", _AMINO_ACIDS, 3),
    ("mal", "malate", _ORGANIC_ACIDS, 2),
    ("suc", "succinate", _ORGANIC_ACIDS, 2),
    ("cit", "citrate", {"icit", "isocit"}, 1),
)
"""A doubtful abbreviation, and what it means in a table that has at least so many of these others."""


@dataclass(frozen=True)
class Match:
    name: str
    species: str
    how: str
    """One of HOWS."""
    covers: tuple[str, ...]
    """The species whose sum was measured, `species` first: one compound's compartments and anomers."""


@dataclass(frozen=True, eq=False)
class Pool:
    """Different compounds that were measured as one."""

    name: str
    members: tuple[tuple[str, ...], ...]
    """For each compound, its species."""
    series: tuple[Series, ...] = ()


@dataclass(frozen=True)
class Unmatched:
    name: str
    reason: str
    suggestions: tuple[str, ...] = ()


Found = Match | Pool | Unmatched


class Matcher:
    """Finds names in one pathway. `compartment` is where the names that give none were measured.

    `beside` is the table's other names, which show whether Glu and Gly stand among amino acids.
    """

    def __init__(self, pathway: Pathway, compartment: str | None = None, beside: Sequence[str] = ()) -> None:
        self.pathway, self.index = pathway, pathway.species_lookup
        self.place = self._place_named(compartment) if compartment else None
        codes = set(map(str.casefold, beside))
        self._settled = {
            code: name for code, name, others, least in _SETTLED_BY_COMPANY if len(others & codes) >= least
        }
        self._beside, self._spellings = beside, dict[str, Spelling]()

    def _place_named(self, compartment: str) -> str:
        places = self.pathway.places
        own = {one.compartment.casefold(): places[one.id] for one in self.pathway.species}
        own |= {
            name.casefold(): own[key.casefold()]
            for key, name in self.pathway.compartment_names
            if key.casefold() in own
        }
        place = own.get(compartment.casefold()) or place_named(compartment)
        if not place or not self._in(list(places), place):
            raise unknown_name("compartment", compartment, self.pathway.name, filter(None, {*own, *places.values()}))
        return place

    def _spelling(self, name: str) -> Spelling:
        if not self._spellings:
            self._spellings = dict(zip(self._beside, spellings(self._beside), strict=True))
        if name not in self._spellings:
            self._spellings[name] = spelling(name)
        return self._spellings[name]

    def find(self, name: str, ids: Sequence[str] = ()) -> Found:
        """Find a name. `ids` are the database ids that its table gives beside it."""
        found = self._find(name)
        if ids and not isinstance(found, Pool):
            found = self._with_ids(found, ids)
        return found if found.name == name else replace(found, name=name)

    def _find(self, name: str) -> Found:
        bare = name[1:-1] if _IN_BRACKETS.fullmatch(name) and name not in self.pathway.species_index else name
        if bare in self.pathway.species_index:
            return self._one_species(bare, bare, "id")
        if listed_names.OPTIONAL_ISO.fullmatch(plain := _plain(bare)):
            return self._listed(plain) or Unmatched(name, ABSENT)
        found = self._single(bare)
        if isinstance(found, Unmatched) and found.reason == ABSENT and plain != bare:
            found = self._single(bare := plain)
        if isinstance(found, Unmatched) and found.reason == ABSENT:
            return self._listed(bare) or self._bracketed(bare) or found
        return found

    def _one_species(self, name: str, species: str, how: str) -> Found:
        """A name that is one species' own is that species alone, unless it was measured in another compartment."""
        if self.place and not _split_place(name)[1]:
            return self._placed(name, list(self.pathway.forms[species]), how, self.place)
        return Match(name, species, how, (species,))

    def _single(self, name: str) -> Found:
        """Find a name that is taken whole."""
        index = self.index
        stem, place = _split_place(name)
        place = place or self.place
        if exact := index.with_stem(name):
            return self._placed(name, exact, "id", self.place)
        if stem != name and (exact := index.with_stem(stem)):
            return self._placed(name, exact, "id", place)
        stem = self._settled.get(stem.casefold(), stem)
        if identifier := database_id(stem):
            return self._placed(name, self._annotated(identifier), "annotation", place)

        spelt = self._spelling(stem := stem.removeprefix("M_"))
        meant, doubted = compounds.compounds_named(stem, spelt), compounds.compounds_perhaps(stem, spelt)
        rivals, pooled = index.being(doubted), compounds.pool_named(stem, spelt)
        for found, how in ((index.with_id(name), "id"), (index.by_name.get(normalise(name)), "name")):
            if found and len(found) == 1 and not set(rivals) - set(found) and not (pooled and "(" in name):
                only_one = how == "id" or len(index.being(meant)) < 2 or _split_place(name)[1]
                if only_one and len(self.pathway.forms[found[0]]) == 1:
                    return self._one_species(name, found[0], how)
        if pooled:
            return self._class_of_compounds(name, pooled, place)
        if rivals and (not meant or set(rivals) - set(index.being(meant))):
            meanings = [compound.name for compound in (*meant, *doubted)]
            reason = "ambiguous: it can mean " + " or ".join(meanings) if meanings[1:] else "an unclear abbreviation"
            return self._unmatched(name, reason, index.being(meant) + rivals)

        named = self._named(stem, spelt, meant)
        candidates = list(dict.fromkeys([*named, *index.being(meant)]))
        if named and compounds.without_anomer(stem) != stem:
            candidates = named
        if not candidates:
            return self._unmatched(name, ABSENT, [*index.perhaps_being(meant), *index.by_stem.get(normalise(stem), ())])
        return self._placed(name, candidates, "name" if named else "synonym", place)

    def _named(self, name: str, spelt: Spelling, meant: list[Compound]) -> list[str]:
        """Return the species that the pathway calls by this name, less those that are known to be something else."""
        named = self.index.by_bare_name.get(normalise(name))
        if not named and not self.index.being(meant):
            usual_hand = spelling(meant[0].name).hands if len(meant) == 1 else ""
            named = self.index.spelt(spelt._replace(hands=spelt.hands or usual_hand))
        if meant:
            return [one for one in named or () if not self._kinds(one) or set(self._kinds(one)) & set(meant)]
        # The pathway's "Ornithine" is the L form, and so not D-ornithine.
        is_l = (any(kind.name.startswith("L-") for kind in self._kinds(one)) for one in named or ())
        return [] if spelt.hands == "d" and any(is_l) else named or []

    def _annotated(self, identifier: str) -> list[str]:
        """Return the species that a database id stands for."""
        index, compound = self.index, compounds.compound_with_id(identifier)
        if compound and identifier not in compound.anomers and (found := index.being([compound])):
            return found  # models often hang the ids of a compound's relatives on it too
        own = index.by_annotation.get(identifier, [])
        if compound:
            return own or [one for one in index.being([compound]) if not self._anomer(one)]
        if own or not identifier.startswith("inchikey:") or not identifier.endswith("-UHFFFAOYSA"):
            return own
        skeleton = identifier.partition("-")[0]  # a key with no stereochemistry fits every stereoisomer
        return [one for key, found in index.by_annotation.items() if str(key).startswith(skeleton) for one in found]

    def _anomer(self, species_id: str) -> str | None:
        """Return what marks a species as one anomer of its compound, if anything does."""
        species = self.pathway.species[self.pathway.species_index[species_id]]
        ids = {database_id(text) for text in (species.id, *species.annotations)}
        marks = [one for compound in self._kinds(species_id) for one in compound.anomers if one in ids]
        if len(marks) == 1:
            return marks[0]
        return species.name if compounds.without_anomer(species.name) != species.name else None

    def _in(self, candidates: list[str], place: str) -> list[str]:
        places = self.pathway.places
        exact = [one for one in candidates if places[one] == place]
        if exact or place not in ("cytosol", "intracellular"):
            return exact
        return [one for one in candidates if places[one] in ("", "cytosol", "intracellular")]

    def _placed(self, name: str, candidates: list[str], how: str, place: str | None) -> Found:
        """Narrow the candidates to a compartment, or to the inside of the cell, and see that they are one compound."""
        if not candidates:
            return Unmatched(name, ABSENT)
        forms, places = self.pathway.forms, self.pathway.places
        candidates = list(dict.fromkeys(form for one in candidates for form in forms[one]))
        if place and place != "intracellular":
            placed = self._in(candidates, place)
        else:
            inside = [one for one in candidates if places[one] not in OUTSIDE]
            placed = inside if inside or place else candidates
        if not placed:
            return self._unmatched(name, f"the pathway has no {place} form of it", candidates)

        members = [self._one_compound(group) for group in self.by_compound(placed)]
        if all(members) and len(members) == 1:
            return Match(name, members[0][0], how, members[0])
        if all(members) and len({kinds[0].name[2:] if (kinds := self._kinds(one[0])) else one for one in members}) == 1:
            return Pool(name, tuple(members))  # D- and L-lactate, which few methods part
        return self._unmatched(name, "ambiguous: several species fit", placed)

    def _kinds(self, species: str) -> list[Compound]:
        return self.pathway.compounds[species]

    def by_compound(self, species: Sequence[str]) -> list[list[str]]:
        """Group species by the compound that they are."""
        mains = [self.pathway.forms[one][0] for one in species]
        if len(set(mains)) == 1:
            return [list(species)]
        groups: dict[object, list[str]] = {}
        for one, main in zip(species, mains, strict=True):
            groups.setdefault(kinds[0] if len(kinds := self._kinds(main)) == 1 else main, []).append(one)
        return list(groups.values())

    def _one_compound(self, species: list[str]) -> tuple[str, ...]:
        """Return species of one compound, main one first, unless they differ in more than compartment and anomer."""
        places, forms = self.pathway.places, self.pathway.forms
        if len({forms[one][0] for one in species}) == 1:
            return tuple(species)
        distinct = len({(places[one], self._anomer(one)) for one in species}) == len(species)
        if not distinct and not all(one.startswith("M_") for one in species):
            return ()  # such as the free and the bound form in a kinetic model
        return tuple(sorted(species, key=lambda one: (places[one] != "cytosol", -self._degrees[one])))

    @cached_property
    def _degrees(self) -> Counter[str]:
        return Counter(species for reaction in self.pathway.reactions for species in reaction.participants)

    def _class_of_compounds(self, name: str, members: list[Compound], place: str | None) -> Found:
        found = (self._placed(name, self.index.being([member]), "synonym", place) for member in members)
        present = [one.covers for one in found if isinstance(one, Match)]
        if len(present) > 1:
            return Pool(name, tuple(present))
        return self._unmatched(name, "a pool of which the pathway has too few members", (one[0] for one in present))

    def _listed(self, name: str) -> Found | None:
        """Find a name that lists several compounds: a pool, the candidates for one mass, or a ratio."""
        parts, summed = listed_names.parts_of(name)
        loose = len(parts) == 1
        if loose and len(parts := listed_names.loose_parts_of(name)) == 1:
            return None
        found = [self._single(part) for part in parts]
        members = list(dict.fromkeys(group for one in found for group in _groups(one)))
        missing = [part for part, one in zip(parts, found, strict=True) if isinstance(one, Unmatched)]
        formulas = {one.formula for part in parts for one in compounds.compounds_named(part)[:1]} - {""}
        formulas |= {one.formula for group in members for one in self._kinds(group[0])} - {""}
        if loose and (missing or len(formulas) > 1):
            return None
        if len(formulas) > 1 and not summed:
            return self._unmatched(name, "a ratio, or a pool of compounds that are no isomers", (g[0] for g in members))
        complete = not missing or (
            len(self.pathway.species) >= _WHOLE_METABOLISM
            and all(one.reason == ABSENT for one in found if isinstance(one, Unmatched))
            and all(map(listed_names.looks_chemical, missing))
            and not summed
        )
        if not members:
            return Unmatched(name, ABSENT)
        if not complete:
            return self._unmatched(name, "a pool with members that were not found", (g[0] for g in members))
        if len(members) > 1:
            return Pool(name, tuple(members))
        return Match(name, members[0][0], ONLY_CANDIDATE if missing else "synonym", members[0])

    def _bracketed(self, name: str) -> Found | None:
        """Find a name such as "Pyruvate (C00022)", whose two parts must agree."""
        if not (parts := listed_names.bracketed(name)):
            return None
        first, second = self._find(parts[0]), self._single(parts[1])
        if not isinstance(second, Match) and listed_names.abbreviates(parts[1], parts[0]):
            return first
        if isinstance(second, Match) and second.covers in _groups(first):
            return second
        if isinstance(second, Match) and isinstance(first, Unmatched) and database_id(parts[1]):
            return second
        if suggested := [group[0] for one in (first, second) for group in _groups(one)]:
            reason = f'"{parts[1]}" is no known unit or compartment, nor another name for "{parts[0]}"'
            return self._unmatched(name, reason, suggested)
        return None

    def _with_ids(self, found: Match | Unmatched, ids: Sequence[str]) -> Found:
        """Let the ids beside a name settle it when it is open, and question it when they name another compound."""
        place = _split_place(found.name)[1] or self.place
        known = filter(None, map(database_id, ids))
        by_id = (self._placed(found.name, self._annotated(one), "listed id", place) for one in known)
        matches = list({one.species: one for one in by_id if isinstance(one, Match)}.values())
        if isinstance(found, Unmatched):
            is_pool = "pool" in found.reason or len(listed_names.parts_of(found.name).names) > 1
            return matches[0] if len(matches) == 1 and not is_pool else found
        formulas = [{kind.formula for kind in self._kinds(one.species)} - {""} for one in (found, *matches)]
        if matches and all(formulas) and not any(formulas[0] & other for other in formulas[1:]):
            suggested = (one.species for one in (found, *matches))
            return self._unmatched(found.name, "its name and the id beside it are different compounds", suggested)
        return found

    def with_suggestions(self, unmatched: Sequence[Unmatched]) -> list[Unmatched]:
        """Add to the names that are not in the pathway the species whose names are similar.

        A known compound is no misspelling of another: glycerol 3-phosphate is not glyceraldehyde 3-phosphate.
        """
        absent = [one.name for one in unmatched if one.reason == ABSENT]
        similar = dict(zip(absent, self.index.similar([_plain(name) for name in absent]), strict=True))
        for name, near in similar.items():
            if near and _is_known(name):
                near[:] = [key for key in near if not _is_known(self.pathway.get_species(key).name)]
        return [
            self._unmatched(one.name, one.reason, [*one.suggestions, *similar[one.name]])
            if similar.get(one.name)
            else one
            for one in unmatched
        ]

    def _unmatched(self, name: str, reason: str, suggestions: Iterable[str]) -> Unmatched:
        """Suggest each compound's main species before any of its others."""
        unique = sorted(dict.fromkeys(suggestions), key=lambda one: self.pathway.forms[one][0] != one)
        return Unmatched(name, reason, tuple(unique[:_MOST_SUGGESTIONS]))


def _split_place(name: str) -> tuple[str, str | None]:
    """Take off a compartment that follows a name, or leads it as in "Extracellular glucose"."""
    is_bigg_id = name.startswith("M_") or (name[-2:-1] == "_" and compounds.compound_with_id(f"bigg:{name[:-2]}"))
    stem, suffix = split_compartment(name, lettered=bool(is_bigg_id))
    if place := place_named(suffix):
        return stem, place
    first, _, rest = name.partition(" ")
    return (rest, place) if rest and len(first) > 4 and (place := place_named(first)) else (name, None)


@lru_cache(maxsize=20_000)
def _plain(name: str) -> str:
    return without_formula(without_method(name))


def _is_known(name: str) -> bool:
    return bool(name and compounds.compounds_named(_plain(name)))


def _groups(found: Found) -> tuple[tuple[str, ...], ...]:
    return (found.covers,) if isinstance(found, Match) else found.members if isinstance(found, Pool) else ()
