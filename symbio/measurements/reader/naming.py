"""What stands with a metabolite's name in a table: a unit, a statistic, an isotope label, database ids."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from symbio.chemistry.compounds import compounds_named, database_id
from symbio.chemistry.units import split_unit
from symbio.files.tables import word
from symbio.measurements.reader import headers
from symbio.measurements.reader.headers import Heading
from symbio.measurements.reader.scales import combined, is_log, split_scale
from symbio.patterns import lazy

_ISOTOPE = lazy(r"(c12 |12c )?parent|m\+\d+|(?-i:M)\d+|[a-z][a-z\d]*-label(-\d+)+|(13c|15n|2h)[_-]?\d+", re.I)
_SURE_SCALE = lazy(r"fold.?change|z.?score|% change|% of|log(2|10)", re.I)
_LABELLED = lazy(r"(.+?)[ _(\[-]+(?:[mM] ?\+? ?|13C)(\d{1,2})[)\]]?")


def count_compounds(cells: Iterable[str], ids: bool = True) -> int:
    """Count the labels that are known names of metabolites."""
    stems = {headers.read_heading(cell).stem for cell in set(cells) if cell[:200] == cell}
    named = (stem for stem in stems if len(stem) > 1 and not stem.isdigit())
    return sum(bool(compounds_named(stem) or (ids and (database_id(stem) or stem[:2] == "M_"))) for stem in named)


def database_ids(cell: str, header: str) -> list[str]:
    """Return the ids in a cell. A bare number is one only under a header that names its database."""
    database = re.search(r"chebi|pubchem|bigg|^cid$", word(header))
    prefix = database[0].replace("cid", "pubchem") if database else ""
    found = []
    for part in filter(None, re.split(r"[\s;,|/]+", cell)):
        if database_id(part):
            found.append(part)
        elif prefix and (part.isdigit() if prefix != "bigg" else part != "NA"):
            found.append(f"{'CHEBI' if prefix == 'chebi' else prefix}:{part}")
    return found


def are_isotope_labels(cells: Sequence[str]) -> bool:
    """Tell "M+3", "C13-label-3" and "C12 PARENT" from M0, M1 and M2, which may as well be macrophages."""
    all_fit = all(len(cell) < 40 and _ISOTOPE.fullmatch(cell) for cell in cells)
    return all_fit and not all(re.fullmatch(r"M\d+", cell) for cell in cells)


def split_isotopes(names: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """Part "pyruvate M+3" into a name and a label, where there is a "pyruvate M+0" or a plain "pyruvate" too."""
    distinct = set(names)
    found = [match for name in distinct if name.rstrip(")]")[-1:].isdigit() and (match := _LABELLED.fullmatch(name))]
    with_parent = {one[1] for one in found if not int(one[2]) or ("+" in one[0] and one[1] in distinct)}
    parts = {one[0]: one.groups() for one in found if one[1] in with_parent}
    if not parts:
        return names, ()
    stems, labels = zip(*(parts.get(name, (name, "0")) for name in names), strict=True)
    return stems, labels


def _heading(cell: str) -> Heading:
    """A name may end in "log2FC" or "z-score", but "ATP/ADP ratio", "Fc receptor" and X_ln are names whole."""
    rest, scale = split_scale(cell)
    if not scale or not rest or not (_SURE_SCALE.search(cell) or (is_log(scale) and not cell.isidentifier())):
        return headers.read_heading(cell)
    heading = headers.read_heading(rest)
    return heading._replace(unit=combined(scale, heading.unit))


def read_names(cells: Sequence[str]) -> list[Heading]:
    """Read names together: "X_se" is an error only beside an X, and a bare "SD" is that of the name before it."""
    found = [_heading(cell) for cell in cells]
    extras = ("spread", "sem", "count", "other")
    measured = {one.stem for one in found if one.statistic not in extras}
    with_errors = set()
    for n, one in enumerate(found):
        if not one.stem and one.statistic in extras and n:
            found[n] = one._replace(stem=found[n - 1].stem)
        if one.statistic in ("spread", "sem", "other"):
            with_errors.add(found[n].stem)
        owners = with_errors & measured if one.statistic == "count" else measured
        if not found[n].stem or found[n].stem not in owners or (not one.stem and _is_species_like(cells, n)):
            found[n] = Heading(*split_unit(cells[n]), "value")
    pairs = {(one.stem, cell) for cell, one in zip(cells, found, strict=True) if one.statistic in ("value", "mean")}
    spellings = Counter(stem for stem, _ in pairs)
    for n, (cell, one) in enumerate(zip(cells, found, strict=True)):
        if one.statistic in ("value", "mean") and spellings[one.stem] > 1 and cell.isidentifier():
            found[n] = one._replace(stem=cell)  # K beside K_mmol or K_mean: two quantities, not replicates
    if not any(one.statistic == "mean" or one.statistic in extras for one in found):
        return found
    replicated = {one.stem for one in found if one.statistic == "replicate"}
    stems = Counter(headers.numbered_stem(one.stem) for one in found if one.statistic == "value")
    replicated |= {stem for stem, count in stems.items() if stem and count > 1}
    derived = [one.stem in replicated and one.statistic not in ("value", "replicate") for one in found]
    return [one._replace(statistic="other") if skip else one for one, skip in zip(found, derived, strict=True)]


def _is_species_like(cells: Sequence[str], n: int) -> bool:
    """SE, CI and CV are also names of complexes. As statistics they follow every measured column."""
    short = word(cells[n]) in ("se", "ci", "cv", "err", "rsd")
    return short and 2 * sum(map(bool, map(headers.statistic_of, cells))) < len(cells)
