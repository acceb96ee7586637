"""The sample sheet: a table that says what each column and sample is, where their own labels do not."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, get_args

from symbio.chemistry.units import time_unit
from symbio.errors import InputError
from symbio.files.grids import read_grids
from symbio.files.tables import Source, Table, is_gap, looks_numeric, with_header, word
from symbio.files.writing import as_typed, write_table
from symbio.measurements.model import Line, Role
from symbio.measurements.reader import headers
from symbio.measurements.reader.frames import Frame
from symbio.measurements.reader.layout import NUMBER_ROLES, Layout
from symbio.measurements.reader.samples import without_ending
from symbio.measurements.reader.scales import stated_unit
from symbio.measurements.reader.times import header_time_unit, time_rank
from symbio.wording.phrases import listed

_LABELS = ("sample", "sample name", "sample id", "samples", "file name", "file", "column", "name", "id")
_ROLES: dict[str, Role] = {word(role): role for role in get_args(Role)}
_ROLES |= {"sd": "spread", "n": "count", "ignore": "ignored", "skip": "ignored", "blank": "ignored", "qc": "ignored"}


class _Entry(NamedTuple):
    place: str
    table: str
    column: int | None
    label: str
    role: Role | None
    settings: dict[str, str]
    """The name, condition, time and unit, as far as the sheet has columns for them."""


@dataclass
class Sheet:
    source: str
    entries: list[_Entry]
    reference: str | None
    used: set[int] = field(default_factory=set)

    def _of(self, table: str) -> Iterable[tuple[int, _Entry]]:
        one_table = len({entry.table for entry in self.entries}) == 1
        return (pair for pair in enumerate(self.entries) if one_table or pair[1].table in ("", table_name(table)))

    def label_roles(self, frame: Frame) -> dict[int, Role]:
        """Return the roles that the sheet gives to the columns that hold no values."""
        roles: dict[int, Role] = {}
        header = frame.main.cells
        for _, entry in self._of(frame.body.source):
            column = entry.column
            if column is None and entry.label and header.count(entry.label) == 1:
                column = header.index(entry.label)
            if entry.column is not None and header[entry.column :][:1] not in ([""], [entry.label]):
                raise InputError(
                    f'{entry.place}: column {entry.column + 1} of {frame.body.source} is not "{entry.label}". '
                    "Write the sheet again for this table, or empty its column of numbers to go by the labels."
                )
            if column is not None and entry.role and entry.role != "unclear":
                roles[column] = "value" if entry.role in NUMBER_ROLES else entry.role
        return roles

    def apply(self, layout: Layout) -> None:
        """Overrule what was read from the labels. Samples that the sheet does not list are left out."""
        by_label: dict[str, list[Line]] = {}
        for n, line in enumerate(layout.columns):
            rows = (row.cells[n] for row in (*layout.frame.above, *layout.frame.below))
            for label in {_key(label) for label in (line.label, *rows)}:
                by_label.setdefault(label, []).append(line)
        by_label |= {_key(label): [line] for label, line in layout.samples.items()}
        before = {label: line.condition for label, line in layout.samples.items()}
        listed_lines: list[Line] = []
        for n, entry in self._of(layout.source):
            if entry.column is not None:
                lines = [layout.columns[entry.column]]
            else:
                inside = (line for line in layout.columns if line.role == "value" and _holds(line.label, entry.label))
                lines = by_label.get(_key(entry.label)) or list(inside)
            for line in lines:
                _overrule(line, entry)
                self.used.add(n)
            listed_lines += lines
        known = set(map(id, listed_lines))
        layout.regrouped = {label for label, old in before.items() if layout.samples[label].condition not in (old, "")}
        in_columns = not layout.names_in_header and not layout.samples
        columns = [layout.columns[n] for n in layout.having("value", "unclear")]
        samples = columns if in_columns else layout.samples.values()
        if any(id(line) in known for line in samples):
            for line in (line for line in samples if id(line) not in known):
                line.leave_out("the sample sheet does not list it")

    def unused(self) -> list[str]:
        if not self.used:
            labels = listed((entry.label for entry in self.entries), 4)
            raise InputError(f"{self.source} lists {labels}, but the data have no such columns or samples.")
        return [entry.label for n, entry in enumerate(self.entries) if n not in self.used]


def table_name(source: str) -> str:
    """Return a table's name without its folder, so that a sheet moves with its data."""
    path, mark, part = source.partition(", ")
    return Path(path).name + mark + part


def _key(label: str) -> str:
    return without_ending(label).casefold()


def _holds(header: str, label: str) -> bool:
    """Find the sample "s1" in a header such as "Area: s1.raw (F1)"."""
    return f" {_key(label)} " in f" {_key(header).replace(':', ' ')} "


def _overrule(line: Line, entry: _Entry) -> None:
    if entry.role == "unclear":
        raise InputError(f'{entry.place}: "{entry.label}" is still unclear. Give it a role, such as value or ignored.')
    if entry.role != line.role and (entry.role or line.role == "unclear"):
        line.role, line.why = entry.role or "value", ""
    for name, text in entry.settings.items():
        if text or name in ("condition", "time"):
            setattr(line, name, text)


def _find_table(source: Source) -> tuple[Table, int]:
    """Return the first sheet that describes samples, and its column of labels."""
    for grid in read_grids(source):
        table = with_header(grid, ("role", *_LABELS))
        # MetaboLights heads its columns "Factor Value[Genotype]". Any factor but a time is a condition.
        factors = [re.fullmatch(r"Factor Value\[(.+)\]", cell) for cell in table.header]
        header = [
            cell if not factor else factor[1] if time_rank(factor[1]) else "condition"
            for cell, factor in zip(table.header, factors, strict=True)
        ]
        table = replace(table, header=header)
        label = table.column("label") if "role" in table.words else table.column(*_LABELS) or 0
        roles = {headers.role_of(cell) for n, cell in enumerate(header) if n != label}
        if label is not None and ("role" in table.words or roles & {"condition", "time"}):
            return table, label
    raise InputError(f'{grid.source} is no sample sheet. It needs a column "sample", and a "condition" or a "time".')


def read_sheet(source: Source) -> Sheet:
    """Read a sheet that `write_sheet` wrote, or a lab's own list of samples with their conditions and times."""
    table, label = _find_table(source)
    conditions = [n for n, cell in enumerate(table.header) if n != label and headers.role_of(cell) == "condition"]
    time = next((n for n, cell in enumerate(table.header) if time_rank(cell) > 1), None)
    entries, references = [], set()
    for row, raw in enumerate(table.rows):
        cells = list(map(as_typed, raw))
        own = defaultdict(str, {name: cells[n] for n, name in enumerate(table.words) if n != label})
        settings = {"name": own["name"], "unit": own["unit"] and stated_unit(own["unit"])} if "role" in own else {}
        if conditions:
            settings["condition"] = " / ".join(cells[n] for n in conditions if cells[n])
        if time is not None:
            settings["time"] = _time(table, cells, time)
        if own["role"] and word(own["role"]) not in _ROLES:
            roles = ", ".join(role for role in get_args(Role) if role != "unclear")
            raise InputError(f'{table.place(row)}: "{own["role"]}" is no role. Choose one of {roles}.')
        if word(own["reference"]) in ("yes", "y", "x", "true", "1"):
            references.add(settings.get("condition", ""))
        column = int(own["column"]) - 1 if re.fullmatch(r"[1-9]\d{0,8}", own["column"]) and own["role"] else None
        role = _ROLES.get(word(own["role"]))
        entries.append(_Entry(table.place(row), own["table"], column, cells[label], role, settings))
    if len(references) > 1:
        raise InputError(f"{table.source} marks {listed(sorted(references))} as the reference. Mark one condition.")
    return Sheet(table.source, entries, references.pop() if references else None)


def _time(table: Table, cells: Sequence[str], column: int) -> str:
    """Return a time with the unit that its header gives, or the cell after it."""
    if not looks_numeric(cells[column]):
        return "" if is_gap(cells[column]) else cells[column]
    unit = header_time_unit(table.header[column]) or time_unit("".join(cells[column + 1 : column + 2]))
    return f"{cells[column]} {unit or ''}".strip()


def write_sheet(lines: Sequence[Line], reference: str | None, path: Path) -> None:
    """Write each column and sample with its role. A file that is already there is never replaced."""
    if path.exists():
        raise InputError(f"{path} exists and may hold your edits. Pass it as `samples=`, or name a new file.")
    rows = [
        {
            "table": table_name(line.table),
            "column": line.number or None,
            "label": line.label,
            "role": line.role,
            "name": line.name,
            "condition": line.condition,
            "time": line.time,
            "unit": line.unit,
            "reference": "yes" if reference and line.condition == reference else "",
            "why": line.why,
        }
        for line in lines
        if line.place != "row"
    ]
    write_table(rows, path)
