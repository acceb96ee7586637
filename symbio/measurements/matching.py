"""Match the names in a table to a pathway's species, and keep the user's own choices in an editable map."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from symbio.chemistry.spelling import without_method
from symbio.chemistry.units import conversion
from symbio.errors import InputError
from symbio.files.tables import word
from symbio.measurements.merging import converted, join_replicates
from symbio.measurements.model import Measurements, Series
from symbio.measurements.name_map import SUM, Choices, read_map
from symbio.measurements.names import ABSENT, HOWS, ONLY_CANDIDATE, Match, Matcher, Pool, Unmatched
from symbio.measurements.reader.headers import numbered_stem
from symbio.measurements.reader.repeats import disagreeing
from symbio.measurements.reading import Data, read_measurements
from symbio.pathway import PathwayLike, as_pathway
from symbio.results import Result
from symbio.wording.phrases import listed
from symbio.wording.remarks import Remarks, Routine

if TYPE_CHECKING:
    from symbio.pathway.model import Pathway

NameMap: TypeAlias = "str | os.PathLike[str] | Mapping[str, str | Sequence[str] | None] | None"
LEFT_OUT = "left out by the map"
NOT_MATCHED = "Not matched to a species, and left out"


@dataclass(frozen=True)
class Matching(Result):
    """`to_frame()` has a row for each name: its `species`, `how` it was matched or why not, and `suggestions`.

    Species that were measured as a sum are joined by " + ".
    """

    measurements: Measurements
    """The matched series under the ids of their main species, in the pathway's unit where they convert to it."""
    matches: tuple[Match, ...]
    unmatched: tuple[Unmatched, ...]
    notes: tuple[str, ...] = ()
    pools: tuple[Pool, ...] = ()
    """The names that sum different compounds, with their series. They are not among the `measurements`."""
    read: Measurements | None = None
    """The measurements as they were given, under the table's own names."""

    @cached_property
    def species_of(self) -> dict[str, tuple[str, ...]]:
        """Every species that each matched name covers, the main one first."""
        found: dict[str, tuple[str, ...]] = {}
        for one in self.matches:
            found[one.name] = (*found.get(one.name, ()), *one.covers)
        return found

    @cached_property
    def covers(self) -> dict[str, tuple[str, ...]]:
        """For the species under which a series stands, the species whose sum it is."""
        return {one.species: one.covers for one in self.matches}

    def require_any(self) -> Matching:
        if self.pools and not self.matches:
            raise InputError(
                f"Every measured name is a pool of several compounds: {listed(p.name for p in self.pools)}."
            )
        if not self.matches:
            raise InputError(f"No measured name is a species of the pathway: {_explained(self.unmatched)}. {_WAY_OUT}")
        return self

    def rows(self) -> list[dict[str, Any]]:
        sums = [(one.name, one.covers, one.how) for one in self.matches]
        sums += [(one.name, sum(one.members, ()), "pool") for one in self.pools]
        matched = [{"name": name, "species": SUM.join(ids), "how": how, "suggestions": ""} for name, ids, how in sums]
        return matched + [
            {"name": one.name, "species": None, "how": one.reason, "suggestions": "; ".join(one.suggestions)}
            for one in self.unmatched
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "matches": list(map(vars, self.matches)),
            "pools": [{"name": one.name, "members": one.members} for one in self.pools],
            "unmatched": list(map(vars, self.unmatched)),
            **(self.read.to_dict() if self.read else {}),
        }


_WAY_OUT = "`symbio match` lists every name, and with -o writes a table to edit and pass as --map."


def _explained(unmatched: Sequence[Unmatched], most: int = 6) -> str:
    """Say why names are unmatched: those that the user could settle one by one, and then the rest."""
    open_ones = [one for one in unmatched if one.suggestions and one.reason != ABSENT][:most]
    open_ones += [one for one in unmatched if one.suggestions and one.reason == ABSENT][: most - len(open_ones)]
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
    source: tuple[str, ...] = ()
    """Its file and experiment."""
    formula: str = ""
    ids: tuple[str, ...] = ()


_Findings = dict[str, list[Match] | Pool | Unmatched]
_Values = Callable[[str], tuple[float, ...]]


def _find(name: _Name, matcher: Matcher, choices: Choices) -> list[Match] | Pool | Unmatched:
    chosen = choices.of(name.name, name.header)
    if chosen is not None:
        return _as_chosen(name.name, chosen, matcher)
    index = matcher.pathway.species_index
    if name.formula:
        named = dict.fromkeys(symbol for symbol in re.findall(r"\w+", name.formula) if symbol in index)
        return Unmatched(name.name, "an observable that is no multiple of one species", tuple(named))
    if name.header != name.name and name.header in index:  # an id such as Ca_uM
        found = replace(matcher.find(name.header, name.ids), name=name.name)
    else:
        found = matcher.find(name.name, name.ids)
    return [found] if isinstance(found, Match) else found


def _as_chosen(name: str, sums: list[tuple[str, ...]], matcher: Matcher) -> list[Match] | Pool | Unmatched:
    for summed in sums:
        if len(members := matcher.by_compound(summed)) > 1:
            return Pool(name, tuple(map(tuple, members)))
    return [Match(name, summed[0], "map", summed) for summed in sums] or Unmatched(name, LEFT_OUT)


def _numbered(found: _Findings, matcher: Matcher, choices: Choices, values: _Values) -> _Findings:
    """G6P_1 and G6P_2 are replicates of G6P, if they are nothing themselves and their values agree."""
    siblings, numbered = defaultdict(list), _Findings()
    for name, one in found.items():
        if isinstance(one, Unmatched) and choices.of(name) is None and (stem := numbered_stem(name)):
            siblings[stem].append(name)
    for stem, names in siblings.items():
        if len(names) + (stem in found) == 1 or not isinstance(matches := _find(_Name(stem), matcher, choices), list):
            continue
        rows = [values(name) for name in names]
        reason = ""
        if any(re.search(r"(?<!\d)0+\)?$", name) for name in names):
            reason = "numbered from 0, as isotopologues are"
        elif len(set(map(len, rows))) == 1 and disagreeing([stem] * len(rows), np.array(rows)):
            reason = "too far from its namesakes to be a replicate"
        if reason:
            numbered |= {name: Unmatched(name, reason, (matches[0].species,)) for name in names}
        else:
            numbered |= {name: [replace(one, name=name) for one in matches] for name in names}
    return numbered


def _losers(names: Iterable[_Name], found: _Findings, values: _Values, by_size: bool) -> dict[str, Unmatched]:
    """Two names in one table are seldom one species, so only the surer match stands, unless their values are equal.

    Of the derivatives or adducts of one compound, the one with the largest values does, if `by_size` says that
    those are signals and not changes.
    """
    rivals, losers = defaultdict(list), {}
    for source, name in dict.fromkeys((one.source, one.name) for one in names):
        if isinstance(matches := found[name], list):
            for one in matches:
                rivals[source, one.species].append(one)
    for (_, species), claims in rivals.items():
        if len({word(one.name) for one in claims}) == 1:
            continue
        if len({values(one.name) or one.name for one in claims}) == 1:
            continue
        ions = by_size and len({word(without_method(one.name)) for one in claims}) == 1
        strongest = max((one.name for one in claims), key=lambda name: sum(map(abs, values(name)))) if ions else ""
        for one in (one for one in claims if one.how != "map" and one.name != strongest):
            if ions:
                losers[one.name] = Unmatched(one.name, f'"{strongest}" is the same compound with a larger signal')
            elif surer := [c.name for c in claims if c is not one and HOWS.index(c.how) <= HOWS.index(one.how)]:
                losers[one.name] = Unmatched(one.name, f"ambiguous: {listed(surer)} fits the same species", (species,))
    return losers


def _match(
    names: Sequence[_Name], pathway: Pathway, name_map: NameMap, compartment: str | None, values: _Values, by_size: bool
) -> Matching:
    unique = {name.name: name for name in names}
    matcher, choices = Matcher(pathway, compartment, list(unique)), read_map(name_map, pathway)
    found: _Findings = {key: _find(name, matcher, choices) for key, name in unique.items()}
    numbered = _numbered(found, matcher, choices, values)
    found.update(_losers(names, found, values, by_size))
    found.update(numbered)

    matched = tuple(one for matches in found.values() if isinstance(matches, list) for one in matches)
    pools = tuple(one for one in found.values() if isinstance(one, Pool))
    unmatched = tuple(matcher.with_suggestions([one for one in found.values() if isinstance(one, Unmatched)]))
    remarks = Remarks()
    for name in (name for name, one in numbered.items() if isinstance(one, list)):
        remarks.about(name, "Numbered names are read as replicates")
    for name, matches in found.items():
        if isinstance(matches, list) and len(matches) > 1:
            remarks.about(name, "The map gives the whole of these values to each of several species")
    for one in matched:
        if one.how == ONLY_CANDIDATE:
            remarks.about(one.name, "Of the compounds that these names list, the only one in the pathway is taken")
    for name in choices.unused():
        remarks.about(name, "Names in the map that are not in the data")
    if open_ones := [one for one in unmatched if one.reason != LEFT_OUT]:
        remarks.notes.append(f"{NOT_MATCHED}: {_explained(open_ones)}. {_WAY_OUT}")
    if whole := [one.name for one in matched if len({pathway.places[key] for key in one.covers}) > 1]:
        remarks.notes.append(Routine(f"Taken as measured in the whole cell: {listed(whole)}."))
    return Matching(Measurements(()), matched, unmatched, remarks.all(), pools)


def match_names(
    names: Iterable[str], pathway: Pathway, name_map: NameMap = None, *, compartment: str | None = None
) -> Matching:
    """Match names alone, as `match` does those of measurements."""
    return _match([_Name(name) for name in names], pathway, name_map, compartment, values=lambda _: (), by_size=False)


def species_named(pathway: Pathway, name: str | None, name_map: NameMap) -> str | None:
    """Return the id of the one species that a user names, such as a stimulus."""
    if name is None or name in pathway.species_index:
        return name
    named = match_names([name], pathway, name_map).species_of.get(name, ())
    return pathway.get_species(named[0] if named else name).id


def match(
    measurements: Data, pathway: PathwayLike, name_map: NameMap = None, *, compartment: str | None = None
) -> Matching:
    """Find each measured name's species, and restate the series in the pathway's ids and unit.

    Args:
        measurements: What `read_measurements` takes or gave.
        pathway: The pathway whose species were measured.
        name_map: A table or mapping from names to species, which comes before ids, annotations, names and synonyms.
        compartment: Where the names that give none were measured. By default they are of the whole cell.
    """
    measurements, pathway = read_measurements(measurements), as_pathway(pathway)
    series_of = defaultdict(list)
    for series in measurements.series:
        series_of[series.name].append(series)

    def values(name: str) -> tuple[float, ...]:
        return tuple(value for series in series_of[name] for value in series.values.tolist())

    names = [
        _Name(one.name, one.header, (one.source, one.experiment), one.formula, one.ids) for one in measurements.series
    ]
    matching = _match(names, pathway, name_map, compartment, values, by_size=measurements.kind == "amounts")
    remarks = Remarks([*measurements.notes, *matching.notes])

    def in_unit(series: Series) -> Series:
        if conversion(series.unit, pathway.unit) not in (None, 1):
            remarks.notes.append(
                Routine(f"Values in {series.unit} are converted to the pathway's unit, {pathway.unit}.")
            )
        return converted(series, pathway.unit)

    def identity(found: Match, series: Series) -> tuple[object, ...]:
        """One measurement that a table lists under two names is no pair of replicates, unless they are numbered."""
        replicate = found.name if numbered_stem(found.name) else ""
        reading = series.source, series.experiment, series.times.tobytes(), series.values.tobytes()
        return found.species, replicate, *reading

    distinct = {identity(one, series): (one, series) for one in matching.matches for series in series_of[one.name]}
    renamed = [replace(in_unit(series), name=one.species) for one, series in distinct.values()]
    pools = tuple(replace(pool, series=tuple(map(in_unit, series_of[pool.name]))) for pool in matching.pools)
    notes = remarks.all()
    restated = replace(measurements, series=tuple(join_replicates(renamed)), notes=notes)
    return replace(matching, measurements=restated, notes=notes, pools=pools, read=measurements)
