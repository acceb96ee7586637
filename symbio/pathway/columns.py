"""The columns of a table that describes reactions, told by their headers."""

from __future__ import annotations

import re
import unicodedata

from symbio.chemistry.units import split_unit
from symbio.files.tables import Table, word

REACTION = ("reaction", "reaction id", "rxn", "rxn id", "enzyme", "ec", "ec number", "gene")
LONGEST_TYPED = 30
"""A longer table comes from a database, and may speak of more than the pathway has. In a shorter one that is a slip."""
_GIBBS = "(?:d|δ|delta)r?g"
# Each pattern is for a header without its unit, case and punctuation.
_HEADERS = {
    "species": "species|metabolite|compound|substrate|ligand|regulator|effector|modifier",
    "km": "km|kmvalues?|michaelisconstant",
    "ki": "ki|ka|kivalues?",
    "unit": "units?",
    "role": "role|effect|regulation|sign|mode|type",
    "activators": "activators?",
    "inhibitors": "inhibitors?",
    "reversible": "reversible|reversibility|rev",
    "genes": "gpr|gprrule|grrules?|genes?|generule|genereactionrule|gene(reaction)?association",
    "lower": "lowerbound|lowerfluxbound|lower|lb",
    "upper": "upperbound|upperfluxbound|upper|ub",
    "objective": "objective|objectivecoefficient",
    "flux": "flux|fluxes|netflux|fluxvalue",
    "gibbs": f"(standard)?({_GIBBS}[0o]?(prime)?[0o]?|gibbs(free)?(energy)?)",
    "gibbs_at_mM": f"(physiological)?{_GIBBS}(mprime|primem|m)",
    "gibbs_sd": f"({_GIBBS}[0om]?(prime)?|gibbs)(std|sd|error|uncertainty)",
    "equation": "(reaction)?(equation|formula)|stoichiometry",
}
_HELPERS = {"reaction", "species", "unit", "gibbs_sd", "equation"}
"""These say nothing by themselves."""
_OTHER_UNIT = re.compile(r"\s*[(\[].*|[ _/]+(in )?(k?j|kcal|mmol)(?![a-z]).*", re.IGNORECASE)


def meaning(header: str) -> str | None:
    """Return what a header heads, such as "km" or "lower".

    >>> meaning("Km_mM"), meaning("ΔrG'° (kJ/mol)"), meaning("dGm_prime"), meaning("Lower bound"), meaning("Notes")
    ('km', 'gibbs', 'gibbs_at_mM', 'lower', None)
    """
    text = word(_OTHER_UNIT.sub("", split_unit(unicodedata.normalize("NFKC", header).replace("∆", "Δ"))[0]))
    if known := next((key for key, pattern in _HEADERS.items() if re.fullmatch(pattern, text)), None):
        return known
    return "reaction" if text in map(word, REACTION) else None


def find_columns(table: Table) -> dict[str, int]:
    """Return the first column of each meaning. A column "gene" names the reaction only where no other does."""
    reaction = table.column(*REACTION)
    columns = {} if reaction is None else {"reaction": reaction}
    for column, header in enumerate(table.header):
        if column != reaction and (key := meaning(header)):
            columns.setdefault(key, column)
    return columns


def says_something(columns: dict[str, int]) -> bool:
    return bool(columns.keys() - _HELPERS)
