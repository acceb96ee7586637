"""Adds the Km values, regulators and directions of a small table to a pathway.

reaction,species,Km (mM),role
PFK,F6P,0.16,
PFK,PEP,,inhibitor
"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace

from symbio.chemistry.compounds import compounds_named, database_id
from symbio.chemistry.units import canonical, conversion, is_concentration, split_unit
from symbio.errors import InputError, unknown_name
from symbio.files.tables import Table, is_gap, word
from symbio.measurements.names import Match, Matcher
from symbio.pathway.merging import in_unit
from symbio.pathway.model import Pathway
from symbio.pathway.parts import Reaction, Species
from symbio.pathway.reaction_list import items, km_pairs
from symbio.wording.phrases import listed
from symbio.wording.remarks import Remarks

REACTION = ("reaction", "reaction id", "rxn", "enzyme", "ec", "ec number", "gene")
SPECIES = ("species", "metabolite", "compound", "substrate", "ligand", "regulator", "effector", "modifier")
KM = ("km", "km value", "km values", "michaelis constant")
ACTIVATORS, INHIBITORS = ("activators", "activator"), ("inhibitors", "inhibitor")
_ROLE = ("role", "effect", "regulation", "sign", "type")
HEADERS = (*REACTION, *SPECIES, *KM, *ACTIVATORS, *INHIBITORS, *_ROLE, "reversible")
_ROLES = {"activators": r"activat\w+|stimulat\w+|positive|\+1?|1", "inhibitors": r"inhibit\w+|negative|[-−]1?"}
_ANSWERS = {True: "yes|y|true|1|reversible", False: "no|n|false|0|irreversible"}


def with_constants(pathway: Pathway, table: Table) -> Pathway:
    """Return the pathway with a table's entries, which replace its own."""
    table = _tidied(table)
    additions = _Additions(pathway, table)
    for row in range(len(table.rows)):
        additions.read(row)
    return additions.result()


def _tidied(table: Table) -> Table:
    """Put each cell on one line, and a row of units into the header."""
    header = [unicodedata.normalize("NFKC", cell) for cell in table.header]
    table = replace(table, header=header, rows=[[" ".join(cell.split()) for cell in cells] for cells in table.rows])
    km = table.column(*KM)
    if km is None or not table.rows or not is_concentration(unit := table.rows[0][km].strip("()[]")):
        return table
    return replace(table.keep(range(1, len(table.rows))), header=[*header[:km], f"Km ({unit})", *header[km + 1 :]])


class _Additions:
    def __init__(self, pathway: Pathway, table: Table) -> None:
        self.table, self.remarks = table, Remarks(list(pathway.notes))
        named = {"reaction": REACTION, "species": SPECIES, "km": KM, "role": _ROLE, "unit": ("unit", "units")}
        named |= {"activators": ACTIVATORS, "inhibitors": INHIBITORS, "reversible": ("reversible",)}
        self.columns = {key: column for key, names in named.items() if (column := table.column(*names)) is not None}
        if self.columns.keys() <= {"reaction", "species", "unit"}:
            raise InputError(f'{table.source} has no column "Km", "role", "activator", "inhibitor" or "reversible".')
        for column, header in enumerate(table.header):
            if "km" not in self.columns and re.match(r"k_?m\b", header, re.IGNORECASE):
                raise InputError(f'{table.source}: "{header}" is no known way to head Km values. Write "Km (mM)".')
            if header and column not in self.columns.values():
                self.remarks.about(header, f"Columns of {table.source} that are not read")
        units = [unit for row in range(len(table.rows)) if self.cell(row, "km") and (unit := self.unit(row))]
        keeps_unit = not units or conversion(units[0], pathway.unit)
        self.pathway = pathway if keeps_unit else in_unit(pathway, units[0], self.remarks)
        self.matcher = Matcher(self.pathway)
        self.reactions = {reaction.id: reaction for reaction in self.pathway.reactions}
        self.species = {one.id: one for one in self.pathway.species}
        self.given: dict[tuple[str, str], tuple[float, int]] = {}
        self.aliases: dict[str, list[str]] = defaultdict(list)
        for one in pathway.reactions:
            for alias in {*map(_alias, (one.id, one.name, *one.annotations))} - {""}:
                self.aliases[alias].append(one.id)

    def cell(self, row: int, key: str) -> str:
        text = self.table.rows[row][self.columns[key]] if key in self.columns else ""
        return "" if is_gap(text) and not (key == "role" and text == "-") else text

    def error(self, row: int, key: str, cause: object) -> InputError:
        return InputError(f"{self.table.place(row, self.columns.get(key))}: {cause}")

    def split_km(self, row: int) -> tuple[str, str | None]:
        """Part a cell such as "160 µM"."""
        found = re.fullmatch(r"([\d.,]+(?:[eE][+-]?\d+)?)\s*(\D.*)", text := self.cell(row, "km"))
        return (found[1], found[2]) if found and is_concentration(found[2]) else (text, None)

    def unit(self, row: int) -> str | None:
        unit = self.split_km(row)[1] or self.cell(row, "unit") or split_unit(self.table.header[self.columns["km"]])[1]
        return unit and canonical(unit)

    def read(self, row: int) -> None:
        said = {
            key: text
            for key in ("km", "role", "activators", "inhibitors", "reversible")
            if (text := self.cell(row, key))
        }
        if not said:
            if self.cell(row, "species"):
                label = f"{self.cell(row, 'species')} in {self.cell(row, 'reaction')}"
                self.remarks.about(label, f"Rows of {self.table.source} with no value")
            return
        key = self.find_reaction(row)
        for role in _ROLES:
            for name in items(said.get(role, "").replace(";", ",")):
                self.regulate(row, key, role, name.strip())
        if "role" in said and word(said["role"]) not in ("substrate", "product", "km"):
            roles = [role for role, words in _ROLES.items() if re.fullmatch(words, said["role"], re.IGNORECASE)]
            if not roles or not self.cell(row, "species"):
                raise self.error(row, "role", 'a role is "activator" or "inhibitor", beside the name of a species.')
            self.regulate(row, key, roles[0], self.cell(row, "species"))
        if "reversible" in said:
            answers = [one for one, words in _ANSWERS.items() if re.fullmatch(words, said["reversible"].lower())]
            if not answers:
                raise self.error(row, "reversible", f'"{said["reversible"]}" should be yes or no.')
            self.reactions[key] = replace(self.reactions[key], reversible=answers[0])
        if "km" in said:
            pairs = None if "species" in self.columns or self.split_km(row)[1] else km_pairs(said["km"])
            for name, number in pairs or [(self.cell(row, "species"), self.split_km(row)[0])]:
                self.set_km(row, key, self.find_participant(row, self.reactions[key], name), number)

    def find_reaction(self, row: int) -> str:
        name = self.cell(row, "reaction")
        if not name:
            raise self.error(row, "reaction", "this is empty. Name the reaction in every row.")
        found = [name] if name in self.reactions else self.aliases.get(_alias(name), [])
        if len(found) > 1:
            raise self.error(row, "reaction", f'"{name}" fits {listed(found)}. Use one of these ids.')
        if not found:
            known = [text for one in self.reactions.values() for text in (one.id, one.name) if text]
            raise self.error(row, "reaction", unknown_name("reaction", name, self.pathway.name, known))
        return found[0]

    def participant(self, reaction: Reaction, name: str) -> str | None:
        """Among a reaction's own species a name is seldom ambiguous, as it may be in the whole pathway."""
        own = Pathway(reaction.id, tuple(self.species[key] for key in reaction.participants), ())
        found = Matcher(own).find(name)
        return found.species if isinstance(found, Match) else None

    def find_participant(self, row: int, reaction: Reaction, name: str) -> str:
        if not name:
            main = [key for key, _ in reaction.substrates if key not in self.pathway.currency]
            if len(main) != 1:
                raise self.error(
                    row, "km", f'say in a column "species" whose Km this is: {listed(reaction.participants)}.'
                )
            self.remarks.about(reaction.id, "A Km with no species is taken as that of the main substrate")
            return main[0]
        if not (key := self.participant(reaction, name)):
            has = listed(reaction.participants)
            raise self.error(row, "species", f'"{name}" is not clearly one of the species of {reaction.id}. Use {has}.')
        return key

    def set_km(self, row: int, key: str, species: str, text: str) -> None:
        km, unit = self.table.parse(text, self.table.place(row, self.columns["km"])), self.unit(row)
        factor = conversion(unit, self.pathway.unit) if unit else 1
        if km <= 0 or factor is None:
            cause = "a Km is above 0." if km <= 0 else f"{unit} does not convert to {self.pathway.unit}. Use one unit."
            raise self.error(row, "km", cause)
        if not unit:
            assumed = self.pathway.unit or "the unit of the data"
            self.remarks.notes.append(f"Km values with no unit in {self.table.source} are taken to be in {assumed}.")
        km = float(f"{km * factor:.12g}")
        earlier, line = self.given.setdefault((key, species), (km, self.table.lines[row]))
        if earlier != km:
            raise self.error(row, "km", f"row {line} gives another Km for {species} in {key}. Keep one.")
        reaction = self.reactions[key]
        if dict(reaction.km).get(species, km) != km or species in dict(reaction.km_levels):
            self.remarks.about(f"{species} in {key}", f"{self.table.source} replaces the pathway's Km of")
        levels = tuple(pair for pair in reaction.km_levels if pair[0] != species)
        self.reactions[key] = replace(reaction, km=tuple((dict(reaction.km) | {species: km}).items()), km_levels=levels)

    def regulate(self, row: int, key: str, role: str, name: str) -> None:
        reaction, original = self.reactions[key], self.pathway.get_reaction(key)
        species = name if name in self.species else self.participant(reaction, name) or self.regulator(row, name)
        lists = {one: getattr(reaction, one) for one in _ROLES}
        (other,) = _ROLES.keys() - {role}
        if species in getattr(original, other) and species in lists[other]:
            self.remarks.about(f"{species} in {key}", f"{self.table.source} replaces the pathway's sign of")
            lists[other] = tuple(one for one in lists[other] if one != species)
        lists[role] = tuple(dict.fromkeys((*lists[role], species)))
        self.reactions[key] = replace(reaction, **lists)

    def regulator(self, row: int, name: str) -> str:
        """Return a species of the pathway, or add a well-known compound that it lacks, as KGML lacks ATP."""
        found = self.matcher.find(name)
        if isinstance(found, Match):
            return found.species
        if found.reason != "not in the pathway" or not (database_id(name) or compounds_named(name)):
            hint = f"Did you mean {listed(found.suggestions)}? " * bool(found.suggestions)
            way_out = f'A reaction list with the line "species: {name}" adds a new one.'
            raise self.error(row, "species", f'"{name}" is {found.reason}. {hint}{way_out}')
        self.species[name] = Species(name, fixed=True)
        self.matcher = Matcher(replace(self.pathway, species=tuple(self.species.values())))
        self.remarks.about(name, "Regulators that the pathway lacks are added as fixed species")
        return name

    def result(self) -> Pathway:
        if not self.table.rows:
            raise InputError(f"{self.table.source} has a header and no rows.")
        if self.pathway.sbml:
            self.remarks.notes.append(f"Simulations use the model's own rate laws, not {self.table.source}.")
        species, reactions = tuple(self.species.values()), tuple(self.reactions.values())
        return replace(self.pathway, species=species, reactions=reactions, notes=self.remarks.all())


def _alias(name: str) -> str:
    """Spell alike an id, a name and an annotation such as "ec:2.7.1.11", as a table may give them."""
    return re.sub(r"^(?:(?:kegg|bigg|rn):|ec[: ]+|r_)", "", name.strip().casefold())
