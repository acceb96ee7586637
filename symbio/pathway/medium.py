"""The conditions that cells were grown in: their medium, and fluxes that were measured."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from symbio.chemistry.compounds import compounds_named, database_id
from symbio.chemistry.units import kind, split_unit
from symbio.errors import InputError
from symbio.files.grids import read_grids, read_pairs
from symbio.files.tables import Source, Table, expected_header, is_gap, looks_numeric, with_header, word
from symbio.pathway.columns import LONGEST_TYPED, REACTION, find_columns
from symbio.pathway.compartments import split_compartment
from symbio.pathway.formats import PathwayLike, as_pathway
from symbio.pathway.model import Pathway
from symbio.pathway.naming import Ids, plain_id
from symbio.pathway.parts import Reaction, Species
from symbio.wording.phrases import listed
from symbio.wording.remarks import Remarks

Pairs: TypeAlias = "Source | Mapping[str, float] | Any"
"""A table, or a mapping or pandas Series from names to numbers."""

ORGANIC_UPTAKE, INORGANIC_UPTAKE = 10.0, 1000.0
"""What a medium with no rates allows, in mmol per gram of dry weight and hour, as in BiGG's models."""
_NAMES = (
    "exchange",
    "exchange reaction",
    *REACTION[:4],
    "id",
    "metabolite",
    "compound",
    "species",
    "component",
    "name",
)
_RATES = ("uptake", "uptake rate", "max uptake", "maximum uptake", "max flux", "rate", "flux", "bound", "lower bound")
_INORGANIC = re.compile(
    r"h|h2o?|o2|co2|hco3|pi|nh[34]|so[34]|no[23]|n2|cl|k|na1?|[cm][agnou]2|fe[23]|zn2|ni2|cobalt2|mobd|sel|slnt|tungs"
)


def with_fluxes(pathway: PathwayLike, fluxes: Pairs) -> Pathway:
    """Return the pathway with known fluxes. Bounds that exclude one are widened, with a note.

    fluxes: a table with the columns "reaction" and "flux", a mapping or Series, or COBRApy's `Solution`. A flux is
        positive in the direction that the pathway's source writes the reaction.
    """
    from symbio.pathway.constants import with_constants

    solution: Any = fluxes
    table = _table(solution.fluxes if hasattr(fluxes, "objective_value") else fluxes, "flux", (*REACTION, "id"))
    names, values = table.column(*REACTION, "id") or 0, find_columns(table).get("flux")
    if values is None and len(table.header) != 2:
        raise InputError(f'{table.source} should have the columns "reaction" and "flux".')
    rows = [[cells[names], cells[1 - names if values is None else values]] for cells in table.rows]
    return with_constants(as_pathway(pathway), replace(table, header=["reaction", "flux"], rows=rows))


def with_medium(pathway: PathwayLike, medium: Pairs) -> Pathway:
    """Return the pathway with only the organic compounds of a medium open to uptake.

    medium: a table, mapping or Series of exchange reactions or compounds, each with its greatest uptake, which may
        be left out. Inorganic compounds that it does not name stay as in the model, unless it names most of them.
    """
    pathway, table = as_pathway(pathway), _table(medium, "uptake", _NAMES)
    remarks = Remarks(list(pathway.notes))
    reactions = {one.id: one for one in pathway.reactions}
    rates: dict[str, float] = {}
    ends, ids = dict(pathway.exchanges), Ids(reactions)
    for place, name, rate in _entries(table):
        found, species = _exchanges_named(pathway, name, place, long=len(table.rows) > LONGEST_TYPED)
        if species is None or (not found and species.fixed):
            cause = "held fixed, and so always supplied" if species else "not in the pathway"
            remarks.about(name, f"These compounds of the medium are {cause}")
            continue
        if not found:
            found = [ids.fresh(f"EX_{species.id}")]
            reactions[found[0]], ends[found[0]] = Reaction(found[0], products=((species.id, 1.0),)), (species.id, 1)
            remarks.about(species.id, "These compounds of the medium have no exchange reaction, so one is added")
        if rate is None:
            rate = INORGANIC_UPTAKE if is_inorganic(species) else ORGANIC_UPTAKE
            remarks.about(name, f"The medium gives no rate for these, so their uptake may reach {rate:g}")
        for key in found:
            if rates.setdefault(key, rate) != rate:
                raise InputError(f"{place}: an earlier row gives another uptake through {key}. Keep one.")
    if not rates:
        raise InputError(f"{table.source} names nothing that {pathway.name} can take up. Name exchange reactions.")
    supplied = [key for key, (_, sign) in ends.items() if _facing_in(reactions[key], sign).flux_range[1] > 0]
    minerals = [key for key in supplied if is_inorganic(pathway.get_species(ends[key][0]))]
    # With no bounds, the source of a cofactor stands for the rest of the cell, not for the medium.
    supplied = [
        key for key in supplied if reactions[key].bounds or key in minerals or ends[key][0] not in pathway.currency
    ]
    complete = sum(key in rates for key in minerals) > max(len(minerals) / 2, 3)
    for key in (key for key in supplied if key not in rates):
        if key in minerals and not complete:
            remarks.about(key, "Inorganic uptakes that the medium does not name stay as in the model")
        else:
            rates[key] = 0.0
            remarks.about(key, "The medium closes the uptake through")
    for key, rate in rates.items():
        reactions[key] = _with_uptake(reactions[key], ends[key][1], rate)
    return replace(pathway, reactions=tuple(reactions.values()), notes=remarks.all())


def uptakes(pathway: Pathway) -> dict[str, float]:
    """Return the greatest uptake of each species that the bounds let in at a limited rate."""
    limits = (
        (species, _facing_in(pathway.get_reaction(key), sign)) for key, (species, sign) in pathway.exchanges.items()
    )
    return {species: one.flux_range[1] for species, one in limits if 0 < one.flux_range[1] < math.inf}


def _table(source: Pairs, quantity: str, names: Sequence[str]) -> Table:
    """Read names and numbers, which may have no header."""
    if hasattr(source, "items") and not hasattr(source, "columns"):
        pairs = read_pairs(dict(source.items()), ("reaction", quantity)).headed(0)
        return replace(pairs, source=f"the {quantity} values")
    if isinstance(source, list | tuple | set):
        return _table(dict.fromkeys(source), quantity, names)
    grid = read_grids(source)[0]
    if expected_header(grid, names) is None:
        bare = grid.keep([row for row, cells in enumerate(grid.rows) if not cells[0].startswith("#")] or [0])
        first, *rest = bare.rows[0]
        if len(rest) <= 1 and word(first) not in map(word, (*names, "medium")) and all(map(_is_value, rest)):
            return replace(bare, header=["reaction", quantity][: 1 + len(rest)])
    table = with_header(grid, names)
    has_units = table.rows and not table.rows[0][0] and not any(map(looks_numeric, table.rows[0]))
    return table.keep(range(1, len(table.rows))) if has_units else table


def _is_value(cell: str) -> bool:
    return looks_numeric(cell) or is_gap(cell)


def _entries(table: Table) -> list[tuple[str, str, float | None]]:
    """Return each row's place, name and greatest uptake. A lower bound, which is negative, is one too."""
    names = table.column(*_NAMES) or 0
    rates = table.column(*_RATES)
    others = [n for n in range(len(table.header)) if n != names and any(map(looks_numeric, table.cells(n)))]
    amounts = [n for n in others if _is_amount(table.header[n])]
    if rates is None and len(others := [n for n in others if n not in amounts]) > 1:
        raise InputError(f'{table.source}: which of {listed(table.header[n] for n in others)} is the "uptake"?')
    if rates is None and others:
        rates = others[0]

    def rate(row: int) -> float | None:
        if rates is None:
            return 0.0 if amounts and table.number(row, amounts[0]) == 0 else None
        number = math.inf if word(table.rows[row][rates]) == "inf" else table.number(row, rates)
        return number and abs(number)

    return [(table.place(row), cells[names], rate(row)) for row, cells in enumerate(table.rows)]


def _is_amount(header: str) -> bool:
    """A recipe says how much there is of a compound, which is no rate of uptake."""
    return "concentration" in kind(split_unit(header)[1] or header) or bool(re.search("conc|amount|%", header.lower()))


def _exchanges_named(pathway: Pathway, name: str, place: str, long: bool) -> tuple[list[str], Species | None]:
    """Return the exchange reactions that a name stands for, and their species; None for one that the pathway lacks."""
    exchanges = pathway.exchanges
    if len(found := [key for key in pathway.find_reactions(name) if key in exchanges]) == 1:
        return found, pathway.get_species(exchanges[found[0]][0])
    if not pathway.find_species(name):
        compound = re.sub(r"^(R_)?EX_|_e$|[(\[]e[)\]]$", "", name)
        if pathway.find_species(compound):
            name = compound
        elif long or database_id(compound) or compounds_named(compound) or _INORGANIC.fullmatch(compound):
            return [], None
    try:
        species = pathway.get_species(name)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    return [key for key, (end, _) in exchanges.items() if end in pathway.forms[species.id]], species


def is_inorganic(species: Species) -> bool:
    """Tell by its formula or, with none, by its id. Carbon dioxide and bicarbonate count as inorganic."""
    names = [species.id, *(text.removeprefix("bigg:") for text in species.annotations if text.startswith("bigg:"))]
    if atoms := species.atoms:
        return not atoms.keys() & {"C", "R", "X"} or species.formula in ("CO2", "CHO3", "HCO3")
    stems = (split_compartment(plain_id(name, "species"), lettered=True)[0] for name in names)
    return any(_INORGANIC.fullmatch(stem.lower()) for stem in stems)


def _facing_in(exchange: Reaction, sign: int) -> Reaction:
    """Return an exchange with bounds, written so that its forward flux is uptake."""
    bounded = replace(exchange, bounds=exchange.flux_range)
    return bounded if sign > 0 else bounded.turned()


def _with_uptake(exchange: Reaction, sign: int, rate: float) -> Reaction:
    lower = min(_facing_in(exchange, sign).flux_range[0], rate)
    return exchange.with_bounds(*((lower, rate) if sign > 0 else (0 - rate, 0 - lower)))
