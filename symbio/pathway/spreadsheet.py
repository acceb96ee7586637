"""Tables given as a pathway: one with equations is a reaction list, and one without adds to the other sources."""

import re
from dataclasses import replace

from symbio.errors import InputError
from symbio.files import Document
from symbio.pathway.constants import ACTIVATORS, HEADERS, INHIBITORS, KM, REACTION, SPECIES, with_constants
from symbio.pathway.model import Pathway
from symbio.pathway.reaction_list import ARROW, Line, assemble, read_reaction_list
from symbio.tables import Table, is_gap, read_grids, read_table, word
from symbio.units import split_unit

_EQUATION = ("equation", "formula", "reaction equation", "reaction formula", "stoichiometry", "reaction")
_ID = ("id", "reaction id", "abbreviation", *REACTION, "name")
_HEADER_WORDS = {word(header) for header in (*_EQUATION, *_ID, *HEADERS)}


def read_typed(document: Document) -> Pathway | Table:
    """Read a reaction list in either form, or return the table of constants that `with_constants` takes."""
    if document.data.startswith((b"PK\x03\x04", b"\xd0\xcf")) or _has_header(document.text):
        table = read_table(document.path, expect=(*_EQUATION, *HEADERS))
    elif document.ending == ".csv" and _has_arrow(document.text):
        grid = read_grids(document.path)[0]
        if len(grid.columns) != 2 or _has_arrow("".join(grid.columns[0])) or ":" in grid.rows[0][0]:
            return read_reaction_list(document)
        table = replace(grid, header=["id", "equation"])
    elif document.ending in (".csv", ".tsv") and not _has_arrow(document.text):
        raise _neither(document)
    else:
        return read_reaction_list(document)
    columns = [column for name in _EQUATION if (column := table.column(name)) is not None]
    for column in columns:
        if any(map(ARROW.search, table.columns[column])):
            return _from_equations(table, column, document.name)
    if table.column(*REACTION) is None:
        raise _neither(document)
    return table


def _neither(document: Document) -> InputError:
    return InputError(
        f'{document.path} is neither a list of reactions nor a table with a column "reaction" beside Km values or '
        "regulators. Measurements go to --data."
    )


def _has_arrow(text: str) -> bool:
    return any(arrow != "=" for arrow in ARROW.findall(text))


def _has_header(text: str) -> bool:
    for line in text[:20_000].splitlines():
        if _has_arrow(line) and not line.startswith("#"):
            break
        cells = re.split(r"[,;\t|]| {2,}", line)
        if ":" not in line and sum(word(split_unit(cell.strip('" '))[0]) in _HEADER_WORDS for cell in cells) > 1:
            return True
    return False


def _from_equations(table: Table, equations: int, name: str) -> Pathway:
    ids = next((column for header in _ID if (column := table.column(header)) not in (None, equations)), None)
    regulators = {"activators": table.column(*ACTIVATORS), "inhibitors": table.column(*INHIBITORS)}
    read = []
    for row, cells in enumerate(table.rows):
        clauses = [
            f"{role}: {cells[column].replace(';', ',')}"
            for role, column in regulators.items()
            if column is not None and not is_gap(cells[column])
        ]
        # A spreadsheet needs an apostrophe before "-> A" to keep it as text.
        line = Line("; ".join([cells[equations].removeprefix("'"), *clauses]), table.place(row))
        read.append((line, line.reaction("" if ids is None else cells[ids], line.text)))
    pathway = assemble(name, read)
    if ids is None or table.column(*KM) is None:
        return pathway
    kept = [ids, *(column for headers in (SPECIES, KM, ("unit",)) if (column := table.column(*headers)) is not None)]
    rows = [[cells[column] for column in kept] for cells in table.rows]
    return with_constants(pathway, replace(table, header=["reaction", *(table.header[n] for n in kept[1:])], rows=rows))
