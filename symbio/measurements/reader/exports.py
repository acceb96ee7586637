"""Files that are more, or less, than one table: each is rewritten as a plain one, which is then read like any other."""

import re
from collections.abc import Sequence
from dataclasses import replace

from symbio.errors import InputError
from symbio.files.grids import MWTAB_START
from symbio.files.tables import Table, is_comment, with_header, word
from symbio.measurements.reader import headers
from symbio.measurements.reader.cells import is_value
from symbio.measurements.reader.frames import find_header
from symbio.measurements.reader.naming import count_compounds

_SAMPLED = 30
_METABOLON_VALUES = ("origscale", "batchnormalizeddata", "peakareadata")
"""Metabolon's sheets that are neither imputed nor logarithms, in order of preference."""


def plain_grids(grids: Sequence[Table]) -> list[Table]:
    sheets = {word(grid.sheet): grid for grid in grids}
    if values := next((sheets[name] for name in _METABOLON_VALUES if name in sheets), None):
        if {"chemicalannotation", "samplemetadata"} <= set(sheets):
            return [_metabolon(values, sheets["chemicalannotation"], sheets["samplemetadata"])]
        return [values]
    grids = [_masshunter(grid) if _is_masshunter(grid) else grid for grid in grids]
    if len(grids) > 1:
        return grids
    (grid,) = grids
    if grid.rows[0][0].startswith(MWTAB_START):
        return [_mwtab(grid)]
    numbered = (cells[-1:] if grid.separator == " " else cells for cells in grid.rows)  # glucose 6 phosphate
    return [grid if any(any(map(is_value, cells)) for cells in numbered) else _hits(grid)]


def _section(grid: Table, name: str) -> range:
    """Return the rows between NAME_START and NAME_END, whatever precedes NAME."""
    marks = [row for row, cells in enumerate(grid.rows) if cells[0].endswith((f"{name}_START", f"{name}_END"))]
    marks = [row for row in marks if not grid.rows[row][0].startswith("EXTENDED")]
    if len(marks) == 1:
        raise InputError(f"{grid.source} is cut off: {grid.rows[marks[0]][0]} has no end. Download it again.")
    return range(marks[0] + 1, marks[1]) if marks else range(0)


def _mwtab(grid: Table) -> Table:
    """Take the block of values, with its unit, each sample's factors, and the ids that a later block gives."""
    if not (block := _section(grid, "METABOLITE_DATA")):
        raise InputError(f"{grid.source} is mwTab with no block of named metabolites (MS_METABOLITE_DATA_START).")
    rows, lines = [list(grid.rows[row]) for row in block], [grid.lines[row] for row in block]
    width = max(column for column, cell in enumerate(rows[0], 1) if cell)
    rows = [cells[:width] for cells in rows]
    rows[0][0] = "Samples"
    if len(rows) < 2 or word(rows[1][0]) != "factors":
        factors = {cells[2]: cells[3] for cells in grid.rows if cells[0] == "SUBJECT_SAMPLE_FACTORS" and len(cells) > 3}
        rows.insert(1, ["Factors", *(factors.get(sample, "") for sample in rows[0][1:])])
        lines.insert(1, lines[0])
    described = [grid.rows[row] for row in _section(grid, "METABOLITES")]
    id_columns = [n for n, cell in enumerate(described[0] if described else ()) if headers.role_of(cell) == "id"]
    ids = {word(cells[0]): [cells[n] for n in id_columns] for cells in described[1:]}
    blank = [""] * len(id_columns)
    rows[0] += [described[0][n] for n in id_columns]
    rows[1] += blank
    for cells in rows[2:]:
        cells += ids.get(word(cells[0]), blank)  # older files write "_" for a comma in this block only
    unit = next((cells[1] for cells in grid.rows if cells[0].endswith("METABOLITE_DATA:UNITS")), "")
    title = [f"Units: {unit}", *[""] * (len(rows[0]) - 1)]
    return replace(grid, rows=[title, *rows], lines=[lines[0], *lines])


def _metabolon(values: Table, chemicals: Table, samples: Table) -> Table:
    """Join the three sheets: the values have a row for each sample, under the chemicals' numbers."""
    chemicals, samples = with_header(chemicals, ["CHEM_ID"]), with_header(samples, ["PARENT_SAMPLE_NAME"])
    number, name = chemicals.column("CHEM_ID"), chemicals.column("CHEMICAL_NAME")
    sample = samples.column("PARENT_SAMPLE_NAME")
    if number is None or name is None or sample is None:
        return values
    factors = [n for n, cell in enumerate(samples.header) if headers.role_of(cell) in ("condition", "time")]
    group = samples.column("GROUP_NAME", "GROUP_DESCRIPTION", "GROUP_ID")
    factors = [n for n in factors if group is None or n == group or not samples.words[n].startswith("group")]
    chemical_of = {cells[number]: cells for cells in chemicals.rows}
    factors_of = {cells[sample]: [cells[n] for n in factors] for cells in samples.rows}
    header, *body = values.rows
    known = [chemical_of.get(cell) for cell in header[1:]]
    names = [cells[name] if cells else cell for cell, cells in zip(header[1:], known, strict=True)]
    ids = [
        [chemicals.header[n], *[""] * len(factors), *(cells[n] if cells else "" for cells in known)]
        for n, cell in enumerate(chemicals.header)
        if headers.role_of(cell) == "id"
    ]
    rows = [[cells[0], *factors_of.get(cells[0], [""] * len(factors)), *cells[1:]] for cells in body]
    top = [*ids, ["Sample", *(samples.header[n] for n in factors), *names]]
    return replace(values, rows=[*top, *rows], lines=[*[values.lines[0]] * len(top), *values.lines[1:]])


def _is_masshunter(grid: Table) -> bool:
    top = grid.rows[0]
    return top[0] == "Sample" and len(grid.rows) > 2 and any(cell.endswith(" Results") for cell in top)


def _masshunter(grid: Table) -> Table:
    """Keep each compound's results, and of the rest only what says which sample a row is."""
    group, header = "", grid.rows[1]
    labels = {"Type": "Sample type", "Sample Group": "Group", "Dil.": "Dilution"}
    labels["Name" if "Name" in header else "Data File"] = "Sample"
    kept = {}
    for n, (above, cell) in enumerate(zip(grid.rows[0], header, strict=True)):
        group = above or group
        if group == "Sample" and cell in labels and any(grid.cells(n)[2:]):
            kept[n] = "", labels[cell]
        elif group.endswith(" Results") and not re.match(r"Qualifier|.*\(ISTD\)", group):
            kept[n] = group.removesuffix(" Results"), cell
    body = ([cells[n] for n in kept] for cells in grid.rows[2:])
    return replace(grid, rows=[*map(list, zip(*kept.values(), strict=True)), *body])


def with_title_as_name(table: Table, header: int, title: str) -> Table:
    """Give a table of one compound, which only its title or its sheet names, a column with that name."""
    name, rows = re.sub(r"^Compound \d+: *", "", title), table.rows[header : header + _SAMPLED]
    labels = [*rows[0][:_SAMPLED], *(cells[0] for cells in rows)] if name else []
    if not any(headers.names_a_group(cell) or headers.quantity_rank(cell) is not None for cell in labels):
        return table
    has_names = any(headers.rank_among(headers.NAME_HEADERS, cell) in (0, 1, 3) for cell in rows[0])
    if has_names or not count_compounds([name]) or count_compounds(cell for row in rows for cell in row[:_SAMPLED]):
        return table  # the title may be a condition, such as the source of carbon
    added = [name if row > header and any(map(is_value, cells)) else "" for row, cells in enumerate(table.rows)]
    added[header] = "metabolite"
    return replace(table, rows=[[cell, *cells] for cell, cells in zip(added, table.rows, strict=True)])


def _hits(grid: Table) -> Table:
    """Give a bare list of names a header. A name may be followed by its direction, or stand under it."""
    grid = grid.keep([row for row, cells in enumerate(grid.rows) if not is_comment(cells)] or [0])
    first = [cell for cell in grid.rows[0] if cell]
    if len(first) > 1 and grid.separator != " " and find_header(grid) is not None:
        return grid
    numbered = list(zip(grid.lines, grid.rows, strict=True))
    if all(map(headers.direction_of, first)):
        ways = grid.rows[0]
        hits = [(line, *pair) for line, cells in numbered[1:] for pair in zip(cells, ways, strict=True) if pair[0]]
    elif len(grid.rows) == 1 and grid.separator != " ":
        hits = [(grid.lines[0], name, "") for name in first]
    else:
        hits = [(line, *_name_and_direction(cells, grid.separator or " ")) for line, cells in numbered]
        if headers.role_of(hits[0][1]) in ("name", "id"):
            del hits[0]
    rows = [["metabolite", "direction"], *([name, way] for _, name, way in hits)]
    return replace(grid, rows=rows, lines=[0, *(line for line, _, _ in hits)])


def _name_and_direction(cells: Sequence[str], separator: str) -> tuple[str, str]:
    """Put together again a name that was cut at its spaces or commas. "Reduced" is glutathione's form."""
    *before, last = words = [cell for cell in cells if cell]
    if before and headers.direction_of(last) and word(last) != "reduced":
        return separator.join(before), last
    return separator.join(words), ""
