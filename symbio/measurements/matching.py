"""Match the names in a table to a pathway's species, and keep the user's own choices in an editable map."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from symbio.chemistry.units import conversion
from symbio.errors import InputError
from symbio.files.tables import word
from symbio.measurements.headers import numbered_stem
from symbio.measurements.merging import converted, join_replicates
from symbio.measurements.model import Measurements
from symbio.measurements.name_map import Choices, read_map
from symbio.measurements.names import HOWS, Match, Matcher, Unmatched
from symbio.results import Result
from symbio.wording.phrases import listed
from symbio.wording.remarks import Remarks

if TYPE_CHECKING:
    from symbio.pathway.model import Pathway

NameMap: TypeAlias = "str | os.PathLike[str] | Mapping[str, str | Sequence[str] | None] | None"
LEFT_OUT = "left out by the map"
NOT_MATCHED = "Not matched to a species, and left out"


@dataclass(frozen=True)
class Matching(Result):
    measurements: Measurements
    """The matched series under their species ids, in the pathway's unit where they convert to it."""
    matches: tuple[Match, ...]
    unmatched: tuple[Unmatched, ...]
    notes: tuple[str, ...] = ()

    @cached_property
    def species_of(self) -> dict[str, tuple[str, ...]]:
        """Each matched name's species. Only a map gives a name more than one."""
        found: dict[str, tuple[str, ...]] = {}
        for one in self.matches:
            found[one.name] = (*found.get(one.name, ()), one.species)
        return found

    def require_any(self) -> Matching:
        if not self.matches:
            raise InputError(f"No measured name is a species of the pathway: {_explained(self.unmatched)}. {_WAY_OUT}")
        return self

    def rows(self) -> list[dict[str, Any]]:
        matched = [{**asdict(one), "suggestions": ""} for one in self.matches]
        return matched + [
            {"name": one.name, "species": None, "how": one.reason, "suggestions": "; ".join(one.suggestions)}
            for one in self.unmatched
        ]

    def to_dict(self) -> dict[str, Any]:
        return {"matches": list(map(asdict, self.matches)), "unmatched": list(map(asdict, self.unmatched))}


_WAY_OUT = "`symbio match` lists every name, and with -o writes a table to edit and pass as --map."


def _explained(unmatched: Sequence[Unmatched], most: int = 6) -> str:
    """Say why names are unmatched: those that the user could settle one by one, and then the rest."""
    open_ones = [one for one in unmatched if one.suggestions][:most]
    parts = [f'"{one.name}" ({one.reason}; perhaps {listed(one.suggestions, 3)})' for one in open_ones]
    rest = defaultdict(list)
    for one in unmatched:
        if one not in open_ones:
            rest[one.reason].append(one.name)
    reasons = sorted(rest, key=lambda reason: -len(rest[reason]))
    parts += [f"{listed(rest[reason])} ({reason})" for reason in reasons[:3]]
    others = sum(len(rest[reason]) for reason in reasons[3:])
    return "; ".join(parts) + (f"; and {others} more" if others else "")


@dataclass(frozen=True)
class _Name:
    name: str
    header: str = ""
    source: str = ""
    formula: str = ""


def _find(name: _Name, matcher: Matcher, choices: Choices) -> list[Match] | Unmatched:
    chosen = choices.of(name.name, name.header)
    if chosen is not None:
        return [Match(name.name, species, "map") for species in chosen] or Unmatched(name.name, LEFT_OUT)
    index = matcher.pathway.species_index
    if name.formula:
        named = dict.fromkeys(symbol for symbol in re.findall(r"\w+", name.formula) if symbol in index)
        return Unmatched(name.name, "an observable that is no multiple of one species", tuple(named))
    if name.header in index:  # an id such as Ca_uM
        return [Match(name.name, name.header, "id")]
    found = matcher.find(name.name)
    return [found] if isinstance(found, Match) else found


def _match(names: Sequence[_Name], pathway: Pathway, name_map: NameMap, compartment: str | None) -> Matching:
    matcher, remarks = Matcher(pathway, compartment), Remarks()
    choices = read_map(name_map, pathway)
    found = {name.name: _find(name, matcher, choices) for name in names}

    # G6P_1 and G6P_2 are replicates of G6P, if they are nothing themselves.
    stems = {name: numbered_stem(name) for name, one in found.items() if isinstance(one, Unmatched)}
    siblings, replicates = Counter([*stems.values(), *found]), set()
    for name, stem in stems.items():
        if not stem or siblings[stem] == 1 or choices.of(name) is not None:
            continue
        if isinstance(of_stem := _find(_Name(stem), matcher, choices), list):
            found[name] = [replace(one, name=name) for one in of_stem]
            replicates.add(name)
            remarks.about(name, "Numbered names are read as replicates")

    # Two names in one table are seldom one species, so only the surer match stands.
    rivals = defaultdict(list)
    for source, name in dict.fromkeys((one.source, one.name) for one in names):
        if isinstance(matches := found[name], list) and name not in replicates:
            for one in matches:
                rivals[source, one.species].append(one)
    for (_, species), claims in rivals.items():
        for one in claims:
            surer = [c.name for c in claims if c is not one and HOWS.index(c.how) <= HOWS.index(one.how)]
            if surer and one.how != "map" and not all(word(other) == word(one.name) for other in surer):
                found[one.name] = Unmatched(one.name, f"ambiguous: {listed(surer)} fits the same species", (species,))

    matched = tuple(one for matches in found.values() if isinstance(matches, list) for one in matches)
    unmatched = tuple(one for one in found.values() if isinstance(one, Unmatched))
    for name, matches in found.items():
        if isinstance(matches, list) and len(matches) > 1:
            remarks.about(name, "The map gives the whole of these values to each of several species")
    for name in choices.unused():
        remarks.about(name, "Names in the map that are not in the data")
    if open_ones := [one for one in unmatched if one.reason != LEFT_OUT]:
        remarks.notes.append(f"{NOT_MATCHED}: {_explained(open_ones)}. {_WAY_OUT}")
    return Matching(Measurements(()), matched, unmatched, remarks.all())


def match_names(
    names: Iterable[str], pathway: Pathway, name_map: NameMap = None, *, compartment: str | None = None
) -> Matching:
    """Match names by the map, then by id, annotation, normalised name and common synonym.

    `compartment` is where the names that give none were measured.
    """
    return _match([_Name(name) for name in names], pathway, name_map, compartment)


def match(
    measurements: Measurements, pathway: Pathway, name_map: NameMap = None, *, compartment: str | None = None
) -> Matching:
    """Match measurements as `match_names` does, and restate them in the pathway's ids and unit."""
    names = [_Name(one.name, one.header, one.source, one.formula) for one in measurements.series]
    matching = _match(names, pathway, name_map, compartment)
    remarks = Remarks([*measurements.notes, *matching.notes])
    renamed = []
    for series in measurements.series:
        for species in matching.species_of.get(series.name, ()):
            if conversion(series.unit, pathway.unit) not in (None, 1):
                remarks.notes.append(f"Values in {series.unit} are converted to the pathway's unit, {pathway.unit}.")
            renamed.append(replace(converted(series, pathway.unit), name=species))
    notes = remarks.all()
    restated = replace(measurements, series=tuple(join_replicates(renamed)), notes=notes)
    return replace(matching, measurements=restated, notes=notes)
