"""Lays a table over a pathway: Km values, regulators, directions, genes, bounds, fluxes and Gibbs energies.

reaction,species,Km (mM),role
PFK,F6P,0.16,
PFK,PEP,,inhibitor
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections import defaultdict
from dataclasses import replace

from symbio.chemistry.compounds import compounds_named, database_id
from symbio.chemistry.units import canonical, conversion, is_concentration, split_unit
from symbio.errors import InputError
from symbio.files.tables import Table, is_gap, word
from symbio.pathway.columns import LONGEST_TYPED, find_columns, says_something
from symbio.pathway.genes import Genes, Rule, RuleError, parse_rule, renamed
from symbio.pathway.merging import in_unit
from symbio.pathway.model import Pathway
from symbio.pathway.parts import Reaction, Species
from symbio.pathway.reaction_list import ARROW, items, km_pairs
from symbio.wording.phrases import listed
from symbio.wording.remarks import Remarks, Routine

WIDEST_GIBBS_SD = 100
"""kJ/mol. Estimators give a huge deviation for a reaction that they cannot estimate."""
ROLES = {"activators": r"activat\w+|stimulat\w+|positive|\+1?|1", "inhibitors": r"inhibit\w+|negative|[-−]1?"}
_ANSWERS = {True: r"yes|y|true|1(\.0)?|reversible", False: r"no|n|false|0(\.0)?|irreversible"}
_ROUNDING = 1e-6


class _MisfitError(InputError):
    """A row is about something that the pathway does not have."""


def with_constants(pathway: Pathway, table: Table) -> Pathway:
    """Return the pathway with a table's entries, which replace its own."""
    table = _tidied(table)
    if not table.rows:
        raise InputError(f"{table.source} has a header and no rows.")
    additions, misfits = _Additions(pathway, table), []
    for row in range(len(table.rows)):
        try:
            additions.read(row)
        except _MisfitError as misfit:
            if len(table.rows) <= LONGEST_TYPED:
                raise
            misfits.append(misfit)
    if misfits:
        if len(misfits) == len(table.rows):
            raise InputError(f"No row of {table.source} fits {pathway.name}. {misfits[0]}")
        skipped = f"{len(misfits):,} of the {len(table.rows):,} rows do not fit {pathway.name}, and are left out."
        additions.remarks.notes.append(f"{skipped} The first is {misfits[0]}")
    return additions.result()


def _tidied(table: Table) -> Table:
    """Put each cell on one line, and a row of units into the header."""
    header = [unicodedata.normalize("NFKC", cell) for cell in table.header]
    table = replace(table, header=header, rows=[[" ".join(cell.split()) for cell in cells] for cells in table.rows])
    km = find_columns(table).get("km")
    if km is None or not table.rows or not is_concentration(unit := table.rows[0][km].strip("()[]")):
        return table
    return replace(table.keep(range(1, len(table.rows))), header=[*header[:km], f"Km ({unit})", *header[km + 1 :]])


class _Additions:
    def __init__(self, pathway: Pathway, table: Table) -> None:
        self.table, self.columns, self.remarks = table, find_columns(table), Remarks(list(pathway.notes))
        unread = [
            header for column, header in enumerate(table.header) if header and column not in self.columns.values()
        ]
        for header in unread:
            if "km" not in self.columns and re.match(r"k_?m\b", header, re.IGNORECASE):
                raise InputError(f'{table.source}: "{header}" is no known way to head Km values. Write "Km (mM)".')
        if not says_something(self.columns):
            known = '"Km", "role", "activator", "inhibitor", "reversible", "genes", "lower bound", "flux" or "dG"'
            raise InputError(f"{table.source} has no column {known}.")
        if unread:
            self.remarks.notes.append(Routine(f"Columns of {table.source} that are not read: {listed(unread)}."))
        cells = ((row, key) for key in ("km", "ki") for row in range(len(table.rows)) if self.cell(row, key))
        unit = next(filter(None, (self.unit(*cell) for cell in cells)), None)
        self.pathway = pathway if not unit or conversion(unit, pathway.unit) else in_unit(pathway, unit, self.remarks)
        self.reactions = {one.id: one for one in self.pathway.reactions}
        if any(self.number(row, "objective") for row in range(len(table.rows))):
            self.reactions |= {key: replace(self.reactions[key], objective=0.0) for key in pathway.objective}
        self.added: dict[str, Species] = {}
        self.given: dict[tuple[str, str], tuple[object, int]] = {}
        self.rules: dict[str, list[Rule]] = defaultdict(list)

    def cell(self, row: int, key: str) -> str:
        text = self.table.rows[row][self.columns[key]] if key in self.columns else ""
        return "" if is_gap(text) and not (key == "role" and text == "-") else text

    def number(self, row: int, key: str) -> float | None:
        text = self.cell(row, key)
        if key in ("lower", "upper") and re.fullmatch(r"[+-]?inf(inity)?", text, re.IGNORECASE):
            return float(text)
        return self.table.parse(text, self.table.place(row, self.columns[key])) if text else None

    def error(self, row: int, key: str, cause: object, kind: type[InputError] = InputError) -> InputError:
        return kind(f"{self.table.place(row, self.columns.get(key))}: {cause}")

    def once(self, row: int, key: str, what: str, value: object) -> None:
        earlier, line = self.given.setdefault((key, what), (value, self.table.lines[row]))
        if earlier != value:
            raise InputError(f"{self.table.place(row)}: row {line} gives another {what} in {key}. Keep one.")

    def split_constant(self, row: int, key: str) -> tuple[str, str | None]:
        """Part a cell such as "160 µM"."""
        found = re.fullmatch(r"([\d.,]+(?:[eE][+-]?\d+)?)\s*(\D.*)", text := self.cell(row, key))
        return (found[1], found[2]) if found and is_concentration(found[2]) else (text, None)

    def unit(self, row: int, key: str) -> str | None:
        header = self.table.header[self.columns[key]]
        unit = self.split_constant(row, key)[1] or self.cell(row, "unit") or split_unit(header)[1]
        return unit and canonical(unit)

    def read(self, row: int) -> None:
        if not says_something({key: column for key, column in self.columns.items() if self.cell(row, key)}):
            if self.cell(row, "species"):
                label = f"{self.cell(row, 'species')} in {self.cell(row, 'reaction')}"
                self.remarks.about(label, f"Rows of {self.table.source} with no value")
            return
        if not (name := self.cell(row, "reaction")):
            raise self.error(row, "reaction", "this is empty. Name the reaction in every row.")
        if len(self.table.rows) > LONGEST_TYPED and not self.pathway.find_reactions(name):
            raise self.error(row, "reaction", f'no reaction "{name}".', _MisfitError)  # seeking near misses is slow
        try:
            reaction = self.reactions[self.pathway.get_reaction(name).id]
        except InputError as error:
            raise self.error(row, "reaction", error, _MisfitError) from None
        for step in (self.with_regulators, self.with_km, self.with_direction, self.with_flux, self.with_gibbs):
            reaction = step(row, reaction)
        self.reactions[reaction.id] = reaction
        if rule := self.cell(row, "genes"):
            try:
                self.rules[reaction.id].append(renamed(parse_rule(rule), self.gene))
            except RuleError as error:
                raise self.error(row, "genes", f"this gene rule {error}.") from None

    def gene(self, name: str) -> str:
        found = self.pathway.find_genes(name, of_reactions=False)
        if len(found) != 1 and self.pathway.genes:
            self.remarks.about(name, f"Genes of {self.table.source} that are new to the pathway")
        return found[0] if len(found) == 1 else name

    def with_regulators(self, row: int, reaction: Reaction) -> Reaction:
        for role in ROLES:
            for name in items(self.cell(row, role).replace(";", ",")):
                reaction = self.regulated(row, reaction, role, name.strip())
        said = self.cell(row, "role")
        if not said or word(said) in ("substrate", "product", "km"):
            return reaction
        roles = [role for role, words in ROLES.items() if re.fullmatch(words, said, re.IGNORECASE)]
        if not roles or not self.cell(row, "species"):
            cause = 'a role is "activator" or "inhibitor", beside the name of a species.'
            raise self.error(row, "role", cause, _MisfitError)
        return self.regulated(row, reaction, roles[0], self.cell(row, "species"))

    def regulated(self, row: int, reaction: Reaction, role: str, name: str) -> Reaction:
        species = self.participant(reaction, name) or self.regulator(row, reaction, name)
        lists = {one: getattr(reaction, one) for one in ROLES}
        (other,) = ROLES.keys() - {role}
        if species in getattr(self.pathway.get_reaction(reaction.id), other) and species in lists[other]:
            self.remarks.about(f"{species} in {reaction.id}", f"{self.table.source} replaces the pathway's sign of")
            lists[other] = tuple(one for one in lists[other] if one != species)
        lists[role] = tuple(dict.fromkeys((*lists[role], species)))
        return replace(reaction, **lists)

    def participant(self, reaction: Reaction, name: str) -> str | None:
        """Among a reaction's own species a name is seldom ambiguous. Of one that is carried across, the substrate."""
        added = self.added and self.added.get(_compound(name))
        found = (added.id,) if added else self.pathway.find_species(name)
        own = [key for key in reaction.participants if key in found]
        return own[0] if own and set(own) <= set(self.pathway.forms.get(own[0], own)) else None

    def regulator(self, row: int, reaction: Reaction, name: str) -> str:
        """Return the form that lies where the reaction does, or add a compound that the pathway lacks."""
        pathway, typed = self.pathway, len(self.table.rows) <= LONGEST_TYPED
        if not (found := pathway.find_species(name)):
            if not typed:
                raise self.error(row, "species", f'no species "{name}".', _MisfitError)
            if database_id(name) or compounds_named(name):
                added = self.added.setdefault(_compound(name), Species(name, fixed=True))
                self.remarks.about(added.id, "Regulators that the pathway lacks are added as fixed species")
                return added.id
        try:
            main = pathway.get_species(name).id
        except InputError as error:
            way_out = "" if found else f' A reaction list with the line "species: {name}" adds a new one.'
            raise self.error(row, "species", f"{error}{way_out}", _MisfitError) from None
        places = {pathway.places[key] for key in reaction.net_changes}
        return next((key for key in pathway.forms[main] if key in found and pathway.places[key] in places), main)

    def with_km(self, row: int, reaction: Reaction) -> Reaction:
        name = self.cell(row, "species")
        if self.cell(row, "km"):
            text, unit = self.split_constant(row, "km")
            pairs = None if "species" in self.columns or unit else km_pairs(text)
            for one, number in pairs or [(name, text)]:
                reaction = self.with_constant(row, "km", reaction, self.find_participant(row, reaction, one), number)
        if self.cell(row, "ki"):
            species = self.find_participant(row, reaction, name)
            if species not in dict(reaction.substrates + reaction.products):  # else its constant is the Km
                reaction = self.with_constant(row, "ki", reaction, species, self.split_constant(row, "ki")[0])
        return reaction

    def find_participant(self, row: int, reaction: Reaction, name: str) -> str:
        has = listed(reaction.participants)
        if not name:
            main = [key for key, _ in reaction.substrates if key not in self.pathway.currency]
            if len(main) != 1 or not self.cell(row, "km"):
                raise self.error(row, "km", f'say in a column "species" whose constant this is: {has}.')
            self.remarks.about(reaction.id, "A Km with no species is taken as that of the main substrate")
            return main[0]
        if not (key := self.participant(reaction, name)):
            cause = f'"{name}" is not clearly one of the species of {reaction.id}. Use {has}.'
            raise self.error(row, "species", cause, _MisfitError)
        return key

    def with_constant(self, row: int, key: str, reaction: Reaction, species: str, text: str) -> Reaction:
        km, unit = self.table.parse(text, self.table.place(row, self.columns[key])), self.unit(row, key)
        factor = conversion(unit, self.pathway.unit) if unit else 1
        if km <= 0 or factor is None:
            cause = "a Km is above 0." if km <= 0 else f"{unit} does not convert to {self.pathway.unit}. Use one unit."
            raise self.error(row, key, cause)
        if not unit:
            assumed = self.pathway.unit or "the unit of the data"
            self.remarks.notes.append(f"Km values with no unit in {self.table.source} are taken to be in {assumed}.")
        km = float(f"{km * factor:.12g}")
        if key == "km":
            self.once(row, reaction.id, f"Km for {species}", km)
        if dict(reaction.km).get(species, km) != km or species in dict(reaction.km_levels):
            self.remarks.about(f"{species} in {reaction.id}", f"{self.table.source} replaces the pathway's Km of")
        levels = tuple(pair for pair in reaction.km_levels if pair[0] != species)
        return replace(reaction, km=tuple((dict(reaction.km) | {species: km}).items()), km_levels=levels)

    def with_direction(self, row: int, reaction: Reaction) -> Reaction:
        if said := self.cell(row, "reversible"):
            answers = [one for one, words in _ANSWERS.items() if re.fullmatch(words, said.lower())]
            if not answers:
                raise self.error(row, "reversible", f'"{said}" should be yes or no.')
            reaction = reaction.with_reversible(answers[0])
        given = self.number(row, "lower"), self.number(row, "upper")
        if given != (None, None):
            self.once(row, reaction.id, "pair of bounds", given)
            written = reaction.as_written()
            lower, upper = (old if new is None else new for old, new in zip(written.flux_range, given, strict=True))
            try:
                reaction = written.with_bounds(lower, upper)
            except ValueError as error:
                raise self.error(row, "lower", error) from None
        weight = self.number(row, "objective")
        return reaction if weight is None else replace(reaction, objective=_sign(reaction) * weight)

    def with_flux(self, row: int, reaction: Reaction) -> Reaction:
        if (flux := self.number(row, "flux")) is None:
            return reaction
        self.once(row, reaction.id, "flux", flux)
        flux *= _sign(reaction)
        lower, upper = reaction.flux_range
        if lower - _ROUNDING <= flux <= upper + _ROUNDING:
            return replace(reaction, flux=min(max(flux, lower), upper))
        self.remarks.about(reaction.id, f"The bounds of these are widened to hold the fluxes of {self.table.source}")
        return replace(reaction, flux=flux).with_bounds(min(lower, flux), max(upper, flux))

    def with_gibbs(self, row: int, reaction: Reaction) -> Reaction:
        key = "gibbs" if self.cell(row, "gibbs") else "gibbs_at_mM"
        if (energy := self.number(row, key)) is None:
            return reaction
        unit = word(self.table.header[self.columns[key]] + self.cell(row, "unit"))
        factor = 4.184 if "kcal" in unit else 0.001 if re.search("(?<!k)j(per)?mol", unit) else 1
        if (self.number(row, "gibbs_sd") or 0) * factor > WIDEST_GIBBS_SD:
            self.remarks.about(reaction.id, f"Gibbs energies uncertain by over {WIDEST_GIBBS_SD} kJ/mol are left out")
            return reaction
        energy *= factor * self.facing(row, reaction)
        self.once(row, reaction.id, "Gibbs energy", energy)
        return replace(reaction, gibbs=energy if key == "gibbs" else energy - self.pathway.millimolar_shift(reaction))

    def facing(self, row: int, reaction: Reaction) -> int:
        """Return -1 where the row's own equation, or else the source, has the reaction's sides the other way round."""
        sides, changes = ARROW.split(self.cell(row, "equation")), reaction.net_changes
        agreement = 0.0
        for sign, side in zip((-1, 1), sides if len(sides) == 2 else (), strict=False):
            for term in filter(str.strip, side.split(" + ")):
                found = self.pathway.find_species(re.sub(r"^[\d.]+ ", "", term.strip()))
                agreement += sign * sum(math.copysign(1, changes[key]) for key in found if key in changes)
        return _sign(reaction) if not agreement else 1 if agreement > 0 else -1

    def result(self) -> Pathway:
        if self.pathway.sbml:
            self.remarks.notes.append(f"Simulations use the model's own rate laws, not {self.table.source}.")
        genes = Genes(self.pathway.genes)
        for key, rules in self.rules.items():
            self.reactions[key] = replace(self.reactions[key], enzymes=genes.enzymes(("or", rules)))
        self.remarks.notes += genes.notes()
        return replace(
            self.pathway,
            species=(*self.pathway.species, *self.added.values()),
            reactions=tuple(self.reactions.values()),
            genes=genes.all(),
            notes=self.remarks.all(),
        )


def _sign(reaction: Reaction) -> int:
    """Return the factor from a number in the source's direction to one in the pathway's."""
    return -1 if reaction.backwards else 1


def _compound(name: str) -> str:
    """Return one key for the spellings of a compound that the pathway lacks."""
    return next((compound.name for compound in compounds_named(name)), name.casefold())
