"""What the words in a header mean."""

import re
from typing import Literal, NamedTuple

from symbio.chemistry.units import canonical, kind, split_unit
from symbio.files.tables import word

NAME_WORDS = (
    *("metabolite", "metabolitename", "metaboliteid", "metabolites", "compound", "compoundname", "compoundid"),
    *("analyte", "species", "speciesid", "observable", "observableid", "variable", "molecule", "substance", "feature"),
)
WEAK_NAME_WORDS = ("name", "id")
"""These may as well head a column of samples."""
VALUE_WORDS = (
    *("value", "values", "concentration", "concentrations", "conc", "measurement", "mean", "average", "avg", "median"),
    *("amount", "level", "abundance", "intensity", "area", "peakarea", "signal", "baseline"),
)
CONDITION_WORDS = (
    *("condition", "conditions", "conditionid", "experiment", "strain", "genotype", "treatment", "group", "medium"),
    *("dose", "cellline"),
)
UNIT_WORDS = ("unit", "units", "valueunit", "concentrationunit", "concunit")
TIME_UNIT_WORDS = ("timeunit", "timeunits")
REPLICATE_WORDS = ("replicate", "replicates", "rep", "repeat", "biorep", "biologicalreplicate", "technicalreplicate")
SAMPLE_WORDS = ("sample", "sampleid", "samplename", "sampleno", "run", "batch", "well", "index", "row", "unnamed0")
REMARK_WORDS = ("note", "notes", "comment", "comments", "remark", "remarks", "description", "operator", "date")
FEATURE_WORDS = ("mz", "rt", "retentiontime", "mass", "formula", "kegg", "keggid", "chebi", "hmdb", "pubchem", "n")

SUMMARY_WORDS = ("total", "totals", "sum", "mean", "average", "median", "sd", "min", "max", "lod", "loq")

Role = Literal["value", "mean", "sd", "replicate", "other"]

_ROLES: dict[Role, str] = {
    "sd": r"s\.?d\.?|std\.?(?:[ _]?(?:dev|err)\.?)?|st\.?[ _]?dev|standard[ _](?:deviation|error)"
    r"|s\.?e\.?m?\.?|err(?:or)?",
    "mean": r"mean|average|avg|median",
    "replicate": r"(?:bio)?rep(?:licate|l)?[ _.#-]*(?:\d+|[a-h])|#\d+",
    "other": r"%?[ _]?(?:cv|rsd)[ _]?%?|ci(?:95)?|95%[ _]?ci",
}
_ALONE = {role: re.compile(pattern, re.I) for role, pattern in _ROLES.items()}
_AFTER = {role: re.compile(rf"(.*?\S)[ _.,:±-]*[ _.(\[-](?:{pattern})[)\]]?", re.I) for role, pattern in _ROLES.items()}
_BEFORE = {role: re.compile(rf"(?:{pattern})[ _.:]+(?:of )?(.+)", re.I) for role, pattern in _ROLES.items()}
_ANY_ROLE = re.compile("|".join(_ROLES.values()), re.I)


class Label(NamedTuple):
    name: str
    """Empty when the header holds only a role, such as SD."""
    unit: str | None
    role: Role


def role_of(text: str) -> Role | None:
    return next((role for role, pattern in _ALONE.items() if pattern.fullmatch(text.strip("± "))), None)


def parse_label(header: str) -> Label:
    """Read a header such as "G6P mean (mM)", "G6P (mM) SD" or "G6P_rep2"."""
    name, unit = split_unit(header)
    if not _ANY_ROLE.search(name):
        return Label(name, unit, "value")
    if alone := role_of(name):
        return Label("", unit, alone)
    for patterns in (_AFTER, _BEFORE):
        for role, pattern in patterns.items():
            if found := pattern.fullmatch(name):
                name, inner = split_unit(found[1])
                return Label(name, unit or inner, role)
    return Label(name, unit, "value")


def lone_unit(cell: str) -> str | None:
    """Return the unit that a cell holds with nothing else."""
    text = cell.strip("()[] ")
    return canonical(text) if kind(text) != "unknown" else None


def is_replicate_label(text: str) -> bool:
    pattern = r"(rep|replicate|biorep|sample|run|value)?(\d{1,2}|[a-h]|i{1,3})|[rsy]\d{1,2}"
    return re.fullmatch(pattern, word(text)) is not None


def numbered_stem(name: str) -> str | None:
    """Return G6P for G6P_1, G6P.2 or "G6P R3", which may be replicates."""
    found = re.fullmatch(r"(.*?[^\s_.-])(?:[ _.-]+[rR]?\d{1,2}|[ _][A-Ca-c]| ?\(\d{1,2}\))", name)
    return found[1] if found else None


def qualifies(cell: str) -> bool:
    """Tell a cell that only qualifies a name, as a unit, "SD" or "rep 2" does, from a name."""
    return not cell or bool(lone_unit(cell) or role_of(split_unit(cell)[0])) or is_replicate_label(cell)
