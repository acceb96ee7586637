"""Tables given as a pathway: one with equations is a reaction list, and one without adds to the other sources."""

import csv
import json
import re
from dataclasses import replace

from symbio.errors import InputError
from symbio.files.documents import Document
from symbio.files.grids import read_grids, read_table
from symbio.files.tables import MAX_HEADER_LENGTH, Source, Table, is_gap, word
from symbio.pathway.columns import REACTION, find_columns, meaning, says_something
from symbio.pathway.constants import with_constants
from symbio.pathway.model import Pathway
from symbio.pathway.petri.arc_list import ENDS, read_arc_list
from symbio.pathway.reaction_list import ARROW, MAX_LINE_LENGTH, Line, assemble, numbered, read_reaction_list
from symbio.wording.phrases import listed

_ID = ("id", "reaction id", "abbreviation", *REACTION, "name")
_EXPECTED = (*_ID[:-1], "equation", "formula", "species", "km", *ENDS)
_OTHER_HEADERS = {word(header) for header in (*_ID, *ENDS)}


def read_additions(source: Source) -> Table:
    table = read_table(source, expect=_EXPECTED)
    if table.column(*REACTION) is None:
        raise InputError(f'{table.source} has no column "reaction", to say what each row is about.')
    return table


def read_typed(document: Document, first: bool = True) -> Pathway | Table:
    """Read a reaction list in either form, or return the table of constants that `with_constants` takes.

    A table of Gibbs energies has equations only to show their direction, unless it is the `first` source.
    """
    if document.data.startswith((b"PK\x03\x04", b"\xd0\xcf")):
        grid = read_grids(document.path)[0]
        rows = {line: "\t".join(cells) for line, cells in zip(grid.lines, grid.rows, strict=True)}
        lines = [rows.get(line, "") for line in range(1, max(rows) + 1)]
    else:
        lines = document.text.splitlines()
    if not _has_header(lines):
        if document.ending in (".txt", ".rxn") or any(map(_has_arrow, lines)):
            return _from_lines(document, lines)
        if document.ending in (".csv", ".tsv"):
            raise _neither(document)
    table = read_table(document.path, expect=_EXPECTED)
    columns = find_columns(table)
    adds = not first and "reaction" in columns and not columns.keys().isdisjoint(("gibbs", "gibbs_at_mM"))
    for column in () if adds else (columns.get("equation"), table.column("reaction")):
        if column is not None and any(map(ARROW.search, table.cells(column))):
            return _from_equations(table, column, document.name)
    if set(ENDS) <= set(table.words):
        return read_arc_list(table, document)
    if table.column(*REACTION) is None:
        raise _neither(document)
    return table


def _neither(document: Document) -> InputError:
    return InputError(
        f'{document.path} is neither a list of reactions nor a table with a column "reaction" beside Km values or '
        "regulators. Measurements are given apart from the pathway, as `measurements=`."
    )


def _has_arrow(text: str) -> bool:
    return any(arrow != "=" for arrow in ARROW.findall(text))


def _has_header(lines: list[str]) -> bool:
    first = next((line for line in lines[:100] if _has_arrow(line) and not line.startswith("#")), "")
    if re.match(r"[^,;\t]+:\s", first):
        return False  # a typed list, whatever its comments say
    for line in (line[:MAX_HEADER_LENGTH] for line in lines[:100]):
        if _has_arrow(line) and not line.startswith("#"):
            break
        cells = re.split(r"[,;\t|]| {2,}", line)
        if (
            ":" not in line
            and sum(bool(meaning(cell.strip('" ')) or word(cell) in _OTHER_HEADERS) for cell in cells) > 1
        ):
            return True
    return False


def _from_lines(document: Document, lines: list[str]) -> Pathway:
    """Read a typed list, or one that a spreadsheet saved as an id and an equation in each row, with no header."""
    reactions = [n for n, line in enumerate(lines) if _has_arrow(line) and not line.lstrip().startswith("#")]
    for separator in "\t;,":
        rows = {n: _row(lines[n], separator, document.ending == ".csv") for n in reactions}
        if rows and all(rows.values()):
            typed = [
                f"{json.dumps(rows[n][1], ensure_ascii=False)}: {rows[n][0]}" if n in rows else line.strip(separator)
                for n, line in enumerate(lines)
            ]
            pathway = read_reaction_list(document, typed)
            if unread := [cell for cells in rows.values() for cell in cells[2:]]:
                note = f"With no header, only the id and equation of a row are read, and not {listed(unread)}."
                return replace(pathway, notes=(*pathway.notes, note))
            return pathway
    return read_reaction_list(document, lines)


def _row(line: str, separator: str, is_csv: bool) -> list[str]:
    """Return a row's equation and then its other cells; nothing for a typed line that merely holds the separator."""
    typed = re.search(r":\s|(^|\s)#", line) or (separator == "," and not is_csv and re.search(r"\d,\d", line))
    if typed or len(line) > MAX_LINE_LENGTH:
        return []
    cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    equations = [cell for cell in cells if _has_arrow(cell)]
    others = [cell for cell in cells if cell and not _has_arrow(cell)]
    if len(equations) != 1 or not others or not any(map(str.strip, ARROW.split(equations[0]))):
        return []
    # Tabs also line up the parts of a typed equation.
    first, last = (ARROW.split(equations[0])[end].strip() for end in (0, -1))
    cut = (not last and cells[-1] not in ("", equations[0])) or first.startswith("+") or last.endswith(" +")
    return [] if cut or any("+" in (cell[0], cell[-1]) for cell in others) else equations + others


def _from_equations(table: Table, equations: int, name: str) -> Pathway:
    ids = next((column for header in _ID if (column := table.column(header)) not in (None, equations)), None)
    # With its equations headed as such, a column "reaction" or "gene" is free to mean something else.
    header = ["equation" if n == equations else "reaction" if n == ids else text for n, text in enumerate(table.header)]
    columns = find_columns(replace(table, header=header))
    regulators = {role: columns.pop(role) for role in ("activators", "inhibitors") if role in columns}
    read = []
    for row, cells in enumerate(table.rows):
        clauses = [f"{role}: {cells[n].replace(';', ',')}" for role, n in regulators.items() if not is_gap(cells[n])]
        # A spreadsheet needs an apostrophe before "-> A" to keep it as text.
        line = Line("; ".join([cells[equations].removeprefix("'"), *clauses]), table.place(row))
        read.append((line, line.reaction("" if ids is None else cells[ids], line.text)))
    pathway = assemble(name, read)
    kept = {key: column for key, column in columns.items() if key not in ("reaction", "equation", "role")}
    if not says_something(kept):
        return pathway
    rows = [[key, *(cells[n] for n in kept.values())] for key, cells in zip(numbered(read), table.rows, strict=True)]
    described = replace(table, header=["reaction", *(table.header[n] for n in kept.values())], rows=rows)
    return with_constants(pathway, described)
